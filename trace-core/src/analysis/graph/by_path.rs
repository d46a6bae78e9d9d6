//! A thread's work on each single path, for one that has so many paths that it is too slow to list them for each wait.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::PathId;
use crate::model::Time;
use crate::platform::memory::Column;

pub struct ByPath {
    /// Where each path's steps are in `sums`.
    places: FxHashMap<PathId, Range<usize>>,
    /// Each step's number, and the work on its path up to its end.
    sums: Column<(u32, Time)>,
    /// The work on all paths before each step.
    totals: Column<Time>,
}

impl ByPath {
    /// `steps` gives each step's length, and its path if that is work.
    pub fn new(steps: impl Iterator<Item = (Time, Option<PathId>)>) -> Self {
        let (mut worked, mut totals): (Column<(PathId, u32, Time)>, Column<Time>) = (Column::default(), [0].into());
        for ((length, path), step) in steps.zip(0..) {
            worked.extend(path.map(|path| (path, step, length)));
            let total = totals[step as usize] + path.map_or(0, |_| length);
            totals.push(total);
        }
        worked.sort_unstable();
        let (mut places, mut sums) = (FxHashMap::default(), Column::with_capacity(worked.len()));
        for own in worked.chunk_by(|one, next| one.0 == next.0) {
            places.insert(own[0].0, sums.len()..sums.len() + own.len());
            sums.extend(own.iter().scan(0, |sum, &(_, step, length)| {
                *sum += length;
                Some((step, *sum))
            }));
        }
        Self { places, sums: sums.settled(), totals: totals.settled() }
    }

    /// The work on a path, or on all, in the steps before this one.
    pub fn before(&self, path: Option<PathId>, step: usize) -> Time {
        let Some(path) = path else { return self.totals[step] };
        let own = self.places.get(&path).map_or(&[][..], |places| &self.sums[places.clone()]);
        own[..own.partition_point(|it| (it.0 as usize) < step)].last().map_or(0, |it| it.1)
    }

    pub fn weight(&self) -> usize {
        self.sums.weight() + self.totals.weight()
    }
}
