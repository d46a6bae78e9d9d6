//! Blends many rows of categories straight into one line of pixels. With more rows than lines, that is most of a zoom.
//!
//! The line is the mean of the rows' colours over each column. A row's colour changes at each step, so each step only
//! notes its change where it starts, and a running sum over the columns gives the rest.

use std::array::from_fn;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::indexed::IndexedRow;
use super::paint::{Pixel, Rgb};
use crate::model::{Time, TimeRange};
use crate::platform::simd::widest;

/// The bits of a position that say where in its column it is.
const FRACTION_BITS: u32 = 16;

/// The changes of colour in one column: each times how far into the column it is, and then each alone.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(align(32))]
pub struct Cell([f32; 8]);

pub struct Blender {
    range: TimeRange,
    /// From a time in the range to its position.
    shift: u32,
    factor: u64,
    background: [f32; 4],
    /// Each category's difference from the background, twice over as a cell has it.
    colours: Vec<Cell>,
    /// One more than there are columns, for what ends with the range. They are all zero between lines.
    cells: Vec<Cell>,
    /// The time of each category, over all lines so far.
    pub totals: Vec<f64>,
}

impl Blender {
    pub fn new(range: TimeRange, width: usize, colours: &[Rgb], categories: usize, background: Rgb) -> Self {
        let shift = (64 - range.duration().leading_zeros()).saturating_sub(24);
        let factor = ((width as u64) << (FRACTION_BITS + 32)).div_ceil((range.duration() >> shift) as u64);
        let channels = |colour: Rgb| from_fn(|channel| colour.get(channel).copied().map_or(0.0, f32::from));
        let background: [f32; 4] = channels(background);
        let colour = |category: usize| {
            let own: [f32; 4] = channels(colours.get(category).copied().unwrap_or_default());
            Cell(from_fn(|place| own[place % 4] - background[place % 4]))
        };
        let (colours, cells) = ((0..categories).map(colour).collect(), vec![Cell::default(); width + 1]);
        Self { range, shift, factor, background, colours, cells, totals: vec![0.0; categories] }
    }

    /// Each row comes with its steps in the range. The line is the mean over `count` rows.
    pub fn blend(&mut self, rows: &[(&IndexedRow, Range<usize>)], count: usize, line: &mut [Pixel]) {
        widest(
            #[inline(always)]
            || {
                rows.iter()
                    .filter(|(_, steps)| !steps.is_empty())
                    .for_each(|(row, steps)| self.add(row, steps.clone()));
                self.drain_into(line, 1.0 / count as f32);
            },
        );
    }

    /// What some rows add to a line that another process blends. They add nothing to the totals.
    pub fn changes_of(&mut self, rows: &[(&IndexedRow, Range<usize>)]) -> Vec<Cell> {
        let totals = self.totals.clone();
        rows.iter().filter(|(_, steps)| !steps.is_empty()).for_each(|(row, steps)| self.add(row, steps.clone()));
        self.totals = totals;
        self.cells.iter_mut().map(std::mem::take).collect()
    }

    /// Adds such changes to the next line.
    pub fn add_changes(&mut self, changes: &[Cell]) {
        self.cells.iter_mut().zip(changes).for_each(|(cell, more)| cell.0 = from_fn(|it| cell.0[it] + more.0[it]));
    }

    #[inline(always)]
    fn add(&mut self, row: &IndexedRow, steps: Range<usize>) {
        let (range, shift, factor, cells) = (self.range, self.shift, self.factor, &mut self.cells[..]);
        let mut change = |time: Time, from: &Cell, to: &Cell| {
            let position = (((time - range.start) as u64 >> shift) * factor) >> 32;
            let fraction = (position & ((1 << FRACTION_BITS) - 1)) as i32 as f32 / (1 << FRACTION_BITS) as f32;
            let weights = [fraction, fraction, fraction, fraction, 1.0, 1.0, 1.0, 1.0];
            let cell = &mut cells[(position >> FRACTION_BITS) as usize];
            cell.0 = from_fn(|place| cell.0[place] + (to.0[place] - from.0[place]) * weights[place]);
        };
        let (mut start, mut colour) = (row.steps.times[steps.start].max(range.start), Cell::default());
        for (&category, &end) in row.categories[steps.clone()].iter().zip(&row.steps.times[steps.start + 1..]) {
            let (next, end) = (self.colours[usize::from(category)], end.min(range.end));
            change(start, &colour, &next);
            self.totals[usize::from(category)] += (end - start) as f64;
            (start, colour) = (end, next);
        }
        change(start, &colour, &Cell::default());
    }

    #[inline(always)]
    fn drain_into(&mut self, line: &mut [Pixel], per_row: f32) {
        let mut sum = [0.0_f32; 4];
        for (pixel, cell) in line.iter_mut().zip(&mut self.cells) {
            let Cell(changes) = std::mem::take(cell);
            sum = from_fn(|channel| sum[channel] + changes[4 + channel]);
            // Adding 2^23 leaves the rounded number in the low bits.
            let mean = |channel: usize| (sum[channel] - changes[channel]) * per_row + self.background[channel];
            let bytes: [u8; 4] = from_fn(|channel| (mean(channel).max(0.0) + 8_388_608.0).to_bits() as u8);
            *pixel = (u32::from_le_bytes(bytes) | 0xff << 24).to_le_bytes();
        }
        self.cells.last_mut().into_iter().for_each(|last| *last = Cell::default());
    }
}
