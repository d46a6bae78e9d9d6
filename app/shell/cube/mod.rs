//! A Cube profile's tab: its metric, call and system trees side by side. Each divides up what is selected in the
//! one before it.

mod answers;
mod cells;
mod details;
mod opened;
mod outline;
mod pane;

use std::path::Path;
use std::sync::Arc;

use egui::{CentralPanel, Frame, Panel, Ui};
use trace_core::Trace;
use trace_core::cube::{Profile, SystemKind};
use trace_core::model::Pattern;

use self::answers::{Answers, Question};
use self::cells::{CallCells, Cells, MetricCells, Notation, SystemCells};
use self::opened::MetricTotals;
pub use self::opened::OpenedProfile;
use self::outline::{Change, Outline};
use crate::command::Command;
use crate::drawing::theme::Colours;
use crate::views::widgets::{choice, toolbar};
use crate::workspace::Place;

pub struct CubeTab {
    profile: Arc<Profile>,
    totals: Vec<MetricTotals>,
    metrics: Outline,
    calls: Outline,
    system: Outline,
    notation: Notation,
    largest_first: bool,
    has_trace: bool,
    answers: Answers,
}

impl CubeTab {
    pub fn new(OpenedProfile { profile, totals }: OpenedProfile) -> Self {
        let (calls, system) = (profile.call_tree(), profile.system());
        let mut metrics = Outline::new(profile.metrics(), |_| false);
        let time = profile.metric_named("time").unwrap_or(0);
        metrics.selected = profile.metrics().ancestry(time).last().unwrap_or(0);
        Self {
            metrics,
            calls: Outline::new(calls, |_| false),
            system: Outline::new(system, |node| system[node].kind == SystemKind::Hardware),
            notation: Notation::Absolute,
            largest_first: false,
            has_trace: profile.path().parent().is_some_and(|folder| Trace::locate(folder).is_ok()),
            answers: Answers::default(),
            profile: Arc::new(profile),
            totals,
        }
    }

    pub fn path(&self) -> &Path {
        self.profile.path()
    }

    pub fn profile(&self) -> &Arc<Profile> {
        &self.profile
    }

    pub fn is_busy(&self) -> bool {
        self.answers.is_busy()
    }

    pub fn show(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let question = Question { metric: self.metrics.selection(), call_path: self.calls.selection() };
        if answers::ask(&mut self.answers, &self.profile, question, ui.ctx()) {
            self.calls.forget_rows();
            self.system.forget_rows();
        }
        Panel::top("cube options")
            .frame(Frame::new().fill(ui.visuals().panel_fill))
            .show(ui, |ui| self.options(ui, commands));
        Panel::bottom("cube details").show(ui, |ui| details::show(ui, &self.profile, question, self.is_busy()));
        let width = ui.available_width();
        let frame = Frame::new().fill(Colours::of(ui.visuals()).canvas);
        let side = |panel: Panel, share: f32| {
            panel.frame(frame).resizable(true).default_size(width * share).size_range(120.0..=(width * 0.45).max(120.0))
        };
        let (profile, notation, largest_first) = (&*self.profile, self.notation, self.largest_first);
        let cells = MetricCells { profile, totals: &self.totals };
        side(Panel::left("cube metrics"), 0.29)
            .show(ui, |ui| show_tree(ui, profile.path(), &mut self.metrics, &cells, notation, false));
        match &self.answers.latest() {
            Some(Ok(answer)) => {
                side(Panel::right("cube system"), 0.28).show(ui, |ui| {
                    show_tree(
                        ui,
                        profile.path(),
                        &mut self.system,
                        &SystemCells { profile, answer },
                        notation,
                        largest_first,
                    )
                });
                CentralPanel::no_frame().frame(frame).show(ui, |ui| {
                    show_tree(
                        ui,
                        profile.path(),
                        &mut self.calls,
                        &CallCells { profile, answer },
                        notation,
                        largest_first,
                    )
                });
            }
            outcome => {
                let text =
                    outcome.as_ref().and_then(|outcome| outcome.as_ref().err()).map_or("Working…", String::as_str);
                CentralPanel::no_frame().frame(frame).show(ui, |ui| ui.centered_and_justified(|ui| ui.weak(text)));
            }
        }
    }

    /// The worst wait of the selected pattern and call path.
    fn place(&self) -> Option<Place> {
        let (metrics, calls) = (self.profile.metrics(), self.profile.call_tree());
        let pattern = metrics.ancestry(self.metrics.selected).find_map(|it| Pattern::of_scalasca(&metrics[it].name))?;
        // The root may stand for the whole program, and have no function in the trace.
        let below_root = calls.ancestry(self.calls.selected).filter(|&path| calls.parent(path).is_some());
        let mut call_path: Vec<String> = below_root.map(|path| calls[path].region.name.clone()).collect();
        call_path.reverse();
        Some(Place { pattern: Some(pattern), call_path, ..Place::default() })
    }

    fn options(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        toolbar(ui, |ui| {
            let notations = [
                (Notation::Absolute, "Absolute", "Show values in the metric's unit"),
                (Notation::Percent, "Percent", "Show each value as a share of what is selected to its left"),
            ];
            choice(ui, &mut self.notation, &notations);
            ui.separator();
            let order = ui.checkbox(&mut self.largest_first, "Largest first");
            if order.on_hover_text("Sort call paths and processes by their inclusive values").changed() {
                self.calls.forget_rows();
                self.system.forget_rows();
            }
            ui.separator();
            let place = self.place().filter(|_| self.has_trace);
            let why_not =
                if self.has_trace { "Select a kind of waiting" } else { "There is no trace beside this file" };
            let button = ui.add_enabled(place.is_some(), egui::Button::new("Show on the timeline"));
            if button
                .on_hover_text("Go to the worst wait of this pattern and call path")
                .on_disabled_hover_text(why_not)
                .clicked()
            {
                commands.extend(place.map(|place| Command::VisitBeside(self.path().to_owned(), place)));
            }
            ui.separator();
            ui.weak("A collapsed row includes all below it. An expanded row shows only its own part.");
        });
    }
}

/// The pane only reads the outline, which changes here once the pane is drawn.
fn show_tree(
    ui: &mut Ui,
    file: &Path,
    outline: &mut Outline,
    cells: &impl Cells,
    notation: Notation,
    largest_first: bool,
) {
    outline.list_rows(cells, largest_first);
    let mut changes: Vec<Change> = Vec::new();
    // Each file keeps its own scroll positions.
    ui.push_id(file, |ui| pane::show(ui, outline, cells, notation, &mut changes));
    outline.reveals_selection = false;
    for change in changes {
        outline.apply(change, cells);
        ui.ctx().request_repaint();
    }
}
