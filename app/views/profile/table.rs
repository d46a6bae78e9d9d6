//! A profile as a table, and what a click on it highlights.

use trace_core::model::{Level, Outline, units};
use trace_core::query::{Category, Highlight, ProfileQuery, Rgb};

use super::options::ProfileView;
use super::sheet::{self, SUMMARIES, Sheet};
use crate::drawing::text_width;
use crate::drawing::theme;
use crate::jobs::worker::Answered;
use crate::views::common::table::{Cell, Column, Row, Table};
use crate::workspace::Pick;

/// One answer as the user has chosen to see it.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub view: ProfileView,
    pub answered: &'a Answered<ProfileQuery, Sheet>,
    pub outline: &'a Outline,
    pub pick: Option<&'a Pick>,
}

impl<'a> Cells<'a> {
    /// The columns that are of one call.
    pub fn categories(self) -> Vec<Category> {
        self.answered.answer.columns.iter().filter_map(|column| column.category.clone()).collect()
    }

    /// `colours` are those of [`Self::categories`].
    pub fn table(self, colours: &[Rgb]) -> Table<'a> {
        let (sheet, statistic) = (&self.answered.answer, self.view.statistic);
        let mut colours = colours.iter().copied();
        let heading = |column: &sheet::Column| {
            let width = column.name().split(" at ").map(text_width).fold(50.0, f32::max).min(220.0) + 20.0;
            Column {
                heading: column.name().replacen(" at ", "\n", 1),
                colour: column.category.as_ref().and_then(|_| colours.next()).map(theme::colour),
                is_selected: self.is_picked(column, None),
                ..Column::right(column.name(), width, "")
            }
        };
        let total = move |place: usize| {
            let column = &sheet.columns[place];
            Cell { is_selected: self.is_picked(column, None), ..statistic.format(statistic.of(column.total)).into() }
        };
        let summary = |(kind, (name, about)): (usize, (&str, &'static str))| {
            let cell = move |place: usize| Cell {
                about: about.to_owned(),
                ..sheet.columns[place].summary(statistic, kind).into()
            };
            Row { about: about.to_owned(), ..Row::on_demand(name, cell) }
        };
        let most = sheet.columns.iter().map(|it| it.spreads[statistic as usize].most).fold(f64::MIN_POSITIVE, f64::max);
        let (names, columns) = (Column::right("", 92.0, ""), sheet.columns.iter().map(heading));
        Table {
            total: Some(Row::on_demand("All ranks", total)),
            summaries: SUMMARIES.into_iter().enumerate().map(summary).collect(),
            is_sheet: true,
            ..Table::new(names, columns, sheet.row_count(), move |place| self.row(place, most))
        }
    }

    /// A bar is full at `most`.
    fn row(self, place: usize, most: f64) -> Row<'a> {
        let (sheet, statistic) = (&self.answered.answer, self.view.statistic);
        let row = sheet.row(place, self.view.sorted);
        let cell = move |place: usize| {
            let (column, amount) = (&sheet.columns[place], sheet.amount(row, &sheet.columns[place]));
            if amount.count == 0.0 {
                return Cell::default();
            }
            let (time, calls) = (units::exact_time(amount.time_ns as i64), units::counted(amount.count as u64, "call"));
            Cell {
                share: statistic.of(amount) / most,
                is_selected: self.is_picked(column, Some(row.task)),
                about: format!("{time} in {calls}"),
                ..statistic.format(statistic.of(amount)).into()
            }
        };
        let about = self.outline.paraver_row_name(Level::Task, row.task);
        Row { about, ..Row::on_demand(self.outline.row_name(Level::Task, row.task), cell) }
    }

    /// The call of a column, on the process of a row or else on all. The column of all MPI calls has none.
    pub fn pick_at(self, row: Option<usize>, column: usize) -> Option<Pick> {
        let sheet = &self.answered.answer;
        let (column, task) = (&sheet.columns[column], row.map(|place| sheet.row(place, self.view.sorted).task));
        let place = task.map_or(String::new(), |task| format!(" on {}", self.outline.row_name(Level::Task, task)));
        Some(Pick::Value { highlight: self.highlight(column, task)?, name: format!("{}{place}", column.name()) })
    }

    fn highlight(self, column: &sheet::Column, task: Option<u32>) -> Option<Highlight> {
        let threads = task.map(|task| self.outline.hierarchy.children(Level::Task, task));
        Some(Highlight::new(self.answered.query.signal.clone(), column.category.as_ref()?.value?, threads))
    }

    fn is_picked(self, column: &sheet::Column, task: Option<u32>) -> Option<bool> {
        let own = self.highlight(column, task)?;
        Some(matches!(self.pick, Some(Pick::Value { highlight, .. }) if *highlight == own))
    }
}
