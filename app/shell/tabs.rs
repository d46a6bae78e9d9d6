//! The tabs in the menu bar: one for each trace, profile and tool.

use std::ops::Range;
use std::path::Path;

use egui::Ui;

use super::Window;
use super::bars::scrolling_menu;
use crate::command::Command;
use crate::drawing::rows::trace_name;
use crate::drawing::{shortened, text_width};

const MOST_NAME_WIDTH: f32 = 190.0;
const PADDING: f32 = 22.0;
const MORE_WIDTH: f32 = 76.0;

pub struct Tab {
    pub name: String,
    /// Its file, or what it does.
    about: String,
}

impl Window {
    /// Files of the same name are told apart by their folders.
    pub(super) fn tabs(&self) -> Vec<Tab> {
        let paths: Vec<&Path> =
            self.sessions.iter().map(|it| &*it.path).chain(self.profiles.iter().map(|it| it.path())).collect();
        let names: Vec<String> = paths.iter().map(|path| trace_name(path)).collect();
        let tab = |(path, name): (&&Path, &String)| {
            let above = path.ancestors().skip(1).filter_map(Path::file_name).find(|folder| **folder != **name);
            let folder = above.filter(|_| names.iter().filter(|other| *other == name).count() > 1);
            let name = folder.map_or_else(|| name.clone(), |folder| format!("{}/{name}", folder.display()));
            Tab { name, about: path.display().to_string() }
        };
        let tools = self.tools.iter().map(|tool| Tab { name: tool.name(), about: "Works on the open runs".to_owned() });
        paths.iter().zip(&names).map(tab).chain(tools).collect()
    }
}

/// Those that do not fit are in a menu.
pub fn show(ui: &mut Ui, tabs: &[Tab], current: usize, commands: &mut Vec<Command>) {
    let names: Vec<String> = tabs.iter().map(|tab| shortened(&tab.name, MOST_NAME_WIDTH).unwrap_or_default()).collect();
    let widths: Vec<f32> = names.iter().map(|name| text_width(name) + PADDING).collect();
    let shown = fitting(&widths, current, ui.available_width());
    let mut button = |ui: &mut Ui, place: usize, name: &str| {
        if ui.selectable_label(place == current && tabs.len() > 1, name).on_hover_text(&tabs[place].about).clicked() {
            commands.push(Command::SwitchTo(place));
        }
    };
    shown.clone().for_each(|place| button(ui, place, &names[place]));
    if shown.len() < tabs.len() {
        scrolling_menu(ui, &format!("{} more", tabs.len() - shown.len()), |ui| {
            tabs.iter().enumerate().for_each(|(place, tab)| button(ui, place, &tab.name))
        });
    }
}

/// The tabs come in pages, so that none moves when a neighbour is clicked. This is the page with `current`.
fn fitting(widths: &[f32], current: usize, room: f32) -> Range<usize> {
    if widths.iter().sum::<f32>() <= room {
        return 0..widths.len();
    }
    let (mut first, mut used) = (0, MORE_WIDTH);
    for (place, width) in widths.iter().enumerate() {
        if used + width > room && place > first {
            if place > current {
                return first..place;
            }
            (first, used) = (place, MORE_WIDTH);
        }
        used += width;
    }
    first..widths.len()
}
