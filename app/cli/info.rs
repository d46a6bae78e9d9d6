//! `weft info`

use anyhow::Result;
use serde::Serialize;
use trace_core::Trace;
use trace_core::model::{Level, TimeRange, units};
use trace_core::query::CountsQuery;

use super::report::Format;
use super::source::{Source, with_last_instant};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Info<'a> {
    format: &'a str,
    duration_ns: i64,
    applications: u32,
    processes: u32,
    threads: u32,
    nodes: u32,
    states: u64,
    events: u64,
    event_types: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<u64>,
    messages: u64,
    message_bytes: u64,
    store_bytes: u64,
    warnings: &'a [String],
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    print(&trace, range, &arguments.format)
}

pub fn print(trace: &Trace, range: TimeRange, format: &Format) -> Result<()> {
    let outline = trace.outline();
    let is_whole = range == outline.range();
    let counts = if is_whole { outline.counts } else { trace.ask(CountsQuery(with_last_instant(trace, range)))? };
    let info = Info {
        format: &outline.format,
        duration_ns: if is_whole { outline.duration } else { range.duration() },
        applications: outline.hierarchy.rows(Level::Application),
        processes: outline.hierarchy.rows(Level::Task),
        threads: outline.hierarchy.rows(Level::Thread),
        nodes: outline.hierarchy.rows(Level::Node),
        states: counts.states,
        events: counts.events,
        event_types: outline.event_types.len(),
        calls: (counts.calls > 0).then_some(counts.calls),
        messages: counts.messages,
        message_bytes: counts.message_bytes,
        store_bytes: trace.store_bytes(),
        warnings: &outline.warnings,
    };
    let table = [
        ("Format", info.format.to_owned()),
        ("Duration", units::exact_time(info.duration_ns)),
        ("Processes", units::count(info.processes.into())),
        ("Threads", units::count(info.threads.into())),
        ("Nodes", units::count(info.nodes.into())),
        ("States", units::count(info.states)),
        ("Events", units::count(info.events)),
        ("Messages", units::count(info.messages)),
        ("Data in messages", units::bytes(info.message_bytes as f64)),
        ("Size of the store", units::bytes(info.store_bytes as f64)),
    ];
    let calls = info.calls.map(|calls| ("Calls", units::count(calls)));
    format.print(&info, table.into_iter().chain(calls).map(|(name, value)| [name.to_owned(), value]))
}
