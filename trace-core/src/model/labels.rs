//! The names of states, event types, event values and rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{EventType, Level, extrae};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct EventLabels {
    pub name: String,
    /// The stored integers stand for numbers with this many decimals.
    pub decimals: u32,
    /// Which of [`Labels::value_tables`] names its values. Several types can share one.
    pub value_table: Option<usize>,
}

/// What kind of work a function does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FunctionGroup {
    #[default]
    Application,
    Mpi,
    /// OpenMP and other threading.
    OpenMp,
    Gpu,
    Io,
    /// The tracer's own work, such as flushing its buffers.
    Tracing,
}

impl FunctionGroup {
    pub(crate) const ALL: [Self; 6] = [Self::Application, Self::Mpi, Self::OpenMp, Self::Gpu, Self::Io, Self::Tracing];

    pub fn name(self) -> &'static str {
        ["Application", "MPI", "OpenMP", "GPU", "I/O", "Tracing"][self as usize]
    }
}

/// What a trace says about a function besides its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FunctionLabels {
    pub group: FunctionGroup,
    /// Empty if it is not known.
    pub file: String,
    pub line: u32,
}

/// The names that a trace brings, backed by Extrae's usual ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    pub(crate) states: BTreeMap<i64, String>,
    pub(crate) colours: BTreeMap<i64, [u8; 3]>,
    pub(crate) events: BTreeMap<EventType, EventLabels>,
    pub(crate) value_tables: Vec<BTreeMap<i64, String>>,
    pub(crate) rows: BTreeMap<Level, Vec<String>>,
    /// By the value of a user-function or OpenMP-function event, where the format numbers both alike.
    #[serde(default)]
    pub(crate) functions: BTreeMap<i64, FunctionLabels>,
}

impl Labels {
    pub fn state(&self, state: i64) -> Option<&str> {
        self.states.get(&state).map(String::as_str).or_else(|| extrae::state_name(state))
    }

    /// The colour that the trace gives to a value. As in Paraver, states and event values share the table.
    pub fn colour(&self, value: i64) -> Option<[u8; 3]> {
        self.colours.get(&value).copied()
    }

    pub fn event_type(&self, event_type: EventType) -> Option<&str> {
        self.events.get(&event_type).map(|labels| labels.name.as_str()).or_else(|| extrae::type_name(event_type))
    }

    pub fn event_value(&self, event_type: EventType, value: i64) -> Option<&str> {
        let own = self.value_table(event_type).and_then(|table| table.get(&value));
        own.map(String::as_str).or_else(|| extrae::value_name(event_type, value))
    }

    /// Whether the type's values are names, and not amounts.
    pub fn names_values(&self, event_type: EventType) -> bool {
        self.value_table(event_type).is_some_and(|table| !table.is_empty()) || extrae::MPI_CALLS.contains(&event_type)
    }

    /// What to multiply an event's stored value by to get the number that it stands for.
    pub fn event_scale(&self, event_type: EventType) -> f64 {
        self.events.get(&event_type).map_or(1.0, |labels| 10_f64.powf(-f64::from(labels.decimals)))
    }

    /// The name that the trace gives to a row.
    pub fn row(&self, level: Level, row: u32) -> Option<&str> {
        self.rows.get(&level)?.get(row as usize).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub(crate) fn value_table(&self, event_type: EventType) -> Option<&BTreeMap<i64, String>> {
        self.value_tables.get(self.events.get(&event_type)?.value_table?)
    }

    /// The name of an MPI call, whichever of the five MPI event types holds it.
    pub(crate) fn mpi_call(&self, value: i64) -> Option<&str> {
        let own = extrae::MPI_CALLS.filter_map(|event_type| self.value_table(event_type)?.get(&value)).next();
        own.map(String::as_str).or_else(|| extrae::value_name(extrae::MPI_COLLECTIVE, value))
    }

    /// `file:line` for a value of a caller-line event, without the long form that Extrae adds in brackets.
    pub(crate) fn source_line(&self, event_type: EventType, value: i64) -> Option<&str> {
        self.event_value(event_type, value).map(|label| label.split_once(" [").map_or(label, |(short, _)| short))
    }
}
