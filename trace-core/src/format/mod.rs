//! Readers of trace formats. Each turns its files into the neutral model.

mod locate;
pub(crate) mod otf2;
pub(crate) mod paraver;

pub use locate::is_trace_name;
pub(crate) use locate::{Source, SourceKind};

use crate::Result;
use crate::model::Batch;

/// Where a reader delivers its records. It is called from several threads, and in any order.
pub(crate) type Sink<'a> = &'a (dyn Fn(&mut Batch) -> Result<()> + Sync);
