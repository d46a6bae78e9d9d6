//! The panel under the compared runs: what changed from those before to those after.

pub mod changes;
pub mod matrix_change;
pub mod waterfall;

use std::sync::Arc;

use egui::{RichText, Role as Widget, Sense, Ui, WidgetInfo};
use serde::{Deserialize, Serialize};
use trace_core::Trace;
use trace_core::model::{Level, TimeRange};
use trace_core::query::{AccountQuery, Interest, InterestQuery, MatrixLayer, MatrixQuery, Part};
use trace_core::runs::Difference;

use self::matrix_change::MatrixChange;
use super::common::asker::{Asker, Fetched, NoAnswer, Reply};
use super::common::figure::Figure;
use super::common::table::{Column, Row, Table};
use super::common::view::{Pane, View};
use super::common::widgets::{choice, toolbar};
use super::runs::{Identity, OpenRun, Runs, RunsScene, RunsSight, failure};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::rows::trace_name;
use crate::drawing::theme::Colours;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Place, Role, ViewId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DifferenceView {
    shown: Shown,
}

impl Options for DifferenceView {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shown {
    #[default]
    Waterfall,
    Profile,
    Efficiencies,
    Regions,
    Messages,
    Collectives,
}

const CHOICES: [(Shown, &str, &str); 6] = [
    (Shown::Waterfall, "Waterfall", "From one run time to the other, in bars that add up"),
    (Shown::Profile, "Profile", "Each function's own time, for the mean thread"),
    (Shown::Efficiencies, "Efficiencies", "The POP factors, without start-up"),
    (Shown::Regions, "Regions", "OpenMP regions and their loops"),
    (Shown::Messages, "Messages", "The bytes from each rank to each other"),
    (Shown::Collectives, "Collectives", "The same for collectives, as if sent directly"),
];

/// What stands below the verdict.
enum Body {
    Waterfall,
    /// The first row is the headings.
    Table(Vec<Vec<String>>),
    Matrix(MatrixChange),
}

/// Those of the runs before, and those of the runs after.
type Sides<T> = [Vec<T>; 2];

#[derive(Default)]
struct Slots {
    region: Slot<InterestQuery>,
    account: Slot<AccountQuery>,
    matrix: Slot<MatrixQuery>,
}

#[derive(Default)]
pub struct DifferencePane {
    slots: Vec<(Identity, Slots)>,
    /// Kept until these accounts change, since a profile can have many thousands of functions.
    accounts: Sides<Reply<AccountQuery>>,
    difference: Option<Result<Arc<Difference>, String>>,
}

impl Pane for DifferencePane {}

impl View<Runs> for DifferenceView {
    const NAME: &'static str = "difference";
    type Pane = DifferencePane;

    fn show(&mut self, pane: &mut DifferencePane, ui: &mut Ui, _: ViewId, scene: &mut RunsScene) -> Fetched<()> {
        ui.take_available_height();
        toolbar(ui, |ui| {
            let is_whole = compared(scene.sight.runs).all(|it| it.0.interest == Interest::WholeRun);
            let title = if is_whole { "DIFFERENCE OF THE WHOLE RUNS  " } else { "DIFFERENCE OF THEIR REGIONS  " };
            ui.label(RichText::new(title).size(11.0).weak());
            choice(ui, &mut self.shown, &CHOICES);
        });
        let difference = pane.fetch_difference(scene.sight.runs);
        toolbar(ui, |ui| match &difference {
            Ok(difference) => drop(ui.label(changes::verdict(difference))),
            Err(NoAnswer::Pending) => drop(ui.weak("Analysing the runs…")),
            Err(NoAnswer::Failed(why)) => drop(ui.weak(why.to_string())),
        });
        let Ok(difference) = difference else { return Ok(()) };
        match self.fetch_body(pane, scene.sight.runs, &difference)? {
            Body::Waterfall => show_waterfall(ui, &difference, scene.commands),
            Body::Table(rows) => show_table(ui, &rows),
            Body::Matrix(change) => show_matrix(ui, &change),
        }
        Ok(())
    }

    fn figure(&self, pane: &mut DifferencePane, sight: &mut RunsSight, figure: &mut Figure) -> Fetched<String> {
        let (difference, colours) = (pane.fetch_difference(sight.runs)?, figure.colours);
        figure.paragraph(&changes::verdict(&difference), colours.text);
        let (drawing, rect) = (&mut figure.drawing, figure.body.shrink2(egui::vec2(0.0, 4.0)));
        match self.fetch_body(pane, sight.runs, &difference)? {
            Body::Waterfall => drop(waterfall::draw(drawing, rect, &difference, colours)),
            Body::Matrix(change) => _ = change.draw(drawing, rect, colours),
            Body::Table(rows) => table(&rows).draw(drawing, rect, colours),
        }
        Ok(CHOICES.iter().find(|choice| choice.0 == self.shown).map_or("", |choice| choice.1).to_owned())
    }
}

impl DifferenceView {
    fn fetch_body(&self, pane: &mut DifferencePane, runs: &[OpenRun], difference: &Difference) -> Fetched<Body> {
        Ok(match self.shown {
            Shown::Waterfall => Body::Waterfall,
            Shown::Profile => Body::Table(changes::Table::Functions.rows(difference)),
            Shown::Efficiencies => Body::Table(changes::Table::Efficiencies.rows(difference)),
            Shown::Regions => Body::Table(changes::Table::Regions.rows(difference)),
            Shown::Messages => Body::Matrix(pane.fetch_matrix(runs, MatrixLayer::Messages)?),
            Shown::Collectives => Body::Matrix(pane.fetch_matrix(runs, MatrixLayer::Collectives)?),
        })
    }
}

impl DifferencePane {
    fn fetch_difference(&mut self, runs: &[OpenRun]) -> Fetched<Arc<Difference>> {
        let accounts = self.ask_each(runs, |asker, slots, range| asker.ask(&mut slots.account, AccountQuery(range)))?;
        let addresses = |sides: &Sides<Reply<AccountQuery>>| {
            sides.each_ref().map(|side| side.iter().map(Arc::as_ptr).collect::<Vec<_>>())
        };
        if addresses(&accounts) != addresses(&self.accounts) {
            (self.accounts, self.difference) = (accounts, None);
        }
        let make = || {
            let [before, after] =
                self.accounts.each_ref().map(|side| side.iter().map(|it| &it.answer).collect::<Vec<_>>());
            Difference::between(&before, &after).map(Arc::new).map_err(|why| why.to_string())
        };
        self.difference.get_or_insert_with(make).clone().map_err(|why| failure(&why))
    }

    fn fetch_matrix(&mut self, runs: &[OpenRun], layer: MatrixLayer) -> Fetched<MatrixChange> {
        let ranks = compared(runs).map(|(_, trace, _)| trace.outline().hierarchy.rows(Level::Task));
        let ranks = ranks.max().unwrap_or(0);
        let matrices = self.ask_each(runs, |asker, slots, range| {
            asker.ask_exactly(&mut slots.matrix, matrix_change::query(layer, ranks, range))
        })?;
        let [before, after] = matrices.each_ref().map(|side| side.iter().map(|it| &it.answer).collect::<Vec<_>>());
        Ok(MatrixChange::new(&before, &after))
    }

    /// Every run is asked before any is waited for, so that they work at the same time. `ask` is given its region.
    fn ask_each<T>(
        &mut self,
        runs: &[OpenRun],
        ask: impl Fn(Asker, &mut Slots, TimeRange) -> Fetched<T>,
    ) -> Fetched<Sides<T>> {
        let mut earlier = std::mem::take(&mut self.slots);
        let mut sides: Sides<Fetched<T>> = Default::default();
        for (run, _, asker) in compared(runs) {
            let identity = run.source.identity();
            let known = earlier.iter().position(|(other, _)| *other == identity);
            let mut slots = known.map(|place| earlier.swap_remove(place).1).unwrap_or_default();
            let range = match run.interest {
                Interest::WholeRun => Ok(TimeRange::ALL),
                interest => asker.ask_exactly(&mut slots.region, InterestQuery(interest)).map(|it| it.answer.range),
            };
            let named = |no_answer| match no_answer {
                NoAnswer::Failed(why) => failure(&format!("{}: {why}", trace_name(run.source.path()))),
                pending => pending,
            };
            sides[usize::from(run.role == Role::After)]
                .push(range.map_err(named).and_then(|range| ask(asker, &mut slots, range)));
            self.slots.push((identity, slots));
        }
        let [before, after] = sides.map(|side| side.into_iter().collect::<Fetched<Vec<T>>>());
        Ok([before?, after?])
    }
}

/// The traces that are on either side.
fn compared<'a>(runs: &'a [OpenRun]) -> impl Iterator<Item = (&'a OpenRun<'a>, &'a Trace, Asker<'a>)> {
    let on_a_side = runs.iter().filter(|run| run.role != Role::Neither);
    on_a_side.filter_map(|run| run.trace_and_asker().map(|(trace, asker)| (run, trace, asker)))
}

/// The depth of a name in a table, and the name without its indent.
fn indented(name: &str) -> (u32, &str) {
    (u32::from(name.starts_with(' ')), name.trim_start())
}

fn show_waterfall(ui: &mut Ui, difference: &Difference, commands: &mut Vec<Command>) {
    let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let mut drawing = Drawing::default();
    for (area, bar) in waterfall::draw(&mut drawing, rect.shrink(4.0), difference, Colours::of(ui.visuals())) {
        let response = ui.interact(area, ui.scope_id().with(&bar.name), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Widget::Cell, true, format!("{}: {}", bar.name, bar.label)));
        let view = match bar.part {
            Some(Part::Waiting(_)) => "wait-timeline",
            Some(Part::Computation(Some(_))) => "functions",
            Some(Part::Transfer | Part::MpiOverhead | Part::Unexplained | Part::StartUp) => "mpi-calls",
            _ => "states",
        };
        if response
            .on_hover_text_at_pointer(format!("{}\n{}\nClick to see it in all runs", bar.name, bar.about))
            .clicked()
        {
            commands.push(Command::Visit(Place { views: vec![view], ..Place::default() }));
        }
    }
    drawing.paint(ui.painter());
}

/// The first row is the headings.
fn show_table(ui: &mut Ui, rows: &[Vec<String>]) {
    if rows.len() < 2 {
        return toolbar(ui, |ui| drop(ui.weak("Neither side has any.")));
    }
    table(rows).show(ui, "changes");
}

/// The first row is the headings.
fn table(rows: &[Vec<String>]) -> Table<'_> {
    let row = |place: usize| {
        let (depth, name) = indented(&rows[place + 1][0]);
        Row { depth, ..Row::new(name, rows[place + 1][1..].to_vec()) }
    };
    let columns = rows[0][1..].iter().map(|title| Column::right(title, 118.0, "").shrinking());
    Table::new(Column::left(&rows[0][0], 160.0, "").shrinking_to(0.0), columns, rows.len() - 1, row)
}

fn show_matrix(ui: &mut Ui, change: &MatrixChange) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let mut drawing = Drawing::default();
    response.widget_info(|| WidgetInfo::labeled(Widget::Canvas, true, change.summary()));
    let grid = change.draw(&mut drawing, rect, Colours::of(ui.visuals()));
    drawing.paint(ui.painter());
    if let Some(text) = response.hover_pos().and_then(|pointer| change.describe(grid, pointer)) {
        response.on_hover_text_at_pointer(text);
    }
}
