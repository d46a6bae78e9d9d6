//! What a function does. Its reader says so once, and nothing after that looks at its name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// The program's own work.
    #[default]
    Compute,

    Init,
    Finalize,
    Send(SendMode),
    Receive,
    SendReceive,
    /// Starts sends or receives, and returns at once.
    Post(Posted),
    /// Waits until requests are complete.
    Wait,
    /// Asks whether requests are complete, and returns at once.
    Test,
    /// Waits for a message without receiving it.
    Probe,
    /// Asks whether a message has come, and returns at once.
    TestProbe,
    Collective(Exchange),
    /// Starts a collective, which a later call completes.
    PostCollective(Exchange),
    /// Any other call that the ranks make together. Tracers seldom say which ranks those are.
    Joint(Joint),
    OneSided,
    /// Opens or closes a time in which one rank may reach into another's window.
    Epoch(Epoch),

    /// The body of a parallel region, which each thread of a team runs.
    Parallel,
    TeamBarrier,
    /// Waits for a lock or a critical section.
    Lock,
    /// Waits for a lock of the threads' library, which is no OpenMP lock.
    Mutex,
    /// Gives a mutex up, and waits for a signal and for the mutex.
    Condition,
    /// Waits for a thread to end.
    Join,
    /// The body of a task.
    Task,
    TaskWait,
    /// Waits for its turn in any other way.
    Synchronise,
    /// Creates a task or a thread.
    Spawn,

    /// Hands work to a device or to a queue, and returns without waiting for it.
    Launch,
    /// A collective of NCCL, RCCL or Gloo. Its members are known by their group and their times.
    GroupCollective,
    /// A send or a receive of Gloo's.
    GroupMessage,
    /// Waits for a device.
    DeviceSync,
    /// Moves data to or from a device. On a host, it waits until that is done.
    Copy,
    /// Stands for the time in which a device has nothing to do.
    Idle,

    Io,
    /// Any other call of MPI or of another runtime.
    Runtime,

    /// The tracer writes its buffer out.
    Flush,
    TracingOff,
    /// The tracer's other work.
    Tracer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SendMode {
    /// It may return before its receive is posted.
    Standard,
    Synchronous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Posted {
    Send,
    Receive,
    SendAndReceive,
    /// A send or a receive that was set up earlier.
    OnePersistent,
    /// Any number of those.
    ManyPersistent,
}

/// What a [`Role::Joint`] call works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Joint {
    Communicator,
    Window,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Epoch {
    /// Lets others in.
    Expose,
    /// Starts or completes an access. Either may wait to be let in.
    Access,
    /// Waits for the others' accesses to be complete.
    EndExposure,
    Lock,
    Unlock,
}

/// Who needs whose data in a collective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exchange {
    Barrier,
    AllToAll,
    /// A rank need not hear from every other.
    Uneven,
    /// Each rank hears from its neighbours in a topology.
    Neighbours,
    FromRoot,
    ToRoot,
    /// Each rank hears from the ranks before it.
    Scan,
}

impl Role {
    /// The exchange of a collective, whether it blocks or not.
    pub fn exchange(self) -> Option<Exchange> {
        match self {
            Self::Collective(exchange) | Self::PostCollective(exchange) => Some(exchange),
            _ => None,
        }
    }
}

/// What a thread does in a state, whatever number and name the trace has for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StateKind {
    Work,
    /// Forking, joining and handing out work.
    Scheduling,
    Synchronisation,
    Idle,
    NotCreated,
    Io,
    TracingOff,
    /// Moving data to or from a device.
    Copy,
    #[default]
    Other,
}
