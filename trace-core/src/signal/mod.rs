//! A signal gives each row a step function of time. Every timeline and table is a signal, summed.

mod call_sites;
mod combine;
mod evaluate;
mod expression;
mod meaning;
mod steps;
mod thread;

pub(crate) use evaluate::Evaluator;
pub use expression::{Combine, EventFilter, Signal, ThreadFunction};
pub use meaning::Meaning;
pub(crate) use meaning::Namer;
pub(crate) use steps::Steps;
