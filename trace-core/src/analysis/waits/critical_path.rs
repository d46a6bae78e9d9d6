//! The chain of work that decides how long the run takes.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Analysed, Analysis, ThreadWaits};
use crate::Result;
use crate::analysis::graph::{Execution, OpKind};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::{Own, Peers};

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
        Ok(critical_path(&cx.waits()?, self))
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

/// This process's segments. The path is followed from its end, and each process hands it on to the next.
pub fn find(execution: &Execution, peers: &Peers, found: &Own<ThreadWaits>) -> Column<PathSegment> {
    let finalizes = execution.threads.iter().filter_map(|(number, thread)| {
        Some((thread.ops.iter().rfind(|op| op.kind == OpKind::Finalize)?.enter, number))
    });
    let last_to_end = || {
        let ends = execution.threads.iter().map(|(number, it)| (it.last_event, Reverse(number), it.life.end));
        peers.max(ends.max()).map(|(_, Reverse(number), end)| (end, number))
    };
    // Each wait is taken once at most, so that not even wrong clocks make a loop.
    let (mut untaken, mut segments) = (found.map(|_, own| own.waits.len()), Column::default());
    let mut follow = |(mut time, mut thread): (Time, u32)| {
        while let Some(own) = found.get(thread) {
            let waits = &own.waits[..untaken[thread]];
            let earlier = &waits[..waits.partition_point(|wait| wait.range.start < time)];
            let place = earlier.iter().rposition(|wait| wait.cause.is_some());
            let start = place.map_or(0, |place| waits[place].interval.end.min(time));
            segments.extend((start < time).then_some(PathSegment { thread, range: TimeRange::new(start, time) }));
            untaken[thread] = place?;
            (time, thread) = (start, waits[place?].cause?);
        }
        Some((time, thread))
    };
    let mut next = peers.max(finalizes.max()).or_else(last_to_end);
    while let Some(at) = next {
        next = peers.from(peers.owner(at.1), || follow(at));
    }
    segments.reverse();
    segments
}

impl Analysed {
    /// This process's segments that reach into `range`, cut to it.
    pub fn critical_within(&self, range: TimeRange) -> impl ExactSizeIterator<Item = PathSegment> {
        let rest = &self.critical_path[self.critical_path.partition_point(|it| it.range.end <= range.start)..];
        let within = &rest[..rest.partition_point(|segment| segment.range.start < range.end)];
        within.iter().map(move |segment| PathSegment { range: segment.range.intersect(range), ..*segment })
    }
}

fn critical_path(analysis: &Analysis, query: &CriticalPathQuery) -> Vec<PathSegment> {
    let (range, columns) = (query.range, query.columns.min(1 << 14));
    let sample = |range: TimeRange| {
        let middle = range.start.midpoint(range.end);
        Some(PathSegment { range, ..analysis.critical_within(TimeRange::new(middle, middle + 1)).next()? })
    };
    let own = match analysis.peers.sum(analysis.critical_within(range).len()) <= columns as usize {
        true => analysis.critical_within(range).collect(),
        false => range.parts(columns).into_iter().filter_map(sample).collect(),
    };
    let mut segments = analysis.peers.collect(own);
    segments.sort_by_key(|segment| segment.range.start);
    segments
}
