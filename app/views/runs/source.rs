//! An open run of either kind, as the tools see it.

use std::path::Path;
use std::sync::{Arc, Weak};

use anyhow::Context;
use trace_core::model::TimeRange;
use trace_core::query::Interest;
use trace_core::runs::{Calls, Run};
use trace_core::{Result, Trace};

use super::profile::OpenedProfile;
use crate::drawing::rows::trace_name;
use crate::jobs::worker::Worker;
use crate::views::common::asker::Asker;
use crate::workspace::{Bookmark, InSeries, Role};

pub struct OpenRun<'a> {
    pub source: Source,
    pub role: Role,
    pub in_series: InSeries,
    /// Its region, with the time in sight where that is its zoom.
    pub interest: Interest,
    /// These two are those of a trace in the window.
    pub bookmarks: &'a [Bookmark],
    pub worker: Option<&'a Worker>,
}

impl OpenRun<'_> {
    /// A run that takes no particular part.
    pub fn alone(source: Source) -> Self {
        let (role, in_series, interest) = Default::default();
        Self { source, role, in_series, interest, bookmarks: &[], worker: None }
    }

    /// The same run for a figure, which may be drawn on another thread.
    pub fn detached(&self) -> OpenRun<'static> {
        OpenRun {
            role: self.role,
            in_series: self.in_series,
            interest: self.interest,
            ..OpenRun::alone(self.source.clone())
        }
    }

    /// A profile has neither.
    pub fn trace_and_asker(&self) -> Option<(&Trace, Asker<'_>)> {
        let trace = self.source.trace()?;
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

    pub fn trace(&self) -> Option<&Trace> {
        if let Self::Trace(trace) = self { Some(trace) } else { None }
    }

    pub fn identity(&self) -> Identity {
        match self {
            Self::Trace(trace) => Identity(Arc::<Trace>::downgrade(trace)),
            Self::Profile(profile) => Identity(Arc::<OpenedProfile>::downgrade(profile)),
        }
    }

    /// Reads the whole run, so it is not for the UI thread. A profile has no time axis, and is taken whole.
    pub fn run(&self, interest: Interest) -> anyhow::Result<Run> {
        match self {
            Self::Trace(trace) => Run::of_interest(trace, interest).with_context(|| trace_name(trace.path())),
            Self::Profile(opened) => Ok(Run::of_profile(&opened.profile)?),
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
