//! The delay costs: whose work on which call path makes others wait, and for how long.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Evidence, Finding, Problem};
use crate::analysis::graph::PathId;
use crate::analysis::waits::Charges;
use crate::model::{Pattern, TimeRange};
use crate::platform::peers::{Peers, Sendable};

/// Some waiting.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub total: f64,
    /// The wait that has the largest part of it: that part, its thread and its time.
    worst: (f64, u32, TimeRange),
}

impl Cost {
    pub fn add(&mut self, more: Self) {
        self.total += more.total;
        if (more.worst.0, more.worst.1) > (self.worst.0, self.worst.1) {
            self.worst = more.worst;
        }
    }

    fn plus(mut self, more: Self) -> Self {
        self.add(more);
        self
    }

    /// A finding whose example is the worst wait, or else all of the judged time.
    pub fn finding(self, evidence: &Evidence, problem: Problem, place: String, tasks: Vec<u32>) -> Finding {
        let (_, thread, wait) = self.worst;
        let wait = Some(wait).filter(|wait| wait.duration() > 0);
        let finding = Finding::new(problem, place, wait.unwrap_or(evidence.range));
        Finding { tasks, wait: wait.map(|wait| (thread, wait.start)), ..finding }
    }
}

/// The work on a path of a process, and the pattern of the waits that it causes at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cause {
    pub pattern: Pattern,
    pub path: PathId,
    pub task: u32,
}

/// Both lists are in order.
pub struct Delays {
    peers: Peers,
    /// Of the waits of this process's threads.
    costs: Vec<(Cause, Cost)>,
    /// The waits themselves, by their pattern and call path.
    pub waits: Vec<((Pattern, PathId), Cost)>,
}

type Sums = (FxHashMap<Cause, Cost>, FxHashMap<(Pattern, PathId), Cost>);

impl Delays {
    pub fn new(evidence: &Evidence) -> Self {
        let (analysis, range) = (evidence.analysis, evidence.range);
        let start = || (Sums::default(), Charges::new(analysis), FxHashMap::<(Pattern, u32), Cost>::default());
        let parts = analysis.own_threads().par_iter().fold(
            start,
            |((mut costs, mut waits), mut charges, mut left), &thread| {
                for wait in evidence.analysis.threads[thread].within(range) {
                    let (pattern, cost) = (wait.pattern, |total: f64| Cost {
                        total,
                        worst: (total, thread, wait.range.intersect(range)),
                    });
                    waits.entry((pattern, wait.path)).or_default().add(cost(wait.time_in(range)));
                    let (Some(cause), [short, long]) = (wait.cause, wait.rates_in(range)) else { continue };
                    let task = evidence.task_of[cause as usize];
                    let add = |path, total| costs.entry(Cause { pattern, path, task }).or_default().add(cost(total));
                    if charges.add(pattern, thread, wait, short + long, add) {
                        left.entry((pattern, cause)).or_default().add(cost(wait.time_in(range)));
                    }
                }
                ((costs, waits), charges, left)
            },
        );
        let finished = parts.map(|((mut costs, waits), charges, left)| {
            charges.finish(|pattern, cause, path, total| {
                // The longest of the waits that were charged together stands for them.
                let (_, thread, wait) = left[&(pattern, cause)].worst;
                let cause = Cause { pattern, path, task: evidence.task_of[cause as usize] };
                costs.entry(cause).or_default().add(Cost { total, worst: (total, thread, wait) });
            });
            (costs, waits)
        });
        let join = |mut all: Sums, more: Sums| {
            more.0.into_iter().for_each(|(key, cost)| all.0.entry(key).or_default().add(cost));
            more.1.into_iter().for_each(|(key, cost)| all.1.entry(key).or_default().add(cost));
            all
        };
        let (costs, waits) = finished.reduce(Sums::default, join);
        let (peers, mut costs) = (analysis.peers.clone(), Vec::from_iter(costs));
        costs.sort_unstable_by_key(|it| it.0);
        Self { waits: Vec::from_iter(peers.merge(BTreeMap::from_iter(waits), Cost::plus)), costs, peers }
    }

    pub fn sum(&self, picks: impl Fn(&Cause) -> bool) -> Cost {
        let mut sum = Cost::default();
        self.costs.iter().filter(|(cause, _)| picks(cause)).for_each(|(_, cost)| sum.add(*cost));
        self.peers.reduce(sum, Cost::plus)
    }

    /// The sums of the costs by the `key` of their causes, the largest first.
    pub fn by<K: Ord + Copy + Sendable>(&self, key: impl Fn(&Cause) -> Option<K>) -> Vec<(K, f64)> {
        let mut sums: BTreeMap<K, f64> = BTreeMap::new();
        self.costs
            .iter()
            .filter_map(|it| Some((key(&it.0)?, it.1.total)))
            .for_each(|it| *sums.entry(it.0).or_default() += it.1);
        let mut sums = Vec::from_iter(self.peers.merge(sums, |one, other| one + other));
        sums.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        sums
    }
}

impl Cause {
    /// Whether its waits are those of an OpenMP team, which the rules for threads explain.
    pub fn is_in_team(&self) -> bool {
        matches!(self.pattern, Pattern::OmpBarrier | Pattern::OmpLock | Pattern::OmpIdle | Pattern::TaskWait)
    }
}
