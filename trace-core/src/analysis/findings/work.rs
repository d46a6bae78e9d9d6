//! Work that is shared unevenly: an imbalance, or a phase that one process does alone.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::delays::{Cause, Delays};
use super::evidence::most_blamed;
use super::ranking::NEARLY_ALL;
use super::{Candidate, Evidence, Finding, Problem, Spread};
use crate::analysis::graph::PathId;
use crate::analysis::ledger::Heading;
use crate::analysis::replay::{Change, Work};
use crate::model::{Level, TrackKind};

/// Each function that is tried takes a few replays, so only so many of the most uneven are.
const MOST_TRIED: usize = 5;

/// Work is one process's own if the others together do less than a tenth of it.
const OWN_SHARE: f64 = 0.9;

/// The run is cut into so many parts, to see whether an imbalance moves.
const WINDOWS: u32 = 20;

/// Between noise, whose [`persistence`] is 0, and a hot spot that stays for two windows, whose is 0.5.
const LEAST_PERSISTENCE: f64 = 0.4;

/// The useful time of each party in each function, whatever its callers.
pub struct Functions<'a> {
    evidence: &'a Evidence<'a>,
    delays: &'a Delays,
    /// The processes, or the threads if there is only one.
    parties: Vec<Range<u32>>,
    /// For each path, the first of its name, which stands for the function.
    function_of: Vec<PathId>,
    /// The places of this process's parties.
    own: Range<usize>,
    /// For each function, those of them that run it, with their mean thread's time.
    times: FxHashMap<PathId, Vec<(usize, f64)>>,
    /// For each function, over all parties.
    totals: BTreeMap<PathId, Total>,
}

/// Of one time for each party.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Total {
    sum: f64,
    most: f64,
    /// The place of the party that has the most.
    busiest: usize,
}

impl Total {
    fn of(times: impl IntoIterator<Item = (usize, f64)>) -> Self {
        times
            .into_iter()
            .map(|(busiest, time)| Self { sum: time, most: time, busiest })
            .fold(Self::default(), Self::plus)
    }

    fn plus(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, ..if other.most > self.most { other } else { self } }
    }
}

impl<'a> Functions<'a> {
    pub fn new(evidence: &'a Evidence<'a>, delays: &'a Delays) -> Self {
        let (analysis, hierarchy) = (evidence.analysis, &evidence.outline.hierarchy);
        let processes = analysis
            .run
            .threads
            .chunk_by(|&one, &next| evidence.task_of[one as usize] == evidence.task_of[next as usize]);
        let mut parties: Vec<Range<u32>> =
            processes.map(|own| hierarchy.children(Level::Task, evidence.task_of[own[0] as usize])).collect();
        if evidence.outline.hands_work_over() {
            let hosts = |rows: &Range<u32>| {
                rows.clone().take_while(|&it| evidence.outline.track_kind(it) == TrackKind::Thread).count()
            };
            parties.iter_mut().for_each(|rows| rows.end = rows.start + hosts(rows).max(1) as u32);
        }
        if parties.len() == 1 && !evidence.outline.hands_work_over() && analysis.execution.region_codes.is_empty() {
            parties = analysis.run.threads.iter().map(|&thread| thread..thread + 1).collect();
        }
        let mut firsts: FxHashMap<String, PathId> = FxHashMap::default();
        let paths = 0..analysis.execution.paths.len() as PathId;
        let function_of: Vec<PathId> = paths.map(|path| *firsts.entry(evidence.name(path)).or_insert(path)).collect();
        let of_party = |threads: &Range<u32>| {
            let mut own: FxHashMap<PathId, f64> = FxHashMap::default();
            for thread in threads.clone() {
                analysis.for_each_piece(thread, &evidence.ledger.judged.parts, |piece| {
                    if piece.heading == Heading::Useful {
                        let time = piece.range.duration() as f64 / threads.len() as f64;
                        *own.entry(function_of[piece.path as usize]).or_default() += time;
                    }
                });
            }
            Vec::from_iter(own)
        };
        let mut times: FxHashMap<PathId, Vec<(usize, f64)>> = FxHashMap::default();
        let before = |thread: u32| parties.partition_point(|party| party.start < thread);
        let own = before(evidence.peers.threads().start)..before(evidence.peers.threads().end);
        for (party, own) in own.clone().zip(parties[own.clone()].par_iter().map(of_party).collect::<Vec<_>>()) {
            own.into_iter().for_each(|(function, time)| times.entry(function).or_default().push((party, time)));
        }
        let totals = times.iter().map(|(&function, own)| (function, Total::of(own.iter().copied()))).collect();
        let totals = evidence.peers.merge(totals, Total::plus);
        Self { evidence, delays, parties, function_of, own, times, totals }
    }

    /// Shares out the functions that are a master's own, which no other rule then gets. Without call paths, its work
    /// has the same names as its workers', so all of it is shared out if that wins more.
    pub fn take_work_of(&mut self, master: u32) -> Change {
        let Some(party) = self.parties.iter().position(|it| self.task(it) == master) else {
            return Change::nothing(self.evidence.analysis);
        };
        let all: Vec<PathId> = self.totals.keys().copied().collect();
        let own: Vec<PathId> = all.iter().copied().filter(|&it| self.owner(it) == Some(party)).collect();
        let [of_own, of_all] = [&own, &all].map(|it| self.work(&self.chosen(it)).shared_from(&self.parties[party]));
        own.iter().for_each(|function| _ = self.totals.remove(function));
        if self.evidence.gain(&of_all) > self.evidence.gain(&of_own) { of_all } else { of_own }
    }

    /// One for each of the most uneven functions. If balancing all the work wins clearly more, one for that instead.
    pub fn candidates(&self) -> Vec<Candidate> {
        let evidence = self.evidence;
        let costs = self.delays.by(|it| (!it.is_in_team()).then_some(self.function_of[it.path as usize]));
        let costs: FxHashMap<PathId, f64> = costs.into_iter().collect();
        let estimate = |function: PathId| {
            let cost = costs.get(&function).map_or(0.0, |cost| cost / evidence.threads);
            cost.max(self.surplus(self.totals[&function]))
        };
        let mut functions: Vec<(PathId, f64)> = self.totals.keys().map(|&it| (it, estimate(it))).collect();
        functions.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        if self.parties.len() < 2 || !evidence.is_worth_trying(functions.iter().map(|it| it.1).sum()) {
            return Vec::new();
        }
        let all: Vec<PathId> = functions.iter().map(|it| it.0).collect();
        if evidence.ledger.lacks_calls() {
            let gain_ns = self.surplus(self.total(&self.by_party(&all))) as u64;
            return vec![Candidate { finding: Finding { gain_ns, ..self.imbalance(&all) }, change: None }];
        }
        let tried = functions.iter().take(MOST_TRIED).filter(|it| evidence.is_worth_trying(it.1));
        let each = evidence.peers.map(tried, |it| self.candidate(it.0));
        let gains = each.iter().map(|it| it.finding.gain_ns as f64);
        let won: f64 = gains.filter(|&gain| evidence.is_worth_telling(gain)).sum();
        if won
            >= NEARLY_ALL * [Heading::Waiting, Heading::Idle].map(|it| evidence.ledger.mean_ns(it)).iter().sum::<f64>()
        {
            return each;
        }
        let whole = self.balanced(&all);
        if won >= NEARLY_ALL * whole.finding.gain_ns as f64 { each } else { vec![whole] }
    }

    fn candidate(&self, function: PathId) -> Candidate {
        let (evidence, is_chosen) = (self.evidence, self.chosen(&[function]));
        let Some(owner) = self.owner(function) else { return self.balanced(&[function]) };
        let problem = Problem::SerialPhase { work_ns: self.totals[&function].most as u64 };
        let cost = self.delays.sum(|it| !it.is_in_team() && is_chosen[it.path as usize]);
        let finding = cost.finding(evidence, problem, evidence.name(function), vec![self.task(&self.parties[owner])]);
        evidence.candidate(finding, self.work(&is_chosen).shared_from(&self.parties[owner]))
    }

    fn balanced(&self, functions: &[PathId]) -> Candidate {
        let (finding, (change, length)) =
            self.evidence.peers.join(|| self.imbalance(functions), || self.work(&self.chosen(functions)).balanced());
        Candidate {
            finding: Finding { gain_ns: self.evidence.gain_at(length) as u64, ..finding },
            change: Some(change),
        }
    }

    /// It is named after the first of the functions.
    fn imbalance(&self, functions: &[PathId]) -> Finding {
        let (evidence, is_chosen, whole) = (self.evidence, self.chosen(functions), self.by_party(functions));
        let is_meant = |cause: &Cause| !cause.is_in_team() && is_chosen[cause.path as usize];
        let cost = self.delays.sum(is_meant);
        let (windows, total) = (self.by_window(&is_chosen), self.total(&whole));
        let totals: Vec<Total> = windows.iter().map(|times| self.total(times)).collect();
        // The waiting is a measure of the surplus at each step, however short the steps are.
        let at_a_time = totals.iter().map(|&it| self.surplus(it)).sum::<f64>().max(cost.total / evidence.threads);
        let (spread, extra) = match () {
            () if self.surplus(total) >= at_a_time / 2.0 => (Spread::Fixed, self.surplus(total)),
            () if self.persistence(windows, &totals) >= LEAST_PERSISTENCE => (Spread::Drifting, at_a_time),
            () => (Spread::Erratic, at_a_time),
        };
        // Ranks that have ended, or whose calls are not recorded, are not seen to wait.
        let tasks = if cost.total / evidence.threads >= extra / 2.0 {
            most_blamed(self.delays.by(|it| is_meant(it).then_some(it.task)))
        } else {
            let own = self.parties[self.own.clone()].iter().zip(&whole);
            most_blamed(
                evidence.peers.gather(own.map(|(party, time)| (self.task(party), time - self.mean(total))).collect()),
            )
        };
        let problem = Problem::Imbalance { excess: extra / self.mean(total).max(1.0), spread };
        cost.finding(
            evidence,
            problem,
            evidence.name(functions[0]),
            if evidence.tasks > 1 { tasks } else { Vec::new() },
        )
    }

    fn task(&self, party: &Range<u32>) -> u32 {
        self.evidence.task_of[party.start as usize]
    }

    fn owner(&self, function: PathId) -> Option<usize> {
        Some(self.totals[&function]).filter(|it| it.most >= OWN_SHARE * it.sum).map(|it| it.busiest)
    }

    fn chosen(&self, functions: &[PathId]) -> Vec<bool> {
        let mut is_chosen = vec![false; self.function_of.len()];
        functions.iter().for_each(|&function| is_chosen[function as usize] = true);
        self.function_of.iter().map(|&function| is_chosen[function as usize]).collect()
    }

    fn work<'w>(&'w self, is_chosen: &'w [bool]) -> Work<'w> {
        let Evidence { outline, analysis, ledger, .. } = *self.evidence;
        Work { outline, analysis, judged: &ledger.judged, is_chosen, parties: &self.parties }
    }

    /// For each of this process's.
    fn by_party(&self, functions: &[PathId]) -> Vec<f64> {
        let (mut sums, times) = (vec![0.0; self.own.len()], functions.iter().filter_map(|it| self.times.get(it)));
        times.flatten().for_each(|&(party, time)| sums[party - self.own.start] += time);
        sums
    }

    /// Like [`Self::by_party`], for each of some equal parts of the run.
    fn by_window(&self, is_chosen: &[bool]) -> Vec<Vec<f64>> {
        let (work, windows) = (self.work(is_chosen), self.evidence.range.parts(WINDOWS));
        let of_party = |own: &Range<u32>| {
            let mut times = [0.0; WINDOWS as usize];
            for thread in own.clone() {
                work.for_each(thread, &self.evidence.ledger.judged.parts, |piece| {
                    let first = windows.partition_point(|it| it.end <= piece.range.start);
                    for (window, time) in
                        windows.iter().zip(&mut times).skip(first).take_while(|it| it.0.start < piece.range.end)
                    {
                        *time += piece.range.intersect(*window).duration() as f64 / own.len() as f64;
                    }
                });
            }
            times
        };
        let times: Vec<_> = work.own_parties().par_iter().map(of_party).collect();
        (0..windows.len()).map(|window| times.iter().map(|own| own[window]).collect()).collect()
    }

    /// `own` has a time for each of this process's parties.
    fn total(&self, own: &[f64]) -> Total {
        self.evidence.peers.reduce(Total::of(self.own.clone().zip(own.iter().copied())), Total::plus)
    }

    fn mean(&self, total: Total) -> f64 {
        total.sum / self.parties.len().max(1) as f64
    }

    /// How much more than the mean the largest is.
    fn surplus(&self, total: Total) -> f64 {
        total.most - self.mean(total)
    }

    /// How well the parties' departures from the mean in one window foretell those in the next, from -1 to 1.
    fn persistence(&self, mut windows: Vec<Vec<f64>>, totals: &[Total]) -> f64 {
        for (times, &total) in windows.iter_mut().zip(totals) {
            times.iter_mut().for_each(|time| *time -= self.mean(total));
        }
        let product = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f64>();
        let carried: f64 = windows.array_windows().map(|[one, next]| product(one, next)).sum();
        let squares: f64 = windows.iter().map(|own| product(own, own)).sum();
        self.evidence.peers.sum(carried) / self.evidence.peers.sum(squares).max(1.0)
    }
}
