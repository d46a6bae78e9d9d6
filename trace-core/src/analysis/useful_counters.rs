//! The instructions and cycles of useful computation, without those of spinning in MPI or OpenMP.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{EventType, State, Time, TimeRange, extrae};
use crate::signal::state_spans;
use crate::store::Store;

/// `PAPI_TOT_INS` and `PAPI_TOT_CYC`.
const COUNTERS: [EventType; 2] = [extrae::FIRST_PRESET_COUNTER + 50, extrae::FIRST_PRESET_COUNTER + 59];

/// Asks for the sums of the readings that end useful work in a range. A trace without instructions has no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsefulCountersQuery(pub TimeRange);

/// Over all threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UsefulCounters {
    pub instructions: f64,
    pub cycles: Option<f64>,
}

impl UsefulCounters {
    /// A counter that never counted was not recorded.
    pub(crate) fn new(instructions: f64, cycles: f64) -> Option<Self> {
        (instructions > 0.0).then_some(Self { instructions, cycles: (cycles > 0.0).then_some(cycles) })
    }
}

pub(crate) fn useful_counters(store: &Store, range: TimeRange) -> Result<Option<UsefulCounters>> {
    if !store.outline.has_events(COUNTERS[0]) {
        return Ok(None);
    }
    // A reading tells of the time before it.
    let read_in = TimeRange::new(range.start.saturating_add(1), range.end.saturating_add(1));
    let sum_run = |threads: Range<u32>| {
        let states = store.states(threads.clone(), TimeRange::ALL)?;
        let mut sums = [0.0; 2];
        for (states, readings) in states.iter().zip(store.events(threads, &COUNTERS, read_in)?) {
            let states = &state_spans(states, store.outline.duration);
            for reading in readings.iter().filter(|reading| is_useful_until(states, reading.time)) {
                sums[usize::from(reading.event_type == COUNTERS[1])] += reading.value.max(0) as f64;
            }
        }
        Ok(sums)
    };
    let runs: Vec<[f64; 2]> = store.thread_runs().map(sum_run).collect::<Result<_>>()?;
    let [instructions, cycles] = [0, 1].map(|counter| runs.iter().map(|sums| sums[counter]).sum());
    Ok(UsefulCounters::new(instructions, cycles))
}

fn is_useful_until(states: &[State], time: Time) -> bool {
    let before = states[..states.partition_point(|state| state.start < time)].last();
    before.is_some_and(|state| state.value == extrae::RUNNING && state.end >= time)
}
