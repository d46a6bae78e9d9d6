//! What the measurement itself costs.

use rayon::prelude::*;

use super::delays::Delays;
use super::{Evidence, Finding, Problem};
use crate::analysis::Flush;
use crate::analysis::graph::{Frame, PathId, Paths};
use crate::model::{FunctionGroup, TimeRange};

/// Recording a call takes a tracer some hundreds of nanoseconds, so a function this short is mostly that.
const TINY_NS: f64 = 1_500.0;
const LEAST_CALLS: u64 = 1_000;

/// The flushes, longest first, and the waiting that they cause.
pub fn flushes(evidence: &Evidence, all: &[Flush], delays: &mut Delays) -> Option<Finding> {
    let within: Vec<&Flush> = all.iter().filter(|it| it.range.intersect(evidence.range).duration() > 0).collect();
    let own: f64 = within.iter().map(|flush| flush.range.intersect(evidence.range).duration() as f64).sum();
    let gain = (own + delays.take(|path, _| path == Paths::FLUSH).total) / evidence.threads;
    let (longest, problem) = (within.first()?, Problem::Flushes { count: within.len() as u64 });
    let tasks = vec![evidence.task_of[longest.thread as usize]];
    Some(Finding { tasks, ..Finding::new(problem, gain, String::new(), longest.range) })
}

pub fn tiny_functions(evidence: &Evidence) -> Option<Finding> {
    let (outline, paths) = (evidence.outline, &evidence.analysis.execution.paths);
    // For each path: its calls, its time, and one of the calls.
    type Sums = Vec<(u64, f64, TimeRange)>;
    let empty = || vec![(0, 0.0, TimeRange::default()); paths.len()];
    let add_thread = |mut sums: Sums, thread: &crate::analysis::graph::Thread| {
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
    let sums = evidence.analysis.execution.threads.par_iter().fold(empty, add_thread).reduce(empty, join);
    let is_tiny = |&path: &PathId| {
        let (calls, time, _) = sums[path as usize];
        let is_own = matches!(paths.frame(path), Frame::Function(it) if !outline.program.is_sampled(it) && outline.program.group(it) == FunctionGroup::Application);
        is_own && calls >= LEAST_CALLS && time < TINY_NS * calls as f64
    };
    let tiny: Vec<PathId> = (0..paths.len() as PathId).filter(is_tiny).collect();
    let busiest = *tiny.iter().max_by_key(|&&path| sums[path as usize].0)?;
    let problem = Problem::TinyFunctions { calls: tiny.iter().map(|&path| sums[path as usize].0).sum() };
    let gain = tiny.iter().map(|&path| sums[path as usize].1).sum::<f64>() / evidence.threads;
    let last = sums[busiest as usize].2;
    let example = TimeRange::new(last.start - 40 * TINY_NS as i64, last.end).intersect(evidence.range);
    Some(Finding::new(problem, gain, paths.name(outline, busiest), example))
}
