//! What the window shows while no trace is open.

use egui::{Align, Button, Label, Layout, RichText, ScrollArea, Ui, vec2};

use super::lab;
use crate::command::{Action, Command};
use crate::system::inputs::endings_in_words;
use crate::system::samples::{CAVEAT, SAMPLES};
use crate::views::widgets::heading;
use crate::workspace::settings::Settings;

/// With ten recent traces, this fits a screen of 1366 × 768.
const SIZE: egui::Vec2 = vec2(860.0, 620.0);
const LEAST_WIDTH_OF_TWO_COLUMNS: f32 = 760.0;

pub fn show(ui: &mut Ui, settings: &Settings, commands: &mut Vec<Command>) {
    let margin = ((ui.available_size() - SIZE) / 2.0).max(vec2(16.0, 16.0));
    let width = (ui.available_width() - 2.0 * margin.x).max(200.0);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(margin.y);
        ui.horizontal(|ui| {
            ui.add_space(margin.x);
            ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::Min), |ui| {
                contents(ui, settings, commands)
            });
        });
    });
}

fn contents(ui: &mut Ui, settings: &Settings, commands: &mut Vec<Command>) {
    ui.spacing_mut().item_spacing.y = 6.0;
    ui.label(RichText::new("Weft").size(44.0));
    ui.label(RichText::new("See what every process of a parallel program did, and when.").size(16.0).weak());
    ui.add_space(12.0);
    ui.horizontal(|ui| {
        let open = Button::new(RichText::new("Open a trace…").size(15.0)).min_size(vec2(150.0, 32.0)).selected(true);
        commands.extend(ui.add(open).clicked().then(|| Action::OpenDialog.into()));
        let kinds = format!(
            "or drop on this window a trace ({}), a .cubex profile, a .weftspace workspace or a lab",
            endings_in_words()
        );
        ui.add(Label::new(RichText::new(kinds).weak()).wrap());
    });
    ui.add_space(8.0);
    if ui.available_width() < LEAST_WIDTH_OF_TWO_COLUMNS {
        labs_and_recent(ui, settings, commands);
        return samples(ui, commands);
    }
    ui.columns(2, |columns| {
        columns[0].vertical(|ui| labs_and_recent(ui, settings, commands));
        columns[1].vertical(|ui| samples(ui, commands));
    });
}

fn labs_and_recent(ui: &mut Ui, settings: &Settings, commands: &mut Vec<Command>) {
    ui.set_max_width(ui.available_width() - 24.0);
    ui.spacing_mut().item_spacing.y = 4.0;
    heading(ui, "Labs");
    lab::list(ui, commands);
    if !settings.recent.is_empty() {
        ui.add_space(8.0);
        heading(ui, "Recent");
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let chosen = settings.recent.iter().filter(|path| {
            let path = path.display().to_string();
            ui.link(&path).on_hover_text(path).clicked()
        });
        commands.extend(chosen.cloned().map(Command::Open));
    }
}

fn samples(ui: &mut Ui, commands: &mut Vec<Command>) {
    heading(ui, "Samples");
    for sample in &SAMPLES {
        ui.horizontal(|ui| {
            if ui.add_sized([130.0, 22.0], Button::new(sample.name)).clicked() {
                commands.push(Command::OpenSample(sample));
            }
            ui.add(Label::new(sample.about).truncate());
        });
    }
    ui.weak(CAVEAT);
}
