//! The three kinds of record. Threads are numbered through the whole trace, from 0.
//! CPUs are numbered from 1, and 0 means that the record names none.

use serde::{Deserialize, Serialize};

use super::Time;

/// The number that says what an event measures or marks.
pub type EventType = u32;

/// An interval that a thread spent in one state. Some writers give it an end before its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub start: Time,
    /// Negative if the state lasts until the thread's next one.
    pub end: Time,
    pub value: i64,
    pub cpu: u32,
}

/// A typed value at an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub time: Time,
    /// All 64 bits: a value past `i64::MAX` wraps around.
    pub value: i64,
    pub event_type: EventType,
    pub cpu: u32,
}

/// A point-to-point message. Logical times are when the program asked, physical ones when the data moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub sender: u32,
    pub receiver: u32,
    pub logical_send: Time,
    pub physical_send: Time,
    pub logical_receive: Time,
    pub physical_receive: Time,
    pub bytes: i64,
    pub tag: i64,
    pub sender_cpu: u32,
    pub receiver_cpu: u32,
    /// Grows with the message's place in the source, so it tells equal messages apart and orders them.
    pub order: u64,
}

impl Message {
    /// When the receiver has the data and has asked for it.
    pub fn arrival(&self) -> Time {
        self.logical_receive.max(self.physical_receive)
    }

    /// The earliest and latest of its four times, which unsynchronised clocks can put in any order.
    pub(crate) fn extent(&self) -> (Time, Time) {
        let first = self.logical_send.min(self.physical_send);
        let last = self.logical_send.max(self.physical_send);
        (first.min(self.logical_receive).min(self.physical_receive), last.max(self.arrival()))
    }
}
