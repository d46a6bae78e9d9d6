//! Where a finding, or a heading of the ledger, can be seen.

use trace_core::model::{Level, Outline, TimeRange};
use trace_core::query::{Finding, Heading, Ledger, Problem, Spread};

use crate::drawing::rows::rank_filter;
use crate::workspace::Place;

fn timeline(outline: &Outline) -> &'static str {
    if outline.hands_work_over() {
        "stacks"
    } else if outline.has_mpi_calls() {
        "mpi-calls"
    } else {
        "states"
    }
}

/// Work and waiting have views of their own. Any other heading leads to its longest stretch, which is explained.
pub fn of_heading(outline: &Outline, ledger: &Ledger, heading: Heading) -> Place {
    let views = match heading {
        Heading::Useful => return Place { views: vec!["useful-duration"], ..Place::default() },
        Heading::Waiting => return Place { views: vec!["waits"], ..Place::default() },
        Heading::Transfer | Heading::Unexplained => vec![timeline(outline)],
        Heading::Overhead | Heading::Io | Heading::Idle | Heading::Tracer => vec!["states"],
    };
    let longest = ledger.entry(heading).longest;
    let around =
        |it: TimeRange| TimeRange::new(it.start - it.duration(), it.end + it.duration()).intersect(outline.range());
    Place {
        range: longest.map(|(_, range)| around(range)),
        wait: longest.map(|(thread, range)| (thread, range.start)),
        views,
        ..Place::default()
    }
}

/// The finding's example, with some time on either side.
pub fn surroundings(finding: &Finding) -> TimeRange {
    let (example, length) = (finding.example, finding.example.duration());
    let (before, after) = if finding.wait.is_some() { (length, length / 3) } else { (length / 20, length / 20) };
    TimeRange::new((example.start - before).max(0), example.end + after)
}

/// Where the finding can be seen. The view that shows it best comes first, and a timeline is among them.
pub fn of_finding(outline: &Outline, finding: &Finding) -> Place {
    let timeline = timeline(outline);
    let of_first =
        || finding.tasks.first().map(|&task| rank_filter(outline, outline.hierarchy.children(Level::Task, task)));
    let shown = |views: &[&'static str]| Place {
        range: Some(surroundings(finding)),
        views: views.to_vec(),
        ..Place::default()
    };
    match finding.problem {
        Problem::Master { .. } | Problem::HandMadeCollective { .. } => shown(&["states", "matrix"]),
        Problem::Imbalance { spread: Spread::Drifting, .. } | Problem::Slowdown { .. } => {
            Place { range: Some(outline.range()), ..shown(&["useful-duration", "iterations"]) }
        }
        Problem::Lock { .. } | Problem::LoopImbalance | Problem::FineChunks { .. } => Place {
            ranks: of_first().filter(|_| outline.hierarchy.rows(Level::Task) > 1),
            ..shown(&["states", "openmp"])
        },
        Problem::Straggler { .. } => Place { wait: finding.wait, views: vec![timeline], ..Place::default() },
        Problem::Exposed { .. } | Problem::TinyLaunches { .. } => shown(&[timeline, "gpu"]),
        Problem::SerialCode => shown(&["states", "openmp"]),
        Problem::Io | Problem::Idle | Problem::Flushes { .. } => shown(&["states"]),
        Problem::TinyMessages { .. } => shown(&[timeline, "messages"]),
        Problem::TinyFunctions { .. } => shown(&["functions", "function-summary"]),
        _ => Place { wait: finding.wait, ..shown(&[timeline]) },
    }
}
