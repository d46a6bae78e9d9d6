//! Signals and messages summed into cells.

mod matrix;
mod profile;

pub(crate) use matrix::matrix;
pub use matrix::{Matrix, MatrixCell, MatrixLayer, MatrixQuery};
pub(crate) use profile::profile;
pub use profile::{Profile, ProfileCell, ProfileQuery, ProfileRow};
