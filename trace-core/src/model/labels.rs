//! The names of states, event types, event values and rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Event, EventType, FunctionGroup, Level};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct EventLabels {
    pub name: String,
    /// The stored integers stand for numbers with this many decimals.
    pub decimals: u32,
    /// Whether the stored values are the bits of doubles. Where only integers can be written, `decimals` are kept.
    #[serde(default)]
    pub is_double: bool,
    /// Which of [`Labels::value_tables`] names its values. Several types can share one.
    pub value_table: Option<usize>,
}

impl EventLabels {
    pub fn scale(&self) -> Scale {
        if self.is_double { Scale::Double } else { Scale::Times(10_f64.powf(-f64::from(self.decimals))) }
    }
}

/// From a stored value to the number that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    Times(f64),
    Double,
}

impl Scale {
    #[inline]
    pub fn number(self, stored: i64) -> f64 {
        match self {
            Self::Times(factor) => stored as f64 * factor,
            Self::Double => f64::from_bits(stored as u64),
        }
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

/// The names that numbers have where a trace gives them none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UsualNames {
    pub states: Vec<String>,
    pub event_types: BTreeMap<EventType, String>,
    /// The event types whose values `values` names.
    pub types_with_values: Vec<EventType>,
    pub values: Vec<String>,
}

/// The names that a trace brings for its raw records, backed by the usual ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    pub(crate) states: BTreeMap<i64, String>,
    pub(crate) colours: BTreeMap<i64, [u8; 3]>,
    pub(crate) events: BTreeMap<EventType, EventLabels>,
    pub(crate) value_tables: Vec<BTreeMap<i64, String>>,
    pub(crate) rows: BTreeMap<Level, Vec<String>>,
    /// Only in raw records that were written from whole call stacks: by the value of a function's event.
    #[serde(default)]
    pub(crate) functions: BTreeMap<i64, FunctionLabels>,
    #[serde(default)]
    pub(crate) usual: UsualNames,
}

impl Labels {
    pub fn state(&self, state: i64) -> Option<&str> {
        self.states.get(&state).or_else(|| self.usual.states.get(usize::try_from(state).ok()?)).map(String::as_str)
    }

    /// The colour that the trace gives to a value. As in Paraver, states and event values share the table.
    pub fn colour(&self, value: i64) -> Option<[u8; 3]> {
        self.colours.get(&value).copied()
    }

    /// How many of the last digits of a type's integers lie after the decimal point.
    pub fn decimals(&self, event_type: EventType) -> i64 {
        self.events.get(&event_type).map_or(0, |labels| labels.decimals.into())
    }

    pub fn event_type(&self, event_type: EventType) -> Option<&str> {
        self.events
            .get(&event_type)
            .map(|labels| &labels.name)
            .or_else(|| self.usual.event_types.get(&event_type))
            .map(String::as_str)
    }

    pub fn event_value(&self, event_type: EventType, value: i64) -> Option<&str> {
        let own = self.value_table(event_type).and_then(|table| table.get(&value));
        let usual = || self.usual_values(event_type).get(usize::try_from(value).ok()?);
        own.or_else(usual).map(String::as_str)
    }

    /// Whether the type's values are names, and not amounts.
    pub fn names_values(&self, event_type: EventType) -> bool {
        self.value_table(event_type).is_some_and(|table| !table.is_empty()) || !self.usual_values(event_type).is_empty()
    }

    /// The number that an event's stored value stands for.
    pub(crate) fn number(&self, event: &Event) -> f64 {
        self.events.get(&event.event_type).map_or(event.value as f64, |labels| labels.scale().number(event.value))
    }

    /// An event's value for a file that holds only integers: its number times ten to the power of its type's decimals.
    pub(crate) fn integer(&self, event: &Event) -> i64 {
        match self.events.get(&event.event_type).filter(|labels| labels.is_double) {
            Some(labels) => (self.number(event) * 10_f64.powf(labels.decimals.into())).round() as i64,
            None => event.value,
        }
    }

    /// The name that the trace gives to a row.
    pub fn row(&self, level: Level, row: u32) -> Option<&str> {
        self.rows.get(&level)?.get(row as usize).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub(crate) fn value_table(&self, event_type: EventType) -> Option<&BTreeMap<i64, String>> {
        self.value_tables.get(self.events.get(&event_type)?.value_table?)
    }

    pub(crate) fn usual_values(&self, event_type: EventType) -> &[String] {
        if self.usual.types_with_values.contains(&event_type) { &self.usual.values } else { &[] }
    }

    /// Names some types, which share the names of their values.
    pub(crate) fn name_types<'a>(
        &mut self,
        types: impl IntoIterator<Item = (EventType, &'a str)>,
        values: BTreeMap<i64, String>,
    ) {
        let value_table = (!values.is_empty()).then_some(self.value_tables.len());
        self.value_tables.extend(value_table.map(|_| values));
        for (event_type, name) in types {
            self.events
                .insert(event_type, EventLabels { name: name.to_owned(), value_table, ..EventLabels::default() });
        }
    }
}
