//! A Cube profile's tab: its metric, call and system trees side by side. Each divides up what is selected in the
//! one before it.

mod answers;
mod cells;
mod details;
mod instances;
mod outline;
mod pane;
mod spread;

use std::path::Path;
use std::sync::Arc;

use egui::{CentralPanel, Frame, Panel, Rect, Ui};
use serde::{Deserialize, Serialize};
use trace_core::Trace;
use trace_core::cube::{Metric, SystemKind, SystemNode};
use trace_core::model::Pattern;

use self::answers::{Answer, Answers, Question};
use self::cells::{CallCells, Cells, MetricCells, Notation, SystemCells, call_name};
use self::outline::{Change, Listing, Outline, SavedRow};
use super::common::asker::{Fetched, NoAnswer};
use super::common::figure::Figure;
use super::common::view::{Pane, View};
use super::common::widgets::{choice, toolbar};
use super::glossary;
use super::runs::{OpenedProfile, Runs, RunsScene, RunsSight, Source, failure};
use crate::command::Command;
use crate::drawing::theme::Colours;
use crate::workspace::{Options, Place, Topic, ViewId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CubeView {
    notation: Notation,
    largest_first: bool,
    shows_zeros: bool,
    is_flat: bool,
    /// A tree without saved rows is as it opens. They are shared, since the options are copied in each frame.
    metrics: Option<Arc<Vec<SavedRow>>>,
    call_paths: Option<Arc<Vec<SavedRow>>>,
    functions: Option<Arc<Vec<SavedRow>>>,
    processes: Option<Arc<Vec<SavedRow>>>,
}

impl Options for CubeView {
    fn takes_right_clicks(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct CubePane(Option<Trees>);

impl Pane for CubePane {}

struct Trees {
    opened: Arc<OpenedProfile>,
    metrics: Outline,
    calls: Outline,
    functions: Outline,
    is_flat: bool,
    system: Outline,
    has_trace: bool,
    answers: Answers,
    /// The answer that the rows of `calls` and `system` were listed for.
    listed: Option<Arc<Answer>>,
}

impl View<Runs> for CubeView {
    const NAME: &'static str = "cube";
    type Pane = CubePane;

    fn show(&mut self, pane: &mut CubePane, ui: &mut Ui, _: ViewId, scene: &mut RunsScene) -> Fetched<()> {
        let trees = self.trees(pane, &scene.sight)?;
        let (answer, opened) = (trees.fetch(&scene.sight), Arc::clone(&trees.opened));
        let (profile, bar) = (&opened.profile, Frame::new().fill(ui.visuals().panel_fill));
        Panel::top("cube options").frame(bar).show(ui, |ui| self.options(ui, trees, scene.commands));
        Panel::bottom("cube details")
            .show(ui, |ui| details::show(ui, &opened, trees.question(), trees.answers.is_busy()));
        let width = ui.available_width();
        let frame = Frame::new().fill(Colours::of(ui.visuals()).canvas);
        let side = |panel: Panel, share: f32| {
            panel.frame(frame).resizable(true).default_size(width * share).size_range(120.0..=(width * 0.45).max(120.0))
        };
        let (file, notation, listing) = (profile.path(), self.notation, self.listing());
        if !opened.instances.is_empty() {
            let height = ui.available_height();
            let panel = Panel::bottom("cube instances")
                .frame(frame)
                .resizable(true)
                .default_size(height * 0.22)
                .size_range(48.0..=(height * 0.6).max(48.0));
            let listed =
                panel.show(ui, |ui| instances::show(ui, &opened, trees.metrics.selected, trees.has_trace)).inner;
            scene
                .commands
                .extend(listed.map(|_| Command::VisitBeside(file.to_owned(), Place { listed, ..Place::default() })));
        }
        let cells = MetricCells { profile, totals: &opened.totals };
        if side(Panel::left("cube metrics"), 0.29)
            .show(ui, |ui| {
                show_tree(ui, file, &mut trees.metrics, &cells, notation, Listing { largest_first: false, ..listing })
            })
            .inner
        {
            self.metrics = Some(Arc::new(trees.metrics.saved(profile.metrics(), metric_name)));
        }
        let middle = CentralPanel::no_frame().frame(frame);
        let answer = match &answer {
            Ok(answer) => answer,
            Err(no_answer) => {
                let text =
                    if let NoAnswer::Failed(why) = no_answer { why.to_string() } else { "Working…".to_owned() };
                middle.show(ui, |ui| ui.centered_and_justified(|ui| ui.weak(text)));
                return Ok(());
            }
        };
        let cells = SystemCells { opened: &opened, answer };
        let show_system = |ui: &mut Ui| {
            Panel::bottom("cube spread").frame(frame).resizable(false).show(ui, |ui| spread::show(ui, &cells));
            show_tree(ui, file, &mut trees.system, &cells, notation, listing)
        };
        if side(Panel::right("cube system"), 0.28).show(ui, show_system).inner {
            self.processes = Some(Arc::new(trees.system.saved(profile.system(), system_name)));
        }
        let (cells, is_flat) = (CallCells { opened: &opened, answer }, answer.question.is_flat);
        let (outline, listing) = trees.middle(is_flat, listing);
        if middle.show(ui, |ui| show_tree(ui, file, outline, &cells, notation, listing)).inner {
            *(if is_flat { &mut self.functions } else { &mut self.call_paths }) =
                Some(Arc::new(outline.saved(cells.tree(), call_name)));
        }
        Ok(())
    }

    fn figure(&self, pane: &mut CubePane, sight: &mut RunsSight, figure: &mut Figure) -> Fetched<String> {
        let trees = self.trees(pane, sight)?;
        let (answer, opened, listing) = (&trees.fetch(sight)?, &*Arc::clone(&trees.opened), self.listing());
        let (metrics, rest) = figure.body.split_left_right_at_fraction(0.29);
        let (calls, system) = rest.split_left_right_at_fraction(0.6);
        let (call_cells, system_cells) = (CallCells { opened, answer }, SystemCells { opened, answer });
        let metric_cells = MetricCells { profile: &opened.profile, totals: &opened.totals };
        draw_tree(
            figure,
            metrics,
            &mut trees.metrics,
            &metric_cells,
            self.notation,
            Listing { largest_first: false, ..listing },
        );
        let (middle, order) = trees.middle(self.is_flat, listing);
        draw_tree(figure, calls, middle, &call_cells, self.notation, order);
        draw_tree(figure, system, &mut trees.system, &system_cells, self.notation, listing);
        Ok("An expanded row shows only its own part".to_owned())
    }
}

impl CubeView {
    /// Sets them up when a profile is first shown, and again when it has been read anew.
    fn trees<'a>(&self, pane: &'a mut CubePane, sight: &RunsSight) -> Fetched<&'a mut Trees> {
        let Some(Source::Profile(opened)) = sight.runs.first().map(|run| &run.source) else {
            return Err(failure("this view needs a Cube profile"));
        };
        pane.0.take_if(|trees| !Arc::ptr_eq(&trees.opened, opened));
        let trees = pane.0.get_or_insert_with(|| Trees::new(self, opened));
        trees.is_flat = self.is_flat;
        Ok(trees)
    }

    fn listing(&self) -> Listing {
        Listing { largest_first: self.largest_first, shows_zeros: self.shows_zeros }
    }

    fn options(&mut self, ui: &mut Ui, trees: &mut Trees, commands: &mut Vec<Command>) {
        toolbar(ui, |ui| {
            let notations = [
                (Notation::Absolute, "Absolute", "Show values in the metric's unit"),
                (Notation::Percent, "Percent", "Show each value as a share of what is selected to its left"),
            ];
            choice(ui, &mut self.notation, &notations);
            ui.separator();
            let lists = [
                (false, "Tree", "A row for each call path"),
                (true, "Flat", "A row for each function, whoever calls it"),
            ];
            choice(ui, &mut self.is_flat, &lists);
            ui.separator();
            let order = ui
                .checkbox(&mut self.largest_first, "Largest first")
                .on_hover_text("Sort call paths and processes by their inclusive values");
            let zeros = ui
                .checkbox(&mut self.shows_zeros, "Zeros")
                .on_hover_text("List the metrics and call paths that are 0 too");
            if order.changed() || zeros.changed() {
                trees.metrics.forget_rows();
                trees.forget_rows();
            }
            ui.separator();
            let button = ui.add_enabled(trees.has_trace, egui::Button::new("Show on the timeline"));
            let about = "Go to the worst wait of this pattern and call path or, for another metric, to the function's longest call";
            if button.on_hover_text(about).on_disabled_hover_text("There is no trace beside this file").clicked() {
                commands.push(Command::VisitBeside(trees.opened.profile.path().to_owned(), trees.place()));
            }
            glossary::button(ui, Topic::Waiting, commands);
            ui.separator();
            ui.weak("A collapsed row includes all below it. An expanded row shows only its own part.");
        });
    }
}

impl Trees {
    fn new(view: &CubeView, opened: &Arc<OpenedProfile>) -> Self {
        let profile = &opened.profile;
        let (metrics, calls, system) = (profile.metrics(), profile.call_tree(), profile.system());
        let on_time = || {
            let mut outline = Outline::new(metrics, |_| false);
            outline.selected = metrics.ancestry(profile.metric_named("time").unwrap_or(0)).last().unwrap_or(0);
            outline
        };
        let down_to_processes = || Outline::new(system, |node| system[node].kind == SystemKind::Hardware);
        Self {
            metrics: view.metrics.as_ref().map_or_else(on_time, |rows| Outline::restored(metrics, metric_name, rows)),
            calls: Outline::restored(calls, call_name, view.call_paths.as_deref().map_or(&[], Vec::as_slice)),
            functions: Outline::restored(
                &opened.functions,
                call_name,
                view.functions.as_deref().map_or(&[], Vec::as_slice),
            ),
            is_flat: view.is_flat,
            system: view
                .processes
                .as_ref()
                .map_or_else(down_to_processes, |rows| Outline::restored(system, system_name, rows)),
            has_trace: profile.path().parent().is_some_and(|folder| Trace::locate(folder).is_ok()),
            answers: Answers::default(),
            listed: None,
            opened: Arc::clone(opened),
        }
    }

    fn question(&self) -> Question {
        let middle = if self.is_flat { &self.functions } else { &self.calls };
        Question { metric: self.metrics.selection(), call_path: middle.selection(), is_flat: self.is_flat }
    }

    /// A flat profile is always sorted.
    fn middle(&mut self, is_flat: bool, listing: Listing) -> (&mut Outline, Listing) {
        if is_flat {
            (&mut self.functions, Listing { largest_first: true, ..listing })
        } else {
            (&mut self.calls, listing)
        }
    }

    fn fetch(&mut self, sight: &RunsSight) -> Fetched<Arc<Answer>> {
        let question = self.question();
        let answer = answers::ask(&mut self.answers, &self.opened, question, sight)?;
        if self.listed.replace(Arc::clone(&answer)).is_none_or(|listed| !Arc::ptr_eq(&listed, &answer)) {
            self.forget_rows();
        }
        Ok(answer)
    }

    /// Of the trees whose order and colours follow the answer.
    fn forget_rows(&mut self) {
        self.calls.forget_rows();
        self.functions.forget_rows();
        self.system.forget_rows();
    }

    fn place(&self) -> Place {
        let (question, metrics) = (self.question(), self.opened.profile.metrics());
        let calls = question.calls(&self.opened);
        let pattern = metrics.ancestry(self.metrics.selected).find_map(|it| Pattern::of_scalasca(&metrics[it].name));
        // The root may stand for the whole program, and have no function in the trace.
        let below_root =
            calls.ancestry(question.call_path.node).filter(|&path| self.is_flat || calls.parent(path).is_some());
        let mut call_path: Vec<String> = below_root.map(|path| calls[path].region.name.clone()).collect();
        call_path.reverse();
        Place { pattern, call_path, ..Place::default() }
    }
}

fn metric_name(metric: &Metric) -> String {
    metric.name.clone()
}

fn system_name(node: &SystemNode) -> String {
    node.name.clone()
}

fn draw_tree<C: Cells>(
    figure: &mut Figure,
    rect: Rect,
    outline: &mut Outline,
    cells: &C,
    notation: Notation,
    listing: Listing,
) {
    outline.list_rows(cells, listing);
    pane::table(outline, cells, notation, figure.colours).draw(
        &mut figure.drawing,
        rect.shrink2(egui::vec2(3.0, 0.0)),
        figure.colours,
    );
}

/// The pane only reads the outline, which changes here once the pane is drawn. Returns whether it has.
fn show_tree(
    ui: &mut Ui,
    file: &Path,
    outline: &mut Outline,
    cells: &impl Cells,
    notation: Notation,
    listing: Listing,
) -> bool {
    outline.list_rows(cells, listing);
    let mut changes: Vec<Change> = Vec::new();
    // Each file keeps its own scroll positions.
    ui.push_id(file, |ui| pane::show(ui, outline, cells, notation, &mut changes));
    outline.reveals_selection = false;
    for &change in &changes {
        outline.apply(change, cells);
        ui.ctx().request_repaint();
    }
    !changes.is_empty()
}
