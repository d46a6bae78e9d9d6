//! Iterations from the period of the MPI calls: it is found on one rank, and then followed on the others.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::recurrence::{self, Call};
use super::{IterationSource, Loop};
use crate::analysis::graph::{Execution, Op, OpKind, Thread};
use crate::model::{Hierarchy, Level, TimeRange};

pub fn find(hierarchy: &Hierarchy, execution: &Execution) -> Option<Loop> {
    let caller = |task: u32| {
        let threads = hierarchy.children(Level::Task, task).map(|thread| &execution.threads[thread as usize]);
        threads.map(|thread| (thread.ops.iter().filter(|op| is_telling(op)).count(), thread)).max_by_key(|it| it.0)
    };
    let callers: Vec<Option<(usize, &Thread)>> = (0..hierarchy.rows(Level::Task)).into_par_iter().map(caller).collect();
    let mut by_calls: Vec<(usize, &Thread)> = callers.iter().flatten().filter(|it| it.0 > 0).copied().collect();
    by_calls.sort_by_key(|it| it.0);
    // An ordinary rank is tried before the busiest, which may be a master that serves the others.
    let tried = [by_calls.get(by_calls.len().saturating_sub(1) / 2)?.1, by_calls.last()?.1];
    let mut attempts = tried.into_iter().flat_map(|thread| [(thread, true), (thread, false)]);
    let (model, anchors, by_site) = attempts.find_map(|(thread, by_site)| {
        let calls = calls(thread, by_site);
        recurrence::anchors(&calls).map(|anchors| (calls, anchors, by_site))
    })?;

    let symbol = model[anchors[0]].symbol;
    let places_of_symbol = |calls: &[Call]| (0..calls.len()).filter(|&it| calls[it].symbol == symbol).collect();
    let in_model: Vec<usize> = places_of_symbol(&model);
    let ordinals: Vec<usize> = anchors.iter().map(|anchor| in_model.partition_point(|place| place < anchor)).collect();
    let follow = |caller: &Option<(usize, &Thread)>| {
        let calls = calls(caller.as_ref()?.1, by_site);
        let own: Vec<usize> = places_of_symbol(&calls);
        (own.len() == in_model.len()).then(|| ranges(&calls, &ordinals.iter().map(|&it| own[it]).collect::<Vec<_>>()))
    };
    let numbers = (1..=anchors.len() as i64).collect();
    Some(Loop::new(IterationSource::Period, numbers, callers.par_iter().map(follow).collect()))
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
