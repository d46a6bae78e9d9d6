//! Streams and queues in the graph. Each piece of their work follows an operation, its gap, that needs the launch.
//! A host's call that waits for the work needs the gap after it, which is entered when the work ends.

mod collectives;
mod helpers;
mod launches;
mod logs;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::logs::{HostCall, Process};
use super::teams::merge;
use super::{Execution, Need, NeedKind, Op, OpKind, OpRef, Thread, latest_cause};
use crate::Result;
use crate::model::{FunctionId, Level, Outline, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Peers;
use crate::store::Store;

/// Work that has been launched starts within a few microseconds, unless it waits for something.
const USUAL_LATENCY_NS: Time = 10_000;

/// With so much work launched and not done, a long launch has waited for room. CUDA queues about twice as much.
const FULL_QUEUE: usize = 512;
const LONG_LAUNCH_NS: Time = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkKind {
    Compute,
    Communication,
    Copy,
    Other,
}

/// A kernel, a copy or a collective.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launched {
    pub range: TimeRange,
    /// A copy may have none.
    pub function: Option<FunctionId>,
    pub kind: WorkKind,
    pub launch: Option<OpRef>,
    /// Whether the launch follows from order and time, where the trace names none.
    pub is_inferred: bool,
    /// The places of the gap before it, and of the operation that is entered once it and all before it have ended.
    pub gap: u32,
    after: u32,
}

pub(crate) struct Stream {
    pub thread: u32,
    /// In the order of their starts.
    pub work: Column<Launched>,
}

/// What is left to link once no thread gets any more operations.
#[derive(Default)]
pub struct Links {
    needs: Vec<(u32, Need)>,
    collectives: Vec<collectives::Call>,
    streams: Vec<Stream>,
}

/// Adds the operations of hosts, streams and queues. It is the last step that does.
pub fn add_ops(store: &Store, mut threads: &mut [Thread]) -> Result<Vec<Links>> {
    let (outline, hierarchy) = (&*store.outline, &store.outline.hierarchy);
    if !outline.hands_work_over() {
        return Ok(Vec::new());
    }
    let tasks = store.peers.tasks().map(|task| hierarchy.children(Level::Task, task));
    let tasks: Vec<_> = tasks.filter_map(|own| Some((own.clone(), threads.split_off_mut(..own.len())?))).collect();
    let of_task = |(rows, threads): (Range<u32>, &mut [Thread])| {
        let mut process = Process::read(store, rows.clone())?;
        launches::link(&mut process);
        Ok(Linker { outline, first: rows.start, threads, links: Links::default() }.run(process))
    };
    tasks.into_par_iter().map(of_task).collect()
}

impl Execution {
    pub(super) fn link_devices(&mut self, outline: &Outline, peers: &Peers, all: Vec<Links>) {
        let mut calls = Vec::new();
        for links in all {
            links.needs.into_iter().for_each(|(thread, need)| self.threads[thread].needs.push(need));
            calls.extend(links.collectives);
            self.streams.extend(links.streams);
        }
        self.add_group_collectives(outline, peers, calls);
    }
}

/// Works on one process.
struct Linker<'a> {
    outline: &'a Outline,
    first: u32,
    threads: &'a mut [Thread],
    links: Links,
}

impl Linker<'_> {
    fn run(mut self, process: Process) -> Links {
        let Process { calls, streams, .. } = process;
        let hand_overs = helpers::find(self.outline, self.first, self.threads, &calls, &streams);
        let mut new: Vec<Column<Op>> = vec![Column::default(); self.threads.len()];
        let of_calls = calls.iter().map(|call| (call.thread, Op::new(call.kind, call.range.start, call.range.end)));
        for (thread, op) in of_calls.chain(hand_overs.iter().flat_map(|it| it.ops(self.first))) {
            new[(thread - self.first) as usize].push(op);
        }
        self.threads.iter_mut().zip(new).filter(|it| !it.1.is_empty()).for_each(|(thread, ops)| merge(thread, ops));
        let places: Vec<Option<OpRef>> = calls.iter().map(|it| self.find(it.thread, it.kind, it.range.start)).collect();
        for (call, at) in calls.iter().zip(&places).filter(|it| it.0.kind == OpKind::GroupCollective) {
            self.links.collectives.extend(call.collective.zip(*at).map(|(it, at)| collectives::Call { at, ..it }));
        }
        streams.iter().for_each(|stream| self.add_stream(stream, &places));
        self.link_streams();
        self.link_waiting_calls(&calls, &places);
        hand_overs.iter().for_each(|it| _ = it.link(&mut self));
        self.links
    }

    fn op(&self, at: OpRef) -> &Op {
        &self.threads[(at.thread - self.first) as usize].ops[at.op as usize]
    }

    /// It is missing if it lies within another operation.
    fn find(&self, thread: u32, kind: OpKind, enter: Time) -> Option<OpRef> {
        let op = self.threads[(thread - self.first) as usize].op_entered_at(enter, |op| op.kind == kind)?;
        Some(OpRef { thread, op })
    }

    fn add_need(&mut self, at: OpRef, of: OpRef, kind: NeedKind, is_inferred: bool) {
        let need = Need { op: at.op, of, time: self.op(of).enter, bytes: 0, kind, is_inferred };
        self.links.needs.push((at.thread, need));
    }

    fn add_stream(&mut self, stream: &logs::Stream, places: &[Option<OpRef>]) {
        let (thread, mut work, mut ops, mut until) = (stream.thread, Column::default(), Column::default(), 0);
        for logged in &stream.work {
            let (gap, TimeRange { start, end }) = (ops.len() as u32, logged.range);
            ops.push(Op::new(OpKind::Gap, until, start));
            if let Some(call) = logged.collective.filter(|_| end > until) {
                ops.push(Op::new(OpKind::GroupCollective, start.max(until), end));
                self.links.collectives.push(collectives::Call { at: OpRef { thread, op: gap + 1 }, ..call });
            }
            until = until.max(end);
            let (launch, is_inferred) = (logged.call.and_then(|call| places[call]), logged.is_inferred);
            launch
                .into_iter()
                .for_each(|launch| self.add_need(OpRef { thread, op: gap }, launch, NeedKind::Launch, is_inferred));
            let (function, kind, after) = (logged.function, logged.kind, ops.len() as u32);
            work.push(Launched { range: logged.range, function, kind, launch, is_inferred, gap, after });
        }
        ops.push(Op::new(OpKind::Mark, until, until));
        self.threads[(thread - self.first) as usize].ops = ops;
        self.links.streams.push(Stream { thread, work: work.settled() });
    }

    /// Of a stream's work that was launched by `launched_by`, the last that is over by `time`: when, and the operation then.
    fn last_over(&self, stream: &Stream, time: Time, launched_by: Time) -> Option<(Time, OpRef)> {
        /// Work that was launched later is stepped over so far.
        const MOST_SEARCHED: usize = 64;
        let after = |work: &Launched| OpRef { thread: stream.thread, op: work.after };
        let over = &stream.work[..stream.work.partition_point(|work| self.op(after(work)).enter <= time)];
        let last = over
            .iter()
            .rev()
            .take(MOST_SEARCHED)
            .find(|it| it.launch.is_none_or(|at| self.op(at).enter <= launched_by));
        last.map(after).map(|at| (self.op(at).enter, at))
    }

    /// Tracers seldom say which event a stream waits for. Work that starts late, and just after other work ends, has
    /// waited for that.
    fn link_streams(&mut self) {
        let mut found = Vec::new();
        for stream in &self.links.streams {
            for (work, launch) in stream.work.iter().filter_map(|work| Some((work, self.op(work.launch?)))) {
                let gap = OpRef { thread: stream.thread, op: work.gap };
                let (ready, start) = (self.op(gap).enter.max(launch.leave), work.range.start);
                let others = self
                    .links
                    .streams
                    .iter()
                    .filter(|other| start - ready > USUAL_LATENCY_NS && other.thread != stream.thread);
                let last = others.filter_map(|other| self.last_over(other, start, launch.enter)).max_by_key(|it| it.0);
                found.extend(last.filter(|&(end, _)| start - end < end - ready).map(|(_, of)| (gap, of)));
            }
        }
        found.into_iter().for_each(|(at, of)| self.add_need(at, of, NeedKind::Release, true));
    }

    fn link_waiting_calls(&mut self, calls: &[HostCall], places: &[Option<OpRef>]) {
        let (mut found, all) =
            (Vec::new(), || self.links.streams.iter().flat_map(|it| it.work.iter().map(move |work| (it.thread, work))));
        // A launch that lasts until its own copy has ended has waited for that, as a copy to pageable memory does.
        for (thread, work) in all().filter(|it| it.1.kind == WorkKind::Copy) {
            let launch =
                work.launch.filter(|&at| self.op(at).kind == OpKind::Launch && work.range.end <= self.op(at).leave);
            found.extend(launch.map(|at| (at, OpRef { thread, op: work.after }, work.is_inferred)));
        }
        let mut launched: Vec<Time> = all().filter_map(|it| Some(self.op(it.1.launch?).enter)).collect();
        let mut ended: Vec<Time> = all().filter(|it| it.1.launch.is_some()).map(|it| it.1.range.end).collect();
        [&mut launched, &mut ended].into_iter().for_each(|times| times.sort_unstable());
        let pending = |time: Time| {
            launched.partition_point(|&it| it < time).saturating_sub(ended.partition_point(|&it| it < time))
        };
        for (call, at) in calls.iter().zip(places).filter_map(|(call, at)| Some((call, (*at)?))) {
            let waits = match call.kind {
                OpKind::Launch => call.range.duration() > LONG_LAUNCH_NS && pending(call.range.start) >= FULL_QUEUE,
                kind => kind != OpKind::GroupCollective,
            };
            let number = |stream: &Stream| self.outline.streams.get(&stream.thread).map(|it| it.number);
            let is_meant = |stream: &&Stream| {
                waits && number(stream).is_some() && (call.stream.is_none() || number(stream) == call.stream)
            };
            let over = self
                .links
                .streams
                .iter()
                .filter(is_meant)
                .filter_map(|it| self.last_over(it, latest_cause(call.range), call.range.start));
            // What had ended before the call still holds it up in a replay in which the host is faster.
            let last = over.clone().map(|it| it.0).max();
            found.extend(
                over.filter(|it| it.0 > call.range.start || Some(it.0) == last)
                    .map(|it| (at, it.1, call.stream.is_none() && self.links.streams.len() > 1)),
            );
        }
        found.into_iter().for_each(|(at, of, is_inferred)| self.add_need(at, of, NeedKind::Release, is_inferred));
    }
}
