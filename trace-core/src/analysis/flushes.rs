//! When the tracer wrote its buffers out.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::memory::Column;
use crate::model::{TimeRange, extrae};
use crate::store::Store;

const MOST_FLUSHES: usize = 5_000;

/// Asks for the trace-buffer flushes that reach into a range. Of more than 5,000, it gives the longest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlushesQuery(pub TimeRange);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flush {
    pub thread: u32,
    pub range: TimeRange,
}

/// The longest first.
pub(crate) fn all_flushes(store: &Store) -> Result<Vec<Flush>> {
    let of_run = |threads: Range<u32>| {
        let rows = store.events(threads.clone(), &[extrae::FLUSH], TimeRange::ALL)?;
        let of_thread = |(events, thread): (&Column<_>, u32)| {
            extrae::flushes(events).into_iter().map(move |range| Flush { thread, range })
        };
        Ok(rows.iter().zip(threads).flat_map(of_thread).collect())
    };
    let mut flushes = store.thread_runs().map(of_run).collect::<Result<Vec<Vec<Flush>>>>()?.concat();
    flushes.sort_by_key(|flush| -flush.range.duration());
    Ok(flushes)
}

pub(crate) fn flushes(all: &[Flush], range: TimeRange) -> Vec<Flush> {
    all.iter().filter(|it| range.touches(it.range.start, it.range.end)).take(MOST_FLUSHES).copied().collect()
}
