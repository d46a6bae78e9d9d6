//! The Scaling tab: the open runs as one series, with POP's table, its clusters and its models.

pub mod heat_map;
mod pages;
pub mod plots;
mod run_list;
pub mod tracking;

use std::ops::Range;
use std::sync::Arc;

use egui::{Button, CentralPanel, Color32, Frame, Panel, ScrollArea, Ui};
use serde::{Deserialize, Serialize};
use trace_core::model::units;
use trace_core::query::RegionOfInterest;
use trace_core::runs::{Measure, Modelled, Quality, Scaling, ScalingOptions};

pub use self::pages::efficiency_figure;
use self::pages::{PLOT_ALONE, show_chart, show_clusters, show_efficiency, show_list, side_by_side};
use self::run_list::{RunList, parameter_field};
use super::common::asker::{Fetched, NoAnswer};
use super::common::figure::Figure;
use super::common::table::{Column, Ink, Row, Table};
use super::common::view::{Pane, View};
use super::common::widgets::{action_button, choice, heading, named, toolbar};
use super::glossary;
use super::runs::{Identity, OpenRun, Runs, RunsScene, RunsSight, USUAL_REGIONS, explain, failure, save_as, words};
use crate::command::{Action, Command, Export};
use crate::drawing::chart::Chart;
use crate::drawing::palette::curve_colour;
use crate::drawing::theme::{self, Colours};
use crate::jobs::Latest;
use crate::workspace::{InSeries, Options, Topic, ViewId};

/// A lower figure has no list above its plots.
const LEAST_HEIGHT_WITH_LIST: f32 = 520.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScalingView {
    pub page: Page,
    /// If the user has chosen one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    pub is_weak: bool,
    /// The value of the parameter to project to, if the user has chosen one.
    pub target: Option<f64>,
    pub shows_call_paths: bool,
    /// The name of the function or call path that is plotted alone.
    pub selected: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Page {
    #[default]
    Efficiency,
    Clusters,
    Models,
}

impl Options for ScalingView {}

/// A run, its region and its parameter.
type Member = (Identity, Option<RegionOfInterest>, f64);

#[derive(Default)]
pub struct ScalingPane {
    runs: RunList,
    scaling: Latest<(Vec<Member>, ScalingOptions), Scaling>,
    /// The place of the cluster that is plotted alone.
    cluster: Option<usize>,
    /// As it was last shown, which is what is exported.
    shown: ScalingView,
}

impl Pane for ScalingPane {
    fn to_text(&self) -> Option<String> {
        let scaling = self.scaling.latest()?.ok()?;
        Some(scaling.to_extra_p(self.shown.ranked(&scaling)))
    }
}

impl View<Runs> for ScalingView {
    const NAME: &'static str = "scaling";
    type Pane = ScalingPane;

    fn show(&mut self, pane: &mut ScalingPane, ui: &mut Ui, _: ViewId, scene: &mut RunsScene) -> Fetched<()> {
        let outcome = self.fetch(pane, &scene.sight);
        let (scaling, commands) = (outcome.as_deref().ok(), &mut *scene.commands);
        let bar = Frame::new().fill(ui.visuals().panel_fill);
        Panel::top("scaling options")
            .frame(bar)
            .show(ui, |ui| toolbar(ui, |ui| self.show_options(ui, scaling, commands)));
        Panel::left("scaling runs").default_size(270.0).size_range(160.0..=420.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                heading(ui, "Runs");
                show_regions_of_all(ui, scene.sight.runs, commands);
                pane.runs.show(ui, scene.sight.runs, commands);
                ui.add_space(4.0);
                action_button(ui, Action::OpenDialog, None, commands);
                scaling.filter(|_| self.page == Page::Models).inspect(|scaling| show_projection(ui, scaling));
                scaling.inspect(|scaling| show_warnings(ui, self.warnings(scaling)));
            });
        });
        let canvas = Frame::new().fill(Colours::of(ui.visuals()).canvas);
        CentralPanel::no_frame().frame(canvas).show(ui, |ui| match &outcome {
            Ok(scaling) if self.page == Page::Efficiency => show_efficiency(ui, scaling),
            Ok(scaling) if self.page == Page::Clusters => show_clusters(ui, scaling, &mut pane.cluster),
            Ok(scaling) => self.show_models(ui, scaling),
            Err(NoAnswer::Failed(why)) => explain(ui, &words::sentence(&why.to_string())),
            Err(NoAnswer::Pending) => explain(ui, "Reading the runs…"),
        });
        pane.shown.clone_from(self);
        Ok(())
    }

    fn figure(&self, pane: &mut ScalingPane, sight: &mut RunsSight, figure: &mut Figure) -> Fetched<String> {
        let (scaling, colours) = (self.fetch(pane, sight)?, figure.colours);
        let left_out = pane.runs.failures().map(|why| format!("Left out: {why}"));
        for warning in left_out.chain(self.warnings(&scaling).iter().map(|it| words::sentence(it))) {
            figure.paragraph(&warning, colours.weak_text);
        }
        if self.page == Page::Clusters {
            figure.paragraph(&tracking::verdict(&scaling), colours.text);
        }
        let (mut below, drawing) = (figure.body, &mut figure.drawing);
        if self.page != Page::Efficiency && below.height() >= LEAST_HEIGHT_WITH_LIST {
            let list;
            (list, below) = below.split_top_bottom_at_fraction(0.4);
            let table = if self.page == Page::Models { self.table(&scaling) } else { tracking::table(&scaling, None) };
            table.draw(drawing, list, colours);
        }
        match self.page {
            Page::Efficiency => efficiency_figure(drawing, below, &scaling, colours),
            Page::Clusters => side_by_side(tracking::charts(&scaling, None), below)
                .for_each(|(chart, rect)| _ = chart.draw(drawing, rect, colours)),
            Page::Models => _ = self.models(&scaling).draw(drawing, below, colours),
        }
        let runs = units::counted(scaling.points.iter().map(|point| point.runs.len() as u64).sum(), "run");
        let kind = if scaling.is_weak { "Weak" } else { "Strong" };
        let target = (self.page == Page::Models).then(|| format!(", projected to {}", units::number(scaling.target)));
        Ok(format!("{kind} scaling of {runs}{}", target.unwrap_or_default()))
    }
}

impl ScalingView {
    pub fn options(&self) -> ScalingOptions {
        ScalingOptions { measure: self.measure, is_weak: self.is_weak, target: self.target }
    }

    fn fetch(&self, pane: &mut ScalingPane, sight: &RunsSight) -> Fetched<Arc<Scaling>> {
        pane.runs.follow(sight);
        if self.target.is_some_and(|target| target <= 0.0) {
            return Err(failure("the value to project to must be above 0"));
        }
        if !pane.runs.is_read() {
            return Err(NoAnswer::Pending);
        }
        let (options, series) = (self.options(), pane.runs.series(sight.runs));
        let question =
            series.iter().map(|(identity, run, parameter)| (identity.clone(), run.region(), *parameter)).collect();
        sight.work(&mut pane.scaling, (question, options), move || {
            let series: Vec<_> = series.iter().map(|(_, run, parameter)| (&**run, *parameter)).collect();
            Ok(Scaling::of(&series, options)?)
        })
    }

    fn warnings<'a>(&self, scaling: &'a Scaling) -> &'a [String] {
        if self.page == Page::Models { &scaling.warnings } else { scaling.series_warnings() }
    }

    fn ranked<'a>(&self, scaling: &'a Scaling) -> &'a [Modelled] {
        if self.shows_call_paths { &scaling.call_paths } else { &scaling.functions }
    }

    fn selected_place(&self, scaling: &Scaling) -> Option<usize> {
        self.ranked(scaling).iter().position(|it| Some(&it.name) == self.selected.as_ref())
    }

    /// The places in the ranking that get a curve.
    fn plotted(&self, scaling: &Scaling) -> Range<usize> {
        let first = 0..plots::MOST_CURVES.min(self.ranked(scaling).len());
        self.selected_place(scaling).map_or(first, |place| place..place + 1)
    }

    fn models(&self, scaling: &Scaling) -> Chart {
        plots::models(scaling, self.plotted(scaling).map(|place| (place, &self.ranked(scaling)[place])))
    }

    fn show_options(&mut self, ui: &mut Ui, scaling: Option<&Scaling>, commands: &mut Vec<Command>) {
        let pages = [
            (Page::Efficiency, "POP table", "How well each run uses its cores, and what the rest is lost to"),
            (Page::Clusters, "Clusters", "Which cluster of bursts stops scaling, and why"),
            (Page::Models, "Models", "How each function grows, and what that predicts for a larger run"),
        ];
        choice(ui, &mut self.page, &pages);
        glossary::button(ui, Topic::Efficiency, commands);
        ui.separator();
        let kinds = [
            (false, "Strong", "Every run solves the same problem, so more cores should take less time"),
            (true, "Weak", "The problem grows with the cores, so the time should stay the same"),
        ];
        choice(ui, &mut self.is_weak, &kinds);
        ui.separator();
        if self.page == Page::Models {
            return self.show_model_options(ui, scaling, commands);
        }
        ui.add_enabled_ui(scaling.is_some(), |ui| {
            action_button(ui, Action::ExportFigure, Some(ViewId::TOOL), commands);
            action_button(ui, Action::ExportReport, None, commands);
        });
    }

    fn show_model_options(&mut self, ui: &mut Ui, scaling: Option<&Scaling>, commands: &mut Vec<Command>) {
        let measures = [
            (Measure::Time, "Time", "Model the time of the average thread. It suits weak scaling"),
            (
                Measure::Effort,
                "Effort",
                "Model the time of all threads together, which perfect strong scaling keeps constant",
            ),
        ];
        let shown = self.measure.or(scaling.map(|scaling| scaling.measure)).unwrap_or_default();
        let mut chosen = shown;
        choice(ui, &mut chosen, &measures);
        self.measure = if chosen == shown { self.measure } else { Some(chosen) };
        ui.separator();
        let lists = [
            (false, "Functions", "One model for each function, whoever calls it"),
            (true, "Call paths", "One model for each chain of callers that leads to a function"),
        ];
        choice(ui, &mut self.shows_call_paths, &lists);
        ui.separator();
        if let Some(mut target) = self.target.or(scaling.map(|scaling| scaling.target)) {
            let about = "The number of ranks, or value of the parameter, at which the models are compared";
            ui.label("Project to").on_hover_text(about);
            if named(ui.add(parameter_field(&mut target)), "Target").on_hover_text(about).changed() {
                self.target = Some(target);
            }
            ui.separator();
        }
        let export = ui.add_enabled(scaling.is_some(), Button::new("Export for Extra-P…"));
        if export
            .on_hover_text("Write the measurements of this list in the text format of the modelling tool Extra-P")
            .clicked()
        {
            commands.push(save_as(Export::ExtraP, "scaling"));
        }
    }

    fn show_models(&mut self, ui: &mut Ui, scaling: &Scaling) {
        let (selected, (clicked, below)) =
            (self.selected_place(scaling), show_list(ui, &self.table(scaling), "models"));
        if let Some(clicked) = clicked {
            self.selected = (selected != Some(clicked)).then(|| self.ranked(scaling)[clicked].name.clone());
        }
        show_chart(ui, below, &self.models(scaling), "Models", PLOT_ALONE);
    }

    fn table<'a>(&self, scaling: &'a Scaling) -> Table<'a> {
        let (ranked, selected, plotted) = (self.ranked(scaling), self.selected_place(scaling), self.plotted(scaling));
        let row = move |place: usize| {
            let it = &ranked[place];
            let cells = [
                (words::formula(&it.model, scaling.measure), Ink::Plain),
                (words::fit(&it.fit), Ink::marked_if(it.fit.quality == Quality::Poor)),
                (words::share(it.measured_share), Ink::Plain),
                (words::share(it.projected_share), Ink::marked_if(it.takes_over)),
                (words::amount(scaling.measure)(it.projected_ns), Ink::Plain),
                (words::trend(it).to_owned(), Ink::Marked),
            ];
            let colour = plotted.contains(&place).then(|| theme::colour(curve_colour(place)));
            Row {
                swatch: Some(colour.unwrap_or(Color32::TRANSPARENT)),
                share: it.projected_share,
                is_selected: selected == Some(place),
                ..Row::new(&it.name, cells)
            }
        };
        let [names, columns @ ..] = self.columns(scaling);
        Table::new(names, columns.map(Column::shrinking), ranked.len(), row)
    }

    fn columns(&self, scaling: &Scaling) -> [Column; 7] {
        let largest = units::number(scaling.points.last().map_or(0.0, |point| point.parameter));
        let target = units::number(scaling.target);
        let names = if self.shows_call_paths { "Call path" } else { "Function" };
        [
            Column::left(
                names,
                110.0,
                "Each has only its own time, without what it calls. The largest at the target is first",
            ),
            Column::left("Model", 270.0, "The formula in p that best predicts each run from the others. log is base 2"),
            Column::right(
                "Fit, error",
                90.0,
                "How far off the model is for a run that it was not told of. Under 5% is good, and over 20% poor",
            ),
            Column::right(format!("Share at {largest}"), 100.0, "Its measured share of the largest run"),
            Column::right(format!("Share at {target}"), 110.0, "Its predicted share at the target"),
            Column::right("Predicted", 94.0, "What the model gives at the target"),
            Column::left(
                "Trend",
                96.0,
                "It takes over if it gains a tenth of the whole by the target, or becomes the largest",
            ),
        ]
    }
}

fn show_projection(ui: &mut Ui, scaling: &Scaling) {
    heading(ui, &format!("Whole run at {}", units::number(scaling.target)));
    let (amount, whole) = (words::amount(scaling.measure), &scaling.whole_run);
    ui.label(format!("{} as the sum of the functions", amount(scaling.projected_total_ns)))
        .on_hover_text("Each function's own model, added up");
    ui.weak(format!("{} from a single model", amount(whole.projected_ns))).on_hover_text(format!(
        "{} (fit: {}). One term cannot follow parts that grow at different rates",
        words::formula(&whole.model, scaling.measure),
        words::fit(&whole.fit)
    ));
}

fn show_warnings(ui: &mut Ui, warnings: &[String]) {
    if !warnings.is_empty() {
        heading(ui, "Warnings");
    }
    for warning in warnings {
        ui.label(words::sentence(warning));
        ui.add_space(4.0);
    }
}

fn show_regions_of_all(ui: &mut Ui, runs: &[OpenRun], commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.label("Region").on_hover_text("The part of each run that is judged");
        let traces = || runs.iter().filter(|run| run.source.trace().is_some());
        for (region, label, about) in USUAL_REGIONS {
            if ui
                .selectable_label(traces().all(|run| run.in_series.region == region), label)
                .on_hover_text(about)
                .clicked()
            {
                commands.extend(traces().map(|run| {
                    Command::SetInSeries(run.source.path().to_owned(), InSeries { region, ..run.in_series })
                }));
            }
        }
    });
}
