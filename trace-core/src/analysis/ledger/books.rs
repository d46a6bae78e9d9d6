//! Books each moment of each thread under exactly one heading.

use std::ops::Range;

use super::Heading;
use crate::Result;
use crate::analysis::graph::{Execution, Frame, Op, OpKind, Thread};
use crate::analysis::waits::{ThreadWaits, Wait};
use crate::model::{FunctionGroup, Level, Outline, Pattern, Role, State, StateKind, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Own;
use crate::store::Store;
use crate::summary::signal::state_spans;

/// One thread's headings. Step `i` lasts from `starts[i]` to `starts[i + 1]`, and the last one for ever.
#[derive(Default)]
pub(crate) struct Book {
    starts: Column<Time>,
    headings: Column<Heading>,
    /// From the thread's first record to its last. A thread that the trace lists but never mentions has none.
    pub recorded: Option<TimeRange>,
    /// When its last record starts.
    pub last_start: Time,
    /// When its tracing is off.
    pub off: Vec<TimeRange>,
}

impl Book {
    /// The parts of `range`, each with its heading.
    pub fn steps(&self, range: TimeRange) -> impl Iterator<Item = (TimeRange, Heading)> {
        let first = self.starts.partition_point(|&start| start <= range.start).saturating_sub(1);
        let part = move |step: usize| {
            let end = self.starts.get(step + 1).copied().unwrap_or(Time::MAX);
            (TimeRange::new(self.starts[step], end).intersect(range), self.headings[step])
        };
        (first..self.starts.len()).map(part).take_while(|(part, _)| part.duration() > 0)
    }

    /// The whole step that `time` lies in.
    pub fn step_at(&self, time: Time) -> Option<(TimeRange, Heading)> {
        let start = *self.starts[..self.starts.partition_point(|&start| start <= time)].last()?;
        self.steps(TimeRange::new(start, Time::MAX)).next()
    }

    pub fn weight(&self) -> usize {
        self.starts.weight() + self.headings.weight()
    }

    fn push(&mut self, start: Time, heading: Heading) {
        if self.headings.last() != Some(&heading) {
            self.starts.push(start);
            self.headings.push(heading);
        }
    }
}

pub(crate) fn keep_books(store: &Store, execution: &Execution, found: &Own<ThreadWaits>) -> Result<Own<Book>> {
    let outline = &*store.outline;
    let of_run = |run: Range<u32>| {
        let of_thread = |(states, number): (Column<State>, u32)| {
            let (thread, is_first) = (&execution.threads[number], outline.hierarchy.is_first_of_task(number));
            let states = state_spans(&states, outline.duration);
            Keeper { outline, execution, thread, is_first }.book(&states, &found[number].waits)
        };
        Ok(store.states(run.clone(), TimeRange::ALL)?.into_iter().zip(run).map(of_thread).collect())
    };
    store.for_own_threads(of_run)
}

struct Keeper<'a> {
    outline: &'a Outline,
    execution: &'a Execution,
    thread: &'a Thread,
    is_first: bool,
}

fn span(state: &State) -> TimeRange {
    TimeRange::new(state.start, state.end)
}

impl Keeper<'_> {
    fn book(&self, mut states: &[State], mut waits: &[Wait]) -> Book {
        let mut book = self.extent(states);
        let life = book.recorded.unwrap_or_default();
        let (mut ops, mut flushes, mut time) = (&self.thread.ops[..], &self.thread.flushes[..], 0);
        let stateless = states.is_empty().then(|| self.stateless_kind());
        while time < Time::MAX {
            let (state, state_end) = TimeRange::advance(&mut states, time, span);
            let (op, op_end) = TimeRange::advance(&mut ops, time, Op::range);
            let (wait, wait_end) = TimeRange::advance(&mut waits, time, |wait| wait.range);
            let (flush, flush_end) = TimeRange::advance(&mut flushes, time, |range| *range);
            let kind = state.map(|state| self.outline.state_kind(state.value));
            let mut end = [state_end, op_end, wait_end, flush_end, life.start, life.end]
                .into_iter()
                .filter(|&end| end > time)
                .fold(Time::MAX, Time::min);
            let heading = match (op, wait) {
                // A nested team works where the outer one sees its threads wait.
                (Some(op), _) if op.kind.is_of_team() && kind == Some(StateKind::Work) => Heading::Useful,
                (_, Some(wait)) if wait.pattern == Pattern::OmpIdle || wait.pattern.is_unused_stream() => Heading::Idle,
                (_, Some(_)) => Heading::Waiting,
                _ if flush.is_some() => Heading::Tracer,
                (Some(op), _) => of_op(op),
                _ if !life.contains(time) => Heading::Idle,
                _ => self.outside_ops(kind.or(stateless), time, &mut end),
            };
            book.push(time, heading);
            time = end;
        }
        book.starts.settle();
        book.headings.settle();
        book
    }

    fn extent(&self, states: &[State]) -> Book {
        let (thread, kind) = (self.thread, |state: &State| self.outline.state_kind(state.value));
        let busy = || states.iter().filter(|it| !matches!(kind(it), StateKind::Idle | StateKind::NotCreated));
        let mut calls = thread
            .ops
            .iter()
            .filter(|op| !matches!(op.kind, OpKind::Idle | OpKind::Start | OpKind::Gap))
            .map(Op::range);
        let ends = [busy().next().map(span), busy().next_back().map(span), calls.clone().next(), calls.next_back()];
        let last_event = (thread.last_event > 0).then(|| match states {
            [] => TimeRange::new(thread.life.start, thread.last_event),
            _ => TimeRange::new(thread.last_event, thread.last_event),
        });
        Book {
            recorded: ends.into_iter().chain([last_event]).flatten().reduce(TimeRange::union),
            last_start: states.last().map_or(0, |state| state.start).max(thread.last_event),
            off: states.iter().filter(|state| kind(state) == StateKind::TracingOff).map(span).collect(),
            ..Book::default()
        }
    }

    /// Without states, a thread that makes MPI calls is taken to work between them.
    fn stateless_kind(&self) -> StateKind {
        if self.outline.counts.states == 0 { StateKind::Work } else { StateKind::Idle }
    }

    /// Brings `end` forward if the heading depends on the function.
    fn outside_ops(&self, kind: Option<StateKind>, time: Time, end: &mut Time) -> Heading {
        match kind {
            Some(StateKind::Work) => Heading::Useful,
            Some(StateKind::Copy) => Heading::Transfer,
            Some(StateKind::Io) => Heading::Io,
            Some(StateKind::Scheduling) => Heading::Overhead,
            Some(StateKind::TracingOff) => Heading::Tracer,
            Some(StateKind::NotCreated) => Heading::Idle,
            // A process is somewhere all the time: in calls that were not recorded, as in Extrae's burst mode.
            None | Some(StateKind::Idle) if self.is_first && self.outline.hierarchy.rows(Level::Task) > 1 => {
                Heading::Unexplained
            }
            None | Some(StateKind::Idle) => Heading::Idle,
            Some(StateKind::Synchronisation | StateKind::Other) => {
                let Some((part, path, _)) = self.thread.activity.steps(TimeRange::new(time, *end)).next() else {
                    return Heading::Unexplained;
                };
                *end = part.end;
                let Frame::Function(function) = self.execution.paths.frame(path) else { return Heading::Unexplained };
                let function = self.outline.program.function(function);
                match (function.group, function.role) {
                    (FunctionGroup::Tracing, _) => Heading::Tracer,
                    (
                        _,
                        Role::Runtime | Role::Launch | Role::DeviceSync | Role::Lock | Role::Mutex | Role::Condition,
                    ) => Heading::Overhead,
                    (_, Role::Copy | Role::OneSided) => Heading::Transfer,
                    _ => Heading::Unexplained,
                }
            }
        }
    }
}

/// Of what is left of an operation after its waiting.
fn of_op(op: &Op) -> Heading {
    match op.kind {
        _ if op.is_unexplained() => Heading::Unexplained,
        _ if op.transfers() => Heading::Transfer,
        OpKind::File | OpKind::FileCollective => Heading::Io,
        OpKind::Start | OpKind::Gap => Heading::Idle,
        OpKind::Copy => Heading::Transfer,
        _ => Heading::Overhead,
    }
}
