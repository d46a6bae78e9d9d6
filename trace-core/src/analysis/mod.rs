//! Questions that need the records themselves, and not only a signal.

mod arrows;
mod call_tree;
mod collectives;
mod counts;
mod details;
mod instances;

pub(crate) use arrows::arrows;
pub use arrows::{Arrow, Arrows, ArrowsQuery};
pub(crate) use call_tree::call_tree;
pub use call_tree::{CallPath, CallTree, CallTreeQuery, FunctionTime, FunctionsQuery};
pub use collectives::{Collective, CollectiveMember};
pub(crate) use collectives::{Collectives, Flow};
pub use counts::CountsQuery;
pub(crate) use counts::counts;
pub(crate) use details::details;
pub use details::{Call, Details, DetailsQuery, EventDetail, SourceLine};
pub(crate) use instances::instance;
pub use instances::{Instance, InstanceQuery, Which};
