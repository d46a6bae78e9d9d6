//! The entries that make a figure of a view, and a menu of them for the views that have no other.

use egui::{Popup, Sense, SetOpenCommand, Ui};

use super::widgets::action_button;
use crate::command::{Action, Command};
use crate::workspace::ViewId;

pub fn entries(ui: &mut Ui, id: ViewId, commands: &mut Vec<Command>) {
    for action in [Action::ExportFigure, Action::CopyFigure] {
        action_button(ui, action, Some(id), commands);
    }
}

/// Opens on a right click anywhere in the view, also on a cell that takes clicks itself.
pub fn offer(ui: &Ui, id: ViewId, commands: &mut Vec<Command>) {
    let area = ui.interact(ui.max_rect(), ui.scope_id().with("figure menu"), Sense::hover());
    let opens = ui.rect_contains_pointer(area.rect) && ui.input(|input| input.pointer.secondary_clicked());
    let menu = Popup::context_menu(&area).open_memory(opens.then_some(SetOpenCommand::Bool(true)));
    menu.show(|ui| entries(ui, id, commands));
}
