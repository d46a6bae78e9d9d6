//! The model in Extrae's numbers. A trace of any other format gets these raw records beside its slices, so that
//! Paraver's functions and `.cfg` files work on it. No analysis reads the events back.

mod names;

use std::iter::once;

pub use self::names::{Callee, FunctionTable, coordinate_type, counter_type, name_event_types};
use super::extrae::{self, RUNNING, lock, state};
use crate::model::{Batch, EventType, Exchange, Joint, Key, Pair, Posted, Role, State, Time, TimeRange, TrackKind};

/// What a thread does, where no function tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doing {
    In(Role),
    NotCreated,
    Forking,
}

/// Something that starts or ends on a thread.
#[derive(Clone, Copy)]
pub enum Edge {
    Program(bool),
    Measurement(bool),
    Flush(bool),
    Fork(bool),
    Barrier(bool),
    LockRequested,
    LockHeld,
    LockReleasing,
    LockFree,
    /// A send is complete that was started so many MPI calls ago.
    SendCompleted(i64),
}

/// Writes one track's raw records.
pub struct Projection {
    thread: u32,
    /// From 1.
    cpu: u32,
    kind: TrackKind,
    state: i64,
    state_start: Time,
}

impl Projection {
    pub fn new(thread: u32, cpu: u32, kind: TrackKind) -> Self {
        let state = if kind == TrackKind::Thread { state::NOT_CREATED } else { state::IDLE };
        Self { thread, cpu, kind, state, state_start: 0 }
    }

    #[inline]
    pub fn event(&self, batch: &mut Batch, time: Time, (event_type, value): (EventType, i64)) {
        batch.add_events(self.thread, self.cpu, time, once(Pair { event_type, value }));
    }

    pub fn events(&self, batch: &mut Batch, time: Time, pairs: impl IntoIterator<Item = (EventType, i64)>) {
        let pairs = pairs.into_iter().map(|(event_type, value)| Pair { event_type, value });
        batch.add_events(self.thread, self.cpu, time, pairs);
    }

    pub fn edge(&self, batch: &mut Batch, time: Time, edge: Edge) {
        let pair = match edge {
            Edge::Program(begins) => (extrae::APPLICATION, begins.into()),
            Edge::Measurement(is_on) => (extrae::TRACING, is_on.into()),
            Edge::Flush(begins) => (extrae::FLUSH, begins.into()),
            Edge::Fork(begins) => (extrae::OPENMP_PARALLEL, if begins { extrae::PARALLEL_REGION } else { 0 }),
            Edge::Barrier(begins) => (extrae::OPENMP_BARRIER, begins.into()),
            Edge::LockRequested => (extrae::OPENMP_LOCK, lock::REQUESTED),
            Edge::LockHeld => (extrae::OPENMP_LOCK, lock::HELD),
            Edge::LockReleasing => (extrae::OPENMP_LOCK, lock::RELEASING),
            Edge::LockFree => (extrae::OPENMP_LOCK, lock::FREE),
            Edge::SendCompleted(calls_ago) => (extrae::SEND_COMPLETED, calls_ago),
        };
        self.event(batch, time, pair);
    }

    /// The event for an argument of a call with this role, if Extrae has one.
    pub fn argument(role: Role, key: Key, value: i64) -> Option<(EventType, i64)> {
        let event_type = match key {
            Key::Named(event_type) => event_type,
            Key::Target => extrae::ONE_SIDED_TARGET,
            Key::SentBytes | Key::ReceivedBytes if role == Role::OneSided => extrae::ONE_SIDED_BYTES,
            _ => role.exchange().and(extrae::COLLECTIVE_ARGUMENTS.iter().find(|it| it.1 == key))?.0,
        };
        Some((event_type, value))
    }

    /// The state from `time` on. As in Extrae's traces, none is stored for idling.
    #[inline]
    pub fn set_state(&mut self, batch: &mut Batch, time: Time, doing: Doing) {
        let state = match doing {
            // What a device's runtime records on a stream is a kernel.
            Doing::In(Role::Runtime | Role::Tracer) if self.kind == TrackKind::Stream => RUNNING,
            Doing::In(role) => state_of(role),
            Doing::NotCreated => state::NOT_CREATED,
            Doing::Forking => state::FORK_JOIN,
        };
        if state != self.state {
            self.change_state(batch, time, state);
        }
    }

    /// Another state for a while, after which the present one goes on.
    pub fn interrupt(&mut self, batch: &mut Batch, range: TimeRange, role: Role) {
        let state = self.state;
        self.change_state(batch, range.start, state_of(role));
        self.change_state(batch, range.end, state);
    }

    #[inline]
    fn change_state(&mut self, batch: &mut Batch, time: Time, state: i64) {
        if time > self.state_start {
            if self.state != state::IDLE && !matches!(self.kind, TrackKind::Counters | TrackKind::Annotations) {
                batch.add_state(
                    self.thread,
                    State { start: self.state_start, end: time, value: self.state, cpu: self.cpu },
                );
            }
            self.state_start = time;
        }
        self.state = state;
    }
}

#[inline]
fn state_of(role: Role) -> i64 {
    match role {
        Role::Compute | Role::Parallel | Role::Task => RUNNING,
        Role::Send(_) => state::BLOCKING_SEND,
        Role::Receive => state::WAITING_FOR_MESSAGE,
        Role::SendReceive | Role::Post(Posted::SendAndReceive) => state::SEND_RECEIVE,
        Role::Post(Posted::Send) => state::IMMEDIATE_SEND,
        Role::Post(Posted::Receive) => state::IMMEDIATE_RECEIVE,
        Role::Wait => state::WAIT,
        Role::Test | Role::Probe | Role::TestProbe => state::TEST,
        Role::Collective(Exchange::Barrier) | Role::PostCollective(Exchange::Barrier) => state::SYNCHRONISATION,
        Role::Collective(_) | Role::PostCollective(_) => state::GROUP_COMMUNICATION,
        Role::OneSided | Role::Epoch(_) | Role::Joint(Joint::Window) => state::REMOTE_MEMORY,
        Role::TeamBarrier | Role::Lock | Role::Synchronise | Role::DeviceSync => state::SYNCHRONISATION,
        Role::Mutex | Role::Condition | Role::Join | Role::TaskWait => state::SYNCHRONISATION,
        Role::GroupCollective | Role::GroupMessage => state::GROUP_COMMUNICATION,
        Role::Spawn => state::FORK_JOIN,
        Role::Copy => state::MEMORY_TRANSFER,
        Role::Launch => state::OTHERS,
        Role::Idle => state::IDLE,
        Role::Io | Role::Joint(Joint::File) | Role::Flush => state::IO,
        Role::TracingOff => state::TRACING_DISABLED,
        Role::Post(Posted::OnePersistent | Posted::ManyPersistent) => state::OTHERS,
        Role::Init | Role::Finalize | Role::Joint(Joint::Communicator) | Role::Runtime | Role::Tracer => state::OTHERS,
    }
}
