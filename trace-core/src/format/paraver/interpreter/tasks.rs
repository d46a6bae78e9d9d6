//! The tasks of COMPSs and of OmpSs's runtime Nanos++, which have event types of their own, and what joins any tasks.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;

use crate::Result;
use crate::format::paraver::extrae;
use crate::model::{Event, EventType, Level, Message, Outline, TaskLink, TimeRange};
use crate::store::Store;

struct Runtime {
    all_types: RangeInclusive<EventType>,
    /// Its value names the task that a thread enters; 0 leaves it.
    task: EventType,
    /// A program may use such numbers for events of its own, but hardly this one as well.
    companion: EventType,
}

const COMPSS: Runtime = Runtime { all_types: 8_000_000..=8_999_999, task: 8_000_000, companion: 8_000_001 };
/// The value of its companion when the main program submits a task.
const COMPSS_SUBMITS: i64 = 4;
/// A task's number, in the order of submission from 1. It comes just after the task's entry.
const COMPSS_TASK_NUMBER: EventType = 8_000_002;

const NANOS: Runtime = Runtime { all_types: 9_000_000..=9_299_999, task: 9_200_011, companion: 9_000_000 };

// The tags of the records of messages that lead to a task.
const NANOS_CREATION: i64 = 0;
const NANOS_DEPENDENCY: i64 = 1;
const OPENMP_CREATION: i64 = 60_000_000;

fn runtime(outline: &Outline) -> Option<Runtime> {
    let is_used = |it: &Runtime| outline.has_events(it.task) && outline.has_events(it.companion);
    [COMPSS, NANOS].into_iter().find(is_used).filter(|_| !outline.has_events(extrae::OPENMP_TASK_FUNCTION))
}

/// The type that stands for OpenMP's task function, if the trace is of such a runtime.
pub fn own_type(outline: &Outline) -> Option<EventType> {
    runtime(outline).map(|it| it.task)
}

pub fn is_own_type(outline: &Outline, event_type: EventType) -> bool {
    runtime(outline).is_some_and(|it| it.all_types.contains(&event_type))
}

pub fn in_usual_numbers<'a>(outline: &Outline, events: &'a [Event]) -> Cow<'a, [Event]> {
    let Some(own) = own_type(outline) else { return Cow::Borrowed(events) };
    let usual = |event_type| if event_type == own { extrae::OPENMP_TASK_FUNCTION } else { event_type };
    events.iter().map(|event| Event { event_type: usual(event.event_type), ..*event }).collect()
}

pub fn links(store: &Store) -> Result<Vec<TaskLink>> {
    let outline = &*store.outline;
    let (creation, dependency) = match own_type(outline) {
        Some(own) if own == COMPSS.task => return submissions(store),
        Some(_) => (NANOS_CREATION, Some(NANOS_DEPENDENCY)),
        None => (OPENMP_CREATION, None),
    };
    let process = |thread| outline.hierarchy.parent(Level::Thread, thread);
    let link = |it: &Message| {
        let is_dependency = Some(it.tag) == dependency;
        let link = TaskLink { from: (it.sender, it.logical_send), to: (it.receiver, it.arrival()), is_dependency };
        (process(it.sender) == process(it.receiver) && (it.tag == creation || is_dependency)).then_some(link)
    };
    let of_run = |run: Range<u32>| {
        let mut links = Vec::new();
        store.for_each_send(run, TimeRange::ALL, |message| links.extend(link(message)))?;
        Ok(links)
    };
    Ok(store.own_runs().map(of_run).collect::<Result<Vec<_>>>()?.concat())
}

/// A submission does not name its task, so they are paired only if the trace has one for each number.
fn submissions(store: &Store) -> Result<Vec<TaskLink>> {
    let (mut submitted, mut numbered) = (Vec::new(), Vec::new());
    for run in store.own_runs().collect::<Vec<_>>() {
        let types = [COMPSS.task, COMPSS.companion, COMPSS_TASK_NUMBER];
        for (events, thread) in store.events(run.clone(), &types, TimeRange::ALL)?.into_iter().zip(run) {
            let mut entered = None;
            for event in events.iter().filter(|it| it.value != 0) {
                match event.event_type {
                    COMPSS_TASK_NUMBER => numbered.extend(entered.take().map(|time| (event.value, (thread, time)))),
                    own if own == COMPSS.task => entered = Some(event.time),
                    _ => submitted.extend((event.value == COMPSS_SUBMITS).then_some((thread, event.time))),
                }
            }
        }
    }
    let (mut submitted, mut numbered) = (store.peers.gather(submitted), store.peers.gather(numbered));
    submitted.sort_unstable_by_key(|it| it.1);
    numbered.sort_unstable();
    let is_whole = numbered.iter().map(|it| it.0).eq(1..=submitted.len() as i64);
    let pairs =
        submitted.into_iter().zip(numbered).filter(|(_, (_, to))| is_whole && store.peers.threads().contains(&to.0));
    Ok(pairs.map(|(from, (_, to))| TaskLink { from, to, is_dependency: false }).collect())
}
