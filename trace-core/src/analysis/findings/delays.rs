//! The delay costs of each call path, and what they mean: a serial phase, an imbalance or a late partner.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Evidence, Finding, Problem, Spread};
use crate::analysis::graph::{PathId, Tally};
use crate::analysis::waits::{Wait, delays};
use crate::model::{FunctionGroup, Level, Pattern, Time, TimeRange};

/// The run is cut into so many parts, to see whether an imbalance moves.
const WINDOWS: u32 = 20;
const MOST_BLAMED: usize = 4;

/// What the work on one path of one process makes others wait.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub total: f64,
    late_senders: f64,
    late_receivers: f64,
    /// The wait that has the largest part of it: that part, its thread and its time.
    worst: (f64, u32, TimeRange),
}

impl Cost {
    fn add(&mut self, more: Self) {
        self.total += more.total;
        self.late_senders += more.late_senders;
        self.late_receivers += more.late_receivers;
        if (more.worst.0, more.worst.1) > (self.worst.0, self.worst.1) {
            self.worst = more.worst;
        }
    }

    pub fn finding(self, evidence: &Evidence, problem: Problem, place: String, tasks: Vec<u32>) -> Finding {
        let (_, thread, wait) = self.worst;
        let finding = Finding::new(problem, self.total / evidence.threads, place, wait);
        Finding { tasks, wait: (wait.duration() > 0).then_some((thread, wait.start)), ..finding }
    }
}

/// By whether it is OpenMP workers that idle, by path and by process.
type Costs = FxHashMap<(bool, PathId, u32), Cost>;

type ByTask = FxHashMap<u32, f64>;

/// The costs that no finding has taken yet. Waits inside OpenMP regions are left to the analysis of those.
pub struct Delays(Costs);

impl Delays {
    pub fn new(evidence: &Evidence) -> Self {
        let (execution, range) = (&evidence.analysis.execution, evidence.range);
        let add_thread = |(mut costs, mut tally): (Costs, Tally), thread: u32| {
            let counts = |wait: &&Wait| !matches!(wait.pattern, Pattern::OmpBarrier | Pattern::OmpLock);
            for wait in evidence.analysis.threads[thread as usize].within(range).iter().filter(counts) {
                let (Some(cause), [short, long]) = (wait.cause, wait.rates_in(range)) else { continue };
                delays(execution, thread, wait, &mut tally, |path, time| {
                    let total = (short + long) * time as f64;
                    let of = |pattern: Pattern| if wait.pattern == pattern { total } else { 0.0 };
                    let (late_senders, late_receivers) = (of(Pattern::LateSender), of(Pattern::LateReceiver));
                    let key = (wait.pattern == Pattern::OmpIdle, path, evidence.task_of[cause as usize]);
                    let worst = (total, thread, wait.range.intersect(range));
                    costs.entry(key).or_default().add(Cost { total, late_senders, late_receivers, worst });
                });
            }
            (costs, tally)
        };
        let join = |mut all: Costs, more: Costs| {
            more.into_iter().for_each(|(key, cost)| all.entry(key).or_default().add(cost));
            all
        };
        let threads = (0..execution.threads.len() as u32).into_par_iter();
        let parts = threads.fold(|| (Costs::default(), Tally::new(&execution.paths)), add_thread);
        Self(parts.map(|(costs, _)| costs).reduce(Costs::default, join))
    }

    /// The sum of the costs that `picks`, given their path and process.
    pub fn sum(&self, picks: impl Fn(PathId, u32) -> bool) -> Cost {
        let mut sum = Cost::default();
        self.0.iter().filter(|((_, path, task), _)| picks(*path, *task)).for_each(|(_, cost)| sum.add(*cost));
        sum
    }

    pub fn take(&mut self, picks: impl Fn(PathId, u32) -> bool) -> Cost {
        let sum = self.sum(&picks);
        self.0.retain(|(_, path, task), _| !picks(*path, *task));
        sum
    }

    /// A finding for each function that is left, whatever its callers.
    pub fn findings(self, evidence: &Evidence) -> Vec<Finding> {
        let (outline, paths) = (evidence.outline, &evidence.analysis.execution.paths);
        let names: Vec<String> = (0..paths.len() as PathId).map(|path| paths.name(outline, path)).collect();
        let mut by_name: FxHashMap<(bool, &str), (Cost, ByTask)> = FxHashMap::default();
        for (&(is_idling, path, task), cost) in &self.0 {
            // Time in MPI itself is the transfer's.
            if paths.group(outline, path) != FunctionGroup::Mpi {
                let (sum, by_task) = by_name.entry((is_idling, &names[path as usize])).or_default();
                sum.add(*cost);
                *by_task.entry(task).or_default() += cost.total;
            }
        }
        let (mut findings, mut idling, mut idlest) = (Vec::new(), Cost::default(), (0.0, ""));
        for ((is_idling, name), (cost, by_task)) in by_name {
            if is_idling {
                idling.add(cost);
                idlest = if (cost.total, name) > idlest { (cost.total, name) } else { idlest };
            } else if evidence.is_worth_telling(cost.total / evidence.threads) {
                let is_named: Vec<bool> = names.iter().map(|other| other == name).collect();
                let problem = diagnose(evidence, cost, &is_named);
                findings.push(cost.finding(evidence, problem, name.to_owned(), most_blamed(by_task, cost.total)));
            }
        }
        findings.push(idling.finding(evidence, Problem::SerialCode, idlest.1.to_owned(), Vec::new()));
        findings
    }
}

/// The few processes that cause most of it, if a few do.
fn most_blamed(by_task: ByTask, total: f64) -> Vec<u32> {
    let mut tasks: Vec<(u32, f64)> = by_task.into_iter().collect();
    tasks.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
    let enough = (1..=MOST_BLAMED.min(tasks.len()))
        .find(|&count| tasks[..count].iter().map(|it| it.1).sum::<f64>() >= 0.7 * total);
    tasks[..enough.unwrap_or(0)].iter().map(|(task, _)| *task).collect()
}

fn diagnose(evidence: &Evidence, cost: Cost, is_named: &[bool]) -> Problem {
    let windows = work_by_window(evidence, is_named);
    let whole: Vec<f64> = (0..evidence.tasks as usize).map(|task| windows.iter().map(|it| it[task]).sum()).collect();
    let (total, most) = (whole.iter().sum::<f64>(), whole.iter().copied().fold(0.0, f64::max));
    let runners = whole.iter().filter(|&&time| time > most / 10.0).count();
    let others = evidence.threads - evidence.threads / f64::from(evidence.tasks);
    if most >= 0.9 * total && cost.total >= 0.6 * most * others {
        return Problem::SerialPhase { work_ns: most as u64 };
    }
    // Few ranks run it at all, or they do one after another.
    let at_once =
        windows.iter().map(|times| times.iter().filter(|&&time| time > 0.0).count()).filter(|&count| count > 0);
    let at_once = at_once.clone().sum::<usize>() as f64 / at_once.count().max(1) as f64;
    if (runners as f64).min(at_once) <= whole.len() as f64 / 2.0
        && cost.late_senders + cost.late_receivers > cost.total / 2.0
    {
        let pattern =
            if cost.late_senders >= cost.late_receivers { Pattern::LateSender } else { Pattern::LateReceiver };
        return Problem::LatePartner { pattern };
    }
    let surplus = |times: &Vec<f64>| times.iter().copied().fold(0.0, f64::max) - mean(times);
    // The waiting is a measure of the surplus at each step, however short the steps are.
    let at_a_time = windows.iter().map(surplus).sum::<f64>().max(cost.total / f64::from(evidence.tasks));
    let spread = match () {
        () if surplus(&whole) >= at_a_time / 2.0 => Spread::Fixed,
        () if persistence(&windows) >= 0.4 => Spread::Drifting,
        () => Spread::Erratic,
    };
    let surplus = if spread == Spread::Fixed { surplus(&whole) } else { at_a_time };
    Problem::Imbalance { excess: surplus / mean(&whole).max(1.0), spread }
}

/// For each window, each process's work on the named paths.
fn work_by_window(evidence: &Evidence, is_named: &[bool]) -> Vec<Vec<f64>> {
    let execution = &evidence.analysis.execution;
    let of_window = |tally: &mut Tally, window: TimeRange| {
        let of_task = |task: u32| {
            let mut sum: Time = 0;
            for thread in evidence.outline.hierarchy.children(Level::Task, task) {
                execution.threads[thread as usize].activity.add_work(window, 1, tally);
                tally.drain(|path, time| sum = sum.saturating_add(if is_named[path as usize] { time } else { 0 }));
            }
            sum as f64
        };
        (0..evidence.tasks).map(of_task).collect()
    };
    evidence.range.parts(WINDOWS).into_par_iter().map_init(|| Tally::new(&execution.paths), of_window).collect()
}

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len().max(1) as f64
}

/// How well the processes' departures from the mean in one window foretell those in the next, from -1 to 1.
fn persistence(windows: &[Vec<f64>]) -> f64 {
    let departures = |times: &Vec<f64>| {
        let mean = mean(times);
        times.iter().map(|time| time - mean).collect()
    };
    let all: Vec<Vec<f64>> = windows.iter().map(departures).collect();
    let product = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f64>();
    let carried: f64 = all.array_windows().map(|[one, next]| product(one, next)).sum();
    carried / all.iter().map(|own| product(own, own)).sum::<f64>().max(1.0)
}
