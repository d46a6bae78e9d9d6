//! Accounts for each moment of each thread in one instance of a region.

use super::Stretch;
use super::loops::{Loop, loops};
use super::names::{LockName, Names};
use super::records::{Records, span};
use super::sums::{Cost, RegionSums, Split};
use crate::analysis::graph::{Execution, Frame, LockTime, Member, Region};
use crate::model::{FunctionId, Lock, Outline, StateKind, Time, TimeRange};

/// One process, in the range that is asked for.
pub struct Process<'a> {
    pub outline: &'a Outline,
    pub execution: &'a Execution,
    pub names: &'a Names<'a>,
    pub records: &'a Records<'a>,
    pub task: u32,
    pub range: TimeRange,
}

/// What a thread does with a moment.
enum Use<'a> {
    Work,
    Lock(&'a LockTime),
    Imbalance,
    Overhead,
    Other,
}

impl Process<'_> {
    pub fn add(&self, region: &Region, sums: &mut RegionSums) {
        let (team, mut whole, mut edges) = (region.members.len(), Split::default(), Vec::new());
        for own in loops(region, |thread, range| Some(self.records.work(thread, range).next_back()?.end)) {
            let part = own.range.intersect(self.range);
            if part.duration() == 0 {
                continue;
            }
            let (cost, mut split) = (sums.loops.entry(own.place).or_default(), Split::default());
            for member in &region.members {
                self.walk(member, &own, part, |range, used| {
                    let time = range.duration() as f64 / team as f64;
                    match used {
                        Use::Work => edges.extend([(range.start, 1), (range.end, -1)]),
                        Use::Imbalance => split.imbalance += time,
                        Use::Overhead => split.overhead += time,
                        Use::Other => split.other += time,
                        Use::Lock(lock) => {
                            split.lock += time;
                            let sum = cost.locks.entry(self.lock_name(member.thread, lock)).or_default();
                            sum.time += time;
                            sum.acquisitions += u64::from(lock.takes && range.start == lock.range.start);
                        }
                    }
                });
                self.add_events(member.thread, part, cost);
            }
            if region.members.iter().any(|member| !member.locks.is_empty()) {
                split.lock_imbalance = split.imbalance * own.share_due_to_locks();
            }
            if cost.instances == 0 {
                cost.construct = self.construct(region.members[0].thread, own.range);
            }
            add_concurrency(&mut edges, part, team, &mut cost.concurrency);
            cost.add_instance(Stretch { task: self.task, range: part }, team, split);
            whole.add(split);
        }
        sums.whole.add_instance(Stretch { task: self.task, range: region.range.intersect(self.range) }, team, whole);
    }

    /// Visits all of `part`, piece by piece.
    fn walk<'m>(&self, member: &'m Member, own: &Loop, part: TimeRange, mut visit: impl FnMut(TimeRange, Use<'m>)) {
        let mut states = self.records.states(member.thread, part);
        let mut locks = part.reaching(&member.locks, |it| it.range);
        let mut barriers = part.reaching(&member.barriers, |it| *it);
        let (has_states, mut time) = (self.records.has_states(member.thread), part.start);
        while time < part.end {
            let (state, state_end) = TimeRange::advance(&mut states, time, span);
            let (lock, lock_end) = TimeRange::advance(&mut locks, time, |it| it.range);
            let (barrier, barrier_end) = TimeRange::advance(&mut barriers, time, |it| *it);
            let is_over = time >= member.range.end;
            // A thread that is slow to leave the barrier before this loop waits for nobody.
            let is_ahead = |it: &TimeRange| it.start > own.range.start || Some(it) == member.barriers.get(own.place);
            let is_early = time < own.release && (is_over || barrier.is_some_and(is_ahead));
            let used = match (state.map(|state| self.outline.state_kind(state.value)), lock) {
                (Some(StateKind::Work), _) => Use::Work,
                (_, Some(lock)) => Use::Lock(lock),
                _ if is_early => Use::Imbalance,
                _ if barrier.is_some() || is_over => Use::Overhead,
                _ if !has_states && time >= member.range.start => Use::Work,
                (None | Some(StateKind::Scheduling | StateKind::Idle | StateKind::NotCreated), _) => Use::Overhead,
                _ => Use::Other,
            };
            let edges = [state_end, lock_end, barrier_end, own.release, member.range.start, member.range.end];
            let end = edges.into_iter().filter(|&edge| edge > time).fold(part.end, Time::min);
            visit(TimeRange::new(time, end), used);
            time = end;
        }
    }

    fn lock_name(&self, thread: u32, used: &LockTime) -> LockName {
        let path = || self.execution.threads[thread].activity.path_at(used.range.start);
        match matches!(used.lock, Lock::Numbered(_)).then(|| self.execution.paths.frame(path())) {
            Some(Frame::Function(function)) => LockName::Function(function),
            _ => LockName::Recorded(used.lock),
        }
    }

    /// The first chunk comes with the loop's start and the last request gets none, so requests equal chunks.
    fn add_events(&self, thread: u32, part: TimeRange, cost: &mut Cost) {
        for event in self.records.events(thread, part).iter().filter(|event| event.value != 0) {
            match event.event_type {
                it if Some(it) == self.outline.vocabulary.chunk_requests => cost.chunks += 1,
                schedule => cost.schedule = cost.schedule.or(Some((schedule, event.value))),
            }
        }
    }

    /// The first worksharing construct that the master enters in `range`, if the trace has those as functions.
    fn construct(&self, master: u32, range: TimeRange) -> Option<FunctionId> {
        let paths = &self.execution.paths;
        let steps = || self.execution.threads[master].activity.steps(range).map(|(_, path, _)| path);
        let mut entered = steps().zip(steps().skip(1)).filter(|&(before, path)| paths.parent(before) != Some(path));
        entered.find_map(|(_, path)| match paths.frame(path) {
            Frame::Function(function)
                if self.outline.program.functions.get(&function).is_some_and(|it| it.shares_work) =>
            {
                Some(function)
            }
            _ => None,
        })
    }
}

/// Adds `part` to the time with each number of working threads, and empties the `edges` at which that changes.
fn add_concurrency(edges: &mut Vec<(Time, i32)>, part: TimeRange, team: usize, times: &mut Vec<u64>) {
    times.resize(times.len().max(team + 1), 0);
    edges.sort_unstable();
    let (mut since, mut working) = (part.start, 0);
    for (time, change) in edges.drain(..).chain([(part.end, 0)]) {
        times[working as usize] += (time - since) as u64;
        (since, working) = (time, working + change);
    }
}
