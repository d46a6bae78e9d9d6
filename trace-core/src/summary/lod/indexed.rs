//! A signal that has been evaluated and given its pyramids.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::pyramid::{Extremes, Piece, SumLevel, cover, extremes_pyramid, sum_pyramid};
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::TimeRange;
use crate::platform::memory::{Column, Weighed};
use crate::platform::peers::{Own, Peers, Share};
use crate::summary::signal::{Evaluator, Namer, Signal, Steps};

/// The values with the most time keep a category of their own; any beyond these share one.
const MOST_CATEGORIES: usize = 1024;

/// The planes of a signal that is read as a quantity.
pub const NONZERO_TIME: u16 = 0;
pub const VALUE_TIMES_TIME: u16 = 1;

/// Asks for the values that a signal takes. The answer is in the order of the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CategoriesQuery(pub Signal);

impl Answerable for CategoriesQuery {
    type Answer = Vec<Category>;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.0.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        cx.categories(&self.0)
    }
}

/// Asks how many rows a signal has, which for a call stack is known only once it is evaluated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowCountQuery(pub Signal);

impl Answerable for RowCountQuery {
    type Answer = u32;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.0.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(cx.signal(&self.0, Reading::Categories)?.share.rows())
    }
}

/// Asks, for each row of a signal, whether it is ever anything but 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedRowsQuery(pub Signal);

impl Answerable for UsedRowsQuery {
    type Answer = Vec<bool>;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.0.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let signal = cx.signal(&self.0, Reading::Categories)?;
        let used = signal.rows.values().iter().map(|row| row.steps.values.iter().any(|&value| value != 0.0));
        Ok(cx.peers().collect(used.collect()))
    }
}

/// One value of a signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category {
    /// `None` for the category that holds all the rare values of a signal with more than 1,024.
    pub value: Option<f64>,
    pub name: String,
    /// Its place among all by their time in the whole run, from 0 for the one with the most.
    pub rank: u16,
}

/// How a signal's values are summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reading {
    /// As names: time is summed for each value.
    Categories,
    /// As amounts: they have a mean, a least and a most.
    Quantity,
    /// Not at all: only the steps are needed.
    Steps,
}

pub(crate) struct Indexed {
    pub rows: Own<IndexedRow>,
    /// Which process has which rows.
    pub share: Share,
    /// Empty for a quantity.
    pub categories: Vec<Category>,
    pub reading: Reading,
}

/// A quantity of which each process has all rows, for one stretch of time.
pub(super) struct Stretch {
    pub range: TimeRange,
    pub signal: Indexed,
}

impl Stretch {
    pub fn build(cx: &Cx, signal: &Signal, tasks: &Signal) -> Result<Self> {
        let (range, rows) = Evaluator::evaluate_stretch(cx, signal, tasks)?;
        Ok(Self { range, signal: Indexed::of_rows(&Peers::default(), rows, Reading::Quantity, |_| String::new()) })
    }
}

impl Weighed for Stretch {
    fn bytes(&self) -> usize {
        self.signal.bytes()
    }
}

pub(crate) struct IndexedRow {
    pub steps: Steps,
    /// Each step's place in [`Indexed::categories`]. Empty for a quantity.
    pub categories: Column<u16>,
    pub(super) sums: Vec<SumLevel>,
    extremes: Vec<Column<Extremes>>,
}

impl Indexed {
    pub fn build(cx: &Cx, signal: &Signal, reading: Reading) -> Result<Self> {
        let (store, rows) = (&cx.store, Evaluator::evaluate(cx, signal)?);
        let namer = Namer::new(&store.outline, signal);
        Ok(Self::of_rows(cx.peers(), rows, reading, |value| namer.name(value)))
    }

    pub(super) fn of_rows(peers: &Peers, mut rows: Vec<Steps>, reading: Reading, name: impl Fn(f64) -> String) -> Self {
        // Infinities and NaNs would spoil every sum that they touch. Adding 0 turns -0 into 0.
        let tame = |value: &mut f64| *value = if value.is_finite() { *value + 0.0 } else { 0.0 };
        rows.par_iter_mut().for_each(|steps| steps.values.iter_mut().for_each(tame));
        let (values, has_others) =
            if reading == Reading::Categories { commonest_values(peers, &rows) } else { Default::default() };
        let mut categories: Vec<_> =
            values.iter().map(|&(value, rank)| Category { value: Some(value), name: name(value), rank }).collect();
        categories.extend(has_others.then(|| Category {
            value: None,
            name: "Other values".to_owned(),
            rank: u16::MAX,
        }));
        let share = Share::of_counts(peers.gather(vec![rows.len() as u32]));
        let rows = Own::new(share.of(peers.own()).start, Self::rows_of(rows, reading, &categories));
        Self { rows, share, categories, reading }
    }

    /// A copy of the first process's steps on every process.
    pub fn everywhere(&self, peers: &Peers) -> Self {
        let rows = peers.from(Peers::FIRST, || Vec::from_iter(self.rows.values().iter().map(|row| row.steps.clone())));
        let rows = Own::new(0, rows.into_iter().map(IndexedRow::of_steps).collect());
        Self { rows, share: self.share.clone(), categories: Vec::new(), reading: Reading::Steps }
    }

    pub(super) fn rows_of(rows: Vec<Steps>, reading: Reading, categories: &[Category]) -> Vec<IndexedRow> {
        let places: FxHashMap<u64, u16> = categories.iter().filter_map(|it| it.value).map(key).zip(0..).collect();
        let index = |mut steps: Steps| {
            steps.settle();
            match reading {
                Reading::Categories => IndexedRow::of_categories(steps, &places),
                Reading::Quantity => IndexedRow::of_quantity(steps),
                Reading::Steps => IndexedRow::of_steps(steps),
            }
        };
        rows.into_par_iter().map(index).collect()
    }

    pub fn planes(&self) -> usize {
        match self.reading {
            Reading::Categories => self.categories.len(),
            Reading::Quantity | Reading::Steps => 2,
        }
    }

    /// Those of `rows` that this process has.
    pub fn select<'a>(&'a self, rows: &'a [u32]) -> impl Iterator<Item = &'a IndexedRow> {
        rows.iter().filter_map(|&row| self.rows.get(row))
    }
}

impl Weighed for Indexed {
    fn bytes(&self) -> usize {
        let row_bytes = |row: &IndexedRow| {
            let pyramids = row.sums.iter().map(SumLevel::weight).chain(row.extremes.iter().map(Column::weight));
            let steps = row.steps.times.weight() + row.steps.values.weight() + row.categories.weight();
            size_of::<IndexedRow>() + steps + pyramids.sum::<usize>()
        };
        self.rows.values().iter().map(row_bytes).sum()
    }
}

impl IndexedRow {
    fn of_steps(steps: Steps) -> Self {
        Self { steps, categories: Column::default(), sums: Vec::new(), extremes: Vec::new() }
    }

    fn of_categories(steps: Steps, places: &FxHashMap<u64, u16>) -> Self {
        let other = places.len() as u16;
        let categories: Column<u16> =
            steps.values.iter().map(|value| places.get(&key(*value)).copied().unwrap_or(other)).collect();
        let amounts = |run: Range<usize>| run.map(|step| (categories[step], steps.range(step).duration() as f64));
        let sums = sum_pyramid(&steps, places.len() + 1, amounts);
        Self { steps, categories: categories.settled(), sums, extremes: Vec::new() }
    }

    fn of_quantity(steps: Steps) -> Self {
        let amounts = |run: Range<usize>| {
            run.filter(|&step| steps.values[step] != 0.0).flat_map(|step| {
                let duration = steps.range(step).duration() as f64;
                [(NONZERO_TIME, duration), (VALUE_TIMES_TIME, steps.values[step] * duration)]
            })
        };
        Self {
            sums: sum_pyramid(&steps, 2, amounts),
            extremes: extremes_pyramid(&steps),
            categories: Column::default(),
            steps,
        }
    }

    /// Adds each category's exact time in `range`, in time logarithmic in the number of steps. A quantity adds none.
    pub(super) fn add_totals(&self, range: TimeRange, totals: &mut [f64]) {
        let steps = if self.categories.is_empty() { 0..0 } else { self.steps.within(range) };
        let mut add = |piece: Piece| match piece {
            Piece::Steps(run) => run.for_each(|step| {
                totals[usize::from(self.categories[step])] += self.steps.range(step).intersect(range).duration() as f64
            }),
            Piece::Nodes { level, nodes } => {
                self.sums[level].entries(nodes).for_each(|(plane, sum)| totals[usize::from(plane)] += sum)
            }
        };
        self.cover_with_ends_apart(steps, &mut add);
    }

    /// Like [`cover`], but the first and the last step are in no node, since they may reach out of a range.
    #[inline]
    pub(super) fn cover_with_ends_apart(&self, steps: Range<usize>, mut visit: impl FnMut(Piece)) {
        if steps.len() < 3 {
            return visit(Piece::Steps(steps));
        }
        [steps.start, steps.end - 1].into_iter().for_each(|step| visit(Piece::Steps(step..step + 1)));
        cover(steps.start + 1..steps.end - 1, self.sums.len(), visit);
    }

    /// Equals [`Extremes::of_steps`] on the steps within `range`, in time logarithmic in their number.
    pub(super) fn extremes(&self, range: TimeRange) -> Extremes {
        let mut all = Extremes::NONE;
        cover(self.steps.within(range), self.extremes.len(), |piece| {
            let part = match piece {
                Piece::Steps(run) => Extremes::of_steps(&self.steps, run),
                Piece::Nodes { level, nodes } => Extremes::union(self.extremes[level][nodes].iter().copied()),
            };
            all = Extremes::union([all, part]);
        });
        all
    }
}

/// Small whole numbers differ only in an `f64`'s top bits, which the hash mixes least.
fn key(value: f64) -> u64 {
    value.to_bits().swap_bytes()
}

/// By the [`key`] of a value.
type Times = FxHashMap<u64, f64>;

/// In ascending order, each with its rank, and whether any were left out.
fn commonest_values(peers: &Peers, rows: &[Steps]) -> (Vec<(f64, u16)>, bool) {
    let add_row = |mut times: Times, steps: &Steps| {
        for step in 0..steps.len() {
            *times.entry(key(steps.values[step])).or_default() += steps.range(step).duration() as f64;
        }
        times
    };
    let join = |mut all: Times, more: Times| {
        more.into_iter().for_each(|(key, time)| *all.entry(key).or_default() += time);
        all
    };
    let times = rows.par_iter().fold(Times::default, add_row).reduce(Times::default, join);
    let times = peers.reduce_to_first(times, join).unwrap_or_default();
    peers.from(Peers::FIRST, || ranked(times))
}

fn ranked(times: Times) -> (Vec<(f64, u16)>, bool) {
    let mut by_time: Vec<(f64, f64)> =
        times.into_iter().map(|(key, time)| (f64::from_bits(key.swap_bytes()), time)).collect();
    by_time.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.total_cmp(&other.0)));
    let mut values: Vec<(f64, u16)> = by_time.iter().take(MOST_CATEGORIES).map(|(value, _)| *value).zip(0..).collect();
    values.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    (values, by_time.len() > MOST_CATEGORIES)
}
