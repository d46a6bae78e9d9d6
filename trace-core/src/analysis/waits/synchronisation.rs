//! When the two threads of each wait last synchronised.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ThreadWaits;
use crate::analysis::graph::{Execution, MeetingKind};
use crate::model::{Pattern, Time};
use crate::platform::memory::Column;

/// Threads that meet, whatever the communicator or team, and the times at which they all have come.
struct Circle {
    /// In order.
    threads: Vec<u32>,
    times: Vec<Time>,
}

/// A wait ends when its cause comes, so the two threads share one time at which they were level.
pub fn set_intervals(execution: &Execution, found: &mut [ThreadWaits]) {
    let circles = circles(execution);
    let mut circles_of: Vec<Vec<&Circle>> = vec![Vec::new(); found.len()];
    for circle in &circles {
        circle.threads.iter().for_each(|&thread| circles_of[thread as usize].push(circle));
    }
    let by_cause = |own: &ThreadWaits| {
        let mut ends: Column<(u32, Time)> =
            own.waits.iter().filter_map(|it| Some((it.cause?, it.interval.end))).collect();
        ends.sort_unstable();
        ends
    };
    let by_cause: Vec<Column<(u32, Time)>> = found.par_iter().map(by_cause).collect();
    let last_wait = |thread: u32, cause: u32, by: Time| {
        let ends = &by_cause[thread as usize];
        let before = ends[..ends.partition_point(|&end| end <= (cause, by))].last();
        before.filter(|(other, _)| *other == cause).map(|(_, time)| *time)
    };
    found.par_iter_mut().enumerate().for_each(|(thread, own)| {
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
            let waited = last_wait(thread as u32, cause, by).max(last_wait(cause, thread as u32, by)).unwrap_or(0);
            let mut since =
                meetings[..meetings.partition_point(|it| it.0 <= by)].iter().rev().take_while(|it| it.0 > waited);
            wait.interval.start = since.find(|it| it.1.threads.binary_search(&cause).is_ok()).map_or(waited, |it| it.0);
        }
    });
}

fn circles(execution: &Execution) -> Vec<Circle> {
    let mut times: FxHashMap<Vec<u32>, Vec<Time>> = FxHashMap::default();
    for meeting in execution.meetings.iter().filter(|meeting| execution.synchronises(meeting)) {
        let members = execution.members(meeting);
        let awaited = if meeting.kind == MeetingKind::Fork { &[meeting.root] } else { members };
        let last = awaited.iter().map(|&member| execution.op(member).enter).max();
        let mut threads: Vec<u32> = members.iter().map(|member| member.thread).collect();
        threads.sort_unstable();
        times.entry(threads).or_default().extend(last);
    }
    let circle = |(threads, mut times): (Vec<u32>, Vec<Time>)| {
        times.sort_unstable();
        Circle { threads, times }
    };
    times.into_iter().map(circle).collect()
}
