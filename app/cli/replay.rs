//! `weft replay`

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use trace_core::Trace;
use trace_core::model::{Time, TimeRange, units};
use trace_core::query::{BreakdownQuery, Effect, FunctionChange, Metric, Network, PredictionQuery, WhatIf};

use super::render::write_image;
use super::report::Format;
use super::source::Analysed;
use crate::drawing::page::Page;
use crate::views::export::{Setting, draw_figure};
use crate::views::what_if::{changeable_functions, predicted_view};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// Messages and collectives take no time
    #[arg(long, conflicts_with_all = ["latency", "bandwidth"])]
    ideal_network: bool,
    /// The time of an empty message, such as 2us; 0 if only the bandwidth is given
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    latency: Option<Time>,
    /// Such as 12.5GB/s; unlimited if only the latency is given
    #[arg(long, value_name = "RATE", value_parser = units::parse_rate)]
    bandwidth: Option<f64>,
    /// Share this function's work evenly among the threads that run it
    #[arg(long, value_name = "FUNCTION", conflicts_with = "faster")]
    balance: Option<String>,
    /// Make a function so many times as fast, such as solve=2
    #[arg(long, value_name = "FUNCTION=TIMES", value_parser = parse_faster)]
    faster: Option<(String, f64)>,
    /// Also draw the predicted timeline of the whole run, as a .png or an .svg
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

fn parse_faster(text: &str) -> Result<(String, f64), String> {
    let parts = text.rsplit_once('=').and_then(|(name, times)| Some((name.to_owned(), times.trim().parse().ok()?)));
    parts
        .filter(|(_, times): &(_, f64)| *times > 0.0)
        .ok_or("give a function and a factor above 0, such as solve=2".into())
}

#[derive(Serialize)]
struct Report {
    recorded_ns: Time,
    predicted_ns: Time,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    arguments.source.warn_of_gaps(&trace, range)?;
    let network = match (arguments.ideal_network, arguments.latency, arguments.bandwidth) {
        (true, ..) => Network::Ideal,
        (_, None, None) => Network::AsRecorded,
        (_, latency, rate) => {
            Network::Model { latency_ns: latency.unwrap_or(0) as f64, bytes_per_second: rate.unwrap_or(f64::MAX) }
        }
    };
    let mut what_if = WhatIf { network, function: None };
    let balanced = arguments.balance.as_ref().map(|name| (name, Effect::Balanced));
    if let Some((name, effect)) =
        balanced.or(arguments.faster.as_ref().map(|(name, times)| (name, Effect::Faster(*times))))
    {
        what_if.function = Some(FunctionChange { path: path_named(&trace, name)?, effect });
    }
    if let Some(output) = &arguments.output {
        let whole = trace.outline().range();
        let longer = TimeRange::new(0, whole.end.max(trace.ask(PredictionQuery { what_if, range: whole })?));
        write_image(output, &trace.inputs(), [1_600, 900], |size| {
            draw_figure(&trace, &Setting::of_range(longer), Page::of_size(size), &predicted_view(what_if))
        })?;
    }
    let report = Report { recorded_ns: range.duration(), predicted_ns: trace.ask(PredictionQuery { what_if, range })? };
    let [recorded, predicted] = [report.recorded_ns as f64, report.predicted_ns as f64];
    let rows = [
        ("Recorded", units::duration(recorded)),
        ("Predicted", units::duration(predicted)),
        ("Change", units::change(predicted / recorded - 1.0)),
    ];
    arguments.format.print(&report, rows.map(|(name, value)| [name.to_owned(), value]))
}

fn path_named(trace: &Trace, name: &str) -> Result<u32> {
    let times = trace.ask(BreakdownQuery::new(Metric::Time, trace.outline().range(), None))?;
    let functions = changeable_functions(&times);
    // A kernel's name has its parameters, which are not worth typing.
    let without_parameters = || {
        functions.iter().find(|it| it.name.split('(').next().is_some_and(|it| it.trim_start_matches("void ") == name))
    };
    functions
        .iter()
        .find(|function| function.name == name)
        .or_else(without_parameters)
        .map(|function| function.path)
        .with_context(|| {
            let names: Vec<String> = functions.iter().take(8).map(|function| format!("{:?}", function.name)).collect();
            format!(
                "{}: it has no computation named {name:?}; the longest are {}",
                trace.path().display(),
                names.join(", ")
            )
        })
}
