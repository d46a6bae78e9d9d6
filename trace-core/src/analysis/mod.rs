//! Questions that need the records themselves, and not only a signal.

mod arrows;
mod call_tree;
mod clocks;
mod counts;
mod details;
mod flushes;
mod instances;
mod kept;
mod scalasca;
mod topology;
mod useful_counters;
pub(crate) mod waits;

pub(crate) use arrows::arrows;
pub use arrows::{Arrow, Arrows, ArrowsQuery};
pub(crate) use call_tree::call_tree;
pub use call_tree::{CallPath, CallTree, CallTreeQuery, FunctionTime, FunctionsQuery};
pub(crate) use clocks::Correction;
pub use counts::CountsQuery;
pub(crate) use counts::counts;
pub(crate) use details::details;
pub use details::{Call, Details, DetailsQuery, EventDetail, SourceLine};
pub(crate) use flushes::flushes;
pub use flushes::{Flush, FlushesQuery};
pub(crate) use instances::instance;
pub use instances::{Instance, InstanceQuery, Which};
pub(crate) use kept::Kept;
pub(crate) use scalasca::scalasca;
pub use scalasca::{ScalascaInstance, ScalascaQuery, ScalascaReport};
pub(crate) use topology::topology;
pub use topology::{Topology, TopologyQuery};
pub(crate) use useful_counters::useful_counters;
pub use useful_counters::{UsefulCounters, UsefulCountersQuery};
