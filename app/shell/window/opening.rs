//! Takes each file that has been read, and gives it a tab.

use std::path::Path;

use anyhow::{Context as _, Result};
use egui::Context;

use super::Window;
use crate::command::Command;
use crate::shell::loading::{Loading, Opened};
use crate::shell::session::Session;
use crate::stored::{NotesFile, Recording, is_workspace};
use crate::views::paraver::is_cfg;
use crate::views::runs::OpenedProfile;
use crate::views::tools::OpenTool;
use crate::workspace::{Clocks, Place};

impl Window {
    /// Call it in each frame. When one file is done, the next starts at once, since nothing else would wake the window.
    pub(super) fn finish_loading(&mut self, context: &Context) {
        for session in &mut self.tabs.sessions {
            if session.turns_out_to_need_corrected_clocks() {
                self.tabs.loading.push(Loading::waiting(session.path.clone()).with_clocks(Clocks::Corrected));
            }
        }
        while self.finish_first(context) {}
    }

    /// Returns whether a trace or a profile has left the queue.
    fn finish_first(&mut self, context: &Context) -> bool {
        while self.tabs.loading.first().is_some_and(|loading| is_cfg(&loading.path) || is_workspace(&loading.path)) {
            let path = self.tabs.loading.remove(0).path.clone();
            let outcome = if is_workspace(&path) { self.open_workspace(&path) } else { self.open_cfg(&path) };
            self.report(outcome);
        }
        let Some(loading) = self.tabs.loading.first_mut() else { return false };
        let (asked, analysed) = (loading.path.clone(), loading.analysed.take());
        let (mut session, recording) = match analysed {
            Some(analysed) => *analysed,
            None => match loading.poll(context, &self.places) {
                None => return false,
                Some(Ok(Opened::Trace(trace, recording))) => (Session::new(trace, loading.clocks, context), recording),
                Some(Ok(Opened::Profile(profile))) => {
                    self.tabs.loading.remove(0);
                    self.add_profile(profile, &asked);
                    return true;
                }
                Some(Err(problem)) => {
                    self.tabs.loading.remove(0);
                    self.apply(context, Command::Report(problem));
                    return true;
                }
            },
        };
        if self.workspaces.needs_call_paths([&asked, &session.path], &self.tabs) && !session.ask_for_call_paths() {
            self.tabs.loading[0].analysed = Some(Box::new((session, recording)));
            return false;
        }
        self.tabs.loading.remove(0);
        self.add_session(session, recording, &asked);
        true
    }

    /// It takes the place of a session of the same trace.
    fn add_session(&mut self, mut session: Session, recording: Recording, asked: &Path) {
        if !session.path.starts_with(&self.places.cache_folder) {
            self.preferences.remember(&session.path);
        }
        let place = self.tabs.sessions.iter().position(|open| open.path == session.path);
        place.into_iter().for_each(|place| self.tabs.sessions[place].prepare_to_save());
        let (notes_folder, origin) = (self.places.notes_folder.as_deref(), self.workspaces.origin(&session.path));
        session.open_notes(notes_folder.map(|folder| NotesFile::new(folder, recording, &origin)));
        if let Some(stored) = self.workspaces.take_unopened([asked, &session.path], &mut self.tabs) {
            self.workspaces.restore_session(&mut session, &stored, &mut self.tabs, &mut self.commands);
        } else if trace_core::cube::Report::lies_beside(&session.path) {
            session.visit(Place { views: vec!["waits"], ..Place::default() });
        }
        if let Some(place) = place {
            for dropped in session.continue_from(&self.tabs.sessions.remove(place)) {
                self.tell("The trace is open again, but", dropped);
            }
        } else if session.workspace.notebook.has_writing() && !self.labs.is_open() {
            session.inspector.notes.open();
        }
        let place = place.unwrap_or(self.tabs.sessions.len());
        self.tabs.sessions.insert(place, session);
        self.tabs.switch_to(place);
    }

    fn add_profile(&mut self, opened: OpenedProfile, asked: &Path) {
        let stored = self.workspaces.take_unopened([asked, opened.profile.path()], &mut self.tabs);
        self.preferences.remember(opened.profile.path());
        let tab = self.tabs.add_profile(opened);
        if let Some(stored) = stored {
            tab.in_series = stored.in_series;
            stored.profile.into_iter().for_each(|options| tab.tool = OpenTool::new(options.0));
        }
    }

    fn open_workspace(&mut self, path: &Path) -> Result<()> {
        self.workspaces.open(path, &mut self.tabs)?;
        self.workspaces.file().inspect(|file| self.preferences.remember(file));
        Ok(())
    }

    fn open_cfg(&mut self, path: &Path) -> Result<()> {
        let no_trace = || format!("{}: open a trace first, to show its views on", path.display());
        for warning in self.tabs.session_mut().with_context(no_trace)?.load_cfg(path)? {
            self.tell("The views are open, but", warning);
        }
        Ok(())
    }
}
