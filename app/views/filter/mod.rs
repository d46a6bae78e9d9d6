//! The Filter tab: thresholds for a Score-P filter, what it excludes, and what that saves.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Button, CentralPanel, Frame, Grid, Label, Panel, ScrollArea, Slider, SliderClamping, Ui};
use serde::{Deserialize, Serialize};
use trace_core::model::units;
use trace_core::runs::{Calls, Filter, FilterOptions, Verdict};

use super::common::asker::{Fetched, NoAnswer};
use super::common::figure::Figure;
use super::common::table::{Cell, Column, Ink, Row, Table};
use super::common::view::{Pane, View};
use super::common::widgets::heading;
use super::runs::{Identity, Runs, RunsScene, RunsSight, explain, failure, save_as, words};
use crate::command::{Command, Export};
use crate::drawing::rows::trace_name;
use crate::drawing::theme::Colours;
use crate::jobs::Latest;
use crate::workspace::{Options, ViewId};

const NO_RUN: &str =
    "A filter is made from one run. Open a trace or a profile, and choose Score-P filter in the Analyse menu.";

/// Of the predictions in a figure: a heading and four lines, and the line that a table keeps for its note.
const PREDICTIONS_HEIGHT: f32 = 104.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilterView {
    #[serde(with = "Thresholds")]
    thresholds: FilterOptions,
}

/// The names that a workspace's file has for [`FilterOptions`], which must not change when those do.
#[derive(Serialize, Deserialize)]
#[serde(remote = "FilterOptions", deny_unknown_fields)]
struct Thresholds {
    often_visits: u64,
    short_ns: u64,
    keep_single_ns: u64,
    keep_total_share: f64,
    visit_overhead_ns: u64,
}

impl Options for FilterView {}

#[derive(Default)]
pub struct FilterPane {
    calls: Latest<Identity, Calls>,
    filter: Latest<(Identity, FilterOptions), Filter>,
}

impl Pane for FilterPane {
    fn to_text(&self) -> Option<String> {
        Some(self.filter.latest()?.ok()?.to_score_p())
    }
}

impl View<Runs> for FilterView {
    const NAME: &'static str = "filter";
    type Pane = FilterPane;

    fn show(&mut self, pane: &mut FilterPane, ui: &mut Ui, _: ViewId, scene: &mut RunsScene) -> Fetched<()> {
        let canvas = CentralPanel::no_frame().frame(Frame::new().fill(Colours::of(ui.visuals()).canvas));
        let Some(path) = scene.sight.runs.first().map(|run| run.source.path()) else {
            *pane = FilterPane::default();
            canvas.show(ui, |ui| explain(ui, NO_RUN));
            return Ok(());
        };
        let outcome = self.fetch(pane, &scene.sight);
        Panel::left("filter options").resizable(false).exact_size(340.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                heading(ui, "Score-P filter for");
                ui.add(Label::new(trace_name(path)).truncate()).on_hover_text(path.display().to_string());
                thresholds(ui, &mut self.thresholds);
                outcome.iter().for_each(|filter| prediction(ui, filter, scene.commands));
            });
        });
        canvas.show(ui, |ui| match &outcome {
            Ok(filter) if filter.functions.is_empty() => explain(ui, "The run records no functions."),
            Ok(filter) => _ = functions(filter).show(ui, "functions"),
            Err(NoAnswer::Failed(why)) => explain(ui, &words::sentence(&why.to_string())),
            Err(NoAnswer::Pending) => explain(ui, "Reading the run…"),
        });
        Ok(())
    }

    fn figure(&self, pane: &mut FilterPane, sight: &mut RunsSight, figure: &mut Figure) -> Fetched<String> {
        let (filter, colours) = (self.fetch(pane, sight)?, figure.colours);
        let (above, below) = figure.body.split_top_bottom_at_y(figure.body.top() + PREDICTIONS_HEIGHT);
        let predictions = words::predictions(&filter);
        let predicted = |place: usize| {
            let [title, without, with, _] = predictions[place].clone();
            Row::new(title, [without, with])
        };
        let titles = ["Predicted", "Without", "With the filter"];
        Table::list(&titles, predictions.len(), predicted).draw(&mut figure.drawing, above, colours);
        functions(&filter).draw(&mut figure.drawing, below, colours);
        Ok(summary(&filter))
    }
}

impl FilterView {
    fn fetch(&self, pane: &mut FilterPane, sight: &RunsSight) -> Fetched<Arc<Filter>> {
        let source = sight.runs.first().ok_or_else(|| failure(NO_RUN))?.source.clone();
        let (identity, options) = (source.identity(), self.thresholds);
        let calls = sight.work(&mut pane.calls, identity.clone(), move || Ok(source.calls()?));
        // An older answer is of another run.
        let calls = if pane.calls.is_busy() { Err(NoAnswer::Pending) } else { calls }?;
        sight.work(&mut pane.filter, (identity, options), move || Ok(Filter::of(&calls, options)))
    }
}

fn thresholds(ui: &mut Ui, options: &mut FilterOptions) {
    ui.spacing_mut().slider_width = 230.0;
    let add = |ui: &mut Ui, title: &str, about: &str, slider: Slider| {
        let label = ui.label(title).on_hover_text(about);
        ui.add(slider.logarithmic(true).clamping(SliderClamping::Edits)).labelled_by(label.id).on_hover_text(about);
    };
    heading(ui, "Exclude functions with");
    let about = "A visit is one call. A function with fewer than this costs too little to be worth excluding";
    add(ui, "Visits for each rank, at least", about, Slider::new(&mut options.often_visits, 1..=1_000_000_000));
    let about = "With the functions that it calls. Recording a short visit can take longer than the visit itself";
    add(ui, "Mean visit, under", about, time_slider(&mut options.short_ns, 10..=1_000_000_000));

    heading(ui, "But keep those with");
    let about = "A function that once took this long stays, and so do its callers";
    add(ui, "One visit of", about, time_slider(&mut options.keep_single_ns, 1_000..=1_000_000_000_000));
    let about =
        "A function that takes this much of all threads' time, less the cost of recording it, stays with its callers";
    let share = Slider::new(&mut options.keep_total_share, 0.001..=1.0)
        .custom_formatter(|share, _| words::share(share))
        .custom_parser(|text| Some(text.trim().trim_end_matches('%').parse::<f64>().ok()? / 100.0));
    add(ui, "A share of all time of", about, share);

    heading(ui, "Assume");
    let about = "The time that Score-P takes to record one visit. It depends on the machine, and grows with counters";
    add(ui, "Cost of a visit", about, time_slider(&mut options.visit_overhead_ns, 10..=10_000));
}

fn time_slider(ns: &mut u64, range: RangeInclusive<u64>) -> Slider<'_> {
    Slider::new(ns, range)
        .custom_formatter(|ns, _| units::duration(ns))
        .custom_parser(|text| Some(units::parse_time(text).ok()? as f64))
}

fn prediction(ui: &mut Ui, filter: &Filter, commands: &mut Vec<Command>) {
    heading(ui, "Predicted");
    Grid::new("prediction").spacing([14.0, 4.0]).show(ui, |ui| {
        ["", "Without", "With the filter"].into_iter().for_each(|title| drop(ui.weak(title)));
        ui.end_row();
        for [title, without, with, about] in words::predictions(filter) {
            ui.label(title).on_hover_text(about);
            ui.label(without);
            ui.label(with);
            ui.end_row();
        }
    });
    ui.add_space(10.0);
    ui.label(summary(filter));
    ui.add_space(4.0);
    let about = "Write the file. Set SCOREP_FILTERING_FILE to its path for the next run";
    if ui.add(Button::new("Save the filter…")).on_hover_text(about).clicked() {
        commands.push(save_as(Export::Filter, "scorep"));
    }
}

fn functions(filter: &Filter) -> Table<'_> {
    let row = |place: usize| {
        let it = &filter.functions[place];
        let ink = Ink::marked_if(it.verdict == Verdict::Excluded);
        let cells: [Cell; 6] = [
            units::count(it.visits).into(),
            units::duration(it.inclusive_ns / it.visits as f64).into(),
            (if it.longest_ns > 0 { units::duration(it.longest_ns as f64) } else { String::new() }).into(),
            units::duration(it.inclusive_ns).into(),
            units::bytes(it.trace_bytes as f64).into(),
            (it.verdict.title().to_owned(), ink).into(),
        ];
        Row {
            ink,
            share: it.trace_bytes as f64 / filter.without_filter.trace_bytes as f64,
            ..Row::new(&it.name, cells)
        }
    };
    let [names, columns @ ..] = columns();
    Table::new(names, columns.map(Column::shrinking), filter.functions.len(), row)
}

fn summary(filter: &Filter) -> String {
    match filter.why_empty() {
        Some(why) => format!("Nothing is excluded: {why}."),
        None => format!("The filter excludes {}.", units::counted(filter.excluded().count() as u64, "function")),
    }
}

fn columns() -> [Column; 7] {
    [
        Column::left("Function", 110.0, "The bar is its share of the trace without a filter"),
        Column::right("Visits", 104.0, "How often it is called, over all threads"),
        Column::right("Mean visit", 80.0, "How long a call takes, with the functions that it calls"),
        Column::right("Longest", 80.0, "Its longest call. Some profiles do not say"),
        Column::right("Total", 80.0, "The time in all its calls, over all threads"),
        Column::right("Of the trace", 88.0, "The bytes that recording it takes"),
        Column::left(
            "Verdict",
            180.0,
            "Only the program's own functions can be excluded. Their time then counts as their callers'",
        ),
    ]
}
