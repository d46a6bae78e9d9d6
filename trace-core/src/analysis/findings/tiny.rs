//! Messages and functions so small that the calls cost more than what they do.

use rayon::prelude::*;

use super::{Candidate, Evidence, Finding, Problem};
use crate::Result;
use crate::analysis::graph::{Frame, NeedKind, OpKind, PathId, Paths, Thread};
use crate::analysis::ledger::Heading;
use crate::analysis::messages::{self, Messages};
use crate::model::{FunctionGroup, TimeRange};

/// A program may need some tiny messages in each step, for sizes and flags. From this many for each process, packing
/// them is worth a try.
const LEAST_FLOOD: u64 = 200;

/// Recording a call takes a tracer some hundreds of nanoseconds, so a function this short is mostly that.
const TINY_NS: f64 = 1_500.0;
const LEAST_CALLS: u64 = 1_000;

/// The change takes the transfer time out of the point-to-point calls that are at the end of no larger message.
pub fn messages(evidence: &Evidence) -> Result<Option<Candidate>> {
    if !evidence.is_worth_telling(evidence.most_to_win(Heading::Transfer)) {
        return Ok(None);
    }
    let threads = &evidence.analysis.execution.threads;
    let sites = messages::messages(&evidence.cx.store, evidence.analysis, evidence.range)?.tiny_sites;
    let Some(site) = sites.into_iter().next().filter(|site| site.count >= LEAST_FLOOD * u64::from(evidence.tasks))
    else {
        return Ok(None);
    };
    let mut has_large = threads.map(|_, own| vec![false; own.ops.len()]);
    let large = |(thread, own): (u32, &Thread)| {
        let needs = own.needs.iter().filter(|need| need.bytes > Messages::TINY_BYTES);
        let senders = needs.clone().filter(|need| need.kind == NeedKind::Send).map(|need| (need.of.thread, need.of.op));
        Vec::from_iter(needs.map(|need| (thread, need.op)).chain(senders))
    };
    evidence.peers.deliver(threads.iter().flat_map(large), |thread, op| has_large[thread][op as usize] = true);
    let change = evidence.saving(|thread, piece| {
        let is_between_two = |kind| !matches!(kind, OpKind::Collective | OpKind::PostCollective | OpKind::OneSided);
        let is_tiny = evidence.op_of(thread, piece).is_some_and(|op| is_between_two(op.kind))
            && !has_large[thread][piece.slot as usize / 2];
        f64::from(is_tiny && piece.heading == Heading::Transfer)
    });
    let length = 20 * site.example.duration();
    let example = TimeRange::new(site.example.start - length / 10, site.example.end + length).intersect(evidence.range);
    let finding = Finding::new(Problem::TinyMessages { count: site.count, empty: site.empty }, site.name, example);
    Ok(Some(evidence.candidate(Finding { tasks: vec![evidence.task_of[site.thread as usize]], ..finding }, change)))
}

pub fn functions(evidence: &Evidence) -> Option<Finding> {
    let (outline, paths) = (evidence.outline, &evidence.analysis.execution.paths);
    // For each path: its calls, its time, and one of the calls.
    type Sums = Vec<(u64, f64, TimeRange)>;
    let empty = || vec![(0, 0.0, TimeRange::default()); paths.len()];
    let add_thread = |mut sums: Sums, thread: &Thread| {
        let mut before = Paths::NOTHING;
        for (part, path, _) in thread.activity.steps(evidence.range) {
            let (calls, time, _) = sums[path as usize];
            let is_return = paths.parent(std::mem::replace(&mut before, path)) == Some(path);
            sums[path as usize] = (calls + u64::from(!is_return), time + part.duration() as f64, part);
        }
        sums
    };
    let join = |all: Sums, more: Sums| {
        let add = |(one, other): (&(u64, f64, TimeRange), &(u64, f64, TimeRange))| {
            (one.0 + other.0, one.1 + other.1, if one.0 > 0 { one.2 } else { other.2 })
        };
        all.iter().zip(&more).map(add).collect()
    };
    let sums = evidence.analysis.execution.threads.values().par_iter().fold(empty, add_thread).reduce(empty, join);
    let sums = evidence.peers.reduce(sums, join);
    let is_tiny = |&path: &PathId| {
        let (calls, time, _) = sums[path as usize];
        let is_own = matches!(paths.frame(path), Frame::Function(it) if !outline.program.is_sampled(it) && outline.program.group(it) == FunctionGroup::Application);
        is_own && calls >= LEAST_CALLS && time < TINY_NS * calls as f64
    };
    let tiny: Vec<PathId> = (0..paths.len() as PathId).filter(is_tiny).collect();
    let busiest = *tiny.iter().max_by_key(|&&path| sums[path as usize].0)?;
    let calls = tiny.iter().map(|&path| sums[path as usize].0).sum();
    let work_ns = (tiny.iter().map(|&path| sums[path as usize].1).sum::<f64>() / evidence.threads) as u64;
    let last = sums[busiest as usize].2;
    let example = TimeRange::new(last.start - 40 * TINY_NS as i64, last.end).intersect(evidence.range);
    let finding = Finding::new(Problem::TinyFunctions { calls, work_ns }, evidence.name(busiest), example);
    evidence.is_worth_telling(work_ns as f64).then_some(Finding { gain_ns: work_ns, ..finding })
}
