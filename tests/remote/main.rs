//! Traces on another machine: through a stand-in for `ssh`, and through a real `sshd` on this one.

#![cfg(unix)]

mod commands;
mod host;
mod library;
mod sshd;
