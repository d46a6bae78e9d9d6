//! The view editor. It changes the view itself, which is thus its live preview.

use egui::{Context, Id, ScrollArea};

use super::session::Session;
use crate::command::{Action, Command};
use crate::views::common::signal_editor::SignalEditor;
use crate::views::editor::edit_options;
use crate::workspace::ViewId;

/// Returns whether it stays open.
pub fn show(context: &Context, id: ViewId, session: &Session, commands: &mut Vec<Command>) -> bool {
    let Some(view) = session.workspace.views.get(&id) else { return false };
    let others = session
        .workspace
        .views
        .values()
        .filter_map(|view| Some((view.title.as_str(), view.options.signal()?)))
        .collect();
    let editor = SignalEditor { outline: &session.outline, others };
    let (mut options, mut title, mut is_open) = (view.options.clone(), view.title.clone(), true);
    // Escape closes the editor, unless it is leaving a field or a menu.
    let is_engaged = context.memory(|memory| memory.focused().is_some()) || egui::Popup::is_any_open(context);
    let was_engaged =
        context.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique("editing"), false), is_engaged));
    let escapes =
        !was_engaged && commands.extract_if(.., |it| matches!(it, Command::Act(Action::Deselect, _))).count() > 0;
    let corner = context.content_rect().right_top() + egui::vec2(-440.0, 70.0);
    egui::Window::new("View editor")
        .id(Id::unique("editor"))
        .open(&mut is_open)
        .default_pos(corner)
        .default_size([410.0, 520.0])
        .show(context, |ui| {
            ui.horizontal(|ui| {
                let label = ui.label("Title");
                ui.text_edit_singleline(&mut title).labelled_by(label.id);
            });
            ScrollArea::both().auto_shrink([false, true]).show(ui, |ui| edit_options(ui, &mut options, &editor));
        });
    commands.extend((title != view.title).then_some(Command::Rename(id, title)));
    commands.extend((options != view.options).then_some(Command::Edit(id, options)));
    is_open && !escapes
}
