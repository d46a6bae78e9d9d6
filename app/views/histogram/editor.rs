//! A histogram's signals and bins, in the view editor.

use egui::{CollapsingHeader, DragValue, Ui};
use trace_core::query::{Binning, HistogramSpec};
use trace_core::signal::Signal;

use crate::views::common::signal_editor::SignalEditor;
use crate::views::common::widgets::named;

pub fn show(ui: &mut Ui, spec: &mut HistogramSpec, editor: &SignalEditor) {
    let was_own_data = spec.data == spec.control;
    CollapsingHeader::new("Columns").default_open(true).show(ui, |ui| {
        binning(ui, &mut spec.columns);
        editor.show(ui, &mut spec.control);
    });
    if was_own_data {
        spec.data = spec.control.clone();
    }
    CollapsingHeader::new("Data that the statistic is of").show(ui, |ui| editor.show(ui, &mut spec.data));
    let mut has_planes = spec.planes.is_some();
    if ui.checkbox(&mut has_planes, "Split into planes by a third view").changed() {
        spec.planes = has_planes.then(|| (Signal::states(), Binning::NAMES));
    }
    if let Some((signal, planes)) = &mut spec.planes {
        ui.indent("planes", |ui| {
            binning(ui, planes);
            editor.show(ui, signal);
        });
    }
}

fn binning(ui: &mut Ui, binning: &mut Binning) {
    ui.horizontal(|ui| {
        let is_fixed = !matches!(binning, Binning::Fitted { .. });
        let is_names = matches!(binning, Binning::Fitted { as_names: true, .. });
        let options = [
            (!is_fixed && !is_names, "Fitted ranges", Binning::AMOUNTS),
            (is_names, "Each value", Binning::NAMES),
            (is_fixed, "Fixed ranges", Binning::Counted { least: 0.0, most: 100.0, count: 100 }),
        ];
        for (is_on, label, new) in options {
            if ui.selectable_label(is_on, label).clicked() && !is_on {
                *binning = new;
            }
        }
    });
    ui.horizontal(|ui| {
        let (least, most, last) = match binning {
            Binning::Fixed { least, most, width } => {
                (least, most, DragValue::new(width).range(1e-9..=f64::MAX).prefix("step "))
            }
            Binning::Counted { least, most, count } => {
                (least, most, DragValue::new(count).range(1..=10_000).suffix(" parts"))
            }
            _ => return,
        };
        for (field, name) in [
            (DragValue::new(least).prefix("from "), "From"),
            (DragValue::new(most).prefix("to "), "To"),
            (last, "Division"),
        ] {
            named(ui.add(field), name);
        }
    });
}
