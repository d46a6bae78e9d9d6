//! Runs the threads again, in an order that keeps every dependency, and lets the caller choose the new times.
//!
//! Each process runs its own threads in rounds, each thread as far as it gets, and after each round it sends the new times
//! that others need. If it sent them only once all its threads are stuck, the processes would work in turn.

mod attendance;

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::attendance::{Attendances, Coming};
use super::meetings::Awaited;
use super::{Execution, Mark, Meeting, MeetingKind, Need, NeedKind, Op, OpRef, Seat, Thread};
use crate::model::{Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::{Conversation, Own, Peers, Turn};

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

struct Cursor {
    ops: Range<usize>,
    /// The new entries of the operations in `ops`, as far as they are known. The last is the one being waited in.
    enters: Column<Time>,
    next_need: usize,
    /// Its place among the border's watched operations.
    next_watched: usize,
    /// The threads to wake when this one has entered an operation, earliest first.
    sleepers: BinaryHeap<Reverse<(u32, u32)>>,
    /// When the operation's meeting lets it go on, once that is known.
    release: Option<Time>,
    /// When it left the last operation so far: as recorded, and in the new run.
    left: (Time, Time),
    is_asleep: bool,
    is_done: bool,
    has_moved: bool,
}

/// What one process tells another.
#[derive(Serialize, Deserialize)]
enum Note {
    /// The operation in a slot of the border is entered.
    Entered(u32, Time),
    Coming(Coming),
    Released(OpRef, Time),
}

/// Visits this process's operations that reach into `range`. `enter` gives an operation's new entry from its recorded
/// one, and from the recorded and new time at which its thread left the one before. `leave` gives an operation's new
/// end. Returns that pair for each thread's last operation.
///
/// Dependencies on what was entered outside the range are dropped, and so is one of each cycle.
pub(crate) fn sweep(
    execution: &Execution,
    peers: &Peers,
    range: TimeRange,
    holding: Holding,
    enter: impl Fn(OpRef, (Time, Time), Time) -> Time,
    mut leave: impl FnMut(&Ready) -> Time,
) -> Own<(Time, Time)> {
    let mut sweep = Sweep::new(execution, peers, range, holding);
    execution.threads.rows().for_each(|thread| sweep.enter_next(thread, &enter));
    let (mut needs, mut forced) = (Vec::new(), None);
    loop {
        let mut left_in_round = sweep.awake.len();
        while let Some(thread) = sweep.awake.pop_front() {
            while let Some(at) = sweep.current(thread) {
                let Some(arrival) = sweep.gather(at, forced.take().is_some(), &mut needs) else { break };
                let (op, cursor) = (execution.op(at), &mut sweep.cursors[thread]);
                let ready = Ready { at, op, enter: cursor.enters[cursor.enters.len() - 1], needs: &needs, arrival };
                cursor.left = (op.leave.min(range.end), leave(&ready));
                sweep.enter_next(thread, &enter);
            }
            left_in_round -= 1;
            if left_in_round == 0 {
                sweep.talk.send_news();
                left_in_round = sweep.awake.len();
            }
        }
        let Sweep { talk, stuck, cursors, .. } = &mut sweep;
        match talk.next(|| stuck.first(execution, cursors)) {
            Turn::Mail(notes) => notes.into_iter().for_each(|note| sweep.take(note)),
            Turn::Stuck((_, thread)) if execution.threads.holds(thread) => {
                forced = Some(thread);
                wake(&mut sweep.cursors, &mut sweep.awake, thread);
            }
            Turn::Stuck(_) => {}
            Turn::Done => return sweep.cursors.map(|_, cursor| cursor.left),
        }
    }
}

fn is_swept(op: TimeRange, range: TimeRange) -> bool {
    op.end >= range.start && op.start <= range.end
}

struct Sweep<'a> {
    execution: &'a Execution,
    peers: &'a Peers,
    range: TimeRange,
    holding: Holding,
    cursors: Own<Cursor>,
    /// First in, first out, so that the members of a wide meeting do not wake each other one by one.
    awake: VecDeque<u32>,
    stuck: Stuck,
    attendances: Attendances<'a>,
    /// For each non-blocking collective that is being completed: when it lets the call go on, once that is known.
    requests: FxHashMap<OpRef, Option<Time>>,
    /// By the slots of the border: one more than the new entry, or 0 until that has come; and who sleeps until then.
    far_enters: Vec<Time>,
    far_sleepers: FxHashMap<u32, Vec<u32>>,
    talk: Conversation<'a, Note, (Time, u32)>,
}

impl<'a> Sweep<'a> {
    fn new(execution: &'a Execution, peers: &'a Peers, range: TimeRange, holding: Holding) -> Self {
        let cursor = |thread: u32, own: &Thread| {
            let first = own.ops.partition_point(|op| op.leave < range.start);
            let ops = first..own.ops.partition_point(|op| op.enter <= range.end).max(first);
            Cursor {
                enters: Column::with_capacity(ops.len()),
                ops,
                next_need: own.needs.partition_point(|need| (need.op as usize) < first),
                next_watched: execution.border.watched.partition_point(|it| it.0 < OpRef { thread, op: first as u32 }),
                sleepers: BinaryHeap::new(),
                release: None,
                left: (range.start, range.start),
                is_asleep: false,
                is_done: false,
                has_moved: false,
            }
        };
        Self {
            execution,
            peers,
            range,
            holding,
            cursors: execution.threads.map(cursor),
            awake: execution.threads.rows().collect(),
            stuck: Stuck::default(),
            attendances: Attendances::new(execution, range, holding),
            requests: FxHashMap::default(),
            far_enters: vec![0; execution.border.needed.len()],
            far_sleepers: FxHashMap::default(),
            talk: Conversation::begin(peers),
        }
    }

    fn current(&self, thread: u32) -> Option<OpRef> {
        self.cursors[thread].current().map(|op| OpRef { thread, op })
    }

    fn enter_next(&mut self, thread: u32, enter: impl Fn(OpRef, (Time, Time), Time) -> Time) {
        let (execution, cursor) = (self.execution, &mut self.cursors[thread]);
        let place = cursor.ops.start + cursor.enters.len();
        (cursor.is_done, cursor.release) = (place == cursor.ops.end, None);
        if cursor.is_done {
            return;
        }
        if !std::mem::replace(&mut cursor.has_moved, true) {
            self.stuck.moved.push(thread);
        }
        let at = OpRef { thread, op: place as u32 };
        let op = execution.op(at);
        let time = enter(at, cursor.left, op.enter.max(self.range.start));
        cursor.enters.push(time);
        while let Some(&(_, process, slot)) = execution.border.watched.get(cursor.next_watched).filter(|it| it.0 == at)
        {
            self.talk.add(process as usize, Note::Entered(slot, time));
            cursor.next_watched += 1;
        }
        while let Some(&Reverse((_, sleeper))) = self.cursors[thread].sleepers.peek().filter(|it| it.0.0 <= at.op) {
            self.cursors[thread].sleepers.pop();
            wake(&mut self.cursors, &mut self.awake, sleeper);
        }
        if let Some((meeting, seat)) = execution.seat(op) {
            self.tell_keeper(meeting, seat, Some(time), self.awaited(op, meeting, seat));
        }
    }

    /// By a member while it is in the meeting itself.
    fn awaited(&self, op: &Op, meeting: &Meeting, seat: &Seat) -> Awaited {
        match self.holding {
            _ if op.kind.posts() => Awaited::Nobody,
            Holding::AsRecorded => seat.awaited,
            Holding::Data if !op.has(Mark::NeedsData) => Awaited::Nobody,
            Holding::Data if meeting.kind == MeetingKind::FromRoot => Awaited::Root,
            Holding::Data => Awaited::First(meeting.size),
        }
    }

    fn tell_keeper(&mut self, meeting: &Meeting, seat: &Seat, enter: Option<Time>, awaited: Awaited) {
        let note = Note::Coming(Coming { roll: meeting.roll, place: seat.place, enter, awaited });
        let keeper = meeting.keeper as usize;
        if self.peers.is_alone() || keeper == self.peers.own() { self.take(note) } else { self.talk.add(keeper, note) }
    }

    fn take(&mut self, note: Note) {
        let Self { execution, peers, cursors, awake, requests, talk, .. } = self;
        let mut release = |member: OpRef, time: Time| {
            let Some(cursor) = cursors.get_mut(member.thread) else {
                return talk.add(peers.owner(member.thread), Note::Released(member, time));
            };
            // A thread that was forced on has no more use for it.
            if execution.op(member).kind.posts() {
                requests.entry(member).and_modify(|it| *it = Some(time));
            } else if cursor.current() == Some(member.op) {
                cursor.release = Some(time);
            }
            wake(cursors, awake, member.thread);
        };
        match note {
            Note::Coming(coming) => self.attendances.hear(coming, release),
            Note::Released(member, time) => release(member, time),
            Note::Entered(slot, time) => {
                self.far_enters[slot as usize] = time.max(0).saturating_add(1);
                self.far_sleepers.remove(&slot).into_iter().flatten().for_each(|it| wake(cursors, awake, it));
            }
        }
    }

    /// Fills `needs` and returns the arrival, or else puts the thread to sleep.
    fn gather(
        &mut self,
        at: OpRef,
        is_forced: bool,
        needs: &mut Vec<(&'a Need, Time)>,
    ) -> Option<Option<(Time, Time)>> {
        let (execution, op) = (self.execution, self.execution.op(at));
        let first = self.cursors[at.thread].next_need;
        let all = &execution.threads[at.thread].needs[first..];
        let own = &all[..all.iter().take_while(|need| need.op == at.op).count()];
        needs.clear();
        for (need, place) in own.iter().zip(first..) {
            let entered = match (need.kind, self.holding) {
                (NeedKind::Arrival, _) => continue,
                (NeedKind::Collective, Holding::AsRecorded) => self.request(need.of),
                (NeedKind::Send, _) | (_, Holding::AsRecorded) => self.entry(need.of, at.thread, place),
                (_, Holding::Data) => continue,
            };
            match entered {
                Some(time) => needs.push((need, time)),
                None if is_forced => {}
                None => return self.sleep(at.thread),
            }
        }
        let seat = execution.seat(op).filter(|(meeting, seat)| self.awaited(op, meeting, seat) != Awaited::Nobody);
        let arrival = seat.map(|(_, seat)| seat.last.0).zip(self.cursors[at.thread].release);
        if seat.is_some() && arrival.is_none() && !is_forced {
            return self.sleep(at.thread);
        }
        own.iter().filter(|need| need.kind == NeedKind::Collective).for_each(|need| _ = self.requests.remove(&need.of));
        self.cursors[at.thread].next_need += own.len();
        Some(arrival)
    }

    fn sleep<T>(&mut self, thread: u32) -> Option<T> {
        self.cursors[thread].is_asleep = true;
        None
    }

    /// An operation's new entry, or 0 if it is outside the range. If it is still to come, it will wake the `asker`.
    /// That has the need for it at `place`.
    fn entry(&mut self, of: OpRef, asker: u32, place: usize) -> Option<Time> {
        let Some(cursor) = self.cursors.get_mut(of.thread) else {
            let slot = self.execution.border.slots[asker][place] as usize;
            return match self.far_enters[slot] {
                0 if is_swept(self.execution.border.needed[slot], self.range) => {
                    self.far_sleepers.entry(slot as u32).or_default().push(asker);
                    None
                }
                time => Some((time - 1).max(0)),
            };
        };
        if !cursor.ops.contains(&(of.op as usize)) {
            return Some(0);
        }
        let entered = cursor.enters.get(of.op as usize - cursor.ops.start).copied();
        entered.is_none().then(|| cursor.sleepers.push(Reverse((of.op, asker))));
        entered
    }

    /// When the collective that `post` has started lets the call that completes it go on.
    fn request(&mut self, post: OpRef) -> Option<Time> {
        let seat = self.execution.seat(self.execution.op(post));
        let Some((meeting, seat)) = seat.filter(|(_, seat)| seat.awaited != Awaited::Nobody) else { return Some(0) };
        if let Entry::Vacant(unasked) = self.requests.entry(post) {
            unasked.insert(None);
            self.tell_keeper(meeting, seat, None, seat.awaited);
        }
        self.requests[&post]
    }
}

impl Cursor {
    fn current(&self) -> Option<u32> {
        (!self.is_done && !self.enters.is_empty()).then(|| (self.ops.start + self.enters.len() - 1) as u32)
    }
}

/// A thread may be woken for what it no longer waits for, and then only looks again.
fn wake(cursors: &mut Own<Cursor>, awake: &mut VecDeque<u32>, thread: u32) {
    if std::mem::take(&mut cursors[thread].is_asleep) {
        awake.push_back(thread);
    }
}

/// Finds the thread to force on when all sleep.
#[derive(Default)]
struct Stuck {
    /// By the recorded end of their operation. Entries that are out of date are skipped.
    threads: BinaryHeap<Reverse<(Time, u32, u32)>>,
    /// Those that have entered another operation since.
    moved: Vec<u32>,
}

impl Stuck {
    fn first(&mut self, execution: &Execution, cursors: &mut Own<Cursor>) -> Option<(Time, u32)> {
        for thread in self.moved.drain(..) {
            cursors[thread].has_moved = false;
            let entry = |op| Reverse((execution.op(OpRef { thread, op }).leave, thread, op));
            self.threads.extend(cursors[thread].current().map(entry));
        }
        while self.threads.peek().is_some_and(|&Reverse((_, thread, op))| cursors[thread].current() != Some(op)) {
            self.threads.pop();
        }
        self.threads.peek().map(|&Reverse((leave, thread, _))| (leave, thread))
    }
}
