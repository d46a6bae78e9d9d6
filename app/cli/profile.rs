//! `weft profile`

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use trace_core::cube::is_cubex;
use trace_core::model::{Level, units};
use trace_core::query::{FunctionTime, FunctionsQuery};

use super::bad_usage;
use super::report::Format;
use super::source::{self, Source, with_last_instant};
use crate::system::inputs::trace_or_profile;
use crate::system::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    from_ns: i64,
    to_ns: i64,
    functions: Vec<FunctionTime>,
}

#[derive(Serialize)]
struct CubeReport {
    functions: Vec<FunctionTime>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = trace_or_profile(arguments.source.trace.clone());
    if is_cubex(&path) {
        if arguments.source.has_range() {
            return Err(bad_usage("a Cube profile has no time axis, so --from and --to do not apply"));
        }
        return print_cube(&path, &arguments.format);
    }
    let (trace, range) = arguments.source.open()?;
    let report = Report {
        from_ns: range.start,
        to_ns: range.end,
        functions: trace.ask(FunctionsQuery(with_last_instant(&trace, range)))?,
    };
    if report.functions.is_empty() {
        terminal::note("there are no MPI calls or instrumented functions in this range");
    }
    let all_time = range.duration() as f64 * f64::from(trace.outline().hierarchy.rows(Level::Thread));
    arguments.format.print(&report, table(&report.functions, all_time))
}

pub fn print_cube(path: &Path, format: &Format) -> Result<()> {
    let report = CubeReport { functions: source::open_profile(path)?.functions()? };
    let all_time: f64 = report.functions.iter().map(|function| function.exclusive_ns as f64).sum();
    format.print(&report, table(&report.functions, all_time.max(1.0)))
}

fn table(functions: &[FunctionTime], all_time: f64) -> impl Iterator<Item = [String; 5]> {
    let row = move |function: &FunctionTime| {
        let [inclusive, exclusive] = [function.inclusive_ns as f64, function.exclusive_ns as f64];
        let share = units::percent(exclusive / all_time);
        [
            function.name.clone(),
            units::count(function.calls),
            units::duration(inclusive),
            units::duration(exclusive),
            share,
        ]
    };
    let header = ["Function", "Calls", "Inclusive", "Exclusive", "Of all time"].map(str::to_owned);
    [header].into_iter().chain(functions.iter().map(row))
}
