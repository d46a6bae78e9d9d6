//! Turns each thread's events into its MPI operations and its call paths.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::teams::MARK_TYPES;
use super::{Frame, Op, OpKind, PathId, Paths, Thread};
use crate::memory::Column;
use crate::model::{Event, EventType, Level, Outline, TimeRange, extrae};
use crate::signal::{CallSites, Change, FunctionId, Stacks};
use crate::store::Store;
use crate::{Progress, Result};

/// The threads, the OpenMP events of each, and the paths.
pub fn read(store: &Store, progress: &Progress) -> Result<(Vec<Thread>, Vec<Column<Event>>, Paths)> {
    let outline = &*store.outline;
    let (stacks, sites) = (Stacks::new(outline, true), CallSites::new(outline));
    let more = [extrae::APPLICATION, extrae::FLUSH, extrae::SEND_COMPLETED]
        .into_iter()
        .chain(MARK_TYPES)
        .chain(sites.event_types());
    let mut types: Vec<EventType> = stacks.event_types(outline).into_iter().chain(more).collect();
    types.sort_unstable();
    types.dedup();
    types.retain(|&event_type| outline.has_events(event_type));

    let read_run = |run: Range<u32>| {
        progress.check()?;
        let mut reader =
            Reader { outline, stacks: &stacks, sites: &sites, paths: Paths::default(), kinds: FxHashMap::default() };
        let read_thread = |(events, thread): (Column<Event>, u32)| {
            let marks: Column<Event> =
                events.iter().filter(|it| MARK_TYPES.contains(&it.event_type)).copied().collect();
            (reader.thread(thread, &events), marks.settled())
        };
        let rows = store.events(run.clone(), &types, TimeRange::ALL)?;
        let threads: Vec<_> = rows.into_iter().zip(run).map(read_thread).collect();
        progress.advance(2 * threads.len() as u64);
        Ok((threads, reader.paths))
    };
    let mut runs: Vec<_> = store.thread_runs().map(read_run).collect::<Result<_>>()?;
    let mut paths = Paths::default();
    let places: Vec<Vec<PathId>> = runs.iter().map(|(_, own)| paths.absorb(own)).collect();
    runs.par_iter_mut().zip(places).for_each(|((threads, _), places)| {
        let steps = threads.iter_mut().flat_map(|(thread, _)| thread.activity.paths_mut());
        steps.for_each(|path| *path = places[*path as usize]);
    });
    let (threads, marks) = runs.into_iter().flat_map(|(threads, _)| threads).unzip();
    Ok((threads, marks, paths))
}

struct Reader<'a> {
    outline: &'a Outline,
    stacks: &'a Stacks,
    sites: &'a CallSites,
    paths: Paths,
    kinds: FxHashMap<i64, OpKind>,
}

impl Reader<'_> {
    fn thread(&mut self, number: u32, events: &[Event]) -> Thread {
        let mut thread = Thread { life: self.life(events), ..Thread::default() };
        thread.last_event = events.last().map_or(0, |event| event.time);
        let site_steps = self.sites.steps(events, 0);
        let mut sites = site_steps.values.iter().filter(|&&site| site != 0.0).map(|&site| site as i64);
        thread.ops.reserve_exact(sites.clone().count());
        let (mut stack, mut site): (Vec<(PathId, FunctionId)>, i64) = (Vec::new(), 0);
        // The first step that may be in no function, and so takes its name from the next MPI call.
        let mut unnamed_from = thread.activity.push(thread.life.start, Paths::UNKNOWN);
        self.stacks.walk(events, |time, change| {
            match change {
                Change::Enter(function) | Change::Resume(function) => {
                    let parent = stack.last().map(|frame| frame.0);
                    if let (Some(call), Change::Enter(_)) = (function.mpi_call(), change) {
                        site = sites.next().unwrap_or(call);
                        let kind = *self.kinds.entry(call).or_insert_with(|| kind_of(self.outline, call));
                        thread.ops.push(Op { call: call as u16, ..Op::new(kind, time, time) });
                        let caller = parent.filter(|_| stack.iter().all(|frame| frame.1.is_caller()));
                        let (steps, mut before) = (thread.activity.paths_mut(), None);
                        for path in steps[unnamed_from..].iter_mut().filter(|path| **path == Paths::UNKNOWN) {
                            *path = *before.get_or_insert_with(|| self.paths.place(caller, Frame::Before(site)));
                        }
                        unnamed_from = steps.len() - 1;
                    }
                    let frame = function.mpi_call().map_or(Frame::Function(function), |_| Frame::Call(site));
                    stack.push((self.paths.place(parent, frame), function));
                }
                Change::Leave => {
                    let is_call = stack.pop().is_some_and(|frame| frame.1.mpi_call().is_some());
                    thread.ops.last_mut().filter(|_| is_call).into_iter().for_each(|op| op.leave = time);
                }
            }
            thread.activity.push(time, stack.last().map_or(Paths::UNKNOWN, |frame| frame.0));
        });
        let started = |event: &Event| {
            let completing = thread.ops_touching(event.time).next()?;
            Some((thread.ops[completing.checked_sub(usize::try_from(event.value).ok()?)?].enter, event.time))
        };
        let completions = events.iter().filter(|event| event.event_type == extrae::SEND_COMPLETED);
        thread.send_completions = completions.filter_map(started).collect();
        thread.send_completions.sort_unstable();
        let hierarchy = &self.outline.hierarchy;
        let is_first = hierarchy.children(Level::Task, hierarchy.parent(Level::Thread, number)).start == number;
        if !is_first && thread.ops.is_empty() {
            let outside = thread.activity.paths_mut().iter_mut().filter(|path| **path == Paths::UNKNOWN);
            outside.for_each(|path| *path = Paths::NOTHING);
        }
        thread.life.end = thread.life.end.max(thread.ops.last().map_or(0, |op| op.leave));
        thread.activity.overlay([(TimeRange::new(thread.life.end, TimeRange::ALL.end), Paths::NOTHING)].into_iter());
        thread.activity.overlay(extrae::flushes(events).into_iter().map(|range| (range, Paths::FLUSH)));
        thread.activity.settle();
        thread.ops.settle();
        thread
    }

    /// A trace that was cut has lost the events that start and end its threads.
    fn life(&self, events: &[Event]) -> TimeRange {
        let is_marked = |starts: bool| {
            let is_mark = |event: &Event| event.event_type == extrae::APPLICATION && (event.value != 0) == starts;
            self.outline.is_of_functions() || events.iter().any(is_mark)
        };
        let first = events.first().filter(|_| is_marked(true)).map_or(0, |event| event.time);
        let last = events.last().filter(|_| is_marked(false)).map_or(self.outline.duration, |event| event.time);
        TimeRange::new(first, last)
    }
}

fn kind_of(outline: &Outline, call: i64) -> OpKind {
    let name = outline.labels.mpi_call(call).unwrap_or_default().to_ascii_lowercase();
    match name.trim_start_matches("mpi_") {
        "send" | "bsend" | "rsend" => OpKind::Send,
        "ssend" => OpKind::SynchronousSend,
        "recv" | "mrecv" => OpKind::Receive,
        "sendrecv" | "sendrecv_replace" => OpKind::SendReceive,
        "isend" | "ibsend" | "issend" | "irsend" | "irecv" | "imrecv" | "start" | "startall" => OpKind::Post,
        "wait" | "waitall" | "waitany" | "waitsome" => OpKind::Wait,
        "test" | "testall" | "testany" | "testsome" | "probe" | "iprobe" | "mprobe" | "improbe" => OpKind::Test,
        "init" | "init_thread" => OpKind::Init,
        "finalize" => OpKind::Finalize,
        name if super::MeetingKind::of_collective(name).is_some() => OpKind::Collective,
        _ => OpKind::OtherMpi,
    }
}
