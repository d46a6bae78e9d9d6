//! Traces on another machine: through a stand-in for `ssh`, and through a real `sshd` on this one.

#![allow(clippy::disallowed_methods, reason = "tests wait for the program with threads and clocks of their own")]
#![cfg(unix)]

mod commands;
mod host;
mod library;
mod sshd;
