//! The MPI profile: a row for each process, a column for each call.

pub mod sheet;

use egui::{Checkbox, Response, Ui, vec2};
use egui_table::{CellInfo, HeaderCellInfo, HeaderRow, Table, TableDelegate};
use trace_core::model::Level;
use trace_core::query::{Highlight, ProfileQuery};
use trace_core::signal::Signal;

use self::sheet::{Column, Sheet};
use super::{Scene, show_placeholder};
use crate::command::Command;
use crate::drawing::rows::row_name;
use crate::drawing::text_width;
use crate::drawing::{theme, units};
use crate::jobs::worker::Slot;
use crate::views::widgets::{TABLE_ROW_HEIGHT, cell_bar, choice, text_cell, toolbar};
use crate::workspace::{Pick, ProfileView, Statistic, ViewId, ViewKind};

/// The rows below the ranks, each with what it is.
pub const SUMMARIES: [(&str, &str); 4] = [
    ("Average", "Over the ranks that make this call"),
    ("Maximum", "The greatest of the ranks"),
    ("Minimum", "The least of the ranks that make this call"),
    ("Avg / Max", "1 if the ranks are equal. For the time outside MPI, this is the load balance"),
];

#[derive(Default)]
pub struct ProfilePane {
    sheet: Slot<ProfileQuery, Sheet>,
}

impl ProfilePane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: ProfileView, scene: &mut Scene) {
        let mut edited = view;
        toolbar(ui, |ui| options(ui, &mut edited, scene.outline.has_call_sites()));
        if edited != view {
            scene.commands.push(Command::Edit(id, ViewKind::Profile(edited)));
        }
        let signal = view.signal();
        let Some(answered) = self.sheet.ask(scene.worker, ProfileQuery::new(signal, scene.viewport(id).time)) else {
            return show_placeholder(ui, ui.available_rect_before_wrap(), self.sheet.error());
        };
        let (sheet, signal) = (&answered.answer, &answered.query.signal);
        let width =
            |column: &Column| column.name().split(" at ").map(text_width).fold(50.0, f32::max).min(220.0) + 20.0;
        let widths = [92.0].into_iter().chain(sheet.columns.iter().map(width));
        let two_lines = sheet.columns.iter().any(|column| column.name().contains(" at "));
        Table::new()
            .num_rows((sheet.row_count() + SUMMARIES.len()) as u64)
            .columns(
                widths
                    .map(|width| egui_table::Column::new(width).range(width..=width).resizable(false))
                    .collect::<Vec<_>>(),
            )
            .num_sticky_cols(1)
            .headers([HeaderRow::new(if two_lines { 32.0 } else { 20.0 }), HeaderRow::new(TABLE_ROW_HEIGHT)])
            .show(ui, &mut Cells { sheet, signal, statistic: view.statistic, sorted: view.sorted, scene });
    }
}

fn options(ui: &mut Ui, view: &mut ProfileView, has_call_sites: bool) {
    let statistics = [
        (Statistic::Percentage, "% of time", "The share of the time in sight"),
        (Statistic::Time, "Time", "The time in the calls"),
        (Statistic::Count, "Calls", "How many calls reach into the time in sight"),
        (Statistic::Mean, "Mean", "The time for each call"),
    ];
    choice(ui, &mut view.statistic, &statistics);
    ui.separator();
    ui.add_enabled(has_call_sites, Checkbox::new(&mut view.by_call_site, "By call site"))
        .on_hover_text("A column for each line of the program that makes a call")
        .on_disabled_hover_text("The trace does not say where calls come from");
    ui.checkbox(&mut view.sorted, "Sort").on_hover_text("Put the ranks with the most time in MPI first");
}

struct Cells<'a, 'b> {
    sheet: &'a Sheet,
    signal: &'a Signal,
    statistic: Statistic,
    sorted: bool,
    scene: &'a mut Scene<'b>,
}

impl TableDelegate for Cells<'_, '_> {
    fn default_row_height(&self) -> f32 {
        TABLE_ROW_HEIGHT
    }

    /// The totals are a second header, so that they stay in sight.
    fn header_cell_ui(&mut self, ui: &mut Ui, cell: &HeaderCellInfo) {
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.scene.colours.panel);
        let column = cell.col_range.start.checked_sub(1).and_then(|place| self.sheet.columns.get(place));
        match (cell.row_nr, column) {
            (0, None) => {}
            (_, None) => drop(text_cell(ui, "All ranks", "All ranks")),
            (0, Some(column)) => {
                if let Some(category) = &column.category {
                    // A line under the name, in the call's colour.
                    let swatch = ui.max_rect().shrink2(vec2(4.0, 0.0)).with_min_y(ui.max_rect().bottom() - 3.0);
                    ui.painter().rect_filled(swatch, 2.0, theme::colour(self.scene.palette.colour(category)));
                }
                let response =
                    text_cell(ui, &column.name().replacen(" at ", "\n", 1), &format!("Column {}", column.name()));
                self.pick_on_click(ui, &response.on_hover_text(column.name()), column, None);
            }
            (_, Some(column)) => {
                let text = self.statistic.format(self.statistic.of(column.total));
                let response = text_cell(ui, &text, &format!("All ranks, {}: {text}", column.name()));
                self.pick_on_click(ui, &response, column, None);
            }
        }
    }

    fn cell_ui(&mut self, ui: &mut Ui, cell: &CellInfo) {
        let (sheet, outline) = (self.sheet, self.scene.outline);
        let column = cell.col_nr.checked_sub(1).and_then(|place| sheet.columns.get(place));
        let Some(row) = sheet.row(cell.row_nr as usize, self.sorted) else {
            return self.summary_cell(ui, cell.row_nr as usize - sheet.row_count(), column);
        };
        let name = row_name(outline, Level::Task, row.task);
        let Some(column) = column else {
            return drop(text_cell(ui, &name, &name).on_hover_text(outline.paraver_row_name(Level::Task, row.task)));
        };
        let amount = sheet.amount(row, column);
        if amount.count == 0.0 {
            return;
        }
        let value = self.statistic.of(amount);
        let most = |column: &Column| column.spreads[self.statistic as usize].most;
        cell_bar(ui, value / sheet.columns.iter().map(most).fold(f64::MIN_POSITIVE, f64::max), self.scene.colours);
        let text = self.statistic.format(value);
        let response = text_cell(ui, &text, &format!("{name}, {}: {text}", column.name())).on_hover_ui(|ui| {
            ui.strong(format!("{name}, {}", column.name()));
            ui.label(format!(
                "{} in {}",
                units::exact_time(amount.time_ns as i64),
                units::counted(amount.count as u64, "call")
            ));
        });
        self.pick_on_click(ui, &response, column, Some(row.task));
    }
}

impl Cells<'_, '_> {
    fn summary_cell(&self, ui: &mut Ui, summary: usize, column: Option<&Column>) {
        let Some(&(name, about)) = SUMMARIES.get(summary) else { return };
        ui.painter().rect_filled(ui.max_rect(), 0.0, self.scene.colours.panel);
        let text = column.map_or(name.to_owned(), |column| column.summary(self.statistic, summary));
        text_cell(ui, &text, &format!("{name}, {}: {text}", column.map_or("", Column::name))).on_hover_text(about);
    }

    fn pick_on_click(&mut self, ui: &Ui, response: &Response, column: &Column, task: Option<u32>) {
        let Some(value) = column.category.as_ref().and_then(|category| category.value) else { return };
        let outline = self.scene.outline;
        let highlight =
            Highlight::new(self.signal.clone(), value, task.map(|task| outline.hierarchy.children(Level::Task, task)));
        let is_picked =
            matches!(&self.scene.workspace.pick, Some(Pick::Value { highlight: picked, .. }) if *picked == highlight);
        if is_picked || response.hovered() {
            let stroke = (if is_picked { 2.0 } else { 1.0 }, self.scene.colours.accent);
            ui.painter().rect_stroke(response.rect, 2.0, stroke, egui::StrokeKind::Inside);
        }
        if response.clicked() {
            let place = task.map_or(String::new(), |task| format!(" on {}", row_name(outline, Level::Task, task)));
            self.scene
                .commands
                .push(Command::Pick(Some(Pick::Value { highlight, name: format!("{}{place}", column.name()) })));
        }
    }
}
