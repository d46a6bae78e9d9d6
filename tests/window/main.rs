//! The window, used as a person would.

#![allow(clippy::disallowed_methods, reason = "tests wait for the program with threads and clocks of their own")]

mod auditing;
mod comparing;
mod configuring;
mod cube;
mod diagnosing;
mod driver;
mod figures;
mod functions;
mod gpu;
mod inspecting;
mod iterating;
mod keeping;
mod keyboard;
mod labs;
mod messaging;
mod modelling;
mod opening;
mod openmp;
mod pictures;
#[path = "../recordings/mod.rs"]
mod recordings;
#[cfg(unix)]
mod remote;
#[path = "../recordings/skewed.rs"]
mod skewed;
mod snapshots;
mod software;
mod tools;
mod waiting;
mod workspaces;
mod zooming;
