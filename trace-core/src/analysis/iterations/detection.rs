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
use crate::store::Store;

/// The main loop of a run.
pub(crate) struct Loop {
    pub source: IterationSource,
    pub numbers: Vec<i64>,
    /// The mean over the tasks that have ranges of their own. In order and apart, as each task's are.
    pub ranges: Vec<TimeRange>,
    /// By task. One that does not go through the same iterations has none, and is measured in the common ones.
    own: Vec<Option<Vec<TimeRange>>>,
    clustering: Once<Clustering>,
}

impl Loop {
    /// Each task's ranges are as many as `numbers`.
    pub(super) fn new(source: IterationSource, numbers: Vec<i64>, own: Vec<Option<Vec<TimeRange>>>) -> Self {
        let (mut sums, mut tasks) = (vec![[0_i128; 2]; numbers.len()], 0);
        for ranges in own.iter().flatten() {
            tasks += 1;
            for ([start, end], range) in sums.iter_mut().zip(ranges) {
                *start += i128::from(range.start);
                *end += i128::from(range.end);
            }
        }
        let means = sums.into_iter().map(|sums| sums.map(|sum| (sum / i128::max(tasks, 1)) as i64));
        let ranges = means.map(|[start, end]| TimeRange::new(start, end)).collect();
        Self { source, numbers, ranges, own, clustering: Once::default() }
    }

    pub fn ranges_of(&self, task: u32) -> &[TimeRange] {
        self.own[task as usize].as_ref().unwrap_or(&self.ranges)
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
        self.clustering.get(|| Clustering::of(store, analysis, self))
    }
}

#[derive(Default)]
struct Detections {
    mark_types: Once<Vec<EventType>>,
    loops: Mutex<FxHashMap<IterationSource, Option<Arc<Loop>>>>,
}

pub fn mark_types(cx: &Cx) -> Result<Vec<EventType>> {
    let find = || marks::counting_types(&cx.for_shared_work().store);
    Ok(cx.engine.shared::<Detections>().mark_types.get(find)?.to_vec())
}

/// Without a source, it takes the best marks, or else the period.
pub(crate) fn detected_loop(cx: &Cx, source: Option<IterationSource>) -> Result<Option<Arc<Loop>>> {
    let source = match source {
        Some(source) => source,
        None => mark_types(cx)?.first().map_or(IterationSource::Period, |&it| IterationSource::Marks(it)),
    };
    let (store, analysis, detections) = (&cx.for_shared_work().store, cx.waits()?, cx.engine.shared::<Detections>());
    let mut loops = detections.loops.lock();
    if let Some(found) = loops.get(&source) {
        return Ok(found.clone());
    }
    let found = match source {
        IterationSource::Marks(event_type) => marks::find(store, &analysis.execution, event_type)?,
        IterationSource::Period => period::find(&store.outline.hierarchy, &analysis.execution),
    };
    Ok(loops.entry(source).or_insert(found.map(Arc::new)).clone())
}
