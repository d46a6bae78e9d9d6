//! OpenMP: the regions of each process, and the operations that their forks, barriers and locks are.

use rayon::prelude::*;

use super::{Execution, MeetingKind, Need, NeedKind, Op, OpKind, OpRef, Thread};
use crate::memory::Column;
use crate::model::{Event, EventType, Level, Outline, Time, TimeRange, extrae};

pub const MARK_TYPES: [EventType; 8] = [
    extrae::OPENMP_PARALLEL,
    extrae::OPENMP_FUNCTION,
    extrae::OPENMP_FUNCTION_LINE,
    extrae::OPENMP_BARRIER,
    extrae::OPENMP_JOIN,
    extrae::OPENMP_LOCK,
    extrae::OPENMP_UNNAMED_LOCK,
    extrae::OPENMP_LOCK_NAME,
];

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

/// Which region of the program an instance is of: the values of its function's event and of its line's, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Code {
    pub function: i64,
    pub line: i64,
}

impl Code {
    fn at_start_of(marks: &[Event]) -> Self {
        let mut instant = marks.iter().take_while(|mark| mark.time == marks[0].time);
        let line = instant.find(|mark| mark.event_type == extrae::OPENMP_FUNCTION_LINE);
        Self { function: marks[0].value, line: line.map_or(0, |mark| mark.value) }
    }
}

pub(crate) struct Member {
    pub thread: u32,
    /// Its time in the region's function.
    pub range: TimeRange,
    /// The barriers in that time.
    pub barriers: Vec<TimeRange>,
    pub locks: Vec<LockTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Lock {
    UnnamedCritical,
    /// A lock or a named critical section by its address, which is 0 if the trace has none.
    At(i64),
}

/// The time that it takes to get a lock, or to release it.
pub(crate) struct LockTime {
    pub range: TimeRange,
    pub lock: Lock,
    pub takes: bool,
}

/// A lock is taken or released.
struct LockUse {
    thread: u32,
    op: Op,
    lock: Lock,
}

/// A thread enters an operation.
type Entry = (u32, OpKind, Time);

/// The OpenMP of one process.
pub struct Team {
    regions: Vec<Region>,
    meetings: Vec<(MeetingKind, Vec<Entry>)>,
    locks: Vec<LockUse>,
}

/// Adds the constructs to each thread's operations.
pub fn add_ops(outline: &Outline, mut threads: &mut [Thread], marks: Vec<Column<Event>>) -> Vec<Team> {
    let hierarchy = &outline.hierarchy;
    let tasks = (0..hierarchy.rows(Level::Task)).map(|task| hierarchy.children(Level::Task, task));
    let tasks: Vec<_> = tasks.filter_map(|own| Some((own.start, threads.split_off_mut(..own.len())?))).collect();
    let team = |(first, threads): (u32, &mut [Thread])| {
        let marks = &marks[first as usize..][..threads.len()];
        marks.iter().any(|marks| !marks.is_empty()).then(|| Team::new(outline, first, threads, marks))
    };
    tasks.into_par_iter().filter_map(team).collect()
}

impl Team {
    fn new(outline: &Outline, first: u32, threads: &mut [Thread], marks: &[Column<Event>]) -> Self {
        let life = threads[0].life;
        let mut team =
            Self { regions: regions(outline, first, marks, life.end), meetings: Vec::new(), locks: Vec::new() };
        let mut ops: Vec<Column<Op>> = vec![Column::default(); threads.len()];
        let mut idle_since: Vec<Option<Time>> = vec![None; threads.len()];
        for region in &team.regions {
            let mut meet = |kind: MeetingKind, op_of: &dyn Fn(&Member) -> Option<Op>| {
                let mut members = Vec::new();
                for (thread, op) in region.members.iter().filter_map(|it| Some((it.thread, op_of(it)?))) {
                    ops[(thread - first) as usize].push(op);
                    members.push((thread, op.kind, op.enter));
                }
                team.meetings.push((kind, members));
            };
            meet(MeetingKind::Fork, &|member| {
                let since = idle_since[(member.thread - first) as usize].unwrap_or(life.start);
                let (kind, enter) =
                    if member.thread == first { (OpKind::Fork, region.range.start) } else { (OpKind::Idle, since) };
                Some(Op::new(kind, enter.min(member.range.start), member.range.start))
            });
            for barrier in 0..region.members.iter().map(|member| member.barriers.len()).max().unwrap_or(0) {
                let op = |range: &TimeRange| Op::new(OpKind::Barrier, range.start, range.end);
                meet(MeetingKind::TeamBarrier, &|member| member.barriers.get(barrier).map(op));
            }
            if region.has_unmarked_barrier {
                meet(MeetingKind::TeamBarrier, &|it| Some(Op::new(OpKind::Join, it.range.end, region.range.end)));
            }
            for member in region.members.iter().filter(|member| member.thread != first) {
                idle_since[(member.thread - first) as usize] = Some(region.range.end.max(member.range.end));
            }
        }
        for (place, (thread, mut ops)) in threads.iter_mut().zip(ops).enumerate() {
            ops.extend(idle_since[place].map(|since| Op::new(OpKind::Idle, since, life.end)));
            let locks = lock_uses(first + place as u32, &marks[place]);
            ops.extend(locks.iter().map(|lock| lock.op));
            hand_out(&locks, &mut team.regions);
            team.locks.extend(locks);
            merge(thread, ops);
        }
        team
    }

    /// Ties the operations of different threads together.
    pub fn link(mut self, execution: &mut Execution) {
        let find = |execution: &Execution, thread: u32, kind: OpKind, enter: Time| {
            Some(OpRef {
                thread,
                op: execution.threads[thread as usize]
                    .op_entered_at(enter, |op| op.kind == kind && op.meeting().is_none())?,
            })
        };
        for (kind, members) in self.meetings {
            let found = members.iter().filter_map(|&(thread, kind, enter)| find(execution, thread, kind, enter));
            execution.add_meeting(kind, &found.collect::<Vec<_>>(), None, 0);
        }
        // A lock changes hands when it is got, and when its release starts.
        let handover = |it: &LockUse| (it.lock, if it.op.kind == OpKind::Lock { it.op.leave } else { it.op.enter });
        self.locks.sort_by_key(|it| (handover(it), it.op.kind == OpKind::Lock));
        for [release, taking] in self.locks.array_windows() {
            let is_handover = (release.op.kind, taking.op.kind) == (OpKind::Unlock, OpKind::Lock)
                && release.lock == taking.lock
                && release.thread != taking.thread;
            let [of, at] = [release, taking].map(|it| find(execution, it.thread, it.op.kind, it.op.enter));
            if let Some((of, at)) = of.zip(at).filter(|_| is_handover) {
                let need = Need { op: at.op, of, time: release.op.enter, bytes: 0, kind: NeedKind::Release };
                execution.threads[at.thread as usize].needs.push(need);
            }
        }
        execution.regions.extend(self.regions);
    }
}

fn regions(outline: &Outline, first: u32, marks: &[Column<Event>], end: Time) -> Vec<Region> {
    // Some tracers record no forks, but the master's outermost parallel function tells the same.
    let has_forks = marks[0].iter().any(|mark| mark.event_type == extrae::OPENMP_PARALLEL);
    let opener =
        if has_forks || !outline.is_of_functions() { extrae::OPENMP_PARALLEL } else { extrae::OPENMP_FUNCTION };
    let (mut ranges, mut depth): (Vec<TimeRange>, u32) = (Vec::new(), 0);
    for mark in marks[0].iter().filter(|mark| mark.event_type == opener) {
        match (mark.value != 0, depth) {
            (true, 0) => ranges.push(TimeRange::new(mark.time, end.max(mark.time))),
            (false, 1) => ranges.last_mut().into_iter().for_each(|range| range.end = mark.time),
            _ => {}
        }
        depth = if mark.value == 0 { depth.saturating_sub(1) } else { depth + 1 };
    }
    // Where a region's function is named again at each loop, only forks tell how deep a thread is.
    let nester = if outline.is_of_functions() { extrae::OPENMP_FUNCTION } else { extrae::OPENMP_PARALLEL };
    let region = |(place, &range): (usize, &TimeRange)| {
        let next = ranges.get(place + 1).map_or(Time::MAX, |next| next.start);
        let part = |(marks, thread): (&Column<Event>, u32)| {
            let marks = marks_in(marks, range, next)?;
            Some((Code::at_start_of(marks), member(thread, marks, range, nester)))
        };
        let (codes, members): (Vec<Code>, Vec<Member>) = marks.iter().zip(first..).filter_map(part).unzip();
        let master = members.first().filter(|member| member.thread == first)?;
        // A trace of functions has the closing barrier among the others.
        let has_unmarked_barrier = !outline.is_of_functions() || master.barriers.is_empty();
        Some(Region { code: codes[0], range, members, has_unmarked_barrier })
    };
    ranges.iter().enumerate().filter_map(region).collect()
}

/// A thread's marks from its entry to a region's function. It may leave that after the master has joined.
fn marks_in(marks: &[Event], region: TimeRange, next_region: Time) -> Option<&[Event]> {
    let marks = &marks[marks.partition_point(|mark| mark.time < region.start)..];
    let marks = &marks[..marks.partition_point(|mark| mark.time <= next_region)];
    let enters = |mark: &Event| mark.event_type == extrae::OPENMP_FUNCTION && mark.value != 0;
    let marks = &marks[marks.iter().position(|mark| enters(mark) && mark.time < region.end)?..];
    // With a coarse clock, a thread can enter and leave the next region at the instant of its fork.
    let next = marks.iter().skip(1).position(|mark| enters(mark) && mark.time == next_region);
    Some(next.map_or(marks, |place| &marks[..=place]))
}

fn member(thread: u32, marks: &[Event], region: TimeRange, nester: EventType) -> Member {
    let leaves = |mark: &&Event| mark.event_type == extrae::OPENMP_FUNCTION && mark.value == 0;
    let end = marks.iter().rfind(leaves).map_or(region.end, |mark| mark.time);
    let (mut barriers, mut depth, mut entered): (Vec<(i64, TimeRange)>, i64, Option<Time>) = (Vec::new(), 0, None);
    for mark in marks.iter().take_while(|mark| mark.time <= end) {
        if mark.event_type == nester {
            depth += if mark.value == 0 { -1 } else { 1 };
        } else if matches!(mark.event_type, extrae::OPENMP_BARRIER | extrae::OPENMP_JOIN) {
            barriers.extend(entered.filter(|_| mark.value == 0).map(|enter| (depth, TimeRange::new(enter, mark.time))));
            // A join with the value 2 does not wait.
            entered = (mark.value == 1).then_some(mark.time);
        }
    }
    // The barriers of a nested region are another team's.
    let own_depth = if nester == extrae::OPENMP_PARALLEL { Some(0) } else { barriers.iter().map(|it| it.0).min() };
    let barriers = barriers.into_iter().filter(|it| Some(it.0) <= own_depth).map(|it| it.1).collect();
    Member { thread, range: TimeRange::new(marks[0].time, end), barriers, locks: Vec::new() }
}

fn lock_uses(thread: u32, marks: &[Event]) -> Vec<LockUse> {
    let (mut uses, mut last): (Vec<LockUse>, Option<&Event>) = (Vec::new(), None);
    // The address comes with one of an operation's two marks. A release without one is of the lock taken last.
    let (mut address, mut held): (Option<i64>, Vec<i64>) = (None, Vec::new());
    for instant in marks.chunk_by(|one, next| one.time == next.time) {
        let named = instant.iter().find(|mark| mark.event_type == extrae::OPENMP_LOCK_NAME && mark.value != 0);
        address = named.map(|mark| mark.value).or(address);
        let is_lock = |mark: &&Event| matches!(mark.event_type, extrae::OPENMP_LOCK | extrae::OPENMP_UNNAMED_LOCK);
        for mark in instant.iter().filter(is_lock) {
            let Some(before) = last.replace(mark) else { continue };
            let kind = match (before.value, mark.value) {
                // Some tracers record only the wait, and not that the lock is held.
                (extrae::lock::REQUESTED, extrae::lock::HELD | extrae::lock::FREE) => OpKind::Lock,
                (extrae::lock::RELEASING, extrae::lock::FREE) => OpKind::Unlock,
                _ => continue,
            };
            let lock = if mark.event_type == extrae::OPENMP_UNNAMED_LOCK {
                Lock::UnnamedCritical
            } else {
                let innermost = if kind == OpKind::Unlock { held.pop() } else { None };
                let address = address.take().or(innermost).unwrap_or(0);
                held.extend((mark.value == extrae::lock::HELD).then_some(address));
                Lock::At(address)
            };
            uses.push(LockUse { thread, op: Op::new(kind, before.time, mark.time), lock });
        }
    }
    uses
}

/// Gives a thread's uses of locks, which are in order, to its parts in the regions.
fn hand_out(uses: &[LockUse], regions: &mut [Region]) {
    for own in uses {
        let begun = regions.partition_point(|region| region.range.start <= own.op.enter);
        let Some(region) = regions[..begun].last_mut().filter(|region| own.op.enter < region.range.end) else {
            continue;
        };
        if let Ok(place) = region.members.binary_search_by_key(&own.thread, |member| member.thread) {
            let takes = own.op.kind == OpKind::Lock;
            region.members[place].locks.push(LockTime { range: own.op.range(), lock: own.lock, takes });
        }
    }
}

/// A construct that overlaps another operation is left out. The wait that closes a region belongs to its function.
fn merge(thread: &mut Thread, mut constructs: Column<Op>) {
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
