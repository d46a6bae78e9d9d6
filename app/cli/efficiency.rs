//! `weft efficiency`

use anyhow::Result;
use serde::Serialize;
use trace_core::model::units;
use trace_core::query::{Efficiency, EfficiencyCurveQuery, EfficiencyQuery, UsefulCountersQuery};

use super::report::{Format, Page};
use super::source::Analysed;
use crate::views::efficiency::tree;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// Also give the factors for each of this many equal parts of the time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=200))]
    windows: Option<u32>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    whole: Efficiency,
    instructions: Option<f64>,
    ipc: Option<f64>,
    frequency_ghz: Option<f64>,
    windows: Vec<Efficiency>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    arguments.source.warn_of_gaps(&trace, range)?;
    let scope = arguments.source.scope(range);
    let windows = arguments.windows.map(|windows| trace.ask(EfficiencyCurveQuery { scope, windows }));
    let whole = trace.ask(EfficiencyQuery(scope))?;
    let counters = trace.ask(UsefulCountersQuery(whole.range))?;
    let report = Report {
        instructions: counters.map(|it| it.instructions),
        ipc: counters.and_then(|it| it.ipc()),
        frequency_ghz: counters.and_then(|it| it.frequency_ghz(whole.useful_ns as f64)),
        windows: windows.transpose()?.unwrap_or_default(),
        whole,
    };
    let mut page = Page::default();
    let line = |it: tree::Factor| [format!("{}{}", "  ".repeat(it.depth as usize), it.name), tree::percent(it.value)];
    let counted = tree::counters(&report.whole, counters).into_iter().map(|(name, value, _)| [name.to_owned(), value]);
    page.table(tree::factors(&report.whole).into_iter().map(line).chain(counted));
    page.paragraph([report.whole.judged().sentence()]);
    if !report.windows.is_empty() {
        let header = ["From", "Parallel", "Load balance", "Serialisation", "Transfer"].map(str::to_owned).to_vec();
        let row = |it: &Efficiency| {
            let factors = [Some(it.parallel), Some(it.load_balance), it.serialisation, it.transfer];
            let factors = factors.map(|value| tree::percent(value.filter(|_| it.length_ns > 0)));
            [units::time_at_scale(it.range.start, range.duration())].into_iter().chain(factors).collect()
        };
        page.table([header].into_iter().chain(report.windows.iter().map(row)));
    }
    arguments.format.print_page(&report, page)
}
