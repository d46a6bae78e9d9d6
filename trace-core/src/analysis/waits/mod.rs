//! Wait states, their causes and the critical path, by Scalasca's definitions. `docs/waits.md` gives them.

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

use std::ops::Range;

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
use crate::model::{Level, Pattern, Time, TimeRange, partition_near};
use crate::platform::memory::{Column, Weighed};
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

/// A whole run, analysed.
pub(crate) struct Analysis {
    pub execution: Execution,
    pub threads: Vec<ThreadWaits>,
    /// Each thread's part of the ledger.
    pub books: Vec<Book>,
    pub run: Run,
    /// When a receive ended before its send began, or a collective before a member that it needs came. In order.
    pub violations: Column<Time>,
    /// From its start, without a gap.
    pub critical_path: Column<PathSegment>,
}

impl Analysis {
    pub fn run(store: &Store, progress: &Progress) -> Result<Self> {
        let threads = u64::from(store.outline.hierarchy.rows(Level::Thread));
        progress.start(threads * (Execution::STEPS + 2));
        let mut execution = Execution::read(store, progress)?;
        let (mut found, violations) = detection::find(&store.outline, &execution);
        execution.threads.par_iter_mut().zip(&found).for_each(|(thread, found)| {
            thread.activity.mark_waits(found.waits.iter().map(|wait| (wait.range, wait.path)));
        });
        progress.advance(threads);
        store.check_wanted()?;
        synchronisation::set_intervals(&execution, &mut found);
        causes::charge(&execution, &mut found);
        let critical_path = critical_path::find(&execution, &found);
        let books = keep_books(store, &execution, &found)?;
        let analysis = Self { execution, threads: found, books, run: Run::default(), violations, critical_path };
        progress.advance(threads);
        Ok(Self { run: Run::of(&store.outline, &analysis), ..analysis })
    }
}

impl Weighed for Analysis {
    fn bytes(&self) -> usize {
        let of_thread = |found: &ThreadWaits| found.waits.weight() + found.completions.weight();
        self.execution.weight()
            + self.threads.iter().map(of_thread).chain(self.books.iter().map(Book::weight)).sum::<usize>()
    }
}
