//! A lab in the window: a panel beside the views, which it sets up for each step.

mod answering;
mod apply;
mod dialog;
mod hidden;
mod offers;
mod panel;
mod prose;
mod question;
mod staging;
mod taking;

use egui::Ui;

use self::dialog::Dialog;
pub use self::hidden::Hidden;
pub use self::offers::{list, menu, search_entries};
use self::taking::Taking;
use super::Window;
use crate::command::LabCommand;
use crate::labs::Lab;

#[derive(Default)]
pub struct Labs {
    taking: Option<Taking>,
    dialog: Option<Dialog>,
}

impl Labs {
    pub fn is_busy(&self) -> bool {
        self.taking.as_ref().is_some_and(|taking| taking.marking.is_some() || taking.staging.is_pending)
    }

    pub fn is_open(&self) -> bool {
        self.taking.is_some()
    }

    pub fn has_keyboard(&self) -> bool {
        self.dialog.is_some()
    }

    fn hidden(&self) -> Hidden {
        self.taking.as_ref().map(Taking::hidden).unwrap_or_default()
    }
}

impl Window {
    /// The lab starts once the traces that are being read are open.
    pub(crate) fn start_lab(&mut self, lab: Lab) {
        self.after_loading.push(LabCommand::Start(Box::new(lab)).into());
    }

    pub(super) fn show_lab(&mut self, ui: &mut Ui) {
        self.finish_staging(ui.ctx());
        if let Some(taking) = &mut self.labs.taking {
            taking.take_mark(&mut self.commands);
            panel::show(ui, taking, &self.sessions, &mut self.commands);
        }
        let hidden = self.labs.hidden();
        self.sessions.iter_mut().for_each(|session| session.hide(hidden));
        let taking = self.labs.taking.as_mut();
        self.labs.dialog = self.labs.dialog.take().and_then(|it| it.show(ui.ctx(), taking, &mut self.commands));
    }
}
