//! Unfolds a thread into its call stack, and steps through the calls of a function.

use trace_core::model::TimeRange;
use trace_core::query::{DetailsQuery, Instance, InstanceQuery, Which};
use trace_core::signal::Signal;

use super::Session;
use crate::command::Action;
use crate::views::timeline::call_stack_timeline;
use crate::workspace::Viewport;

impl Session {
    pub fn unfold(&mut self, thread: u32) {
        self.show_view(call_stack_timeline(&self.outline, thread), false);
    }

    pub fn go_to_slice(&mut self, thread: u32, range: TimeRange) {
        self.selection = Some(DetailsQuery::new(Signal::functions(), thread, range.start));
        let shown = self.workspace.zoom.viewport().time;
        // Much less than this of the width is too thin to see.
        if range.intersect(shown).duration() < shown.duration() / 200 {
            let around = TimeRange::new(range.start - 4 * range.duration(), range.end + 4 * range.duration());
            self.workspace.zoom.set(Viewport::whole(around), self.outline.range(), None);
        }
    }

    /// From the selection or, without one, from the edge of what is in sight.
    pub fn find_call(&mut self, action: Action) {
        let Some(value) = self.workspace.picked_function() else { return };
        let selected = self.selection.as_ref().and_then(|query| Some((query.time, query.signal.unfolded_thread()?)));
        let shown = self.workspace.zoom.viewport().time;
        let which = match action {
            Action::NextCall => {
                selected.map_or(Which::After(shown.start - 1, u32::MAX), |(time, thread)| Which::After(time, thread))
            }
            Action::PreviousCall => {
                selected.map_or(Which::Before(shown.end, 0), |(time, thread)| Which::Before(time, thread))
            }
            _ => Which::Longest,
        };
        self.ask_for_call(InstanceQuery { value, which });
    }

    /// Shows the call in its thread's stack. One stack view follows the steps, so that they do not pile up.
    pub fn go_to_call(&mut self, call: Instance) {
        let view = call_stack_timeline(&self.outline, call.thread);
        let last_thread = self.selection.as_ref().and_then(|query| query.signal.unfolded_thread());
        let following =
            last_thread.and_then(|thread| self.workspace.titled(&call_stack_timeline(&self.outline, thread).title));
        match following.filter(|_| self.workspace.titled(&view.title).is_none()) {
            Some(id) => drop(self.workspace.views.insert(id, view)),
            None => self.show_view(view, false),
        }
        self.selection = Some(DetailsQuery::new(Signal::call_stack(call.thread), call.depth, call.range.start));
        let range = TimeRange::new(call.range.start, call.range.end.max(call.range.start + 1));
        let viewport = self.workspace.zoom.viewport().with_time(range).zoomed(3.0, 0.5);
        self.workspace.zoom.set(viewport, self.outline.range(), None);
    }
}
