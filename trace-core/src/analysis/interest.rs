//! The region of interest: the part of a run by which it is set beside others.

use serde::{Deserialize, Serialize};

use super::iterations::detected_loop;
use crate::context::{Answerable, Cost, Cx};
use crate::model::TimeRange;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interest {
    #[default]
    WholeRun,
    Range(TimeRange),
    /// From the start of the first iteration to the end of the last.
    Iterations,
}

/// Asks where a region of interest lies. The error says why the run has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InterestQuery(pub Interest);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionOfInterest {
    pub range: TimeRange,
    /// How many it holds, if it was chosen by them.
    pub iterations: Option<usize>,
}

impl Answerable for InterestQuery {
    type Answer = RegionOfInterest;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let whole = cx.store.outline.range();
        let (range, iterations) = match self.0 {
            Interest::WholeRun => (whole, None),
            Interest::Range(range) => (range, None),
            Interest::Iterations => {
                let found = detected_loop(cx, None)?;
                let ranges = found.as_ref().map_or(&[][..], |it| &it.ranges);
                let range = ranges.iter().copied().reduce(TimeRange::union);
                (range.ok_or_else(|| Error::BadQuery("no iterations are found in it".to_owned()))?, Some(ranges.len()))
            }
        };
        match range.intersect(whole) {
            range if range.duration() > 0 => Ok(RegionOfInterest { range, iterations }),
            _ => Err(Error::BadQuery("its region of interest holds none of its time".to_owned())),
        }
    }
}
