//! The engine of Weft: it imports a trace of a parallel program into a columnar store, and answers queries on it.
//!
//! Open a [`Trace`], read its [`Outline`](model::Outline), and [`ask`](Trace::ask) it any [`query`].
//! `docs/architecture.md` describes how the modules fit together.

#![cfg_attr(not(test), warn(clippy::unwrap_used))]
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod analysis;
mod context;
mod error;
mod format;
pub mod model;
mod platform;
pub mod query;
pub mod remote;
pub mod runs;
mod store;
mod summary;
#[cfg(test)]
mod testing;
mod trace;

pub use error::{Error, Result};
pub use format::paraver::{cfg, edit};
#[cfg(feature = "export")]
pub use format::parquet as export;
pub use format::{cube, is_trace_name, output, trace_endings};
pub use model::sketch::Sketch;
pub use platform::cache::{Cache, CachedStore};
#[cfg(target_arch = "wasm32")]
pub use platform::page;
pub use platform::peers::{Exchanged, Post};
pub use platform::progress::Progress;
pub use platform::{IN_BROWSER, fs, text};
pub use summary::signal;
pub use trace::helpers::{Helpers, help};
pub use trace::server::serve;
pub use trace::{SourceWatch, Trace};
