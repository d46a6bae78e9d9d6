//! Finds one call of a function.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Change, FunctionId, Time, TimeRange, Wanted};
use crate::store::Store;

/// Asks for one call of the function that has `value` in [`Signal::functions`](crate::summary::signal::Signal::functions).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstanceQuery {
    pub value: f64,
    pub which: Which,
}

impl Answerable for InstanceQuery {
    type Answer = Option<Instance>;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        instance(&cx.store, self)
    }
}

/// Calls are ordered by their start, and then by their thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Which {
    Longest,
    /// The earliest of the calls that are the one at this place, from 0, on their threads.
    Nth(u32),
    /// The first after this time and thread.
    After(Time, u32),
    /// The last before this time and thread.
    Before(Time, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    pub thread: u32,
    /// Its row in the thread's call stack.
    pub depth: u32,
    pub range: TimeRange,
}

fn instance(store: &Store, query: &InstanceQuery) -> Result<Option<Instance>> {
    let wanted = FunctionId::of_value(query.value);
    // The best has the least rank, and one without a rank is not wanted.
    let rank = |found: &Instance| {
        let (start, thread) = (found.range.start, i64::from(found.thread));
        match query.which {
            Which::Longest => Some((-found.range.duration(), start, thread)),
            Which::Nth(_) => Some((0, start, thread)),
            Which::After(time, of) => ((start, thread) > (time, of.into())).then_some((0, start, thread)),
            Which::Before(time, of) => ((start, thread) < (time, of.into())).then_some((0, -start, -thread)),
        }
    };
    let better = |one: Option<Instance>, other: Option<Instance>| {
        one.into_iter().chain(other).filter(|it| rank(it).is_some()).min_by_key(rank)
    };
    let search_run = |threads: Range<u32>| {
        let mut best = None;
        store.for_each_log(threads, Wanted::CallPaths, TimeRange::ALL, |thread, log| {
            let (mut frames, mut calls) = (Vec::new(), 0);
            log.walk(|time, change| match change {
                Change::Enter(slice) | Change::Resume(slice) => frames.push((slice.function, time)),
                Change::Leave => {
                    if let Some((_, start)) = frames.pop().filter(|(function, _)| *function == wanted) {
                        calls += 1;
                        if matches!(query.which, Which::Nth(place) if u64::from(place) + 1 != calls) {
                            return;
                        }
                        best = better(
                            best,
                            Some(Instance { thread, depth: frames.len() as u32, range: TimeRange::new(start, time) }),
                        );
                    }
                }
            });
        })?;
        Ok(best)
    };
    Ok(store.collect_runs(search_run)?.into_iter().fold(None, better))
}
