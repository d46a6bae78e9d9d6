//! Questions that need the records themselves, and not only a signal.

mod arrows;
mod collectives;
mod counts;
mod details;
mod functions;

pub(crate) use arrows::arrows;
pub use arrows::{Arrow, Arrows, ArrowsQuery};
pub use collectives::{Collective, CollectiveMember};
pub(crate) use collectives::{Collectives, Flow};
pub use counts::CountsQuery;
pub(crate) use counts::counts;
pub(crate) use details::details;
pub use details::{Call, Details, DetailsQuery, EventDetail};
pub(crate) use functions::functions;
pub use functions::{FunctionTime, FunctionsQuery};
