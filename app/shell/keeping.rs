//! What of the user's work goes with a trace: its notes, and the names behind the numbers in its views.

use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Event};
use trace_core::query::{Breakdown, BreakdownQuery, Metric};

use super::Window;
use super::session::Session;
use crate::jobs::worker::{Answered, Slot};
use crate::workspace::{Named, Names, Workspace};

/// A session's call paths by name. They take the wait analysis, so they are asked for only once a view holds one.
#[derive(Default)]
pub struct CallPaths {
    slot: Slot<BreakdownQuery>,
    known: Option<Arc<Answered<BreakdownQuery, Breakdown>>>,
}

impl CallPaths {
    pub fn known(&self) -> Option<&Breakdown> {
        self.known.as_deref().map(|known| &known.answer)
    }
}

impl Session {
    pub(super) fn names(&self) -> Names<'_> {
        Names { outline: &self.outline, call_paths: self.call_paths.known() }
    }

    /// Makes the views of another recording mean the same in this one. Returns what it lacks, a sentence each.
    pub(super) fn renumber(&mut self, named: &[Named]) -> Vec<String> {
        self.workspace.renumber(named, Names { outline: &self.outline, call_paths: self.call_paths.known() })
    }

    pub(super) fn has_call_paths(&self) -> bool {
        self.compared.put_aside.iter().chain([&self.workspace]).any(Workspace::has_call_paths)
    }

    /// Returns whether the answer has come, or has failed.
    pub(super) fn ask_for_call_paths(&mut self) -> bool {
        let query = BreakdownQuery::new(Metric::Time, self.outline.range(), None);
        self.call_paths.known = self.call_paths.slot.ask(&self.worker, query);
        self.call_paths.known.is_some() || self.call_paths.slot.error().is_some()
    }

    /// Returns whether the notes are in their file.
    pub(super) fn keep_notes_now(&mut self) -> bool {
        self.notes.keep_now(&mut self.workspace.notebook)
    }

    /// Waits for all that a workspace's file needs.
    pub(super) fn prepare_to_save(&mut self) {
        self.keep_notes_now();
        while self.has_call_paths() && !self.ask_for_call_paths() {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Window {
    pub(super) fn keep_notes(&mut self, context: &Context) {
        let keep = |session: &mut Session| session.notes.keep(context, &mut session.workspace.notebook);
        for why in self.sessions.iter_mut().filter_map(keep).collect::<Vec<_>>() {
            self.tell("Notes cannot be kept", format!("{why}\nSave a workspace to keep your notes and bookmarks."));
        }
    }

    /// Call it in each frame.
    pub(super) fn keep_work(&mut self, context: &Context) {
        let has_come_back = context.input(|input| input.events.contains(&Event::WindowFocused(true)));
        for session in &mut self.sessions {
            if has_come_back {
                session.notes.look_again();
            }
            if session.call_paths.known.is_none() && session.has_call_paths() {
                session.ask_for_call_paths();
            }
        }
        self.keep_notes(context);
        self.autosave();
    }
}
