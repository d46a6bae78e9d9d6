//! The operations in which a thread can wait, and what each needs of other threads.

use serde::{Deserialize, Serialize};

use crate::model::{Joint, Posted, Role, SendMode, Time, TimeRange};

/// What an operation does, as far as waiting goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    PostCollective,
    Wait,
    Test,
    Probe,
    TestProbe,
    OneSided,
    Collective,
    FileCollective,
    File,
    Init,
    Finalize,
    OtherMpi,
    /// The master opens a parallel region.
    Fork,
    /// A worker is unused until the next region.
    Idle,
    /// A barrier or, if the thread runs tasks in it, a part between those. So are the next two.
    Barrier,
    /// The barrier that closes a region.
    Join,
    TaskWait,
    Lock,
    Mutex,
    /// A condition's wait.
    Signal,
    Unlock,
    JoinThread,
    /// A thread has yet to be created.
    Start,
    /// An instant that another thread depends on: a thread is created, or ends.
    Mark,
    /// A host hands work to a stream or a queue.
    Launch,
    /// A host has data copied, and waits for that.
    Copy,
    DeviceSync,
    /// A thread waits for work that it has handed to another.
    AwaitHelper,
    /// A stream, a queue or a helper has nothing to do.
    Gap,
    /// A collective or a message of NCCL, RCCL or Gloo.
    GroupCollective,
}

impl OpKind {
    pub(super) fn of_call(role: Role) -> Self {
        match role {
            Role::Send(SendMode::Standard) => Self::Send,
            Role::Send(SendMode::Synchronous) => Self::SynchronousSend,
            Role::Receive => Self::Receive,
            Role::SendReceive => Self::SendReceive,
            Role::Post(Posted::ManyPersistent) => Self::PostMany,
            Role::Post(_) => Self::Post,
            Role::PostCollective(_) => Self::PostCollective,
            Role::Wait => Self::Wait,
            Role::Test => Self::Test,
            Role::Probe => Self::Probe,
            Role::TestProbe => Self::TestProbe,
            Role::OneSided | Role::Epoch(_) => Self::OneSided,
            Role::Joint(Joint::File) => Self::FileCollective,
            Role::Collective(_) | Role::Joint(_) => Self::Collective,
            Role::Io => Self::File,
            Role::Init => Self::Init,
            Role::Finalize => Self::Finalize,
            _ => Self::OtherMpi,
        }
    }

    pub fn posts(self) -> bool {
        matches!(self, Self::Post | Self::PostMany | Self::PostCollective)
    }

    pub fn is_mpi(self) -> bool {
        self as u8 <= Self::OtherMpi as u8
    }

    pub fn is_of_team(self) -> bool {
        !self.is_mpi() && self as u8 <= Self::Mark as u8
    }

    pub fn communicates(self) -> bool {
        self as u8 <= Self::Collective as u8
    }

    pub fn waits_for_messages(self) -> bool {
        matches!(self, Self::Receive | Self::SendReceive | Self::Wait)
    }

    pub fn polls(self) -> bool {
        matches!(self, Self::Test | Self::TestProbe)
    }

    pub fn takes_lock(self) -> bool {
        matches!(self, Self::Lock | Self::Mutex | Self::Signal)
    }

    /// Whether it is an MPI call that may wait for another rank.
    pub fn blocks(self) -> bool {
        self.communicates() && !self.posts() && !self.polls() && self != Self::OneSided
            || matches!(self, Self::FileCollective | Self::Finalize)
    }
}

/// What has been found out about an operation.
#[derive(Clone, Copy)]
pub(crate) enum Mark {
    /// It is at one end of a message, or in a meeting.
    HasPartner,
    /// The tracer does not name its partners, which are inferred from order and time.
    Inferred,
    /// It cannot leave its meeting before every member that gives data has come.
    NeedsData,
    GivesData,
    /// It stands for a whole loop of tests.
    Loop,
    /// A call on a communicator has been found to be this operation.
    Claimed,
}

/// An MPI call or a construct of threads. Those of a thread do not overlap.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Op {
    pub enter: Time,
    pub leave: Time,
    seat: u32,
    /// The number of the MPI call, and 0 for a construct.
    pub call: u16,
    pub kind: OpKind,
    pub(super) marks: u8,
}

impl Op {
    pub(super) fn new(kind: OpKind, enter: Time, leave: Time) -> Self {
        Self { enter, leave: leave.max(enter), seat: u32::MAX, call: 0, kind, marks: 0 }
    }

    pub fn range(&self) -> TimeRange {
        TimeRange::new(self.enter, self.leave)
    }

    /// The place of its [seat](super::Execution::seat) in a meeting.
    pub(super) fn seat(&self) -> Option<usize> {
        (self.seat != u32::MAX).then_some(self.seat as usize)
    }

    /// Whether it is a member of a meeting.
    pub fn meets(&self) -> bool {
        self.seat().is_some()
    }

    /// `marks` are what the meeting's keeper has found out.
    pub(super) fn join(&mut self, seat: u32, marks: u8) {
        (self.seat, self.marks) = (seat, self.marks | marks);
        self.mark(Mark::HasPartner);
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        self.marks |= 1 << mark as u8;
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks >> mark as u8 & 1 == 1
    }

    /// Whether it may have waited, but for whom is not known.
    pub fn is_unexplained(&self) -> bool {
        !self.has(Mark::HasPartner)
            && (self.kind.communicates() && self.kind.blocks()
                || self.has(Mark::Loop)
                || self.kind == OpKind::GroupCollective)
    }

    /// Whether what is left of it after any waiting is the network's time. A test that completes nothing moves nothing.
    pub fn transfers(&self) -> bool {
        self.kind.communicates() && (self.has(Mark::HasPartner) || self.kind.posts() || self.kind == OpKind::OneSided)
            || self.kind == OpKind::GroupCollective && self.has(Mark::HasPartner)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct OpRef {
    pub thread: u32,
    pub op: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NeedKind {
    /// The call that sends what this one receives.
    Send,
    /// The call that sends what this one probes for.
    Probe,
    /// The call that posts the receive for what this one sends.
    Post,
    /// The partner's next call, in which MPI moves their message on.
    Progress,
    /// This thread's own start of a non-blocking collective. It stands for the members that this one waits for.
    Collective,
    /// What lets this one go on: a lock's release, a window's exposure, or the start or end of a task, a thread or a kernel.
    Release,
    /// The call that launches the work after this gap.
    Launch,
    /// The last thread's arrival in the barrier that this is a part of. It names a cause, and holds nothing up.
    Arrival,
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
    pub is_inferred: bool,
}

/// A call can only have waited for what came before this time. That is a little after its end, because clocks are
/// never quite level: a long call that ends just before its partner comes has waited for it.
pub(crate) fn latest_cause(call: TimeRange) -> Time {
    call.end.saturating_add(call.duration() / 10)
}
