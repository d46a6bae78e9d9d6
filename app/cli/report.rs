//! Prints a report as a table for people, or as JSON.

use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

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
        let text = if self.json { serde_json::to_string_pretty(report)? } else { tabulate(table) };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

fn tabulate<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    // A name from a trace must not steer the terminal.
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| cell.replace(char::is_control, " "))));
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding(if place == 0 { (0, 0) } else { (3, 0) });
        column.set_cell_alignment(if place == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}
