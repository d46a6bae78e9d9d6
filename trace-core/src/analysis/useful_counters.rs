//! The instructions and cycles of useful computation, without those of spinning in MPI or OpenMP.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{EventType, Outline, State, StateKind, Time, TimeRange};
use crate::store::Store;
use crate::summary::signal::state_spans;

/// Asks for the sums of the readings that end useful work in a range. A trace without instructions has no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsefulCountersQuery(pub TimeRange);

impl Answerable for UsefulCountersQuery {
    type Answer = Option<UsefulCounters>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        useful_counters(&cx.store, self.0)
    }
}

/// Over all threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsefulCounters {
    pub instructions: f64,
    pub cycles: Option<f64>,
}

impl UsefulCounters {
    /// A counter that never counted was not recorded.
    pub(crate) fn new(instructions: f64, cycles: f64) -> Option<Self> {
        (instructions > 0.0).then_some(Self { instructions, cycles: (cycles > 0.0).then_some(cycles) })
    }

    pub fn ipc(self) -> Option<f64> {
        Some(self.instructions / self.cycles?)
    }

    pub fn frequency_ghz(self, useful_ns: f64) -> Option<f64> {
        self.cycles.filter(|_| useful_ns > 0.0).map(|cycles| cycles / useful_ns)
    }
}

fn useful_counters(store: &Store, range: TimeRange) -> Result<Option<UsefulCounters>> {
    let outline = &*store.outline;
    let Some(instructions) = outline.vocabulary.instructions else { return Ok(None) };
    let counters: Vec<EventType> = [instructions].into_iter().chain(outline.vocabulary.cycles).collect();
    // A reading tells of the time before it.
    let read_in = TimeRange::new(range.start.saturating_add(1), range.end.saturating_add(1));
    let sum_run = |threads: Range<u32>| {
        let states = store.states(threads.clone(), TimeRange::ALL)?;
        let mut sums = [0.0; 2];
        for (states, readings) in states.iter().zip(store.events(threads, &counters, read_in)?) {
            let states = &state_spans(states, store.outline.duration);
            for reading in readings.iter().filter(|reading| is_useful_until(outline, states, reading.time)) {
                sums[usize::from(reading.event_type != instructions)] += outline.labels.number(reading).max(0.0);
            }
        }
        Ok(sums)
    };
    let runs: Vec<[f64; 2]> = store.collect_runs(sum_run)?;
    let [instructions, cycles] = [0, 1].map(|counter| runs.iter().map(|sums| sums[counter]).sum());
    Ok(UsefulCounters::new(instructions, cycles))
}

fn is_useful_until(outline: &Outline, states: &[State], time: Time) -> bool {
    let before = states[..states.partition_point(|state| state.start < time)].last();
    before.is_some_and(|state| outline.state_kind(state.value) == StateKind::Work && state.end >= time)
}
