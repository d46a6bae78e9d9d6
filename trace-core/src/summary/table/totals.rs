//! The summaries of a histogram's columns and rows, and the order in which its columns are shown.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::histogram::{Cell, Plane};

/// A summary of the cells of a column or row in which anything happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Summary {
    Total,
    Average,
    Maximum,
    /// The least other than 0.
    Minimum,
    Deviation,
    /// Not a number where there are no cells.
    AverageOverMaximum,
}

impl Summary {
    pub const ALL: [Self; 6] =
        [Self::Total, Self::Average, Self::Maximum, Self::Minimum, Self::Deviation, Self::AverageOverMaximum];

    /// As Paraver prints it.
    pub fn name(self) -> &'static str {
        ["Total", "Average", "Maximum", "Minimum", "StDev", "Avg/Max"][self as usize]
    }
}

/// The summaries of all the columns, or of all the rows, of a plane.
#[derive(Clone, Debug, Default)]
pub struct Totals(BTreeMap<u32, Sums>);

#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    count: f64,
    sum: f64,
    squares: f64,
    most: Option<f64>,
    least: Option<f64>,
}

impl Totals {
    fn new(plane: &Plane, line: impl Fn(&Cell) -> u32) -> Self {
        let mut lines: BTreeMap<u32, Sums> = BTreeMap::new();
        for cell in &plane.cells {
            let (sums, value) = (lines.entry(line(cell)).or_default(), cell.value);
            sums.count += 1.0;
            sums.sum += value;
            sums.squares += value * value;
            sums.most = Some(sums.most.map_or(value, |most| most.max(value)));
            sums.least = sums.least.into_iter().chain((value != 0.0).then_some(value)).reduce(f64::min);
        }
        Self(lines)
    }

    pub fn get(&self, line: u32, summary: Summary) -> f64 {
        let sums = self.0.get(&line).copied().unwrap_or_default();
        let count = sums.count.max(1.0);
        let (average, most) = (sums.sum / count, sums.most.unwrap_or(0.0));
        match summary {
            Summary::Total => sums.sum,
            Summary::Average => average,
            Summary::Maximum => most,
            Summary::Minimum => sums.least.unwrap_or(0.0),
            Summary::Deviation => ((sums.squares - count * (average * average)) / count).abs().sqrt(),
            Summary::AverageOverMaximum => average / most,
        }
    }
}

impl Plane {
    pub fn column_totals(&self) -> Totals {
        Totals::new(self, |cell| cell.column)
    }

    pub fn row_totals(&self) -> Totals {
        Totals::new(self, |cell| cell.row)
    }
}

/// How a histogram's cells are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrangement {
    /// Leave out the columns whose total is 0.
    pub hide_empty: bool,
    /// Order the columns by this, from the greatest, instead of by their values.
    pub sort_by: Option<Summary>,
    pub reversed: bool,
    /// Show the columns from top to bottom, and the rows from left to right.
    pub transposed: bool,
}

impl Arrangement {
    /// Which of `count` columns are shown, in order.
    pub fn columns(self, count: u32, totals: &Totals) -> Vec<u32> {
        let mut columns: Vec<u32> =
            (0..count).filter(|&column| !self.hide_empty || totals.get(column, Summary::Total) != 0.0).collect();
        if let Some(summary) = self.sort_by {
            let key = |column: u32| Some(totals.get(column, summary)).filter(|value| !value.is_nan()).unwrap_or(0.0);
            columns.sort_by(|&one, &other| key(one).total_cmp(&key(other)));
        }
        if self.reversed != self.sort_by.is_some() {
            columns.reverse();
        }
        columns
    }
}
