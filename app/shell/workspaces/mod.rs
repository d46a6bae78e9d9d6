//! Saves all that is open as a workspace, and brings one back.

mod bars;
mod restoring;
mod saving;

use std::path::{Path, PathBuf};

use anyhow::Result;
use trace_core::fs;

use super::places::Places;
use super::session::Session;
use super::tabs::Tabs;
use crate::drawing::rows::trace_name;
use crate::stored::{
    Abandoned, Autosave, EXTENSION, Origin, StoredComparison, StoredTool, StoredToolOptions, StoredTrace, StoredViews,
    StoredWorkspace, last_workspace, place_of,
};
use crate::system::terminal;
use crate::workspace::Notebook;

enum Front {
    Run(Option<Origin>),
    /// Its place among the tools.
    Tool(usize),
}

#[derive(Default)]
pub struct Workspaces {
    /// Where Save writes.
    file: Option<PathBuf>,
    /// The traces that this window read from that file, or last wrote into it.
    in_file: Vec<StoredTrace>,
    /// The workspace's traces that are not open, yet or at all. They are saved as they were read.
    unopened: Vec<StoredTrace>,
    /// Kept until there are two runs to compare.
    comparison: Option<StoredComparison>,
    /// Set while a workspace's traces are read, with the tab that is then to come to the front.
    opening: Option<Front>,
    cache_folder: PathBuf,
    settings_folder: Option<PathBuf>,
    autosave: Option<Autosave>,
    abandoned: Option<Abandoned>,
}

impl Workspaces {
    pub fn new(places: &Places) -> Self {
        // A page has lost its traces by the next visit, so there is nothing to recover.
        let settings_file = places.settings_file.as_deref().filter(|_| !trace_core::IN_BROWSER);
        let settings_folder = settings_file.and_then(Path::parent).map(Path::to_owned);
        Self {
            abandoned: settings_folder.as_deref().and_then(Abandoned::find),
            autosave: settings_folder.clone().map(Autosave::start),
            settings_folder,
            cache_folder: places.cache_folder.clone(),
            ..Self::default()
        }
    }

    /// Where Save writes without asking.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    fn last(&self) -> Option<PathBuf> {
        self.settings_folder.as_deref().map(last_workspace)
    }

    /// Writes the file that File > Reopen last workspace opens.
    fn keep_as_last(&self, workspace: StoredWorkspace) -> Result<()> {
        let Some(folder) = self.settings_folder.as_ref().filter(|_| !workspace.traces.is_empty()) else {
            return Ok(());
        };
        workspace.write_private(&last_workspace(folder))
    }
}

fn name_of(origin: &Origin) -> String {
    match origin {
        Origin::File(path) => trace_name(path),
        Origin::Sample(name) => name.clone(),
        Origin::Remote(address) => trace_name(Path::new(address.rsplit(':').next().unwrap_or(address))),
    }
}

impl Workspaces {
    pub fn origin(&self, path: &Path) -> Origin {
        Origin::of(path, &self.cache_folder)
    }

    fn stored(&self, tabs: &Tabs) -> StoredWorkspace {
        let trace = |session: &Session| {
            let mut stored = StoredTrace::new(self.origin(&session.path), &session.workspace.notebook);
            stored.set_clocks(session.clocks());
            stored.role = session.compared.role;
            let own = session.compared.own_workspace.as_ref().unwrap_or(&session.workspace);
            stored.in_series = session.in_series;
            stored.shown = Some(StoredViews::of(own, session.names()));
            stored.notes_are_kept = session.notes.has_kept(&session.workspace.notebook);
            stored
        };
        let profiles = tabs.profiles.iter().map(|tab| {
            let mut stored = StoredTrace::new(self.origin(tab.path()), &Notebook::default());
            (stored.in_series, stored.profile) = (tab.in_series, Some(StoredToolOptions(tab.tool.options.clone())));
            stored
        });
        let mut traces: Vec<StoredTrace> = tabs.sessions.iter().map(trace).chain(profiles).collect();
        let front = Some(tabs.current).filter(|&tab| tab < traces.len()).unwrap_or(0);
        traces.extend(self.unopened.iter().cloned());
        let comparison = tabs.comparison.as_ref().map(|comparison| {
            let leader =
                tabs.sessions.get(front).filter(|it| it.compared.own_workspace.is_some()).or(tabs.sessions.first());
            let shown = leader.map(|leader| StoredViews::of(&leader.workspace, leader.names()));
            let difference = Some(StoredToolOptions(comparison.difference.options.clone()));
            StoredComparison { link: comparison.link.clone(), shown, difference }
        });
        let tools = tabs.tools.iter().enumerate().map(|(place, tab)| StoredTool {
            shows: StoredToolOptions(tab.tool.options.clone()),
            trace: tab.file.as_ref().and_then(|file| traces.iter().position(|it| it.origin == self.origin(file))),
            in_front: tabs.current_tool() == Some(place),
        });
        let tools = tools.collect();
        let mut stored = StoredWorkspace::new(traces, front, comparison.or_else(|| self.comparison.clone()));
        stored.tools = tools;
        stored
    }

    pub fn autosave(&mut self, tabs: &Tabs) {
        let stored = self.stored(tabs);
        // Closing its last trace closes the workspace: the next trace must not be saved over it.
        self.file.take_if(|_| stored.traces.is_empty());
        if let Some(autosave) = &mut self.autosave {
            autosave.keep(stored);
        }
    }

    /// If it cannot be kept as the last workspace, the autosave stays, and is offered at the next start.
    pub fn close(&mut self, tabs: &mut Tabs) {
        tabs.sessions.iter_mut().for_each(Session::prepare_to_save);
        match self.keep_as_last(self.stored(tabs)) {
            Ok(()) => self.autosave.take().into_iter().for_each(Autosave::finish),
            Err(error) => terminal::warn(format!("{error:#}")),
        }
    }

    /// Call it before the trace in sight is closed. If its notes cannot be written, the last workspace keeps them.
    pub fn keep_notes_of_closed_trace(&mut self, tabs: &mut Tabs) {
        let has_notes = tabs.session_mut().is_some_and(Session::would_lose_notes);
        if let Some(Err(error)) = has_notes.then(|| self.keep_as_last(self.stored(tabs))) {
            terminal::warn(format!("{error:#}"));
        }
    }

    /// Where Save as starts from. There is none if nothing is open.
    pub fn suggested_path(&self, tabs: &Tabs) -> Option<PathBuf> {
        let first = self.stored(tabs).traces.into_iter().next()?;
        let name = name_of(&first.origin);
        let name = Path::new(name.split(['.', '/']).next().unwrap_or_default()).with_extension(EXTENSION);
        // A workspace that lies beside its trace can be moved along with it.
        let beside = if let Origin::File(trace) = &first.origin { trace.with_file_name(name) } else { name };
        Some(self.file.clone().unwrap_or_else(|| fs::absolute(&beside).unwrap_or(beside)))
    }
}

/// The name under which a trace's notes remember what the workspace in `file` holds.
fn entry_name(file: &Path, trace: &Origin) -> String {
    format!("{} in {}", trace.place(), place_of(file))
}
