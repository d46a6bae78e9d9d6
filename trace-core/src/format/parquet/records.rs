//! A row for each state, event and message of the store.

use std::ops::Range;

use super::file::Field::{self, Integer, Text};
use super::file::{Cell, TableFile};
use super::{Owner, times};
use crate::Result;
use crate::model::{Level, State, Time, TimeRange};
use crate::store::Store;

/// About so many records are read at a time.
const WINDOW_RECORDS: u64 = 1 << 20;

pub const STATE_FIELDS: &[Field] = &[
    Integer("rank"),
    Integer("thread"),
    Text("thread_name"),
    Integer("start_ns"),
    Integer("end_ns"),
    Integer("duration_ns"),
    Integer("state"),
    Text("state_name"),
    Integer("cpu"),
];

pub const EVENT_FIELDS: &[Field] = &[
    Integer("rank"),
    Integer("thread"),
    Text("thread_name"),
    Integer("time_ns"),
    Integer("type"),
    Text("type_name"),
    Integer("value"),
    Text("value_name"),
    Integer("decimals"),
    Integer("cpu"),
];

pub const MESSAGE_FIELDS: &[Field] = &[
    Integer("sender_rank"),
    Integer("sender_thread"),
    Integer("receiver_rank"),
    Integer("receiver_thread"),
    Integer("logical_send_ns"),
    Integer("physical_send_ns"),
    Integer("logical_receive_ns"),
    Integer("physical_receive_ns"),
    Integer("bytes"),
    Integer("tag"),
];

pub fn add_states(store: &Store, threads: Range<u32>, range: TimeRange, file: &mut TableFile) -> Result<()> {
    let (outline, owners) = (&*store.outline, Owner::each(&store.outline, threads.clone()));
    let mut add = |owner: &Owner, state: &State, end: Time| {
        let during = TimeRange::new(state.start, end).intersect(range);
        if during.duration() > 0 || range.contains(state.start) {
            let name = outline.labels.state(state.value);
            file.push(owner.row(times(during)).chain([state.value.into(), name.into(), cpu(state.cpu)]));
        }
    };
    // A state without an end lasts until the thread's next, so one from long before the range can reach into it.
    let mut endless: Vec<Option<State>> = vec![None; owners.len()];
    for window in windows(store, TimeRange::new(0, range.end)) {
        for ((states, owner), endless) in store.states(threads.clone(), window)?.iter().zip(&owners).zip(&mut endless) {
            for state in states.iter().filter(|state| window.contains(state.start)) {
                endless.take().inspect(|earlier| add(owner, earlier, state.start));
                if state.end < 0 { *endless = Some(*state) } else { add(owner, state, state.end) }
            }
        }
    }
    for (owner, last) in owners.iter().zip(endless) {
        last.inspect(|last| add(owner, last, outline.duration));
    }
    Ok(())
}

pub fn add_events(store: &Store, threads: Range<u32>, range: TimeRange, file: &mut TableFile) -> Result<()> {
    let (outline, labels) = (&*store.outline, &store.outline.labels);
    let owners = Owner::each(outline, threads.clone());
    for window in windows(store, range) {
        for (events, owner) in store.events(threads.clone(), &outline.event_types, window)?.iter().zip(&owners) {
            for event in events {
                file.push(owner.row([
                    event.time.into(),
                    event.event_type.into(),
                    labels.event_type(event.event_type).into(),
                    labels.integer(event).into(),
                    labels.event_value(event.event_type, event.value).into(),
                    labels.events.get(&event.event_type).map_or(0, |labels| labels.decimals).into(),
                    cpu(event.cpu),
                ]));
            }
        }
    }
    Ok(())
}

pub fn add_messages(store: &Store, threads: Range<u32>, range: TimeRange, file: &mut TableFile) -> Result<()> {
    let rank = |thread: u32| store.outline.hierarchy.parent(Level::Thread, thread);
    store.for_each_send(threads, range, |it| {
        if range.contains(it.logical_send) {
            let ends = [rank(it.sender), it.sender, rank(it.receiver), it.receiver].map(Cell::from);
            let rest = [it.logical_send, it.physical_send, it.logical_receive, it.physical_receive, it.bytes, it.tag];
            file.push(ends.into_iter().chain(rest.map(Cell::from)));
        }
    })
}

/// Parts of `range` in which one group of threads has few enough records.
fn windows(store: &Store, range: TimeRange) -> Vec<TimeRange> {
    let range = range.intersect(TimeRange::new(0, store.outline.duration + 1));
    range.parts((store.estimate_records(range) / u64::from(store.groups.count()) / WINDOW_RECORDS + 1) as u32)
}

/// From 0, as ranks and threads are.
fn cpu(from_one: u32) -> Cell<'static> {
    from_one.checked_sub(1).into()
}
