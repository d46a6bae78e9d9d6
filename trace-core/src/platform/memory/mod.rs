//! Where all that is worked out from stores lives, however many traces are open and however large they are.

mod budget;
mod column;
mod spill;

pub(crate) use budget::{Cached, Once, Weighed};
pub(crate) use column::Column;
