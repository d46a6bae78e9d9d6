//! Which events and messages a thread function sees.

use serde::{Deserialize, Serialize};

use super::TimeUnit;
use crate::model::{EventType, Hierarchy, Level, Message, Outline};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    #[default]
    All,
    None,
    /// To any of the values.
    Equal,
    /// To each of the values.
    NotEqual,
    Greater,
    Less,
    /// From the first value to the second, both included.
    Between,
}

impl Comparison {
    pub const ALL: [Self; 7] =
        [Self::All, Self::None, Self::Equal, Self::NotEqual, Self::Greater, Self::Less, Self::Between];

    /// As Paraver spells it.
    pub fn name(self) -> &'static str {
        ["All", "None", "=", "!=", ">", "<", "[x,y]"][self as usize]
    }
}

/// A condition on one number. Without values, only [`Comparison::All`] holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub comparison: Comparison,
    pub values: Vec<f64>,
}

impl Test {
    pub fn new(comparison: Comparison, values: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        Self { comparison, values: values.into_iter().map(Into::into).collect() }
    }

    pub fn holds(&self, number: f64) -> bool {
        let values = &self.values;
        match self.comparison {
            Comparison::All => true,
            _ if values.is_empty() => false,
            Comparison::None => false,
            Comparison::Equal => values.contains(&number),
            Comparison::NotEqual => !values.contains(&number),
            Comparison::Greater => values.iter().all(|&value| number > value),
            Comparison::Less => values.iter().all(|&value| number < value),
            Comparison::Between => number >= values[0] && values.get(1).is_none_or(|&top| number <= top),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub event_types: Test,
    /// It applies only if it has values.
    pub event_values: Test,
    /// An event passes by its type or its value, instead of by both.
    pub type_or_value: bool,

    /// See messages when the program sends and receives them.
    pub logical: bool,
    /// See messages when the data leaves and arrives.
    pub physical: bool,
    pub within_nodes: bool,
    pub between_nodes: bool,
    /// Rows of `partner_level`, from 1.
    pub senders: Test,
    pub receivers: Test,
    pub partner_level: Level,
    /// A message from one of the senders passes, whatever else holds.
    pub sender_suffices: bool,
    pub tags: Test,
    /// A message with one of the tags passes, whatever its size and bandwidth.
    pub tag_suffices: bool,
    pub sizes: Test,
    /// In bytes for each unit of the signal's time.
    pub bandwidths: Test,
}

impl Default for Filter {
    /// Every event, and every message by its logical times.
    fn default() -> Self {
        Self {
            event_types: Test::default(),
            event_values: Test::default(),
            type_or_value: false,
            logical: true,
            physical: false,
            within_nodes: true,
            between_nodes: true,
            senders: Test::default(),
            receivers: Test::default(),
            partner_level: Level::Thread,
            sender_suffices: false,
            tags: Test::default(),
            tag_suffices: false,
            sizes: Test::default(),
            bandwidths: Test::default(),
        }
    }
}

impl Filter {
    pub fn of_event_types(event_types: Test) -> Self {
        Self { event_types, ..Self::default() }
    }

    /// The trace's event types that the test of types lets through.
    pub fn types_in(&self, outline: &Outline) -> Vec<EventType> {
        outline.event_types.iter().copied().filter(|&event_type| self.event_types.holds(event_type.into())).collect()
    }

    pub(crate) fn tests_values(&self) -> bool {
        !self.event_values.values.is_empty()
    }

    pub(crate) fn admits_event(&self, event_type: EventType, value: f64) -> bool {
        match (self.event_types.holds(event_type.into()), self.type_or_value) {
            (by_type, _) if !self.tests_values() => by_type,
            (true, true) => true,
            (false, false) => false,
            _ => self.event_values.holds(value),
        }
    }

    /// How long the message takes, between the times that this filter sees. Wrong clocks can make it negative.
    pub(crate) fn transit_time(&self, message: &Message) -> i64 {
        if self.logical && message.logical_receive > message.physical_receive {
            message.logical_receive - message.logical_send
        } else {
            message.physical_receive - if self.physical { message.physical_send } else { message.logical_send }
        }
    }

    pub(crate) fn admits_message(&self, message: &Message, hierarchy: &Hierarchy, unit: TimeUnit) -> bool {
        let row = |level: Level, thread: u32, cpu: u32| {
            f64::from(hierarchy.row_of_record(level, thread, cpu).map_or(0, |row| row + 1))
        };
        let ends = |level| {
            [row(level, message.sender, message.sender_cpu), row(level, message.receiver, message.receiver_cpu)]
        };
        if !(self.within_nodes && self.between_nodes) {
            let [from, to] = ends(Level::Node);
            if !(if from == to { self.within_nodes } else { self.between_nodes }) {
                return false;
            }
        }
        let [from, to] = ends(self.partner_level);
        let by_sender = self.senders.holds(from);
        if by_sender == self.sender_suffices {
            return by_sender;
        }
        if !self.receivers.holds(to) {
            return false;
        }
        let by_tag = self.tags.holds(message.tag as f64);
        if by_tag == self.tag_suffices {
            return by_tag;
        }
        let bytes = message.bytes as f64;
        self.sizes.holds(bytes) && self.bandwidths.holds(bytes / unit.count(self.transit_time(message)))
    }
}
