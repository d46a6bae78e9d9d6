//! The bar under the views: the time in sight, what is measured or highlighted, and what is being worked on.

use egui::{Align, Button, Layout, ProgressBar, RichText, Ui};
use trace_core::model::units;

use crate::command::{Action, Command};
use crate::drawing::rows::tasks_name;
use crate::views::Scene;
use crate::workspace::Pick;

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    let range = scene.workspace.zoom.viewport().time;
    let span = range.duration();
    ui.horizontal(|ui| {
        let [start, end] = [range.start, range.end].map(|time| units::time_at_scale(time, span));
        let text = format!("{start} to {end} ({})", units::duration(span as f64));
        if ui.add(Button::new(text).frame(false)).on_hover_text(Action::GoToDialog.info().about).clicked() {
            scene.commands.push(Action::GoToDialog.into());
        }
        if let Some(measured) = scene.measured {
            ui.separator();
            ui.label(format!("Measured {}", units::exact_time(measured.duration())))
                .on_hover_text(units::exact_range(measured));
        }
        if let Some(detour) = scene.detour.filter(|it| it.shown == range && it.viewport.time != range) {
            ui.separator();
            let [start, end] =
                [detour.viewport.time.start, detour.viewport.time.end].map(|time| units::duration(time as f64));
            let about = "The analyses still cover that time. Zoom to make them follow (Escape goes back)";
            if ui.button(format!("Back to {start} to {end}")).on_hover_text(about).clicked() {
                scene.commands.push(Action::Deselect.into());
            }
        }
        if let Some(pick) = &scene.workspace.pick {
            ui.separator();
            let name = match pick {
                Pick::Value { name, .. } => name.clone(),
                Pick::Traffic { senders, receivers, .. } => {
                    format!("from {}, to {}", tasks_name(scene.outline, senders), tasks_name(scene.outline, receivers))
                }
            };
            if ui.button(format!("Highlighting {name}  ×")).on_hover_text("Stop highlighting").clicked() {
                scene.commands.push(Command::Pick(None));
            }
        }
        if let Some((time, _)) = scene.pointer.and_then(|pointer| pointer.at) {
            ui.separator();
            ui.weak(format!("Pointer at {}", units::time_at_scale(time, span)));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let warnings = scene.outline.warnings.len() as u64;
            if warnings > 0
                && ui
                    .button(RichText::new(units::counted(warnings, "warning")).color(ui.visuals().warn_fg_color))
                    .clicked()
            {
                scene.commands.push(Action::ListWarnings.into());
            }
            let (is_analysing, is_busy) = (scene.worker.is_analysing(), scene.worker.is_busy());
            if is_analysing {
                ui.add(ProgressBar::new(scene.worker.analysis_progress()).desired_width(90.0).desired_height(6.0));
                ui.weak("Analysing…");
            } else if is_busy {
                ui.weak("Working…");
            }
            // Any query may start the analysis, after this frame.
            if is_analysing || is_busy {
                ui.ctx().request_repaint_after_secs(0.25);
            }
        });
    });
}
