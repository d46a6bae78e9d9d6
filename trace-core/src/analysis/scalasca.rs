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
    let instance = |listed: Severity| ScalascaInstance { found: place(outline, analysis, &listed), listed };
    instances.into_iter().map(instance).collect()
}

fn place(outline: &Outline, analysis: &Analysis, listed: &Severity) -> Option<(u32, TimeRange)> {
    let pattern = listed.pattern.filter(|_| listed.rank < outline.hierarchy.rows(Level::Task))?;
    let correction = outline.clock_correction.as_ref().and_then(|it| it.offsets.get(listed.rank as usize));
    let origin = outline.other_origins.first().unwrap_or(&0) + correction.unwrap_or(&0);
    let [enter, exit] =
        [listed.enter_ns, listed.exit_ns].map(|time| time.saturating_add(origin).clamp(-1 << 61, 1 << 61));
    let threads = outline.hierarchy.children(Level::Task, listed.rank);
    let nearest = || nearest_wait(analysis, pattern, threads, TimeRange::new(enter.min(exit), enter.max(exit)));
    let (thread, range, gap) = analysis.peers.from(analysis.peers.owner_of_task(listed.rank), nearest)?;
    (gap <= range.duration().max(NEAR_NS)).then_some((thread, range))
}

impl ScalascaInstance {
    /// For one that is not found.
    pub const NO_MATCH: &str = "The trace has no wait of that pattern on that rank near that time.";
}
