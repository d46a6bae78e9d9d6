//! How many records a part of a trace has.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Counts, TimeRange};
use crate::store::Store;

/// Asks how many states and events start in a range, and how many messages are sent in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountsQuery(pub TimeRange);

impl Answerable for CountsQuery {
    type Answer = Counts;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        counts(&cx.store, self.0)
    }
}

fn counts(store: &Store, range: TimeRange) -> Result<Counts> {
    let count_run = |threads: Range<u32>| {
        let states = store.states(threads.clone(), range)?;
        let events = store.events(threads.clone(), &store.outline.event_types, range)?;
        let mut counts = Counts {
            states: states.iter().flatten().filter(|state| range.contains(state.start)).count() as u64,
            events: events.iter().map(|row| row.len() as u64).sum(),
            ..Counts::default()
        };
        store.for_each_send(threads, range, |message| {
            if range.contains(message.logical_send) {
                counts.add_message(message);
            }
        })?;
        Ok(counts)
    };
    Ok(store.collect_runs(count_run)?.into_iter().fold(Counts::default(), Counts::plus))
}
