//! What each GPU does with its time, with its kernels and its longest gaps.

pub mod tables;

use egui::Ui;
use serde::{Deserialize, Serialize};
use trace_core::model::Outline;
use trace_core::query::{DevicesQuery, Highlight, Scope};
use trace_core::signal::Signal;

use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::View;
use super::common::widgets::{choice, toolbar};
use super::timeline::{Paint, TimelineView};
use crate::command::Command;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Pick, Topic, ViewId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DevicesView {
    list: List,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum List {
    #[default]
    Devices,
    Kernels,
    Gaps,
}

impl Options for DevicesView {
    fn topic(&self) -> Topic {
        Topic::Gpus
    }

    fn is_analysis(&self) -> bool {
        true
    }
}

pub fn lacks_devices(outline: &Outline) -> Option<&'static str> {
    (!outline.has_devices()).then_some("the trace has no GPU streams")
}

fn fetch(slot: &mut Slot<DevicesQuery>, sight: &Sight) -> Fetched<Reply<DevicesQuery>> {
    sight.asker.ask(slot, DevicesQuery(Scope::Within(sight.range())))
}

impl View for DevicesView {
    const NAME: &'static str = "devices";
    const PRESETS: &'static [Preset] = &[
        Preset {
            name: "gpu",
            title: "GPUs",
            about: "Each GPU's idle time, compute, communication and copies, with its kernels and its longest gaps",
            section: Section::Analyses,
            lacks: lacks_devices,
            options: |_| Self::default().into(),
        },
        Preset {
            name: "gpu-activity",
            title: "GPU activity",
            about: "Whether each rank's GPU computes, only communicates, only copies, or idles",
            section: Section::Gallery,
            lacks: lacks_devices,
            options: |_| TimelineView::new(Signal::device_activity(), Paint::Categories).into(),
        },
    ];
    type Pane = Slot<DevicesQuery>;

    fn show(&mut self, slot: &mut Self::Pane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let found = &fetch(slot, &scene.sight(id))?.answer;
        toolbar(ui, |ui| {
            let tabs = [
                (List::Devices, "GPUs", "What each GPU does with its time"),
                (List::Kernels, "Kernels", "The time in each kernel and each kind of copy"),
                (List::Gaps, "Gaps", "The longest times in which a GPU has nothing to do, and why"),
            ];
            choice(ui, &mut self.list, &tabs);
            ui.weak(found.judged.sentence());
        });
        let Some(row) = self.list.table(found).show(ui, "devices").and_then(|touch| touch.clicked_row()) else {
            return Ok(());
        };
        scene.commands.extend(match self.list {
            List::Devices => {
                found.gaps.iter().find(|gap| gap.device == row).map(|it| Command::Visit(tables::place_of(it)))
            }
            List::Gaps => Some(Command::Visit(tables::place_of(&found.gaps[row]))),
            List::Kernels => {
                let (kernel, (thread, range)) = (&found.kernels[row], found.kernels[row].longest);
                let pick = |value| Pick::Value {
                    highlight: Highlight::new(Signal::functions(), value, None),
                    name: kernel.name.clone(),
                };
                Some(kernel.value.map_or(Command::GoToSlice(thread, range), |value| Command::Pick(Some(pick(value)))))
            }
        });
        Ok(())
    }

    fn figure(&self, slot: &mut Self::Pane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let found = &fetch(slot, sight)?.answer;
        self.list.table(found).draw(&mut figure.drawing, figure.body, figure.colours);
        Ok(found.judged.sentence())
    }
}
