//! A difference, a scaling study and a filter as people see them, on the command line and in the window alike.

pub mod changes;
pub mod heat_map;
pub mod matrix_change;
pub mod plots;
pub mod waterfall;
pub mod words;
