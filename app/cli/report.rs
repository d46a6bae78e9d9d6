//! Prints a report as a table for people, or as JSON.

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;
use trace_core::text::one_line;

use crate::system::terminal;

#[derive(clap::Args, Default)]
pub struct Format {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Format {
    /// The table's first column is names, and the others are numbers.
    pub fn print<const N: usize>(
        &self,
        report: &impl Serialize,
        table: impl IntoIterator<Item = [String; N]>,
    ) -> Result<()> {
        let mut page = Page::default();
        page.table(table);
        self.print_page(report, page)
    }

    pub fn print_page(&self, report: &impl Serialize, page: Page) -> Result<()> {
        let text = if self.json { serde_json::to_string_pretty(report)? } else { page.parts.join("\n\n") };
        Ok(terminal::print(text)?)
    }
}

/// Tables and paragraphs, for people.
#[derive(Default)]
pub struct Page {
    parts: Vec<String>,
}

impl Page {
    /// The first column is names, and the others are numbers.
    pub fn table<R: IntoIterator<Item = String>>(&mut self, rows: impl IntoIterator<Item = R>) {
        self.parts.push(tabulate(rows));
    }

    pub fn paragraph<L: AsRef<str>>(&mut self, lines: impl IntoIterator<Item = L>) {
        self.parts.push(lines.into_iter().map(|line| one_line(line.as_ref())).collect::<Vec<_>>().join("\n"));
    }
}

fn tabulate<R: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = R>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| one_line(&cell)).collect::<Vec<_>>()));
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding(if place == 0 { (0, 0) } else { (3, 0) });
        column.set_cell_alignment(if place == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}
