//! An open run of either kind, as the tools see it.

use std::path::Path;
use std::sync::{Arc, Weak};

use trace_core::model::TimeRange;
use trace_core::query::Scope;
use trace_core::runs::{Calls, Run};
use trace_core::{Result, Trace};

use super::profile::OpenedProfile;
use crate::jobs::worker::Worker;
use crate::views::common::asker::Asker;
use crate::workspace::{InSeries, Role};

pub struct OpenRun<'a> {
    pub source: Source,
    pub role: Role,
    pub in_series: InSeries,
    /// That of a trace in the window.
    pub worker: Option<&'a Worker>,
}

impl OpenRun<'_> {
    /// The same run for a figure, which may be drawn on another thread.
    pub fn detached(&self) -> OpenRun<'static> {
        OpenRun { source: self.source.clone(), role: self.role, in_series: self.in_series, worker: None }
    }

    /// A profile has neither.
    pub fn trace_and_asker(&self) -> Option<(&Trace, Asker<'_>)> {
        let Source::Trace(trace) = &self.source else { return None };
        Some((trace, self.worker.map_or(Asker::Blocking(trace), Asker::Background)))
    }
}

#[derive(Clone)]
pub enum Source {
    Trace(Arc<Trace>),
    Profile(Arc<OpenedProfile>),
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
            Self::Profile(opened) => opened.profile.path(),
        }
    }

    pub fn identity(&self) -> Identity {
        match self {
            Self::Trace(trace) => Identity(Arc::<Trace>::downgrade(trace)),
            Self::Profile(profile) => Identity(Arc::<OpenedProfile>::downgrade(profile)),
        }
    }

    /// Reads the whole run, so it is not for the UI thread.
    pub fn run(&self) -> Result<Run> {
        match self {
            Self::Trace(trace) => Run::of_trace(trace, Scope::Within(TimeRange::ALL)),
            Self::Profile(opened) => Run::of_profile(&opened.profile),
        }
    }

    /// This too reads the whole run.
    pub fn calls(&self) -> Result<Calls> {
        match self {
            Self::Trace(trace) => Calls::of_trace(trace, TimeRange::ALL),
            Self::Profile(opened) => Calls::of_profile(&opened.profile),
        }
    }
}
