//! The tabs in the menu bar: one for each trace, profile and tool.

use std::ops::Range;

use egui::Ui;

use crate::command::Command;
use crate::drawing::{shortened, text_width};
use crate::shell::widgets::scrolling_menu;

const MOST_NAME_WIDTH: f32 = 190.0;
const PADDING: f32 = 22.0;
const MORE_WIDTH: f32 = 76.0;

pub struct Tab {
    pub name: String,
    /// Its file, or what it does.
    pub about: String,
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
