//! Runs the trace again with something changed. Every dependency holds, and all else takes as long as it did.

mod balance;
mod change;
mod network;

use serde::{Deserialize, Serialize};

pub(crate) use self::balance::Work;
pub(crate) use self::change::{Change, ThreadChange};
pub use self::network::Network;
use super::ledger::{Heading, Scope};
use super::waits::Analysis;
use crate::Result;
use crate::analysis::graph::{Holding, Op, OpKind, OpRef, Ready, sweep};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{MAX_TIME, Outline, Time, TimeRange};
use crate::platform::peers::Own;
use crate::summary::signal::{Call, Filter, Function, Operation, Signal, Steps, ThreadFunction};

/// What a replay changes. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    pub network: Network,
    pub function: Option<FunctionChange>,
}

/// A change to the computation in a function and in all that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionChange {
    /// Any [call path](crate::query::PathValue::path) that ends in the function. All of that name change.
    pub path: u32,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    /// The threads that run it all take their mean time, between each of their synchronisations and the next.
    Balanced,
    /// So many times as fast.
    Faster(f64),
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

    fn change(self, outline: &Outline, analysis: &Analysis, range: TimeRange) -> Change {
        let (paths, judged) = (&analysis.execution.paths, &analysis.run.judge(outline, Scope::Exactly(range)));
        let change =
            self.function.filter(|it| (it.path as usize) < paths.len()).map(|FunctionChange { path, effect }| {
                let name = paths.name(outline, path);
                let is_chosen = &paths.beneath(|path| paths.name(outline, path) == name);
                match effect {
                    Effect::Balanced => {
                        let streams =
                            analysis.peers.gather(analysis.execution.streams.iter().map(|it| it.thread).collect());
                        let mut parties: Vec<_> =
                            analysis.run.threads.iter().copied().chain(streams).map(|it| it..it + 1).collect();
                        parties.sort_unstable_by_key(|it| it.start);
                        Work { outline, analysis, judged, is_chosen, parties: &parties }.balanced().0
                    }
                    Effect::Faster(times) => Change::saving(analysis, &judged.parts, |_, piece| {
                        let is_copy = piece.heading == Heading::Transfer && piece.slot % 2 == 0;
                        let is_own = (matches!(piece.heading, Heading::Useful | Heading::Io) || is_copy)
                            && is_chosen[piece.path as usize];
                        if is_own { 1.0 - 1.0 / times } else { 0.0 }
                    }),
                }
            });
        Change { network: self.network, ..change.unwrap_or_else(|| Change::nothing(analysis)) }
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
        let (outline, analysis) = (&*cx.store.outline, &cx.waits()?);
        Ok(duration(outline, analysis, &self.what_if.change(outline, analysis, self.range), self.range))
    }
}

/// How long `range` takes with a change.
pub(crate) fn duration(outline: &Outline, analysis: &Analysis, change: &Change, range: TimeRange) -> Time {
    let range = range.intersect(outline.range());
    let ends = replay(analysis, change, range, |_, _, _| {});
    // Nothing is known to wait for a further thread without operations, so it cannot hold the run up.
    let decides = |&thread: &u32| {
        outline.hierarchy.is_first_of_task(thread) || !analysis.execution.threads[thread].ops.is_empty()
    };
    let launched =
        analysis.execution.streams.iter().filter(|it| it.work.last().is_some_and(|work| work.launch.is_some()));
    let threads = analysis.own_threads().iter().copied().filter(decides).chain(launched.map(|it| it.thread));
    let both = threads.map(|thread| (end_of(analysis, thread, range), ends[thread]));
    // What follows the end of the last thread stays.
    let later = |one: (Time, Time), other: (Time, Time)| (one.0.max(other.0), one.1.max(other.1));
    let (then, now) = analysis.peers.reduce(both.fold((0, 0), later), later);
    range.duration() + (now - then)
}

/// When a thread's last record in `range` ends.
fn end_of(analysis: &Analysis, thread: u32, range: TimeRange) -> Time {
    let last_op = analysis.execution.threads[thread].ops.last().map_or(0, |op| op.leave);
    analysis.books[thread].recorded.map_or(0, |it| it.end).max(last_op).clamp(range.start, range.end)
}

/// Each thread's steps end where it does, which may be after the trace's end.
pub(crate) fn predicted_steps(outline: &Outline, analysis: &Analysis, what_if: WhatIf) -> Vec<Steps> {
    let mut rows = analysis.execution.threads.map(|_, it| Steps::starting_at_zero(2 * it.ops.len()));
    let change = what_if.change(outline, analysis, outline.range());
    let ends = replay(analysis, &change, outline.range(), |thread, op, range| {
        let construct = match op.kind {
            OpKind::Idle | OpKind::Start | OpKind::Gap => Operation::Idle,
            OpKind::Barrier | OpKind::Join | OpKind::TaskWait => Operation::Barrier,
            OpKind::Lock => Operation::Lock,
            OpKind::JoinThread | OpKind::AwaitHelper | OpKind::Signal => Operation::AwaitThread,
            OpKind::Mutex => Operation::Mutex,
            OpKind::DeviceSync => Operation::AwaitDevice,
            OpKind::Launch | OpKind::Copy => Operation::DeviceCall,
            OpKind::GroupCollective => Operation::GroupCollective,
            _ => Operation::Runtime,
        };
        rows[thread].push(range.start, if op.kind.is_mpi() { op.call.into() } else { construct.value() });
        rows[thread].push(range.end, 0.0);
    });
    rows.into_values().into_iter().zip(ends.into_values()).map(|(steps, end)| steps.finish(end.max(1))).collect()
}

/// Visits each operation with its thread and its new times, and returns when each thread ends.
fn replay(
    analysis: &Analysis,
    change: &Change,
    range: TimeRange,
    mut visit: impl FnMut(u32, &Op, TimeRange),
) -> Own<Time> {
    let (execution, change) = (&analysis.execution, &change.cursor());
    let reach = |next: OpRef, (left, left_now): (Time, Time), time: Time| {
        (left_now + change.length(next.thread, 2 * next.op, TimeRange::new(left, time).duration())).min(MAX_TIME)
    };
    let leave = |ready: &Ready| {
        let leave = network::leave(execution, change, ready, range).clamp(ready.enter, MAX_TIME);
        visit(ready.at.thread, ready.op, TimeRange::new(ready.enter, leave));
        leave
    };
    let end = |thread: u32, &last: &(Time, Time)| {
        let op = execution.threads[thread].ops.partition_point(|op| op.enter <= range.end) as u32;
        reach(OpRef { thread, op }, last, end_of(analysis, thread, range))
    };
    sweep(execution, &analysis.peers, range, Holding::AsRecorded, reach, leave).map(end)
}
