//! The MPI profile: a row for each process, a column for each call.

mod options;
pub mod sheet;

use egui::{Checkbox, Response, Ui, vec2};
use egui_table::{CellInfo, HeaderCellInfo, HeaderRow, Table, TableDelegate};
use trace_core::model::Level;
use trace_core::query::{Highlight, ProfileQuery};
use trace_core::signal::Signal;

use self::sheet::{Column, Sheet};
use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::figure_table;
use super::common::preset::{Preset, Section, lacks_mpi_calls};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::View;
use super::common::widgets::{TABLE_ROW_HEIGHT, cell_bar, choice, text_cell, toolbar};
use crate::command::Command;
use crate::drawing::rows::row_name;
use crate::drawing::{text_width, theme, units};
use crate::jobs::worker::Slot;
use crate::workspace::{Pick, ViewId};

pub use self::options::{ProfileView, Statistic};

/// The rows below the ranks, each with what it is.
pub const SUMMARIES: [(&str, &str); 4] = [
    ("Average", "Over the ranks that make this call"),
    ("Maximum", "The greatest of the ranks"),
    ("Minimum", "The least of the ranks that make this call"),
    ("Avg / Max", "1 if the ranks are equal. For the time outside MPI, this is the load balance"),
];

type SheetSlot = Slot<ProfileQuery, Sheet>;

impl ProfileView {
    fn fetch(self, slot: &mut SheetSlot, sight: &Sight) -> Fetched<Reply<ProfileQuery, Sheet>> {
        sight.asker.ask(slot, ProfileQuery::new(self.calls_signal(), sight.range()))
    }
}

impl View for ProfileView {
    const NAME: &'static str = "profile";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "profile",
        title: "MPI profile",
        about: "The time that each rank spends in each MPI call, within the zoom",
        section: Section::Main,
        lacks: lacks_mpi_calls,
        options: |_| Self { statistic: Statistic::Percentage, by_call_site: false, sorted: false }.into(),
    }];
    type Pane = SheetSlot;

    fn show(&mut self, slot: &mut SheetSlot, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        toolbar(ui, |ui| show_options(ui, self, scene.outline.has_call_sites()));
        let answered = self.fetch(slot, &scene.sight(id))?;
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
            .show(ui, &mut Cells { sheet, signal, statistic: self.statistic, sorted: self.sorted, scene });
        Ok(())
    }

    fn figure(&self, slot: &mut SheetSlot, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let sheet = &self.fetch(slot, sight)?.answer;
        let (statistic, palette, outline) = (self.statistic, sight.palette, sight.outline);
        let across = |name: &str, text: &dyn Fn(&Column) -> String| {
            figure_table::Line::new(name, sheet.columns.iter().map(|column| (text(column), 0.0)))
        };
        let mut totals = vec![across("All ranks", &|column| statistic.format(statistic.of(column.total)))];
        let summaries = SUMMARIES.iter().enumerate();
        totals.extend(summaries.map(|(place, (name, _))| across(name, &|column| column.summary(statistic, place))));
        let heading = |column: &Column| {
            (column.name().replacen(" at ", "\n", 1), column.category.as_ref().map(|it| palette.colour(it)))
        };
        let table = figure_table::Table {
            corner: String::new(),
            headings: sheet.columns.iter().map(heading).collect(),
            totals,
        };
        let most = sheet.columns.iter().map(|it| it.spreads[statistic as usize].most).fold(f64::MIN_POSITIVE, f64::max);
        let line = |place: usize| {
            let Some(row) = sheet.row(place, self.sorted) else { return figure_table::Line::default() };
            let cell = |column: &Column| {
                let value = Some(sheet.amount(row, column)).filter(|it| it.count > 0.0).map(|it| statistic.of(it));
                value.map(|value| (statistic.format(value), value / most)).unwrap_or_default()
            };
            figure_table::Line::new(row_name(outline, Level::Task, row.task), sheet.columns.iter().map(cell))
        };
        table.draw(&mut figure.drawing, figure.body, sheet.row_count(), line, figure.colours);
        let remark = match statistic {
            Statistic::Percentage => "share of the time",
            Statistic::Time => "time in the calls",
            Statistic::Count => "number of calls",
            Statistic::Mean => "mean time of a call",
        };
        Ok(remark.to_owned())
    }
}

fn show_options(ui: &mut Ui, view: &mut ProfileView, has_call_sites: bool) {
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
