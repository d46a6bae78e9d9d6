//! When the tracer wrote its buffers out.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{ConstructKind, TimeRange, Wanted};
use crate::platform::memory::Once;
use crate::store::Store;

const MOST_FLUSHES: usize = 5_000;

/// Asks for the trace-buffer flushes that reach into a range. Of more than 5,000, it gives the longest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlushesQuery(pub TimeRange);

impl Answerable for FlushesQuery {
    type Answer = Vec<Flush>;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(flushes(&cx.flushes()?, self.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flush {
    pub thread: u32,
    pub range: TimeRange,
}

impl Cx<'_> {
    /// The longest first.
    pub(crate) fn flushes(&self) -> Result<Arc<Vec<Flush>>> {
        self.engine.shared::<Once<Vec<Flush>>>().get(self.peers(), || all_flushes(&self.for_shared_work().store))
    }
}

fn all_flushes(store: &Store) -> Result<Vec<Flush>> {
    let of_run = |threads: Range<u32>| {
        let mut flushes = Vec::new();
        store.for_each_log(threads, Wanted::Flushes, TimeRange::ALL, |thread, log| {
            flushes.extend(log.ranges_of(ConstructKind::Flush).map(|range| Flush { thread, range }));
        })?;
        Ok(flushes)
    };
    let mut flushes = store.gather_runs(of_run)?.concat();
    flushes.sort_by_key(|flush| -flush.range.duration());
    Ok(flushes)
}

fn flushes(all: &[Flush], range: TimeRange) -> Vec<Flush> {
    all.iter().filter(|it| range.touches(it.range.start, it.range.end)).take(MOST_FLUSHES).copied().collect()
}
