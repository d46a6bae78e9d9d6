//! The line of a profile, which traces and Cube reports both give.

use serde::{Deserialize, Serialize};

use super::FunctionGroup;

/// The time of a function, or of one call path to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionTime {
    pub name: String,
    pub group: FunctionGroup,
    /// Its value in [`Signal::functions`](crate::summary::signal::Signal::functions).
    pub value: f64,
    /// Whether it was only seen on the stack at MPI calls, so that its times are those of the calls.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_sampled: bool,
    /// The calls that reach into the range.
    pub calls: u64,
    /// With the functions that it calls. A function that is nested in itself counts once.
    pub inclusive_ns: u64,
    /// Without the functions that it calls.
    pub exclusive_ns: u64,
    /// The least and the most inclusive time that a process has.
    pub least_ns: u64,
    pub most_ns: u64,
    /// The least and the most exclusive time that a process has.
    pub least_exclusive_ns: u64,
    pub most_exclusive_ns: u64,
    /// The least and the most exclusive time among the threads of each of up to 32 equal runs of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclusive_ns_by_thread: Vec<[u64; 2]>,
    /// The longest single call, with the functions that it calls. It is 0 if a profile does not say.
    pub longest_ns: u64,
}
