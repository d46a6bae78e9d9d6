//! The panel under the compared runs: what changed from those before to those after.

use std::sync::Arc;

use egui::{RichText, Role as Widget, Sense, Ui, WidgetInfo};
use trace_core::model::{Level, TimeRange};
use trace_core::query::{Account, AccountQuery, MatrixLayer, MatrixQuery, Part};
use trace_core::runs::Difference;

use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::theme::Colours;
use crate::jobs::worker::Answered;
use crate::shell::session::Session;
use crate::views::list::{self, Line};
use crate::views::runs::changes::{self, Table};
use crate::views::runs::{matrix_change, waterfall};
use crate::views::widgets::{choice, toolbar};
use crate::workspace::{Place, Role};

#[derive(Clone, Copy, Default, PartialEq)]
enum Shown {
    #[default]
    Waterfall,
    Table(Table),
    Matrix(MatrixLayer),
}

type Accounts = [Vec<Arc<Answered<AccountQuery, Account>>>; 2];

#[derive(Default)]
pub struct Changes {
    shown: Shown,
    /// Kept until the runs change, since a profile can have many thousands of functions.
    made: Option<(Accounts, Result<Difference, String>)>,
}

impl Changes {
    pub fn show(&mut self, ui: &mut Ui, sessions: &mut [Session], commands: &mut Vec<Command>) {
        ui.take_available_height();
        let choices = [
            (Shown::Waterfall, "Waterfall", "From one run time to the other, in bars that add up"),
            (Shown::Table(Table::Functions), "Profile", "Each function's own time, for the mean thread"),
            (Shown::Table(Table::Efficiencies), "Efficiencies", "The POP factors, without start-up"),
            (Shown::Table(Table::Regions), "Regions", "OpenMP regions and their loops"),
            (Shown::Matrix(MatrixLayer::Messages), "Messages", "The bytes from each rank to each other"),
            (Shown::Matrix(MatrixLayer::Collectives), "Collectives", "The same for collectives, as if sent directly"),
        ];
        toolbar(ui, |ui| {
            ui.label(RichText::new("DIFFERENCE OF THE WHOLE RUNS  ").size(11.0).weak());
            choice(ui, &mut self.shown, &choices);
        });
        let shown = self.shown;
        let difference = match self.difference(sessions) {
            Ok(difference) => difference,
            Err(why) => return toolbar(ui, |ui| drop(ui.weak(why))),
        };
        toolbar(ui, |ui| drop(ui.label(changes::verdict(difference))));
        match shown {
            Shown::Waterfall => show_waterfall(ui, difference, commands),
            Shown::Table(table) => show_table(ui, &table.rows(difference)),
            Shown::Matrix(layer) => show_matrix(ui, sessions, layer),
        }
    }

    fn difference(&mut self, sessions: &mut [Session]) -> Result<&Difference, String> {
        let mut accounts: Accounts = Default::default();
        let mut missing = None;
        for session in sessions.iter_mut().filter(|session| session.compared.role != Role::Neither) {
            let slot = &mut session.compared.account;
            match slot.ask(&session.worker, AccountQuery(TimeRange::ALL)) {
                Some(account) => accounts[usize::from(session.compared.role == Role::After)].push(account),
                None => missing = Some(slot.error().unwrap_or("Analysing the runs…".to_owned())),
            }
        }
        missing.map_or(Ok(()), Err)?;
        let addresses = |all: &Accounts| all.each_ref().map(|side| side.iter().map(Arc::as_ptr).collect::<Vec<_>>());
        self.made.take_if(|(old, _)| addresses(old) != addresses(&accounts));
        let make = || {
            let [before, after] = accounts.each_ref().map(|side| side.iter().map(|it| &it.answer).collect::<Vec<_>>());
            (accounts.clone(), Difference::between(&before, &after).map_err(|why| why.to_string()))
        };
        self.made.get_or_insert_with(make).1.as_ref().map_err(Clone::clone)
    }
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
            Some(Part::Transfer | Part::StartUp) => "mpi-calls",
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
    let line = |place: usize| {
        let name = rows[place][0].trim_start();
        let depth = u32::from(name.len() < rows[place][0].len());
        Line {
            depth,
            name: name.to_owned(),
            values: rows[place][1..].to_vec(),
            value_width: Some(118.0),
            is_selected: place == 0,
            ..Line::default()
        }
    };
    list::show(ui, "changes", rows.len(), line);
}

fn show_matrix(ui: &mut Ui, sessions: &mut [Session], layer: MatrixLayer) {
    let ranks =
        sessions.iter().filter(|it| it.compared.role != Role::Neither).map(|it| it.outline.hierarchy.rows(Level::Task));
    let query = matrix_change::query(layer, ranks.max().unwrap_or(0), TimeRange::ALL);
    let [before, after] = [Role::Before, Role::After].map(|role| {
        let ask =
            |session: &mut Session| session.compared.matrix.ask_exactly(&session.worker, MatrixQuery::clone(&query));
        sessions.iter_mut().filter(|session| session.compared.role == role).map(ask).collect::<Vec<_>>()
    });
    let [Some(before), Some(after)] =
        [&before, &after].map(|side| side.iter().map(|it| Some(&it.as_ref()?.answer)).collect::<Option<Vec<_>>>())
    else {
        return;
    };
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let (change, mut drawing) = (matrix_change::MatrixChange::new(&before, &after), Drawing::default());
    response.widget_info(|| WidgetInfo::labeled(Widget::Canvas, true, change.summary()));
    let grid = change.draw(&mut drawing, rect, Colours::of(ui.visuals()));
    drawing.paint(ui.painter());
    if let Some(text) = response.hover_pos().and_then(|pointer| change.describe(grid, pointer)) {
        response.on_hover_text_at_pointer(text);
    }
}
