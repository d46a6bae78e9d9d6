//! All of the app that needs a thread or a clock. `clippy.toml` forbids both elsewhere, so that a platform without
//! them has only this folder to replace.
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
pub mod worker;

pub use self::job::{Fault, Job, Waker, with_ticks};
pub use self::latest::Latest;
