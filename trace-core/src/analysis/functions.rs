//! The time in each MPI call and instrumented function, over all threads.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{Event, EventType, Outline, Time, TimeRange, extrae};
use crate::signal::{Namer, Signal};
use crate::store::Store;

/// Asks for the time of every function in a range. The one with the most time of its own comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionsQuery(pub TimeRange);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionTime {
    pub name: String,
    /// The calls that reach into the range.
    pub calls: u64,
    /// With the functions that it calls. A function that is nested in itself counts once.
    pub inclusive_ns: u64,
    /// Without the functions that it calls.
    pub exclusive_ns: u64,
}

pub(crate) fn functions(store: &Store, range: TimeRange) -> Result<Vec<FunctionTime>> {
    let types: Vec<EventType> = extrae::MPI_CALLS
        .chain([extrae::USER_FUNCTION, extrae::OPENMP_FUNCTION, extrae::OPENMP_TASK_FUNCTION])
        .collect();
    let walk_run = |threads: Range<u32>| {
        let mut walk = Walk::new(&store.outline, range);
        store.events(threads, &types, TimeRange::new(0, range.end))?.iter().for_each(|events| walk.thread(events));
        Ok(walk.functions)
    };
    let mut by_name: BTreeMap<String, FunctionTime> = BTreeMap::new();
    for (part, _) in store.thread_runs().map(walk_run).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        let sum =
            by_name.entry(part.name.clone()).or_insert(FunctionTime { name: part.name, ..FunctionTime::default() });
        sum.calls += part.calls;
        sum.inclusive_ns = sum.inclusive_ns.saturating_add(part.inclusive_ns);
        sum.exclusive_ns = sum.exclusive_ns.saturating_add(part.exclusive_ns);
    }
    let mut functions: Vec<FunctionTime> = by_name.into_values().filter(|function| function.calls > 0).collect();
    functions.sort_by_key(|function| std::cmp::Reverse(function.exclusive_ns));
    Ok(functions)
}

struct Frame {
    event_type: EventType,
    function: usize,
    start: Time,
}

/// Follows the call stacks of one thread after another.
struct Walk<'a> {
    outline: &'a Outline,
    range: TimeRange,
    /// Each function, with how many of its calls are open.
    functions: Vec<(FunctionTime, u32)>,
    by_event: FxHashMap<(EventType, i64), usize>,
    by_name: FxHashMap<String, usize>,
    stack: Vec<Frame>,
    /// How many frames of each type are open, so that an exit without an entry costs no search.
    open_of_type: FxHashMap<EventType, usize>,
    now: Time,
}

impl<'a> Walk<'a> {
    fn new(outline: &'a Outline, range: TimeRange) -> Self {
        let (by_event, by_name, open_of_type) = Default::default();
        Self { outline, range, functions: Vec::new(), by_event, by_name, stack: Vec::new(), open_of_type, now: 0 }
    }

    fn thread(&mut self, events: &[Event]) {
        self.now = 0;
        for event in events {
            self.advance(event.time);
            // MPI calls do not nest, so the next one ends a call whose exit was lost.
            let is_mpi = extrae::MPI_CALLS.contains(&event.event_type);
            let event_type = if is_mpi { *extrae::MPI_CALLS.start() } else { event.event_type };
            if event.value == 0 || is_mpi {
                self.leave(event_type);
            }
            if event.value != 0 {
                self.enter(event_type, event.value);
            }
        }
        self.advance(self.outline.duration);
        while let Some(frame) = self.stack.last() {
            self.leave(frame.event_type);
        }
    }

    fn advance(&mut self, time: Time) {
        if let Some(frame) = self.stack.last() {
            let own = &mut self.functions[frame.function].0.exclusive_ns;
            *own = own.saturating_add(TimeRange::new(self.now, time).intersect(self.range).duration() as u64);
        }
        self.now = time;
    }

    fn enter(&mut self, event_type: EventType, value: i64) {
        let function = *self.by_event.entry((event_type, value)).or_insert_with(|| {
            *self.by_name.entry(function_name(self.outline, event_type, value)).or_insert_with_key(|name| {
                self.functions.push((FunctionTime { name: name.clone(), ..FunctionTime::default() }, 0));
                self.functions.len() - 1
            })
        });
        self.functions[function].1 += 1;
        *self.open_of_type.entry(event_type).or_default() += 1;
        self.stack.push(Frame { event_type, function, start: self.now });
    }

    fn leave(&mut self, event_type: EventType) {
        let Some(open) = self.open_of_type.get_mut(&event_type).filter(|open| **open > 0) else { return };
        let Some(place) = self.stack.iter().rposition(|frame| frame.event_type == event_type) else { return };
        *open -= 1;
        let frame = self.stack.remove(place);
        let (function, open_calls) = &mut self.functions[frame.function];
        let in_range = TimeRange::new(frame.start, self.now).intersect(self.range).duration() as u64;
        function.calls += u64::from(in_range > 0 || self.range.contains(frame.start));
        *open_calls -= 1;
        if *open_calls == 0 {
            function.inclusive_ns = function.inclusive_ns.saturating_add(in_range);
        }
    }
}

fn function_name(outline: &Outline, event_type: EventType, value: i64) -> String {
    if extrae::MPI_CALLS.contains(&event_type) {
        return Namer::new(outline, &Signal::mpi_calls()).name(value as f64);
    }
    let unnamed = || format!("{} {value}", extrae::type_name(event_type).unwrap_or_default());
    outline.labels.event_value(event_type, value).map_or_else(unnamed, str::to_owned)
}
