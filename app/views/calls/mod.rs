//! The function summary and the call tree.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use egui::{Align2, Button, FontId, Rect, Role, Sense, TextEdit, Ui, WidgetInfo, vec2};
use egui_table::{CellInfo, Column, HeaderCellInfo, HeaderRow, Table, TableDelegate};
use serde::{Deserialize, Serialize};
use trace_core::cfg::Config;
use trace_core::model::{Level, Outline};
use trace_core::query::{CallTree, CallTreeQuery, FunctionTime, Highlight};
use trace_core::signal::{Filter, Signal, ThreadFunction};

use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::figure_table;
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::{Pane, View};
use super::common::widgets::{TABLE_ROW_HEIGHT, cell_bar, choice, key_text, named, text_cell, toolbar};
use super::timeline::{Paint, TimelineView};
use crate::command::{Action, Command};
use crate::drawing::{palette, shortened, theme, units};
use crate::jobs::worker::Slot;
use crate::workspace::saved::is_default;
use crate::workspace::{Options, Pick, ViewId};

const INDENT: f32 = 12.0;
const NUMBER_WIDTH: f32 = 70.0;
const LEAST_NUMBER_WIDTH: f32 = 58.0;
const LEAST_NAME_WIDTH: f32 = 130.0;
const SCROLL_BAR_ROOM: f32 = 12.0;

const COLUMNS: [(&str, &str); 6] = [
    ("Exclusive", "The time in the function itself, over all threads"),
    ("Inclusive", "That, and the time in the functions that it calls"),
    ("Visits", "How many calls reach into the time in sight"),
    ("Least", "The inclusive time of the rank that has the least"),
    ("Mean", "The inclusive time for each rank"),
    ("Most", "The inclusive time of the rank that has the most. Far above the mean, the ranks are out of balance"),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallsView {
    #[serde(default, skip_serializing_if = "is_default")]
    pub as_tree: bool,
    /// Part of a function's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filter: String,
}

impl Options for CallsView {
    fn to_config(&self, _: &str) -> Result<Config, &'static str> {
        Err("Paraver has no call tree")
    }
}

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

impl Pane for CallsPane {}

impl View for CallsView {
    const NAME: &'static str = "calls";
    /// The timelines of functions are here too, so that the gallery lists them next to their tables.
    const PRESETS: &'static [Preset] = &[
        Preset {
            name: "functions",
            title: "Functions",
            about: "The innermost function that each thread is in. Click a row's name for its whole call stack",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| {
                TimelineView { arrows: true, ..TimelineView::new(Signal::functions(), Paint::Categories) }.into()
            },
        },
        Preset {
            name: "function-groups",
            title: "Function groups",
            about: "Whether each thread is in the application, MPI, OpenMP, the GPU or I/O",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| {
                let groups = Signal::thread(ThreadFunction::FunctionGroup, Filter::default());
                TimelineView::new(groups, Paint::Categories).into()
            },
        },
        Preset {
            name: "function-summary",
            title: "Function summary",
            about: "The time and visits of each function within the zoom, and how they differ between ranks",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| Self::default().into(),
        },
        Preset {
            name: "call-tree",
            title: "Call tree",
            about: "The same for each call path",
            section: Section::Gallery,
            lacks: lacks_functions,
            options: |_| Self { as_tree: true, ..Self::default() }.into(),
        },
    ];
    type Pane = CallsPane;

    fn show(&mut self, pane: &mut CallsPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        toolbar(ui, |ui| show_options(ui, self, scene));
        let tree = pane.fetch(&scene.sight(id))?;
        let lines = pane.lines(self, &tree.answer);
        let most_ns = lines.iter().map(|line| line.time.inclusive_ns).max().unwrap_or(0).max(1) as f64;
        if lines.is_empty() {
            let why = if self.filter.trim().is_empty() {
                "No function runs in this range"
            } else {
                "No function here has that name"
            };
            ui.centered_and_justified(|ui| ui.weak(why));
            return Ok(());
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
            .show(ui, &mut Cells { lines: &lines, most_ns, is_tree: self.as_tree, folded: &mut pane.folded, scene });
        Ok(())
    }

    fn figure(&self, pane: &mut CallsPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let tree = pane.fetch(sight)?;
        let times: Vec<_> = pane.lines(self, &tree.answer).iter().map(|line| (line.time, line.depth)).collect();
        let most_ns = times.iter().map(|(time, _)| time.inclusive_ns).max().unwrap_or(0).max(1) as f64;
        let line = |place: usize| {
            let (time, depth) = times[place];
            let cells = (0..COLUMNS.len()).map(|column| cell(time, column, most_ns, sight.outline));
            figure_table::Line {
                depth,
                swatch: Some(palette::of_name(&time.name)),
                ..figure_table::Line::new(&time.name, cells)
            }
        };
        let table = figure_table::Table::new("Function", &COLUMNS.map(|(name, _)| name));
        table.draw(&mut figure.drawing, figure.body, times.len(), line, figure.colours);
        Ok("least, mean and most: a rank's inclusive time".to_owned())
    }
}

fn lacks_functions(outline: &Outline) -> Option<&'static str> {
    (!outline.has_functions()).then_some("the trace has no MPI calls, OpenMP regions or instrumented functions")
}

impl CallsPane {
    fn fetch(&mut self, sight: &Sight) -> Fetched<Reply<CallTreeQuery>> {
        sight.asker.ask(&mut self.tree, CallTreeQuery(sight.range()))
    }

    /// A search lists the functions that match, also in the tree.
    fn lines<'a>(&self, view: &CallsView, tree: &'a CallTree) -> Vec<Line<'a>> {
        let wanted = view.filter.trim().to_lowercase();
        if view.as_tree && wanted.is_empty() {
            return self.unfolded_lines(tree);
        }
        let matching = tree.functions.iter().filter(|time| time.name.to_lowercase().contains(&wanted));
        matching.map(|time| Line { time, depth: 0, path: None }).collect()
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

fn show_options(ui: &mut Ui, view: &mut CallsView, scene: &mut Scene) {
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
fn cell(time: &FunctionTime, column: usize, most_ns: f64, outline: &Outline) -> (String, f64) {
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
