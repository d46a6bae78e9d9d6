//! The pieces that the window's dialogs and menus share.

use std::path::PathBuf;

use egui::style::ScrollStyle;
use egui::{Id, Key, ScrollArea, TextEdit, TextWrapMode, Ui};
use trace_core::IN_BROWSER;

use super::chooser;

/// A text box that has the focus unless Tab has moved it to a button. Returns whether Enter was pressed in it.
pub fn text_box(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> bool {
    let (id, label) = (Id::unique(("text box", label)), ui.heading(label));
    // The box takes the focus before it is added, so that it gets the letters typed in this frame.
    if ui.memory(|memory| memory.focused().is_none()) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    ui.add(TextEdit::singleline(text).id(id).hint_text(hint).desired_width(f32::INFINITY)).labelled_by(label.id);
    has_focus && ui.input(|input| input.key_pressed(Key::Enter))
}

/// Returns the path once it is chosen.
pub fn path_buttons(
    ui: &mut Ui,
    verb: &str,
    entered: bool,
    typed: &str,
    browse: impl FnOnce() -> Option<PathBuf>,
) -> Option<PathBuf> {
    let buttons = |ui: &mut Ui| {
        let typed = ((ui.button(verb).clicked() || entered) && !typed.trim().is_empty()).then(|| typed_path(typed));
        let browsed = (!IN_BROWSER && ui.button("Browse…").clicked()).then(browse).flatten();
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        ui.weak(if IN_BROWSER { "The browser downloads it." } else { "If Browse shows nothing, type the path." });
        typed.or(browsed)
    };
    ui.horizontal(buttons).inner
}

/// Takes the place of a dialog with a path to open, since a page can have only the files that the user picks.
pub fn pickers(ui: &mut Ui, title: &str, about: &str) {
    ui.heading(title);
    ui.label(format!("{about} You can also drop them on the page. They stay on your computer."));
    ui.horizontal(|ui| {
        let [files, folder, cancel] = ["Choose files…", "Choose a folder…", "Cancel"].map(|it| ui.button(it).clicked());
        files.then(|| chooser::file_to_open("", &[]));
        folder.then(chooser::folder);
        (files || folder || cancel).then(|| ui.close());
    });
}

/// A path as a shell would take it: file managers copy it in quotes, and people type `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| text.into())
}

/// On a small screen, or with large text, a menu outgrows the window.
pub fn scrolling_menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let height = ui.ctx().content_rect().height() - 44.0;
    ui.menu_button(title, |ui| {
        ui.spacing_mut().scroll = ScrollStyle::solid();
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, contents)
    });
}

/// A title, as any file system takes it.
pub fn file_stem(title: &str) -> String {
    title.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_")
}
