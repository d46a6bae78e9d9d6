//! The function summary and the call tree.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use egui::{Align2, Button, FontId, Rect, Role, Sense, TextEdit, Ui, WidgetInfo, vec2};
use egui_table::{CellInfo, Column, HeaderCellInfo, HeaderRow, Table, TableDelegate};
use trace_core::model::{Level, Outline};
use trace_core::query::{CallTree, CallTreeQuery, FunctionTime, Highlight};
use trace_core::signal::Signal;

use super::{Scene, show_placeholder};
use crate::command::{Action, Command};
use crate::drawing::shortened;
use crate::drawing::{palette, theme, units};
use crate::jobs::worker::Slot;
use crate::views::widgets::{TABLE_ROW_HEIGHT, cell_bar, choice, key_text, named, text_cell, toolbar};
use crate::workspace::{CallsView, Pick, ViewId, ViewKind};

const INDENT: f32 = 12.0;
const NUMBER_WIDTH: f32 = 70.0;
const LEAST_NUMBER_WIDTH: f32 = 58.0;
const LEAST_NAME_WIDTH: f32 = 130.0;
const SCROLL_BAR_ROOM: f32 = 12.0;

pub const COLUMNS: [(&str, &str); 6] = [
    ("Exclusive", "The time in the function itself, over all threads"),
    ("Inclusive", "That, and the time in the functions that it calls"),
    ("Visits", "How many calls reach into the time in sight"),
    ("Least", "The inclusive time of the rank that has the least"),
    ("Mean", "The inclusive time for each rank"),
    ("Most", "The inclusive time of the rank that has the most. Far above the mean, the ranks are out of balance"),
];

#[derive(Default)]
pub struct CallsPane {
    tree: Slot<CallTreeQuery>,
    /// The paths that the user has folded, by a hash of their functions, so that they stay so during a zoom.
    folded: HashSet<u64>,
}

struct Line<'a> {
    time: &'a FunctionTime,
    depth: u32,
    /// Set if it has paths beneath it.
    path: Option<u64>,
}

impl CallsPane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &CallsView, scene: &mut Scene) {
        let mut edited = view.clone();
        toolbar(ui, |ui| options(ui, &mut edited, scene));
        if edited != *view {
            scene.commands.push(Command::Edit(id, ViewKind::Calls(edited)));
        }
        let Some(answered) = self.tree.ask(scene.worker, CallTreeQuery(scene.viewport(id).time)) else {
            return show_placeholder(ui, ui.available_rect_before_wrap(), self.tree.error());
        };
        let wanted = view.filter.trim().to_lowercase();
        let lines = if view.as_tree && wanted.is_empty() {
            self.unfolded_lines(&answered.answer)
        } else {
            let matching = answered.answer.functions.iter().filter(|time| time.name.to_lowercase().contains(&wanted));
            matching.map(|time| Line { time, depth: 0, path: None }).collect()
        };
        let most_ns = lines.iter().map(|line| line.time.inclusive_ns).max().unwrap_or(0).max(1) as f64;
        if lines.is_empty() {
            let why =
                if wanted.is_empty() { "No function runs in this range" } else { "No function here has that name" };
            return drop(ui.centered_and_justified(|ui| ui.weak(why)));
        }
        // The numbers and then the names close ranks, before the table has to scroll sideways.
        let (room, columns) = (ui.available_width() - SCROLL_BAR_ROOM, COLUMNS.len() as f32);
        let number_width = ((room - 190.0) / columns).floor().clamp(LEAST_NUMBER_WIDTH, NUMBER_WIDTH);
        let name_width = (room - number_width * columns).max(LEAST_NAME_WIDTH);
        let widths = [name_width].into_iter().chain(COLUMNS.map(|_| number_width));
        Table::new()
            .num_rows(lines.len() as u64)
            .columns(widths.map(|width| Column::new(width).range(width..=width).resizable(false)).collect::<Vec<_>>())
            .num_sticky_cols(1)
            .headers([HeaderRow::new(TABLE_ROW_HEIGHT)])
            .show(ui, &mut Cells { lines: &lines, most_ns, is_tree: view.as_tree, folded: &mut self.folded, scene });
    }

    fn unfolded_lines<'a>(&self, tree: &'a CallTree) -> Vec<Line<'a>> {
        let (mut lines, mut hashes, mut hidden_below) = (Vec::new(), Vec::new(), u32::MAX);
        for (place, path) in tree.paths.iter().enumerate() {
            if path.depth > hidden_below {
                continue;
            }
            hashes.truncate(path.depth as usize);
            let hash =
                BuildHasherDefault::<DefaultHasher>::default().hash_one((hashes.last(), path.time.value.to_bits()));
            hashes.push(hash);
            hidden_below = if self.folded.contains(&hash) { path.depth } else { u32::MAX };
            let has_children = tree.paths.get(place + 1).is_some_and(|next| next.depth > path.depth);
            lines.push(Line { time: &path.time, depth: path.depth, path: has_children.then_some(hash) });
        }
        lines
    }
}

fn options(ui: &mut Ui, view: &mut CallsView, scene: &mut Scene) {
    choice(
        ui,
        &mut view.as_tree,
        &[(false, "Summary", "A line for each function"), (true, "Tree", "A line for each call path")],
    );
    named(
        ui.add(TextEdit::singleline(&mut view.filter).hint_text("Find a function").desired_width(120.0)),
        "Find a function",
    );
    let has_function = scene.workspace.picked_function().is_some();
    for (action, label) in
        [(Action::PreviousCall, "Previous"), (Action::NextCall, "Next"), (Action::LongestCall, "Longest")]
    {
        let button = ui.add_enabled(has_function, Button::new(label)).on_disabled_hover_text("Click a function first");
        if button.on_hover_text(format!("{} ({})", action.info().about, key_text(ui, action))).clicked() {
            scene.commands.push(action.into());
        }
    }
}

/// A function's text in one of the [`COLUMNS`], and the length of its bar.
pub fn cell(time: &FunctionTime, column: usize, most_ns: f64, outline: &Outline) -> (String, f64) {
    let mean = time.inclusive_ns / u64::from(outline.hierarchy.rows(Level::Task).max(1));
    let number = [time.exclusive_ns, time.inclusive_ns, time.calls, time.least_ns, mean, time.most_ns][column];
    let text = if COLUMNS[column].0 == "Visits" { units::count(number) } else { units::duration(number as f64) };
    (text, if column < 2 { number as f64 / most_ns } else { 0.0 })
}

struct Cells<'a, 'b> {
    lines: &'a [Line<'a>],
    most_ns: f64,
    is_tree: bool,
    folded: &'a mut HashSet<u64>,
    scene: &'a mut Scene<'b>,
}

impl TableDelegate for Cells<'_, '_> {
    fn default_row_height(&self) -> f32 {
        TABLE_ROW_HEIGHT
    }

    fn header_cell_ui(&mut self, ui: &mut Ui, cell: &HeaderCellInfo) {
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.scene.colours.panel);
        if let Some((name, about)) = cell.col_range.start.checked_sub(1).map(|column| COLUMNS[column]) {
            text_cell(ui, name, name).on_hover_text(about);
        }
    }

    fn cell_ui(&mut self, ui: &mut Ui, cell: &CellInfo) {
        let Some(line) = self.lines.get(cell.row_nr as usize) else { return };
        let time = line.time;
        if self.scene.workspace.picked_function() == Some(time.value) {
            ui.painter().rect_filled(ui.max_rect(), 0.0, self.scene.colours.accent.gamma_multiply(0.18));
        }
        let Some(column) = cell.col_nr.checked_sub(1) else { return self.name_cell(ui, line) };
        let (text, share) = self::cell(time, column, self.most_ns, self.scene.outline);
        if share > 0.0 {
            cell_bar(ui, share, self.scene.colours);
        }
        text_cell(ui, &text, &format!("{}, {}: {text}", time.name, COLUMNS[column].0));
    }
}

impl Cells<'_, '_> {
    fn name_cell(&mut self, ui: &mut Ui, line: &Line) {
        let (rect, time) = (ui.max_rect(), line.time);
        let indent = (line.depth as f32 * INDENT).min(rect.width() - 120.0);
        let handle = Rect::from_min_size(
            rect.min + vec2(2.0 + indent, 0.0),
            vec2(if self.is_tree { 14.0 } else { 4.0 }, rect.height()),
        );
        if let Some(path) = line.path {
            let response = ui.interact(handle, ui.scope_id().with("fold"), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Fold {}", time.name)));
            let icon = response.clone().with_new_rect(Rect::from_center_size(handle.center(), vec2(9.0, 9.0)));
            egui::collapsing_header::paint_default_icon(ui, f32::from(!self.folded.contains(&path)), &icon);
            if response.clicked() && !self.folded.remove(&path) {
                self.folded.insert(path);
            }
        }
        let label = rect.with_min_x(handle.right());
        let swatch = Rect::from_center_size(label.left_center() + vec2(6.0, 0.0), vec2(9.0, 9.0));
        ui.painter().rect_filled(swatch, 2.0, theme::colour(palette::of_name(&time.name)));
        let name = shortened(&time.name, label.width() - 14.0).unwrap_or_default();
        ui.painter().text(
            label.left_center() + vec2(15.0, 0.0),
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(12.0),
            self.scene.colours.text,
        );
        let response = ui.interact(label, ui.scope_id().with("name"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Cell, true, format!("Function {}", time.name)));
        if response
            .on_hover_text(format!(
                "{} ({})\nClick to highlight it, and to step through its calls",
                time.name,
                time.group.name()
            ))
            .clicked()
        {
            let highlight = Highlight::new(Signal::functions(), time.value, None);
            self.scene.commands.push(Command::Pick(Some(Pick::Value { highlight, name: time.name.clone() })));
        }
    }
}
