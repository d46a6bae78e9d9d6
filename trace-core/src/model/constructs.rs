//! Stretches of a track that are no calls of functions, though a function may have the same time.

use serde::{Deserialize, Serialize};

use super::{FunctionId, MAX_TIME, Time, TimeRange};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Construct {
    pub range: TimeRange,
    pub kind: ConstructKind,
    /// How many of the thread's own forks are open around it.
    pub depth: u32,
}

impl Construct {
    /// The end of one whose end was not recorded.
    pub const OPEN: Time = MAX_TIME + 1;

    /// Tests that are no further apart have no work between them. A tracer alone puts some hundred nanoseconds there.
    pub const MOST_POLLING_GAP: Time = 2_000;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ConstructKind {
    /// From the thread's start to its end.
    Life,
    /// From when the thread opens a parallel region to when it has closed it.
    Fork,
    /// The thread's part in a region. It can have several in one; the first start and the last end count.
    Team {
        code: Code,
        has_last_barrier: bool,
    },
    Barrier,
    /// From asking for a lock to having it.
    TakeLock(Lock),
    ReleaseLock(Lock),
    /// Like [`Self::TakeLock`], outside OpenMP.
    TakeMutex(Lock),
    /// From giving a mutex up in a condition's wait to having it again.
    AwaitSignal(Lock),
    JoinThread,
    /// The thread runs a task, until that ends or is set aside.
    Task,
    TaskWait,
    /// A loop of failed tests or probes that the tracer has only counted.
    Polling,
    /// The tracer writes its buffer out.
    Flush,
    /// A stream moves data, where the tracer has no function for that.
    Copy,
}

/// Which region of the program a team runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Code {
    pub function: FunctionId,
    /// A key of [`Program::region_lines`](super::Program::region_lines), or 0.
    pub line: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Lock {
    UnnamedCritical,
    /// A lock or a named critical section by its address, which is 0 if the trace has none.
    At(i64),
    /// By the tracer's own id, which means nothing to a user. It is known by the function that takes it.
    Numbered(i64),
}

/// The forks and teams that are open on one thread, for a reader that meets their starts and ends in order.
#[derive(Default)]
pub(crate) struct OpenRegions {
    forks: Vec<Time>,
    /// Each with whether its fork is only implied by it.
    teams: Vec<(Construct, bool)>,
}

impl OpenRegions {
    pub fn construct(&self, kind: ConstructKind, start: Time, end: Time) -> Construct {
        Construct { range: TimeRange::new(start, end), kind, depth: self.forks.len() as u32 }
    }

    pub fn fork(&mut self, time: Time) {
        self.forks.push(time);
    }

    pub fn join(&mut self, time: Time) -> Option<Construct> {
        self.forks.pop().map(|start| self.construct(ConstructKind::Fork, start, time))
    }

    /// Some tracers record no forks. A region that the master enters, or that is nested in another, implies one.
    pub fn enter_team(&mut self, time: Time, function: FunctionId, is_master: bool) {
        let own_teams = self.teams.len().checked_sub(usize::from(!is_master));
        let implies_fork = own_teams.is_some_and(|teams| self.forks.len() <= teams);
        self.forks.extend(implies_fork.then_some(time));
        let kind = ConstructKind::Team { code: Code { function, line: 0 }, has_last_barrier: true };
        self.teams.push((self.construct(kind, time, time), implies_fork));
    }

    pub fn leave_team(&mut self, time: Time) -> impl Iterator<Item = Construct> + use<> {
        let team = self.teams.pop();
        let fork = team.filter(|(_, implies_fork)| *implies_fork).and_then(|_| self.join(time));
        team.map(|(team, _)| Construct { range: TimeRange::new(team.range.start, time), ..team })
            .into_iter()
            .chain(fork)
    }

    /// Ends all that is open.
    pub fn finish(&mut self, time: Time) -> Vec<Construct> {
        let mut ended: Vec<Construct> = (0..self.teams.len()).flat_map(|_| self.leave_team(time)).collect();
        ended.extend(std::iter::from_fn(|| self.join(time)));
        ended
    }
}
