//! A signal gives each row a step function of time. Every timeline and table is a signal, summed.
//!
//! The functions are Paraver's, with its rules for the corner cases, so that its `.cfg` files give its numbers.

mod combine;
mod compose;
mod cpu;
mod derived;
mod evaluate;
mod expression;
mod filter;
mod functions;
mod meaning;
mod numbering;
mod steps;
mod stretches;
mod thread;

pub(crate) use evaluate::{AnalysedRows, Evaluator};
pub use expression::{Operand, Signal, TimeUnit};
pub use filter::{Comparison, Filter, Test};
pub use functions::{
    Call, CombineFunction, ComposeFunction, DerivedFunction, Function, FunctionInfo, Parameter, ThreadFunction,
};
pub use meaning::Meaning;
pub use meaning::{NO_CLUSTER, cluster_name};
pub(crate) use meaning::{Namer, Operation};
pub(crate) use steps::Steps;
pub use thread::Records;
pub(crate) use thread::{End, Mailbox, state_spans};
