//! The binary under faults and on files past its limits. Linux's resource limits make the faults.

#![allow(clippy::disallowed_methods, reason = "tests wait for the program with threads and clocks of their own")]
#![cfg(target_os = "linux")]

mod cache;
#[path = "../../trace-core/tests/engine/cubex/mod.rs"]
#[expect(dead_code, reason = "only the archive is needed")]
mod cubex;
mod export;
mod faults;
mod limits;
mod outputs;
mod sent;
mod shell;
