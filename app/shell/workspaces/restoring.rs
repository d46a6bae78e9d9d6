//! Brings a workspace back. Its traces are read one by one, and each gets its views once it is open.

use std::path::{Path, PathBuf};

use anyhow::Result;
use trace_core::fs;

use super::{Front, Workspaces, entry_name, name_of};
use crate::command::{Command, WorkspaceCommand};
use crate::shell::comparison::Comparison;
use crate::shell::loading::Loading;
use crate::shell::session::Session;
use crate::shell::tabs::{Tabs, ToolTab};
use crate::stored::{Origin, StoredComparison, StoredTrace, StoredViews, StoredWorkspace};
use crate::system::terminal;
use crate::views::tools::OpenTool;
use crate::workspace::{Clocks, Notebook};

impl Workspaces {
    /// The file of the last workspace, if there is one.
    pub fn last_if_kept(&self) -> Option<PathBuf> {
        self.last().filter(|file| fs::exists(file))
    }

    /// Save then writes into this file, unless it is that of the last workspace.
    pub fn open(&mut self, path: &Path, tabs: &mut Tabs) -> Result<()> {
        self.restore(StoredWorkspace::read(path)?, tabs);
        if self.last().as_deref() != Some(path) {
            (self.file, self.in_file) = (Some(path.to_owned()), self.unopened.clone());
        }
        Ok(())
    }

    pub fn apply(&mut self, command: WorkspaceCommand, tabs: &mut Tabs) -> Result<()> {
        match command {
            WorkspaceCommand::ForgetMissing => {
                self.unopened.drain(..self.unopened.len().min(1));
                self.comparison.take_if(|_| self.unopened.is_empty());
            }
            WorkspaceCommand::Recover(restores) => {
                let Some(abandoned) = self.abandoned.take() else { return Ok(()) };
                if restores {
                    self.restore(abandoned.workspace.clone(), tabs);
                    self.autosave(tabs);
                } else {
                    self.keep_as_last(abandoned.workspace.clone())?;
                }
                if let Some(autosave) = &self.autosave {
                    autosave.discard(abandoned);
                }
            }
        }
        Ok(())
    }

    /// It takes the place of what is open, which becomes the last workspace.
    fn restore(&mut self, stored: StoredWorkspace, tabs: &mut Tabs) {
        tabs.sessions.iter_mut().for_each(Session::prepare_to_save);
        if let Err(error) = self.keep_as_last(self.stored(tabs)) {
            terminal::warn(format!("{error:#}"));
        }
        (tabs.sessions, tabs.profiles, tabs.tools, tabs.comparison) = Default::default();
        tabs.switch_to(0);
        // A trace on another machine has no path here, and waits for a click.
        let present = stored.traces.iter().filter_map(|trace| {
            let path = trace.origin.path(&self.cache_folder).ok().filter(|path| fs::exists(path))?;
            Some(Loading::waiting(path).with_clocks(trace.clocks()))
        });
        tabs.loading.splice(..0, present.collect::<Vec<_>>());
        let file_of = |trace: &StoredTrace| match &trace.origin {
            Origin::Remote(address) => Some(address.into()),
            origin => origin.path(&self.cache_folder).ok(),
        };
        tabs.tools.extend(stored.tools.iter().map(|tool| ToolTab {
            tool: OpenTool::new(tool.shows.0.clone()),
            file: tool.trace.and_then(|place| file_of(stored.traces.get(place)?)),
        }));
        let run = Front::Run(stored.traces.get(stored.front).map(|trace| trace.origin.clone()));
        self.opening = Some(stored.tools.iter().position(|tool| tool.in_front).map_or(run, Front::Tool));
        (self.file, self.unopened, self.comparison) = (None, stored.traces, stored.comparison);
    }

    /// The place in `unopened` of a file that has been opened by either of these names. One that was missing is
    /// known by its name alone, wherever the user has found it.
    fn find_unopened(&self, paths: [&Path; 2], tabs: &Tabs) -> Option<usize> {
        let (origins, unopened) = (paths.map(|path| self.origin(path)), &self.unopened);
        let is_new = self.opening.is_none() && tabs.sessions.iter().all(|open| open.path != paths[1]);
        let by_name = || unopened.iter().position(|it| is_new && name_of(&it.origin) == name_of(&origins[1]));
        unopened.iter().position(|it| origins.contains(&it.origin)).or_else(by_name)
    }

    /// Takes the saved entry of a file that has just been opened. Tools of that run are pointed at its new path.
    pub fn take_unopened(&mut self, paths: [&Path; 2], tabs: &mut Tabs) -> Option<StoredTrace> {
        let stored = self.unopened.remove(self.find_unopened(paths, tabs)?);
        let files = tabs.tools.iter_mut().filter_map(|tab| tab.file.as_mut());
        files.filter(|file| self.origin(file) == stored.origin).for_each(|file| *file = paths[1].to_owned());
        Some(stored)
    }

    /// Whether the trace that has been opened by these names is to get views that hold call paths.
    pub fn needs_call_paths(&self, paths: [&Path; 2], tabs: &Tabs) -> bool {
        let own = self.find_unopened(paths, tabs).and_then(|place| self.unopened[place].shown.as_ref());
        let compared = self.comparison.as_ref().and_then(|comparison| comparison.shown.as_ref());
        own.into_iter().chain(compared).any(StoredViews::has_call_paths)
            || tabs.sessions.iter().any(|open| open.path == paths[1] && open.has_call_paths())
    }

    pub fn restore_session(
        &mut self,
        session: &mut Session,
        stored: &StoredTrace,
        tabs: &mut Tabs,
        commands: &mut Vec<Command>,
    ) {
        if let Some((workspace, misfits)) = stored.shown.as_ref().map(|shown| shown.to_workspace(session.names())) {
            session.swap_workspace(workspace);
            tell_misfits(&session.name(), misfits, commands);
        }
        (session.compared.role, session.in_series) = (stored.role, stored.in_series);
        if let Some(file) = &self.file {
            let name = entry_name(file, &self.origin(&session.path));
            session.workspace.notebook.add_new(&session.notes.seen_in(&name), &stored.notebook());
            session.notes.see_in(name, stored.notebook());
        } else if !(stored.notes_are_kept && session.notes.had_file()) {
            session.workspace.notebook.add_new(&Notebook::default(), &stored.notebook());
        }
        // A trace that the user has had to find was opened without its saved choice.
        if stored.clocks() != Clocks::default() && stored.clocks() != session.opened_with {
            tabs.loading.push(Loading::waiting(session.path.clone()).with_clocks(stored.clocks()));
        }
    }

    /// Call it when no file is being read.
    pub fn finish_restoring(&mut self, tabs: &mut Tabs, commands: &mut Vec<Command>) {
        if let Some(front) = self.opening.take() {
            let tab = match front {
                Front::Run(origin) => tabs.paths().position(|path| Some(self.origin(path)) == origin),
                Front::Tool(place) => Some(tabs.first_tool() + place),
            };
            tabs.switch_to(tab.unwrap_or(0));
        }
        let Some(StoredComparison { link, shown, difference }) = self.comparison.take_if(|_| tabs.sessions.len() > 1)
        else {
            return;
        };
        tabs.comparison = Some(Comparison::new(link, difference.map(|options| options.0)));
        tabs.sessions.iter_mut().for_each(Session::enter_comparison);
        // The views were saved from the trace in sight or, if none was, from the first.
        let leader = if tabs.session().is_some() { tabs.current } else { 0 };
        if let Some((workspace, misfits)) = shown.map(|shown| shown.to_workspace(tabs.sessions[leader].names())) {
            tabs.sessions[leader].compare_in(workspace);
            tell_misfits(&tabs.sessions[leader].name(), misfits, commands);
        }
    }
}

/// Each sentence says what a saved view refers to, and the trace lacks.
fn tell_misfits(trace: &str, misfits: Vec<String>, commands: &mut Vec<Command>) {
    commands.extend(misfits.iter().map(|it| Command::Tell("The workspace is open, but", format!("{trace}: {it}"))));
}
