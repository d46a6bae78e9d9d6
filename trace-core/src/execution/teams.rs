//! OpenMP: the regions of each process, and the operations that their forks, barriers and locks are.

use rayon::prelude::*;

use super::{Execution, MeetingKind, Need, NeedKind, Op, OpKind, OpRef, Thread};
use crate::model::{Event, EventType, Level, Outline, Time, TimeRange, extrae};

pub const MARK_TYPES: [EventType; 7] = [
    extrae::OPENMP_PARALLEL,
    extrae::OPENMP_FUNCTION,
    extrae::OPENMP_BARRIER,
    extrae::OPENMP_JOIN,
    extrae::OPENMP_LOCK,
    extrae::OPENMP_UNNAMED_LOCK,
    extrae::OPENMP_LOCK_NAME,
];

/// One instance of a parallel region. One that is nested in another counts as part of that.
pub(crate) struct Region {
    /// The value of its function's event.
    pub function: i64,
    /// From the master's fork to its join.
    pub range: TimeRange,
    /// The master first.
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    pub thread: u32,
    /// Its time in the region's function.
    pub range: TimeRange,
    /// The barriers in that time.
    pub barriers: Vec<TimeRange>,
}

/// A lock is taken or released.
struct LockUse {
    thread: u32,
    op: Op,
    lock: (EventType, i64),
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
pub fn add_ops(outline: &Outline, mut threads: &mut [Thread], marks: Vec<Vec<Event>>) -> Vec<Team> {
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
    fn new(outline: &Outline, first: u32, threads: &mut [Thread], marks: &[Vec<Event>]) -> Self {
        let life = threads[0].life;
        let mut team = Self { regions: regions(first, marks, life.end), meetings: Vec::new(), locks: Vec::new() };
        let mut ops: Vec<Vec<Op>> = vec![Vec::new(); threads.len()];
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
            // A trace of functions has the closing barrier among the others.
            if !outline.is_of_functions() || region.members[0].barriers.is_empty() {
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

fn regions(first: u32, marks: &[Vec<Event>], end: Time) -> Vec<Region> {
    let (mut ranges, mut depth): (Vec<TimeRange>, u32) = (Vec::new(), 0);
    for mark in marks[0].iter().filter(|mark| mark.event_type == extrae::OPENMP_PARALLEL) {
        match (mark.value != 0, depth) {
            (true, 0) => ranges.push(TimeRange::new(mark.time, end.max(mark.time))),
            (false, 1) => ranges.last_mut().into_iter().for_each(|range| range.end = mark.time),
            _ => {}
        }
        depth = if mark.value == 0 { depth.saturating_sub(1) } else { depth + 1 };
    }
    let region = |(place, &range): (usize, &TimeRange)| {
        let next = ranges.get(place + 1).map_or(Time::MAX, |next| next.start);
        let parts = marks.iter().zip(first..).filter_map(|(marks, thread)| member(thread, marks, range, next));
        let (functions, members): (Vec<i64>, Vec<Member>) = parts.unzip();
        (members.first()?.thread == first).then(|| Region { function: functions[0], range, members })
    };
    ranges.iter().enumerate().filter_map(region).collect()
}

/// A thread's part in a region, and the function that it runs. It may leave that after the master has joined.
fn member(thread: u32, marks: &[Event], region: TimeRange, next_region: Time) -> Option<(i64, Member)> {
    let marks = &marks[marks.partition_point(|mark| mark.time < region.start)..];
    let marks = &marks[..marks.partition_point(|mark| mark.time <= next_region)];
    let is_function =
        |mark: &Event, enters: bool| mark.event_type == extrae::OPENMP_FUNCTION && (mark.value != 0) == enters;
    let marks = &marks[marks.iter().position(|mark| is_function(mark, true) && mark.time < region.end)?..];
    let end = marks.iter().rfind(|mark| is_function(mark, false)).map_or(region.end, |mark| mark.time);
    let is_barrier = |mark: &&Event| matches!(mark.event_type, extrae::OPENMP_BARRIER | extrae::OPENMP_JOIN);
    let edges: Vec<&Event> = marks.iter().filter(is_barrier).take_while(|mark| mark.time <= end).collect();
    // A join with the value 2 does not wait.
    let barriers = edges.array_windows().filter(|[enter, leave]| enter.value == 1 && leave.value == 0);
    let barriers = barriers.map(|[enter, leave]| TimeRange::new(enter.time, leave.time)).collect();
    Some((marks[0].value, Member { thread, range: TimeRange::new(marks[0].time, end), barriers }))
}

fn lock_uses(thread: u32, marks: &[Event]) -> Vec<LockUse> {
    let (mut uses, mut last): (Vec<LockUse>, Option<&Event>) = (Vec::new(), None);
    let mut name = 0;
    for instant in marks.chunk_by(|one, next| one.time == next.time) {
        let named = instant.iter().find(|mark| mark.event_type == extrae::OPENMP_LOCK_NAME && mark.value != 0);
        name = named.map_or(name, |mark| mark.value);
        let is_lock = |mark: &&Event| matches!(mark.event_type, extrae::OPENMP_LOCK | extrae::OPENMP_UNNAMED_LOCK);
        for mark in instant.iter().filter(is_lock) {
            let Some(before) = last.replace(mark) else { continue };
            let kind = match (before.value, mark.value) {
                (extrae::lock::REQUESTED, extrae::lock::HELD) => OpKind::Lock,
                (extrae::lock::RELEASING, extrae::lock::FREE) => OpKind::Unlock,
                _ => continue,
            };
            let lock = (mark.event_type, if mark.event_type == extrae::OPENMP_LOCK { name } else { 0 });
            uses.push(LockUse { thread, op: Op::new(kind, before.time, mark.time), lock });
        }
    }
    uses
}

/// A construct that overlaps another operation is left out. The wait that closes a region belongs to its function.
fn merge(thread: &mut Thread, mut constructs: Vec<Op>) {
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
