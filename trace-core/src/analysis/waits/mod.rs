//! Wait states, their causes and the critical path, by Scalasca's definitions. `docs/waits.md` gives them.

mod blame;
mod breakdown;
mod causes;
mod charges;
mod critical_path;
mod detection;
mod instances;
mod portions;
mod signals;
mod summary;
mod synchronisation;
mod words;

use std::ops::{Deref, Range};
use std::sync::Arc;

use rayon::prelude::*;

pub use self::breakdown::{Breakdown, BreakdownQuery, Metric, PathValue};
pub(crate) use self::charges::Charges;
pub use self::critical_path::{CriticalPathQuery, PathSegment};
pub(crate) use self::instances::nearest_wait;
pub use self::instances::{Cause, ChainQuery, Delay, WaitInstance, WorstWaitsQuery};
pub(crate) use self::portions::portions;
pub(crate) use self::summary::summary_of;
pub use self::summary::{Unanalysed, WaitSummary, WaitSummaryQuery, WaitTotal};
use crate::analysis::graph::{Execution, PathId};
use crate::analysis::ledger::{Book, Run, keep_books};
use crate::model::{Pattern, Time, TimeRange, partition_near};
use crate::platform::memory::{Column, Weighed};
use crate::platform::peers::{Own, Peers};
use crate::store::Store;
use crate::{Progress, Result};

/// One thread waits, once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wait {
    pub range: TimeRange,
    /// When the two threads last synchronised, and when the cause came. Equal, if there is no cause.
    pub interval: TimeRange,
    pub cause: Option<u32>,
    pub path: PathId,
    pub pattern: Pattern,
    pub is_in_wrong_order: bool,
    /// Whether its cause follows from order and time, where the trace names none.
    pub is_inferred: bool,
    /// The short-term and long-term cost of each nanosecond that the cause worked longer.
    rates: [f32; 2],
    /// How much longer the cause worked, over all paths.
    delay: f32,
    // These three are shares of the wait.
    pub indirect: f32,
    propagating: f32,
    pub from_flushes: f32,
}

impl Wait {
    pub fn is_of(&self, pattern: Pattern) -> bool {
        self.pattern == pattern || (pattern == Pattern::LateSenderWrongOrder && self.is_in_wrong_order)
    }

    pub fn time_in(&self, range: TimeRange) -> f64 {
        self.range.intersect(range).duration() as f64
    }

    /// What the share of it that lies in `range` adds to each of the two costs, for each nanosecond of delay.
    pub fn rates_in(&self, range: TimeRange) -> [f64; 2] {
        self.rates.map(|rate| f64::from(rate) * self.time_in(range) / self.range.duration() as f64)
    }
}

/// The time that a collective takes after its last member has come and its first has left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Completion {
    range: TimeRange,
    path: PathId,
    pattern: Pattern,
}

/// What was found on one thread. Both lists are in order, and their ranges are apart.
#[derive(Default)]
pub(crate) struct ThreadWaits {
    pub waits: Column<Wait>,
    completions: Column<Completion>,
    /// For the waits whose cause is on another process: the wait's start, and each of its [delays](charges::delays).
    far_delays: Column<(Time, PathId, Time)>,
}

impl ThreadWaits {
    /// Those that reach into `range`.
    pub fn within(&self, range: TimeRange) -> &[Wait] {
        range.reaching(&self.waits, |wait| wait.range)
    }

    fn completions_within(&self, range: TimeRange) -> &[Completion] {
        range.reaching(&self.completions, |completion| completion.range)
    }

    /// The places of those that lie wholly in `interval`.
    fn places_in(&self, interval: TimeRange, hint: &mut usize) -> Range<usize> {
        let first = partition_near(&self.waits, hint, |wait| wait.range.start < interval.start);
        first..first + partition_near(&self.waits[first..], &mut 0, |wait| wait.range.end <= interval.end)
    }
}

/// This process's part of a whole run, analysed.
pub(crate) struct Analysed {
    pub execution: Execution,
    pub threads: Own<ThreadWaits>,
    /// Each thread's part of the ledger.
    pub books: Own<Book>,
    pub run: Run,
    /// When a receive ended before its send began, or a collective before a member that it needs came. In order.
    violations: Column<Time>,
    /// In order. Those of all processes have no gap between them.
    critical_path: Column<PathSegment>,
}

/// One query's handle on the analysed run, with the processes that have the other parts.
pub(crate) struct Analysis {
    pub peers: Peers,
    pub analysed: Arc<Analysed>,
}

impl Deref for Analysis {
    type Target = Analysed;

    fn deref(&self) -> &Analysed {
        &self.analysed
    }
}

impl Analysed {
    pub fn run(store: &Store, progress: &Progress) -> Result<Self> {
        let (peers, threads) = (&store.peers, store.peers.threads().len() as u64);
        progress.start(threads * (Execution::STEPS + 2));
        let mut execution = Execution::read(store, progress)?;
        let (mut found, violations) = detection::find(&store.outline, &execution);
        execution.threads.values_mut().par_iter_mut().zip(found.values()).for_each(|(thread, found)| {
            thread.activity.mark_waits(found.waits.iter().map(|wait| (wait.range, wait.path)));
        });
        progress.advance(threads);
        store.check_wanted()?;
        synchronisation::set_intervals(&execution, peers, &mut found);
        causes::charge(&execution, peers, &mut found);
        let critical_path = critical_path::find(&execution, peers, &found);
        let books = keep_books(store, &execution, &found)?;
        let run = Run::of(&store.outline, peers, &execution, &books);
        progress.advance(threads);
        Ok(Self { execution, threads: found, books, run, violations, critical_path })
    }
}

impl Analysis {
    /// This process's among the threads that [count](Run::threads).
    pub fn own_threads(&self) -> &[u32] {
        self.peers.own_among(&self.run.threads, |&thread| thread)
    }

    /// Those at the very end of `range` count too.
    pub fn count_violations(&self, range: TimeRange) -> u64 {
        let before = |time| self.violations.partition_point(|&it| it < time) as u64;
        self.peers.sum(before(range.end.saturating_add(1)).saturating_sub(before(range.start)))
    }
}

impl Weighed for Analysed {
    fn bytes(&self) -> usize {
        let of_thread = |it: &ThreadWaits| it.waits.weight() + it.completions.weight() + it.far_delays.weight();
        let threads = self.threads.values().iter().map(of_thread);
        self.execution.weight() + threads.chain(self.books.values().iter().map(Book::weight)).sum::<usize>()
    }
}
