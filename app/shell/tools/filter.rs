//! The Filter tab: thresholds for a Score-P filter, what it excludes, and what that saves.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use egui::{Button, CentralPanel, Frame, Grid, Label, Panel, ScrollArea, Slider, SliderClamping, Ui};
use trace_core::runs::{Calls, Filter, FilterOptions, Verdict};

use super::source::{Identity, Source};
use super::table::{self, Column, Row};
use super::{explain, save_as};
use crate::command::{Command, Export};
use crate::drawing::theme::Colours;
use crate::drawing::units;
use crate::jobs::Latest;
use crate::views::runs::words;
use crate::views::widgets::heading;

pub struct FilterTab {
    /// The run's file. Without one, the first open run is taken.
    file: Option<PathBuf>,
    options: FilterOptions,
    calls: Latest<Identity, Calls>,
    filter: Latest<(Identity, FilterOptions), Filter>,
}

impl FilterTab {
    pub fn new(file: Option<PathBuf>, earlier: Option<&Self>) -> Self {
        Self {
            file: file.or_else(|| earlier?.file.clone()),
            options: earlier.map(|tab| tab.options).unwrap_or_default(),
            calls: Latest::default(),
            filter: Latest::default(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.calls.is_busy() || self.filter.is_busy()
    }

    pub fn to_score_p(&self) -> Option<String> {
        Some(self.filter.latest()?.ok()?.to_score_p())
    }

    pub fn show(&mut self, ui: &mut Ui, sources: &[Source], commands: &mut Vec<Command>) {
        let canvas = CentralPanel::no_frame().frame(Frame::new().fill(Colours::of(ui.visuals()).canvas));
        let Some(source) = sources.iter().find(|it| self.file.as_deref().is_none_or(|file| it.path() == file)) else {
            *self = Self { file: self.file.take(), ..Self::new(None, Some(self)) };
            canvas.show(ui, |ui| explain(ui, "A filter is made from one run. Open a trace or a profile, and choose Score-P filter in the Analyse menu."));
            return;
        };
        let (run, options) = (source.clone(), self.options);
        self.calls.ask(ui.ctx(), source.identity(), move || Ok(run.calls()?));
        let calls = self.calls.latest().filter(|_| !self.calls.is_busy());
        let outcome = calls.and_then(|calls| match calls {
            Ok(calls) => {
                let work = move || Ok(Filter::of(&calls, options));
                self.filter.ask(ui.ctx(), (source.identity(), options), work);
                self.filter.latest()
            }
            Err(why) => Some(Err(why)),
        });
        let filter = outcome.as_ref().and_then(|outcome| outcome.as_deref().ok());
        Panel::left("filter options").resizable(false).exact_size(340.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                heading(ui, "Score-P filter for");
                let name = crate::drawing::rows::trace_name(source.path());
                ui.add(Label::new(name).truncate()).on_hover_text(source.path().display().to_string());
                thresholds(ui, &mut self.options);
                filter.inspect(|filter| prediction(ui, filter, commands));
            });
        });
        canvas.show(ui, |ui| match &outcome {
            Some(Ok(filter)) if filter.functions.is_empty() => explain(ui, "The run records no functions."),
            Some(Ok(filter)) => functions(ui, filter),
            Some(Err(why)) => explain(ui, &words::sentence(why)),
            None => explain(ui, "Reading the run…"),
        });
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
    ui.label(match filter.why_empty() {
        Some(why) => format!("Nothing is excluded: {why}."),
        None => format!("The filter excludes {}.", units::counted(filter.excluded().count() as u64, "function")),
    });
    ui.add_space(4.0);
    let about = "Write the file. Set SCOREP_FILTERING_FILE to its path for the next run";
    if ui.add(Button::new("Save the filter…")).on_hover_text(about).clicked() {
        commands.push(save_as(Export::Filter, "scorep"));
    }
}

fn functions(ui: &mut Ui, filter: &Filter) {
    let columns = [
        Column::left("Function", 0.0, "The bar is its share of the trace without a filter"),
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
    ];
    let row = |place: usize| {
        let it = &filter.functions[place];
        let is_excluded = it.verdict == Verdict::Excluded;
        Row {
            cells: [
                (it.name.clone(), is_excluded),
                (units::count(it.visits), false),
                (units::duration(it.inclusive_ns / it.visits as f64), false),
                (if it.longest_ns > 0 { units::duration(it.longest_ns as f64) } else { String::new() }, false),
                (units::duration(it.inclusive_ns), false),
                (units::bytes(it.trace_bytes as f64), false),
                (it.verdict.title().to_owned(), is_excluded),
            ],
            swatch: None,
            share: it.trace_bytes as f64 / filter.without_filter.trace_bytes as f64,
            is_selected: false,
        }
    };
    table::show(ui, &columns, filter.functions.len(), row);
}
