//! Small pieces that several parts of the window use.

use egui::{Button, Frame, Margin, Response, RichText, Role, Sense, Ui, WidgetInfo};

use crate::command::{Action, Command};
use crate::drawing::text_width;
use crate::workspace::ViewId;

/// A button or menu entry that shows the action's key.
pub fn action_button(ui: &mut Ui, action: Action, view: Option<ViewId>, commands: &mut Vec<Command>) {
    let info = action.info();
    if ui.add(Button::new(info.label).shortcut_text(key_text(ui, action))).on_hover_text(info.about).clicked() {
        commands.push(Command::Act(action, view));
    }
}

pub fn action_toggle(ui: &mut Ui, action: Action, is_on: bool, commands: &mut Vec<Command>) {
    let info = action.info();
    if ui.checkbox(&mut is_on.clone(), info.label).on_hover_text(info.about).clicked() {
        commands.push(action.into());
    }
}

pub fn key_text(ui: &Ui, action: Action) -> String {
    match action.info().key {
        None => String::new(),
        Some(key) if key.modifiers.is_none() && key.logical_key.symbol_or_name().is_ascii() => {
            key.logical_key.symbol_or_name().to_owned()
        }
        Some(key) => ui.ctx().format_shortcut(&key),
    }
}

/// A row of options, each a value with its label and tooltip, of which one is on.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, options: &[(T, &str, &str)]) {
    for &(value, label, about) in options {
        ui.selectable_value(chosen, value, label).on_hover_text(about);
    }
}

/// A view's options, along its top.
pub fn toolbar(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::new().inner_margin(Margin::symmetric(6, 3)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.horizontal_wrapped(contents)
    });
}

/// A remark in a tab bar. It gives way when the tabs need the room.
pub fn caption(ui: &mut Ui, text: &str, about: &str) {
    const ROOM_FOR_TABS: f32 = 190.0;
    if ui.available_width() > text_width(text) + ROOM_FOR_TABS {
        ui.label(RichText::new(text).size(11.5).weak()).on_hover_text(about);
    }
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).size(11.0).weak());
}

/// Gives an input without a label beside it a name for screen readers.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Tells screen readers what is drawn in `rect`.
pub fn describe(ui: &Ui, rect: egui::Rect, text: &str) {
    let area = ui.interact(rect, ui.scope_id().with("described"), Sense::hover());
    area.widget_info(|| WidgetInfo::labeled(Role::Image, true, text));
}
