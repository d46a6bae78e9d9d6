//! Where events are, for drawing flags on a timeline.

use serde::{Deserialize, Serialize};

use super::Indexed;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Columns, Lanes, Time, TimeRange};
use crate::platform::peers::Peers;
use crate::summary::lod::Reading;
use crate::summary::signal::{Filter, Signal, ThreadFunction};

/// Asks for the first event in each column of each lane of threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlagsQuery {
    pub filter: Filter,
    pub range: TimeRange,
    pub lanes: Lanes,
    pub columns: u32,
}

impl Answerable for FlagsQuery {
    type Answer = Vec<Flag>;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        flags(cx.peers(), &*cx.steps(&self.signal(), Reading::Steps)?, self)
    }
}

impl FlagsQuery {
    pub fn new(filter: Filter, range: TimeRange, lanes: Lanes, columns: u32) -> Self {
        Self { filter, range, lanes, columns }
    }

    /// A signal with a step at each of the events.
    pub(crate) fn signal(&self) -> Signal {
        Signal::thread(ThreadFunction::LastEventValue, self.filter.clone())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub lane: u32,
    pub time: Time,
}

fn flags(peers: &Peers, signal: &Indexed, query: &FlagsQuery) -> Result<Vec<Flag>> {
    let columns = Columns::new(query.range, query.columns)?;
    let mut flags = Vec::new();
    for lane in 0..query.lanes.len() {
        let mut firsts = vec![None; columns.len()];
        for row in signal.select(query.lanes.rows(lane..lane + 1)) {
            // The first step stands for an event only if it has a value.
            let mut times = &row.steps.times[usize::from(row.steps.values[0] == 0.0)..row.steps.len()];
            let mut from = query.range.start;
            loop {
                times = &times[times.partition_point(|&time| time < from)..];
                let Some(&time) = times.first().filter(|&&time| time < query.range.end) else { break };
                let column = columns.holding(time);
                firsts[column] = Some(firsts[column].map_or(time, |other: Time| other.min(time)));
                from = columns.edges[column + 1];
            }
        }
        flags.extend(firsts.into_iter().flatten().map(|time| Flag { lane: lane as u32, time }));
    }
    let mut flags = peers.collect(flags);
    flags.sort_by_key(|flag| (flag.lane, flag.time));
    flags.dedup_by_key(|flag| (flag.lane, columns.holding(flag.time)));
    Ok(flags)
}
