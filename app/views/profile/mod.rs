//! The MPI profile: a row for each process, a column for each call.

mod options;
mod sheet;
mod table;

use egui::{Checkbox, Ui};
use trace_core::query::ProfileQuery;

use self::sheet::Sheet;
use self::table::Cells;
use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::preset::{Preset, Section, lacks_mpi_calls};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::swatches::Swatches;
use super::common::table::Touch;
use super::common::view::{Pane, View};
use super::common::widgets::{choice, toolbar};
use crate::command::Command;
use crate::jobs::worker::Slot;
use crate::workspace::ViewId;

pub use self::options::{ProfileView, Statistic};

type SheetSlot = Slot<ProfileQuery, Sheet>;

impl ProfileView {
    fn fetch(self, slot: &mut SheetSlot, sight: &Sight) -> Fetched<Reply<ProfileQuery, Sheet>> {
        sight.asker.ask(slot, ProfileQuery::new(self.calls_signal(), sight.range()))
    }
}

#[derive(Default)]
pub struct ProfilePane {
    sheet: SheetSlot,
    swatches: Swatches,
}

impl Pane for ProfilePane {}

impl View for ProfileView {
    const NAME: &'static str = "profile";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "profile",
        title: "MPI profile",
        about: "The time that each rank spends in each MPI call, within the zoom",
        section: Section::Main,
        lacks: lacks_mpi_calls,
        options: |_| Self { statistic: Statistic::Percentage, by_call_site: false, sorted: false }.into(),
    }];
    type Pane = ProfilePane;

    fn show(&mut self, pane: &mut ProfilePane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        toolbar(ui, |ui| show_options(ui, self, scene.outline.has_call_sites()));
        let answered = self.fetch(&mut pane.sheet, &scene.sight(id))?;
        let cells =
            Cells { view: *self, answered: &answered, outline: scene.outline, pick: scene.workspace.pick.as_ref() };
        let colours = pane.swatches.fetch(&answered.query.signal, &cells.categories(), &scene.sight(id))?;
        if let Some(Touch::Cell { row, column }) = cells.table(colours).show(ui, "profile") {
            scene.commands.extend(cells.pick_at(row, column).map(|pick| Command::Pick(Some(pick))));
        }
        Ok(())
    }

    fn figure(&self, pane: &mut ProfilePane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let answered = self.fetch(&mut pane.sheet, sight)?;
        let cells = Cells { view: *self, answered: &answered, outline: sight.outline, pick: None };
        let colours = pane.swatches.fetch(&answered.query.signal, &cells.categories(), sight)?;
        cells.table(colours).draw(&mut figure.drawing, figure.body, figure.colours);
        let remark = match self.statistic {
            Statistic::Percentage => "share of the time",
            Statistic::Time => "time in the calls",
            Statistic::Count => "number of calls",
            Statistic::Mean => "mean time of a call",
        };
        Ok(remark.to_owned())
    }
}

fn show_options(ui: &mut Ui, view: &mut ProfileView, has_call_sites: bool) {
    let statistics = [
        (Statistic::Percentage, "% of time", "The share of the time in sight"),
        (Statistic::Time, "Time", "The time in the calls"),
        (Statistic::Count, "Calls", "How many calls reach into the time in sight"),
        (Statistic::Mean, "Mean", "The time for each call"),
    ];
    choice(ui, &mut view.statistic, &statistics);
    ui.separator();
    ui.add_enabled(has_call_sites, Checkbox::new(&mut view.by_call_site, "By call site"))
        .on_hover_text("A column for each line of the program that makes a call")
        .on_disabled_hover_text("The trace does not say where calls come from");
    ui.checkbox(&mut view.sorted, "Sort").on_hover_text("Put the ranks with the most time in MPI first");
}
