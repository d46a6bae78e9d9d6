//! OpenMP: the regions of each process, and the operations that their forks, barriers and locks are.

use rayon::prelude::*;

use super::{Execution, MeetingKind, Need, NeedKind, Op, OpKind, OpRef, Thread};
use crate::model::{Code, Construct, ConstructKind, Level, Lock, MAX_TIME, Outline, Time, TimeRange};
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
pub fn add_ops(outline: &Outline, mut threads: &mut [Thread], constructs: Vec<Column<Construct>>) -> Vec<Team> {
    let hierarchy = &outline.hierarchy;
    let tasks = (0..hierarchy.rows(Level::Task)).map(|task| hierarchy.children(Level::Task, task));
    let tasks: Vec<_> = tasks.filter_map(|own| Some((own.start, threads.split_off_mut(..own.len())?))).collect();
    let team = |(first, threads): (u32, &mut [Thread])| {
        let constructs = &constructs[first as usize..][..threads.len()];
        constructs.iter().any(|constructs| !constructs.is_empty()).then(|| Team::new(first, threads, constructs))
    };
    tasks.into_par_iter().filter_map(team).collect()
}

impl Team {
    fn new(first: u32, threads: &mut [Thread], constructs: &[Column<Construct>]) -> Self {
        let life = threads[0].life;
        let mut team = Self { regions: regions(first, constructs, life.end), meetings: Vec::new(), locks: Vec::new() };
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
            let locks = lock_uses(first + place as u32, &constructs[place]);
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

fn regions(first: u32, constructs: &[Column<Construct>], end: Time) -> Vec<Region> {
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
    let is_within = |it: &&Construct| it.range.start >= range.start && it.range.end <= range.end;
    let barriers = || constructs.iter().filter(|it| it.kind == ConstructKind::Barrier).filter(is_within);
    // The barriers of a nested region are another team's. Where each team's last is recorded, the outermost are this one's.
    let own_depth = match first.kind {
        ConstructKind::Team { has_last_barrier: true, .. } => barriers().map(|it| it.depth).min(),
        _ => Some(first.depth),
    };
    let barriers = barriers().filter(|it| Some(it.depth) <= own_depth).map(|it| it.range).collect();
    Some((first.kind, Member { thread, range, barriers, locks: Vec::new() }))
}

fn lock_uses(thread: u32, constructs: &[Construct]) -> Vec<LockUse> {
    let use_of = |construct: &Construct| {
        let (kind, lock) = match construct.kind {
            ConstructKind::TakeLock(lock) => (OpKind::Lock, lock),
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
