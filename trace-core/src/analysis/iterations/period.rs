//! Iterations from the period of the MPI calls: it is found on one rank, and then followed on the others.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::recurrence::{self, Call};
use super::{IterationSource, Loop};
use crate::analysis::graph::{Execution, Op, OpKind, Thread};
use crate::model::{Hierarchy, Level, TimeRange};
use crate::platform::peers::{Own, Peers};

/// What starts an iteration on the rank on which the period is found.
#[derive(Serialize, Deserialize)]
struct Model {
    symbol: u64,
    by_site: bool,
    /// How often it makes that call, and which of those times start one.
    occurrences: usize,
    ordinals: Vec<usize>,
}

pub fn find(hierarchy: &Hierarchy, peers: &Peers, execution: &Execution) -> Option<Loop> {
    let caller = |task: u32| {
        let telling = |thread: u32| execution.threads[thread].ops.iter().filter(|op| is_telling(op)).count();
        hierarchy.children(Level::Task, task).map(|thread| (telling(thread), thread)).max()
    };
    let callers: Vec<Option<(usize, u32)>> = peers.tasks().into_par_iter().map(caller).collect();
    let mut by_calls = peers.gather(callers.iter().flatten().filter(|it| it.0 > 0).copied().collect());
    by_calls.sort_unstable();
    // An ordinary rank is tried before the busiest, which may be a master that serves the others.
    let tried = [by_calls.get(by_calls.len().saturating_sub(1) / 2)?.1, by_calls.last()?.1];
    let model_on =
        |thread: u32| [true, false].into_iter().find_map(|by_site| model(&execution.threads[thread], by_site));
    let model = tried.into_iter().find_map(|thread| peers.from(peers.owner(thread), || model_on(thread)))?;
    let follow = |caller: Option<(usize, u32)>| {
        let calls = calls(&execution.threads[caller?.1], model.by_site);
        let own = places_of(&calls, model.symbol);
        (own.len() == model.occurrences)
            .then(|| ranges(&calls, &Vec::from_iter(model.ordinals.iter().map(|&it| own[it]))))
    };
    let own = Own::new(peers.tasks().start, callers.into_par_iter().map(follow).collect());
    Some(Loop::new(peers, IterationSource::Period, (1..=model.ordinals.len() as i64).collect(), own))
}

fn model(thread: &Thread, by_site: bool) -> Option<Model> {
    let calls = calls(thread, by_site);
    let anchors = recurrence::anchors(&calls)?;
    let (symbol, places) = (calls[anchors[0]].symbol, places_of(&calls, calls[anchors[0]].symbol));
    let ordinals = anchors.iter().map(|anchor| places.partition_point(|place| place < anchor)).collect();
    Some(Model { symbol, by_site, occurrences: places.len(), ordinals })
}

fn places_of(calls: &[Call], symbol: u64) -> Vec<usize> {
    (0..calls.len()).filter(|&it| calls[it].symbol == symbol).collect()
}

/// How often a program polls depends on the timing, and not on where it is.
fn is_telling(op: &Op) -> bool {
    op.kind.is_mpi() && !op.kind.polls() && !matches!(op.kind, OpKind::Probe | OpKind::Init | OpKind::Finalize)
}

fn calls(thread: &Thread, by_site: bool) -> Vec<Call> {
    let (mut steps, mut left) = (thread.activity.steps(TimeRange::ALL).peekable(), thread.life.start);
    let mut calls = Vec::with_capacity(thread.ops.len());
    for op in &thread.ops {
        if is_telling(op) {
            while by_site && steps.next_if(|(part, ..)| part.end <= op.enter).is_some() {}
            let path = steps.peek().filter(|_| by_site && op.leave > op.enter).map_or(0, |step| step.1);
            let symbol = u64::from(path) << u16::BITS | u64::from(op.call);
            calls.push(Call { symbol, pause: (op.enter - left).max(0), range: op.range() });
        }
        left = if is_telling(op) || op.kind == OpKind::Init { op.leave } else { left };
    }
    calls
}

/// An iteration starts with the computation before its first call, and ends with its last call. There are at least
/// two anchors, each somewhere in its iteration.
fn ranges(calls: &[Call], anchors: &[usize]) -> Vec<TimeRange> {
    let lengths = || anchors.array_windows().map(|[one, next]| next - one);
    let lead = lead(calls, anchors, lengths().min().unwrap_or(0));
    let firsts: Vec<usize> = anchors.iter().map(|anchor| anchor - lead).collect();

    let (first, last) = (firsts[0], firsts[firsts.len() - 1]);
    let in_loop: FxHashSet<u64> = calls[first..last].iter().map(|call| call.symbol).collect();
    let tail = calls[last..].iter().take(lengths().max().unwrap_or(1)).take_while(|it| in_loop.contains(&it.symbol));
    let end = tail.fold(calls[last].range.end, |_, call| call.range.end);
    // The computation before the first iteration also holds the program's set-up.
    let start = calls[first].range.start - calls[first].pause.min(calls[firsts[1]].pause);
    let inner = firsts[1..].iter().map(|&place| calls[place - 1].range.end);
    let edges: Vec<i64> = [start].into_iter().chain(inner).chain([end]).collect();
    edges.array_windows().map(|&[start, end]| TimeRange::new(start, end)).collect()
}

/// How many calls an iteration makes before its anchor: as many as repeat before the first anchor, and as the calls
/// that repeat from the last one leave room for in the `shortest` iteration.
fn lead(calls: &[Call], anchors: &[usize], shortest: usize) -> usize {
    let (first, second) = (anchors[0], anchors[1]);
    // Repetition says nothing if the anchor's call comes all through the iteration. Then the work before it does.
    let recurs = calls[first + 1..second].iter().any(|call| call.symbol == calls[first].symbol);
    if recurs && calls[second].pause > (calls[second].range.start - calls[first].range.start) / 2 {
        return 0;
    }
    let (before, after) = recurrence::repeats_at_the_ends(calls, anchors);
    before.min(shortest.saturating_sub(after))
}
