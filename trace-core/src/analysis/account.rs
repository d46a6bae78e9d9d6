//! Where all of a run's time goes, and what else two runs are compared by.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::regions::{Regions, regions};
use super::waits::{self, Analysis};
use super::{Efficiency, call_tree, efficiency};
use crate::Result;
use crate::analysis::graph::{Frame, PathId};
use crate::context::{Answerable, Cost, Cx};
use crate::model::function_time::FunctionTime;
use crate::model::{FunctionGroup, Level, Pattern, StateKind, Time, TimeRange};
use crate::store::Store;
use crate::summary::signal::state_spans;

/// Asks for the [`Account`] of a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountQuery(pub TimeRange);

impl Answerable for AccountQuery {
    type Answer = Account;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        account(cx, self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub duration_ns: Time,
    pub processes: u32,
    pub threads: u32,
    /// The mean thread's nanoseconds in each. They add up to the duration.
    pub parts: Vec<(Part, f64)>,
    pub functions: Vec<FunctionTime>,
    /// Without start-up, and only if the trace has states.
    pub efficiency: Option<Efficiency>,
    pub regions: Regions,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// In a function itself; `None` is in no known function.
    Computation(Option<String>),
    Waiting(Pattern),
    /// In MPI, but not waiting.
    Transfer,
    OpenMpOverhead,
    /// A thread has not started, has ended, or is a device with nothing to do.
    Unused,
    /// Until the last rank has left `MPI_Init`, and from when the last enters `MPI_Finalize`.
    StartUp,
    /// The tracer's own work, and the waiting that its flushes cause.
    Flushes,
}

impl Part {
    /// Whether a change in it says something about the program.
    pub fn is_judged(&self) -> bool {
        !matches!(self, Self::StartUp | Self::Flushes)
    }
}

fn account(cx: &Cx, range: TimeRange) -> Result<Account> {
    let store = &cx.store;
    let (outline, analysis) = (&*store.outline, &*cx.waits()?);
    let range = range.intersect(outline.range());
    let (main, paths) = (analysis.execution.main_part(range), &analysis.execution.paths);
    let part_of = |path: PathId| match (paths.group(outline, path), paths.frame(path)) {
        (FunctionGroup::Tracing, _) => Part::Flushes,
        (FunctionGroup::Mpi, _) => Part::Transfer,
        (_, Frame::Function(function)) => Part::Computation(Some(outline.program.name(function))),
        _ => Part::Computation(None),
    };
    let mut sums: BTreeMap<Part, f64> = BTreeMap::new();
    let mut add = |part: Part, time: f64| *sums.entry(part).or_default() += time;
    for ((work, overhead), path) in
        waits::work(analysis, main).into_iter().zip(runtime_times(store, analysis, main)?).zip(0..)
    {
        let part = part_of(path);
        let overhead = if matches!(part, Part::Computation(_)) { overhead.min(work) } else { 0.0 };
        add(Part::OpenMpOverhead, overhead);
        add(part, work - overhead);
    }
    for (pattern, total) in waits::summary(outline, analysis, main).patterns.into_iter().filter(|it| it.0.adds_up()) {
        add(Part::Waiting(pattern), total.total_ns.saturating_sub(total.measurement_ns) as f64);
        add(Part::Flushes, total.measurement_ns as f64);
    }
    let threads = outline.hierarchy.rows(Level::Thread);
    sums.values_mut().for_each(|sum| *sum /= f64::from(threads.max(1)));
    sums.insert(Part::Unused, main.duration() as f64 - sums.values().sum::<f64>());
    sums.insert(Part::StartUp, (range.duration() - main.duration()) as f64);
    Ok(Account {
        duration_ns: range.duration(),
        processes: outline.hierarchy.rows(Level::Task),
        threads,
        parts: sums.into_iter().filter(|(_, time)| time.abs() > 1e-3).collect(),
        functions: call_tree(store, range, false)?.functions,
        efficiency: (outline.counts.states > 0).then(|| efficiency(store, &analysis.execution, main)).transpose()?,
        regions: regions(store, analysis, range)?,
    })
}

/// For each path, the time on it that the OpenMP runtime takes without waiting.
fn runtime_times(store: &Store, analysis: &Analysis, range: TimeRange) -> Result<Vec<f64>> {
    let empty = || vec![0.0; analysis.execution.paths.len()];
    if analysis.execution.regions.is_empty() {
        return Ok(empty());
    }
    let of_run = |threads: Range<u32>| {
        let mut times = empty();
        for (states, thread) in store.states(threads.clone(), TimeRange::ALL)?.iter().zip(threads) {
            let states = state_spans(states, store.outline.duration);
            let activity = &analysis.execution.threads[thread as usize].activity;
            let in_runtime = states.iter().filter(|it| {
                matches!(store.outline.state_kind(it.value), StateKind::Scheduling | StateKind::Synchronisation)
            });
            let steps =
                in_runtime.flat_map(|state| activity.steps(TimeRange::new(state.start, state.end).intersect(range)));
            steps.filter(|step| !step.2).for_each(|(part, path, _)| times[path as usize] += part.duration() as f64);
        }
        Ok(times)
    };
    store
        .thread_runs()
        .map(of_run)
        .try_reduce(empty, |one, other| Ok(one.iter().zip(other).map(|(a, b)| a + b).collect()))
}
