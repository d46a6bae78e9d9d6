//! How runs are compared. A workspace's file holds these as they are.

use serde::{Deserialize, Serialize};

/// Which side of the difference a run is on. Several on one side are repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Before,
    After,
    #[default]
    Neither,
}

/// The part that a run takes in the series that the Scaling tab models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InSeries {
    /// Without one, it is the number of ranks.
    pub parameter: Option<f64>,
    pub is_left_out: bool,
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
