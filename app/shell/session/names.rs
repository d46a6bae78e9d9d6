//! The names behind the numbers in a trace's views, by which the views are carried over to another recording.

use trace_core::query::{BreakdownQuery, Metric};

use super::Session;
use crate::workspace::{Named, Names, Workspace};

impl Session {
    pub fn names(&self) -> Names<'_> {
        Names { outline: &self.outline, call_paths: self.known_call_paths.as_deref().map(|it| &it.answer) }
    }

    /// Makes the views of another recording mean the same in this one. Returns what it lacks, a sentence each.
    pub fn renumber(&mut self, named: &[Named]) -> Vec<String> {
        self.workspace.renumber(
            named,
            Names { outline: &self.outline, call_paths: self.known_call_paths.as_deref().map(|it| &it.answer) },
        )
    }

    pub fn has_call_paths(&self) -> bool {
        self.compared.own_workspace.iter().chain([&self.workspace]).any(Workspace::has_call_paths)
    }

    /// Call it in each frame, so that the names are at hand when the workspace is saved.
    pub fn keep_call_paths_known(&mut self) {
        if self.known_call_paths.is_none() && self.has_call_paths() {
            self.ask_for_call_paths();
        }
    }

    /// Returns whether the answer has come, or has failed.
    pub fn ask_for_call_paths(&mut self) -> bool {
        let query = BreakdownQuery::new(Metric::Time, self.outline.range(), None);
        self.known_call_paths = self.call_paths.ask(&self.worker, query);
        self.known_call_paths.is_some() || self.call_paths.error().is_some()
    }
}
