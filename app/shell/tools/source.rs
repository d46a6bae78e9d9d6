//! An open run of either kind, as the tools see it.

use std::path::Path;
use std::sync::{Arc, Weak};

use trace_core::cube::Profile;
use trace_core::model::TimeRange;
use trace_core::runs::{Calls, Run};
use trace_core::{Result, Trace};

#[derive(Clone)]
pub enum Source {
    Trace(Arc<Trace>),
    Profile(Arc<Profile>),
}

/// Tells one opening of a file from the next, without keeping a closed run in memory.
#[derive(Clone)]
pub struct Identity(Weak<dyn Send + Sync>);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Source {
    pub fn path(&self) -> &Path {
        match self {
            Self::Trace(trace) => trace.path(),
            Self::Profile(profile) => profile.path(),
        }
    }

    pub fn identity(&self) -> Identity {
        match self {
            Self::Trace(trace) => Identity(Arc::<Trace>::downgrade(trace)),
            Self::Profile(profile) => Identity(Arc::<Profile>::downgrade(profile)),
        }
    }

    /// Reads the whole run, so it is not for the UI thread.
    pub fn run(&self) -> Result<Run> {
        match self {
            Self::Trace(trace) => Run::of_trace(trace, TimeRange::ALL),
            Self::Profile(profile) => Run::of_profile(profile),
        }
    }

    /// Likewise.
    pub fn calls(&self) -> Result<Calls> {
        match self {
            Self::Trace(trace) => Calls::of_trace(trace, TimeRange::ALL),
            Self::Profile(profile) => Calls::of_profile(profile),
        }
    }
}
