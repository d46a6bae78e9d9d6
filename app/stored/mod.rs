//! A workspace as its file holds it.
//!
//! What users store must open whole in every later release. So these types are the format, and the window's own
//! are turned into them and back. Each view says how its own options are saved. A change takes
//! a new [`VERSION`], and `tests/workspaces` must still open.

mod file;
mod layout;
mod names;
mod notes;
mod options;
mod origin;
mod recovery;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_of_names;
mod views;

use serde::{Deserialize, Serialize};

use crate::views::tools::{Scope, Tool};
use crate::workspace::saved::is_default;
use crate::workspace::saved::number::Span;
use crate::workspace::{Bookmark, Clocks, InSeries, Link, Notebook, Role};

pub use self::file::{EXTENSION, is_workspace};
pub use self::notes::{Notes, NotesFile, Recording};
pub use self::options::StoredToolOptions;
pub use self::origin::{Origin, place_of};
pub use self::recovery::{Abandoned, Autosave, last_workspace};
pub use self::views::StoredViews;

/// Version 2 added `names`, `notes_are_kept`, and the tools: `tools`, `in_series`, `profile` and `difference`.
const VERSION: u64 = 2;

const MOST_TRACES: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredWorkspace {
    /// The version of the format.
    weft_workspace: u64,
    /// The place in `traces` of the tab in sight.
    #[serde(default, skip_serializing_if = "is_default")]
    pub front: usize,
    pub traces: Vec<StoredTrace>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub comparison: Option<StoredComparison>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Vec<StoredTool>,
}

/// A tool that has a tab of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredTool {
    pub shows: StoredToolOptions,
    /// For a tool of one run, its place in `traces`. Without this, it is of the first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trace: Option<usize>,
    /// Its tab is in sight, and not the one that `front` names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_front: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredTrace {
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "is_default")]
    aligned_clocks: bool,
    /// The user has asked for the recorded times.
    #[serde(default, skip_serializing_if = "is_default")]
    recorded_clocks: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_series: InSeries,
    #[serde(default, skip_serializing_if = "is_default")]
    notes: String,
    #[serde(default, skip_serializing_if = "is_default")]
    bookmarks: Vec<StoredBookmark>,
    /// Only in the workspaces that the window writes by itself: the trace's own notes had all of the above, and may be
    /// newer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes_are_kept: bool,
    /// Without this, it opens on the views that suit it. A Cube profile has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown: Option<StoredViews>,
    /// What is chosen in a Cube profile.
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile: Option<StoredToolOptions>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBookmark {
    #[serde(default, skip_serializing_if = "is_default")]
    name: String,
    time_ns: Span,
    #[serde(default, skip_serializing_if = "is_default")]
    ranks: String,
    #[serde(default, skip_serializing_if = "is_default")]
    note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredComparison {
    #[serde(default)]
    pub link: Link,
    /// In the time of the trace in front, which the others follow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown: Option<StoredViews>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub difference: Option<StoredToolOptions>,
}

impl StoredWorkspace {
    pub fn new(traces: Vec<StoredTrace>, front: usize, comparison: Option<StoredComparison>) -> Self {
        Self { weft_workspace: VERSION, front, traces, comparison, tools: Vec::new() }
    }

    /// What no single value can tell.
    fn check(&self) -> Result<(), String> {
        if self.front >= self.traces.len().max(1) {
            return Err(format!("\"front\" is {}, but the {} traces count from 0", self.front, self.traces.len()));
        }
        if self.traces.len() > MOST_TRACES {
            return Err(format!("it has {} traces, and may have {MOST_TRACES}", self.traces.len()));
        }
        for (place, trace) in self.traces.iter().enumerate() {
            if trace.origin.is_workspace() {
                return Err(format!("traces[{place}]: {} is a workspace, and no trace", trace.origin));
            }
            if let Some(first) = self.traces[..place].iter().position(|other| other.origin == trace.origin) {
                return Err(format!("traces[{place}]: {} is traces[{first}] already", trace.origin));
            }
            trace
                .shown
                .iter()
                .try_for_each(StoredViews::check)
                .map_err(|why| format!("traces[{place}].shown.{why}"))?;
        }
        self.check_tools()?;
        let mut compared = self.comparison.iter().flat_map(|comparison| &comparison.shown);
        compared.try_for_each(StoredViews::check).map_err(|why| format!("comparison.shown.{why}"))
    }

    fn check_tools(&self) -> Result<(), String> {
        let check_scope = |options: &StoredToolOptions, scopes: &[Scope], path: &str| {
            let tool = Tool::holding(&options.0);
            scopes
                .contains(&tool.scope)
                .then_some(())
                .ok_or_else(|| format!("{path}: `{}` cannot be here", tool.class.name))
        };
        for (place, tool) in self.tools.iter().enumerate() {
            check_scope(&tool.shows, &[Scope::Series, Scope::OneRun], &format!("tools[{place}].shows"))?;
            if let Some(trace) = tool.trace.filter(|&trace| trace >= self.traces.len()) {
                return Err(format!(
                    "tools[{place}].trace is {trace}, but the {} traces count from 0",
                    self.traces.len()
                ));
            }
        }
        for (place, trace) in self.traces.iter().enumerate() {
            let path = format!("traces[{place}].profile");
            trace.profile.iter().try_for_each(|options| check_scope(options, &[Scope::Profile], &path))?;
            if trace.in_series.parameter.is_some_and(|parameter| parameter <= 0.0) {
                return Err(format!("traces[{place}].in_series.parameter must be above 0"));
            }
        }
        let mut differences = self.comparison.iter().flat_map(|comparison| &comparison.difference);
        differences.try_for_each(|options| check_scope(options, &[Scope::Comparison], "comparison.difference"))
    }
}

impl StoredTrace {
    pub fn clocks(&self) -> Clocks {
        match (self.aligned_clocks, self.recorded_clocks) {
            (true, _) => Clocks::Corrected,
            (_, true) => Clocks::Recorded,
            _ => Clocks::CorrectedOnceAnalysed,
        }
    }

    pub fn set_clocks(&mut self, clocks: Clocks) {
        (self.aligned_clocks, self.recorded_clocks) = (clocks == Clocks::Corrected, clocks == Clocks::Recorded);
    }

    pub fn new(origin: Origin, notebook: &Notebook) -> Self {
        let (aligned_clocks, recorded_clocks, role, notes, bookmarks, notes_are_kept, shown, in_series, profile) =
            Default::default();
        let mut trace = Self {
            origin,
            aligned_clocks,
            recorded_clocks,
            role,
            notes,
            bookmarks,
            notes_are_kept,
            shown,
            in_series,
            profile,
        };
        trace.set_notebook(notebook);
        trace
    }

    pub fn notebook(&self) -> Notebook {
        Notebook { text: self.notes.clone(), bookmarks: self.bookmarks.iter().map(StoredBookmark::bookmark).collect() }
    }

    pub fn set_notebook(&mut self, notebook: &Notebook) {
        self.notes.clone_from(&notebook.text);
        self.bookmarks = notebook.bookmarks.iter().map(StoredBookmark::of).collect();
    }
}

impl StoredBookmark {
    fn of(bookmark: &Bookmark) -> Self {
        let Bookmark { name, range, ranks, note } = bookmark.clone();
        Self { name, time_ns: Span(range), ranks, note }
    }

    fn bookmark(&self) -> Bookmark {
        let Self { name, time_ns, ranks, note } = self.clone();
        Bookmark { name, range: time_ns.0, ranks, note }
    }
}
