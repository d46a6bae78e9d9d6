//! Everything about a trace but its records.

use serde::{Deserialize, Serialize};

use super::{EventType, Hierarchy, Labels, Level, Message, Time, TimeRange, extrae};

/// How many records a trace has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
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

/// What a trace holds, small enough for a user interface to keep at hand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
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
}

impl Outline {
    /// The whole run. It is never empty.
    pub fn range(&self) -> TimeRange {
        TimeRange::new(0, self.duration.max(1))
    }

    pub fn has_events(&self, event_type: EventType) -> bool {
        self.event_types.binary_search(&event_type).is_ok()
    }

    pub fn has_mpi_calls(&self) -> bool {
        extrae::MPI_CALLS.into_iter().any(|event_type| self.has_events(event_type))
    }

    /// Whether threads enter and leave anything: MPI calls, OpenMP regions or instrumented functions.
    pub fn has_functions(&self) -> bool {
        self.has_mpi_calls()
            || [extrae::USER_FUNCTION, extrae::OPENMP_FUNCTION].into_iter().any(|it| self.has_events(it))
    }

    /// Whether the trace was recorded function by function, and describes them.
    pub fn is_of_functions(&self) -> bool {
        self.has_functions() && !self.labels.functions.is_empty()
    }

    pub fn has_flushes(&self) -> bool {
        self.has_events(extrae::FLUSH)
    }

    pub fn has_openmp(&self) -> bool {
        self.has_events(extrae::OPENMP_PARALLEL) || (self.is_of_functions() && self.has_events(extrae::OPENMP_FUNCTION))
    }

    pub fn has_collectives(&self) -> bool {
        self.has_events(extrae::MPI_COLLECTIVE)
    }

    /// Whether MPI calls say which line of the program made them.
    pub fn has_call_sites(&self) -> bool {
        self.call_site_type().is_some()
    }

    /// The innermost level of caller lines that was recorded.
    pub(crate) fn call_site_type(&self) -> Option<EventType> {
        extrae::CALLER_LINES.into_iter().find(|&event_type| self.has_events(event_type))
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
