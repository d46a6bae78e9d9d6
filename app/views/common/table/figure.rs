//! A table in a figure. That cannot scroll, so it says how many rows and columns it leaves out.

use egui::{Align, Align2, Rect, vec2};
use trace_core::model::units;

use super::model::{Bars, Column, Ink, Row, Table};
use super::paint::{ICON_ROOM, INDENT, PADDING, Painter, RowRects};
use crate::drawing::theme::Colours;
use crate::drawing::{Drawing, TEXT_SIZE, shortened, text_width};

const LEAST_ROW_HEIGHT: f32 = 16.0;
const MOST_ROW_HEIGHT: f32 = 26.0;
const MOST_COLUMN_WIDTH: f32 = 220.0;
/// What a column is wider than its longest text.
const SPARE_WIDTH: f32 = 15.0;

impl Table<'_> {
    pub fn draw(mut self, drawing: &mut Drawing, rect: Rect, colours: Colours) {
        (self.names.align, self.is_tree) = (Align::Min, false);
        if self.bars == Bars::UnderRow {
            self.bars = Bars::BehindFirstCell;
        }
        let head = if self.has_headings_of_two_lines() { 36.0 } else { 22.0 };
        let mut sums: Vec<&Row> = self.total.iter().chain(&self.summaries).collect();
        // One row is kept for the note on what is left out.
        let room = rect.height() - head;
        let height = (room / (self.count + sums.len() + 1) as f32).floor().clamp(LEAST_ROW_HEIGHT, MOST_ROW_HEIGHT);
        let fitting = ((room / height) as usize).saturating_sub(1);
        // Where the sums would take all the room, the first three rows go before them.
        sums.truncate(fitting.saturating_sub(self.count.min(3)));
        let without_arrow = |place| Row { is_open: None, ..(self.row)(place) };
        let rows: Vec<Row> = (0..self.count.min(fitting - sums.len())).map(without_arrow).collect();
        let shown: Vec<&Row> = rows.iter().chain(sums).collect();
        let edges = self.column_edges(rect, &shown);
        let rect = rect.with_max_x(edges[edges.len() - 1]);
        let cells = |row: Rect| edges.array_windows().map(move |&[left, right]| row.with_min_x(left).with_max_x(right));

        let painter = Painter { table: &self, colours, text_size: TEXT_SIZE, context: None };
        let headings = rect.with_max_y(rect.top() + head);
        drawing.fill(headings, colours.panel);
        painter.heading(drawing, &self.names, headings.with_max_x(edges[0]), Ink::Weak);
        self.columns.iter().zip(cells(headings)).for_each(|(it, rect)| painter.heading(drawing, it, rect, Ink::Plain));
        let mut whole = headings.with_min_y(headings.bottom()).with_max_y(headings.bottom() + height);
        for (place, row) in shown.into_iter().enumerate() {
            if place >= rows.len() {
                drawing.fill(whole, colours.panel);
            }
            let rects = RowRects { whole, name: whole.with_max_x(edges[0]) };
            painter.background(drawing, row, rects, false);
            painter.name(drawing, row, rects);
            cells(whole).enumerate().for_each(|(column, rect)| _ = painter.cell(drawing, row, column, rect));
            whole = whole.translate(vec2(0.0, height));
        }
        let note = self.note(rows.len(), edges.len() - 1).and_then(|note| shortened(&note, rect.width()));
        let at = whole.left_center() + vec2(PADDING, 0.0);
        note.into_iter().for_each(|note| drawing.text(at, Align2::LEFT_CENTER, note, colours.weak_text));
    }

    fn note(&self, shown_rows: usize, shown_columns: usize) -> Option<String> {
        let left_out = [(self.count - shown_rows, "line"), (self.columns.len() - shown_columns, "column")];
        let left_out: Vec<String> =
            left_out.iter().filter(|it| it.0 > 0).map(|&(count, noun)| units::counted(count as u64, noun)).collect();
        match self.count {
            0 => Some("None in this range".to_owned()),
            _ => (!left_out.is_empty()).then(|| format!("No room for {}", left_out.join(" and "))),
        }
    }

    /// Where the names end, and then where each column that fits does.
    fn column_edges(&self, rect: Rect, rows: &[&Row]) -> Vec<f32> {
        let name =
            |row: &&Row| row.depth as f32 * INDENT + row.swatch.map_or(0.0, |_| ICON_ROOM) + text_width(&row.name);
        let names = rows.iter().map(name).fold(text_width(&self.names.heading), f32::max) + SPARE_WIDTH;
        let width = |(place, column): (usize, &Column)| {
            let cells = rows.iter().map(|row| text_width(&(row.cell)(place).text));
            (cells.chain(column.heading.lines().map(text_width)).fold(30.0, f32::max) + SPARE_WIDTH)
                .min(MOST_COLUMN_WIDTH)
        };
        let mut widths: Vec<f32> = self.columns.iter().enumerate().map(width).collect();
        let names = names.min((rect.width() - widths.iter().sum::<f32>()).max(rect.width() * 0.35));
        let mut spare = rect.width() - names;
        let fits = |&&width: &&f32| (width <= spare + 0.5).then(|| spare -= width).is_some();
        widths.truncate(widths.iter().take_while(fits).count());
        let more = (spare / widths.len().max(1) as f32).clamp(0.0, MOST_COLUMN_WIDTH);
        let mut edges = vec![rect.left() + names];
        widths.iter().for_each(|width| edges.push(edges[edges.len() - 1] + width + more));
        edges
    }
}
