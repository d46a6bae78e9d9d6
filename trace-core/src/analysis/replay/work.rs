//! How much computation a changed function saves between one operation and the next.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::analysis::graph::{Execution, Thread};
use crate::model::{MAX_TIME, Outline, Time, TimeRange};
use crate::platform::memory::Column;

/// A change to the computation in a function and in all that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionChange {
    /// Any [call path](crate::query::PathValue::path) that ends in the function. All of that name change.
    pub path: u32,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    /// The threads that run it all take their mean time: in each call if they make equally many, and else in sum.
    Balanced,
    /// So many times as fast.
    Faster(f64),
}

/// For each thread, the start of each gap between operations that has some of the function, and what it saves.
pub struct Savings(Vec<Column<(Time, Time)>>);

impl Savings {
    pub fn new(outline: &Outline, execution: &Execution, change: FunctionChange, range: TimeRange) -> Self {
        let paths = &execution.paths;
        let name = ((change.path as usize) < paths.len()).then(|| paths.name(outline, change.path));
        let is_changed = paths.beneath(|path| name.as_ref() == Some(&paths.name(outline, path)));
        let mut gaps: Vec<_> = execution.threads.par_iter().map(|thread| times(thread, &is_changed, range)).collect();
        let running: Vec<&Column<(Time, Time)>> = gaps.iter().filter(|own| !own.is_empty()).collect();
        let total = |own: &[(Time, Time)]| own.iter().map(|gap| gap.1 as f64).sum::<f64>();
        let mean_total = running.iter().map(|own| total(own)).sum::<f64>() / running.len() as f64;
        let mean_call = |call: usize| running.iter().map(|own| own[call].1 as f64).sum::<f64>() / running.len() as f64;
        let is_regular = running.array_windows().all(|[one, next]| one.len() == next.len());
        let calls = running.first().filter(|_| is_regular).map_or(0, |own| own.len());
        let mean_calls: Vec<f64> = (0..calls).map(mean_call).collect();
        for own in &mut gaps {
            let scale = mean_total / total(own);
            for (call, (_, time)) in own.iter_mut().enumerate() {
                let new = match change.effect {
                    Effect::Faster(times) => *time as f64 / times,
                    Effect::Balanced => mean_calls.get(call).copied().unwrap_or(*time as f64 * scale),
                };
                *time -= (new.round() as Time).clamp(0, MAX_TIME);
            }
        }
        Self(gaps)
    }

    pub fn in_gap(&self, thread: u32, gap: TimeRange) -> Time {
        let own = &self.0[thread as usize];
        own.binary_search_by_key(&gap.start, |it| it.0).ok().filter(|_| gap.duration() > 0).map_or(0, |it| own[it].1)
    }
}

/// The start of each gap in `range`, and its time on the changed paths, where it has any.
fn times(thread: &Thread, is_changed: &[bool], range: TimeRange) -> Column<(Time, Time)> {
    let ops = &thread.ops[thread.ops.partition_point(|op| op.leave < range.start)..];
    let ops = &ops[..ops.partition_point(|op| op.enter <= range.end)];
    let starts = [range.start].into_iter().chain(ops.iter().map(|op| op.leave));
    let gaps = starts.zip(ops.iter().map(|op| op.enter).chain([range.end]));
    let in_gap = |(start, end): (Time, Time)| {
        let steps = thread.activity.steps(TimeRange::new(start, end).intersect(range));
        (start, steps.filter(|&(_, path, _)| is_changed[path as usize]).map(|(part, ..)| part.duration()).sum())
    };
    gaps.map(in_gap).filter(|&(_, time)| time > 0).collect()
}
