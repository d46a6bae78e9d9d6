//! The neutral model of a trace: time, rows, labels and records. It knows no file format.

mod batch;
mod columns;
pub(crate) mod extrae;
pub(crate) mod function_time;
mod hierarchy;
mod labels;
mod lanes;
mod outline;
mod pattern;
mod records;
mod time;

pub(crate) use batch::{Batch, GroupRecords, Pair, Stamp, ThreadGroups};
pub(crate) use columns::{Columns, MAX_PIXELS};
pub use hierarchy::{Hierarchy, Level};
pub(crate) use labels::{EventLabels, FunctionLabels};
pub use labels::{FunctionGroup, Labels};
pub use lanes::Lanes;
pub(crate) use outline::Communicator;
pub use outline::{Counts, Outline};
pub use pattern::Pattern;
pub use records::{Event, EventType, Message, State};
pub(crate) use time::MAX_TIME;
pub use time::{Time, TimeRange};
