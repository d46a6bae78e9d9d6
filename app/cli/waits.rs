//! `weft waits`

use anyhow::Result;
use serde::Serialize;
use trace_core::Trace;
use trace_core::model::{Level, Pattern, TimeRange, units};
use trace_core::query::{
    BreakdownQuery, Metric, ScalascaInstance, ScalascaQuery, ScalascaReport, WaitInstance, WaitSummary,
    WaitSummaryQuery, WorstWaitsQuery,
};

use super::report::{Format, Page};
use super::source::Analysed;
use crate::system::terminal;
use crate::workspace::Place;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// How many waits and call paths to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: u16,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    from_ns: i64,
    to_ns: i64,
    #[serde(flatten)]
    summary: WaitSummary,
    clock_correction_ns: Option<i64>,
    delay_costs: Vec<Charged>,
    critical_imbalances: Vec<Charged>,
    worst: Vec<Worst>,
    scalasca: Option<ScalascaReport>,
}

/// A call path's own part of a metric.
#[derive(Serialize)]
struct Charged {
    name: String,
    /// Outermost first.
    callers: Vec<String>,
    total_ns: u64,
    /// The thread that has the most of it.
    thread: u32,
}

#[derive(Serialize)]
struct Worst {
    #[serde(flatten)]
    wait: WaitInstance,
    explanation: String,
    command: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let (outline, top) = (trace.outline(), usize::from(arguments.top));
    let link = |place: Place| arguments.source.link(&trace, &place);
    let worst = |wait: WaitInstance| Worst {
        explanation: wait.explanation(outline),
        command: link(Place::of_wait(wait.thread, wait.range.start)),
        wait,
    };
    let report = Report {
        from_ns: range.start,
        to_ns: range.end,
        summary: trace.ask(WaitSummaryQuery(range))?,
        clock_correction_ns: outline.clock_correction.as_ref().map(|it| it.largest_ns),
        delay_costs: charged(&trace, Metric::Cost, range, top)?,
        critical_imbalances: charged(&trace, Metric::CriticalImbalance, range, top)?,
        worst: trace.ask(WorstWaitsQuery::new(Metric::Waiting, range, top))?.into_iter().map(worst).collect(),
        scalasca: trace.ask(ScalascaQuery)?,
    };
    arguments.source.warn_of_gaps(&trace, range)?;
    report.scalasca.iter().flat_map(|it| &it.warnings).for_each(terminal::warn);

    let mut page = Page::default();
    page.table(pattern_table(&report));
    report.summary.inference_in_words().into_iter().for_each(|sentence| page.paragraph([sentence]));
    let metrics = [Metric::ShortTermCost, Metric::LongTermCost, Metric::Measurement, Metric::CriticalPath];
    let titles = ["Short-term delay costs", "Long-term delay costs", "Waiting due to trace flushes", "Critical path"];
    page.table(titles.iter().zip(metrics).map(|(title, it)| [title.to_string(), time(report.summary.value(it))]));
    for (title, paths) in
        [("Causes", &report.delay_costs), ("Imbalance on the critical path", &report.critical_imbalances)]
    {
        let row = |it: &Charged| [it.name.clone(), time(it.total_ns), outline.row_name(Level::Thread, it.thread)];
        let header = [title, "Time", "Most on"].map(str::to_owned);
        (!paths.is_empty()).then(|| page.table([header].into_iter().chain(paths.iter().map(row))));
    }
    report.worst.iter().for_each(|worst| page.paragraph([&worst.explanation, &format!("    {}", worst.command)]));
    for ScalascaInstance { listed, found, .. } in report.scalasca.iter().flat_map(|it| &it.instances) {
        let place = found.map(|(thread, range)| link(Place::of_instance(listed.pattern, thread, range)));
        page.paragraph([
            &format!(
                "Scalasca lists {} on rank {}, {}.",
                listed.metric,
                listed.rank,
                units::duration(listed.duration_ns as f64)
            ),
            &format!("    {}", place.as_deref().unwrap_or(ScalascaInstance::NO_MATCH)),
        ]);
    }
    arguments.format.print_page(&report, page)
}

fn time(ns: u64) -> String {
    units::duration(ns as f64)
}

fn pattern_table(report: &Report) -> Vec<[String; 7]> {
    let (summary, theirs) = (&report.summary, report.scalasca.as_ref().map(|it| &it.patterns));
    let reported = |pattern: Option<Pattern>| theirs.zip(pattern).and_then(|(all, pattern)| all.get(&pattern).copied());
    let header =
        ["Pattern", "Time", "Of all time", "Count", "Indirect", "Propagating", theirs.map_or("", |_| "Scalasca")];
    let patterns = summary.patterns.iter().map(|(&pattern, total)| (Some(pattern), total));
    let occurring = patterns.filter(|(pattern, total)| total.count > 0 || reported(*pattern) > Some(0));
    let rows = occurring.chain([(None, &summary.waiting)]).map(|(pattern, total)| {
        let indent = if pattern == Some(Pattern::LateSenderWrongOrder) { "  " } else { "" };
        [
            format!("{indent}{}", pattern.map_or("All waiting", Pattern::title)),
            time(total.total_ns),
            // The time of unused streams is no part of all time.
            Some(units::percent(total.total_ns as f64 / summary.time_ns.max(1) as f64))
                .filter(|_| !pattern.is_some_and(Pattern::is_unused_stream))
                .unwrap_or_default(),
            units::count(total.count),
            time(total.indirect_ns),
            time(total.propagating_ns),
            reported(pattern).map(time).unwrap_or_default(),
        ]
    });
    [header.map(str::to_owned)].into_iter().chain(rows).collect()
}

fn charged(trace: &Trace, metric: Metric, range: TimeRange, top: usize) -> Result<Vec<Charged>> {
    let paths = trace.ask(BreakdownQuery::new(metric, range, None))?.paths;
    let mut places: Vec<usize> = (0..paths.len()).filter(|&place| paths[place].exclusive_ns >= 1.0).collect();
    places.sort_by(|&one, &other| paths[other].exclusive_ns.total_cmp(&paths[one].exclusive_ns));
    let describe = |place: usize| {
        let (path, mut callers) = (&paths[place], Vec::new());
        for above in paths[..place].iter().rev() {
            callers.extend((above.depth + callers.len() as u32 + 1 == path.depth).then(|| above.name.clone()));
        }
        callers.reverse();
        Charged { name: path.name.clone(), callers, total_ns: path.exclusive_ns.round() as u64, thread: path.most_on }
    };
    Ok(places.into_iter().take(top).map(describe).collect())
}
