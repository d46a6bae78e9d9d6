//! The engine of Weft: it imports a trace of a parallel program into a columnar store, and answers queries on it.
//!
//! Open a [`Trace`], read its [`Outline`](model::Outline), and [`ask`](Trace::ask) it any [`query`].
//! `docs/architecture.md` describes how the modules fit together.

#![cfg_attr(not(test), warn(clippy::unwrap_used))]

mod analysis;
mod cache_folder;
pub mod cfg;
pub mod cube;
pub mod edit;
mod error;
mod execution;
#[cfg(feature = "export")]
pub mod export;
mod format;
mod input;
mod lod;
mod memory;
pub mod model;
mod opening;
pub mod output;
mod progress;
pub mod query;
pub mod remote;
pub mod runs;
mod server;
pub mod signal;
mod simd;
mod sketch;
mod store;
mod table;
#[cfg(test)]
mod testing;
pub mod text;
mod trace;

pub use error::{Error, Result};
pub use format::is_trace_name;
pub use progress::Progress;
pub use server::serve;
pub use sketch::Sketch;
pub use store::cache::{Cache, CachedStore};
pub use trace::{SourceWatch, Trace};
