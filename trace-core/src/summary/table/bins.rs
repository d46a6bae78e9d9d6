//! How a histogram cuts a signal's values into columns or planes.

use serde::{Deserialize, Serialize};

use crate::model::TimeRange;
use crate::platform::peers::Peers;
use crate::summary::signal::Steps;
use crate::{Error, Result};

const USUAL_COUNT: u32 = 200;

/// Planes without cells cost nothing, but a table is printed with all its columns.
const MOST_COLUMNS: u32 = 1 << 20;

/// Values that are names get a column each while they span no more than this.
const MOST_NAMES: f64 = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binning {
    /// From `least` to `most`, both included.
    Fixed { least: f64, most: f64, width: f64 },
    /// From `least` to `most`, in `count` equal parts.
    Counted { least: f64, most: f64, count: u32 },
    /// From the least value other than 0, or from 0 if `with_zero`, to a little past the greatest.
    Fitted { as_names: bool, with_zero: bool, width: Option<f64> },
}

impl Binning {
    pub const AMOUNTS: Self = Self::Fitted { as_names: false, with_zero: false, width: None };
    pub const NAMES: Self = Self::Fitted { as_names: true, with_zero: true, width: None };

    pub(super) fn column_bins<'a>(
        self,
        peers: &Peers,
        rows: impl Iterator<Item = &'a Steps>,
        range: TimeRange,
    ) -> Result<Bins> {
        let bins = match self {
            Self::Fixed { least, most, width } => Bins::of_width(least, most, width)?,
            Self::Counted { least, most, count } => Bins::of_count(least, most, count)?,
            Self::Fitted { as_names, with_zero, width } => {
                let (least, most) = extremes(peers, rows, range, with_zero);
                let roomy = most + (most - least) * 0.05;
                match width {
                    Some(width) => Bins::of_width(least, roomy, width)?,
                    None if most == least => Bins::of_width(least, roomy, 1.0)?,
                    None if as_names && most - least <= MOST_NAMES => Bins::of_width(least, roomy.floor(), 1.0)?,
                    None => Bins::of_count(least, roomy, USUAL_COUNT)?,
                }
            }
        };
        if bins.count > MOST_COLUMNS {
            return Err(Error::BadQuery(format!(
                "the histogram would have more than {MOST_COLUMNS} columns; widen them"
            )));
        }
        Ok(bins)
    }

    pub(super) fn plane_bins<'a>(
        self,
        peers: &Peers,
        rows: impl Iterator<Item = &'a Steps>,
        range: TimeRange,
    ) -> Result<Bins> {
        match self {
            Self::Fixed { least, most, width } => Bins::of_width(least, most, width),
            Self::Counted { least, most, count } => Bins::of_count(least, most, count),
            Self::Fitted { as_names, with_zero, width } => {
                let (least, most) = extremes(peers, rows, range, with_zero);
                let usual = if as_names || most == least { 1.0 } else { (most - least) / f64::from(USUAL_COUNT) };
                Bins::of_width(least, most, width.unwrap_or(usual))
            }
        }
    }
}

/// As Paraver finds them: steps without duration count, so does the first step past the range, and the greatest
/// is at least 0.
fn extremes<'a>(peers: &Peers, rows: impl Iterator<Item = &'a Steps>, range: TimeRange, with_zero: bool) -> (f64, f64) {
    let (mut least, mut most, mut has_zero) = (f64::INFINITY, 0.0_f64, false);
    for steps in rows {
        let past = steps.within(range).end;
        has_zero |= past == steps.len();
        for &value in &steps.values[steps.at(range.start)..(past + 1).min(steps.len())] {
            has_zero |= value == 0.0;
            least = if value == 0.0 { least } else { least.min(value) };
            most = most.max(value);
        }
    }
    let join =
        |one: (f64, f64, bool), other: (f64, f64, bool)| (one.0.min(other.0), one.1.max(other.1), one.2 | other.2);
    let (least, most, has_zero) = peers.reduce((least, most, has_zero), join);
    (if least.is_infinite() || (with_zero && has_zero && least > 0.0) { 0.0 } else { least }, most)
}

/// Equal ranges of values. The last holds `most` too.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bins {
    pub least: f64,
    pub most: f64,
    pub width: f64,
    pub count: u32,
}

impl Bins {
    fn of_width(least: f64, most: f64, width: f64) -> Result<Self> {
        if !(width > 0.0 && least.is_finite() && most.is_finite()) {
            return Err(Error::BadQuery(format!("a histogram cannot go from {least} to {most} in steps of {width}")));
        }
        let count = ((most - least) / width).ceil();
        // With a bin for each whole number, the greatest gets one of its own.
        let count = count + f64::from(width == 1.0 && count + least <= most);
        Ok(Self { least, most, width, count: (count as u32).max(1) })
    }

    fn of_count(least: f64, most: f64, count: u32) -> Result<Self> {
        let count = count.max(1);
        Ok(Self { count, ..Self::of_width(least, most, (most - least) / f64::from(count))? })
    }

    pub(super) fn one_each(count: u32) -> Self {
        Self { least: 0.0, most: f64::from(count) - 1.0, width: 1.0, count }
    }

    #[inline]
    pub fn place(self, value: f64) -> Option<u32> {
        (self.least..=self.most)
            .contains(&value)
            .then(|| (((value - self.least) / self.width) as u32).min(self.count - 1))
    }

    /// Where a bin starts.
    pub fn start(self, bin: u32) -> f64 {
        f64::from(bin) * self.width + self.least
    }

    /// Whether each bin stands for one whole number.
    pub fn are_single_values(self) -> bool {
        self.width == 1.0 && self.least.fract() == 0.0
    }
}
