//! One row's step function.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::{Time, TimeRange};
use crate::platform::memory::Column;

/// Step `i` has `values[i]` from `times[i]` to `times[i + 1]`. The steps cover the whole trace without gaps.
/// A step can last no time: each record makes one, so that counts and running sums see every record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steps {
    pub times: Column<Time>,
    pub values: Column<f64>,
}

impl Steps {
    pub fn with_capacity(steps: usize) -> Self {
        Self { times: Column::with_capacity(steps + 1), values: Column::with_capacity(steps) }
    }

    /// The first step, 0 until the first record, with room for `more`.
    pub fn starting_at_zero(more: usize) -> Self {
        let mut steps = Self::with_capacity(more + 1);
        steps.push(0, 0.0);
        steps
    }

    pub fn constant(value: f64, end: Time) -> Self {
        Self { times: [0, end].into(), values: [value].into() }
    }

    #[inline]
    pub fn push(&mut self, start: Time, value: f64) {
        self.times.push(start);
        self.values.push(value);
    }

    /// Ends the last step.
    pub fn finish(mut self, end: Time) -> Self {
        self.times.push(end);
        self
    }

    /// For a row that is kept while others are made.
    pub fn settle(&mut self) {
        self.times.settle();
        self.values.settle();
    }

    /// Keeps the first step, and those for which `keep` holds, given the value of the last step kept and the
    /// step's own range and value. The time of any other goes to the step before it.
    pub fn retain(&mut self, keep: impl Fn(f64, TimeRange, f64) -> bool) {
        let mut kept = 1;
        for step in 1..self.len() {
            if keep(self.values[kept - 1], self.range(step), self.values[step]) {
                (self.times[kept], self.values[kept]) = (self.times[step], self.values[step]);
                kept += 1;
            }
        }
        self.times[kept] = self.times[self.len()];
        self.times.truncate(kept + 1);
        self.values.truncate(kept);
    }

    /// Paraver starts each thread at the step that is in force just after time 0.
    pub fn drop_instants_at_start(&mut self) {
        let instants = self.at(0);
        self.times.drain(..instants);
        self.values.drain(..instants);
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn range(&self, step: usize) -> TimeRange {
        TimeRange::new(self.times[step], self.times[step + 1])
    }

    /// The step that holds `time`; before or after the trace, the first or the last.
    pub fn at(&self, time: Time) -> usize {
        self.times[1..self.len()].partition_point(|&start| start <= time)
    }

    /// The steps that have some of their time in `range`, and those without duration that lie in it.
    pub fn within(&self, range: TimeRange) -> Range<usize> {
        let starts = &self.times[..self.len()];
        let first_to_start = starts.partition_point(|&start| start < range.start);
        let straddles = first_to_start > 0 && self.times[first_to_start] > range.start;
        let first = first_to_start - usize::from(straddles);
        first..starts.partition_point(|&start| start < range.end).max(first)
    }
}
