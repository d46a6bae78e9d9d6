//! Signals and messages summed into cells.

mod bins;
mod histogram;
mod matrix;
mod profile;
mod statistic;
mod totals;

pub use bins::{Binning, Bins};
pub(crate) use histogram::histogram;
pub use histogram::{Cell, Histogram, HistogramQuery, HistogramSpec, Plane};
pub(crate) use matrix::matrix;
pub use matrix::{Matrix, MatrixCell, MatrixLayer, MatrixQuery};
pub(crate) use profile::profile;
pub use profile::{Profile, ProfileCell, ProfileQuery, ProfileRow};
pub use statistic::Statistic;
pub use totals::{Arrangement, Summary, Totals};
