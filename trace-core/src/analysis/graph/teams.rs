//! The threads of each process: their regions, and the operations that their forks, barriers, locks and joins are.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::meetings::{Invitations, NewMeeting};
use super::regions::regions;
use super::{Execution, Frame, LockTime, MeetingKind, Member, NeedKind, Op, OpKind, OpRef, Paths, Region, Thread};
use crate::model::{Construct, ConstructKind, Level, Lock, Outline, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Peers;

/// A lock is taken or released.
struct LockUse {
    thread: u32,
    op: Op,
    lock: Lock,
}

/// A thread enters an operation.
type Entry = (u32, OpKind, Time);

/// The threads of one process.
pub struct Team {
    threads: Range<u32>,
    regions: Vec<Region>,
    meetings: Vec<(MeetingKind, Vec<Entry>)>,
    locks: Vec<LockUse>,
    /// Each part of a barrier in which tasks are run, and the part with which the last thread arrives.
    arrivals: Vec<(Entry, Entry)>,
    /// Where a thread goes on waiting after a task, or ends.
    endings: Vec<Entry>,
}

/// Adds the constructs to each thread's operations.
pub fn add_ops(
    outline: &Outline,
    peers: &Peers,
    mut threads: &mut [Thread],
    constructs: Vec<Column<Construct>>,
) -> Vec<Team> {
    let tasks = peers.tasks().map(|task| outline.hierarchy.children(Level::Task, task));
    let tasks: Vec<_> = tasks.filter_map(|own| Some((own.start, threads.split_off_mut(..own.len())?))).collect();
    let team = |(first, threads): (u32, &mut [Thread])| {
        let constructs = &constructs[(first - peers.threads().start) as usize..][..threads.len()];
        (threads.len() > 1 || constructs.iter().any(|own| !own.is_empty()))
            .then(|| Team::new(first, threads, constructs))
    };
    tasks.into_par_iter().filter_map(team).collect()
}

impl Team {
    fn new(first: u32, threads: &mut [Thread], constructs: &[Column<Construct>]) -> Self {
        let (life, (meetings, locks, arrivals, endings)) = (threads[0].life, Default::default());
        let all = first..first + threads.len() as u32;
        let mut team = Self { threads: all, regions: Vec::new(), meetings, locks, arrivals, endings };
        let ranges =
            |own: &Column<Construct>, kind| own.iter().filter(|it| it.kind == kind).map(|it| it.range).collect();
        let tasks = constructs.iter().map(|own| ranges(own, ConstructKind::Task)).collect();
        let mut new = NewOps { first, ops: vec![Column::default(); threads.len()], tasks };
        let mut regions = regions(first, constructs, life.end);
        let mut idle_since: Vec<Option<Time>> = vec![None; threads.len()];
        for region in &regions {
            team.add_region(region, life.start, &mut idle_since, &mut new);
        }
        if regions.is_empty() {
            // Without regions, the nth barriers of the threads that have any belong together.
            let barriers: Vec<Vec<TimeRange>> =
                constructs.iter().map(|own| ranges(own, ConstructKind::Barrier)).collect();
            for nth in 0..barriers.iter().map(Vec::len).max().unwrap_or(0) {
                let parts = barriers.iter().zip(first..).filter_map(|(own, thread)| Some((thread, *own.get(nth)?)));
                team.add_barrier(OpKind::Barrier, parts, &mut new);
            }
        }
        let has_joins = constructs.iter().flatten().any(|it| it.kind == ConstructKind::JoinThread);
        for (place, (own, thread)) in threads.iter().zip(first..).enumerate() {
            new.ops[place].extend(idle_since[place].map(|since| Op::new(OpKind::Idle, since, life.end)));
            for construct in &constructs[place] {
                match construct.kind {
                    ConstructKind::TaskWait => _ = team.add_wait(thread, OpKind::TaskWait, construct.range, &mut new),
                    ConstructKind::JoinThread => _ = new.add(thread, OpKind::JoinThread, construct.range),
                    _ => {}
                }
            }
            // A thread of the program's own making starts when the first thread has come that far.
            if has_joins && place > 0 && idle_since[place].is_none() && own.life.start > life.start {
                new.add(thread, OpKind::Start, TimeRange::new(life.start, own.life.start));
                new.add(first, OpKind::Mark, TimeRange::new(own.life.start, own.life.start));
                team.endings.push(new.add(thread, OpKind::Mark, TimeRange::new(own.life.end, own.life.end)));
            }
            let locks = lock_uses(thread, &constructs[place]);
            new.ops[place].extend(locks.iter().map(|lock| lock.op));
            hand_out(&locks, &mut regions);
            team.locks.extend(locks);
        }
        threads.iter_mut().zip(new.ops).for_each(|(thread, ops)| merge(thread, ops));
        Self { regions, ..team }
    }

    fn add_region(&mut self, region: &Region, start: Time, idle_since: &mut [Option<Time>], new: &mut NewOps) {
        let first = self.threads.start;
        let fork = |member: &Member| {
            let (kind, enter) = if member.thread == first {
                (OpKind::Fork, region.range.start)
            } else {
                let until = region.range.end.max(member.range.end);
                (OpKind::Idle, idle_since[(member.thread - first) as usize].replace(until).unwrap_or(start))
            };
            new.add(member.thread, kind, TimeRange::new(enter.min(member.range.start), member.range.start))
        };
        self.meetings.push((MeetingKind::Fork, region.members.iter().map(fork).collect()));
        for nth in 0..region.members.iter().map(|member| member.barriers.len()).max().unwrap_or(0) {
            let parts = region.members.iter().filter_map(|it| Some((it.thread, *it.barriers.get(nth)?)));
            self.add_barrier(OpKind::Barrier, parts, new);
        }
        if region.has_unmarked_barrier {
            let parts = region.members.iter().map(|it| (it.thread, TimeRange::new(it.range.end, region.range.end)));
            self.add_barrier(OpKind::Join, parts, new);
        }
    }

    fn add_barrier(&mut self, kind: OpKind, members: impl Iterator<Item = (u32, TimeRange)>, new: &mut NewOps) {
        let parts: Vec<Vec<Entry>> = members.map(|(thread, range)| self.add_wait(thread, kind, range, new)).collect();
        let last = parts.iter().map(|own| own[0]).max_by_key(|entry| entry.2);
        if let Some(last) = last.filter(|_| parts.iter().any(|own| own.len() > 1)) {
            self.arrivals.extend(parts.iter().flatten().map(|&part| (part, last)));
        }
        self.meetings.push((MeetingKind::TeamBarrier, parts.iter().filter_map(|own| own.last().copied()).collect()));
    }

    /// Adds an operation for each part of `range` between the tasks that the thread runs in it. There is at least one.
    fn add_wait(&mut self, thread: u32, kind: OpKind, range: TimeRange, new: &mut NewOps) -> Vec<Entry> {
        let (mut parts, mut start) = (Vec::new(), range.start);
        loop {
            let tasks = &new.tasks[(thread - new.first) as usize];
            let later = &tasks[tasks.partition_point(|task| task.start < start)..];
            let mut within = later.iter().take_while(|task| task.start < range.end);
            let task = within.find(|task| task.duration() > 0 && task.end <= range.end).copied();
            parts.push(new.add(thread, kind, TimeRange::new(start, task.map_or(range.end, |task| task.start))));
            match task {
                Some(task) => start = task.end,
                None => break,
            }
        }
        self.endings.extend(&parts[1..]);
        parts
    }

    /// Ties the operations of different threads together.
    pub fn link(mut self, execution: &mut Execution, invitations: &mut Invitations) {
        let find = |execution: &Execution, (thread, kind, enter): Entry| {
            Some(OpRef { thread, op: execution.threads[thread].op_entered_at(enter, |op| op.kind == kind)? })
        };
        for (kind, members) in std::mem::take(&mut self.meetings) {
            let unmet = |&(thread, kind, enter): &Entry| {
                let fits = |op: &Op| op.kind == kind && !op.meets();
                Some(OpRef { thread, op: execution.threads[thread].op_entered_at(enter, fits)? })
            };
            let members = members.iter().filter_map(unmet).map(|at| execution.attendee(at)).collect();
            execution.add_meeting(NewMeeting::new(kind, members), invitations);
        }
        for &(part, last) in &self.arrivals {
            if let Some((at, of)) = find(execution, part).zip(find(execution, last)) {
                execution.add_need(at, execution.attendee(of), NeedKind::Arrival, false);
            }
        }
        // A lock changes hands when it is got, and when its release starts.
        let handover = |it: &LockUse| (it.lock, if it.op.kind.takes_lock() { it.op.leave } else { it.op.enter });
        self.locks.sort_by_key(|it| (handover(it), it.op.kind.takes_lock()));
        for [release, taking] in self.locks.array_windows() {
            let is_handover = release.op.kind == OpKind::Unlock
                && taking.op.kind.takes_lock()
                && release.lock == taking.lock
                && release.thread != taking.thread;
            let [of, at] = [release, taking].map(|it| find(execution, (it.thread, it.op.kind, it.op.enter)));
            if let Some((of, at)) = of.zip(at).filter(|_| is_handover) {
                execution.add_need(at, execution.attendee(of), NeedKind::Release, false);
            }
        }
        let endings = self.endings.iter().filter_map(|&entry| find(execution, entry)).collect();
        self.link_endings(execution, endings);
        self.graft_workers(execution);
        execution.regions.extend(self.regions);
    }

    /// A wait for tasks or for a thread needs the last that ends during it. A thread's start needs its creator.
    fn link_endings(&self, execution: &mut Execution, mut endings: Vec<OpRef>) {
        endings.sort_by_key(|&at| execution.op(at).enter);
        let (first, mut links) = (self.threads.start, Vec::new());
        for thread in self.threads.clone() {
            for (op, place) in execution.threads[thread].ops.iter().zip(0..) {
                let of = match op.kind {
                    OpKind::TaskWait | OpKind::JoinThread => {
                        let ended = &endings[..endings.partition_point(|&at| execution.op(at).enter <= op.leave)];
                        let mut during = ended.iter().rev().take_while(|&&at| execution.op(at).enter > op.enter);
                        let is_thread = op.kind == OpKind::JoinThread;
                        during
                            .find(|&&at| at.thread != thread && (execution.op(at).kind == OpKind::Mark) == is_thread)
                            .copied()
                    }
                    OpKind::Start => {
                        let entered = execution.threads[first].ops.partition_point(|it| it.enter <= op.leave);
                        entered.checked_sub(1).map(|op| OpRef { thread: first, op: op as u32 })
                    }
                    _ => None,
                };
                links.extend(of.map(|of| (OpRef { thread, op: place }, of)));
            }
        }
        links.into_iter().for_each(|(at, of)| execution.add_need(at, execution.attendee(of), NeedKind::Release, true));
    }

    /// A worker's call paths start with its master's at the fork, so that the same work is on the same path.
    fn graft_workers(&self, execution: &mut Execution) {
        let (Execution { threads, paths, .. }, mut grafted) = (execution, FxHashMap::default());
        for region in &self.regions {
            let master = &region.members[0];
            let inner = threads[master.thread].activity.path_at(master.range.start);
            let own = paths.ancestry(inner).find(|&path| paths.frame(path) == Frame::Function(region.code.function));
            let Some(caller) = own.and_then(|own| paths.parent(own)) else { continue };
            for worker in &region.members[1..] {
                let closing = TimeRange::new(worker.range.start, worker.range.end.max(region.range.end));
                for path in threads[worker.thread].activity.paths_starting_in(closing) {
                    if ![Paths::NOTHING, Paths::FLUSH, Paths::UNKNOWN].contains(path) {
                        *path = *grafted.entry((caller, *path)).or_insert_with(|| {
                            let has_callers = paths.ancestry(*path).any(|it| it == caller);
                            if has_callers { *path } else { paths.graft(caller, *path) }
                        });
                    }
                }
            }
        }
    }
}

/// The operations that a team's threads get, each with its tasks in the order of their starts.
struct NewOps {
    first: u32,
    ops: Vec<Column<Op>>,
    tasks: Vec<Vec<TimeRange>>,
}

impl NewOps {
    fn add(&mut self, thread: u32, kind: OpKind, range: TimeRange) -> Entry {
        self.ops[(thread - self.first) as usize].push(Op::new(kind, range.start, range.end));
        (thread, kind, range.start)
    }
}

fn lock_uses(thread: u32, constructs: &[Construct]) -> Vec<LockUse> {
    let use_of = |construct: &Construct| {
        let (kind, lock) = match construct.kind {
            ConstructKind::TakeLock(lock) => (OpKind::Lock, lock),
            ConstructKind::TakeMutex(lock) => (OpKind::Mutex, lock),
            ConstructKind::AwaitSignal(lock) => (OpKind::Signal, lock),
            ConstructKind::ReleaseLock(lock) => (OpKind::Unlock, lock),
            _ => return None,
        };
        Some(LockUse { thread, op: Op::new(kind, construct.range.start, construct.range.end), lock })
    };
    constructs.iter().filter_map(use_of).collect()
}

/// Gives a thread's uses of locks, which are in order, to its parts in the regions.
fn hand_out(uses: &[LockUse], regions: &mut [Region]) {
    for own in uses {
        let begun = regions.partition_point(|region| region.range.start <= own.op.enter);
        let Some(region) = regions[..begun].last_mut().filter(|region| own.op.enter < region.range.end) else {
            continue;
        };
        if let Ok(place) = region.members.binary_search_by_key(&own.thread, |member| member.thread) {
            let takes = own.op.kind.takes_lock();
            region.members[place].locks.push(LockTime { range: own.op.range(), lock: own.lock, takes });
        }
    }
}

/// A construct that overlaps another operation is left out. The wait that closes a region belongs to its function.
pub fn merge(thread: &mut Thread, mut constructs: Column<Op>) {
    constructs.sort_by_key(|op| (op.enter, op.leave));
    let mut free_from = 0;
    constructs.retain(|op| {
        let next_call = thread.ops.get(thread.ops.partition_point(|call| call.leave <= op.enter));
        let fits = op.enter >= free_from && next_call.is_none_or(|call| call.enter >= op.leave);
        free_from = if fits { op.leave } else { free_from };
        fits
    });
    let joins = constructs.iter().filter(|op| op.kind == OpKind::Join);
    let joins: Vec<_> = joins.map(|op| (op.range(), thread.activity.path_at(op.enter - 1))).collect();
    thread.activity.overlay(joins.into_iter());
    thread.ops.extend(constructs);
    thread.ops.sort_by_key(|op| (op.enter, op.leave));
}
