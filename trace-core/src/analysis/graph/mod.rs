//! A run as its threads lived it: the operations in which they can wait, what each operation depends on, and the
//! call path that each thread is on in between. Wait states, replays and clock correction all start from this.

mod activity;
mod collectives;
mod meetings;
mod messages;
mod paths;
mod sweep;
mod teams;
mod threads;

use std::ops::Range;

use rayon::prelude::*;

pub(crate) use self::activity::{Activity, Tally};
pub(crate) use self::collectives::Collectives;
pub use self::collectives::{Collective, CollectiveMember};
pub(crate) use self::meetings::{Meeting, MeetingKind};
pub(crate) use self::messages::EAGER_LIMIT_BYTES;
pub(crate) use self::paths::{Frame, PathId, Paths};
pub(crate) use self::sweep::{Ready, sweep};
pub(crate) use self::teams::{LockTime, Member, Region};
use crate::model::{Posted, Role, SendMode, Time, TimeRange};
use crate::platform::memory::Column;
use crate::store::Store;
use crate::{Progress, Result};

/// What an operation does, as far as waiting goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OpKind {
    Send,
    /// A send that always waits for its receive.
    SynchronousSend,
    Receive,
    SendReceive,
    /// Starts a send or a receive, and returns at once.
    Post,
    /// Starts any number of them.
    PostMany,
    Wait,
    Test,
    Collective,
    Init,
    Finalize,
    OtherMpi,
    /// The master opens a parallel region.
    Fork,
    /// A worker is unused until the next region.
    Idle,
    Barrier,
    /// The barrier that closes a region.
    Join,
    Lock,
    Unlock,
}

impl OpKind {
    fn of_call(role: Role) -> Self {
        match role {
            Role::Send(SendMode::Standard) => Self::Send,
            Role::Send(SendMode::Synchronous) => Self::SynchronousSend,
            Role::Receive => Self::Receive,
            Role::SendReceive => Self::SendReceive,
            Role::Post(Posted::ManyPersistent) => Self::PostMany,
            Role::Post(_) => Self::Post,
            Role::Wait => Self::Wait,
            Role::Test | Role::Probe => Self::Test,
            Role::Init => Self::Init,
            Role::Finalize => Self::Finalize,
            role if MeetingKind::of_call(role).is_some() => Self::Collective,
            _ => Self::OtherMpi,
        }
    }

    pub fn posts(self) -> bool {
        matches!(self, Self::Post | Self::PostMany)
    }

    pub fn is_mpi(self) -> bool {
        self as u8 <= Self::OtherMpi as u8
    }

    /// Whether it takes no time on an ideal network.
    pub fn communicates(self) -> bool {
        self as u8 <= Self::Collective as u8
    }

    pub fn waits_for_messages(self) -> bool {
        matches!(self, Self::Receive | Self::SendReceive | Self::Wait)
    }
}

/// An MPI call or an OpenMP construct. Those of a thread do not overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub enter: Time,
    pub leave: Time,
    meeting: u32,
    /// The number of the MPI call, and 0 for a construct.
    pub call: u16,
    pub kind: OpKind,
}

impl Op {
    fn new(kind: OpKind, enter: Time, leave: Time) -> Self {
        Self { enter, leave: leave.max(enter), meeting: u32::MAX, call: 0, kind }
    }

    pub fn range(&self) -> TimeRange {
        TimeRange::new(self.enter, self.leave)
    }

    /// Its place in [`Execution::meetings`].
    pub fn meeting(&self) -> Option<usize> {
        (self.meeting != u32::MAX).then_some(self.meeting as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OpRef {
    pub thread: u32,
    pub op: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NeedKind {
    /// The call that sends what this one receives.
    Send,
    /// The call that posts the receive for what this one sends.
    Post,
    /// The release of the lock that this one takes.
    Release,
}

/// An operation cannot end before another has been entered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    pub op: u32,
    pub of: OpRef,
    /// When the other is entered.
    pub time: Time,
    pub bytes: i64,
    pub kind: NeedKind,
}

#[derive(Default)]
pub(crate) struct Thread {
    pub ops: Column<Op>,
    /// In the order of their operations.
    pub needs: Column<Need>,
    pub activity: Activity,
    /// From its start to its end, where the trace records those.
    pub life: TimeRange,
    pub last_event: Time,
    /// The operations that may have waited, but whose partners the trace lacks.
    pub unmatched: Column<u32>,
    /// Where the trace records it: when each non-blocking send's call is entered, and when the send is complete.
    send_completions: Column<(Time, Time)>,
}

impl Thread {
    /// Each operation with its place and its needs.
    pub fn ops_with_needs(&self) -> impl Iterator<Item = (u32, &Op, &[Need])> {
        let mut rest = &self.needs[..];
        self.ops.iter().zip(0..).map(move |(op, place)| {
            let own = rest.iter().take_while(|need| need.op == place).count();
            (place, op, rest.split_off(..own).unwrap_or_default())
        })
    }

    /// The operations that reach into `range`.
    pub fn ops_within(&self, range: TimeRange) -> &[Op] {
        let rest = &self.ops[self.ops.partition_point(|op| op.leave <= range.start)..];
        &rest[..rest.partition_point(|op| op.enter < range.end)]
    }

    fn list_unmatched(&mut self) {
        let mut completions: Vec<Time> = std::mem::take(&mut self.send_completions).iter().map(|it| it.1).collect();
        completions.sort_unstable();
        let completes_send = |op: &Op| {
            completions.get(completions.partition_point(|&it| it < op.enter)).is_some_and(|&it| it <= op.leave)
        };
        let is_unmatched = |(_, op, needs): &(u32, &Op, &[Need])| match op.kind {
            OpKind::Collective => op.meeting().is_none(),
            kind => kind.waits_for_messages() && needs.is_empty() && !completes_send(op),
        };
        self.unmatched = self.ops_with_needs().filter(is_unmatched).map(|(place, ..)| place).collect();
    }

    /// The operations that last from `time` or earlier to `time` or later.
    fn ops_touching(&self, time: Time) -> Range<usize> {
        /// Calls without duration can pile up at one instant in a trace with a coarse clock.
        const MOST: usize = 64;
        let first = self.ops.partition_point(|op| op.leave < time);
        first..first + self.ops[first..].iter().take(MOST).take_while(|op| op.enter <= time).count()
    }

    /// The operation of a fitting kind that is entered at `time`.
    fn op_entered_at(&self, time: Time, fits: impl Fn(&Op) -> bool) -> Option<u32> {
        let mut places = self.ops_touching(time);
        places.find(|&place| self.ops[place].enter == time && fits(&self.ops[place])).map(|place| place as u32)
    }
}

pub(crate) struct Execution {
    pub threads: Vec<Thread>,
    pub meetings: Column<Meeting>,
    members: Column<OpRef>,
    /// Task by task, and then by time.
    pub regions: Vec<Region>,
    pub paths: Paths,
    /// The messages of which both ends lie in a call.
    pub linked_messages: u64,
}

impl Execution {
    /// The steps that [`Self::read`] adds to `progress` for each thread.
    pub const STEPS: u64 = 3;

    pub fn read(store: &Store, progress: &Progress) -> Result<Self> {
        let (mut threads, constructs, paths) = threads::read(store, progress)?;
        let teams = teams::add_ops(&store.outline, &mut threads, constructs);
        let mut execution = Self {
            threads,
            meetings: Column::default(),
            members: Column::default(),
            regions: Vec::new(),
            paths,
            linked_messages: 0,
        };
        let linked: Vec<_> = store
            .thread_runs()
            .map(|run| messages::needs(store, &execution.threads, run, progress))
            .collect::<Result<_>>()?;
        execution.linked_messages = linked.iter().map(|(_, count)| count).sum();
        for (thread, needs) in execution.threads.iter_mut().zip(linked.into_iter().flat_map(|(needs, _)| needs)) {
            thread.needs = needs;
        }
        execution.add_collectives(store)?;
        teams.into_iter().for_each(|team| team.link(&mut execution));
        execution.threads.par_iter_mut().for_each(|thread| {
            thread.needs.sort_by_key(|need| need.op);
            thread.list_unmatched();
            thread.ops.settle();
            thread.needs.settle();
            thread.unmatched.settle();
        });
        Ok(execution)
    }

    pub fn weight(&self) -> usize {
        let of_thread = |it: &Thread| size_of::<Thread>() + it.ops.weight() + it.needs.weight() + it.activity.weight();
        self.threads.iter().map(of_thread).sum::<usize>() + self.members.weight() + self.meetings.weight()
    }

    pub fn op(&self, at: OpRef) -> &Op {
        &self.threads[at.thread as usize].ops[at.op as usize]
    }

    /// The part of `range` from when the last rank has left `MPI_Init` until the last enters `MPI_Finalize`. Where those repeat, it runs
    /// from the first of the one to the last of the other. A range that has none of that is taken whole.
    pub fn main_part(&self, range: TimeRange) -> TimeRange {
        let lasts = |kind: MeetingKind, time: fn(&Op) -> Time| {
            let meetings = self.meetings.iter().filter(move |meeting| meeting.kind == kind);
            meetings.filter_map(move |meeting| self.members(meeting).iter().map(|&it| time(self.op(it))).max())
        };
        let start = lasts(MeetingKind::Init, |op| op.leave).min().unwrap_or(0);
        let end = lasts(MeetingKind::Finalize, |op| op.enter).max().unwrap_or(TimeRange::ALL.end);
        Some(range.intersect(TimeRange::new(start, end))).filter(|part| part.duration() > 0).unwrap_or(range)
    }

    /// In the order of their ranks.
    pub fn members(&self, meeting: &Meeting) -> &[OpRef] {
        &self.members[meeting.members.clone()]
    }
}
