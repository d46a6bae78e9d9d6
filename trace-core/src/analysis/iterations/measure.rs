//! Measures a metric for each rank in each iteration.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{IterationMap, IterationMetric, Loop};
use crate::Result;
use crate::analysis::graph::{Frame, Paths};
use crate::analysis::waits::{Analysis, portions};
use crate::model::{Hierarchy, Level, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Own;
use crate::store::Store;

/// An iteration's values over the ranks.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spread {
    pub mean: f64,
    pub least: f64,
    pub most: f64,
}

impl Spread {
    const EMPTY: Self = Self { mean: 0.0, least: f64::INFINITY, most: 0.0 };

    fn add(&mut self, more: Self) {
        *self = Self { mean: self.mean + more.mean, least: self.least.min(more.least), most: self.most.max(more.most) };
    }
}

pub struct Measure<'a> {
    hierarchy: &'a Hierarchy,
    analysis: &'a Analysis,
    found: &'a Loop,
    metric: IterationMetric,
    places: Range<usize>,
    /// For a metric that cannot be read off a rank's own threads: by thread, amounts that are spread over times.
    portions: Own<Column<(TimeRange, f64)>>,
    /// By call path.
    is_useful: Vec<bool>,
}

impl<'a> Measure<'a> {
    pub fn new(
        store: &'a Store,
        analysis: &'a Analysis,
        found: &'a Loop,
        metric: IterationMetric,
        places: Range<usize>,
    ) -> Result<Self> {
        let (hierarchy, paths) = (&store.outline.hierarchy, &analysis.execution.paths);
        let peers = &analysis.peers;
        let own =
            peers.tasks().filter_map(|task| span(&found.ranges_of(task)[places.clone()])).reduce(TimeRange::union);
        let span = peers.reduce_some(own, TimeRange::union).unwrap_or_default();
        let portions = match metric {
            IterationMetric::Wait(metric) => {
                let (mut all, mut outbox) = (peers.for_threads(|_| Column::default()), peers.outbox());
                portions(analysis, metric, span, |thread, range, amount| match all.get_mut(thread) {
                    Some(own) if amount > 0.0 => own.push((range, amount)),
                    None if amount > 0.0 => outbox.add(peers.owner(thread), (thread, range, amount)),
                    _ => {}
                });
                peers
                    .exchange(outbox)
                    .into_iter()
                    .for_each(|(thread, range, amount)| all[thread].push((range, amount)));
                all
            }
            IterationMetric::Messages => sent(store, span, |_| 1.0)?,
            IterationMetric::Bytes => sent(store, span, |bytes| bytes.max(0) as f64)?,
            IterationMetric::Duration | IterationMetric::Useful | IterationMetric::Mpi => Own::default(),
        };
        let is_other =
            |path| matches!(path, Paths::NOTHING | Paths::FLUSH) || matches!(paths.frame(path), Frame::Call(_));
        let is_useful = paths.beneath(is_other).into_iter().map(|is_other| !is_other).collect();
        Ok(Self { hierarchy, analysis, found, metric, places, portions, is_useful })
    }

    /// One value for each iteration.
    pub fn of_task(&self, task: u32) -> Vec<f64> {
        let ranges = &self.found.ranges_of(task)[self.places.clone()];
        if self.metric == IterationMetric::Duration {
            return ranges.iter().map(|range| range.duration() as f64).collect();
        }
        let span = span(ranges).unwrap_or_default();
        let mut sums = Sums { ranges, values: vec![0.0; ranges.len()], next: 0 };
        for number in self.hierarchy.children(Level::Task, task) {
            let thread = &self.analysis.execution.threads[number];
            match self.metric {
                IterationMetric::Useful => {
                    let steps = thread.activity.steps(span);
                    let useful = steps.filter(|&(_, path, waits)| !waits && self.is_useful[path as usize]);
                    useful.for_each(|(part, ..)| sums.add(part, 1.0));
                }
                IterationMetric::Mpi => {
                    let ops = thread.ops[thread.ops.partition_point(|op| op.leave <= span.start)..].iter();
                    let calls = ops.take_while(|op| op.enter < span.end).filter(|op| op.kind.is_mpi());
                    calls.for_each(|op| sums.add(op.range(), 1.0));
                }
                _ => self.portions[number].iter().for_each(|&(it, amount)| sums.add(it, amount / it.duration() as f64)),
            }
        }
        sums.values
    }

    pub fn summarise(&self) -> (Vec<Spread>, IterationMap) {
        let (tasks, count) = (self.hierarchy.rows(Level::Task) as usize, self.places.len());
        let peers = &self.analysis.peers;
        let tasks_per_row = tasks.div_ceil(IterationMap::MOST_ROWS).max(1);
        let iterations_per_column = count.div_ceil(IterationMap::MOST_COLUMNS).max(1);
        let columns = count.div_ceil(iterations_per_column);
        let mut cells = vec![0.0; tasks.div_ceil(tasks_per_row) * columns];
        let add_row = |mut spreads: Vec<Spread>, (row, cells): (usize, &mut [f32])| {
            let members = row * tasks_per_row..tasks.min((row + 1) * tasks_per_row);
            let own = members.clone().map(|task| task as u32).filter(|task| peers.tasks().contains(task));
            for values in own.map(|task| self.of_task(task)) {
                for (cell, values) in cells.iter_mut().zip(values.chunks(iterations_per_column)) {
                    *cell += (values.iter().sum::<f64>() / (values.len() * members.len()) as f64) as f32;
                }
                let single = |value: f64| Spread { mean: value, least: value, most: value };
                spreads.iter_mut().zip(values).for_each(|(spread, value)| spread.add(single(value)));
            }
            spreads
        };
        let empty = || vec![Spread::EMPTY; count];
        let rows = cells.par_chunks_mut(columns.max(1)).enumerate();
        let join = |mut spreads: Vec<Spread>, more: Vec<Spread>| {
            spreads.iter_mut().zip(more).for_each(|(spread, more)| spread.add(more));
            spreads
        };
        let mut spreads = peers.reduce(rows.fold(empty, add_row).reduce(empty, join), join);
        let cells = peers.sum_each(cells);
        spreads.iter_mut().for_each(|spread| spread.mean /= tasks as f64);
        (spreads, IterationMap { tasks_per_row, iterations_per_column, columns, cells })
    }
}

fn span(ranges: &[TimeRange]) -> Option<TimeRange> {
    Some(TimeRange::new(ranges.first()?.start, ranges.last()?.end))
}

/// By thread, the `amount` of each message's size, in the nanosecond in which it is sent.
fn sent(store: &Store, span: TimeRange, amount: fn(i64) -> f64) -> Result<Own<Column<(TimeRange, f64)>>> {
    let read_run = |run: Range<u32>| {
        let mut threads = vec![Column::default(); run.len()];
        store.for_each_send(run.clone(), span, |message| {
            let instant = TimeRange::new(message.logical_send, message.logical_send + 1);
            threads[(message.sender - run.start) as usize].push((instant, amount(message.bytes)));
        })?;
        Ok(threads)
    };
    store.for_own_threads(read_run)
}

struct Sums<'a> {
    ranges: &'a [TimeRange],
    values: Vec<f64>,
    /// Where the last part began. Parts mostly come in order, which saves the search.
    next: usize,
}

impl Sums<'_> {
    /// Adds `rate` for each nanosecond that `part` has in each iteration.
    fn add(&mut self, part: TimeRange, rate: f64) {
        if !self.ranges.get(self.next).is_some_and(|range| range.contains(part.start)) {
            self.next = self.ranges.partition_point(|range| range.end <= part.start);
        }
        let later = self.ranges[self.next..].iter().zip(&mut self.values[self.next..]);
        for (range, value) in later.take_while(|(range, _)| range.start < part.end) {
            *value += rate * range.intersect(part).duration() as f64;
        }
    }
}
