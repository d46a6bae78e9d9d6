//! The window and the command line. This is a library only so that the tests can drive the window; programs
//! build on `trace-core`.

#![doc(hidden)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::print_stdout, clippy::print_stderr))]

mod advice;
pub mod cli;
mod command;
mod drawing;
mod figure;
mod heap;
mod hosts;
mod html;
mod lab;
mod merge;
mod own_files;
mod palette;
mod priority;
mod rows;
mod runs;
mod samples;
mod sentences;
mod settings;
mod state;
mod stored;
mod terminal;
mod theme;
mod units;
mod views;
mod widgets;
pub mod window;
mod worker;
