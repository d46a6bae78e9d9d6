//! A histogram as numbers.

use egui::Ui;
use egui_table::{CellInfo, Column, HeaderCellInfo, HeaderRow, Table, TableDelegate};
use trace_core::model::Outline;
use trace_core::query::Summary;

use super::sheet::Sheet;
use crate::drawing::text_width;
use crate::drawing::theme::Colours;
use crate::views::common::widgets::{TABLE_ROW_HEIGHT, cell_bar, text_cell};

/// Wider than this, a table is slow to lay out and no use to read.
pub const MOST_COLUMNS: usize = 2_000;

const HOW_TO_SELECT: &str = "Click to open a timeline of just these values; Shift+click to extend";

/// Returns the cell that was clicked.
pub fn show(ui: &mut Ui, sheet: &Sheet, outline: &Outline, colours: Colours) -> Option<[usize; 2]> {
    let [across, down] = sheet.size();
    let width = |heading: String| text_width(&heading).clamp(56.0, 220.0) + 16.0;
    let first = (0..down.min(100)).map(|line| width(sheet.heading(outline, 1, line))).fold(0.0, f32::max);
    let widths = [first].into_iter().chain((0..across).map(|place| width(sheet.heading(outline, 0, place))));
    let most = (0..across).map(|place| sheet.total(place, Summary::Maximum)).fold(f64::MIN_POSITIVE, f64::max);
    let mut cells = Cells { sheet, outline, colours, most, clicked: None };
    Table::new()
        .num_rows((down + Summary::ALL.len()) as u64)
        .columns(widths.map(|width| Column::new(width).range(width..=width).resizable(false)).collect::<Vec<_>>())
        .num_sticky_cols(1)
        .headers([HeaderRow::new(TABLE_ROW_HEIGHT)])
        .show(ui, &mut cells);
    cells.clicked
}

struct Cells<'a> {
    sheet: &'a Sheet,
    outline: &'a Outline,
    colours: Colours,
    most: f64,
    clicked: Option<[usize; 2]>,
}

impl TableDelegate for Cells<'_> {
    fn default_row_height(&self) -> f32 {
        TABLE_ROW_HEIGHT
    }

    fn header_cell_ui(&mut self, ui: &mut Ui, cell: &HeaderCellInfo) {
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.colours.panel);
        if let Some(across) = cell.col_range.start.checked_sub(1) {
            let heading = self.sheet.heading(self.outline, 0, across);
            if text_cell(ui, &heading, &format!("Column {heading}")).on_hover_text(&heading).clicked()
                && !self.sheet.view.arrangement.transposed
            {
                self.clicked = Some([across, 0]);
            }
        }
    }

    fn cell_ui(&mut self, ui: &mut Ui, cell: &CellInfo) {
        let (sheet, line) = (self.sheet, cell.row_nr as usize);
        let summary = line.checked_sub(sheet.size()[1]).map(|place| Summary::ALL[place]);
        let name = summary.map_or_else(|| sheet.heading(self.outline, 1, line), |summary| summary.name().to_owned());
        if summary.is_some() {
            ui.painter().rect_filled(ui.max_rect(), 0.0, self.colours.panel);
        }
        let Some(across) = cell.col_nr.checked_sub(1) else { return drop(text_cell(ui, &name, &name)) };
        let spoken = |text: &str| format!("{name}, {}: {text}", sheet.heading(self.outline, 0, across));
        if let Some(summary) = summary {
            let text = sheet.format_total(across, summary);
            text_cell(ui, &text, &spoken(&text));
        } else if let Some(value) = sheet.value([across, line]) {
            cell_bar(ui, value / self.most, self.colours);
            let text = sheet.format(value);
            if text_cell(ui, &text, &spoken(&text)).on_hover_text(format!("{value}\n{}", HOW_TO_SELECT)).clicked() {
                self.clicked = Some([across, line]);
            }
        }
    }
}
