//! Sums rows into columns.

use std::ops::Range;

use super::indexed::{Indexed, IndexedRow, NONZERO_TIME, Reading, VALUE_TIMES_TIME};
use super::pyramid::{FAN_OUT, LEAF_STEPS, Piece, WORTH_A_LOOKUP, cover};
use crate::model::{Columns, TimeRange};
use crate::platform::simd::widest;

/// For each plane and column, a sum over some rows. A signal that is read as categories has a plane for each,
/// which sums its time. A quantity has two planes, from which its mean follows.
///
/// The sums equal those of a scan that cuts every step at every column's edge. The cost for one row is constant
/// for each step that crosses an edge, and logarithmic for each column's other steps.
pub struct Canvas<'a> {
    signal: &'a Indexed,
    columns: &'a Columns,
    /// Where each plane starts in the two buffers. Planes get room when they are first used.
    offsets: Vec<usize>,
    used: Vec<u16>,
    cells: Vec<Cell>,
    sums: Vec<f64>,
}

/// What the steps have left in one column of one plane. It is all zero between bands.
#[derive(Clone, Copy, Default)]
struct Cell {
    amount: f64,
    /// A step that covers many columns only notes its rate, and takes it back. A change holds from the next column.
    rate_change: f64,
}

impl Cell {
    #[inline]
    fn add(&mut self, amount: f64, rate_change: f64) {
        *self = Self { amount: self.amount + amount, rate_change: self.rate_change + rate_change };
    }
}

const UNUSED: usize = usize::MAX;

/// Up to so many steps for each column, visiting them all without a branch is quicker than asking of each
/// whether it crosses an edge.
const MOST_STEPS_TO_SCAN: usize = 6;

/// From so many steps for each column, most of the pyramid's lowest nodes last half a column or less.
pub const LEAST_STEPS_FOR_NODES: usize = 2 * LEAF_STEPS;

impl<'a> Canvas<'a> {
    pub fn new(signal: &'a Indexed, columns: &'a Columns) -> Self {
        let offsets = vec![UNUSED; signal.planes()];
        Self { signal, columns, offsets, used: Vec::new(), cells: Vec::new(), sums: Vec::new() }
    }

    /// Replaces the sums by those of `rows`.
    pub fn sum(&mut self, rows: &[u32]) {
        self.sum_rows(rows, usize::MAX);
    }

    /// Like [`Self::sum`], for a picture. Steps that together last half a column or less, and lie across an edge, count
    /// as evenly mixed. That puts at most an eighth of a column's time on the wrong side of each edge.
    pub fn sum_roughly(&mut self, rows: &[u32]) {
        self.sum_rows(rows, LEAST_STEPS_FOR_NODES * self.columns.len());
    }

    /// Replaces the sums by amounts on planes, each spread evenly over a stretch of half a column or less.
    pub fn sum_stretches(&mut self, amounts: impl Iterator<Item = (TimeRange, u16, f64)>) {
        self.forget_planes();
        amounts.for_each(|(range, plane, amount)| {
            self.spread(range, self.columns.holding(range.start), [(plane, amount)])
        });
        self.drain();
    }

    fn sum_rows(&mut self, rows: &[u32], rough_from_steps: usize) {
        self.forget_planes();
        for row in self.signal.select(rows) {
            let steps = row.steps.within(self.columns.range());
            let of_category = |step: usize| [(row.categories[step], 1.0)];
            let of_quantity = |step: usize| {
                [(NONZERO_TIME, f64::from(row.steps.values[step] != 0.0)), (VALUE_TIMES_TIME, row.steps.values[step])]
            };
            match (self.signal.reading == Reading::Categories, steps.len() >= rough_from_steps) {
                (true, true) => self.add_roughly(row, steps, &of_category),
                (true, _) if steps.len() <= MOST_STEPS_TO_SCAN * self.columns.len() => self.scan_row(row, steps),
                (true, _) => self.add_row(row, of_category),
                (false, true) => self.add_roughly(row, steps, &of_quantity),
                (false, _) => self.add_row(row, of_quantity),
            }
        }
        self.drain();
    }

    fn forget_planes(&mut self) {
        for plane in self.used.drain(..) {
            self.offsets[usize::from(plane)] = UNUSED;
        }
    }

    /// Turns the cells into sums.
    fn drain(&mut self) {
        let width = self.columns.len();
        for (sums, cells) in
            self.sums.chunks_exact_mut(width).zip(self.cells.chunks_exact_mut(width)).take(self.used.len())
        {
            widest(
                #[inline(always)]
                || drain_into(sums, cells, &self.columns.widths),
            );
        }
        self.used.sort_unstable();
    }

    /// The planes that the rows touched, in order, with a sum for each column.
    pub fn planes(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.used.iter().filter_map(|&plane| Some((usize::from(plane), self.plane(plane.into())?)))
    }

    pub fn plane(&self, plane: usize) -> Option<&[f64]> {
        self.sums.get(*self.offsets.get(plane)?..)?.get(..self.columns.len())
    }

    /// Adds to a plane the sums of other rows.
    pub fn add_plane(&mut self, plane: u16, more: &[f64]) {
        let (is_new, offset) = (self.offsets[usize::from(plane)] == UNUSED, self.offset(plane));
        self.sums[offset..]
            .iter_mut()
            .zip(more)
            .for_each(|(sum, more)| *sum = if is_new { *more } else { *sum + more });
        self.used.sort_unstable();
    }

    pub fn change_planes(&mut self, mut change: impl FnMut(usize, &mut [f64])) {
        for plane in self.used.iter().map(|&plane| usize::from(plane)) {
            change(plane, &mut self.sums[self.offsets[plane]..][..self.columns.len()]);
        }
    }

    /// Each step adds all the time from its start on, and takes back that from its end on. Whole nanoseconds cancel
    /// exactly, which a quantity's amounts would not.
    fn scan_row(&mut self, row: &IndexedRow, steps: Range<usize>) {
        let (columns, range) = (self.columns, self.columns.range());
        let (categories, times) = (&row.categories[steps.clone()], &row.steps.times[steps.start..=steps.end]);
        // The column of a time, and how much of the column is left then.
        let place = |time: i64| {
            let time = time.clamp(range.start, range.end);
            let column = columns.holding(time.min(range.end - 1));
            (column, (columns.edges[column + 1] - time) as f64)
        };
        let mut start = place(times[0]);
        for (&category, &time) in categories.iter().zip(&times[1..]) {
            let (offset, end) = (self.offset(category), place(time));
            self.cells[offset + start.0].add(start.1, 1.0);
            self.cells[offset + end.0].add(-end.1, -1.0);
            start = end;
        }
    }

    /// `rates` gives what a step adds to which planes in each nanosecond.
    #[inline]
    fn add_row<const N: usize>(&mut self, row: &IndexedRow, rates: impl Fn(usize) -> [(u16, f64); N]) {
        let (columns, times) = (self.columns, &row.steps.times[..]);
        let edges = &columns.edges[..];
        let end = columns.range().end.min(times[times.len() - 1]);
        // Lined up with another run, a picture can start before the trace does.
        let mut time = edges[0].max(0);
        let mut step = row.steps.at(time);
        let mut column = if time < end { columns.holding(time) } else { 0 };
        while time < end {
            let column_end = edges[column + 1];
            let step_end = times[step + 1].min(end);
            if step_end < column_end {
                for (plane, rate) in rates(step) {
                    self.add(plane, column, rate * (step_end - time) as f64);
                }
                step += 1;
                if times.get(step + WORTH_A_LOOKUP).is_some_and(|&later| later < column_end) {
                    let whole = steps_ending_before(&times[step + 1..], column_end);
                    cover(step..step + whole, row.sums.len(), |piece| match piece {
                        Piece::Steps(run) => run.for_each(|step| {
                            for (plane, rate) in rates(step) {
                                self.add(plane, column, rate * (times[step + 1] - times[step]) as f64);
                            }
                        }),
                        Piece::Nodes { level, nodes } => {
                            row.sums[level].entries(nodes).for_each(|(plane, sum)| self.add(plane, column, sum));
                        }
                    });
                    step += whole;
                } else if self.signal.reading == Reading::Categories {
                    step += self.add_steps_ending_before(row, step, column, column_end.min(end));
                }
                time = if step_end == end { end } else { times[step] };
            } else {
                let last = self.add_across(column, TimeRange::new(time, step_end), rates(step));
                (time, column, step) = (step_end, last, step + 1);
            }
        }
    }

    /// Adds a step from its start in `column`. Returns the column in which it ends, or else the last.
    #[inline]
    fn add_across<const N: usize>(&mut self, column: usize, step: TimeRange, rates: [(u16, f64); N]) -> usize {
        let edges = &self.columns.edges[..];
        let last = self.columns.holding(step.end.min(edges[edges.len() - 1] - 1));
        for (plane, rate) in rates {
            let offset = self.offset(plane);
            if last == column {
                self.cells[offset + column].amount += rate * step.duration() as f64;
            } else {
                self.cells[offset + column].add(rate * (edges[column + 1] - step.start) as f64, rate);
                self.cells[offset + last - 1].rate_change -= rate;
                self.cells[offset + last].amount += rate * (step.end - edges[last]) as f64;
            }
        }
        last
    }

    fn add_roughly<const N: usize>(
        &mut self,
        row: &IndexedRow,
        steps: Range<usize>,
        rates: &impl Fn(usize) -> [(u16, f64); N],
    ) {
        row.cover_with_ends_apart(steps, |piece| match piece {
            Piece::Steps(run) => self.add_steps(row, run, rates),
            Piece::Nodes { level, nodes } => self.add_nodes(row, level, nodes, rates),
        });
    }

    #[inline]
    fn add_steps<const N: usize>(
        &mut self,
        row: &IndexedRow,
        steps: Range<usize>,
        rates: &impl Fn(usize) -> [(u16, f64); N],
    ) {
        let (columns, range) = (self.columns, self.columns.range());
        let Some(start) = (!steps.is_empty()).then(|| row.steps.times[steps.start].max(range.start)) else { return };
        let (mut time, mut column) = (start, columns.holding(start));
        for step in steps {
            let end = row.steps.times[step + 1].min(range.end);
            if end < columns.edges[column + 1] {
                rates(step).into_iter().for_each(|(plane, rate)| self.add(plane, column, rate * (end - time) as f64));
            } else {
                column = self.add_across(column, TimeRange::new(time, end), rates(step));
            }
            time = end;
        }
    }

    /// A node that is too long to count as evenly mixed is taken apart.
    fn add_nodes<const N: usize>(
        &mut self,
        row: &IndexedRow,
        level: usize,
        nodes: Range<usize>,
        rates: &impl Fn(usize) -> [(u16, f64); N],
    ) {
        let (columns, sums) = (self.columns, &row.sums[level]);
        for node in nodes {
            let range = TimeRange::new(sums.times[node], sums.times[node + 1]);
            let column = columns.holding(range.start);
            let edges = [columns.edges[column], columns.edges[column + 1]];
            if range.end <= edges[1] || 2 * range.duration() <= edges[1] - edges[0] {
                self.spread(range, column, sums.entries(node..node + 1));
            } else if level > 0 {
                self.add_nodes(row, level - 1, node * FAN_OUT..(node + 1) * FAN_OUT, rates);
            } else {
                self.add_steps(row, node * LEAF_STEPS..(node + 1) * LEAF_STEPS, rates);
            }
        }
    }

    /// `range` starts in `column`, and ends in it or in the next.
    #[inline]
    fn spread(&mut self, range: TimeRange, column: usize, amounts: impl IntoIterator<Item = (u16, f64)>) {
        let beyond = range.end - self.columns.edges[column + 1];
        if beyond <= 0 {
            return amounts.into_iter().for_each(|(plane, amount)| self.add(plane, column, amount));
        }
        let share = beyond as f64 / range.duration() as f64;
        for (plane, amount) in amounts {
            let offset = self.offset(plane) + column;
            self.cells[offset].amount += amount * (1.0 - share);
            self.cells[offset + 1].amount += amount * share;
        }
    }

    /// The innermost loop of a wide zoom. It returns how many steps it added, and also stops at a plane without room.
    #[inline]
    fn add_steps_ending_before(&mut self, row: &IndexedRow, first: usize, column: usize, limit: i64) -> usize {
        let (offsets, cells) = (&self.offsets[..], &mut self.cells[column..]);
        let mut added = 0;
        for (&category, &[start, end]) in row.categories[first..].iter().zip(row.steps.times[first..].array_windows()) {
            let Some(cell) = cells.get_mut(offsets[usize::from(category)]).filter(|_| end < limit) else { break };
            cell.amount += (end - start) as f64;
            added += 1;
        }
        added
    }

    #[inline]
    fn add(&mut self, plane: u16, column: usize, amount: f64) {
        let offset = self.offset(plane);
        self.cells[offset + column].amount += amount;
    }

    #[inline]
    fn offset(&mut self, plane: u16) -> usize {
        match self.offsets[usize::from(plane)] {
            UNUSED => self.make_room(plane),
            offset => offset,
        }
    }

    #[cold]
    fn make_room(&mut self, plane: u16) -> usize {
        let offset = self.used.len() * self.columns.len();
        let room = self.sums.len().max(offset + self.columns.len());
        self.sums.resize(room, 0.0);
        self.cells.resize(room, Cell::default());
        self.offsets[usize::from(plane)] = offset;
        self.used.push(plane);
        offset
    }
}

/// Takes four columns at a time, so that each addition to the rate need not wait for the last.
#[inline(always)]
fn drain_into(sums: &mut [f64], cells: &mut [Cell], widths: &[f64]) {
    let ((sums, last_sums), (cells, last_cells)) = (sums.as_chunks_mut::<4>(), cells.as_chunks_mut::<4>());
    let ((widths, last_widths), mut rate) = (widths.as_chunks::<4>(), 0.0);
    for ((sums, cells), widths) in sums.iter_mut().zip(cells).zip(widths) {
        let cells = std::mem::take(cells);
        let [first, second, third, fourth] = cells.map(|cell| cell.rate_change);
        let changes = [0.0, first, first + second, first + second + third];
        *sums = std::array::from_fn(|place| cells[place].amount + (rate + changes[place]) * widths[place]);
        rate += changes[3] + fourth;
    }
    for ((sum, cell), width) in last_sums.iter_mut().zip(last_cells).zip(last_widths) {
        let cell = std::mem::take(cell);
        *sum = cell.amount + rate * width;
        rate += cell.rate_change;
    }
}

/// Searches by doubling, so that it stays near the start, which is in the cache.
fn steps_ending_before(ends: &[i64], limit: i64) -> usize {
    let mut reach = WORTH_A_LOOKUP;
    while ends.get(reach).is_some_and(|&end| end < limit) {
        reach *= 2;
    }
    let near = reach / 2..reach.min(ends.len());
    near.start + ends[near].partition_point(|&end| end < limit)
}
