//! A large signal summed into bins of time, from which the whole trace is drawn without reading a step.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::canvas::Canvas;
use super::indexed::IndexedRow;
use super::pyramid::Extremes;
use super::usual::{Sample, samples};
use super::{Indexed, Reading};
use crate::model::{Columns, TimeRange};
use crate::platform::peers::Own;
use crate::store::{Block, Shelved, Shelving};

/// A bin is half a pixel of a picture that is 4,096 wide.
const BINS: u32 = 8_192;

/// What one row adds to one plane in one bin.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Amount {
    bin: u16,
    plane: u16,
    amount: f32,
}

/// All that is exact about one row.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowSummary {
    amounts: Block,
    /// Each category's time.
    pub totals: Vec<f64>,
    pub extremes: Extremes,
    pub samples: Vec<Sample>,
    /// The steps that can be wide enough for a label, each with its value and its category.
    pub long_steps: Vec<(TimeRange, f64, Option<u16>)>,
}

pub struct Overview {
    /// It has the categories, and no rows.
    pub blank: Indexed,
    bins: Columns,
    rows: Own<(RowSummary, Vec<Amount>)>,
}

impl Overview {
    pub fn pays_for(steps_in_a_row: usize) -> bool {
        steps_in_a_row >= 4 * BINS as usize
    }

    pub fn write(file: &Shelving, signal: &Indexed, whole: TimeRange) -> Option<Vec<RowSummary>> {
        let bins = Columns::new(whole, BINS).ok()?;
        let of_row = |canvas: &mut Canvas, (place, row): (u32, &IndexedRow)| {
            canvas.sum(&[place]);
            let of_plane = |(plane, sums): (usize, &[f64])| -> Vec<Amount> {
                let filled = sums.iter().zip(0..).filter(|it| *it.0 != 0.0);
                filled.map(|(&sum, bin)| Amount { bin, plane: plane as u16, amount: sum as f32 }).collect()
            };
            let amounts: Vec<Amount> = canvas.planes().flat_map(of_plane).collect();
            let mut totals = vec![0.0; signal.categories.len()];
            row.add_totals(whole, &mut totals);
            // A label takes far more than eight bins.
            let long = (0..row.steps.len())
                .filter(|&step| row.steps.range(step).duration() >= whole.duration() / i64::from(BINS / 8));
            let long_steps =
                long.map(|step| (row.steps.range(step), row.steps.values[step], row.categories.get(step).copied()));
            let extremes = if signal.reading == Reading::Quantity { row.extremes(whole) } else { Extremes::NONE };
            Some(RowSummary {
                amounts: file.add(bytemuck::cast_slice(&amounts))?,
                totals,
                extremes,
                samples: if signal.reading == Reading::Quantity {
                    samples(&row.steps, whole, signal.share.rows() as usize)
                } else {
                    Vec::new()
                },
                long_steps: long_steps.collect(),
            })
        };
        signal.rows.par_iter().map_init(|| Canvas::new(signal, &bins), of_row).collect()
    }

    pub fn read(file: &Shelved, rows: &[RowSummary], blank: Indexed, whole: TimeRange) -> Option<Self> {
        let row = |row: &RowSummary| Some((row.clone(), bytemuck::pod_collect_to_vec(&file.read(row.amounts)?)));
        Some(Self {
            rows: Own::new(blank.rows.rows().start, rows.par_iter().map(row).collect::<Option<_>>()?),
            blank,
            bins: Columns::new(whole, BINS).ok()?,
        })
    }

    /// Whether a picture shows all of the trace, in pixels of two bins or more. Its totals are then exact.
    pub fn suits(whole: TimeRange, range: TimeRange, width: u32) -> bool {
        range.intersect(whole) == whole && 2 * width <= BINS
    }

    /// Those of `rows` that this process has.
    pub fn select<'a>(&'a self, rows: &'a [u32]) -> impl Iterator<Item = &'a RowSummary> {
        rows.iter().filter_map(|&row| Some(&self.rows.get(row)?.0))
    }

    /// Like [`Canvas::sum_roughly`].
    pub fn sum(&self, canvas: &mut Canvas, rows: &[u32]) {
        let amounts = rows.iter().filter_map(|&row| self.rows.get(row)).flat_map(|row| &row.1);
        let bin = |it: &Amount| {
            TimeRange::new(self.bins.edges[usize::from(it.bin)], self.bins.edges[usize::from(it.bin) + 1])
        };
        canvas.sum_stretches(amounts.map(|it| (bin(it), it.plane, f64::from(it.amount))));
    }
}
