//! `weft export`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use trace_core::Progress;
use trace_core::export::{Table, Written};
use trace_core::model::units;

use super::clocks::{self, ClockFlags};
use super::report::Format;
use super::source::{Source, with_bar, with_last_instant};
use crate::system::terminal;
use crate::views::report::gaps;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The folder for the files, such as calls.parquet; files of those names are replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write only these tables
    #[arg(long, value_name = "TABLE,…", value_delimiter = ',', value_parser = table_parser())]
    tables: Vec<Table>,
    #[command(flatten)]
    clocks: ClockFlags,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    from_ns: i64,
    to_ns: i64,
    tables: Vec<Written>,
}

fn table_parser() -> impl TypedValueParser<Value = Table> {
    let named = |name: String| Table::ALL.iter().copied().find(|table| table.name() == name).ok_or("no such table");
    PossibleValuesParser::new(Table::ALL.iter().map(|table| table.name())).try_map(named)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let chosen = Table::ALL.iter().filter(|table| arguments.tables.is_empty() || arguments.tables.contains(table));
    let write = |&table: &Table| {
        // The waits are the analysis's, and the other tables hold the records.
        let corrected =
            if table == Table::Waits { clocks::corrected(&trace, arguments.clocks.choice())? } else { None };
        let (trace, progress) = (corrected.as_ref().unwrap_or(&trace), &Progress::default());
        let range = arguments.source.range_in(trace)?;
        if table == Table::Waits {
            gaps(trace, range)?.iter().for_each(terminal::warn);
        }
        with_bar(&format!("Writing {} {{wide_bar}}", table.name()), progress, || {
            trace.export(table, with_last_instant(trace, range), &arguments.output, progress)
        })
    };
    let report = Report { from_ns: range.start, to_ns: range.end, tables: chosen.map(write).collect::<Result<_>>()? };
    let row = |it: &Written| [it.path.display().to_string(), units::count(it.rows), units::bytes(it.bytes as f64)];
    let header = ["File", "Rows", "Size"].map(str::to_owned);
    arguments.format.print(&report, [header].into_iter().chain(report.tables.iter().map(row)))
}
