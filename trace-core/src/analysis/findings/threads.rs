//! What the threads of a process lose: to serial code, to locks, to imbalance, and to the runtime.

use super::delays::Delays;
use super::{Candidate, Evidence, Finding, Problem, partners};
use crate::Result;
use crate::analysis::graph::{OpKind, Region};
use crate::analysis::ledger::{Heading, Piece};
use crate::analysis::regions::{RegionCost, loops_named, regions};
use crate::analysis::replay::{Change, ThreadChange};
use crate::model::{FunctionGroup, Pattern, Time, TimeRange, units};

/// Each takes a replay.
const MOST_TRIED_ALONE: usize = 4;

#[derive(Clone, Copy)]
struct Loop<'a> {
    region: &'a RegionCost,
    own: &'a RegionCost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    Locks,
    Imbalance,
    Overhead,
}

pub fn candidates(evidence: &Evidence, delays: &Delays) -> Result<Vec<Candidate>> {
    let all = regions(&evidence.cx.store, evidence.analysis, evidence.range)?;
    let mut candidates: Vec<Candidate> =
        serial_code(evidence, delays).into_iter().chain(mutexes(evidence, delays)).collect();
    let loops: Vec<Loop> =
        all.regions.iter().flat_map(|region| region.loops.iter().map(move |own| Loop { region, own })).collect();
    for loss in [Loss::Locks, Loss::Imbalance, Loss::Overhead] {
        let mut rest: Vec<Loop> = loops.iter().copied().filter(|it| loss.in_loop(it.own) > 0).collect();
        rest.sort_by_key(|it| std::cmp::Reverse(loss.in_loop(it.own)));
        let is_worth_trying =
            |loops: &[Loop]| evidence.is_worth_trying(loops.iter().map(|it| loss.in_loop(it.own) as f64).sum::<f64>());
        // Each loop has a schedule of its own, so the worst are judged alone. Many small ones may add up to a finding.
        let mut place = 0;
        for _ in 0..MOST_TRIED_ALONE {
            let Some(alone) = rest.get(place..=place).filter(|it| is_worth_trying(it)) else { break };
            evidence.cx.store.check_wanted()?;
            let candidate = loss.candidate(evidence, alone);
            if evidence.is_worth_telling(candidate.finding.gain_ns as f64) {
                _ = rest.remove(place)
            } else {
                place += 1
            }
            candidates.push(candidate);
        }
        candidates.extend((rest.len() > 1 && is_worth_trying(&rest)).then(|| loss.candidate(evidence, &rest)));
    }
    Ok(candidates)
}

impl Loss {
    /// Summed over the processes.
    fn in_loop(self, own: &RegionCost) -> u64 {
        match self {
            Self::Locks => own.due_to_locks_ns(),
            Self::Imbalance => own.due_to_imbalance_ns(),
            Self::Overhead => own.overhead_ns,
        }
    }

    /// It is named after the first of the loops.
    fn candidate(self, evidence: &Evidence, loops: &[Loop]) -> Candidate {
        let Loop { region, own } = loops[0];
        let problem = match self {
            Self::Locks => Problem::Lock { lock: own.locks.first().map(|lock| lock.name.clone()).unwrap_or_default() },
            Self::Imbalance => Problem::LoopImbalance,
            Self::Overhead => Problem::FineChunks { chunks: loops.iter().map(|it| it.own.chunks).sum() },
        };
        let name =
            if region.loops.len() > 1 { format!("{} of {}", own.name, region.name) } else { region.name.clone() };
        let place = match loops.len() as u64 - 1 {
            0 => name,
            others => format!("{name} and {}", units::counted(others, "other loop")),
        };
        let named: Vec<(&str, u32)> = loops.iter().map(|it| (it.region.name.as_str(), it.own.number)).collect();
        let change = without(evidence, self, &loops_named(evidence.outline, evidence.analysis, &named));
        evidence
            .candidate(Finding { tasks: vec![own.worst.task], ..Finding::new(problem, place, own.worst.range) }, change)
    }
}

/// The change that takes a loss out of some instances of loops, each given by its region's instance and its time.
fn without(evidence: &Evidence, loss: Loss, instances: &[(&Region, TimeRange)]) -> Change {
    let (analysis, mut change) = (evidence.analysis, Change::nothing(evidence.analysis));
    for &(region, range) in instances {
        let parts = evidence.ledger.judged.within(range).parts;
        let work: Vec<Time> = region.members.iter().map(|it| analysis.useful_time(it.thread, &parts)).collect();
        let mean = work.iter().sum::<Time>() as f64 / work.len() as f64;
        for (member, work) in region.members.iter().zip(work) {
            let (thread, own) = (member.thread, &mut change.threads[member.thread]);
            let edit = |own: &mut ThreadChange, piece: Piece| {
                let at_lock =
                    evidence.op_of(thread, &piece).is_some_and(|op| op.kind.takes_lock() || op.kind == OpKind::Unlock);
                let share = match (loss, piece.heading) {
                    (Loss::Locks, _) if at_lock => {
                        own.free(piece.slot / 2);
                        1.0
                    }
                    (Loss::Imbalance, Heading::Useful) => 1.0 - mean / work as f64,
                    (Loss::Overhead, Heading::Overhead) if !at_lock => 1.0,
                    _ => 0.0,
                };
                own.save(piece.slot, share * piece.range.duration() as f64);
            };
            analysis.for_each_piece(thread, &parts, |piece| edit(own, piece));
            if work == 0 && loss == Loss::Imbalance {
                let middle = range.start.midpoint(range.end);
                own.save(2 * analysis.execution.threads[thread].place_at(middle) as u32, -mean);
            }
        }
    }
    change.settled()
}

/// The change shares what each master computes outside its regions among its largest team.
fn serial_code(evidence: &Evidence, delays: &Delays) -> Option<Candidate> {
    let (idling, execution) = (partners::waiting(delays, Pattern::OmpIdle), &evidence.analysis.execution);
    evidence.is_worth_trying(idling.total / evidence.threads).then_some(())?;
    let mut own_regions = evidence.peers.for_threads(|_| (&[] as &[Region], 1.0));
    for own in execution.regions.chunk_by(|one, next| one.members[0].thread == next.members[0].thread) {
        own_regions[own[0].members[0].thread] = (own, own.iter().map(|it| it.members.len()).max().unwrap_or(1) as f64);
    }
    let change = evidence.saving(|thread, piece| {
        let (regions, team) = own_regions[thread];
        let is_serial = piece.heading == Heading::Useful && piece.range.reaching(regions, |it| it.range).is_empty();
        if is_serial { 1.0 - 1.0 / team } else { 0.0 }
    });
    let is_work = |path| execution.paths.group(evidence.outline, path) != FunctionGroup::Mpi;
    let causes = delays.by(|it| (it.pattern == Pattern::OmpIdle && is_work(it.path)).then_some(it.path));
    let place = causes.first().map_or_else(|| "computation".to_owned(), |it| evidence.name(it.0));
    Some(evidence.candidate(idling.finding(evidence, Problem::SerialCode, place, Vec::new()), change))
}

/// The locks of threads that the program makes itself.
fn mutexes(evidence: &Evidence, delays: &Delays) -> Option<Candidate> {
    let (waiting, paths) = (partners::waiting(delays, Pattern::ThreadLock), &evidence.analysis.execution.paths);
    evidence.is_worth_trying(waiting.total / evidence.threads).then_some(())?;
    let waits = delays.waits.iter().filter(|it| it.0.0 == Pattern::ThreadLock);
    let call = waits.max_by(|one, other| one.1.total.total_cmp(&other.1.total))?.0.1;
    let (problem, place) =
        (Problem::Lock { lock: evidence.name(call) }, evidence.name(paths.parent(call).unwrap_or(call)));
    let in_call =
        evidence.saving(|thread, it| f64::from(evidence.op_of(thread, it).is_some_and(|op| op.kind == OpKind::Mutex)));
    let change = evidence.freeing(|op, _| op.kind == OpKind::Mutex).and(&in_call);
    Some(evidence.candidate(waiting.finding(evidence, problem, place, Vec::new()), change))
}
