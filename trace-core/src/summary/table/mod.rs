//! Signals and messages summed into cells.

mod bins;
mod histogram;
mod profile;
mod statistic;
mod totals;

pub use bins::{Binning, Bins};
pub(crate) use histogram::histogram;
pub use histogram::{Cell, Histogram, HistogramQuery, HistogramSpec, Plane};
pub use profile::{Profile, ProfileCell, ProfileQuery, ProfileRow};
pub use statistic::Statistic;
pub use totals::{Arrangement, Summary, Totals};
