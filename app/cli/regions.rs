//! `weft regions`

use anyhow::Result;
use serde::Serialize;
use trace_core::model::units;
use trace_core::query::{RegionCost, Regions, RegionsQuery};

use super::report::{Format, Page};
use super::source::Analysed;
use crate::views::openmp::words::{self, time};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// How many regions, loops of each, and serial call paths the tables list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: u16,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    from_ns: i64,
    to_ns: i64,
    #[serde(flatten)]
    regions: &'a Regions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let (all, top) = (trace.ask(RegionsQuery(range))?, usize::from(arguments.top));
    let mut page = Page::default();
    match words::why_empty(&all) {
        Some(why) => page.paragraph([why]),
        None => describe(&all, top, &mut page),
    }
    if let Some(region) = all.regions.first() {
        let link = arguments.source.link(&trace, &words::place(trace.outline(), region.worst));
        page.paragraph([format!("The worst instance of {}:", region.name), format!("    {link}")]);
    }
    arguments.format.print_page(&Report { from_ns: range.start, to_ns: range.end, regions: &all }, page)
}

fn describe(all: &Regions, top: usize, page: &mut Page) {
    let row = |name: String, ns: u64| [name, time(ns), units::percent(all.share_of(ns))];
    let header = |title: &str| [title, "Time", "Of all time"].map(str::to_owned);
    page.table([
        header(&words::summed_over(all)),
        row("Serial".to_owned(), all.serial_ns),
        row("Parallel".to_owned(), all.parallel_ns),
    ]);
    if !all.regions.is_empty() {
        page.table(region_table(all, top));
    }
    if !all.serial.paths.is_empty() {
        let paths = all.serial.paths.iter().take(top).map(|path| row(words::path_name(path), path.total_ns));
        page.table([header("Serial time of the masters")].into_iter().chain(paths));
    }
    let counts = all.concurrency_ns.iter().enumerate().filter(|(_, ns)| **ns > 0);
    let counts = counts.map(|(threads, &ns)| row(threads.to_string(), ns));
    page.table([header("Threads working at once")].into_iter().chain(counts));
}

fn region_table(all: &Regions, top: usize) -> Vec<Vec<String>> {
    let header = ["Region", "Instances", "Elapsed", "Gain", "Imbalance", "Locks", "Due to locks at barriers"];
    let header = header.into_iter().chain(["Overhead", "Other", "Chunks", "Main cause"]).map(str::to_owned).collect();
    let row = |name: String, it: &RegionCost| {
        let split = [it.due_to_imbalance_ns(), it.lock_ns, it.lock_imbalance_ns, it.overhead_ns, it.other_ns];
        let times = [it.elapsed_ns, it.potential_gain_ns].into_iter().chain(split).map(time);
        let rest = [words::chunks(it), words::main_cause(it).unwrap_or_default()];
        [name, units::count(it.instances)].into_iter().chain(times).chain(rest).collect()
    };
    let mut rows = vec![header];
    for region in all.regions.iter().take(top) {
        rows.push(row(region.name.clone(), region));
        // The loops with the most to gain, in the order in which they run.
        let mut places: Vec<usize> = (0..region.loops.len()).collect();
        places.sort_by_key(|&place| std::cmp::Reverse(region.loops[place].potential_gain_ns));
        places.truncate(top);
        places.sort_unstable();
        // A lone loop would repeat its region's numbers.
        let says_more = |it: &&RegionCost| region.loops.len() > 1 || words::loop_name(it) != it.name;
        let loops = places.into_iter().map(|place| &region.loops[place]).filter(says_more);
        rows.extend(loops.map(|it| row(format!("  {}", words::loop_name(it)), it)));
    }
    rows
}
