//! What the rules look at, and how they measure a change.

use std::collections::BTreeMap;
use std::ops::Add;

use rayon::prelude::*;

use super::{Candidate, Finding};
use crate::analysis::Efficiency;
use crate::analysis::graph::{Op, PathId};
use crate::analysis::ledger::{Heading, Ledger, Piece};
use crate::analysis::replay::{self, Change};
use crate::analysis::waits::Analysis;
use crate::context::Cx;
use crate::model::{Level, Outline, Time, TimeRange};
use crate::platform::peers::Peers;

/// A finding must be worth this share of the time. It lies below the share that makes a run unhealthy, so that a
/// problem that is close to that one is listed in every recording.
const LEAST_SHARE: f64 = 0.03;

/// A sentence can name so many processes. They are named if they cause most of a problem, which is taken as 70%.
const MOST_BLAMED: usize = 4;
const BLAMED_SHARE: f64 = 0.7;

pub struct Evidence<'a> {
    pub cx: &'a Cx<'a>,
    pub outline: &'a Outline,
    pub analysis: &'a Analysis,
    pub peers: &'a Peers,
    pub ledger: &'a Ledger,
    pub range: TimeRange,
    pub task_of: Vec<u32>,
    pub tasks: u32,
    /// How many count in the ledger.
    pub threads: f64,
    /// The most that any change can win: what the mean thread loses, or the mean device.
    pub lost_ns: f64,
    /// The critical path's time under each heading.
    critical: Vec<f64>,
}

impl<'a> Evidence<'a> {
    pub fn new(cx: &'a Cx<'a>, analysis: &'a Analysis, ledger: &'a Ledger, efficiency: &Efficiency) -> Self {
        let (outline, range, threads) = (&*cx.store.outline, ledger.judged.range, f64::from(ledger.threads.max(1)));
        let (task_of, tasks) = (outline.hierarchy.task_of_each_thread(), outline.hierarchy.rows(Level::Task));
        let mut critical = vec![0.0; Heading::ALL.len()];
        for segment in analysis.critical_within(range) {
            let steps = analysis.books[segment.thread].steps(segment.range);
            steps.for_each(|(part, heading)| critical[heading as usize] += part.duration() as f64);
        }
        let of_devices = efficiency.devices.map_or(0.0, |it| (1.0 - it.parallel) * ledger.judged.length_ns as f64);
        Self {
            cx,
            outline,
            analysis,
            peers: &analysis.peers,
            ledger,
            range,
            task_of,
            tasks,
            threads,
            lost_ns: ledger.lost_ns().max(of_devices),
            critical: analysis.peers.sum_each(critical),
        }
    }

    /// About the most that removing a heading can win: the critical path is then still there, less that heading's part.
    pub fn most_to_win(&self, heading: Heading) -> f64 {
        self.critical[heading as usize].max(self.ledger.mean_ns(heading))
    }

    pub fn is_worth_telling(&self, gain_ns: f64) -> bool {
        gain_ns >= LEAST_SHARE * self.ledger.judged.length_ns.max(1) as f64
    }

    /// Whether a rough estimate of a gain is large enough to pay for a replay.
    pub fn is_worth_trying(&self, estimate_ns: f64) -> bool {
        self.is_worth_telling(2.0 * estimate_ns)
    }

    pub fn gain(&self, change: &Change) -> f64 {
        self.gain_at(replay::duration(self.outline, self.analysis, change, self.range))
    }

    pub fn gain_at(&self, new_length: Time) -> f64 {
        ((self.range.duration() - new_length) as f64).clamp(0.0, self.lost_ns)
    }

    pub fn candidate(&self, finding: Finding, change: Change) -> Candidate {
        Candidate { finding: Finding { gain_ns: self.gain(&change) as u64, ..finding }, change: Some(change) }
    }

    /// A change that takes a `share` off each judged piece of each thread.
    pub fn saving(&self, share: impl Fn(u32, &Piece) -> f64 + Sync) -> Change {
        Change::saving(self.analysis, &self.ledger.judged.parts, share)
    }

    /// A change in which the operations that `picks`, given their call path, wait for nothing.
    pub fn freeing(&self, picks: impl Fn(&Op, PathId) -> bool + Sync) -> Change {
        let mut change = Change::nothing(self.analysis);
        change.threads.par_iter_mut().for_each(|(thread, change)| {
            let own = &self.analysis.execution.threads[thread];
            let ops = own.ops_within(self.range).iter().zip(own.place_at(self.range.start) as u32..);
            ops.filter(|(op, _)| picks(op, own.activity.path_at(op.enter))).for_each(|(_, place)| change.free(place));
        });
        change
    }

    /// The operation that a piece lies in.
    pub fn op_of(&self, thread: u32, piece: &Piece) -> Option<&Op> {
        self.analysis.execution.threads[thread].ops.get(piece.slot as usize / 2).filter(|_| piece.slot % 2 == 1)
    }

    pub fn name(&self, path: PathId) -> String {
        self.analysis.execution.paths.name(self.outline, path)
    }

    /// The name that has the most time, of all processes' `times`.
    pub fn largest(&self, times: impl IntoIterator<Item = (PathId, f64)>) -> Option<String> {
        let (mut by_path, mut by_name) = (BTreeMap::<PathId, f64>::new(), BTreeMap::<String, f64>::new());
        times.into_iter().for_each(|(path, time)| *by_path.entry(path).or_default() += time);
        let by_path = self.peers.merge(by_path, f64::add);
        by_path.into_iter().for_each(|(path, time)| *by_name.entry(self.name(path)).or_default() += time);
        by_name.into_iter().max_by(|one, other| one.1.total_cmp(&other.1).then(other.0.cmp(&one.0))).map(|it| it.0)
    }

    /// The processes that have [most](most_blamed) of some amount, if they are at most half of all.
    pub fn few_with_most(&self, own: impl IntoIterator<Item = (u32, f64)>) -> Vec<u32> {
        let tasks = most_blamed(self.peers.gather(Vec::from_iter(own)));
        if 2 * tasks.len() <= self.tasks as usize { tasks } else { Vec::new() }
    }

    /// A stretch, with some of what leads up to it and follows it.
    pub fn around(&self, stretch: TimeRange) -> TimeRange {
        let length: Time = stretch.duration();
        TimeRange::new(stretch.start - 2 * length, stretch.end + length).intersect(self.range)
    }
}

/// The few processes that have most of some amount, if a few do.
pub fn most_blamed(by_task: impl IntoIterator<Item = (u32, f64)>) -> Vec<u32> {
    let mut tasks: Vec<(u32, f64)> = by_task.into_iter().filter(|it| it.1 > 0.0).collect();
    tasks.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
    let sum = |count: usize| tasks[..count].iter().map(|it| it.1).sum::<f64>();
    let enough = (1..=MOST_BLAMED.min(tasks.len())).find(|&count| sum(count) >= BLAMED_SHARE * sum(tasks.len()));
    tasks[..enough.unwrap_or(0)].iter().map(|(task, _)| *task).collect()
}
