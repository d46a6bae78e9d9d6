//! The columns of each series. Records are sorted by thread and otherwise keep the source's order.
//!
//! | Series | Columns |
//! |---|---|
//! | States | thread Δ, start less the previous end, duration, value, CPU Δ |
//! | Stamps | thread Δ, time Δ, CPU Δ |
//! | Events | stamp Δ, place among the stamp's events, value |
//! | Sends, Receives | thread Δ, logical send Δ, the three other times less that, partner less thread, bytes, tag, both CPUs Δ, order Δ |
//! | Slices, arguments, constructs | thread Δ, start Δ, duration, code, first number Δ, second number; see `model::Entry` |
//!
//! Δ is the difference from the previous record. Times start again from the block's first time at each thread.

use super::codec::{ColumnReader, ColumnWriter, accumulate, differences};
use crate::model::{Entry, Message, Stamp, State, Time};

/// What the next time is measured from: the previous record's on the same thread, else the block's first.
struct TimeBase {
    first: Time,
    thread: i64,
    previous: Time,
}

impl TimeBase {
    fn new(first: Time) -> Self {
        Self { first, thread: -1, previous: first }
    }

    #[inline]
    fn on(&mut self, thread: i64) -> &mut Time {
        if thread != self.thread {
            (self.thread, self.previous) = (thread, self.first);
        }
        &mut self.previous
    }

    #[inline]
    fn encode(&mut self, thread: u32, time: Time, next_base: Time) -> i64 {
        time - std::mem::replace(self.on(thread.into()), next_base)
    }

    /// Returns the time, and measures the next from `length` after it.
    #[inline]
    fn decode(&mut self, thread: i64, difference: i64, length: i64) -> Time {
        let base = self.on(thread);
        let time = base.wrapping_add(difference);
        *base = time.wrapping_add(length);
        time
    }
}

fn delta_column(out: &mut ColumnWriter, values: impl Iterator<Item = u32>) {
    // The first value goes before the column, so that the differences of a constant are all zero.
    let mut values = values.map(i64::from).peekable();
    let first = values.peek().copied().unwrap_or(0);
    out.bytes.extend((first as u32).to_le_bytes());
    out.column(differences(values, first));
}

fn read_delta_column(input: &mut ColumnReader) -> Option<Vec<i64>> {
    let first = input.word()?;
    let [mut values] = input.columns()?;
    accumulate(&mut values, first.into());
    Some(values)
}

pub fn write_states(out: &mut ColumnWriter, states: &[(u32, State)], first: Time) {
    let mut base = TimeBase::new(first);
    delta_column(out, states.iter().map(|(thread, _)| *thread));
    out.column(states.iter().map(|(thread, state)| base.encode(*thread, state.start, state.end)));
    out.column(states.iter().map(|(_, state)| state.end - state.start));
    out.column(states.iter().map(|(_, state)| state.value));
    delta_column(out, states.iter().map(|(_, state)| state.cpu));
}

pub fn read_states(input: &mut ColumnReader, first: Time) -> Option<Vec<(u32, State)>> {
    let threads = read_delta_column(input)?;
    let [gaps, durations, values] = input.columns()?;
    let cpus = read_delta_column(input)?;
    let mut base = TimeBase::new(first);
    let state = |index: usize| {
        let start = base.decode(threads[index], gaps[index], durations[index]);
        let end = start.wrapping_add(durations[index]);
        (threads[index] as u32, State { start, end, value: values[index], cpu: cpus[index] as u32 })
    };
    Some((0..threads.len()).map(state).collect())
}

pub fn write_entries(out: &mut ColumnWriter, entries: &[Entry], first: Time) {
    let mut base = TimeBase::new(first);
    delta_column(out, entries.iter().map(|entry| entry.thread));
    out.column(entries.iter().map(|entry| base.encode(entry.thread, entry.start, entry.start)));
    out.column(entries.iter().map(|entry| entry.end - entry.start));
    out.column(entries.iter().map(|entry| entry.code));
    out.column(differences(entries.iter().map(|entry| entry.first), 0));
    out.column(entries.iter().map(|entry| entry.second));
}

pub fn read_entries(input: &mut ColumnReader, first: Time) -> Option<impl Iterator<Item = Entry> + use<>> {
    let threads = read_delta_column(input)?;
    let [starts, durations, codes, mut firsts, seconds] = input.columns()?;
    accumulate(&mut firsts, 0);
    let mut base = TimeBase::new(first);
    Some((0..threads.len()).map(move |index| {
        let (thread, start) = (threads[index] as u32, base.decode(threads[index], starts[index], 0));
        let end = start.wrapping_add(durations[index]);
        Entry { thread, start, end, code: codes[index], first: firsts[index], second: seconds[index] }
    }))
}

pub fn write_stamps(out: &mut ColumnWriter, stamps: &[Stamp], first: Time) {
    let mut base = TimeBase::new(first);
    delta_column(out, stamps.iter().map(|stamp| stamp.thread));
    out.column(stamps.iter().map(|stamp| base.encode(stamp.thread, stamp.time, stamp.time)));
    delta_column(out, stamps.iter().map(|stamp| stamp.cpu));
}

pub struct StampColumns {
    pub threads: Vec<i64>,
    pub times: Vec<Time>,
    pub cpus: Vec<i64>,
}

pub fn read_stamps(input: &mut ColumnReader, first: Time) -> Option<StampColumns> {
    let threads = read_delta_column(input)?;
    let [mut times] = input.columns()?;
    let mut base = TimeBase::new(first);
    for (time, &thread) in times.iter_mut().zip(&threads) {
        *time = base.decode(thread, *time, 0);
    }
    Some(StampColumns { threads, times, cpus: read_delta_column(input)? })
}

/// An event as its type's block holds it.
#[derive(Clone, Copy)]
pub struct StoredEvent {
    /// Its index in the stamps block of the same group and segment.
    pub stamp: u32,
    pub place: u32,
    pub value: i64,
}

pub fn write_events(out: &mut ColumnWriter, events: &[StoredEvent]) {
    out.column(differences(events.iter().map(|event| event.stamp.into()), -1));
    out.column(events.iter().map(|event| event.place.into()));
    out.column(events.iter().map(|event| event.value));
}

pub fn read_events(input: &mut ColumnReader) -> Option<impl Iterator<Item = StoredEvent> + use<>> {
    let [mut stamps, places, values] = input.columns()?;
    accumulate(&mut stamps, -1);
    let event = |((stamp, place), value)| StoredEvent { stamp: stamp as u32, place: place as u32, value };
    Some(stamps.into_iter().zip(places).zip(values).map(event))
}

/// Which of a message's threads a block is sorted by.
#[derive(Clone, Copy)]
pub enum Side {
    Sender,
    Receiver,
}

impl Side {
    /// This side's thread, and the other's.
    pub fn threads(self, message: &Message) -> (u32, u32) {
        match self {
            Self::Sender => (message.sender, message.receiver),
            Self::Receiver => (message.receiver, message.sender),
        }
    }
}

pub fn write_messages(out: &mut ColumnWriter, messages: &[Message], side: Side, first: Time) {
    let mut base = TimeBase::new(first);
    let each = || messages.iter();
    delta_column(out, each().map(|message| side.threads(message).0));
    out.column(each().map(|message| base.encode(side.threads(message).0, message.logical_send, message.logical_send)));
    out.column(each().map(|message| message.physical_send - message.logical_send));
    out.column(each().map(|message| message.logical_receive - message.logical_send));
    out.column(each().map(|message| message.physical_receive - message.logical_send));
    out.column(each().map(|message| side.threads(message)).map(|(own, other)| i64::from(other) - i64::from(own)));
    out.column(each().map(|message| message.bytes));
    out.column(each().map(|message| message.tag));
    delta_column(out, each().map(|message| message.sender_cpu));
    delta_column(out, each().map(|message| message.receiver_cpu));
    // The upper half of the order is the segment.
    delta_column(out, each().map(|message| message.order as u32));
}

pub fn read_messages(input: &mut ColumnReader, side: Side, first: Time, segment: u32) -> Option<Vec<Message>> {
    let threads = read_delta_column(input)?;
    let [sends, physical_sends, receives, physical_receives, partners, bytes, tags] = input.columns()?;
    let (sender_cpus, receiver_cpus) = (read_delta_column(input)?, read_delta_column(input)?);
    let orders = read_delta_column(input)?;
    let mut base = TimeBase::new(first);
    let message = |index: usize| {
        let logical_send = base.decode(threads[index], sends[index], 0);
        let (own, other) = (threads[index] as u32, threads[index].wrapping_add(partners[index]) as u32);
        let (sender, receiver) = match side {
            Side::Sender => (own, other),
            Side::Receiver => (other, own),
        };
        Message {
            sender,
            receiver,
            logical_send,
            physical_send: logical_send.wrapping_add(physical_sends[index]),
            logical_receive: logical_send.wrapping_add(receives[index]),
            physical_receive: logical_send.wrapping_add(physical_receives[index]),
            bytes: bytes[index],
            tag: tags[index],
            sender_cpu: sender_cpus[index] as u32,
            receiver_cpu: receiver_cpus[index] as u32,
            order: u64::from(segment) << 32 | u64::from(orders[index] as u32),
        }
    };
    Some((0..threads.len()).map(message).collect())
}
