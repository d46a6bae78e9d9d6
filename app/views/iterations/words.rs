//! What the window and the command line both say about iterations, and where they lead.

use trace_core::model::{Outline, Pattern, TimeRange, units};
use trace_core::query::{IterationMetric, IterationSource, Iterations, Metric};

use crate::workspace::Place;

/// Every metric, with its name on the command line.
pub fn metrics() -> impl Iterator<Item = (&'static str, IterationMetric)> {
    let own = [
        ("duration", IterationMetric::Duration),
        ("useful", IterationMetric::Useful),
        ("mpi", IterationMetric::Mpi),
        ("messages", IterationMetric::Messages),
        ("bytes", IterationMetric::Bytes),
    ];
    let patterns = Pattern::ALL.iter().map(|&pattern| (pattern.name(), Metric::Pattern(pattern)));
    let others = [
        ("direct", Metric::Direct),
        ("indirect", Metric::Indirect),
        ("propagating", Metric::Propagating),
        ("terminal", Metric::Terminal),
        ("measurement", Metric::Measurement),
        ("cost", Metric::Cost),
        ("short_term_cost", Metric::ShortTermCost),
        ("long_term_cost", Metric::LongTermCost),
        ("critical_path", Metric::CriticalPath),
        ("critical_imbalance", Metric::CriticalImbalance),
        ("time", Metric::Time),
    ];
    let waits = [("waiting", Metric::Waiting)].into_iter().chain(patterns).chain(others);
    own.into_iter().chain(waits.map(|(name, metric)| (name, IterationMetric::Wait(metric))))
}

/// A metric's name, and what it means.
pub fn metric(metric: IterationMetric) -> (&'static str, &'static str) {
    match metric {
        IterationMetric::Useful => ("Useful time", "The time that a rank computes: outside MPI, and not waiting"),
        IterationMetric::Mpi => ("MPI time", "The time that a rank spends in MPI calls, waiting or not"),
        IterationMetric::Messages => ("Messages sent", "How many point-to-point messages a rank sends"),
        IterationMetric::Bytes => ("Bytes sent", "How much data a rank sends in point-to-point messages"),
        IterationMetric::Wait(metric) => metric.words(),
        _ => ("Duration", "How long a rank takes from the start of the iteration to its end"),
    }
}

pub fn amount(metric: IterationMetric, value: f64) -> String {
    match metric {
        IterationMetric::Messages => units::number(value),
        IterationMetric::Bytes => units::bytes(value),
        _ => units::duration(value),
    }
}

pub fn source(source: IterationSource, outline: &Outline) -> String {
    match source {
        IterationSource::Marks(number) => match outline.labels.event_type(number) {
            Some(name) => format!("event {number} ({name})"),
            None => format!("event {number}"),
        },
        _ => "the period of the MPI calls".to_owned(),
    }
}

pub fn count(answer: &Iterations) -> String {
    let all = units::counted(answer.total as u64, "iteration");
    let shown = answer.iterations.len();
    if shown == answer.total { all } else { format!("{} of {all}", units::count(shown as u64)) }
}

pub fn summary(answer: &Iterations, outline: &Outline) -> String {
    answer.source.map_or(String::new(), |it| format!("{}, from {}", count(answer), source(it, outline)))
}

/// Why there are no iterations.
pub fn why_empty(answer: &Iterations, outline: &Outline) -> String {
    let calls = if outline.has_mpi_calls() { "the MPI calls have no period" } else { "there are no MPI calls" };
    match (answer.source, answer.mark_types.is_empty()) {
        (Some(_), _) => "No iteration lies in this range".to_owned(),
        (None, true) => format!("No iterations: no event counts them, and {calls}"),
        (None, false) => format!("No iterations without the marks: {calls}"),
    }
}

pub fn cluster(id: Option<u8>) -> String {
    id.map_or("No cluster".to_owned(), |id| format!("Cluster {}", char::from(b'A' + id)))
}

/// With a margin, since the ranks do not all start and end at once.
pub fn place_of(range: TimeRange) -> Place {
    let margin = range.duration() / 10 + 1;
    Place { range: Some(TimeRange::new((range.start - margin).max(0), range.end + margin)), ..Place::default() }
}
