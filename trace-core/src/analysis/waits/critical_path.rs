//! The chain of work that decides how long the run takes.

use serde::{Deserialize, Serialize};

use super::{Analysis, ThreadWaits};
use crate::Result;
use crate::analysis::graph::{Execution, OpKind};
use crate::context::{Answerable, Cost, Cx};
use crate::model::TimeRange;
use crate::platform::memory::Column;

/// Asks for the critical path within a range. If it has more segments there than `columns`, the answer has the
/// segment in the middle of each column instead, stretched over the column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CriticalPathQuery {
    pub range: TimeRange,
    pub columns: u32,
}

impl Answerable for CriticalPathQuery {
    type Answer = Vec<PathSegment>;
    const COST: Cost = Cost::Table;

    fn needs_analysis(&self) -> bool {
        true
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(critical_path(&*cx.waits()?, self))
    }
}

impl CriticalPathQuery {
    pub fn new(range: TimeRange, columns: u32) -> Self {
        Self { range, columns }
    }
}

/// A time for which the critical path stays on one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathSegment {
    pub thread: u32,
    pub range: TimeRange,
}

pub fn find(execution: &Execution, found: &[ThreadWaits]) -> Column<PathSegment> {
    let threads = || execution.threads.iter().zip(0_u32..);
    let finalizes = threads().filter_map(|(thread, number)| {
        Some((thread.ops.iter().rfind(|op| op.kind == OpKind::Finalize)?.enter, number))
    });
    let last_to_end = || {
        let (thread, number) = threads().max_by_key(|(thread, number)| (thread.last_event, u32::MAX - number))?;
        Some((thread.life.end, number))
    };
    let Some((mut time, mut thread)) = finalizes.max().or_else(last_to_end) else { return Column::default() };
    // Each wait is taken once at most, so that not even wrong clocks make a loop.
    let mut untaken: Vec<usize> = found.iter().map(|own| own.waits.len()).collect();
    let mut segments = Column::default();
    loop {
        let waits = &found[thread as usize].waits[..untaken[thread as usize]];
        let earlier = &waits[..waits.partition_point(|wait| wait.range.start < time)];
        let place = earlier.iter().rposition(|wait| wait.cause.is_some());
        let start = place.map_or(0, |place| waits[place].interval.end.min(time));
        segments.extend((start < time).then_some(PathSegment { thread, range: TimeRange::new(start, time) }));
        let Some((place, cause)) = place.and_then(|place| Some((place, waits[place].cause?))) else { break };
        untaken[thread as usize] = place;
        (time, thread) = (start, cause);
    }
    segments.reverse();
    segments
}

impl Analysis {
    /// The segments that reach into `range`, cut to it.
    pub fn critical_within(&self, range: TimeRange) -> impl ExactSizeIterator<Item = PathSegment> {
        let rest = &self.critical_path[self.critical_path.partition_point(|it| it.range.end <= range.start)..];
        let within = &rest[..rest.partition_point(|segment| segment.range.start < range.end)];
        within.iter().map(move |segment| PathSegment { range: segment.range.intersect(range), ..*segment })
    }
}

fn critical_path(analysis: &Analysis, query: &CriticalPathQuery) -> Vec<PathSegment> {
    let (range, columns) = (query.range, query.columns.min(1 << 14));
    if analysis.critical_within(range).len() <= columns as usize {
        return analysis.critical_within(range).collect();
    }
    let sample = |range: TimeRange| {
        let middle = range.start.midpoint(range.end);
        Some(PathSegment { range, ..analysis.critical_within(TimeRange::new(middle, middle + 1)).next()? })
    };
    range.parts(columns).into_iter().filter_map(sample).collect()
}
