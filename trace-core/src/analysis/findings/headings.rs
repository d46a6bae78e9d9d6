//! The findings that are a whole heading of the ledger, such as I/O. No large heading is left without a finding.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::delays::Delays;
use super::{Candidate, Evidence, Finding, Problem, devices, partners};
use crate::Result;
use crate::analysis::Flush;
use crate::analysis::graph::{NeedKind, PathId};
use crate::analysis::ledger::{Heading, NOTABLE_SHARE};
use crate::model::{Level, Pattern, Time, TrackKind};

pub fn candidates(evidence: &Evidence, flushes: &[Flush]) -> Result<Vec<Candidate>> {
    let headings = [Heading::Transfer, Heading::Overhead, Heading::Io, Heading::Tracer, Heading::Unexplained];
    let is_worth_trying = |&it: &Heading| evidence.is_worth_telling(evidence.most_to_win(it));
    let found = evidence.peers.map(headings.into_iter().filter(is_worth_trying), |it| candidate(evidence, flushes, it));
    found.into_iter().filter_map(Result::transpose).collect()
}

/// Adds a finding for each notable heading that none explains, however little it would win. It is the best of the
/// `lesser` candidates, if one is about that heading.
pub fn add_missing(
    evidence: &Evidence,
    delays: &Delays,
    flushes: &[Flush],
    lesser: Vec<Finding>,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    // The ledger is of hosts, and so has no heading for the collectives' waiting that a straggler causes.
    findings.extend(lesser.iter().filter(|it| matches!(it.problem, Problem::Straggler { .. })).cloned());
    for heading in Heading::ALL.into_iter().filter(|&it| it != Heading::Useful) {
        let won = findings.iter().map(|it| it.gain_ns as f64).sum::<f64>();
        let (ledger, is_effect) = (evidence.ledger, matches!(heading, Heading::Waiting | Heading::Idle));
        // A finding that wins more than the time under its own heading has made others wait or idle.
        let beyond_its_own = |it: &Finding| match it.problem.headings()[0] {
            Heading::Waiting | Heading::Idle => 0.0,
            own => (it.gain_ns as f64 - ledger.mean_ns(own)).max(0.0),
        };
        let is_explained = findings.iter().any(|it| it.problem.headings().contains(&heading))
            || (is_effect && findings.iter().map(beyond_its_own).sum::<f64>() >= ledger.mean_ns(heading) / 2.0);
        // A host that waits for its device, or idles meanwhile, has lost nothing.
        if ledger.share(heading) <= NOTABLE_SHARE || is_explained || is_effect && evidence.outline.has_devices() {
            continue;
        }
        let total = |pattern: &&Pattern| {
            if **pattern == Pattern::OmpIdle { 0 } else { partners::waiting(delays, **pattern).total as u64 }
        };
        let best = lesser
            .iter()
            .filter(|it| it.problem.headings()[0] == heading)
            .max_by_key(|it| (it.gain_ns, !it.problem.is_symptom()));
        let found = match (best, Pattern::ALL.iter().max_by_key(total)) {
            (Some(best), _) => Some(best.clone()),
            (_, Some(&pattern)) if heading == Heading::Waiting => {
                partners::candidate(evidence, delays, pattern).map(|it| it.finding)
            }
            _ => candidate(evidence, flushes, heading)?.map(|it| it.finding),
        };
        let left = (evidence.lost_ns - won).max(0.0) as u64;
        findings.extend(found.map(|it| Finding { gain_ns: it.gain_ns.min(left), ..it }));
    }
    Ok(())
}

fn candidate(evidence: &Evidence, flushes: &[Flush], heading: Heading) -> Result<Option<Candidate>> {
    evidence.cx.store.check_wanted()?;
    let Some((_, longest)) = evidence.ledger.entry(heading).longest else { return Ok(None) };
    let problem = match heading {
        Heading::Transfer => Problem::Transfer { is_stalling: is_stalling(evidence) },
        Heading::Overhead => Problem::Overhead,
        Heading::Io => Problem::Io,
        Heading::Idle => Problem::Idle,
        Heading::Tracer => {
            let is_judged = |it: &&Flush| it.range.intersect(evidence.range).duration() > 0;
            Problem::Flushes { count: flushes.iter().filter(is_judged).count() as u64 }
        }
        _ => Problem::Unexplained,
    };
    let (place, tasks) = where_it_lies(evidence, heading);
    let finding = Finding { tasks, ..Finding::new(problem, place, evidence.around(longest)) };
    let is_device = |thread: u32| evidence.outline.track_kind(thread) != TrackKind::Thread;
    Ok(Some(match heading {
        // The trace does not say what an idle thread could do, so this is the most that giving it work can win.
        Heading::Idle => {
            Candidate { finding: Finding { gain_ns: evidence.ledger.mean_ns(heading) as u64, ..finding }, change: None }
        }
        _ => {
            let mut change = evidence.saving(|thread, piece| f64::from(piece.heading == heading && !is_device(thread)));
            for stream in evidence.analysis.execution.streams.iter().filter(|_| heading == Heading::Overhead) {
                stream
                    .work
                    .iter()
                    .for_each(|work| devices::start_with_launch(evidence, stream.thread, work, &mut change));
            }
            evidence.candidate(finding, change)
        }
    }))
}

/// Whether most of the transfer is in messages within one node that take a scheduler's time slice longer than a slow
/// copy of their data would. Their ranks were then not running.
fn is_stalling(evidence: &Evidence) -> bool {
    const TIME_SLICE_NS: Time = 1_000_000;
    const SLOW_COPY_NS_PER_BYTE: Time = 2;
    let of_thread = |&thread: &u32| {
        let (needs, mut stalled) = (&evidence.analysis.execution.threads[thread].needs, 0.0);
        evidence.analysis.for_each_piece(thread, &evidence.ledger.judged.parts, |piece| {
            if piece.heading == Heading::Transfer && piece.range.duration() > TIME_SLICE_NS {
                let own = needs[needs.partition_point(|it| it.op < piece.slot / 2)..]
                    .iter()
                    .take_while(|it| it.op == piece.slot / 2);
                let messages = own.filter(|it| matches!(it.kind, NeedKind::Send | NeedKind::Post));
                let copy =
                    messages.map(|it| it.bytes.saturating_mul(SLOW_COPY_NS_PER_BYTE)).reduce(Time::saturating_add);
                stalled += copy
                    .filter(|&copy| piece.range.duration() - TIME_SLICE_NS > copy)
                    .map_or(0.0, |_| piece.range.duration() as f64);
            }
        });
        stalled
    };
    evidence.outline.hierarchy.rows(Level::Node) == 1
        && evidence.peers.sum(evidence.analysis.own_threads().par_iter().map(of_thread).sum::<f64>())
            > evidence.ledger.entry(Heading::Transfer).total_ns as f64 / 2.0
}

/// The function or call that has the most of a heading, and the few processes that have most of it, if a few do.
fn where_it_lies(evidence: &Evidence, heading: Heading) -> (String, Vec<u32>) {
    type Sums = (FxHashMap<PathId, f64>, FxHashMap<u32, f64>);
    let add_thread = |(mut by_path, mut by_task): Sums, &thread: &u32| {
        let mut total: Time = 0;
        evidence.analysis.for_each_piece(thread, &evidence.ledger.judged.parts, |piece| {
            if piece.heading == heading {
                total += piece.range.duration();
                *by_path.entry(piece.path).or_default() += piece.range.duration() as f64;
            }
        });
        *by_task.entry(evidence.task_of[thread as usize]).or_default() += total as f64;
        (by_path, by_task)
    };
    let join = |mut all: Sums, more: Sums| {
        more.0.into_iter().for_each(|(path, time)| *all.0.entry(path).or_default() += time);
        more.1.into_iter().for_each(|(task, time)| *all.1.entry(task).or_default() += time);
        all
    };
    let threads = evidence.analysis.own_threads().par_iter();
    let (by_path, by_task) = threads.fold(Sums::default, add_thread).reduce(Sums::default, join);
    (evidence.largest(by_path).unwrap_or_default(), evidence.few_with_most(by_task))
}

impl Problem {
    /// The headings of the ledger that it explains a part of, the main one first.
    pub fn headings(&self) -> &'static [Heading] {
        match self {
            Self::Master { .. } => &[Heading::Waiting, Heading::Transfer, Heading::Idle],
            Self::SerialPhase { .. } | Self::Imbalance { .. } => &[Heading::Waiting, Heading::Idle],
            Self::LatePartner { .. } | Self::LoopImbalance => &[Heading::Waiting],
            Self::Lock { .. } => &[Heading::Waiting, Heading::Overhead],
            Self::HandMadeCollective { .. } | Self::TinyMessages { .. } | Self::Transfer { .. } => &[Heading::Transfer],
            Self::Overhead | Self::FineChunks { .. } => &[Heading::Overhead],
            Self::SerialCode | Self::Idle => &[Heading::Idle],
            Self::Straggler { .. } | Self::DeviceSynchronisation { .. } => &[Heading::Waiting, Heading::Idle],
            Self::Exposed { .. } => &[Heading::Transfer, Heading::Waiting],
            Self::StarvedDevice | Self::TinyLaunches { .. } => &[Heading::Overhead, Heading::Useful],
            Self::Io => &[Heading::Io],
            Self::Flushes { .. } => &[Heading::Tracer],
            Self::Unexplained => &[Heading::Unexplained],
            Self::Slowdown { .. } | Self::TinyFunctions { .. } => &[Heading::Useful],
        }
    }
}
