//! A histogram as numbers.

use egui::Ui;
use trace_core::model::Outline;
use trace_core::query::Summary;

use super::sheet::Sheet;
use crate::drawing::text_width;
use crate::views::common::table::{Cell, Column, Row, Table, Touch};

/// Wider than this, a table is slow to lay out and no use to read.
pub const MOST_COLUMNS: usize = 2_000;

const HOW_TO_SELECT: &str = "Click to open a timeline of just these values; Shift+click to extend";

pub fn of<'a>(sheet: &'a Sheet, outline: &'a Outline) -> Table<'a> {
    let [across, down] = sheet.size();
    let width = |heading: &str| text_width(heading).clamp(56.0, 220.0) + 16.0;
    let names = (0..down.min(100)).map(|line| width(&sheet.heading(outline, 1, line))).fold(width(""), f32::max);
    let headings = (0..across).map(|place| sheet.heading(outline, 0, place));
    let columns = headings.map(|heading| Column::right(&heading, width(&heading), ""));
    let most = (0..across).map(|place| sheet.total(place, Summary::Maximum)).fold(f64::MIN_POSITIVE, f64::max);
    let cell = move |value: f64| Cell {
        share: value / most,
        about: format!("{value}\n{HOW_TO_SELECT}"),
        ..sheet.format(value).into()
    };
    let row = move |line: usize| {
        Row::on_demand(sheet.heading(outline, 1, line), move |place| {
            sheet.value([place, line]).map(cell).unwrap_or_default()
        })
    };
    let summary = |it: Summary| Row::on_demand(it.name(), move |place| sheet.format_total(place, it).into());
    Table {
        summaries: Summary::ALL.into_iter().map(summary).collect(),
        is_sheet: true,
        ..Table::new(Column::right("", names, ""), columns, down, row)
    }
}

/// Returns the cell that was clicked, across and down.
pub fn show(ui: &mut Ui, sheet: &Sheet, outline: &Outline) -> Option<[usize; 2]> {
    match of(sheet, outline).show(ui, "histogram")? {
        Touch::Cell { row: Some(row), column } => Some([column, row]),
        // A heading stands for its bin, unless the bins run down the table.
        Touch::Cell { row: None, column } if !sheet.view.arrangement.transposed => Some([column, 0]),
        _ => None,
    }
}
