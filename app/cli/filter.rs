//! `weft filter`

use std::path::PathBuf;

use anyhow::Result;
use trace_core::cube::is_cubex;
use trace_core::model::units;
use trace_core::output::{Content, Inputs, Output};
use trace_core::runs::{Calls, Filter, FilterOptions, FilteredFunction};

use super::bad_usage;
use super::report::{Format, Page};
use super::source::{self, Source};
use crate::system::inputs::trace_or_profile;
use crate::system::terminal;
use crate::views::runs::words;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Write the filter file here
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exclude only functions with at least this many visits for each rank
    #[arg(long, value_name = "N", default_value_t = FilterOptions::default().often_visits)]
    visits: u64,
    /// Exclude only functions whose mean visit is shorter than this
    #[arg(long, value_name = "TIME", value_parser = parse_ns, default_value = written(|it| it.short_ns))]
    shorter_than: u64,
    /// Keep functions with one visit this long, and the paths to them
    #[arg(long, value_name = "TIME", value_parser = parse_ns, default_value = written(|it| it.keep_single_ns))]
    keep_single: u64,
    /// Keep functions with this share of all time, and the paths to them
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, default_value_t = FilterOptions::default().keep_total_share * 100.0)]
    keep_total: f64,
    /// What recording one visit costs on your machine
    #[arg(long, value_name = "TIME", value_parser = parse_ns, default_value = written(|it| it.visit_overhead_ns))]
    visit_cost: u64,
    /// How many functions to list
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    #[command(flatten)]
    format: Format,
}

/// A default as it would be typed. `clap` keeps it for as long as the program runs.
fn written(ns: fn(FilterOptions) -> u64) -> &'static str {
    units::exact_time(ns(FilterOptions::default()) as i64).replace(' ', "").leak()
}

fn parse_ns(text: &str) -> Result<u64, String> {
    units::parse_time(text).map(i64::unsigned_abs)
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("a share is from 0% to 100%")
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let options = FilterOptions {
        often_visits: arguments.visits,
        short_ns: arguments.shorter_than,
        keep_single_ns: arguments.keep_single,
        keep_total_share: arguments.keep_total / 100.0,
        visit_overhead_ns: arguments.visit_cost,
    };
    let (calls, file) = read(&arguments.source)?;
    let filter = Filter::of(&calls, options);
    if let Some(why) = filter.why_empty() {
        terminal::note(format!("the filter excludes nothing: {why}"));
    }
    if let Some(path) = &arguments.output {
        Output::write(path, Content::Other, &Inputs::default().with_trace(&file), filter.to_score_p())?;
    }

    let mut page = Page::default();
    let predictions = words::predictions(&filter).map(|[title, without, with, _]| [title, without, with]);
    page.table([["Predicted", "Without", "With the filter"].map(str::to_owned)].into_iter().chain(predictions));
    let header = ["Function", "Visits", "Mean visit", "Of the trace", ""].map(str::to_owned);
    let row = |it: &FilteredFunction| {
        let mean = units::duration(it.inclusive_ns / it.visits as f64);
        let size = units::bytes(it.trace_bytes as f64);
        [it.name.clone(), units::count(it.visits), mean, size, it.verdict.title().to_owned()]
    };
    page.table([header].into_iter().chain(filter.functions.iter().take(arguments.top).map(row)));
    let excluded = units::counted(filter.excluded().count() as u64, "function");
    page.paragraph([match &arguments.output {
        Some(path) => format!("{0} excludes {excluded}. Run with SCOREP_FILTERING_FILE={0}", path.display()),
        None => format!("The filter excludes {excluded}. Write it with -o FILE."),
    }]);
    arguments.format.print_page(&filter, page)
}

/// Also returns the file that was read.
fn read(source: &Source) -> Result<(Calls, PathBuf)> {
    let path = trace_or_profile(source.trace.clone());
    if !is_cubex(&path) {
        let (trace, range) = source.open()?;
        return Ok((Calls::of_trace(&trace, range)?, trace.path().to_owned()));
    }
    if source.has_range() {
        return Err(bad_usage("a Cube profile has no time axis, so --from and --to do not apply"));
    }
    Ok((Calls::of_profile(&source::open_profile(&path)?)?, path))
}
