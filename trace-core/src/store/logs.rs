//! Gives each track's slices: as they are stored, or read from the raw records of a trace that has only those.

use std::ops::Range;

use rayon::prelude::*;

use super::Store;
use crate::Result;
use crate::model::{
    ConstructKind, EntryKind, Event, EventType, FlowKind, Grid, Key, Level, Outline, SourceLine, TaskLink, Time,
    TimeRange, TrackLog, Wanted,
};

/// Knows what the numbers in raw records mean. The format that defines those numbers provides it.
pub(crate) trait Interpreter: Send + Sync {
    /// The events that [`Self::read`] needs.
    fn event_types(&self, outline: &Outline, wanted: Wanted) -> Vec<EventType>;

    /// Adds to the empty `log` what one thread's events say.
    fn read(&self, outline: &Outline, thread: u32, events: &[Event], wanted: Wanted, log: &mut TrackLog);

    /// Where in the program the events of one instant come from.
    fn origin(&self, outline: &Outline, events: &[Event]) -> Origin;

    fn grid(&self, store: &Store) -> Result<Option<Grid>>;

    fn task_links(&self, store: &Store) -> Result<Vec<TaskLink>>;
}

/// Fills in what an outline's numbers mean, when its store is opened.
pub(crate) type Describe = fn(&mut Outline) -> Box<dyn Interpreter>;

pub(crate) struct Origin {
    /// Innermost first, each like `main, matmul.c:16`.
    pub callers: Vec<String>,
    pub line: Option<SourceLine>,
}

impl Store {
    /// Visits each of `threads` with its log. That has at least what reaches into `during`, and its ends are right there.
    pub fn for_each_log(
        &self,
        threads: Range<u32>,
        wanted: Wanted,
        during: TimeRange,
        mut visit: impl FnMut(u32, &TrackLog),
    ) -> Result<()> {
        let mut log = TrackLog::default();
        let mut deliver = |thread: u32, fill: &dyn Fn(&mut TrackLog)| {
            log.clear();
            fill(&mut log);
            log.finish();
            visit(thread, &log);
        };
        if !self.outline.has_slices {
            // What is open at a time follows from all the events before it.
            let types = self.interpreter.event_types(&self.outline, wanted);
            let rows = self.events(threads.clone(), &types, TimeRange::new(0, during.end))?;
            for (events, thread) in rows.into_iter().zip(threads) {
                deliver(thread, &|log| self.interpreter.read(&self.outline, thread, &events, wanted, log));
            }
            return Ok(());
        }
        let read = |kind: EntryKind, is_wanted: bool, during: TimeRange| {
            self.entries(kind, threads.clone(), if is_wanted { during } else { TimeRange::new(-1, -1) })
        };
        let has_arguments = matches!(wanted, Wanted::CallSites | Wanted::Collectives | Wanted::Everything);
        let slices = read(EntryKind::Slices, wanted != Wanted::Flushes, during)?;
        // An argument can be recorded long after its slice.
        let arguments = read(EntryKind::Arguments, has_arguments, TimeRange::ALL)?;
        let constructs = read(EntryKind::Constructs, matches!(wanted, Wanted::Flushes | Wanted::Everything), during)?;
        for (((slices, arguments), constructs), thread) in
            slices.into_iter().zip(arguments).zip(constructs).zip(threads)
        {
            deliver(thread, &|log| {
                let slices = slices.iter().map(|entry| entry.to_slice());
                log.slices.extend(slices.filter(|slice| match wanted {
                    Wanted::CallSites => slice.function.is_mpi_call(),
                    Wanted::Collectives => {
                        slice.function.is_mpi_call() && self.outline.program.role(slice.function).exchange().is_some()
                    }
                    _ => true,
                }));
                log.arguments.extend(arguments.iter().filter_map(|entry| entry.to_argument()));
                log.constructs.extend(constructs.iter().filter_map(|entry| entry.to_construct()));
                let lives = log.constructs.iter().filter(|construct| construct.kind == ConstructKind::Life);
                log.last_record = lives.map(|life| life.range.end).max().unwrap_or(0);
            });
        }
        Ok(())
    }

    pub fn origin(&self, events: &[Event]) -> Origin {
        self.interpreter.origin(&self.outline, events)
    }

    /// Those that lead to this process's threads.
    pub fn task_links(&self) -> Result<Vec<TaskLink>> {
        if !self.outline.has_slices {
            return self.interpreter.task_links(self);
        }
        // Each by its process, its id and its time, and with whether it is the start of the task and not its creation.
        let mut ends: Vec<(u32, i64, Time, bool, u32)> = Vec::new();
        for run in self.own_runs().collect::<Vec<_>>() {
            for (own, thread) in self.entries(EntryKind::Arguments, run.clone(), TimeRange::ALL)?.into_iter().zip(run) {
                let process = self.outline.hierarchy.parent(Level::Thread, thread);
                let of_tasks = own
                    .iter()
                    .filter_map(|entry| entry.to_argument())
                    .filter(|it| matches!(it.key, Key::Starts(FlowKind::Task) | Key::Ends(FlowKind::Task)));
                ends.extend(
                    of_tasks.map(|it| (process, it.value, it.time, it.key == Key::Ends(FlowKind::Task), thread)),
                );
            }
        }
        ends.sort_unstable();
        let pairs =
            ends.array_windows().filter(|[one, next]| (one.0, one.1, one.3, next.3) == (next.0, next.1, false, true));
        Ok(pairs
            .map(|[one, next]| TaskLink { from: (one.4, one.2), to: (next.4, next.2), is_dependency: false })
            .collect())
    }

    /// The grid of processes that the trace records, if any.
    pub fn grid(&self) -> Result<Option<Grid>> {
        if self.outline.has_slices { Ok(self.outline.grid.clone()) } else { self.interpreter.grid(self) }
    }
}
