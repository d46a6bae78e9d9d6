//! The window, used as a person would. These tests also write `screenshots/`.

mod comparing;
mod configuring;
mod cube;
mod diagnosing;
mod driver;
mod figures;
mod functions;
mod inspecting;
mod iterating;
mod keyboard;
mod labs;
mod messaging;
mod modelling;
mod opening;
mod openmp;
#[cfg(unix)]
mod remote;
mod waiting;
mod workspaces;
mod zooming;
