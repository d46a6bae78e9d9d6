//! Everything about a trace but its records.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{EventType, Hierarchy, Labels, Level, Message, Program, StateKind, Time, TimeRange, TrackKind};

/// How many records a trace has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub states: u64,
    /// Pairs of type and value.
    pub events: u64,
    /// For a whole trace, with the sends whose receive was not recorded.
    pub messages: u64,
    pub message_bytes: u64,
    /// The records that enter a function, in a format that has such records. They are counted only for a whole trace.
    pub calls: u64,
}

impl Counts {
    pub(crate) fn add_message(&mut self, message: &Message) {
        self.add_send(message.bytes);
    }

    pub(crate) fn add_send(&mut self, bytes: i64) {
        self.messages += 1;
        self.message_bytes = self.message_bytes.saturating_add(bytes.max(0) as u64);
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            states: self.states + other.states,
            events: self.events + other.events,
            messages: self.messages + other.messages,
            message_bytes: self.message_bytes.saturating_add(other.message_bytes),
            calls: self.calls + other.calls,
        }
    }
}

/// The tasks that take part in a communicator's collectives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Communicator {
    pub application: u32,
    pub id: i64,
    /// In the order of their ranks in the communicator.
    pub tasks: Vec<u32>,
}

/// What a trace has records of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holds {
    pub mpi_calls: bool,
    pub collectives: bool,
    /// Whether MPI calls say which line of the program made them.
    pub call_sites: bool,
    /// Whether threads enter and leave anything: MPI calls, OpenMP regions or instrumented functions.
    pub functions: bool,
    /// Whether the tracer followed each thread's call stack, and did not only mark some calls.
    pub whole_stacks: bool,
    pub openmp: bool,
    pub flushes: bool,
}

/// What the numbers of the raw records mean, as far as analyses need to know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Vocabulary {
    /// By the state's value.
    pub states: Vec<StateKind>,
    /// The event types whose value is the number of the MPI call that a thread enters, or 0. They follow one another.
    pub mpi_calls: Vec<EventType>,
    /// Not 0 when a thread asks for a loop's next chunk.
    pub chunk_requests: Option<EventType>,
    /// Each reading is the growth since the last.
    pub instructions: Option<EventType>,
    pub cycles: Option<EventType>,
    /// The event types that the program wrote itself, and not the tracer.
    pub programs_own: Vec<EventType>,
}

/// A Cartesian topology.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grid {
    /// For each dimension, each task's coordinate.
    pub coordinates: Vec<Vec<Option<u32>>>,
}

/// What a trace holds, small enough for a user interface to keep at hand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The format of the source, such as `paraver`.
    pub format: String,
    /// When the trace was recorded, as its writer put it.
    pub date: String,
    pub duration: Time,
    /// Nanoseconds in the unit that the source counts in.
    pub source_unit_ns: i64,
    pub hierarchy: Hierarchy,
    pub labels: Labels,
    pub counts: Counts,
    /// The event types that occur, in order.
    pub event_types: Vec<EventType>,
    /// What was wrong with the source, a sentence each.
    pub warnings: Vec<String>,
    /// Where other tools may start to count: the times of the recorded global offset, and of the timer's zero.
    pub(crate) other_origins: Vec<Time>,
    /// By how much the clock that was furthest behind was put forward, if the clocks were corrected.
    pub clock_correction: Option<Time>,
    pub(crate) communicators: Vec<Communicator>,
    pub holds: Holds,
    /// Whether the store has the slices themselves. If not, they are read from the raw records.
    pub(crate) has_slices: bool,
    pub(crate) program: Program,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) grid: Option<Grid>,
    /// The tracks that are no threads.
    pub(crate) track_kinds: BTreeMap<u32, TrackKind>,
}

impl Outline {
    /// The whole run. It is never empty.
    pub fn range(&self) -> TimeRange {
        TimeRange::new(0, self.duration.max(1))
    }

    pub fn has_events(&self, event_type: EventType) -> bool {
        self.event_types.binary_search(&event_type).is_ok()
    }

    /// What a row of [`Level::Thread`] is.
    pub fn track_kind(&self, row: u32) -> TrackKind {
        self.track_kinds.get(&row).copied().unwrap_or_default()
    }

    pub(crate) fn set_track_kind(&mut self, row: u32, kind: TrackKind) {
        self.track_kinds.extend((kind != TrackKind::Thread).then_some((row, kind)));
    }

    #[inline]
    pub(crate) fn state_kind(&self, state: i64) -> StateKind {
        self.vocabulary.states.get(state as usize).copied().unwrap_or_default()
    }

    pub fn has_mpi_calls(&self) -> bool {
        self.holds.mpi_calls
    }

    pub fn has_functions(&self) -> bool {
        self.holds.functions
    }

    pub fn is_of_functions(&self) -> bool {
        self.holds.whole_stacks
    }

    pub fn has_flushes(&self) -> bool {
        self.holds.flushes
    }

    pub fn has_openmp(&self) -> bool {
        self.holds.openmp
    }

    pub fn has_collectives(&self) -> bool {
        self.holds.collectives
    }

    pub fn has_call_sites(&self) -> bool {
        self.holds.call_sites
    }

    /// A row as Paraver names it: by the trace's own label, or like `THREAD 1.2.1`.
    pub fn paraver_row_name(&self, level: Level, row: u32) -> String {
        if let Some(name) = self.labels.row(level, row) {
            return name.to_owned();
        }
        let word = match level {
            Level::Workload => return "WORKLOAD".to_owned(),
            Level::System => return "SYSTEM".to_owned(),
            Level::Application => "APPL",
            Level::Task => "TASK",
            Level::Thread => "THREAD",
            Level::Node => "NODE",
            Level::Cpu => "CPU",
        };
        let path: Vec<String> = self.hierarchy.path(level, row).iter().map(|place| (place + 1).to_string()).collect();
        format!("{word} {}", path.join("."))
    }
}
