//! Cuts an instance of a region into its loops: the stretches between its barriers.

use crate::analysis::graph::{Member, Region};
use crate::model::{Time, TimeRange};

pub struct Loop<'a> {
    region: &'a Region,
    pub place: usize,
    /// From the release of the barrier before, so that all of its work lies inside. The last reaches the join.
    pub range: TimeRange,
    /// When the last thread has come to its barrier, and has no task left to run there.
    pub release: Time,
}

/// They cover the instance without a gap. `last_work` gives the end of a thread's last work in a range.
pub fn loops(region: &Region, last_work: impl Fn(u32, TimeRange) -> Option<Time>) -> impl Iterator<Item = Loop<'_>> {
    let count = region.members[0].barriers.len() + usize::from(region.has_unmarked_barrier);
    let mut start = region.range.start;
    (0..count).map(move |place| {
        let done = |(member, barrier): (&Member, TimeRange)| last_work(member.thread, barrier).unwrap_or(barrier.start);
        let latest = barrier(region, &region.members[0], place).end.min(region.range.end);
        let release = barriers(region, place).map(done).max().unwrap_or(latest).min(latest).max(start);
        let range = TimeRange::new(start, if place + 1 == count { region.range.end } else { release });
        start = release;
        Loop { region, place, range, release }
    })
}

fn barrier(region: &Region, member: &Member, place: usize) -> TimeRange {
    member.barriers.get(place).copied().unwrap_or(TimeRange::new(member.range.end, region.range.end))
}

/// A thread with other barriers than the master's belongs to a nested team, and is left out.
fn barriers(region: &Region, place: usize) -> impl Iterator<Item = (&Member, TimeRange)> {
    let in_step = region.members.iter().filter(|member| member.barriers.len() == region.members[0].barriers.len());
    in_step.map(move |member| (member, barrier(region, member, place)))
}

impl Loop<'_> {
    /// The share of the waiting at its barrier that would go if each thread came earlier by its time at locks.
    pub fn share_due_to_locks(&self) -> f64 {
        let arrival = |(member, barrier): (&Member, TimeRange)| {
            let before = self.range.intersect(TimeRange::new(self.range.start, barrier.start));
            let locks = before.reaching(&member.locks, |it| it.range).iter();
            let at_locks: Time = locks.map(|it| it.range.intersect(before).duration()).sum();
            [before.duration(), before.duration() - at_locks]
        };
        let arrivals: Vec<[Time; 2]> = barriers(self.region, self.place).map(arrival).collect();
        let [recorded, without_locks] = [0, 1].map(|case| {
            let last = arrivals.iter().map(|it| it[case]).max().unwrap_or(0);
            arrivals.iter().map(|it| (last - it[case]) as f64).sum::<f64>()
        });
        if recorded > without_locks { 1.0 - without_locks / recorded } else { 0.0 }
    }
}
