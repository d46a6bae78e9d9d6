//! The binary under faults and on files past its limits. Linux's resource limits make the faults.

#![allow(clippy::disallowed_methods, reason = "tests wait for the program with threads and clocks of their own")]
#![cfg(target_os = "linux")]

mod cache;
mod clocks;
#[path = "../../trace-core/tests/engine/cubex/mod.rs"]
#[expect(dead_code, reason = "only the archive is needed")]
mod cubex;
mod export;
mod faults;
mod limits;
mod outputs;
mod sent;
mod shell;
#[path = "../recordings/skewed.rs"]
mod skewed;
