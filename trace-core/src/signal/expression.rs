//! What a view shows, as data.

use serde::{Deserialize, Serialize};

use crate::model::{EventType, Level, extrae};

/// An expression that gives each row of one level a step function of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Signal {
    /// A function of each thread's records.
    Thread { function: ThreadFunction, filter: EventFilter },
    /// Each row of `level` from its children, which are the rows of `input`.
    Combine { level: Level, function: Combine, input: Box<Signal> },
}

/// The events that a thread function sees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EventFilter {
    pub types: Vec<EventType>,
}

/// How a thread's records become steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ThreadFunction {
    /// The state, and 0 between states.
    State,
    /// 1 while the thread does useful work.
    Useful,
    /// In one of these states, how long its record lasts.
    StateDuration(Vec<i64>),
    /// The value of the latest event.
    LastEventValue,
    /// The MPI call together with the line that made it. Lines with equal labels count as one.
    CallSite,
}

/// How the values of several rows become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Combine {
    Add,
}

impl Signal {
    pub fn states() -> Self {
        Self::of_states(ThreadFunction::State)
    }

    /// The MPI call that each thread is in, and 0 outside MPI.
    pub fn mpi_calls() -> Self {
        Self::Thread {
            function: ThreadFunction::LastEventValue,
            filter: EventFilter { types: extrae::MPI_CALLS.collect() },
        }
    }

    /// [`Self::mpi_calls`], with a value for each line that makes a call.
    pub fn mpi_call_sites() -> Self {
        Self::of_states(ThreadFunction::CallSite)
    }

    /// The length of each burst of useful work, in nanoseconds.
    pub fn useful_duration() -> Self {
        Self::of_states(ThreadFunction::StateDuration(vec![extrae::RUNNING]))
    }

    /// How many of each application's threads do useful work.
    pub fn parallelism() -> Self {
        let add = |input: Self, level: Level| Self::Combine { level, function: Combine::Add, input: Box::new(input) };
        [Level::Task, Level::Application].into_iter().fold(Self::of_states(ThreadFunction::Useful), add)
    }

    /// The value of each thread's latest event of one type.
    pub fn event_values(event_type: EventType) -> Self {
        Self::Thread { function: ThreadFunction::LastEventValue, filter: EventFilter { types: vec![event_type] } }
    }

    fn of_states(function: ThreadFunction) -> Self {
        Self::Thread { function, filter: EventFilter::default() }
    }

    /// What the signal's rows stand for.
    pub fn level(&self) -> Level {
        match self {
            Self::Thread { .. } => Level::Thread,
            Self::Combine { level, .. } => *level,
        }
    }
}
