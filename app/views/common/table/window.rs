//! A table in the window, where it scrolls and takes clicks.

use egui::emath::GuiRounding;
use egui::{Align, Rangef, Rect, Response, Role, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use super::model::{Ink, Row, Table};
use super::paint::{ICON_SIZE, INDENT, Painter, RowRects};
use crate::drawing::Drawing;
use crate::drawing::theme::Colours;

pub const ROW_HEIGHT: f32 = 18.0;

/// What the user did to a table. Rows and columns count from 0, without the headings and the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// On a row or, in a sheet, on its name.
    Click(usize),
    DoubleClick(usize),
    Fold(usize),
    /// In a sheet. Without a row, it is the column's heading or its total.
    Cell {
        row: Option<usize>,
        column: usize,
    },
}

impl Touch {
    /// The row that was clicked, once or twice.
    pub fn clicked_row(self) -> Option<usize> {
        if let Self::Click(row) | Self::DoubleClick(row) = self { Some(row) } else { None }
    }
}

impl Table<'_> {
    /// `salt` tells it from other tables in the same place.
    pub fn show(&self, ui: &mut Ui, salt: &str) -> Option<Touch> {
        self.show_with_menu(ui, salt, |_, _| {})
    }

    /// `menu` gets each row in sight with its response, to which it can add a context menu.
    pub fn show_with_menu(&self, ui: &mut Ui, salt: &str, mut menu: impl FnMut(usize, &Response)) -> Option<Touch> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let heading_height = match (self.has_headings, self.has_headings_of_two_lines()) {
            (false, _) => 0.0,
            (true, false) if self.columns.iter().any(|column| column.colour.is_some()) => 20.0,
            (true, false) => ROW_HEIGHT,
            (true, true) => 32.0,
        };
        let head_height = heading_height + self.total.as_ref().map_or(0.0, |_| ROW_HEIGHT);
        let (_, head) = ui.allocate_space(vec2(ui.available_width(), head_height));
        let mut scroll = ScrollArea::both().id_salt(salt).auto_shrink(false);
        if let Some(place) = self.reveals {
            let at = vec2((self.row)(place).depth as f32 * INDENT, place as f32 * ROW_HEIGHT);
            scroll = scroll.scroll_offset((at - ui.available_size() * vec2(0.25, 0.5)).max(vec2(0.0, 0.0)));
        }
        let scrolled = scroll.show_viewport(ui, |ui, viewport| {
            let (origin, all) = (ui.max_rect().min, self.count + self.summaries.len());
            let mut shown = Shown::new(self, ui, origin.x + viewport.left(), viewport);
            ui.set_min_size(vec2(shown.full_width, all as f32 * ROW_HEIGHT));
            for place in (viewport.top() / ROW_HEIGHT) as usize..all.min((viewport.bottom() / ROW_HEIGHT) as usize + 1)
            {
                let top = origin.y + place as f32 * ROW_HEIGHT;
                let y = Rangef::new(top, top + ROW_HEIGHT);
                match place.checked_sub(self.count) {
                    None => menu(place, &shown.row(ui, &(self.row)(place), Line::Row(place), y)),
                    Some(summary) => _ = shown.row(ui, &self.summaries[summary], Line::Summary(summary), y),
                }
            }
            shown
        });
        let (mut shown, (headings, total)) = (scrolled.inner, head.split_top_bottom_at_y(head.top() + heading_height));
        if self.has_headings {
            shown.headings(ui, headings.y_range());
        }
        self.total.iter().for_each(|row| _ = shown.row(ui, row, Line::Total, total.y_range()));
        shown.touch
    }

    /// Of the names and of each column, within `room` if they can shrink that far.
    fn widths(&self, room: f32) -> (f32, Vec<f32>) {
        let wanted: f32 = self.columns.iter().map(|column| column.width).sum();
        let least: f32 = self.columns.iter().map(|column| column.least_width).sum();
        let kept = ((room - self.names.width - least) / (wanted - least).max(1.0)).clamp(0.0, 1.0);
        let widths: Vec<f32> = self.columns.iter().map(|it| egui::lerp(it.least_width..=it.width, kept)).collect();
        let names = match self.names.align {
            Align::Max => self.names.width,
            _ => (room - widths.iter().sum::<f32>()).max(self.names.least_width),
        };
        (names, widths)
    }
}

#[derive(Clone, Copy, Debug, Hash)]
enum Line {
    Row(usize),
    Total,
    Summary(usize),
}

/// A table during one frame: where its columns are, and what the user has done to it.
struct Shown<'a, 'rows> {
    table: &'a Table<'rows>,
    painter: Painter<'a, 'rows>,
    full_width: f32,
    /// All of the names, also what is scrolled away.
    names: Rangef,
    /// The parts of the table's width that show names and cells.
    names_in_sight: Rangef,
    cells_in_sight: Rangef,
    /// The columns in sight, each with its place.
    columns: Vec<(usize, Rangef)>,
    touch: Option<Touch>,
}

impl<'a, 'rows> Shown<'a, 'rows> {
    /// `viewport` is the part of the table that is in sight, whose left edge is at `left` in the window.
    fn new(table: &'a Table<'rows>, ui: &Ui, left: f32, viewport: Rect) -> Self {
        let (left, room, scrolled) = (left.round_ui(), viewport.width().round_ui(), viewport.left());
        let (names_width, widths) = table.widths(room);
        let cells_width: f32 = widths.iter().sum();
        let full_width = names_width + cells_width;
        let (names_left, divide, mut x) = if table.is_sheet {
            (left, left + names_width, left + names_width - scrolled)
        } else {
            let divide = left + names_width.min(room - cells_width);
            (left - scrolled, divide, divide)
        };
        let cells_in_sight = Rangef::new(divide, (left + room).min(x + cells_width));
        let place = |width: &f32| {
            x += width;
            Rangef::new(x - width, x)
        };
        let columns = widths.iter().map(place).enumerate().filter(|(_, x)| x.max > divide && x.min < left + room);
        Self {
            table,
            painter: Painter {
                table,
                colours: Colours::of(ui.visuals()),
                text_size: 12.0,
                context: Some(ui.ctx().clone()),
            },
            // A rounding error must not bring a scroll bar.
            full_width: full_width.floor(),
            names: Rangef::new(names_left, names_left + names_width),
            names_in_sight: Rangef::new(left, divide),
            cells_in_sight,
            columns: columns.collect(),
            touch: None,
        }
    }

    fn whole(&self, y: Rangef) -> Rect {
        Rect::from_x_y_ranges(self.names_in_sight.min..=self.cells_in_sight.max, y)
    }

    fn headings(&mut self, ui: &Ui, y: Rangef) {
        let (mut drawing, table) = (Drawing::default(), self.table);
        let [names, cells] = [self.names_in_sight, self.cells_in_sight].map(|x| Rect::from_x_y_ranges(x, y));
        drawing.fill(self.whole(y), self.painter.colours.panel);
        self.painter.heading(&mut drawing, &table.names, names, Ink::Weak);
        drawing.paint(ui.painter());
        if !table.names.about.is_empty() {
            widget(ui, names, "names", Role::Label, &table.names.title).on_hover_text(&table.names.about);
        }
        for &(place, x) in &self.columns {
            let (column, rect, mut drawing) = (&table.columns[place], Rect::from_x_y_ranges(x, y), Drawing::default());
            self.painter.heading(&mut drawing, column, rect, Ink::Plain);
            drawing.paint(&ui.painter_at(cells));
            let spoken = format!("Column {}", column.title);
            let response = widget(ui, rect.intersect(cells), ("heading", place), Role::Cell, &spoken);
            self.outline(ui, &response, column.is_selected);
            let about = if column.about.is_empty() { &column.title } else { &column.about };
            if response.on_hover_text(about).clicked() && table.is_sheet {
                self.touch = Some(Touch::Cell { row: None, column: place });
            }
        }
    }

    /// Returns the response of the row or, in a sheet, of its name.
    fn row(&mut self, ui: &mut Ui, row: &Row, line: Line, y: Rangef) -> Response {
        let rects = RowRects { whole: self.whole(y), name: Rect::from_x_y_ranges(self.names, y) };
        let name_in_sight = Rect::from_x_y_ranges(self.names_in_sight, y);
        let response = if self.table.is_sheet {
            let spoken = format!("{} {}", self.table.names.title, row.name);
            widget(ui, name_in_sight, line, Role::Cell, spoken.trim_start())
        } else {
            let response = ui.interact(rects.whole, ui.scope_id().with(line), Sense::click());
            let spoken = || format!("{}: {}", row.name, self.texts(row).map(|it| it.1).collect::<Vec<_>>().join(", "));
            response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, row.is_selected, spoken()));
            response
        };
        let (mut drawing, is_hovered) = (Drawing::default(), response.hovered() || response.has_focus());
        if !matches!(line, Line::Row(_)) {
            drawing.fill(rects.whole, self.painter.colours.panel);
        }
        self.painter.background(&mut drawing, row, rects, is_hovered && !self.table.is_sheet);
        drawing.clipped(name_in_sight.expand2(vec2(2.0, 0.0)), |drawing| self.painter.name(drawing, row, rects));
        drawing.paint(ui.painter());
        self.cells(ui, row, line, y);

        let response = response.on_hover_ui(|ui| self.tooltip(ui, row));
        let Line::Row(place) = line else { return response };
        if row.is_open.is_some_and(|is_open| self.arrow(ui, row, rects, is_open, &response)) {
            self.touch = Some(Touch::Fold(place));
        } else if response.double_clicked() {
            self.touch = Some(Touch::DoubleClick(place));
        } else if response.clicked() {
            self.touch = Some(Touch::Click(place));
        }
        response
    }

    fn cells(&mut self, ui: &Ui, row: &Row, line: Line, y: Rangef) {
        let in_sight = Rect::from_x_y_ranges(self.cells_in_sight, y);
        // In a list, a long number may reach into the room of the name.
        let painter = ui.painter_at(if self.table.is_sheet { in_sight } else { self.whole(y) });
        for &(column, x) in &self.columns {
            let (rect, mut drawing) = (Rect::from_x_y_ranges(x, y), Drawing::default());
            let cell = self.painter.cell(&mut drawing, row, column, rect);
            drawing.paint(&painter);
            if !self.table.is_sheet || cell.text.is_empty() && cell.bars.is_empty() {
                continue;
            }
            let name = format!("{}, {}", row.name, self.table.columns[column].title);
            let spoken = format!("{name}: {}", cell.text);
            let response = widget(ui, rect.intersect(in_sight), (line, column), Role::Cell, &spoken);
            self.outline(ui, &response, cell.is_selected);
            match line {
                Line::Row(row) if response.clicked() => self.touch = Some(Touch::Cell { row: Some(row), column }),
                Line::Total if response.clicked() => self.touch = Some(Touch::Cell { row: None, column }),
                _ => {}
            }
            if !cell.about.is_empty() {
                response.on_hover_ui(|ui| {
                    ui.strong(name);
                    ui.label(cell.about);
                });
            }
        }
    }

    /// The arrow that folds a row. Returns whether it is clicked.
    fn arrow(&self, ui: &mut Ui, row: &Row, rects: RowRects, is_open: bool, of_row: &Response) -> bool {
        let centre = pos2(rects.start(row.depth) + 4.0, rects.whole.center().y);
        if !self.names_in_sight.contains(centre.x) {
            return false;
        }
        let rect = Rect::from_center_size(centre, vec2(14.0, ROW_HEIGHT));
        let handle = ui.interact(rect, of_row.id.with("fold"), Sense::click());
        let verb = if is_open { "Collapse" } else { "Expand" };
        handle.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", row.name)));
        let icon = handle.clone().with_new_rect(Rect::from_center_size(centre, vec2(ICON_SIZE, ICON_SIZE)));
        egui::collapsing_header::paint_default_icon(ui, f32::from(is_open), &icon);
        handle.clicked()
    }

    fn outline(&self, ui: &Ui, cell: &Response, is_selected: Option<bool>) {
        if let Some(is_selected) = is_selected.filter(|&is_selected| is_selected || cell.hovered()) {
            let stroke = (if is_selected { 2.0 } else { 1.0 }, self.painter.colours.accent);
            ui.painter().rect_stroke(cell.rect, 2.0, stroke, StrokeKind::Inside);
        }
    }

    /// The row's texts that are not empty, each with its column's title.
    fn texts(&self, row: &Row) -> impl Iterator<Item = (&str, String)> {
        let all = self.table.columns.iter().enumerate().map(|(place, column)| (&*column.title, (row.cell)(place).text));
        all.filter(|(_, text)| !text.is_empty())
    }

    fn tooltip(&self, ui: &mut Ui, row: &Row) {
        ui.set_max_width(420.0);
        ui.strong(&row.name);
        // These cells may be shortened, and have no tooltips of their own.
        if self.table.has_headings && !self.table.is_sheet {
            self.texts(row).for_each(|(title, text)| _ = ui.label(format!("{title}: {text}")));
        }
        if !row.about.is_empty() {
            ui.label(&row.about);
        }
    }
}

/// Takes clicks but not the keyboard's focus, since there can be thousands. `spoken` is what a screen reader says.
fn widget(ui: &Ui, rect: Rect, salt: impl egui::AsIdSalt, role: Role, spoken: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(salt), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(role, true, spoken));
    response
}
