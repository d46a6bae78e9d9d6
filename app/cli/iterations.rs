//! `weft iterations`

use anyhow::{Result, bail};
use serde::Serialize;
use trace_core::model::{EventType, units};
use trace_core::query::{Iteration, IterationMetric, IterationSource, Iterations, IterationsQuery};

use super::report::{Format, Page};
use super::source::Analysed;
use crate::views::iterations::words;

// The page is for reading; the JSON has them all.
const MOST_ROWS: usize = 200;
const MOST_ODD: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// What to measure: duration, useful, mpi, messages, bytes, waiting, a pattern such as late_sender, cost …
    #[arg(long, value_name = "NAME", default_value = "duration", value_parser = parse_metric)]
    metric: (&'static str, IterationMetric),
    /// Start an iteration at each event of this type
    #[arg(long, value_name = "TYPE")]
    marks: Option<EventType>,
    /// Find the iterations from the period of the MPI calls
    #[arg(long, conflicts_with = "marks")]
    ignore_marks: bool,
    #[command(flatten)]
    format: Format,
}

fn parse_metric(text: &str) -> Result<(&'static str, IterationMetric), String> {
    let wanted = text.to_lowercase().replace('-', "_");
    let names = || words::metrics().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
    words::metrics().find(|(name, _)| *name == wanted).ok_or_else(|| format!("the metrics are {}", names()))
}

#[derive(Serialize)]
struct Report<'a> {
    from_ns: i64,
    to_ns: i64,
    metric: &'a str,
    #[serde(flatten)]
    answer: &'a Iterations,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let (outline, (name, metric)) = (trace.outline(), arguments.metric);
    let period = arguments.ignore_marks.then_some(IterationSource::Period);
    let source = arguments.marks.map(IterationSource::Marks).or(period);
    let answer = &trace.ask(IterationsQuery::new(range, metric, source))?;
    if let (Some(event_type), None) = (arguments.marks, answer.source) {
        bail!("{}: no event of type {event_type} starts an iteration", trace.path().display());
    }
    let mut page = Page::default();
    if answer.iterations.is_empty() {
        page.paragraph([words::why_empty(answer, outline)]);
    } else {
        page.paragraph([words::summary(answer, outline)]);
        page.table(table(answer, metric).take(MOST_ROWS + 1));
        let more = units::count(answer.iterations.len().saturating_sub(MOST_ROWS) as u64);
        let note = format!("{more} more follow. Choose others with --from, or get all with --json.");
        (answer.iterations.len() > MOST_ROWS).then(|| page.paragraph([note]));
    }
    let link = |it: &Iteration| format!("    {}", arguments.source.link(&trace, &words::place_of(it.range)));
    for cluster in &answer.clusters {
        let (typical, count) = (&answer.iterations[cluster.typical], units::counted(cluster.count as u64, "iteration"));
        let (name, duration) = (words::cluster(Some(cluster.id)), units::duration(cluster.mean_duration_ns));
        page.paragraph([format!("{name}: {count} of about {duration}, such as {}.", typical.number), link(typical)]);
    }
    for odd in answer.odd.iter().take(MOST_ODD).map(|&place| &answer.iterations[place]) {
        let duration = units::duration(odd.range.duration() as f64);
        page.paragraph([format!("Iteration {} is odd, and takes {duration}.", odd.number), link(odd)]);
    }
    arguments.format.print_page(&Report { from_ns: range.start, to_ns: range.end, metric: name, answer }, page)
}

fn table(answer: &Iterations, metric: IterationMetric) -> impl Iterator<Item = [String; 6]> {
    let mean = format!("{}, mean", words::metric(metric).0);
    let header = ["Iteration", "Start", &mean, "Least", "Most", ""].map(str::to_owned);
    let row = move |it: &Iteration| {
        let [mean, least, most] = [it.mean, it.least, it.most].map(|value| words::amount(metric, value));
        let start = units::time_at_scale(it.range.start, it.range.duration());
        [it.number.to_string(), start, mean, least, most, words::cluster(it.cluster)]
    };
    [header].into_iter().chain(answer.iterations.iter().map(row))
}
