//! Where all of a run's time goes, and what else two runs are compared by.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ledger::{Heading, Ledger, Scope};
use super::regions::{Regions, regions};
use super::{Efficiency, call_tree, waits};
use crate::Result;
use crate::analysis::graph::{Frame, PathId};
use crate::context::{Answerable, Cost, Cx};
use crate::model::function_time::FunctionTime;
use crate::model::{FunctionGroup, Level, Pattern, Time, TimeRange};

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
    /// Without start-up, and only if the trace says when its threads work.
    pub efficiency: Option<Efficiency>,
    pub regions: Regions,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// In a function itself; `None` is in no known function.
    Computation(Option<String>),
    Waiting(Pattern),
    Transfer,
    OpenMpOverhead,
    /// In calls of MPI that move no data.
    MpiOverhead,
    /// In launches and other calls of a GPU's runtime.
    GpuOverhead,
    Io,
    Unexplained,
    /// A thread has not started, has ended, or is a device with nothing to do.
    Unused,
    /// What is [left out](crate::query::Omission) of the judged time.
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
    let (outline, analysis) = (&*store.outline, &cx.waits()?);
    let range = range.intersect(outline.range());
    let (ledger, paths) =
        (Ledger::of(analysis, analysis.run.judge(outline, Scope::Within(range))), &analysis.execution.paths);
    let empty = || vec![[0.0; Heading::ALL.len()]; paths.len()];
    let add_thread = |mut times: Vec<[f64; 8]>, &thread: &u32| {
        let parts = &ledger.judged.parts;
        analysis.for_each_piece(thread, parts, |it| {
            times[it.path as usize][it.heading as usize] += it.range.duration() as f64
        });
        times
    };
    let join = |mut all: Vec<[f64; 8]>, more: Vec<[f64; 8]>| {
        all.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(sum, more)| *sum += more);
        all
    };
    let part_of = |path: PathId, heading: Heading| match (heading, paths.frame(path)) {
        (Heading::Useful, Frame::Function(function)) => Part::Computation(Some(outline.program.name(function))),
        (Heading::Useful, _) => Part::Computation(None),
        (Heading::Transfer, _) => Part::Transfer,
        (Heading::Overhead, _) if paths.group(outline, path) == FunctionGroup::Mpi => Part::MpiOverhead,
        (Heading::Overhead, _) if paths.group(outline, path) == FunctionGroup::Gpu => Part::GpuOverhead,
        (Heading::Overhead, _) => Part::OpenMpOverhead,
        (Heading::Io, _) => Part::Io,
        (Heading::Tracer, _) => Part::Flushes,
        (Heading::Unexplained, _) => Part::Unexplained,
        // The waits are taken out of this below, pattern by pattern.
        (Heading::Waiting | Heading::Idle, _) => Part::Unused,
    };
    let mut sums: BTreeMap<Part, f64> = BTreeMap::new();
    let mut add = |part: Part, time: f64| *sums.entry(part).or_default() += time / f64::from(ledger.threads.max(1));
    let own = analysis.own_threads().par_iter().fold(empty, add_thread).reduce(empty, join);
    for (times, path) in analysis.peers.reduce(own, join).into_iter().zip(0..) {
        Heading::ALL
            .into_iter()
            .zip(times)
            .filter(|it| it.1 > 0.0)
            .for_each(|(heading, time)| add(part_of(path, heading), time));
    }
    let is_counted = |thread: u32| analysis.run.threads.binary_search(&thread).is_ok();
    for &part in &ledger.judged.parts {
        for (pattern, total) in
            waits::summary_of(outline, analysis, part, is_counted).patterns.into_iter().filter(|it| it.0.adds_up())
        {
            add(Part::Waiting(pattern), total.total_ns.saturating_sub(total.measurement_ns) as f64);
            add(Part::Flushes, total.measurement_ns as f64);
            add(Part::Unused, -(total.total_ns as f64));
        }
    }
    sums.insert(Part::StartUp, range.duration() as f64 - sums.values().sum::<f64>());
    Ok(Account {
        duration_ns: range.duration(),
        processes: outline.hierarchy.rows(Level::Task),
        threads: outline.hierarchy.rows(Level::Thread),
        parts: sums.into_iter().filter(|(_, time)| time.abs() > 1e-3).collect(),
        functions: call_tree(store, range, false)?.functions,
        efficiency: Efficiency::of(outline, analysis, &ledger),
        regions: regions(store, analysis, range)?,
    })
}
