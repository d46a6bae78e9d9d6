//! A scaling study and a filter as people see them, on the command line and in the window alike.

pub mod heat_map;
pub mod plots;
pub mod words;
