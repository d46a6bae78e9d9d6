//! How the parts of a table look, in the window and in a figure alike.

use egui::{Align, Align2, Color32, FontId, Rect, pos2, vec2};
use trace_core::model::units;

use super::model::{Bars, Cell, Column, Ink, Row, Table};
use crate::drawing::theme::Colours;
use crate::drawing::{Drawing, text_width};

pub const INDENT: f32 = 11.0;
pub const PADDING: f32 = 6.0;
/// For a swatch, or for the arrow that folds a row.
pub const ICON_ROOM: f32 = 13.0;
pub const ICON_SIZE: f32 = 9.0;
/// No text is narrower than this for each letter.
const NARROW_LETTER: f32 = 4.5;
const HEADING_LINE_HEIGHT: f32 = 14.0;
/// Indents stop growing where they would leave a name less than this.
const ROOM_FOR_NAME: f32 = 140.0;

pub struct Painter<'a, 'rows> {
    pub table: &'a Table<'rows>,
    pub colours: Colours,
    pub text_size: f32,
    /// The window's, which measures letters. A figure does not know its reader's font.
    pub context: Option<egui::Context>,
}

/// Where a row is, and its name.
#[derive(Clone, Copy)]
pub struct RowRects {
    pub whole: Rect,
    pub name: Rect,
}

impl RowRects {
    /// Where the row's arrow, swatch and name start.
    pub fn start(self, depth: u32) -> f32 {
        let narrow = (self.whole.width() / 3.0).min(self.name.width() * 0.6);
        self.name.left() + 5.0 + (depth as f32 * INDENT).min(narrow.max(self.name.width() - ROOM_FOR_NAME))
    }
}

impl Painter<'_, '_> {
    /// The tint of a selected or hovered row, and its bar.
    pub fn background(&self, drawing: &mut Drawing, row: &Row, rects: RowRects, is_hovered: bool) {
        let (RowRects { whole, name }, accent) = (rects, self.colours.accent);
        if row.is_selected || is_hovered {
            drawing.rounded(whole, 3.0, accent.gamma_multiply(if row.is_selected { 0.28 } else { 0.1 }));
        }
        let Some(share) = bar_length(row.share) else { return };
        match self.table.bars {
            Bars::UnderRow => {
                let corner = pos2(rects.start(row.depth), whole.bottom() - 2.5);
                let bar = Rect::from_min_size(corner, vec2((whole.right() - PADDING - corner.x) * share, 2.0));
                drawing.fill(bar, row.swatch.unwrap_or(accent).gamma_multiply(0.7));
            }
            Bars::BehindName => {
                let bar = name.with_max_x(name.left() + name.width() * share).shrink2(vec2(0.0, 2.0));
                drawing.rounded(bar, 2.0, accent.gamma_multiply(0.16));
            }
            Bars::BehindFirstCell => {}
        }
    }

    pub fn name(&self, drawing: &mut Drawing, row: &Row, rects: RowRects) {
        let has_arrow = self.table.is_tree || row.is_open.is_some();
        let mut left = rects.start(row.depth) + if has_arrow { ICON_ROOM } else { 0.0 };
        let y = self.text_y(rects.name);
        if let Some(colour) = row.swatch {
            drawing.rounded(Rect::from_center_size(pos2(left + 4.0, y), vec2(ICON_SIZE, ICON_SIZE)), 2.0, colour);
            left += ICON_ROOM;
        }
        let right = rects.name.right() - PADDING;
        let (x, align) = if self.table.names.align == Align::Max { (right, Align::Max) } else { (left, Align::Min) };
        self.text(drawing, [x, y], align, self.fitted(&row.name, right - left), row.ink);
    }

    /// Draws the row's cell in a column, and returns it.
    pub fn cell(&self, drawing: &mut Drawing, row: &Row, column: usize, rect: Rect) -> Cell {
        let (cell, align) = ((row.cell)(column), self.table.columns[column].align);
        let has_rows_bar = column == 0 && self.table.bars == Bars::BehindFirstCell;
        if let Some(share) = bar_length(cell.share).or(bar_length(row.share).filter(|_| has_rows_bar)) {
            let room = rect.shrink2(vec2(2.0, 1.0));
            let bar = room.with_min_x(room.right() - room.width() * share);
            drawing.rounded(bar, 2.0, self.colours.accent.gamma_multiply(0.25));
        }
        let (chart, count) = (rect.shrink2(vec2(PADDING, 2.5)), cell.bars.len() as f32);
        for (&[least, most], place) in cell.bars.iter().zip(0_u8..) {
            let width = (chart.width() / count).min(10.0);
            let left = chart.left() + f32::from(place) * width;
            let bar = |share: f32| {
                Rect::from_x_y_ranges(
                    left..=left + (width - 1.0).max(1.0),
                    chart.bottom() - share * chart.height()..=chart.bottom(),
                )
            };
            drawing.fill(bar(0.0).with_max_y(chart.bottom() + 1.0), self.colours.line);
            drawing.fill(bar(most), self.colours.accent.gamma_multiply(0.4));
            drawing.fill(bar(least), self.colours.accent);
        }
        // A number is never shortened, since it would read as another.
        let text =
            if align == Align::Max { cell.text.clone() } else { self.fitted(&cell.text, rect.width() - PADDING) };
        self.text(drawing, [text_x(rect, align), self.text_y(rect)], align, text, cell.ink);
        cell
    }

    pub fn heading(&self, drawing: &mut Drawing, column: &Column, rect: Rect, ink: Ink) {
        if let Some(colour) = column.colour {
            drawing.rounded(rect.shrink2(vec2(4.0, 0.0)).with_min_y(rect.bottom() - 3.0), 2.0, colour);
        }
        let mut y = rect.center().y - (column.heading.lines().count() as f32 - 1.0) * HEADING_LINE_HEIGHT / 2.0;
        for line in column.heading.lines() {
            let text = self.fitted(line, rect.width() - PADDING);
            self.text(drawing, [text_x(rect, column.align), y], column.align, text, ink);
            y += HEADING_LINE_HEIGHT;
        }
    }

    /// A bar under the row lifts the text a little.
    fn text_y(&self, rect: Rect) -> f32 {
        rect.center().y - if self.table.bars == Bars::UnderRow { 1.0 } else { 0.0 }
    }

    fn text(&self, drawing: &mut Drawing, at: [f32; 2], align: Align, text: String, ink: Ink) {
        let colour: Color32 = match ink {
            Ink::Plain => self.colours.text,
            Ink::Weak => self.colours.weak_text,
            Ink::Marked => self.colours.mark,
        };
        drawing.sized_text(at.into(), Align2([align, Align::Center]), text, self.text_size, colour);
    }

    /// A call path that is too long loses its start, since paths differ at their ends. Any other text loses its middle.
    fn fitted(&self, text: &str, width: f32) -> String {
        let (count, is_path) = (text.chars().count(), text.contains("->"));
        let with_room = |room: usize| match count - room {
            excess @ 1.. if is_path => "…".chars().chain(text.chars().skip(excess + 1)).collect(),
            _ => units::without_middle(text, room),
        };
        let most = count.min((width / NARROW_LETTER) as usize);
        (count.min(4)..=most).rev().map(with_room).find(|it| self.width_of(it) <= width).unwrap_or_default()
    }

    fn width_of(&self, text: &str) -> f32 {
        let Some(context) = &self.context else { return text_width(text) };
        let font = FontId::proportional(self.text_size);
        context.fonts_mut(|fonts| text.chars().map(|letter| fonts.glyph_width(&font, letter)).sum())
    }
}

fn text_x(cell: Rect, align: Align) -> f32 {
    if align == Align::Max { cell.right() - PADDING } else { cell.left() + PADDING }
}

/// A share of nothing is NaN, and has no bar.
fn bar_length(share: f64) -> Option<f32> {
    (share > 0.0).then_some(share.min(1.0) as f32)
}
