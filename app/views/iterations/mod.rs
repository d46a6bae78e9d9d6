//! The run iteration by iteration, with lists of the typical and the odd ones.

mod layout;
pub mod words;

use egui::{ComboBox, Sense, Ui};
use serde::{Deserialize, Serialize};
use trace_core::model::{Outline, TimeRange, units};
use trace_core::query::{Iteration, IterationMetric, IterationSource, Iterations, IterationsQuery};

use self::layout::{Chart, Layout, cluster_colour};
use super::common::asker::{Fetched, Reply};
use super::common::columns;
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::table::{Row, Table};
use super::common::view::View;
use super::common::widgets::{named, toolbar};
use crate::command::Command;
use crate::drawing::rows::tasks_name;
use crate::drawing::{Drawing, shortened};
use crate::jobs::worker::Slot;
use crate::workspace::saved::is_default;
use crate::workspace::{Options, ViewId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IterationsView {
    pub metric: IterationMetric,
    /// Without one, the engine chooses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<IterationSource>,
}

impl Options for IterationsView {
    fn is_analysis(&self) -> bool {
        true
    }
}

impl IterationsView {
    fn fetch(self, slot: &mut Slot<IterationsQuery, Chart>, sight: &Sight) -> Fetched<Reply<IterationsQuery, Chart>> {
        sight.asker.ask(slot, IterationsQuery::new(sight.range(), self.metric, self.source))
    }
}

impl View for IterationsView {
    const NAME: &'static str = "iterations";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "iterations",
        title: "Iterations",
        about: "The program's main loop, iteration by iteration and rank by rank",
        section: Section::Analyses,
        lacks: |outline| outline.event_types.is_empty().then_some("the trace has no marks or MPI calls"),
        options: |_| Self { metric: IterationMetric::Useful, source: None }.into(),
    }];
    type Pane = Slot<IterationsQuery, Chart>;

    fn show(&mut self, slot: &mut Self::Pane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let answered = self.fetch(slot, &scene.sight(id))?;
        let (chart, mut clicked) = (&answered.answer, None);
        columns::show(ui, [2.8, 1.0], |ui, place| {
            let own = if place == 0 {
                toolbar(ui, |ui| show_options(ui, self, &chart.answer, scene.outline));
                show_chart(ui, id, chart, answered.query.metric, scene)
            } else {
                show_list(ui, &chart.answer)
            };
            clicked = clicked.or(own);
        });
        if let Some(range) = clicked {
            scene.commands.push(Command::Visit(words::place_of(range)));
        }
        Ok(())
    }

    fn figure(&self, slot: &mut Self::Pane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let chart = &self.fetch(slot, sight)?.answer;
        Layout::new(chart, self.metric, sight.outline, figure.body).draw(&mut figure.drawing, figure.colours);
        Ok(words::summary(&chart.answer, sight.outline))
    }
}

fn show_options(ui: &mut Ui, view: &mut IterationsView, answer: &Iterations, outline: &Outline) {
    let (title, about) = words::metric(view.metric);
    let metrics = ComboBox::from_id_salt("metric").selected_text(title).width(130.0).show_ui(ui, |ui| {
        for (_, metric) in words::metrics() {
            let (title, about) = words::metric(metric);
            ui.selectable_value(&mut view.metric, metric, title).on_hover_text(about);
        }
    });
    named(metrics.response, "Metric").on_hover_text(about);
    ui.add_space(4.0);
    ui.label(format!("{}, from", words::count(answer)))
        .on_hover_text("An iteration is one pass through the program's main loop, such as one time step");
    let chosen = view.source.or(answer.source).unwrap_or(IterationSource::Period);
    let name = shortened(&words::source(chosen, outline), 200.0).unwrap_or_default();
    let sources = ComboBox::from_id_salt("source").selected_text(name).show_ui(ui, |ui| {
        let marks = answer.mark_types.iter().map(|&event_type| IterationSource::Marks(event_type));
        for source in marks.chain([IterationSource::Period]) {
            if ui.selectable_label(source == chosen, words::source(source, outline)).clicked() {
                view.source = Some(source);
            }
        }
    });
    named(sources.response, "Source of the iterations").on_hover_text(
        "Iterations are told apart by an event with which the program counts them, or by how its MPI calls repeat",
    );
}

/// Returns the time that the user clicks.
fn show_chart(ui: &mut Ui, id: ViewId, chart: &Chart, metric: IterationMetric, scene: &Scene) -> Option<TimeRange> {
    let layout = Layout::new(chart, metric, scene.outline, ui.available_rect_before_wrap());
    let response = scene.plot(ui, id, layout.plot, Sense::CLICK);
    let (hovered, mut drawing) = (response.hover_pos().and_then(|it| layout.cell_at(it)), Drawing::default());
    layout.draw(&mut drawing, scene.colours);
    hovered.into_iter().for_each(|(column, row)| drawing.frame(layout.cell_rect(column, row), 1.0, scene.colours.text));
    drawing.paint(ui.painter());

    let (column, row) = hovered?;
    let members = layout.iterations_of(column);
    let (first, last) = members.first().zip(members.last())?;
    let response = response.on_hover_ui_at_pointer(|ui| {
        ui.strong(match members {
            [only] => format!("Iteration {} · {}", only.number, words::cluster(only.cluster)),
            _ => format!("Iterations {} to {}", first.number, last.number),
        });
        let (map, own) = (&chart.answer.map, &chart.columns[column]);
        let [least, mean, most] = [own.least, own.mean, own.most].map(|value| words::amount(metric, value));
        ui.label(format!("{}: {mean} on average, from {least} to {most}", words::metric(metric).0));
        if let Some(row) = row {
            let value = words::amount(metric, map.cells[row * map.columns + column].into());
            ui.label(format!("{}: {value}", tasks_name(scene.outline, &layout.tasks_of(row))));
        }
        ui.weak("Click to zoom the timelines");
    });
    response.clicked().then(|| TimeRange::new(first.range.start, last.range.end))
}

/// The clusters, and below them the odd iterations. Returns the time that the user clicks.
fn show_list(ui: &mut Ui, answer: &Iterations) -> Option<TimeRange> {
    let about = "A cluster is a group of iterations that are alike in duration, useful time and MPI time. Odd \
                 iterations are those least like the largest cluster";
    columns::title(ui, "Typical and odd, by duration", about, |_| {});
    if answer.iterations.is_empty() {
        return None;
    }
    let iteration = |place: usize| -> &Iteration {
        match answer.clusters.get(place) {
            Some(cluster) => &answer.iterations[cluster.typical],
            None => &answer.iterations[answer.odd[place - answer.clusters.len()]],
        }
    };
    let row = |place: usize| {
        let Iteration { number, cluster: id, range, .. } = *iteration(place);
        let swatch = Some(cluster_colour(id));
        let Some(cluster) = answer.clusters.get(place) else {
            let about = "It is unlike the largest cluster. Click to zoom to it".to_owned();
            let name = format!("Odd: iteration {number}");
            return Row { swatch, about, ..Row::new(name, [units::duration(range.duration() as f64)]) };
        };
        let name = format!("{} × {}", words::cluster(id), units::count(cluster.count as u64));
        Row {
            swatch,
            share: cluster.count as f64 / answer.iterations.len() as f64,
            about: format!("Iterations that are alike. Click to zoom to a typical one, number {number}"),
            ..Row::new(name, [units::duration(cluster.mean_duration_ns)])
        }
    };
    let table = Table::list(&["Iteration", "Duration"], answer.clusters.len() + answer.odd.len(), row);
    Some(iteration(table.show(ui, "iterations")?.clicked_row()?).range)
}
