//! Sets a Scalasca report beside our own analysis.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::waits::{Analysis, nearest_wait};
use crate::model::{Level, Outline, Pattern, Time, TimeRange};

/// Scalasca may have corrected the clocks, so an instance counts as found this near to a wait, or within its own length.
const NEAR_NS: Time = 1_000_000;

/// One of the most severe instances of a pattern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Severity {
    /// Scalasca's name for the pattern.
    pub metric: String,
    pub pattern: Option<Pattern>,
    /// The name of the call path's function, if the `.cubex` is there.
    pub function: Option<String>,
    /// The exit can be before the entry.
    pub enter_ns: Time,
    pub exit_ns: Time,
    /// For a collective, summed over the ranks.
    pub duration_ns: Time,
    pub rank: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScalascaReport {
    /// The names of the files that it was read from.
    pub files: Vec<String>,
    /// Scalasca's totals for the whole run.
    pub patterns: BTreeMap<Pattern, u64>,
    pub instances: Vec<ScalascaInstance>,
    pub warnings: Vec<String>,
}

/// One of the most severe instances that `trace.stat` lists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScalascaInstance {
    #[serde(flatten)]
    pub listed: Severity,
    /// The thread and the time of our wait that it is, if there is one.
    pub found: Option<(u32, TimeRange)>,
}

pub(crate) fn place_instances(
    outline: &Outline,
    analysis: &Analysis,
    instances: Vec<Severity>,
) -> Vec<ScalascaInstance> {
    // Times count from the global offset or from the timer's zero. The file has one origin: the one that fits most.
    let place_all =
        |origin: Time| -> Vec<_> { instances.iter().map(|listed| place(outline, analysis, listed, origin)).collect() };
    let fit = |places: &Vec<Option<(u32, TimeRange, Time)>>| {
        (places.iter().flatten().count(), -places.iter().flatten().map(|found| found.2).sum::<Time>())
    };
    let origins = outline.other_origins.iter().copied().chain([0]);
    let places = origins.map(place_all).max_by_key(fit).unwrap_or_default();
    let instance = |(listed, found): (Severity, Option<(u32, TimeRange, Time)>)| ScalascaInstance {
        listed,
        found: found.map(|(thread, range, _)| (thread, range)),
    };
    instances.into_iter().zip(places).map(instance).collect()
}

fn place(outline: &Outline, analysis: &Analysis, listed: &Severity, origin: Time) -> Option<(u32, TimeRange, Time)> {
    let pattern = listed.pattern?;
    let hierarchy = &outline.hierarchy;
    // The `rank` of an OpenMP instance is not the process's, so those are looked for everywhere.
    let threads = match pattern {
        Pattern::OmpBarrier | Pattern::OmpLock | Pattern::OmpIdle => 0..hierarchy.rows(Level::Thread),
        _ if listed.rank >= hierarchy.rows(Level::Task) => return None,
        _ => hierarchy.children(Level::Task, listed.rank),
    };
    let [enter, exit] =
        [listed.enter_ns, listed.exit_ns].map(|time| time.saturating_add(origin).clamp(-1 << 61, 1 << 61));
    let around = TimeRange::new(enter.min(exit), enter.max(exit));
    nearest_wait(analysis, pattern, threads, around).filter(|&(_, range, gap)| gap <= range.duration().max(NEAR_NS))
}
