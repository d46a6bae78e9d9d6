//! All of the app that needs a thread or a clock. `clippy.toml` forbids both elsewhere, so that only this folder
//! differs in a browser, where the work takes [`turns`].
//!
//! A [`Job`] is the one way to run something in the background. The rest is built on it: [`Latest`] starts a job
//! whenever a question changes, and a [`worker::Worker`] keeps a few running, which answer the queries on one trace.

#![allow(clippy::disallowed_methods)]

pub mod clock;
mod heap;
mod job;
mod latest;
#[cfg(test)]
mod tests_of_worker;
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only a browser takes turns"))]
pub mod turns;
pub mod worker;

pub use self::job::{Fault, Job, Waker, with_ticks};
pub use self::latest::Latest;
