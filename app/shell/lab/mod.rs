//! A lab in the window: a panel beside the views, which it sets up for each step.

mod answering;
mod apply;
mod dialog;
mod offers;
mod open_lab;
mod panel;
mod prose;
mod question;
mod staging;
mod style;

use egui::{Context, Ui};

use self::dialog::Dialog;
pub use self::offers::{list, menu, search_entries};
use self::open_lab::OpenLab;
use super::figures::Figures;
use super::notice::Notice;
use super::panels::Hidden;
use super::places::Places;
use super::tabs::Tabs;
use crate::command::Command;

/// What a lab may see and change of the window.
pub struct Host<'a> {
    pub context: &'a Context,
    pub places: &'a Places,
    pub tabs: &'a mut Tabs,
    pub figures: &'a mut Figures,
    pub notice: &'a mut Notice,
    pub commands: &'a mut Vec<Command>,
}

#[derive(Default)]
pub struct Labs {
    open_lab: Option<OpenLab>,
    dialog: Option<Dialog>,
}

impl Labs {
    pub fn is_busy(&self) -> bool {
        self.open_lab.as_ref().is_some_and(|open_lab| open_lab.marking.is_some() || open_lab.staging.is_pending)
    }

    pub fn is_open(&self) -> bool {
        self.open_lab.is_some()
    }

    pub fn has_keyboard(&self) -> bool {
        self.dialog.is_some()
    }

    fn hidden(&self) -> Hidden {
        self.open_lab.as_ref().map(OpenLab::hidden).unwrap_or_default()
    }

    pub fn show(&mut self, ui: &mut Ui, tabs: &mut Tabs, commands: &mut Vec<Command>) {
        let hides_findings = self.hidden().findings;
        if let Some(open_lab) = &mut self.open_lab {
            open_lab.staging.finish(tabs, hides_findings, commands);
            open_lab.take_mark(commands);
            panel::show(ui, open_lab, &tabs.sessions, commands);
        }
        let hidden = self.hidden();
        tabs.sessions.iter_mut().for_each(|session| session.hide(hidden));
        self.dialog = self.dialog.take().and_then(|it| it.show(ui.ctx(), self.open_lab.as_mut(), commands));
    }
}
