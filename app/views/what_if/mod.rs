//! Replays the run with something changed, and keeps its predicted timeline under the real one.

mod options;

use std::collections::HashSet;

use egui::{ComboBox, DragValue, Frame, Grid, RichText, ScrollArea, Ui};
use trace_core::model::{FunctionGroup, Time, TimeRange, units};
use trace_core::query::{
    Breakdown, BreakdownQuery, Effect, FunctionChange, Metric, Network, PathValue, PredictionQuery, WhatIf,
};

use super::common::asker::{Fetched, Reply};
use super::common::figure::{Figure, MARGIN};
use super::common::preset::{Preset, Section, lacks_parallel_calls};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::{Pane, View};
use super::common::widgets::{choice, named};
use super::timeline::{Paint, TimelinePane, TimelineView};
use crate::command::Command;
use crate::jobs::worker::{Answered, Slot};
use crate::workspace::{ViewId, ViewSetup};

pub use self::options::WhatIfView;

const MOST_OFFERED: usize = 40;

/// A figure with less room than this under its text has no timeline.
const LEAST_TIMELINE_HEIGHT: f32 = 90.0;

#[derive(Default)]
pub struct WhatIfPane {
    times: Slot<BreakdownQuery>,
    whole: Slot<PredictionQuery>,
    in_sight: Slot<PredictionQuery>,
    /// What the predicted timeline was last told to show.
    shown: Option<WhatIf>,
}

impl Pane for WhatIfPane {}

struct Predictions {
    /// The whole run by call path, which names the functions.
    times: Reply<BreakdownQuery>,
    whole: Option<Reply<PredictionQuery>>,
    /// Only if less than the whole run is in sight.
    in_sight: Option<Reply<PredictionQuery>>,
}

impl WhatIfPane {
    fn fetch(&mut self, what_if: WhatIf, sight: &Sight) -> Fetched<Predictions> {
        let (run, range, asker) = (sight.outline.range(), sight.range(), sight.asker);
        Ok(Predictions {
            times: asker.ask(&mut self.times, BreakdownQuery::new(Metric::Time, run, None))?,
            whole: asker.ask_extra(&mut self.whole, Some(PredictionQuery { what_if, range: run }))?,
            in_sight: asker
                .ask_extra(&mut self.in_sight, (range != run).then_some(PredictionQuery { what_if, range }))?,
        })
    }
}

fn predicted_timeline(what_if: WhatIf) -> TimelineView {
    TimelineView::new(what_if.signal(), Paint::Categories)
}

pub fn predicted_view(what_if: WhatIf) -> ViewSetup {
    ViewSetup::new("Prediction, not measured", predicted_timeline(what_if))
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

impl View for WhatIfView {
    const NAME: &'static str = "what_if";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "what-if",
        title: "What if",
        about: "Predict the run on another network, or with a function balanced or made faster",
        section: Section::Analyses,
        lacks: lacks_parallel_calls,
        options: |_| Self(WhatIf::IDEAL_NETWORK).into(),
    }];
    type Pane = WhatIfPane;

    fn show(&mut self, pane: &mut WhatIfPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        // This is no list, so it follows the zoom on a detour too.
        let viewport = scene.viewport(id);
        let Predictions { times, whole, in_sight } = pane.fetch(self.0, &Sight { viewport, ..scene.sight(id) })?;
        let contents = |ui: &mut Ui| {
            Grid::new("what if").spacing([16.0, 10.0]).show(ui, |ui| {
                ui.label("Network");
                ui.horizontal(|ui| network(ui, &mut self.0.network));
                ui.end_row();
                ui.label("Function");
                ui.horizontal(|ui| function(ui, &mut self.0.function, &changeable_functions(&times.answer)));
                ui.end_row();
                for (title, predicted) in [("Whole run", whole.clone()), ("Time in sight", in_sight)] {
                    let Some(predicted) = predicted else { continue };
                    ui.label(title);
                    ui.label(RichText::new(outcome(&predicted)).size(16.0));
                    ui.end_row();
                }
            });
            ui.add_space(6.0);
            ui.weak("A prediction: every dependency holds, and all else takes as long as it did. Caches and contention are not modelled.");
        };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| Frame::new().inner_margin(10).show(ui, contents));
        if let Some(whole) = whole.filter(|whole| pane.shown != Some(whole.query.what_if)) {
            pane.shown = Some(whole.query.what_if);
            scene.commands.push(Command::Predict(predicted_view(whole.query.what_if), whole.answer));
        }
        Ok(())
    }

    fn figure(&self, pane: &mut WhatIfPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let Predictions { times, whole, in_sight } = pane.fetch(self.0, sight)?;
        let mut lines = vec![format!("Network: {}", network_name(self.0.network))];
        if let Some(change) = self.0.function {
            let name = times.answer.paths.iter().find(|it| it.path == change.path).map_or("unknown", |it| &it.name);
            lines.push(match change.effect {
                Effect::Faster(times) => format!("Function: {name}, {} times as fast", units::number(times)),
                _ => format!("Function: {name}, balanced"),
            });
        }
        lines.extend(whole.as_deref().map(|it| format!("Whole run: {}", outcome(it))));
        lines.extend(in_sight.as_deref().map(|it| format!("This range: {}", outcome(it))));
        lines.iter().for_each(|line| figure.paragraph(line, figure.colours.text));
        figure.body.min.y += MARGIN;
        if let Some(whole) = whole.filter(|_| figure.body.height() > LEAST_TIMELINE_HEIGHT) {
            // A time in the real run means nothing in the replay, so all of the replay is shown, without bookmarks.
            sight.viewport.time = sight.outline.range().union(TimeRange::new(0, whole.answer));
            sight.bookmarks = &[];
            predicted_timeline(self.0).figure(&mut TimelinePane::default(), sight, figure)?;
        }
        Ok("a prediction, not measured".to_owned())
    }
}

fn network_name(network: Network) -> String {
    match network {
        Network::Model { latency_ns, bytes_per_second } => {
            format!("{} of latency, {}/s", units::duration(latency_ns), units::bytes(bytes_per_second))
        }
        Network::Ideal => "ideal".to_owned(),
        _ => "as recorded".to_owned(),
    }
}

fn outcome(prediction: &Answered<PredictionQuery, Time>) -> String {
    let [recorded, predicted] = [prediction.query.range.duration().max(1) as f64, prediction.answer as f64];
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
