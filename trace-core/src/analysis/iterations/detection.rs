//! The iterations of a whole run, found once for each source.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::clusters::Clustering;
use super::{IterationSource, marks, period};
use crate::Result;
use crate::analysis::waits::Analysis;
use crate::context::Cx;
use crate::model::{EventType, TimeRange};
use crate::platform::memory::Once;
use crate::platform::peers::{Own, Peers};
use crate::store::Store;

/// The main loop of a run.
pub(crate) struct Loop {
    pub source: IterationSource,
    pub numbers: Vec<i64>,
    /// The mean over the tasks that have ranges of their own. In order and apart, as each task's are.
    pub ranges: Vec<TimeRange>,
    /// For this process's tasks. One that does not go through the same iterations has none, and is measured in the common ones.
    own: Own<Option<Vec<TimeRange>>>,
    clustering: Once<Clustering>,
}

impl Loop {
    /// Each task's ranges are as many as `numbers`.
    pub(super) fn new(
        peers: &Peers,
        source: IterationSource,
        numbers: Vec<i64>,
        own: Own<Option<Vec<TimeRange>>>,
    ) -> Self {
        let (mut sums, mut tasks) = (vec![[0_i128; 2]; numbers.len()], 0);
        for ranges in own.values().iter().flatten() {
            tasks += 1;
            for ([start, end], range) in sums.iter_mut().zip(ranges) {
                *start += i128::from(range.start);
                *end += i128::from(range.end);
            }
        }
        let (sums, tasks) = (peers.sum_each(sums.into_flattened()), peers.sum(tasks));
        let means = sums.as_chunks::<2>().0.iter().map(|sums| sums.map(|sum| (sum / i128::max(tasks, 1)) as i64));
        let ranges = means.map(|[start, end]| TimeRange::new(start, end)).collect();
        Self { source, numbers, ranges, own, clustering: Once::default() }
    }

    pub fn ranges_of(&self, task: u32) -> &[TimeRange] {
        self.own[task].as_ref().unwrap_or(&self.ranges)
    }

    /// The places of those whose middle is in `range`. Deep in a zoom, that of the one around it.
    pub fn within(&self, range: TimeRange) -> Range<usize> {
        let before = |time| self.ranges.partition_point(|it| it.start + it.duration() / 2 < time);
        let places = before(range.start)..before(range.end.max(range.start));
        if !places.is_empty() {
            return places;
        }
        let next = self.ranges.partition_point(|it| it.end <= range.start);
        next..next + usize::from(self.ranges.get(next).is_some_and(|it| it.start < range.end))
    }

    pub(super) fn clustering(&self, store: &Store, analysis: &Analysis) -> Result<Arc<Clustering>> {
        self.clustering.get(&store.peers, || Clustering::of(store, analysis, self))
    }
}

type Found = Once<Option<Arc<Loop>>>;

#[derive(Default)]
struct Detections {
    mark_types: Once<Vec<EventType>>,
    loops: Mutex<FxHashMap<IterationSource, Arc<Found>>>,
}

pub fn mark_types(cx: &Cx) -> Result<Vec<EventType>> {
    let find = || marks::counting_types(&cx.for_shared_work().store);
    Ok(cx.engine.shared::<Detections>().mark_types.get(cx.peers(), find)?.to_vec())
}

/// Without a source, it takes the best marks, or else the period.
pub(crate) fn detected_loop(cx: &Cx, source: Option<IterationSource>) -> Result<Option<Arc<Loop>>> {
    let source = match source {
        Some(source) => source,
        None => mark_types(cx)?.first().map_or(IterationSource::Period, |&it| IterationSource::Marks(it)),
    };
    let (store, analysis, detections) = (&cx.for_shared_work().store, cx.waits()?, cx.engine.shared::<Detections>());
    let once = Arc::clone(detections.loops.lock().entry(source).or_default());
    let find = || {
        let found = match source {
            IterationSource::Marks(event_type) => marks::find(store, &analysis.execution, event_type)?,
            IterationSource::Period => period::find(&store.outline.hierarchy, &store.peers, &analysis.execution),
        };
        Ok(found.map(Arc::new))
    };
    Ok(Option::clone(&*once.get(cx.peers(), find)?))
}
