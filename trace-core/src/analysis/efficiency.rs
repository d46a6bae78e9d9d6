//! The multiplicative efficiencies of the POP centre of excellence.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::replay::{WhatIf, predicted_duration};
use crate::analysis::graph::{Execution, Thread};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Level, Outline, State, StateKind, Time, TimeRange};
use crate::store::Store;
use crate::summary::signal::state_spans;
use crate::{Error, Result};

const MOST_WINDOWS: u32 = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficiencyQuery {
    pub range: TimeRange,
}

impl Answerable for EfficiencyQuery {
    type Answer = Efficiency;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        efficiency(&cx.store, &cx.waits()?.execution, self.range)
    }
}

impl EfficiencyQuery {
    pub fn new(range: TimeRange) -> Self {
        Self { range }
    }
}

/// Asks for the efficiencies of each of up to 200 equal parts of a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficiencyCurveQuery {
    pub range: TimeRange,
    pub windows: u32,
}

impl Answerable for EfficiencyCurveQuery {
    type Answer = Vec<Efficiency>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        efficiencies(&cx.store, &cx.waits()?.execution, self)
    }
}

/// The factors are fractions. Where no thread computes, they are all 0 but transfer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiency {
    pub range: TimeRange,
    /// The mean useful time over the range's length: load balance times communication.
    pub parallel: f64,
    /// The mean useful time over the largest.
    pub load_balance: f64,
    /// The largest useful time over the range's length: serialisation times transfer.
    pub communication: f64,
    /// The largest useful time over the length on an ideal network.
    pub serialisation: f64,
    /// The length on an ideal network over the real one.
    pub transfer: f64,
    /// Of all threads.
    pub useful_ns: u64,
    /// The length on an ideal network.
    pub ideal_ns: Time,
    /// With both MPI and OpenMP: the factors from the masters' time outside MPI, and the overall ones over those.
    pub mpi: Option<Factors>,
    pub openmp: Option<Factors>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factors {
    pub parallel: f64,
    pub load_balance: f64,
    pub communication: f64,
    pub serialisation: f64,
    pub transfer: f64,
}

impl Efficiency {
    pub fn overall(&self) -> Factors {
        let Self { parallel, load_balance, communication, serialisation, transfer, .. } = *self;
        Factors { parallel, load_balance, communication, serialisation, transfer }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Factors {
    fn new(times: &[Time], length: Time, ideal: Time) -> Self {
        let mean = ratio(times.iter().map(|&time| time as f64).sum(), times.len() as f64);
        let most = times.iter().copied().max().unwrap_or(0) as f64;
        // Wrong clocks can make the replay longer than the run, and a tracer may call a part of a call useful.
        let (length, ideal) = (length as f64, (ideal as f64).max(most).min(length as f64));
        Self {
            parallel: ratio(mean, length),
            load_balance: ratio(mean, most),
            communication: ratio(most, length),
            serialisation: ratio(most, ideal),
            transfer: ratio(ideal, length),
        }
    }

    fn over(self, other: Self) -> Self {
        Self {
            parallel: ratio(self.parallel, other.parallel),
            load_balance: ratio(self.load_balance, other.load_balance),
            communication: ratio(self.communication, other.communication),
            serialisation: ratio(self.serialisation, other.serialisation),
            transfer: ratio(self.transfer, other.transfer),
        }
    }
}

pub(crate) fn efficiency(store: &Store, execution: &Execution, range: TimeRange) -> Result<Efficiency> {
    Ok(efficiencies(store, execution, &EfficiencyCurveQuery { range, windows: 1 })?.remove(0))
}

fn efficiencies(store: &Store, execution: &Execution, query: &EfficiencyCurveQuery) -> Result<Vec<Efficiency>> {
    let (outline, range) = (&*store.outline, query.range.intersect(store.outline.range()));
    if outline.counts.states == 0 {
        return Err(Error::BadQuery("the trace has no states, so its useful time is not known".to_owned()));
    }
    let windows = range.parts(query.windows.clamp(1, MOST_WINDOWS));
    let of_run = |threads: Range<u32>| {
        let rows = store.states(threads, TimeRange::ALL)?;
        Ok(rows
            .iter()
            .map(|states| useful_times(outline, &state_spans(states, outline.duration), &windows))
            .collect::<Vec<_>>())
    };
    let ideal = |&window: &TimeRange| predicted_duration(outline, execution, WhatIf::IDEAL_NETWORK, window);
    let (useful, ideals) = rayon::join(
        || store.thread_runs().map(of_run).collect::<Result<Vec<_>>>(),
        || windows.par_iter().map(ideal).collect::<Vec<Time>>(),
    );
    // A thread that the trace lists but never mentions is no resource of the run.
    let took_part = |(times, thread): &(&Vec<Time>, &Thread)| thread.last_event > 0 || times.iter().any(|&it| it > 0);
    let useful = useful?.concat();
    let useful: Vec<&Vec<Time>> = useful.iter().zip(&execution.threads).filter(took_part).map(|it| it.0).collect();
    let tasks = (0..outline.hierarchy.rows(Level::Task)).map(|task| outline.hierarchy.children(Level::Task, task));
    let masters: Vec<&Thread> = tasks.filter_map(|mut own| Some(&execution.threads[own.next()? as usize])).collect();
    let of_window = |(place, (&range, ideal_ns)): (usize, (&TimeRange, Time))| {
        let times: Vec<Time> = useful.iter().map(|own| own[place]).collect();
        let overall = Factors::new(&times, range.duration(), ideal_ns);
        let mpi = (outline.has_mpi_calls() && outline.has_openmp()).then(|| {
            let outside: Vec<Time> = masters.iter().map(|master| time_outside_mpi(master, range)).collect();
            Factors::new(&outside, range.duration(), ideal_ns)
        });
        let Factors { parallel, load_balance, communication, serialisation, transfer } = overall;
        let useful_ns = times.iter().fold(0, |sum: u64, &time| sum.saturating_add(time as u64));
        let openmp = mpi.map(|mpi| overall.over(mpi));
        Efficiency {
            range,
            parallel,
            load_balance,
            communication,
            serialisation,
            transfer,
            useful_ns,
            ideal_ns,
            mpi,
            openmp,
        }
    };
    Ok(windows.par_iter().zip(ideals).enumerate().map(of_window).collect())
}

fn useful_times(outline: &Outline, spans: &[State], windows: &[TimeRange]) -> Vec<Time> {
    let (mut times, mut first) = (vec![0; windows.len()], 0);
    for span in spans.iter().filter(|span| outline.state_kind(span.value) == StateKind::Work) {
        let burst = TimeRange::new(span.start, span.end);
        first += windows[first..].iter().take_while(|window| window.end <= burst.start).count();
        let overlaps = windows[first..].iter().take_while(|window| window.start < burst.end);
        times[first..].iter_mut().zip(overlaps).for_each(|(time, window)| *time += window.intersect(burst).duration());
    }
    times
}

fn time_outside_mpi(thread: &Thread, range: TimeRange) -> Time {
    let calls = thread.ops_within(range).iter().filter(|op| op.kind.is_mpi());
    thread.life.intersect(range).duration() - calls.map(|op| op.range().intersect(range).duration()).sum::<Time>()
}
