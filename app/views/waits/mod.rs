//! Wait states in linked panes: which problem, where in the program, which process, and the worst instances.

mod fetch;
mod figure;
mod instances;
mod map;
pub mod options;
mod paths;
mod problems;
mod processes;

use std::collections::HashSet;

use egui::{RichText, Ui};
use trace_core::model::units;
use trace_core::query::{ScalascaQuery, WaitSummary};
use trace_core::signal::Signal;

use self::fetch::{Answers, Slots, worst_query};
use self::processes::ProcessesPane;
use super::common::asker::Fetched;
use super::common::columns;
use super::common::figure::Figure;
use super::common::preset::{Preset, Section, lacks_parallel_calls};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::{Pane, View};
use super::common::widgets::{action_toggle, toolbar};
use super::timeline::{Paint, TimelineView};
use crate::command::{Action, Command};
use crate::jobs::worker::Slot;
use crate::workspace::ViewId;

pub use self::options::WaitsView;

#[derive(Default)]
pub struct WaitsPane {
    slots: Slots,
    scalasca: Slot<ScalascaQuery>,
    processes: ProcessesPane,
    folded: HashSet<u32>,
}

impl Pane for WaitsPane {}

impl View for WaitsView {
    const NAME: &'static str = "waits";
    const PRESETS: &'static [Preset] = &[
        Preset {
            name: "waits",
            title: "Wait states",
            about: "Who waited for whom, where in the program, and why",
            section: Section::Analyses,
            lacks: lacks_parallel_calls,
            options: |_| Self::default().into(),
        },
        Preset {
            name: "wait-timeline",
            title: "Wait timeline",
            about: "When each thread waits, by the kind of wait",
            section: Section::Analyses,
            lacks: lacks_parallel_calls,
            options: |_| TimelineView::new(Signal::waits(), Paint::Categories).into(),
        },
    ];
    type Pane = WaitsPane;

    fn show(&mut self, pane: &mut WaitsPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let range = scene.sight(id).range();
        let Answers { summary, breakdown, worst, topology } = pane.slots.fetch(self, &scene.sight(id))?;
        let scalasca = pane.scalasca.ask(scene.worker, ScalascaQuery);
        let report = scalasca.as_ref().and_then(|it| it.answer.as_ref());
        toolbar(ui, |ui| show_options(ui, &summary.answer, scene));

        let mut goes_to_worst = false;
        columns::show(ui, [if report.is_some() { 1.35 } else { 1.0 }, 1.25, 1.05, 1.25], |ui, place| {
            goes_to_worst |= match place {
                0 => problems::show(ui, &summary.answer, report, range == scene.outline.range(), self),
                1 => paths::show(ui, &breakdown.answer, &mut pane.folded, self),
                2 => pane.processes.show(ui, &breakdown, topology.as_ref(), self, scene),
                _ => {
                    instances::show(ui, worst.as_ref().map(|it| &it.answer[..]), report, self, scene);
                    false
                }
            }
        });
        if goes_to_worst {
            scene.commands.push(Command::ExplainWorst(worst_query(self, range, 1, scene.outline)));
        }
        Ok(())
    }

    fn figure(&self, pane: &mut WaitsPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        figure::draw(self, &pane.slots.fetch(self, sight)?, sight.outline, figure);
        Ok(format!("{}, summed over threads", self.metric.words().0))
    }
}

fn show_options(ui: &mut Ui, summary: &WaitSummary, scene: &mut Scene) {
    action_toggle(ui, Action::ToggleHatching, scene.workspace.hatches_waits, scene.commands);
    action_toggle(ui, Action::ToggleCriticalPath, scene.workspace.shows_critical_path, scene.commands);
    if let Some(preset) = WaitsView::PRESETS
        .iter()
        .find(|it| it.name == "wait-timeline")
        .filter(|it| ui.button("Timeline").on_hover_text(it.about).clicked())
    {
        scene.commands.push(Command::Show(preset.view(scene.outline)));
    }
    ui.add_space(8.0);
    let warning = |ui: &Ui, text: String| RichText::new(text).color(ui.visuals().warn_fg_color);
    let correction = scene.outline.clock_correction.as_ref();
    if summary.clock_violations > 0 && correction.is_none() {
        let text = warning(ui, units::counted(summary.clock_violations, "clock violation"));
        ui.label(text).on_hover_text(summary.violations_in_words());
    }
    if summary.clock_violations > 0 || correction.is_some() {
        action_toggle(ui, Action::AlignClocks, correction.is_some(), scene.commands);
    }
    if let Some(correction) = correction {
        ui.weak(format!("moved by up to {}", units::duration(correction.largest_ns as f64)))
            .on_hover_text(correction.sentence());
    }
    if let Some(sentence) = summary.inference_in_words() {
        ui.add_space(8.0);
        ui.weak(format!("{} inferred", units::duration(summary.waiting.inferred_ns as f64))).on_hover_text(sentence);
    }
    let gaps = summary.gaps_in_words();
    if !gaps.is_empty() {
        ui.add_space(8.0);
        let time = units::duration(summary.unanalysed.receives_ns as f64 + summary.unanalysed.collectives_ns as f64);
        ui.label(warning(ui, format!("{time} not analysed"))).on_hover_text(gaps.join(
            ".
",
        ));
    }
}
