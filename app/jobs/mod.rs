//! Work that runs away from the UI thread.

pub mod heap;
pub mod priority;
pub mod worker;
