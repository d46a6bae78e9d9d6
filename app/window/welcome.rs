//! What the window shows while no trace is open.

use egui::{Align, Button, Layout, RichText, ScrollArea, Ui, vec2};

use crate::command::{Action, Command};
use crate::samples::{CAVEAT, SAMPLES};
use crate::settings::Settings;
use crate::widgets::heading;

const WIDTH: f32 = 600.0;

pub fn show(ui: &mut Ui, settings: &Settings, commands: &mut Vec<Command>) {
    let margin = ((ui.available_size() - vec2(WIDTH, 640.0)) / 2.0).max(vec2(16.0, 16.0));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(margin.y);
        ui.horizontal(|ui| {
            ui.add_space(margin.x);
            ui.allocate_ui_with_layout(vec2(WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
                contents(ui, settings, commands)
            });
        });
    });
}

fn contents(ui: &mut Ui, settings: &Settings, commands: &mut Vec<Command>) {
    ui.spacing_mut().item_spacing.y = 7.0;
    ui.label(RichText::new("Weft").size(44.0));
    ui.label(RichText::new("See what every process of a parallel program did, and when.").size(16.0).weak());
    ui.add_space(12.0);
    ui.horizontal(|ui| {
        if ui
            .add(Button::new(RichText::new("Open a trace…").size(15.0)).min_size(vec2(150.0, 32.0)).selected(true))
            .clicked()
        {
            commands.push(Action::OpenDialog.into());
        }
        ui.weak("or drop a .prv, .prv.gz, .otf2 or .weft on this window");
    });
    ui.add_space(8.0);
    heading(ui, "Samples");
    for sample in &SAMPLES {
        ui.horizontal(|ui| {
            if ui.add_sized([130.0, 22.0], Button::new(sample.name)).clicked() {
                commands.push(Command::OpenSample(sample));
            }
            ui.label(sample.about);
        });
    }
    ui.weak(CAVEAT);
    if !settings.recent.is_empty() {
        ui.add_space(8.0);
        heading(ui, "Recent");
        commands.extend(
            settings
                .recent
                .iter()
                .filter(|path| ui.link(path.display().to_string()).clicked())
                .cloned()
                .map(Command::Open),
        );
    }
}
