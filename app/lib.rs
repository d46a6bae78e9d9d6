//! The window and the command line. This is a library only so that the tests can drive the window; programs
//! build on `trace-core`.

#![doc(hidden)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::print_stdout, clippy::print_stderr))]
// A view holds its interaction beside its drawing, and only the window calls that; a browser has no commands. The
// default build finds what is really unused.
#![cfg_attr(any(not(feature = "window"), target_arch = "wasm32"), allow(dead_code, unused_imports))]

#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
mod command;
mod drawing;
mod jobs;
mod labs;
#[cfg(feature = "window")]
pub mod shell;
mod stored;
mod system;
mod views;
mod workspace;
