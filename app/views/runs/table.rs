//! A table of names and values under explained headings. Only the rows in sight are made.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Color32, FontId, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::drawing::LETTER_WIDTH;
use crate::drawing::theme::Colours;

const ROW_HEIGHT: f32 = 20.0;
const PADDING: f32 = 6.0;
const SWATCH_ROOM: f32 = 14.0;
const LEAST_NAME_WIDTH: f32 = 110.0;

pub struct Column {
    pub title: String,
    pub about: &'static str,
    /// The first column, of names, takes what the others leave.
    pub width: f32,
    pub align: Align,
}

impl Column {
    pub fn left(title: impl Into<String>, width: f32, about: &'static str) -> Self {
        Self { title: title.into(), about, width, align: Align::Min }
    }

    pub fn right(title: impl Into<String>, width: f32, about: &'static str) -> Self {
        Self { align: Align::Max, ..Self::left(title, width, about) }
    }
}

pub struct Row<const N: usize> {
    /// Each with whether it stands out.
    pub cells: [(String, bool); N],
    pub swatch: Option<Color32>,
    /// The length of a bar behind the name, from 0 to 1.
    pub share: f64,
    pub is_selected: bool,
}

/// Returns the place of the row that was clicked.
pub fn show<const N: usize>(
    ui: &mut Ui,
    columns: &[Column; N],
    count: usize,
    row: impl Fn(usize) -> Row<N>,
) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let colours = Colours::of(ui.visuals());
    let (header, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT + 4.0), Sense::hover());
    for (place, (column, cell)) in columns.iter().zip(cells(header, columns)).enumerate() {
        paint(ui, cell, &column.title, column.align, colours.weak_text);
        let heading = ui.interact(cell, ui.scope_id().with(("heading", place)), Sense::hover());
        heading.on_hover_text(column.about).widget_info(|| WidgetInfo::labeled(Role::Label, true, &column.title));
    }
    ui.painter().hline(header.x_range(), header.bottom() - 1.0, (1.0, colours.line));
    let rows = |ui: &mut Ui, places: std::ops::Range<usize>| {
        places.fold(None, |clicked, place| show_row(ui, columns, &row(place)).clicked().then_some(place).or(clicked))
    };
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, count, rows).inner
}

fn show_row<const N: usize>(ui: &mut Ui, columns: &[Column; N], row: &Row<N>) -> Response {
    let colours = Colours::of(ui.visuals());
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let filled =
        || columns.iter().zip(&row.cells).map(|(column, cell)| (column, &*cell.0)).filter(|it| !it.1.is_empty());
    let spoken = || filled().map(|(_, text)| text).collect::<Vec<_>>().join("; ");
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, row.is_selected, spoken()));
    if row.is_selected || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 3.0, colours.accent.gamma_multiply(if row.is_selected { 0.28 } else { 0.1 }));
    }
    for (place, mut cell) in cells(rect, columns).enumerate() {
        if place == 0 {
            let bar = cell.with_max_x(cell.left() + cell.width() * row.share.clamp(0.0, 1.0) as f32);
            ui.painter().rect_filled(bar.shrink2(vec2(0.0, 2.0)), 2.0, colours.accent.gamma_multiply(0.16));
            if let Some(colour) = row.swatch {
                let square = Rect::from_center_size(cell.left_center() + vec2(10.0, 0.0), vec2(9.0, 9.0));
                ui.painter().rect_filled(square, 2.0, colour);
            }
            cell.min.x += SWATCH_ROOM;
        }
        let (text, stands_out) = &row.cells[place];
        paint(ui, cell, text, columns[place].align, if *stands_out { colours.mark } else { colours.text });
    }
    response.on_hover_ui(|ui| {
        ui.set_max_width(480.0);
        filled().for_each(|(column, text)| drop(ui.label(format!("{}: {text}", column.title))));
    })
}

/// In a narrow table, all columns shrink before the names vanish.
fn cells(row: Rect, columns: &[Column]) -> impl Iterator<Item = Rect> {
    let fixed: f32 = columns.iter().skip(1).map(|column| column.width).sum();
    let scale = (row.width() / (fixed + LEAST_NAME_WIDTH)).min(1.0);
    let widths =
        [row.width() - fixed * scale].into_iter().chain(columns.iter().skip(1).map(move |it| it.width * scale));
    widths.scan(row.left(), move |left, width| {
        *left += width;
        Some(row.with_min_x(*left - width).with_max_x(*left))
    })
}

fn paint(ui: &Ui, cell: Rect, text: &str, align: Align, colour: Color32) {
    let cell = cell.shrink2(vec2(PADDING, 0.0));
    let mut job =
        LayoutJob::simple_singleline(end_of_call_path(text, cell.width()), FontId::proportional(12.0), colour);
    job.wrap = TextWrapping::truncate_at_width(cell.width().max(0.0));
    let galley = ui.painter().layout_job(job);
    let left = cell.left() + (cell.width() - galley.size().x) * align.to_factor();
    ui.painter().galley(pos2(left, cell.center().y - galley.size().y / 2.0), galley, colour);
}

/// A call path that is too long loses its start, since paths differ at their ends.
fn end_of_call_path(text: &str, width: f32) -> String {
    let excess = text.chars().count().saturating_sub((width / LETTER_WIDTH) as usize);
    if excess > 0 && text.contains("->") {
        "…".chars().chain(text.chars().skip(excess + 1)).collect()
    } else {
        text.to_owned()
    }
}
