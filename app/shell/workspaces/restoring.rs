//! Brings a workspace back. Its traces are read one by one, and each gets its views once it is open.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Workspaces, entry_name, name_of};
use crate::command::{Command, WorkspaceCommand};
use crate::shell::comparison::Comparison;
use crate::shell::loading::Loading;
use crate::shell::session::Session;
use crate::shell::tabs::Tabs;
use crate::stored::{StoredComparison, StoredTrace, StoredViews, StoredWorkspace};
use crate::system::terminal;
use crate::workspace::Notebook;

impl Workspaces {
    /// The file of the last workspace, if there is one.
    pub fn last_if_kept(&self) -> Option<PathBuf> {
        self.last().filter(|file| file.exists())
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
            let path = trace.origin.path(&self.cache_folder).ok().filter(|path| path.exists())?;
            Some(Loading::waiting(path).aligning_clocks(trace.aligned_clocks))
        });
        tabs.loading.splice(..0, present.collect::<Vec<_>>());
        self.opening = Some(stored.traces.get(stored.front).map(|trace| trace.origin.clone()));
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

    pub fn take_unopened(&mut self, paths: [&Path; 2], tabs: &Tabs) -> Option<StoredTrace> {
        self.find_unopened(paths, tabs).map(|place| self.unopened.remove(place))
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
        session.compared.role = stored.role;
        if let Some(file) = &self.file {
            let name = entry_name(file, &self.origin(&session.path));
            session.workspace.notebook.add_new(&session.notes.seen_in(&name), &stored.notebook());
            session.notes.see_in(name, stored.notebook());
        } else if !(stored.notes_are_kept && session.notes.had_file()) {
            session.workspace.notebook.add_new(&Notebook::default(), &stored.notebook());
        }
        if stored.aligned_clocks && session.outline.clock_correction.is_none() {
            tabs.loading.push(Loading::waiting(session.path.clone()).aligning_clocks(true));
        }
    }

    /// Call it when no file is being read.
    pub fn finish_restoring(&mut self, tabs: &mut Tabs, commands: &mut Vec<Command>) {
        if let Some(front) = self.opening.take() {
            let tab = tabs.paths().position(|path| Some(self.origin(path)) == front);
            tabs.switch_to(tab.unwrap_or(0));
        }
        let Some(StoredComparison { link, shown }) = self.comparison.take_if(|_| tabs.sessions.len() > 1) else {
            return;
        };
        tabs.comparison = Some(Comparison::new(link));
        tabs.sessions.iter_mut().for_each(Session::enter_comparison);
        let leader = tabs.current.min(tabs.sessions.len() - 1);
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
