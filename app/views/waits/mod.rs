//! Wait states in linked panes: which problem, where in the program, which process, and the worst instances.

pub mod instances;
mod map;
pub mod problems;
pub mod processes;

use std::collections::HashSet;

use egui::{RichText, Ui};
use trace_core::model::{Level, Outline, TimeRange};
use trace_core::query::{
    Breakdown, BreakdownQuery, PathValue, ScalascaQuery, WaitSummary, WaitSummaryQuery, WorstWaitsQuery,
};

use self::processes::ProcessesPane;
use super::list::{self, Line, Touch};
use super::{Scene, show_placeholder};
use crate::command::{Action, Command};
use crate::drawing::units;
use crate::jobs::worker::Slot;
use crate::sentences;
use crate::views::widgets::{action_toggle, toolbar};
use crate::workspace::{AnalysisView, Preset, ViewId, ViewKind, WaitsView};

pub const MOST_LISTED: usize = 50;

#[derive(Default)]
pub struct WaitsPane {
    summary: Slot<WaitSummaryQuery>,
    breakdown: Slot<BreakdownQuery>,
    worst: Slot<WorstWaitsQuery>,
    scalasca: Slot<ScalascaQuery>,
    processes: ProcessesPane,
    folded: HashSet<u32>,
}

impl WaitsPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &WaitsView, scene: &mut Scene) {
        let range = scene.range_for_lists(id);
        let summary = self.summary.ask(scene.worker, WaitSummaryQuery(range));
        let breakdown = self.breakdown.ask(scene.worker, BreakdownQuery::new(view.metric, range, view.path));
        let Some((summary, breakdown)) = summary.zip(breakdown) else {
            return show_placeholder(ui, ui.available_rect_before_wrap(), self.summary.error());
        };
        let worst = self.worst.ask(scene.worker, worst_query(view, range, MOST_LISTED, scene.outline));
        let scalasca = self.scalasca.ask(scene.worker, ScalascaQuery);
        let report = scalasca.as_ref().and_then(|it| it.answer.as_ref());
        toolbar(ui, |ui| options(ui, &summary.answer, scene));

        let (mut edited, mut goes_to_worst) = (view.clone(), false);
        list::columns(ui, [if report.is_some() { 1.35 } else { 1.0 }, 1.25, 1.05, 1.25], |ui, place| {
            goes_to_worst |= match place {
                0 => problems::show(ui, &summary.answer, report, range == scene.outline.range(), &mut edited),
                1 => self.show_paths(ui, &breakdown.answer, &mut edited),
                2 => self.processes.show(ui, &breakdown, &mut edited, scene),
                _ => {
                    instances::show(ui, worst.as_ref().map(|it| &it.answer[..]), report, &mut edited, scene);
                    false
                }
            }
        });
        if goes_to_worst {
            scene.commands.push(Command::ExplainWorst(worst_query(&edited, range, 1, scene.outline)));
        }
        if edited != *view {
            scene.commands.push(Command::Edit(id, ViewKind::Analysis(AnalysisView::Waits(edited))));
        }
    }

    /// Returns whether the user asks for the worst wait of the choice.
    fn show_paths(&mut self, ui: &mut Ui, breakdown: &Breakdown, view: &mut WaitsView) -> bool {
        list::title(ui, "Where", "The call paths, each with all that lies beneath it", |_| {});
        let (mut shown, mut hidden_below): (Vec<(&PathValue, bool)>, u32) = (Vec::new(), u32::MAX);
        for (place, path) in breakdown.paths.iter().enumerate() {
            if path.depth <= hidden_below {
                hidden_below = if self.folded.contains(&path.path) { path.depth } else { u32::MAX };
                shown.push((path, breakdown.paths.get(place + 1).is_some_and(|next| next.depth > path.depth)));
            }
        }
        let total: f64 = breakdown.paths.iter().map(|path| path.exclusive_ns).sum();
        let line = |place: usize| {
            let (path, has_children) = shown[place];
            Line {
                depth: path.depth,
                name: path.name.clone(),
                values: vec![units::duration(path.inclusive_ns)],
                share: path.inclusive_ns / total,
                is_selected: view.path == Some(path.path),
                is_open: has_children.then(|| !self.folded.contains(&path.path)),
                about: format!("{} of it is its own.\n{DOUBLE_CLICK}", units::duration(path.exclusive_ns)),
                ..Line::default()
            }
        };
        let touch = list::show(ui, "paths", shown.len(), line);
        match touch {
            Some(Touch::Fold(place)) if !self.folded.remove(&shown[place].0.path) => {
                _ = self.folded.insert(shown[place].0.path)
            }
            Some(Touch::Click(place)) => view.path = Some(shown[place].0.path).filter(|&path| view.path != Some(path)),
            Some(Touch::DoubleClick(place)) => view.path = Some(shown[place].0.path),
            _ => {}
        }
        matches!(touch, Some(Touch::DoubleClick(_)))
    }
}

const DOUBLE_CLICK: &str = "Double-click to go to its worst wait";

pub fn worst_query(view: &WaitsView, range: TimeRange, most: usize, outline: &Outline) -> WorstWaitsQuery {
    let mut query = WorstWaitsQuery::new(view.metric, range, most);
    query.path = view.path;
    query.threads = view.task.map(|task| vec![outline.hierarchy.children(Level::Task, task)]);
    query
}

fn options(ui: &mut Ui, summary: &WaitSummary, scene: &mut Scene) {
    action_toggle(ui, Action::ToggleHatching, scene.workspace.hatches_waits, scene.commands);
    action_toggle(ui, Action::ToggleCriticalPath, scene.workspace.shows_critical_path, scene.commands);
    if let Some(preset) =
        Preset::named("wait-timeline").filter(|it| ui.button("Timeline").on_hover_text(it.about).clicked())
    {
        scene.commands.push(Command::Show(preset.view(scene.outline)));
    }
    ui.add_space(8.0);
    let warning = |ui: &Ui, text: String| RichText::new(text).color(ui.visuals().warn_fg_color);
    if summary.clock_violations > 0 {
        let text = warning(ui, units::counted(summary.clock_violations, "clock violation"));
        ui.label(text).on_hover_text(sentences::violations(summary.clock_violations));
    }
    if summary.clock_violations > 0 || scene.outline.clock_correction.is_some() {
        action_toggle(ui, Action::AlignClocks, scene.outline.clock_correction.is_some(), scene.commands);
    }
    if let Some(correction) = scene.outline.clock_correction {
        ui.weak(format!("moved by up to {}", units::duration(correction as f64)));
    }
    let gaps = sentences::unanalysed(&summary.unanalysed);
    if !gaps.is_empty() {
        ui.add_space(8.0);
        let text = match summary.unanalysed.receives_ns + summary.unanalysed.collectives_ns {
            0 => format!("{} not analysed", units::counted(summary.unanalysed.messages, "message")),
            time => format!("{} not analysed", units::duration(time as f64)),
        };
        ui.label(warning(ui, text)).on_hover_text(gaps.join(".\n"));
    }
}
