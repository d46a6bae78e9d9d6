//! Work that is shared unevenly: an imbalance, or a phase that one process does alone.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
    /// For each function, the parties that run it with their mean thread's time.
    times: FxHashMap<PathId, Vec<(usize, f64)>>,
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
        if parties.len() == 1 && !evidence.outline.hands_work_over() && analysis.execution.regions.is_empty() {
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
        for (party, own) in parties.par_iter().map(of_party).collect::<Vec<_>>().into_iter().enumerate() {
            own.into_iter().for_each(|(function, time)| times.entry(function).or_default().push((party, time)));
        }
        Self { evidence, delays, parties, function_of, times }
    }

    /// Shares out the functions that are a master's own, which no other rule then gets. Without call paths, its work
    /// has the same names as its workers', so all of it is shared out if that wins more.
    pub fn take_work_of(&mut self, master: u32) -> Change {
        let Some(party) = self.parties.iter().position(|it| self.task(it) == master) else {
            return Change::nothing(self.evidence.analysis);
        };
        let all: Vec<PathId> = self.times.keys().copied().collect();
        let own: Vec<PathId> = all.iter().copied().filter(|&it| self.owner(it) == Some(party)).collect();
        let [of_own, of_all] = [&own, &all].map(|it| self.work(&self.chosen(it)).shared_from(&self.parties[party]));
        own.iter().for_each(|function| _ = self.times.remove(function));
        if self.evidence.gain(&of_all) > self.evidence.gain(&of_own) { of_all } else { of_own }
    }

    /// One for each of the most uneven functions. If balancing all the work wins clearly more, one for that instead.
    pub fn candidates(&self) -> Vec<Candidate> {
        let evidence = self.evidence;
        let costs = self.delays.by(|it| (!it.is_in_team()).then_some(self.function_of[it.path as usize]));
        let costs: FxHashMap<PathId, f64> = costs.into_iter().collect();
        let estimate = |function: PathId| {
            let cost = costs.get(&function).map_or(0.0, |cost| cost / evidence.threads);
            cost.max(surplus(&self.by_party(&[function])))
        };
        let mut functions: Vec<(PathId, f64)> = self.times.keys().map(|&it| (it, estimate(it))).collect();
        functions.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        if self.parties.len() < 2 || !evidence.is_worth_trying(functions.iter().map(|it| it.1).sum()) {
            return Vec::new();
        }
        let all: Vec<PathId> = functions.iter().map(|it| it.0).collect();
        if evidence.ledger.lacks_calls() {
            let gain_ns = surplus(&self.by_party(&all)) as u64;
            return vec![Candidate { finding: Finding { gain_ns, ..self.imbalance(&all) }, change: None }];
        }
        let tried = functions.par_iter().take(MOST_TRIED).filter(|it| evidence.is_worth_trying(it.1));
        let each: Vec<Candidate> = tried.map(|it| self.candidate(it.0)).collect();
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
        let problem = Problem::SerialPhase { work_ns: self.by_party(&[function])[owner] as u64 };
        let cost = self.delays.sum(|it| !it.is_in_team() && is_chosen[it.path as usize]);
        let finding = cost.finding(evidence, problem, evidence.name(function), vec![self.task(&self.parties[owner])]);
        evidence.candidate(finding, self.work(&is_chosen).shared_from(&self.parties[owner]))
    }

    fn balanced(&self, functions: &[PathId]) -> Candidate {
        let (finding, (change, length)) =
            rayon::join(|| self.imbalance(functions), || self.work(&self.chosen(functions)).balanced());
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
        let windows = self.by_window(&is_chosen);
        // The waiting is a measure of the surplus at each step, however short the steps are.
        let at_a_time = windows.iter().map(|it| surplus(it)).sum::<f64>().max(cost.total / evidence.threads);
        let (spread, extra) = match () {
            () if surplus(&whole) >= at_a_time / 2.0 => (Spread::Fixed, surplus(&whole)),
            () if persistence(&windows) >= LEAST_PERSISTENCE => (Spread::Drifting, at_a_time),
            () => (Spread::Erratic, at_a_time),
        };
        // Ranks that have ended, or whose calls are not recorded, are not seen to wait.
        let tasks = if cost.total / evidence.threads >= extra / 2.0 {
            most_blamed(self.delays.by(|it| is_meant(it).then_some(it.task)))
        } else {
            let mean = mean(&whole);
            most_blamed(self.parties.iter().zip(&whole).map(|(party, time)| (self.task(party), time - mean)))
        };
        let problem = Problem::Imbalance { excess: extra / mean(&whole).max(1.0), spread };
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
        let times = &self.times[&function];
        let total: f64 = times.iter().map(|it| it.1).sum();
        times.iter().find(|it| it.1 >= OWN_SHARE * total).map(|it| it.0)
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

    fn by_party(&self, functions: &[PathId]) -> Vec<f64> {
        let mut sums = vec![0.0; self.parties.len()];
        functions.iter().flat_map(|function| &self.times[function]).for_each(|&(party, time)| sums[party] += time);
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
        let times: Vec<_> = self.parties.par_iter().map(of_party).collect();
        (0..windows.len()).map(|window| times.iter().map(|own| own[window]).collect()).collect()
    }
}

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len().max(1) as f64
}

/// How much more than the mean the largest is.
fn surplus(times: &[f64]) -> f64 {
    times.iter().copied().fold(0.0, f64::max) - mean(times)
}

/// How well the parties' departures from the mean in one window foretell those in the next, from -1 to 1.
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
