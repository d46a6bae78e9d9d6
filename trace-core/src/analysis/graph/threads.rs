//! Turns each thread's slices into its MPI operations and its call paths.

use std::ops::Range;

use rayon::prelude::*;

use super::{Frame, Mark, Op, OpKind, PathId, Paths, Thread, polling};
use crate::model::{
    CallSite, Change, Construct, ConstructKind, FlowKind, FunctionId, Key, Outline, State, StateKind, TimeRange,
    TrackKind, TrackLog, Wanted,
};
use crate::platform::memory::Column;
use crate::platform::peers::Own;
use crate::store::Store;
use crate::summary::signal::state_spans;
use crate::{Progress, Result};

/// This process's threads, the OpenMP constructs of each, and the paths of all processes.
pub fn read(store: &Store, progress: &Progress) -> Result<(Own<Thread>, Vec<Column<Construct>>, Paths)> {
    let read_run = |run: Range<u32>| {
        let (mut reader, mut threads) = (Reader { outline: &store.outline, paths: Paths::default() }, Vec::new());
        let outline = &*store.outline;
        let states = if outline.holds.openmp { store.states(run.clone(), TimeRange::ALL)? } else { Vec::new() };
        store.for_each_log(run, Wanted::Everything, TimeRange::ALL, |thread, log| {
            let states = states.get(threads.len()).map(|own| state_spans(own, outline.duration)).unwrap_or_default();
            let of_teams = log.constructs.iter().filter(|it| match it.kind {
                ConstructKind::Life | ConstructKind::Flush | ConstructKind::Polling => false,
                ConstructKind::Barrier => !is_scheduling(outline, &states, it.range),
                _ => true,
            });
            threads.push((reader.thread(thread, log), Column::from_iter(of_teams.copied()).settled()));
        })?;
        progress.advance(2 * threads.len() as u64);
        Ok((threads, reader.paths))
    };
    let mut runs: Vec<_> = store.own_runs().map(read_run).collect::<Result<_>>()?;
    let mut paths = Paths::default();
    let places: Vec<Vec<PathId>> = runs.iter().map(|(_, own)| paths.absorb(own)).collect();
    let united = paths.unite(&store.peers);
    runs.par_iter_mut().zip(places).for_each(|((threads, _), places)| {
        let steps = threads.iter_mut().flat_map(|(thread, _)| thread.activity.paths_mut());
        steps.for_each(|path| *path = united[places[*path as usize] as usize]);
    });
    let (threads, constructs) = runs.into_iter().flat_map(|(threads, _)| threads).unzip();
    Ok((Own::new(store.peers.threads().start, threads), constructs, paths))
}

/// Extrae marks the end of a loop with `nowait` like a barrier. Only its state tells that it is none.
fn is_scheduling(outline: &Outline, states: &[State], barrier: TimeRange) -> bool {
    let during = barrier.reaching(states, |state| TimeRange::new(state.start, state.end));
    barrier.duration() > 0 && matches!(during, [only] if outline.state_kind(only.value) == StateKind::Scheduling)
}

struct Reader<'a> {
    outline: &'a Outline,
    paths: Paths,
}

impl Reader<'_> {
    fn thread(&mut self, number: u32, log: &TrackLog) -> Thread {
        let (program, whole) = (&self.outline.program, TimeRange::new(0, self.outline.duration));
        let life = log.ranges_of(ConstructKind::Life).reduce(TimeRange::union).unwrap_or(whole);
        let no_work = TrackLog::default();
        let log = if self.outline.track_kind(number) == TrackKind::Annotations { &no_work } else { log };
        let mut thread = Thread { life, last_event: log.last_record, ..Thread::default() };
        thread.ops.reserve_exact(log.slices.iter().filter(|slice| slice.function.is_mpi_call()).count());
        let (mut stack, mut site): (Vec<(PathId, FunctionId)>, CallSite) = (Vec::new(), CallSite(0));
        // The first step that may be in no function, and so takes its name from the next MPI call.
        let mut unnamed_from = thread.activity.push(thread.life.start, Paths::UNKNOWN);
        log.walk(|time, change| {
            match change {
                Change::Enter(slice) | Change::Resume(slice) => {
                    let (function, parent) = (slice.function, stack.last().map(|frame| frame.0));
                    if function.is_mpi_call() && matches!(change, Change::Enter(_)) {
                        site = log.site_of(slice);
                        let kind = OpKind::of_call(program.role(function));
                        let mut op = Op::new(kind, time, slice.range.end);
                        op.call = function.0 as u16;
                        if self.outline.inferred_messages > 0 && log.argument(slice, Key::Inferred).is_some() {
                            op.mark(Mark::Inferred);
                        }
                        thread.ops.push(op);
                        let in_life = !stack.is_empty() && stack.iter().all(|frame| program.is_whole_life(frame.1));
                        let caller =
                            parent.filter(|_| in_life || stack.iter().all(|frame| program.is_sampled(frame.1)));
                        let unnamed = caller.filter(|_| in_life).unwrap_or(Paths::UNKNOWN);
                        let (steps, mut before) = (thread.activity.paths_mut(), None);
                        for path in steps[unnamed_from..].iter_mut().filter(|path| **path == unnamed) {
                            *path = *before.get_or_insert_with(|| self.paths.place(caller, Frame::Before(site)));
                        }
                        unnamed_from = steps.len() - 1;
                    }
                    let frame = if function.is_mpi_call() { Frame::Call(site) } else { Frame::Function(function) };
                    stack.push((self.paths.place(parent, frame), function));
                }
                Change::Leave => _ = stack.pop(),
            }
            thread.activity.push(time, stack.last().map_or(Paths::UNKNOWN, |frame| frame.0));
        });
        let completions = log.flows(FlowKind::SendRequest);
        thread.send_completions =
            completions.map(|flow| (flow.from.unwrap_or(flow.to).range.start, flow.time)).collect();
        thread.send_completions.sort_unstable();
        if thread.ops.iter().any(|op| op.kind == OpKind::PostCollective) {
            let completions = log.flows(FlowKind::Request).filter_map(|flow| Some((flow.from?.range.start, flow.time)));
            thread.collective_completions = completions.collect();
            thread.collective_completions.sort_unstable();
        }
        polling::add_counted_loops(&mut thread, log.ranges_of(ConstructKind::Polling));
        if !self.outline.hierarchy.is_first_of_task(number) && thread.ops.is_empty() {
            let outside = thread.activity.paths_mut().iter_mut().filter(|path| **path == Paths::UNKNOWN);
            outside.for_each(|path| *path = Paths::NOTHING);
        }
        thread.life.end = thread.life.end.max(thread.ops.last().map_or(0, |op| op.leave));
        thread.activity.overlay([(TimeRange::new(thread.life.end, TimeRange::ALL.end), Paths::NOTHING)].into_iter());
        thread.flushes = log.ranges_of(ConstructKind::Flush).collect();
        thread.activity.overlay(thread.flushes.iter().map(|&range| (range, Paths::FLUSH)));
        thread.activity.settle();
        thread.ops.settle();
        thread
    }
}
