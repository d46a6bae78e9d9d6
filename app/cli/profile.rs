//! `weft profile`

use anyhow::Result;
use serde::Serialize;
use trace_core::model::Level;
use trace_core::query::{FunctionTime, FunctionsQuery};

use super::report::Format;
use super::source::{Source, with_last_instant};
use crate::units;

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

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let report = Report {
        from_ns: range.start,
        to_ns: range.end,
        functions: trace.ask(FunctionsQuery(with_last_instant(&trace, range)))?,
    };
    if report.functions.is_empty() {
        eprintln!("note: there are no MPI calls or instrumented functions in this range");
    }
    let all_time = range.duration() as f64 * f64::from(trace.outline().hierarchy.rows(Level::Thread));
    let row = |function: &FunctionTime| {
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
    arguments.format.print(&report, [header].into_iter().chain(report.functions.iter().map(row)))
}
