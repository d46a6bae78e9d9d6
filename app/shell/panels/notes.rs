//! The tab of the right panel in which the user keeps notes and bookmarks.

use std::collections::HashMap;

use egui::{Align, Id, Layout, ScrollArea, TextEdit, Ui};
use trace_core::model::{TimeRange, units};

use crate::command::{Action, Command};
use crate::views::Scene;
use crate::views::widgets::{action_button, heading, named};
use crate::workspace::Bookmark;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Text,
    NameOf(BookmarkKey),
}

/// A bookmark's time, and how many of that time come before it. Its place in the list would not do: that changes
/// under the typing when another window removes a bookmark.
pub type BookmarkKey = (TimeRange, usize);

#[derive(Default)]
pub struct NotesPane {
    /// Its tab is chosen, and not that of the findings.
    pub is_open: bool,
    /// In the next frame it comes in front, even of a selection.
    pub comes_to_front: bool,
    /// The bookmark that a key went to last.
    pub visited: Option<usize>,
    to_focus: Option<Field>,
}

impl NotesPane {
    pub fn open(&mut self) {
        (self.is_open, self.comes_to_front) = (true, true);
    }

    pub fn edit(&mut self, field: Field) {
        self.open();
        self.to_focus = Some(field);
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let (mut notebook, to_focus) = (scene.workspace.notebook.clone(), self.to_focus.take());
        ScrollArea::vertical().id_salt("notes").auto_shrink(false).show(ui, |ui| {
            let text = TextEdit::multiline(&mut notebook.text).hint_text("Notes on this trace").desired_rows(3);
            focus_if(
                &named(ui.add(text.desired_width(f32::INFINITY)), "Notes on this trace"),
                to_focus == Some(Field::Text),
            );
            heading(ui, "Bookmarks");
            let (mut removed, mut seen) = (None, HashMap::new());
            for (place, bookmark) in notebook.bookmarks.iter_mut().enumerate() {
                let key = (bookmark.range, *seen.entry(bookmark.range).and_modify(|count| *count += 1).or_default());
                let focuses = to_focus == Some(Field::NameOf(key));
                if ui.push_id(place, |ui| show_bookmark(ui, bookmark, key, focuses, scene)).inner {
                    removed = Some(place);
                }
                ui.separator();
            }
            removed.map(|place| notebook.bookmarks.remove(place));
            action_button(ui, Action::AddBookmark, None, scene.commands);
            ui.weak("These come back whenever you open this trace.");
        });
        if notebook != scene.workspace.notebook {
            scene.commands.push(Command::SetNotebook(notebook));
        }
    }
}

/// Returns whether it is to be removed.
fn show_bookmark(ui: &mut Ui, bookmark: &mut Bookmark, key: BookmarkKey, focuses: bool, scene: &mut Scene) -> bool {
    let name_line = |ui: &mut Ui| {
        let removes = named(ui.small_button("×"), "Remove the bookmark").on_hover_text("Remove the bookmark").clicked();
        let name = TextEdit::singleline(&mut bookmark.name).hint_text("Name").desired_width(f32::INFINITY);
        focus_if(&named(ui.add(name.id(Id::unique(("bookmark", key)))), "Name of the bookmark"), focuses);
        removes
    };
    let removes = ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), name_line).inner).inner;
    let (range, span) = (bookmark.range, scene.workspace.zoom.viewport().time.duration());
    let mut place = match [range.start, range.end].map(|time| units::time_at_scale(time, range.duration())) {
        [instant, _] if range.duration() == 0 => instant,
        [start, end] => format!("{start} to {end}"),
    };
    if !bookmark.ranks.is_empty() {
        place += &format!(", rank {}", bookmark.ranks);
    }
    if ui.link(format!("Go to {place}")).clicked() {
        scene.commands.push(Command::Visit(bookmark.place(span)));
    }
    let note = TextEdit::multiline(&mut bookmark.note).hint_text("Note").desired_rows(1);
    named(ui.add(note.id(Id::unique(("note", key))).desired_width(f32::INFINITY)), "Note on the bookmark");
    removes
}

fn focus_if(field: &egui::Response, is_wanted: bool) {
    if is_wanted {
        field.request_focus();
        field.scroll_to_me(None);
    }
}
