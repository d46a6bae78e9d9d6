//! Runs the threads again, in an order that keeps every dependency, and lets the caller choose the new times.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use super::{Awaited, Execution, Mark, MeetingKind, Need, NeedKind, Op, OpRef};
use crate::model::{Time, TimeRange};
use crate::platform::memory::Column;

/// Which dependencies a sweep keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holding {
    /// All that the recorded times show.
    AsRecorded,
    /// Those on another's data, whatever the recorded times say.
    Data,
}

/// An operation whose dependencies have all been entered.
pub(crate) struct Ready<'a> {
    pub at: OpRef,
    pub op: &'a Op,
    /// When it is entered in the new run.
    pub enter: Time,
    /// Each with the new time at which the other operation is entered, or 0 if that is outside the range.
    pub needs: &'a [(&'a Need, Time)],
    /// When the last member that it waits for enters their meeting: as recorded, and in the new run.
    pub arrival: Option<(Time, Time)>,
}

/// How a meeting's members have come so far.
#[derive(Default)]
struct Attendance {
    /// For each of the first members, which have all entered: the latest recorded and new entry up to it.
    lasts: Vec<(Time, Time)>,
    /// So many of the last members have entered.
    entered_last: usize,
    /// How many have gone on.
    gone: usize,
}

struct Cursor {
    ops: Range<usize>,
    /// The new entries of the operations in `ops`, as far as they are known. The last is the one being waited in.
    enters: Column<Time>,
    next_need: usize,
    /// The threads to wake when this one has entered an operation, earliest first.
    sleepers: BinaryHeap<Reverse<(u32, u32)>>,
    /// The operation that it sleeps until. A thread that was forced on is still among the sleepers of an earlier one.
    awaits: Option<(u32, u32)>,
    /// When it left the last operation so far: as recorded, and in the new run.
    left: (Time, Time),
    is_done: bool,
}

/// Visits the operations that reach into `range`. `enter` gives an operation's new entry from its recorded one, and from
/// the recorded and new time at which its thread left the one before. `leave` gives an operation's new end. Returns that
/// pair for each thread's last operation.
///
/// Dependencies on what was entered outside the range are dropped, and so is one of each cycle.
pub(crate) fn sweep(
    execution: &Execution,
    range: TimeRange,
    holding: Holding,
    enter: impl Fn(OpRef, (Time, Time), Time) -> Time,
    mut leave: impl FnMut(&Ready) -> Time,
) -> Vec<(Time, Time)> {
    let cursor = |thread: &super::Thread| {
        let first = thread.ops.partition_point(|op| op.leave < range.start);
        let ops = first..thread.ops.partition_point(|op| op.enter <= range.end).max(first);
        Cursor {
            enters: Column::with_capacity(ops.len()),
            ops,
            next_need: thread.needs.partition_point(|need| (need.op as usize) < first),
            sleepers: BinaryHeap::new(),
            awaits: None,
            left: (range.start, range.start),
            is_done: false,
        }
    };
    let cursors = execution.threads.iter().map(cursor).collect();
    let mut sweep =
        Sweep { execution, range, holding, cursors, attendances: Default::default(), awake: VecDeque::new() };
    for thread in 0..execution.threads.len() as u32 {
        sweep.enter_next(thread, &enter);
        sweep.awake.push_back(thread);
    }
    // The threads that sleep, by the recorded end of their operation. Entries that are out of date are skipped.
    let mut stuck: BinaryHeap<Reverse<(Time, u32, usize)>> = BinaryHeap::new();
    let (mut needs, mut moved) = (Vec::new(), vec![true; sweep.cursors.len()]);
    let mut changed: Vec<u32> = sweep.awake.clone().into();
    loop {
        let (thread, mut is_forced) = match sweep.awake.pop_front() {
            Some(thread) => (thread, false),
            None => {
                for thread in changed.drain(..) {
                    moved[thread as usize] = false;
                    stuck.extend(sweep.current(thread).map(|at| Reverse((execution.op(at).leave, thread, at.op as _))));
                }
                let is_current = |it: &(Time, u32, usize)| sweep.current(it.1).is_some_and(|at| at.op as usize == it.2);
                let Some(first) = std::iter::from_fn(|| stuck.pop()).map(|it| it.0).find(is_current) else { break };
                sweep.cursors[first.1 as usize].awaits = None;
                (first.1, true)
            }
        };
        while let Some(at) = sweep.current(thread) {
            let Some(arrival) = sweep.gather(at, std::mem::take(&mut is_forced), &mut needs) else { break };
            let (op, cursor) = (execution.op(at), &mut sweep.cursors[thread as usize]);
            let entered = cursor.enters[cursor.enters.len() - 1];
            cursor.left = (op.leave.min(range.end), leave(&Ready { at, op, enter: entered, needs: &needs, arrival }));
            sweep.enter_next(thread, &enter);
            if !std::mem::replace(&mut moved[thread as usize], true) {
                changed.push(thread);
            }
        }
    }
    sweep.cursors.iter().map(|cursor| cursor.left).collect()
}

struct Sweep<'a> {
    execution: &'a Execution,
    range: TimeRange,
    holding: Holding,
    cursors: Vec<Cursor>,
    attendances: rustc_hash::FxHashMap<usize, Attendance>,
    /// First in, first out, so that the members of a wide meeting do not wake each other one by one.
    awake: VecDeque<u32>,
}

impl<'a> Sweep<'a> {
    fn current(&self, thread: u32) -> Option<OpRef> {
        let cursor = &self.cursors[thread as usize];
        (!cursor.is_done).then(|| OpRef { thread, op: (cursor.ops.start + cursor.enters.len() - 1) as u32 })
    }

    fn enter_next(&mut self, thread: u32, enter: impl Fn(OpRef, (Time, Time), Time) -> Time) {
        let cursor = &mut self.cursors[thread as usize];
        let place = cursor.ops.start + cursor.enters.len();
        cursor.is_done = place == cursor.ops.end;
        if !cursor.is_done {
            let recorded = self.execution.threads[thread as usize].ops[place].enter;
            cursor.enters.push(enter(OpRef { thread, op: place as u32 }, cursor.left, recorded.max(self.range.start)));
        }
        let is_due = |it: &Reverse<(u32, u32)>| it.0.0 as usize <= place;
        while let Some(Reverse((op, sleeper))) = self.cursors[thread as usize].sleepers.peek().copied().filter(is_due) {
            self.cursors[thread as usize].sleepers.pop();
            if self.cursors[sleeper as usize].awaits.take_if(|it| *it == (thread, op)).is_some() {
                self.awake.push_back(sleeper);
            }
        }
    }

    fn sleep(&mut self, thread: u32, until: OpRef) {
        self.cursors[thread as usize].awaits = Some((until.thread, until.op));
        self.cursors[until.thread as usize].sleepers.push(Reverse((until.op, thread)));
    }

    /// Fills `needs` and returns the arrival, or else puts the thread to sleep.
    fn gather(
        &mut self,
        at: OpRef,
        is_forced: bool,
        needs: &mut Vec<(&'a Need, Time)>,
    ) -> Option<Option<(Time, Time)>> {
        let (thread, op) = (&self.execution.threads[at.thread as usize], self.execution.op(at));
        let all = &thread.needs[self.cursors[at.thread as usize].next_need..];
        let own = &all[..all.iter().take_while(|need| need.op == at.op).count()];
        needs.clear();
        for need in own {
            let entered = match (need.kind, self.holding) {
                (NeedKind::Arrival, _) => continue,
                (NeedKind::Collective, Holding::AsRecorded) => {
                    self.arrival(need.of, op).map(|it| it.map_or(0, |it| it.1))
                }
                (NeedKind::Send, _) | (_, Holding::AsRecorded) => entry(&self.cursors, need.of),
                (_, Holding::Data) => continue,
            };
            match entered {
                Ok(time) => needs.push((need, time)),
                Err(_) if is_forced => {}
                Err(absent) => {
                    self.sleep(at.thread, absent);
                    return None;
                }
            }
        }
        let arrival = match if op.kind.posts() { Ok(None) } else { self.arrival(at, op) } {
            Err(absent) if !is_forced => {
                self.sleep(at.thread, absent);
                return None;
            }
            arrival => arrival.ok().flatten(),
        };
        let completed = own.iter().filter(|need| need.kind == NeedKind::Collective).map(|need| need.of);
        completed.chain((!op.kind.posts()).then_some(at)).for_each(|member| self.go_on(member));
        self.cursors[at.thread as usize].next_need += own.len();
        Some(arrival)
    }

    /// For a `member` of a meeting, which `completing` completes. The error is a member to wait for.
    fn arrival(&mut self, member: OpRef, completing: &Op) -> Result<Option<(Time, Time)>, OpRef> {
        let execution = self.execution;
        let Some(number) = execution.op(member).meeting() else { return Ok(None) };
        let (meeting, for_data) = (&execution.meetings[number], self.holding == Holding::Data);
        let members = execution.members(meeting);
        let count = match meeting.kind {
            _ if !for_data => execution.awaited(meeting, member, completing.range()),
            _ if !completing.has(Mark::NeedsData) => Awaited::Nobody,
            MeetingKind::FromRoot => Awaited::Root,
            _ => Awaited::First(members.len()),
        };
        let count = match count {
            Awaited::Nobody | Awaited::First(0) => return Ok(None),
            Awaited::Root => return Ok(Some((execution.op(meeting.root).enter, entry(&self.cursors, meeting.root)?))),
            Awaited::First(count) => count,
        };
        let Attendance { lasts, entered_last, .. } = self.attendances.entry(number).or_default();
        // Members that come one by one would each wake all who wait, if those waited for the next and not for the last.
        while !for_data && count == members.len() && lasts.len() + *entered_last < count {
            entry(&self.cursors, members[count - 1 - *entered_last])?;
            *entered_last += 1;
        }
        while let Some(&next) = members[..count].get(lasts.len()) {
            let (op, (then, now)) = (execution.op(next), lasts.last().copied().unwrap_or_default());
            let counts = !for_data || op.has(Mark::GivesData);
            lasts.push(if counts { (then.max(op.enter), now.max(entry(&self.cursors, next)?)) } else { (then, now) });
        }
        Ok(Some(lasts[count - 1]))
    }

    /// Forgets a meeting once all its members have gone on.
    fn go_on(&mut self, member: OpRef) {
        let Some(number) = self.execution.op(member).meeting() else { return };
        let attendance = self.attendances.entry(number).or_default();
        attendance.gone += 1;
        if attendance.gone == self.execution.members(&self.execution.meetings[number]).len() {
            self.attendances.remove(&number);
        }
    }
}

/// An operation's new entry, or 0 if it is outside the range. The error is the operation, if it is still to come.
fn entry(cursors: &[Cursor], of: OpRef) -> Result<Time, OpRef> {
    let cursor = &cursors[of.thread as usize];
    if !cursor.ops.contains(&(of.op as usize)) {
        return Ok(0);
    }
    cursor.enters.get(of.op as usize - cursor.ops.start).copied().ok_or(of)
}
