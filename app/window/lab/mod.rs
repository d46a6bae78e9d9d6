//! A lab in the window.

mod hidden;

use egui::{Context, Ui};

pub use self::hidden::Hidden;
use super::Window;
use crate::command::{Action, Command};
use crate::lab::Lab;

pub enum LabCommand {
    Close,
}

#[derive(Default)]
pub struct Labs {
    open: Option<Lab>,
}

impl Labs {
    pub fn is_busy(&self) -> bool {
        false
    }

    pub fn has_keyboard(&self) -> bool {
        false
    }
}

pub fn menu(ui: &mut Ui, commands: &mut Vec<Command>) {
    commands.extend(search_entries().filter(|(label, _)| ui.button(label).clicked()).map(|(_, command)| command));
}

pub fn search_entries() -> impl Iterator<Item = (String, Command)> {
    [("Close the lab".to_owned(), Command::Lab(LabCommand::Close))].into_iter()
}

impl Window {
    pub(crate) fn start_lab(&mut self, lab: Lab) {
        self.labs.open = Some(lab);
    }

    pub(super) fn show_lab(&mut self, ui: &mut Ui) {
        self.labs.open.as_ref().map(|lab| ui.label(lab.folder.display().to_string()));
    }

    /// Returns the command unless it is a lab's.
    pub(super) fn apply_in_lab(&mut self, _: &Context, command: Command) -> Option<Command> {
        match command {
            Command::Lab(LabCommand::Close) => self.labs.open = None,
            Command::Act(Action::GoToLab, _) => {}
            command => return Some(command),
        }
        None
    }
}
