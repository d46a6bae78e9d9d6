//! Runs the threads again, in an order that keeps every dependency, and lets the caller choose the new times.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Execution, MeetingKind, Need, Op, OpRef};
use crate::model::{Time, TimeRange};
use crate::platform::memory::Column;

/// An operation whose dependencies have all been entered.
pub(crate) struct Ready<'a> {
    pub at: OpRef,
    pub op: &'a Op,
    /// When it is entered in the new run.
    pub enter: Time,
    /// Each with the new time at which the other operation is entered.
    pub needs: &'a [(&'a Need, Time)],
    /// When the last member that it waits for enters their meeting: as recorded, and in the new run.
    pub arrival: Option<(Time, Time)>,
}

/// How a meeting's members have come so far.
#[derive(Clone, Copy, Default)]
struct Attendance {
    /// So many of the first members have all entered.
    present: u32,
    /// The latest of their recorded and new entries.
    last: (Time, Time),
}

struct Cursor {
    ops: Range<usize>,
    /// The new entries of the operations in `ops`, as far as they are known. The last is the one being waited in.
    enters: Column<Time>,
    next_need: usize,
    /// The threads to wake when this one has entered an operation, earliest first.
    sleepers: BinaryHeap<Reverse<(u32, u32)>>,
    /// When it left the last operation so far: as recorded, and in the new run.
    left: (Time, Time),
    is_done: bool,
}

/// Visits the operations that reach into `range`. `enter` gives a thread's new time at a recorded time, from the
/// recorded and new time at which it last left an operation, and `leave` gives an operation's new end. Returns that
/// pair for each thread's last operation.
///
/// Dependencies on what was entered outside the range are dropped, and so is one of each cycle.
pub(crate) fn sweep(
    execution: &Execution,
    range: TimeRange,
    enter: impl Fn(u32, (Time, Time), Time) -> Time,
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
            left: (range.start, range.start),
            is_done: false,
        }
    };
    let cursors = execution.threads.iter().map(cursor).collect();
    let mut sweep = Sweep { execution, range, cursors, attendances: Default::default(), awake: Vec::new() };
    for thread in 0..execution.threads.len() as u32 {
        sweep.enter_next(thread, &enter);
        sweep.awake.push(thread);
    }
    // The threads that sleep, by the recorded end of their operation. Entries that are out of date are skipped.
    let mut stuck: BinaryHeap<Reverse<(Time, u32, usize)>> = BinaryHeap::new();
    let (mut needs, mut moved) = (Vec::new(), vec![true; sweep.cursors.len()]);
    let mut changed: Vec<u32> = sweep.awake.clone();
    loop {
        let (thread, mut is_forced) = match sweep.awake.pop() {
            Some(thread) => (thread, false),
            None => {
                for thread in changed.drain(..) {
                    moved[thread as usize] = false;
                    stuck.extend(sweep.current(thread).map(|at| Reverse((execution.op(at).leave, thread, at.op as _))));
                }
                let is_current = |it: &(Time, u32, usize)| sweep.current(it.1).is_some_and(|at| at.op as usize == it.2);
                let Some(first) = std::iter::from_fn(|| stuck.pop()).map(|it| it.0).find(is_current) else { break };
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
    cursors: Vec<Cursor>,
    attendances: rustc_hash::FxHashMap<usize, Attendance>,
    awake: Vec<u32>,
}

/// What is known of another thread's operation.
enum Entry {
    At(Time),
    NotYet,
    OutOfRange,
}

impl<'a> Sweep<'a> {
    fn current(&self, thread: u32) -> Option<OpRef> {
        let cursor = &self.cursors[thread as usize];
        (!cursor.is_done).then(|| OpRef { thread, op: (cursor.ops.start + cursor.enters.len() - 1) as u32 })
    }

    fn enter_next(&mut self, thread: u32, enter: impl Fn(u32, (Time, Time), Time) -> Time) {
        let cursor = &mut self.cursors[thread as usize];
        let place = cursor.ops.start + cursor.enters.len();
        cursor.is_done = place == cursor.ops.end;
        if !cursor.is_done {
            let recorded = self.execution.threads[thread as usize].ops[place].enter;
            cursor.enters.push(enter(thread, cursor.left, recorded.max(self.range.start)));
        }
        while let Some(Reverse((_, sleeper))) = cursor.sleepers.peek().copied().filter(|it| it.0.0 as usize <= place) {
            cursor.sleepers.pop();
            self.awake.push(sleeper);
        }
    }

    fn entry(&self, of: OpRef) -> Entry {
        let cursor = &self.cursors[of.thread as usize];
        if !cursor.ops.contains(&(of.op as usize)) {
            return Entry::OutOfRange;
        }
        cursor.enters.get(of.op as usize - cursor.ops.start).map_or(Entry::NotYet, |&time| Entry::At(time))
    }

    fn sleep(&mut self, thread: u32, until: OpRef) {
        self.cursors[until.thread as usize].sleepers.push(Reverse((until.op, thread)));
    }

    /// Fills `needs` and returns the arrival, or else puts the thread to sleep.
    fn gather(
        &mut self,
        at: OpRef,
        is_forced: bool,
        needs: &mut Vec<(&'a Need, Time)>,
    ) -> Option<Option<(Time, Time)>> {
        let all = &self.execution.threads[at.thread as usize].needs[self.cursors[at.thread as usize].next_need..];
        let own = &all[..all.iter().take_while(|need| need.op == at.op).count()];
        needs.clear();
        for need in own {
            match self.entry(need.of) {
                Entry::At(time) => needs.push((need, time)),
                Entry::NotYet if !is_forced => {
                    self.sleep(at.thread, need.of);
                    return None;
                }
                _ => {}
            }
        }
        let arrival = match self.arrival(at) {
            Err(absent) if !is_forced => {
                self.sleep(at.thread, absent);
                return None;
            }
            arrival => arrival.ok().flatten(),
        };
        self.cursors[at.thread as usize].next_need += own.len();
        Some(arrival)
    }

    /// The error is a member to wait for.
    fn arrival(&mut self, at: OpRef) -> Result<Option<(Time, Time)>, OpRef> {
        let Some(number) = self.execution.op(at).meeting() else { return Ok(None) };
        let meeting = &self.execution.meetings[number];
        let members = self.execution.members(meeting);
        let awaited = match meeting.kind {
            MeetingKind::FromRoot | MeetingKind::Fork => std::slice::from_ref(&meeting.root),
            MeetingKind::ToRoot if at != meeting.root => return Ok(None),
            MeetingKind::Scan => return self.scan_arrival(members, at),
            _ => members,
        };
        let mut attendance = self.attendances.get(&number).copied().unwrap_or_default();
        let outcome = self.attend(&mut attendance, awaited);
        self.attendances.insert(number, attendance);
        outcome.map(|()| Some(attendance.last))
    }

    fn scan_arrival(&self, members: &[OpRef], at: OpRef) -> Result<Option<(Time, Time)>, OpRef> {
        let mut attendance = Attendance::default();
        self.attend(&mut attendance, members.split(|&member| member == at).next().unwrap_or_default())?;
        Ok(Some(attendance.last))
    }

    fn attend(&self, attendance: &mut Attendance, awaited: &[OpRef]) -> Result<(), OpRef> {
        for &member in &awaited[attendance.present as usize..] {
            match self.entry(member) {
                Entry::At(time) => {
                    let (recorded, new) = attendance.last;
                    attendance.last = (recorded.max(self.execution.op(member).enter), new.max(time));
                }
                Entry::NotYet => return Err(member),
                Entry::OutOfRange => {}
            }
            attendance.present += 1;
        }
        Ok(())
    }
}
