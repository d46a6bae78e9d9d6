//! A timeline is a signal: for each row, a step function of time. It is summed into pixels, or into the cells of a table.

pub(crate) mod lod;
pub mod signal;
pub(crate) mod table;
