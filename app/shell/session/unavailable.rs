//! Says why an action can do nothing just now, so that no key or entry seems broken.

use super::Session;
use crate::command::Action;
use crate::workspace::ViewId;

impl Session {
    pub fn why_unavailable(&self, action: Action, view: Option<ViewId>) -> Option<&'static str> {
        use Action::*;
        let options =
            view.or(self.working_view()).and_then(|id| self.workspace.views.get(&id)).map(|view| &view.options);
        let has_pointer = self.pointer.is_some_and(|pointer| pointer.at.is_some());
        let has_gradient = options.is_some_and(|it| it.has_colour_scale());
        let has_messages = self.selected.as_ref().is_some_and(|selected| !selected.answer.messages.is_empty());
        let (is_possible, why) = match action {
            FitSelection => (self.interval().is_some(), "Click a timeline, or Alt+drag on one, to have an interval"),
            Mark => (self.interval().is_some() || has_pointer, "Select, measure or point at what is to be marked"),
            NextBookmark => {
                (!self.workspace.notebook.bookmarks.is_empty(), "There is no bookmark yet; see the View menu")
            }
            ToSender | ToReceiver => (has_messages, "Select a call that sends or receives a message"),
            NextCall | PreviousCall | LongestCall => {
                (self.workspace.picked_function().is_some(), "Click a function in the function summary first")
            }
            ToEffect => (self.trail().is_some(), "No wait is being explained; Analyse > Cause starts that"),
            FitColourScale => (has_gradient, "This view has no colour scale to fit"),
            MakeHistogram => {
                (options.is_some_and(|it| it.runs_in_time()), "Only a timeline or a curve has a histogram")
            }
            CloneView | Maximise | CloseView | NextView | EditView | ToggleLink => {
                (options.is_some(), "No view is open")
            }
            _ => return None,
        };
        (!is_possible).then_some(why)
    }
}
