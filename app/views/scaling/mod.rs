//! The Scaling tab: the open runs as one series, with its models, its speed-up and POP's table.

pub mod heat_map;
pub mod plots;
mod run_list;

use std::ops::Range;
use std::sync::Arc;

use egui::{Button, CentralPanel, Color32, Frame, Panel, Rect, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo};
use serde::{Deserialize, Serialize};
use trace_core::model::units;
use trace_core::runs::{Factor, Measure, Modelled, Quality, Scaling, ScalingOptions};

use self::run_list::{RunList, parameter_field};
use super::common::asker::{Fetched, NoAnswer};
use super::common::figure::Figure;
use super::common::table::{Column, Ink, Row, Table, Touch};
use super::common::view::{Pane, View};
use super::common::widgets::{action_button, choice, heading, named, toolbar};
use super::runs::{Identity, Runs, RunsScene, RunsSight, explain, failure, save_as, words};
use crate::command::{Action, Command, Export};
use crate::drawing::Drawing;
use crate::drawing::chart::Chart;
use crate::drawing::palette::curve_colour;
use crate::drawing::theme::{self, Colours};
use crate::jobs::Latest;
use crate::workspace::{Options, ViewId};

/// How near the pointer must be to a dot to read it.
const REACH: f32 = 12.0;

/// A narrower figure has only the plot of the models, and a lower one has no list.
const LEAST_WIDTH_OF_THREE_PLOTS: f32 = 900.0;
const LEAST_HEIGHT_WITH_LIST: f32 = 520.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScalingView {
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

impl Options for ScalingView {}

#[derive(Default)]
pub struct ScalingPane {
    runs: RunList,
    scaling: Latest<(Vec<(Identity, f64)>, ScalingOptions), Scaling>,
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
        Panel::top("scaling options").frame(bar).show(ui, |ui| toolbar(ui, |ui| self.options(ui, scaling, commands)));
        Panel::left("scaling runs").default_size(240.0).size_range(160.0..=420.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                heading(ui, "Runs");
                pane.runs.show(ui, scene.sight.runs, commands);
                ui.add_space(4.0);
                action_button(ui, Action::OpenDialog, None, commands);
                scaling.inspect(|scaling| show_projection(ui, scaling));
            });
        });
        let canvas = Frame::new().fill(Colours::of(ui.visuals()).canvas);
        CentralPanel::no_frame().frame(canvas).show(ui, |ui| match &outcome {
            Ok(scaling) => self.results(ui, scaling),
            Err(NoAnswer::Failed(why)) => explain(ui, &words::sentence(&why.to_string())),
            Err(NoAnswer::Pending) => explain(ui, "Reading the runs…"),
        });
        pane.shown.clone_from(self);
        Ok(())
    }

    fn figure(&self, pane: &mut ScalingPane, sight: &mut RunsSight, figure: &mut Figure) -> Fetched<String> {
        let (scaling, colours) = (self.fetch(pane, sight)?, figure.colours);
        let left_out = pane.runs.failures().map(|why| format!("Left out: {why}"));
        for warning in left_out.chain(scaling.warnings.iter().map(|it| words::sentence(it))) {
            figure.paragraph(&warning, colours.weak_text);
        }
        let (ranked, plotted) = (self.ranked(&scaling), self.plotted(&scaling));
        let (mut models, drawing) = (figure.body, &mut figure.drawing);
        if models.height() >= LEAST_HEIGHT_WITH_LIST {
            let list;
            (list, models) = models.split_top_bottom_at_fraction(0.4);
            self.table(&scaling).draw(drawing, list, colours);
        }
        if models.width() >= LEAST_WIDTH_OF_THREE_PLOTS {
            let (speed_up, efficiency);
            [models, speed_up, efficiency] = split_for_plots(models, &scaling);
            plots::speed_up(&scaling).draw(drawing, speed_up, colours);
            heat_map::draw(drawing, efficiency, &scaling, colours);
        }
        plots::models(&scaling, plotted.map(|place| (place, &ranked[place]))).draw(drawing, models, colours);
        let runs = units::counted(scaling.points.iter().map(|point| point.runs.len() as u64).sum(), "run");
        let kind = if scaling.is_weak { "Weak" } else { "Strong" };
        Ok(format!("{kind} scaling of {runs}, projected to {}", units::number(scaling.target)))
    }
}

impl ScalingView {
    fn fetch(&self, pane: &mut ScalingPane, sight: &RunsSight) -> Fetched<Arc<Scaling>> {
        pane.runs.follow(sight);
        if self.target.is_some_and(|target| target <= 0.0) {
            return Err(failure("the value to project to must be above 0"));
        }
        if !pane.runs.is_read() {
            return Err(NoAnswer::Pending);
        }
        let options = ScalingOptions { measure: self.measure, is_weak: self.is_weak, target: self.target };
        let series = pane.runs.series(sight.runs);
        let question = series.iter().map(|(identity, _, parameter)| (identity.clone(), *parameter)).collect();
        sight.work(&mut pane.scaling, (question, options), move || {
            let series: Vec<_> = series.iter().map(|(_, run, parameter)| (&**run, *parameter)).collect();
            Ok(Scaling::of(&series, options)?)
        })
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

    fn options(&mut self, ui: &mut Ui, scaling: Option<&Scaling>, commands: &mut Vec<Command>) {
        let kinds = [
            (false, "Strong", "Every run solves the same problem, so more cores should take less time"),
            (true, "Weak", "The problem grows with the cores, so the time should stay the same"),
        ];
        choice(ui, &mut self.is_weak, &kinds);
        ui.separator();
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

    fn results(&mut self, ui: &mut Ui, scaling: &Scaling) {
        let (whole, colours) = (ui.available_rect_before_wrap(), Colours::of(ui.visuals()));
        let (list, below) = whole.split_top_bottom_at_fraction(0.4);
        let [models, speed_up, table] = split_for_plots(below, scaling);
        ui.painter().hline(whole.x_range(), below.top(), (1.0, colours.line));
        for pane in [speed_up, table] {
            ui.painter().vline(pane.left(), below.y_range(), (1.0, colours.line));
        }

        let (ranked, selected, plotted) = (self.ranked(scaling), self.selected_place(scaling), self.plotted(scaling));
        let mut pane = ui.new_child(UiBuilder::new().max_rect(list.shrink(2.0)));
        let touch = self.table(scaling).show(&mut pane, "models");
        if let Some(clicked) = touch.and_then(Touch::clicked_row) {
            self.selected = (selected != Some(clicked)).then(|| ranked[clicked].name.clone());
        }
        let chart = plots::models(scaling, plotted.map(|place| (place, &ranked[place])));
        show_chart(ui, models, &chart, "Models", "Click a row of the list to plot it alone, and again to go back");
        let about = "How many times faster than the first run. Ideally, twice the threads give twice the speed";
        show_chart(ui, speed_up, &plots::speed_up(scaling), "Speed-up", about);
        show_efficiency(ui, table, scaling);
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
    if !scaling.warnings.is_empty() {
        heading(ui, "Warnings");
    }
    for warning in &scaling.warnings {
        ui.label(words::sentence(warning));
        ui.add_space(4.0);
    }
}

/// The places of the models, the speed-up and the efficiencies.
fn split_for_plots(rect: Rect, scaling: &Scaling) -> [Rect; 3] {
    let table_width = heat_map::width(scaling).min(rect.width() * 0.45);
    let (charts, table) = rect.split_left_right_at_x(rect.right() - table_width);
    let (models, speed_up) = charts.split_left_right_at_fraction(0.64);
    [models, speed_up, table]
}

fn show_chart(ui: &Ui, rect: Rect, chart: &Chart, title: &str, about: &str) {
    let mut drawing = Drawing::default();
    let dots = chart.draw(&mut drawing, rect, Colours::of(ui.visuals()));
    drawing.paint(&ui.painter_at(rect));
    let response = ui.interact(rect, ui.scope_id().with(title), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("{title} plot")));
    let Some(pointer) = response.hover_pos() else { return };
    let near = dots.into_iter().filter(|dot| dot.0.distance(pointer) < REACH);
    response.on_hover_text_at_pointer(match near.min_by_key(|dot| dot.0.distance_sq(pointer) as u32) {
        Some((_, series, [x, y])) => {
            format!("{}: {} at p = {}", chart.series[series].label, (chart.format_y)(y), units::number(x))
        }
        None => about.to_owned(),
    });
}

fn show_efficiency(ui: &Ui, rect: Rect, scaling: &Scaling) {
    let mut drawing = Drawing::default();
    let rows = heat_map::draw(&mut drawing, rect, scaling, Colours::of(ui.visuals()));
    drawing.paint(&ui.painter_at(rect));
    let spoken = |factor: Factor| {
        let values = scaling.points.iter().map(|it| it.efficiency.get(&factor).map(|&value| words::share(value)));
        let values: Vec<String> = values.map(|value| value.unwrap_or("not known".to_owned())).collect();
        format!("{}: {}", factor.title(), values.join(", "))
    };
    for (row, factor) in rows {
        let response = ui.interact(row, ui.scope_id().with(factor.title()), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, spoken(factor)));
        response.on_hover_text_at_pointer(format!(
            "{}. Under 80% deserves attention.\n{}",
            factor.about(),
            spoken(factor)
        ));
    }
}
