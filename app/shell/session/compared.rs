//! What a trace holds for its part in a comparison.

use trace_core::query::{FunctionsQuery, InstanceQuery, IterationsQuery};

use crate::jobs::worker::Slot;
use crate::workspace::{Role, Workspace};

#[derive(Default)]
pub struct Compared {
    pub role: Role,
    /// Set during a comparison: the workspace that the trace returns to afterwards.
    pub own_workspace: Option<Workspace>,
    /// These three find the time by which the run is lined up with the others.
    pub functions: Slot<FunctionsQuery>,
    pub call: Slot<InstanceQuery>,
    pub iterations: Slot<IterationsQuery>,
}
