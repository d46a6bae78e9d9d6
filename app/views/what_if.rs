//! Replays the run with something changed, and keeps its predicted timeline under the real one.

use std::collections::HashSet;

use egui::{ComboBox, DragValue, Frame, Grid, RichText, ScrollArea, Ui};
use trace_core::model::{FunctionGroup, Time, TimeRange};
use trace_core::query::{
    Breakdown, BreakdownQuery, Effect, FunctionChange, Metric, Network, PathValue, PredictionQuery, WhatIf,
};

use super::Scene;
use crate::command::Command;
use crate::drawing::units;
use crate::jobs::worker::Slot;
use crate::views::widgets::{choice, named};
use crate::workspace::{AnalysisView, Paint, TimelineView, View, ViewId, ViewKind};

const MOST_OFFERED: usize = 40;

#[derive(Default)]
pub struct WhatIfPane {
    times: Slot<BreakdownQuery>,
    whole: Slot<PredictionQuery>,
    in_sight: Slot<PredictionQuery>,
    /// What the predicted timeline was last told to show.
    shown: Option<WhatIf>,
}

pub fn predicted_view(what_if: WhatIf) -> View {
    View::new("Prediction, not measured", ViewKind::Timeline(TimelineView::new(what_if.signal(), Paint::Categories)))
}

/// One path for each name of the program's own computation, the longest first.
pub fn changeable_functions(times: &Breakdown) -> Vec<&PathValue> {
    let is_computation =
        |path: &&PathValue| !matches!(path.group, FunctionGroup::Mpi | FunctionGroup::Tracing) && path.path != 0;
    let (mut paths, mut names): (Vec<&PathValue>, _) =
        (times.paths.iter().filter(is_computation).collect(), HashSet::new());
    paths.sort_by(|one, other| other.exclusive_ns.total_cmp(&one.exclusive_ns));
    paths.retain(|path| names.insert(&path.name));
    paths
}

impl WhatIfPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, what_if: WhatIf, scene: &mut Scene) {
        let (run, mut edited) = (scene.outline.range(), what_if);
        let Some(times) = self.times.ask(scene.worker, BreakdownQuery::new(Metric::Time, run, None)) else { return };
        let in_sight = scene.viewport(id).time.intersect(run);
        let whole = self.whole.ask(scene.worker, PredictionQuery { what_if, range: run });
        let part =
            (in_sight != run).then(|| self.in_sight.ask(scene.worker, PredictionQuery { what_if, range: in_sight }));
        let contents = |ui: &mut Ui| {
            Grid::new("what if").spacing([16.0, 10.0]).show(ui, |ui| {
                ui.label("Network");
                ui.horizontal(|ui| network(ui, &mut edited.network));
                ui.end_row();
                ui.label("Function");
                ui.horizontal(|ui| function(ui, &mut edited.function, &changeable_functions(&times.answer)));
                ui.end_row();
                for (title, predicted) in [("Whole run", whole.clone()), ("Time in sight", part.flatten())] {
                    let Some(predicted) = predicted else { continue };
                    ui.label(title);
                    ui.label(RichText::new(outcome(predicted.query.range, predicted.answer)).size(16.0));
                    ui.end_row();
                }
            });
            ui.add_space(6.0);
            ui.weak("A prediction: every dependency holds, and all else takes as long as it did. Caches and contention are not modelled.");
        };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| Frame::new().inner_margin(10).show(ui, contents));
        if let Some(whole) = whole.filter(|whole| self.shown != Some(whole.query.what_if)) {
            self.shown = Some(whole.query.what_if);
            scene.commands.push(Command::Predict(predicted_view(whole.query.what_if), whole.answer));
        }
        if edited != what_if {
            scene.commands.push(Command::Edit(id, ViewKind::Analysis(AnalysisView::WhatIf(edited))));
        }
    }
}

pub fn outcome(range: TimeRange, predicted: Time) -> String {
    let [recorded, predicted] = [range.duration().max(1) as f64, predicted as f64];
    let (change, [recorded, predicted]) =
        (units::change(predicted / recorded - 1.0), [recorded, predicted].map(units::duration));
    format!("{predicted} in place of {recorded} ({change})")
}

fn network(ui: &mut Ui, network: &mut Network) {
    let usual = Network::Model { latency_ns: 2_000.0, bytes_per_second: 10e9 };
    let model = if matches!(network, Network::Model { .. }) { *network } else { usual };
    let choices = [
        (Network::AsRecorded, "As recorded", "Messages take as long as they did"),
        (Network::Ideal, "Ideal", "Messages and collectives take no time. What waiting is left is the program's own"),
        (model, "Another", "A message takes the latency, and its size over the bandwidth"),
    ];
    choice(ui, network, &choices);
    if let Network::Model { latency_ns, bytes_per_second } = network {
        for (name, value, unit, suffix, least) in
            [("Latency", latency_ns, 1e3, " µs", 0.0), ("Bandwidth", bytes_per_second, 1e9, " GB/s", 1e-6)]
        {
            let mut shown = *value / unit;
            ui.label(name);
            let speed = (shown / 100.0).max(0.001);
            if named(ui.add(DragValue::new(&mut shown).range(least..=1e7).speed(speed).suffix(suffix)), name).changed()
            {
                *value = shown * unit;
            }
        }
    }
}

fn function(ui: &mut Ui, change: &mut Option<FunctionChange>, functions: &[&PathValue]) {
    let mut path = change.map(|change| change.path);
    let name = functions.iter().find(|function| Some(function.path) == path).map_or("All as recorded", |it| &it.name);
    let offer = |ui: &mut Ui| {
        ui.selectable_value(&mut path, None, "All as recorded");
        functions.iter().take(MOST_OFFERED).for_each(|it| _ = ui.selectable_value(&mut path, Some(it.path), &it.name));
    };
    named(
        ComboBox::from_id_salt("function").width(300.0).truncate().selected_text(name).show_ui(ui, offer).response,
        "Function to change",
    );
    let mut effect = change.map_or(Effect::Balanced, |change| change.effect);
    if path.is_some() {
        let faster = if effect == Effect::Balanced { Effect::Faster(2.0) } else { effect };
        choice(
            ui,
            &mut effect,
            &[
                (Effect::Balanced, "Balanced", "All threads that run it take their mean time"),
                (faster, "Faster", "It takes less time on every thread"),
            ],
        );
        if let Effect::Faster(times) = &mut effect {
            named(ui.add(DragValue::new(times).range(0.01..=1e6).speed(0.02).suffix(" times")), "Times as fast");
        }
    }
    *change = path.map(|path| FunctionChange { path, effect });
}
