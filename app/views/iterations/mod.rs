//! The run iteration by iteration, with lists of the typical and the odd ones.

pub mod layout;
pub mod words;

use egui::{ComboBox, Role, Sense, Ui, WidgetInfo};
use trace_core::model::{Outline, TimeRange};
use trace_core::query::{Iteration, IterationMetric, IterationSource, Iterations, IterationsQuery};

use self::layout::{Chart, Layout, cluster_colour};
use super::list::{self, Line, Touch};
use super::{Scene, show_placeholder};
use crate::command::Command;
use crate::drawing::rows::tasks_name;
use crate::drawing::units;
use crate::drawing::{Drawing, shortened};
use crate::jobs::worker::Slot;
use crate::views::widgets::{named, toolbar};
use crate::workspace::{AnalysisView, IterationsView, View, ViewId, ViewKind};

#[derive(Default)]
pub struct IterationsPane {
    chart: Slot<IterationsQuery, Chart>,
}

impl IterationsPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, kind: IterationsView, scene: &mut Scene) {
        let query = IterationsQuery::new(scene.range_for_lists(id), kind.metric, kind.source);
        let Some(answered) = self.chart.ask(scene.worker, query) else {
            return show_placeholder(ui, ui.available_rect_before_wrap(), self.chart.error());
        };
        let (chart, mut edited, mut clicked) = (&answered.answer, kind, None);
        list::columns(ui, [2.8, 1.0], |ui, place| {
            let own = if place == 0 {
                toolbar(ui, |ui| {
                    options(ui, &mut edited, &chart.answer, scene.outline);
                });
                show_chart(ui, &view.title, chart, answered.query.metric, scene)
            } else {
                show_list(ui, &chart.answer)
            };
            clicked = clicked.or(own);
        });
        if let Some(range) = clicked {
            scene.commands.push(Command::Visit(words::place_of(range)));
        }
        if edited != kind {
            scene.commands.push(Command::Edit(id, ViewKind::Analysis(AnalysisView::Iterations(edited))));
        }
    }
}

fn options(ui: &mut Ui, view: &mut IterationsView, answer: &Iterations, outline: &Outline) {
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
fn show_chart(ui: &mut Ui, title: &str, chart: &Chart, metric: IterationMetric, scene: &Scene) -> Option<TimeRange> {
    let layout = Layout::new(chart, metric, scene.outline, ui.available_rect_before_wrap());
    let response = ui.interact(layout.plot, ui.scope_id().with("plot"), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{title} plot")));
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
    list::title(ui, "Typical and odd, by duration", about, |_| {});
    if answer.iterations.is_empty() {
        return None;
    }
    let iteration = |place: usize| -> &Iteration {
        match answer.clusters.get(place) {
            Some(cluster) => &answer.iterations[cluster.typical],
            None => &answer.iterations[answer.odd[place - answer.clusters.len()]],
        }
    };
    let line = |place: usize| {
        let Iteration { number, cluster: id, range, .. } = *iteration(place);
        let line = Line { swatch: Some(cluster_colour(id)), ..Line::default() };
        match answer.clusters.get(place) {
            Some(cluster) => Line {
                name: format!("{} × {}", words::cluster(id), units::count(cluster.count as u64)),
                values: vec![units::duration(cluster.mean_duration_ns)],
                share: cluster.count as f64 / answer.iterations.len() as f64,
                about: format!("Iterations that are alike. Click to zoom to a typical one, number {number}"),
                ..line
            },
            None => Line {
                name: format!("Odd: iteration {number}"),
                values: vec![units::duration(range.duration() as f64)],
                about: "It is unlike the largest cluster. Click to zoom to it".to_owned(),
                ..line
            },
        }
    };
    match list::show(ui, "iterations", answer.clusters.len() + answer.odd.len(), line)? {
        Touch::Click(place) | Touch::DoubleClick(place) => Some(iteration(place).range),
        Touch::Fold(_) => None,
    }
}
