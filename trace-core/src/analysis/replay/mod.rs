//! Runs the trace again with something changed. Every dependency holds, and all else takes as long as it did.

mod network;
mod work;

use serde::{Deserialize, Serialize};

pub use self::network::Network;
use self::work::Savings;
pub use self::work::{Effect, FunctionChange};
use crate::Result;
use crate::analysis::graph::{Execution, Op, OpKind, Ready, sweep};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{MAX_TIME, Outline, Time, TimeRange};
use crate::summary::signal::{Call, Filter, Function, Operation, Signal, Steps, ThreadFunction};

/// What a replay changes. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    pub network: Network,
    pub function: Option<FunctionChange>,
}

impl WhatIf {
    pub const IDEAL_NETWORK: Self = Self { network: Network::Ideal, function: None };

    /// The MPI call or OpenMP construct that each thread is in, in the replay of the whole run.
    pub fn signal(self) -> Signal {
        let network = match self.network {
            Network::AsRecorded => Vec::new(),
            Network::Ideal => vec![0.0],
            Network::Model { latency_ns, bytes_per_second } => vec![latency_ns, bytes_per_second],
        };
        let function = self.function.map_or(Vec::new(), |change| match change.effect {
            Effect::Balanced => vec![change.path.into()],
            Effect::Faster(times) => vec![change.path.into(), times],
        });
        Signal::thread(ThreadFunction::Predicted.with(&[&network, &function]), Filter::default())
    }

    pub(crate) fn of_call(call: &Call<ThreadFunction>) -> Self {
        let network = match *call.list(0) {
            [] => Network::AsRecorded,
            [_] => Network::Ideal,
            [latency_ns, bytes_per_second, ..] => Network::Model { latency_ns, bytes_per_second },
        };
        let change = |(&path, rest): (&f64, &[f64])| FunctionChange {
            path: path as u32,
            effect: rest.first().map_or(Effect::Balanced, |&times| Effect::Faster(times)),
        };
        Self { network, function: call.list(1).split_first().map(change) }
    }
}

/// Asks how many nanoseconds a range would take. All threads start it together, where they were in the real run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictionQuery {
    pub what_if: WhatIf,
    pub range: TimeRange,
}

impl Answerable for PredictionQuery {
    type Answer = Time;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(predicted_duration(&cx.store.outline, &cx.waits()?.execution, self.what_if, self.range))
    }
}

pub(crate) fn predicted_duration(outline: &Outline, execution: &Execution, what_if: WhatIf, range: TimeRange) -> Time {
    let range = range.intersect(outline.range());
    let ends = replay(outline, execution, what_if, range, |_, _, _| {});
    // What follows the end of the last thread stays.
    let last = execution.threads.iter().map(|thread| thread.life.end.min(range.end)).max().unwrap_or(range.end);
    ends.into_iter().max().unwrap_or(last) - range.start + (range.end - last.max(range.start))
}

/// Each thread's steps end where it does, which may be after the trace's end.
pub(crate) fn predicted_steps(outline: &Outline, execution: &Execution, what_if: WhatIf) -> Vec<Steps> {
    let mut rows: Vec<Steps> = execution.threads.iter().map(|it| Steps::starting_at_zero(2 * it.ops.len())).collect();
    let ends = replay(outline, execution, what_if, outline.range(), |thread, op, range| {
        let construct = match op.kind {
            OpKind::Idle => Operation::Idle,
            OpKind::Barrier | OpKind::Join => Operation::Barrier,
            OpKind::Lock => Operation::Lock,
            _ => Operation::Runtime,
        };
        rows[thread as usize].push(range.start, if op.kind.is_mpi() { op.call.into() } else { construct.value() });
        rows[thread as usize].push(range.end, 0.0);
    });
    rows.into_iter().zip(ends).map(|(steps, end)| steps.finish(end.max(1))).collect()
}

/// Visits each operation with its thread and its new times, and returns when each thread ends.
fn replay(
    outline: &Outline,
    execution: &Execution,
    what_if: WhatIf,
    range: TimeRange,
    mut visit: impl FnMut(u32, &Op, TimeRange),
) -> Vec<Time> {
    let savings = what_if.function.map(|change| Savings::new(outline, execution, change, range));
    let reach = |thread: u32, (left, left_now): (Time, Time), time: Time| {
        let gap = TimeRange::new(left, time);
        let saved = savings.as_ref().map_or(0, |savings| savings.in_gap(thread, gap));
        (left_now + (gap.duration() - saved).max(0)).min(MAX_TIME)
    };
    let leave = |ready: &Ready| {
        let leave = what_if.network.leave(execution, ready, range).clamp(ready.enter, MAX_TIME);
        visit(ready.at.thread, ready.op, TimeRange::new(ready.enter, leave));
        leave
    };
    let lasts = sweep(execution, range, reach, leave).into_iter().zip(&execution.threads).zip(0..);
    lasts.map(|((last, thread), number)| reach(number, last, thread.life.end.min(range.end))).collect()
}
