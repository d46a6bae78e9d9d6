//! How runs are compared. A workspace's file holds these as they are.

use serde::{Deserialize, Serialize};
use trace_core::model::TimeRange;
use trace_core::query::Interest;

/// Which side of the difference a run is on. Several on one side are repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Before,
    After,
    #[default]
    Neither,
}

/// The part of a run by which it is set beside others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    #[default]
    WholeRun,
    Zoom,
    Iterations,
    /// That of a bookmark.
    Range(TimeRange),
}

impl Region {
    /// Without a `zoom`, the whole run is in sight.
    pub fn interest(self, zoom: Option<TimeRange>) -> Interest {
        match self {
            Self::WholeRun => Interest::WholeRun,
            Self::Zoom => zoom.map_or(Interest::WholeRun, Interest::Range),
            Self::Iterations => Interest::Iterations,
            Self::Range(range) => Interest::Range(range),
        }
    }
}

/// The part that a run takes in the series that the Scaling tab models. A difference takes its region too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InSeries {
    /// Without one, it is the number of ranks.
    pub parameter: Option<f64>,
    pub is_left_out: bool,
    pub region: Region,
}

/// How a time in one run maps to a time in another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Link {
    pub by: LinkBy,
    pub function: String,
    /// Which call or iteration, from 1.
    pub number: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkBy {
    #[default]
    Time,
    Share,
    Call,
    Iteration,
}
