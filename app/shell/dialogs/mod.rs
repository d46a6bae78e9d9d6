//! The boxes that open over the window.

mod figure;
mod search;

use std::path::PathBuf;

use egui::{Context, Grid, Id, Label, Modal, ScrollArea, Ui};
use trace_core::{IN_BROWSER, fs};

pub use self::figure::FigureDialog;
pub use self::search::Search;
use self::search::go_to_command;
use super::chooser;
use super::tabs::Tabs;
use super::widgets::{path_buttons, pickers, text_box, typed_path};
use crate::command::{ACTIONS, Command, Export};
use crate::system::inputs::endings_in_words;
use crate::views::glossary;
use crate::views::widgets::key_text;
use crate::workspace::{EXTENSION, Topic};

const MOUSE: [(&str, &str); 10] = [
    ("Drag", "Zoom time"),
    ("Ctrl+drag", "Zoom time and rows"),
    ("Shift+drag, scroll sideways", "Pan"),
    ("Wheel, pinch", "Zoom at the pointer"),
    ("Alt+drag, drag on the ruler", "Measure an interval"),
    ("Click, double-click", "Select, and show the details"),
    ("Right click", "The view's menu"),
    ("Click a name", "Unfold its call stack"),
    ("Drag on the names", "Zoom rows"),
    ("Wheel on the names", "Scroll rows; with Ctrl, zoom them"),
];

pub enum Dialog {
    Open { path: String, of_views: bool },
    Save { export: Export, path: String },
    Figure(FigureDialog),
    GoTo(String),
    Search(Search),
    Keys,
    Words { first: Topic, search: String },
    Message { title: &'static str, lines: Vec<String> },
}

impl Dialog {
    /// Returns the dialog if it stays open.
    pub fn show(mut self, context: &Context, tabs: &Tabs, commands: &mut Vec<Command>) -> Option<Self> {
        let commands_before = commands.len();
        let modal = Modal::new(Id::unique("dialog")).show(context, |ui| {
            let width: f32 = if matches!(self, Self::Keys | Self::Words { .. }) { 830.0 } else { 500.0 };
            ui.set_width(width.min(context.content_rect().width() - 40.0));
            ui.spacing_mut().item_spacing.y = 6.0;
            match &mut self {
                Self::Open { path, of_views } => open(ui, path, *of_views, commands),
                Self::Save { export, path } => save(ui, *export, path, commands),
                Self::Figure(figure) => figure.show(ui, tabs, commands),
                Self::GoTo(text) => go_to(ui, text, commands),
                Self::Search(search) => search.show(ui, tabs.session(), &tabs.list(), commands),
                Self::Keys => keys(ui),
                Self::Words { first, search } => glossary::show(ui, *first, search),
                Self::Message { title, lines } => message(ui, title, lines),
            }
        });
        (!modal.should_close() && commands.len() == commands_before).then_some(self)
    }
}

/// The system's file dialog needs a desktop portal, which a login node lacks, so the path can be typed too.
fn open(ui: &mut Ui, path: &mut String, of_views: bool, commands: &mut Vec<Command>) {
    if IN_BROWSER {
        return pickers(
            ui,
            "Open",
            "Choose all the files of a trace, such as its .prv, .pcf and .row, or its folder or archive.",
        );
    }
    let (title, hint, endings) = if of_views {
        ("Path of a configuration", "a Paraver .cfg".to_owned(), vec!["cfg"])
    } else {
        let hint = format!("{}, .cubex, .{EXTENSION}, a folder, or HOST:PATH", endings_in_words());
        ("Path of a trace", hint, [trace_core::trace_endings(), vec!["cubex", EXTENSION]].concat())
    };
    let entered = text_box(ui, title, path, &hint);
    let browse = || chooser::file_to_open(&hint, &endings);
    commands.extend(path_buttons(ui, "Open", entered, path, browse).map(Command::Open));
}

fn save(ui: &mut Ui, export: Export, path: &mut String, commands: &mut Vec<Command>) {
    let entered = text_box(ui, export.title(), path, "");
    let with_extension = |path: PathBuf| {
        if path.extension().is_some_and(|it| it == export.extension()) {
            path
        } else {
            path.with_added_extension(export.extension())
        }
    };
    let typed = with_extension(typed_path(path));
    if fs::exists(&typed) {
        ui.colored_label(ui.visuals().warn_fg_color, "There is such a file already.");
    }
    let browse = || chooser::file_to_save(&typed);
    // Replacing a file takes a click on a button that says so.
    let chosen = path_buttons(
        ui,
        if fs::exists(&typed) { "Replace" } else { "Save" },
        entered && !fs::exists(&typed),
        path,
        browse,
    );
    commands.extend(chosen.map(|path| Command::Export(export, with_extension(path))));
}

fn go_to(ui: &mut Ui, text: &mut String, commands: &mut Vec<Command>) {
    let entered = text_box(ui, "Go to time", text, "1.5s, or 200ms to 350ms");
    match go_to_command(text) {
        Ok(command) if entered => commands.push(command),
        Err(why) if !text.is_empty() => drop(ui.weak(why)),
        _ => drop(ui.weak("A time moves to the middle; a range fills the view.")),
    }
}

fn keys(ui: &mut Ui) {
    let list = |ui: &mut Ui, title: &str, entries: Vec<(String, &str)>| {
        ui.heading(title);
        Grid::new(title).striped(true).spacing([16.0, 2.0]).show(ui, |ui| {
            for (key, does) in entries {
                ui.strong(key);
                ui.label(does);
                ui.end_row();
            }
        });
    };
    let with_keys: Vec<_> =
        ACTIONS.iter().filter(|info| info.key.is_some()).map(|info| (key_text(ui, info.action), info.label)).collect();
    let (first, second) = with_keys.split_at(with_keys.len().div_ceil(2));
    let height = ui.ctx().content_rect().height() - 90.0;
    ScrollArea::both().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            let mouse = MOUSE.iter().map(|&(gesture, does)| (gesture.to_owned(), does)).collect();
            for (title, entries) in [("Keys", first.to_vec()), ("More keys", second.to_vec()), ("Mouse", mouse)] {
                ui.vertical(|ui| list(ui, title, entries));
                ui.add_space(16.0);
            }
        })
    });
    ui.horizontal(|ui| {
        if ui.button("Close").clicked() {
            ui.close();
        }
        ui.weak("Search finds every other command.");
    });
}

fn message(ui: &mut Ui, title: &str, lines: &[String]) {
    ui.heading(title);
    ScrollArea::vertical()
        .max_height((ui.ctx().content_rect().height() - 130.0).min(400.0))
        .show(ui, |ui| lines.iter().for_each(|line| drop(ui.add(Label::new(line).selectable(true)))));
    if ui.button("Close").clicked() {
        ui.close();
    }
}
