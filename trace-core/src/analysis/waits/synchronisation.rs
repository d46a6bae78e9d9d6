//! When the two threads of each wait last synchronised.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ThreadWaits;
use crate::analysis::graph::{Execution, MeetingKind};
use crate::model::{Pattern, Time};
use crate::platform::memory::Column;
use crate::platform::peers::{Own, Peers};

/// Threads that meet, whatever the communicator or team, and the times at which they all have come.
#[derive(Serialize, Deserialize)]
struct Circle {
    /// In order.
    threads: Vec<u32>,
    times: Vec<Time>,
}

/// A wait ends when its cause comes, so the two threads share one time at which they were level.
pub fn set_intervals(execution: &Execution, peers: &Peers, found: &mut Own<ThreadWaits>) {
    let circles = circles(execution, peers);
    let mut circles_of: Own<Vec<&Circle>> = peers.for_threads(|_| Vec::new());
    for circle in &circles {
        peers.own_among(&circle.threads, |&it| it).iter().for_each(|&thread| circles_of[thread].push(circle));
    }
    // For each thread: when each other thread's wait for it ends.
    let mut caused: Own<Column<(u32, Time)>> = peers.for_threads(|_| Column::default());
    let ends = found.iter().flat_map(|(thread, own)| {
        own.waits.iter().filter_map(move |wait| Some((wait.cause?, (thread, wait.interval.end))))
    });
    peers.deliver(ends, |cause, end| caused[cause].push(end));
    found.par_iter_mut().zip(caused.into_values()).for_each(|((thread, own), mut ends)| {
        ends.extend(own.waits.iter().filter_map(|wait| Some((wait.cause?, wait.interval.end))));
        ends.sort_unstable();
        let last_wait = |other: u32, by: Time| {
            let before = ends[..ends.partition_point(|&end| end <= (other, by))].last();
            before.filter(|it| it.0 == other).map(|it| it.1)
        };
        let own_circles = if own.waits.is_empty() { &[][..] } else { &circles_of[thread] };
        let mut meetings: Vec<(Time, &Circle)> =
            own_circles.iter().flat_map(|&it| it.times.iter().map(move |&time| (time, it))).collect();
        meetings.sort_by_key(|it| it.0);
        let (mut by, mut last_end) = (0, -1);
        for wait in &mut own.waits {
            // A wait for progress goes on from the wait before it in its call, which did not bring the two level.
            let goes_on = wait.pattern == Pattern::WaitForProgress && wait.range.start == last_end;
            (by, last_end) = (if goes_on { by } else { wait.range.start }, wait.range.end);
            let Some(cause) = wait.cause else { continue };
            let waited = last_wait(cause, by).unwrap_or(0);
            let mut since =
                meetings[..meetings.partition_point(|it| it.0 <= by)].iter().rev().take_while(|it| it.0 > waited);
            wait.interval.start = since.find(|it| it.1.threads.binary_search(&cause).is_ok()).map_or(waited, |it| it.0);
        }
    });
}

/// Those that have any of this process's threads.
fn circles(execution: &Execution, peers: &Peers) -> Vec<Circle> {
    let mut times: FxHashMap<Vec<u32>, Vec<Time>> = FxHashMap::default();
    for roll in execution.rolls.iter().filter(|roll| execution.synchronises(roll)) {
        let members = execution.members(roll);
        let awaited = if roll.kind == MeetingKind::Fork { &members[roll.root as usize..][..1] } else { members };
        let mut threads: Vec<u32> = members.iter().map(|member| member.at.thread).collect();
        threads.sort_unstable();
        times.entry(threads).or_default().extend(awaited.iter().map(|member| member.op.enter).max());
    }
    let mut outbox = peers.outbox();
    for (threads, times) in std::mem::take(&mut times) {
        for own in threads.chunk_by(|&one, &next| peers.owner(one) == peers.owner(next)) {
            outbox.add(peers.owner(own[0]), Circle { threads: threads.clone(), times: times.clone() });
        }
    }
    peers.exchange(outbox).into_iter().for_each(|it| times.entry(it.threads).or_default().extend(it.times));
    let circle = |(threads, mut times): (Vec<u32>, Vec<Time>)| {
        times.sort_unstable();
        Circle { threads, times }
    };
    times.into_iter().map(circle).collect()
}
