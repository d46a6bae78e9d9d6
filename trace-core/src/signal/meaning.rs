//! What a signal's values stand for, and what to call them.

use serde::{Deserialize, Serialize};

use super::{Signal, ThreadFunction, call_sites};
use crate::model::{EventType, Outline, extrae};

/// What the values of a signal are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Meaning {
    State,
    MpiCall,
    CallSite,
    /// A value of an event of one of these types.
    EventValue(Vec<EventType>),
    /// Nanoseconds.
    Duration,
    Number,
}

impl Signal {
    pub fn meaning(&self) -> Meaning {
        match self {
            Self::Thread { function, filter } => match function {
                ThreadFunction::State => Meaning::State,
                ThreadFunction::Useful => Meaning::Number,
                ThreadFunction::StateDuration(_) => Meaning::Duration,
                ThreadFunction::CallSite => Meaning::CallSite,
                ThreadFunction::LastEventValue if filter.types.iter().all(|it| extrae::MPI_CALLS.contains(it)) => {
                    Meaning::MpiCall
                }
                ThreadFunction::LastEventValue => Meaning::EventValue(filter.types.clone()),
            },
            Self::Combine { .. } => Meaning::Number,
        }
    }
}

/// Names the values of one signal.
pub(crate) struct Namer<'a> {
    outline: &'a Outline,
    meaning: Meaning,
}

impl<'a> Namer<'a> {
    pub fn new(outline: &'a Outline, meaning: Meaning) -> Self {
        Self { outline, meaning }
    }

    /// The value's label, if it has one.
    pub fn label(&self, value: f64) -> Option<String> {
        let labels = &self.outline.labels;
        let whole = (value.fract() == 0.0).then_some(value as i64)?;
        match &self.meaning {
            Meaning::State => Some(labels.state(whole).map_or_else(|| format!("State {whole}"), str::to_owned)),
            Meaning::MpiCall => Some(self.mpi_call(whole)),
            Meaning::CallSite => {
                let (call, site) = call_sites::unpack(whole);
                let line = self.outline.call_site_type().filter(|_| site != 0).map(|event_type| {
                    labels.source_line(event_type, site).map_or_else(|| format!("site {site}"), str::to_owned)
                });
                Some(line.map_or_else(|| self.mpi_call(call), |line| format!("{} at {line}", self.mpi_call(call))))
            }
            Meaning::EventValue(types) => {
                // Past 2^53 a signal's value is rounded, so it is compared with the labels' rounded values.
                let rounded = |event_type: EventType| {
                    let table = labels.value_table(event_type).filter(|_| whole.unsigned_abs() >= 1 << 53)?;
                    table.iter().find(|(exact, _)| **exact as f64 == value).map(|(_, label)| label.as_str())
                };
                types.iter().find_map(|&it| labels.event_value(it, whole).or_else(|| rounded(it))).map(str::to_owned)
            }
            Meaning::Duration | Meaning::Number => None,
        }
    }

    /// The value's label, or else the number.
    pub fn name(&self, value: f64) -> String {
        self.label(value).unwrap_or_else(|| value.to_string())
    }

    fn mpi_call(&self, call: i64) -> String {
        match self.outline.labels.mpi_call(call) {
            // Old traces call it "End".
            _ if call == 0 => "Outside MPI".to_owned(),
            Some(name) => name.to_owned(),
            None => format!("MPI call {call}"),
        }
    }
}
