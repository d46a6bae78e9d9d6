//! Copies a store's records with other times.

use std::ops::Range;

use rayon::prelude::*;

use super::Store;
use crate::Progress;
use crate::Result;
use crate::model::Sink;
use crate::model::{Batch, Counts, Entry, EntryKind, MAX_TIME, Message, Outline, Pair, State, Time, TimeRange};

/// About so many records make a segment, as in an import.
const SEGMENT_RECORDS: u64 = 1 << 20;

/// Delivers every record with the time that `new_time` gives for its thread and old time. The processes take the
/// segments in turn.
pub fn retime(
    store: &Store,
    new_time: impl Fn(u32, Time) -> Time + Sync,
    sink: Sink,
    progress: &Progress,
) -> Result<Outline> {
    let (outline, new_time) = (&*store.outline, |thread: u32, time: Time| new_time(thread, time).min(MAX_TIME));
    let segments = (store.estimate_records(TimeRange::ALL) / SEGMENT_RECORDS + 1) as u32;
    let segments = TimeRange::new(0, outline.duration + 1).parts(segments);
    let segments =
        Vec::from_iter(segments.into_iter().enumerate().skip(store.peers.own()).step_by(store.peers.count()));
    progress.start(segments.len() as u64);
    let copy = |(segment, during): (usize, TimeRange)| {
        progress.check()?;
        let mut batch = Batch::new(store.groups);
        batch.restart(segment as u32);
        let mut messages = Vec::new();
        for threads in (0..store.groups.count()).map(|group| store.groups.threads(group)) {
            copy_run(store, threads.clone(), during, new_time, &mut batch)?;
            store.for_each_send(threads, during, |it| {
                messages.extend(during.contains(it.logical_send).then_some(*it))
            })?;
        }
        messages.sort_unstable_by_key(|message| message.order);
        let mut copied = Counts::default();
        for it in messages {
            copied.add_message(&it);
            let [logical_send, physical_send] =
                [it.logical_send, it.physical_send].map(|time| new_time(it.sender, time));
            let [logical_receive, physical_receive] =
                [it.logical_receive, it.physical_receive].map(|time| new_time(it.receiver, time));
            batch.add_message(Message { logical_send, physical_send, logical_receive, physical_receive, ..it });
        }
        progress.advance(1);
        sink(&mut batch).map(|()| copied)
    };
    let copied = segments.into_par_iter().map(copy).try_reduce(Counts::default, |one, other| Ok(one.plus(other)))?;
    let copied = store.peers.reduce(copied, Counts::plus);
    // The store counts the records itself, and is told only of what is not among them.
    let counts = Counts {
        messages: outline.counts.messages.saturating_sub(copied.messages),
        message_bytes: outline.counts.message_bytes.saturating_sub(copied.message_bytes),
        calls: outline.counts.calls,
        ..Counts::default()
    };
    Ok(Outline { counts, ..outline.clone() })
}

fn copy_run(
    store: &Store,
    threads: Range<u32>,
    during: TimeRange,
    new_time: impl Fn(u32, Time) -> Time,
    batch: &mut Batch,
) -> Result<()> {
    for (states, thread) in store.states(threads.clone(), during)?.iter().zip(threads.clone()) {
        for state in states.iter().filter(|state| during.contains(state.start)) {
            let end = if state.end < 0 { state.end } else { new_time(thread, state.end) };
            batch.add_state(thread, State { start: new_time(thread, state.start), end, ..*state });
        }
    }
    for kind in EntryKind::ALL {
        for entry in
            store.entries(kind, threads.clone(), during)?.iter().flatten().filter(|it| during.contains(it.start))
        {
            let [start, end] = [entry.start, entry.end].map(|time| new_time(entry.thread, time));
            batch.add_entry(kind, Entry { start, end, ..*entry });
        }
    }
    for (events, thread) in store.events(threads.clone(), &store.outline.event_types, during)?.iter().zip(threads) {
        for stamp in events.chunk_by(|one, next| (one.time, one.cpu) == (next.time, next.cpu)) {
            let pairs = stamp.iter().map(|event| Pair { event_type: event.event_type, value: event.value });
            batch.add_events(thread, stamp[0].cpu, new_time(thread, stamp[0].time), pairs);
        }
    }
    Ok(())
}
