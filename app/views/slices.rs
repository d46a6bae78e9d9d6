//! Finds single calls and kernels by their names and their arguments.

use egui::{TextEdit, Ui};
use serde::{Deserialize, Serialize};
use trace_core::model::{Level, Outline, units};
use trace_core::query::{FoundSlices, SliceSearchQuery};

use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::table::{Column, Row, Table};
use super::common::view::View;
use super::common::widgets::{named, toolbar};
use crate::command::Command;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, ViewId, ViewSetup};

const TITLE: &str = "Find calls";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SlicesView {
    text: String,
}

impl Options for SlicesView {}

impl SlicesView {
    pub fn searching(text: &str) -> ViewSetup {
        ViewSetup::new(TITLE, Self { text: text.to_owned() })
    }

    fn fetch(&self, slot: &mut Slot<SliceSearchQuery>, sight: &Sight) -> Fetched<Reply<SliceSearchQuery>> {
        sight.asker.ask(slot, SliceSearchQuery(self.text.clone()))
    }
}

impl View for SlicesView {
    const NAME: &'static str = "slices";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "find-calls",
        title: TITLE,
        about: "The longest calls and kernels that have some words in their names or their arguments",
        section: Section::Gallery,
        lacks: |outline| (!outline.has_arguments()).then_some("the trace's calls have no arguments"),
        options: |_| Self::default().into(),
    }];
    type Pane = Slot<SliceSearchQuery>;

    fn show(&mut self, slot: &mut Self::Pane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let found = self.fetch(slot, &scene.sight(id));
        toolbar(ui, |ui| {
            named(
                ui.add(TextEdit::singleline(&mut self.text).hint_text("words of a name or an argument")),
                "Words to find",
            );
            found.iter().for_each(|found| _ = ui.weak(summary(&found.answer)));
        });
        let found = &found?.answer;
        let clicked = table(found, scene.outline).show(ui, "slices").and_then(|touch| touch.clicked_row());
        scene
            .commands
            .extend(clicked.map(|row| Command::GoToSlice(found.slices[row].0.thread, found.slices[row].0.range)));
        Ok(())
    }

    fn figure(&self, slot: &mut Self::Pane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let found = &self.fetch(slot, sight)?.answer;
        table(found, sight.outline).draw(&mut figure.drawing, figure.body, figure.colours);
        Ok(summary(found))
    }
}

fn summary(found: &FoundSlices) -> String {
    let all = units::counted(found.count, "call");
    if found.count > found.slices.len() as u64 { format!("the longest {} of {all}", found.slices.len()) } else { all }
}

fn table<'a>(found: &'a FoundSlices, outline: &'a Outline) -> Table<'a> {
    let texts = [("Arguments", 260.0), ("Row", 110.0)].map(|(title, width)| Column::left(title, width, "").shrinking());
    let numbers = ["Start", "Duration"].map(|title| Column::right(title, 74.0, ""));
    Table::new(Column::left("Name", 140.0, ""), texts.into_iter().chain(numbers), found.slices.len(), move |place| {
        let (slice, arguments) = &found.slices[place];
        let times =
            [units::time_at_scale(slice.range.start, outline.duration), units::duration(slice.range.duration() as f64)];
        let cells = [arguments.clone(), outline.row_name(Level::Thread, slice.thread)].into_iter().chain(times);
        Row { about: format!("{arguments}\nClick to go to it"), ..Row::new(&slice.name, cells) }
    })
}
