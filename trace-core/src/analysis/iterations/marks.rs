//! Iterations from the events with which a program numbers them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::{IterationSource, Loop};
use crate::Result;
use crate::analysis::graph::{Execution, OpKind, Thread};
use crate::model::{Event, EventType, Level, Time, TimeRange};
use crate::platform::peers::Own;
use crate::store::Store;

const LEAST_MARKS: usize = 3;

/// The trace's own steps, and then the types that count up alike on most of the threads that have them: first those on the most threads, and then
/// those with the most marks.
pub fn counting_types(store: &Store) -> Result<Vec<EventType>> {
    let of_run = |run: Range<u32>| {
        let mut counts = Vec::new();
        for mut events in store.events(run, &store.outline.vocabulary.programs_own, TimeRange::ALL)? {
            events.sort_by_key(|event| event.event_type);
            let by_type = events.chunk_by(|one, next| one.event_type == next.event_type);
            counts.extend(by_type.map(|own| (own[0].event_type, counting(own))));
        }
        Ok(counts)
    };
    let mut by_type: BTreeMap<EventType, Vec<Option<(i64, usize)>>> = BTreeMap::new();
    for (event_type, count) in store.gather_runs(of_run)?.into_iter().flatten() {
        by_type.entry(event_type).or_default().push(count);
    }
    let mut found = Vec::new();
    for (event_type, mut counts) in by_type {
        counts.sort_unstable();
        let Some(&Some((first, marks))) = counts.get(counts.len() / 2) else { continue };
        // In a trace that was cut, threads start an iteration apart. Numbers of tasks differ by far more.
        let is_alike = |it: &&(i64, usize)| it.0.abs_diff(first) <= 1 && it.1.abs_diff(marks) <= 2;
        let alike = counts.iter().flatten().filter(is_alike).count();
        found.extend((alike * 2 > counts.len()).then_some((Reverse((alike, marks)), event_type)));
    }
    found.sort_unstable();
    Ok(store.outline.vocabulary.steps.into_iter().chain(found.into_iter().map(|(_, event_type)| event_type)).collect())
}

/// What `read` makes of each thread that has events of a type.
fn per_thread<T: Send>(
    store: &Store,
    event_type: EventType,
    read: impl Fn(u32, &[Event]) -> T + Sync,
) -> Result<Own<Option<T>>> {
    let read_run = |run: Range<u32>| {
        let rows = store.events(run.clone(), &[event_type], TimeRange::ALL)?;
        Ok(rows.iter().zip(run).map(|(events, thread)| (!events.is_empty()).then(|| read(thread, events))).collect())
    };
    store.for_own_threads(read_run)
}

/// The places of the events that start an iteration. A 0 ends one instead, unless the count starts from it.
fn starts(events: &[Event]) -> impl Iterator<Item = usize> {
    let counts_from_zero = events.iter().skip(1).all(|event| event.value != 0);
    (0..events.len()).filter(move |&place| events[place].value != 0 || (place == 0 && counts_from_zero))
}

/// The first value and the number of marks, if nine in ten are one step more than the one before.
fn counting(events: &[Event]) -> Option<(i64, usize)> {
    let values: Vec<i64> = starts(events).map(|place| events[place].value).collect();
    let mut steps: Vec<i64> = values.array_windows().map(|[one, next]| next.saturating_sub(*one)).collect();
    steps.sort_unstable();
    let step = *steps.get(steps.len() / 2).filter(|&&step| step > 0 && values.len() >= LEAST_MARKS)?;
    (steps.iter().filter(|&&it| it == step).count() * 10 >= steps.len() * 9).then_some((values[0], values.len()))
}

pub fn find(store: &Store, execution: &Execution, event_type: EventType) -> Result<Option<Loop>> {
    let mut threads = per_thread(store, event_type, |thread, events| {
        let end = end_of_work(&execution.threads[thread]);
        let range = |place: usize| {
            let start = events[place].time;
            TimeRange::new(start, events.get(place + 1).map_or(end.max(start), |next| next.time))
        };
        starts(events).map(|place| (events[place].value, range(place))).unzip::<_, _, Vec<i64>, Vec<TimeRange>>()
    })?;
    let (hierarchy, peers) = (&store.outline.hierarchy, &store.peers);
    let of_task = |task| hierarchy.children(Level::Task, task).find_map(|thread| threads[thread].take());
    let tasks = Own::new(peers.tasks().start, peers.tasks().map(of_task).collect());
    let numberings =
        tasks.iter().filter_map(|(task, own)| Some((own.as_ref()?.0.len(), *own.as_ref()?.0.first()?, task)));
    let mut numberings = peers.gather(numberings.collect());
    numberings.sort_unstable();
    let Some(&(.., task)) = numberings.get(numberings.len() / 2) else { return Ok(None) };
    let usual = peers.from(peers.owner_of_task(task), || tasks[task].clone().unwrap_or_default().0);
    let own = tasks.into_values().into_iter().map(|task| task.filter(|it| it.0 == usual).map(|it| it.1)).collect();
    Ok(Some(Loop::new(peers, IterationSource::Marks(event_type), usual, Own::new(peers.tasks().start, own))))
}

/// Where the last iteration ends if no mark says so.
fn end_of_work(thread: &Thread) -> Time {
    thread.ops.last().filter(|op| op.kind == OpKind::Finalize).map_or(thread.life.end, |op| op.enter)
}
