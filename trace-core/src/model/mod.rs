//! The model of a trace. It knows no file format.
//!
//! Tracks hold slices of time in functions, and each function has a role. Beside those, every trace has raw records
//! (states, events and messages), which Paraver's functions work on.

mod batch;
mod columns;
mod constructs;
mod entry;
pub(crate) mod function_time;
mod hierarchy;
mod labels;
mod lanes;
mod outline;
mod pattern;
mod program;
mod records;
mod role;
mod search;
pub(crate) mod sketch;
mod slices;
mod time;
mod tracks;
pub mod units;

pub(crate) use batch::{Batch, GroupRecords, Pair, Sink, Stamp, ThreadGroups};
pub(crate) use columns::{Columns, MAX_PIXELS};
pub(crate) use constructs::{Code, Construct, ConstructKind, Lock, OpenRegions};
pub(crate) use entry::{Entry, EntryKind};
pub use hierarchy::{Hierarchy, Level};
pub use labels::Labels;
pub(crate) use labels::{EventLabels, FunctionLabels, Scale, UsualNames};
pub use lanes::Lanes;
pub use outline::{ClockCorrection, Counts, Holds, Outline};
pub(crate) use outline::{Communicator, Grid, Vocabulary};
pub use pattern::Pattern;
pub(crate) use program::{CallSite, Family, Function, FunctionId, Program};
pub use program::{FunctionGroup, SourceLine};
pub use records::{Event, EventType, Message, State};
pub(crate) use role::{Epoch, Exchange, Joint, Posted, Role, SendMode, StateKind};
pub(crate) use search::partition_near;
pub(crate) use slices::{Argument, Change, FlowKind, Key, Slice, TaskLink, TrackLog, Wanted};
pub(crate) use time::CLOCK_SLACK_NS;
pub(crate) use time::MAX_TIME;
pub use time::{Time, TimeRange};
pub(crate) use tracks::StreamId;
pub use tracks::TrackKind;
