//! One metric, divided among call paths and among threads.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Analysis, Charges, Wait};
use crate::Result;
use crate::analysis::graph::{PathId, Paths, Tally};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{FunctionGroup, Outline, Pattern, TimeRange};
use crate::platform::peers::place_by_place;

/// A time that the analysis can place on call paths and threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Metric {
    Time,
    Waiting,
    Pattern(Pattern),
    Direct,
    Indirect,
    Propagating,
    Terminal,
    Measurement,
    /// The two costs together. Costs lie on the work that caused the waiting, and not where it was waited.
    Cost,
    ShortTermCost,
    LongTermCost,
    CriticalPath,
    CriticalImbalance,
}

impl Metric {
    pub fn is_cost(self) -> bool {
        matches!(self, Self::Cost | Self::ShortTermCost | Self::LongTermCost)
    }

    /// The share of a wait that counts towards it. Any wait counts towards a metric that is not of waiting.
    pub(super) fn share_of(self, wait: &Wait) -> f64 {
        f64::from(match self {
            Self::Pattern(pattern) => f32::from(wait.is_of(pattern)),
            _ if wait.pattern.is_unused_stream() => 0.0,
            Self::Direct => 1.0 - wait.indirect,
            Self::Indirect => wait.indirect,
            Self::Propagating => wait.propagating,
            Self::Terminal => 1.0 - wait.propagating,
            Self::Measurement => wait.from_flushes,
            _ => 1.0,
        })
    }

    /// What a wait costs for each nanosecond of delay.
    pub(super) fn cost_rate(self, wait: &Wait, range: TimeRange) -> f64 {
        match (self, wait.rates_in(range)) {
            (Self::ShortTermCost, [rate, _]) | (Self::LongTermCost, [_, rate]) => rate,
            (_, [short, long]) => short + long,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BreakdownQuery {
    pub metric: Metric,
    pub range: TimeRange,
    /// The threads' values are of this call path and those beneath it. Without one, they are of all.
    pub path: Option<u32>,
}

impl Answerable for BreakdownQuery {
    type Answer = Breakdown;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        self.range.intersect(whole) == whole && self.path.is_none()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(breakdown(&cx.store.outline, &cx.waits()?, self))
    }
}

impl BreakdownQuery {
    pub fn new(metric: Metric, range: TimeRange, path: Option<u32>) -> Self {
        Self { metric, range, path }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    /// Those with a value, each followed by those beneath it; among siblings, the largest first.
    pub paths: Vec<PathValue>,
    /// Each thread's nanoseconds.
    pub threads: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathValue {
    /// The same in every answer of one trace.
    pub path: u32,
    pub depth: u32,
    pub name: String,
    pub group: FunctionGroup,
    pub inclusive_ns: f64,
    pub exclusive_ns: f64,
    /// The thread that has the most of the exclusive value.
    pub most_on: u32,
}

/// The values by path and thread. A map, since most paths of a large program have none on most threads.
#[derive(Default)]
struct Sums(FxHashMap<(PathId, u32), f64>);

impl Sums {
    fn add(&mut self, thread: u32, path: PathId, value: f64) {
        if value != 0.0 && !value.is_nan() {
            *self.0.entry((path, thread)).or_default() += value;
        }
    }

    fn plus(self, other: Self) -> Self {
        let (mut larger, smaller) = if self.0.len() < other.0.len() { (other, self) } else { (self, other) };
        smaller.0.into_iter().for_each(|((path, thread), value)| larger.add(thread, path, value));
        larger
    }

    fn add_thread(
        &mut self,
        analysis: &Analysis,
        thread: u32,
        metric: Metric,
        range: TimeRange,
        charges: &mut Charges<()>,
    ) {
        let (found, tally) = (&analysis.threads[thread], &mut charges.tally);
        match metric {
            Metric::Time => {
                analysis.execution.threads[thread].activity.add_work(range, 1, tally);
                tally.drain(|path, time| self.add(thread, path, time as f64));
            }
            Metric::Pattern(pattern) if pattern.is_completion() => {
                for it in found.completions_within(range).iter().filter(|it| it.pattern == pattern) {
                    self.add(thread, it.path, it.range.intersect(range).duration() as f64);
                }
            }
            _ => {}
        }
        for wait in found.within(range) {
            if let Some(cause) = wait.cause.filter(|_| metric.is_cost()) {
                charges.add((), thread, wait, metric.cost_rate(wait, range), |path, cost| self.add(cause, path, cost));
            } else if !metric.is_cost() {
                self.add(thread, wait.path, metric.share_of(wait) * wait.time_in(range));
            }
        }
    }
}

/// Each call path's own value on each of this process's threads, where that is above 0.
fn values(analysis: &Analysis, metric: Metric, range: TimeRange) -> FxHashMap<(PathId, u32), f64> {
    if matches!(metric, Metric::CriticalPath | Metric::CriticalImbalance) {
        let imbalances =
            (metric == Metric::CriticalImbalance).then(|| imbalances(analysis, range, &work(analysis, range)));
        let share = |path: PathId| imbalances.as_ref().map_or(1.0, |all| all[path as usize].0 / all[path as usize].1);
        let mut sums = Sums::default();
        on_critical_path(analysis, range, |thread, path, time| sums.add(thread, path, time * share(path)));
        return sums.0;
    }
    let start = || (Sums::default(), Charges::new(analysis));
    let parts = analysis.threads.rows().into_par_iter().fold(start, |(mut sums, mut charges), thread| {
        sums.add_thread(analysis, thread, metric, range, &mut charges);
        (sums, charges)
    });
    let finished = parts.map(|(mut sums, charges)| {
        charges.finish(|(), cause, path, cost| sums.add(cause, path, cost));
        sums
    });
    let mut sums = finished.reduce(Sums::default, Sums::plus);
    let far = Vec::from_iter(sums.0.extract_if(|&(_, thread), _| !analysis.threads.holds(thread)));
    let far = far.into_iter().map(|((path, thread), value)| (thread, (path, value)));
    analysis.peers.deliver(far, |thread, (path, value)| sums.add(thread, path, value));
    let Sums(mut values) = sums;
    // Charges that cancel may leave a rounding error.
    values.retain(|_, value| *value > 1e-3);
    values
}

fn breakdown(outline: &Outline, analysis: &Analysis, query: &BreakdownQuery) -> Breakdown {
    let paths = &analysis.execution.paths;
    let is_chosen = paths.beneath(|path| query.path.is_none_or(|chosen| chosen == path));
    let (mut threads, mut exclusive) = (analysis.threads.map(|_, _| 0.0), vec![0.0; paths.len()]);
    let mut most = vec![(0.0, 0); paths.len()];
    for ((path, thread), value) in values(analysis, query.metric, query.range) {
        let path = path as usize;
        exclusive[path] += value;
        threads[thread] += if is_chosen[path] { value } else { 0.0 };
        most[path] = if (value, thread) > most[path] { (value, thread) } else { most[path] };
    }
    let larger = |one, other| if other > one { other } else { one };
    let most = analysis.peers.reduce(most, place_by_place(larger));
    let (exclusive, threads) = (analysis.peers.sum_each(exclusive), analysis.peers.collect(threads.into_values()));
    Breakdown { paths: listed(outline, paths, &exclusive, &most), threads }
}

fn on_critical_path(analysis: &Analysis, range: TimeRange, mut visit: impl FnMut(u32, PathId, f64)) {
    for segment in analysis.critical_within(range) {
        for (part, path, _) in analysis.execution.threads[segment.thread].activity.steps(segment.range) {
            visit(segment.thread, path, part.duration() as f64);
        }
    }
}

/// For each path, the time of all threads on it, but for waiting.
pub(super) fn work(analysis: &Analysis, range: TimeRange) -> Vec<f64> {
    let paths = &analysis.execution.paths;
    let (mut sums, mut tally) = (vec![0.0; paths.len()], Tally::new(paths));
    for thread in analysis.execution.threads.values() {
        thread.activity.add_work(range, 1, &mut tally);
        tally.drain(|path, time| sums[path as usize] += time as f64);
    }
    analysis.peers.sum_each(sums)
}

/// For each path: its time on the critical path less its mean `work` over all threads, at least 0; and that time.
pub(super) fn imbalances(analysis: &Analysis, range: TimeRange, work: &[f64]) -> Vec<(f64, f64)> {
    let (mut critical, threads) = (vec![0.0; work.len()], f64::from(analysis.peers.all_threads()));
    on_critical_path(analysis, range, |_, path, time| critical[path as usize] += time);
    let imbalance = |(path, (work, critical)): (usize, (&f64, f64))| {
        (if path == Paths::NOTHING as usize { 0.0 } else { (critical - work / threads).max(0.0) }, critical)
    };
    work.iter().zip(analysis.peers.sum_each(critical)).enumerate().map(imbalance).collect()
}

fn listed(outline: &Outline, paths: &Paths, exclusive: &[f64], most: &[(f64, u32)]) -> Vec<PathValue> {
    let mut inclusive = exclusive.to_vec();
    // The roots are listed last.
    let mut children: Vec<Vec<PathId>> = vec![Vec::new(); paths.len() + 1];
    for path in (0..paths.len() as PathId).rev() {
        let (value, parent) = (inclusive[path as usize], paths.parent(path).map(|parent| parent as usize));
        parent.into_iter().for_each(|parent| inclusive[parent] += value);
        children[parent.unwrap_or(paths.len())].extend((value >= 0.5).then_some(path));
    }
    let mut below = |parent: usize, depth: u32| {
        let mut own = std::mem::take(&mut children[parent]);
        own.sort_by(|&one, &other| inclusive[one as usize].total_cmp(&inclusive[other as usize]));
        own.into_iter().map(move |path| (path, depth))
    };
    let (mut pending, mut listed): (Vec<_>, _) = (below(paths.len(), 0).collect(), Vec::new());
    while let Some((path, depth)) = pending.pop() {
        let (name, group) = (paths.name(outline, path), paths.group(outline, path));
        let (inclusive_ns, exclusive_ns) = (inclusive[path as usize], exclusive[path as usize]);
        listed.push(PathValue { path, depth, name, group, inclusive_ns, exclusive_ns, most_on: most[path as usize].1 });
        pending.extend(below(path as usize, depth + 1));
    }
    listed
}
