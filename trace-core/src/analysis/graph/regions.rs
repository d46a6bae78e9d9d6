//! The instances of one process's OpenMP regions, and each thread's part in them.

use crate::model::{Code, Construct, ConstructKind, Lock, MAX_TIME, Time, TimeRange};
use crate::platform::memory::Column;

/// One instance of a parallel region. One that is nested in another counts as part of that.
pub(crate) struct Region {
    pub code: Code,
    /// From the master's fork to its join.
    pub range: TimeRange,
    /// The master first.
    pub members: Vec<Member>,
    /// Whether the closing barrier is not among the members' barriers, but starts where each leaves the function.
    pub has_unmarked_barrier: bool,
}

pub(crate) struct Member {
    pub thread: u32,
    /// Its time in the region's function.
    pub range: TimeRange,
    /// The barriers in that time.
    pub barriers: Vec<TimeRange>,
    pub locks: Vec<LockTime>,
}

/// The time that it takes to get a lock, or to release it.
pub(crate) struct LockTime {
    pub range: TimeRange,
    pub lock: Lock,
    pub takes: bool,
}

/// `constructs` are those of each thread, from the `first`.
pub(super) fn regions(first: u32, constructs: &[Column<Construct>], end: Time) -> Vec<Region> {
    let forks = constructs[0].iter().filter(|it| it.kind == ConstructKind::Fork && it.depth == 0).map(|it| it.range);
    let closed = |fork: TimeRange| {
        TimeRange::new(fork.start, if fork.end == Construct::OPEN { end.max(fork.start) } else { fork.end })
    };
    let ranges: Vec<TimeRange> = forks.map(closed).collect();
    let region = |(place, &range): (usize, &TimeRange)| {
        let next = ranges.get(place + 1).map_or(MAX_TIME, |next| next.start);
        let members = constructs.iter().zip(first..).filter_map(|(own, thread)| member(thread, own, range, next));
        let (teams, members): (Vec<ConstructKind>, Vec<Member>) = members.unzip();
        let master = members.first().filter(|member| member.thread == first)?;
        let ConstructKind::Team { code, has_last_barrier } = teams[0] else { return None };
        Some(Region { code, range, has_unmarked_barrier: !has_last_barrier || master.barriers.is_empty(), members })
    };
    ranges.iter().enumerate().filter_map(region).collect()
}

/// A thread's part in a region, if it has one, with the kind of its first construct there. It may leave the region's
/// function after the master has joined.
fn member(
    thread: u32,
    constructs: &[Construct],
    region: TimeRange,
    next_region: Time,
) -> Option<(ConstructKind, Member)> {
    let constructs = &constructs[constructs.partition_point(|it| it.range.start < region.start)..];
    let constructs = &constructs[..constructs.partition_point(|it| it.range.start <= next_region)];
    let teams = || constructs.iter().filter(|it| matches!(it.kind, ConstructKind::Team { .. }));
    let first = teams().next().filter(|team| team.range.start < region.end)?;
    // With a coarse clock, a thread can enter and leave the next region at the instant of its fork.
    let ends = teams().filter(|team| team.range.start < next_region).map(|team| team.range.end);
    let range = TimeRange::new(first.range.start, ends.filter(|&end| end <= next_region).max().unwrap_or(region.end));
    // LLVM's runtime reports the end of a worker's last barrier only when the worker is next needed.
    let is_within =
        |it: &&Construct| it.range.start >= range.start && (it.range.start < range.end || it.range.end == range.end);
    let barriers = || constructs.iter().filter(|it| it.kind == ConstructKind::Barrier).filter(is_within);
    // The barriers of a nested region are another team's. Where each team's last is recorded, the outermost are this one's.
    let own_depth = match first.kind {
        ConstructKind::Team { has_last_barrier: true, .. } => barriers().map(|it| it.depth).min(),
        _ => Some(first.depth),
    };
    let barriers = barriers().filter(|it| Some(it.depth) <= own_depth).map(|it| it.range.intersect(range)).collect();
    Some((first.kind, Member { thread, range, barriers, locks: Vec::new() }))
}
