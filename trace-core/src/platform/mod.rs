//! All that differs between a desktop and a browser: files, mappings, clocks, threads and processes. `clippy.toml` keeps
//! the rest of the crate from using those directly.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

pub(crate) mod cache;
pub(crate) mod files;
pub mod fs;
pub(crate) mod input;
pub(crate) mod memory;
pub(crate) mod new_file;
#[cfg(target_arch = "wasm32")]
pub mod page;
pub(crate) mod peers;
pub(crate) mod process;
pub(crate) mod progress;
pub(crate) mod scratch;
pub(crate) mod simd;
pub mod text;
pub(crate) mod threads;

pub const IN_BROWSER: bool = cfg!(target_arch = "wasm32");
