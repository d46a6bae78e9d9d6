//! What whole runs say about each other: what changed, how a series scales, and what Score-P need not record.
//!
//! Traces and Cube profiles are first reduced to small summaries, a [`Run`] or its [`Calls`]. From there on nothing
//! reads a file, so [`Scaling::of`] and [`Filter::of`] can be called again whenever an option changes.

mod calls;
mod difference;
mod filter;
mod run;
mod scaling;

pub use calls::Calls;
pub use difference::{Change, Difference, Outcome, RegionChange, Sample};
pub use filter::{Filter, FilterOptions, FilteredFunction, Prediction, Verdict};
pub use run::Run;
pub use scaling::{
    Factor, Fit, Incomparable, Measure, Model, Modelled, Point, Quality, Scaling, ScalingOptions, TrackedCluster,
    TrackedPoint, distinct_names,
};
