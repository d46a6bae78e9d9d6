//! A time range cut into columns of pixels.

use super::{Time, TimeRange};
use crate::{Error, Result};

/// Twice the largest texture, in each direction.
pub const MAX_PIXELS: u32 = 16_384;

/// Column `c` holds the times from `edges[c]` up to `edges[c + 1]`. None is empty.
#[derive(Debug)]
pub struct Columns {
    pub edges: Vec<Time>,
    pub widths: Vec<f64>,
    per_nanosecond: f64,
}

impl Columns {
    /// `wanted` columns, or one for each nanosecond if the range has fewer.
    pub fn new(range: TimeRange, wanted: u32) -> Result<Self> {
        if range.duration() == 0 || range.start < -TimeRange::ALL.end || range.end > TimeRange::ALL.end {
            return Err(Error::BadQuery(format!("there is no time from {} ns to {} ns", range.start, range.end)));
        }
        if !(1..=MAX_PIXELS).contains(&wanted) {
            return Err(Error::BadQuery(format!("a picture must be 1 to {MAX_PIXELS} pixels wide")));
        }
        let count = i64::from(wanted).min(range.duration());
        let edge =
            |column: i64| range.start + (i128::from(range.duration()) * i128::from(column) / i128::from(count)) as i64;
        let edges: Vec<Time> = (0..=count).map(edge).collect();
        let widths = edges.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
        Ok(Self { edges, widths, per_nanosecond: count as f64 / range.duration() as f64 })
    }

    pub fn len(&self) -> usize {
        self.widths.len()
    }

    pub fn range(&self) -> TimeRange {
        TimeRange::new(self.edges[0], self.edges[self.len()])
    }

    /// The column that holds `time`, which must be in the range.
    #[inline]
    pub fn holding(&self, time: Time) -> usize {
        let mut column = (((time - self.edges[0]) as f64 * self.per_nanosecond) as i64 as usize).min(self.len() - 1);
        // The estimate can be off by one, since edges are rounded down.
        while self.edges[column + 1] <= time {
            column += 1;
        }
        while self.edges[column] > time {
            column -= 1;
        }
        column
    }
}
