//! Traces on another machine: through a stand-in for `ssh`, and through a real `sshd` on this one.

#![allow(clippy::disallowed_methods, reason = "tests wait for the program with threads and clocks of their own")]
#![cfg(unix)]

mod commands;
#[path = "../../trace-core/tests/engine/common/every_query.rs"]
mod every_query;
mod host;
mod library;
#[cfg(feature = "mpi")]
mod mpi;
mod sshd;
