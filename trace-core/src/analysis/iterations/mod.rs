//! The run, iteration by iteration. `docs/iterations.md` gives the rules.

mod clusters;
mod cycles;
mod detection;
mod marks;
mod measure;
mod period;
mod recurrence;

use serde::{Deserialize, Serialize};

pub use self::clusters::IterationCluster;
use self::detection::mark_types;
pub(crate) use self::detection::{Loop, detected_loop};
use self::measure::Measure;
use super::waits::Metric;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{EventType, TimeRange};

/// What tells one iteration from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IterationSource {
    /// Each event of this type starts one.
    Marks(EventType),
    /// The MPI calls repeat.
    Period,
}

/// What is measured for each rank in each iteration. All but the duration are summed over the rank's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IterationMetric {
    Duration,
    /// The time outside MPI calls, waits and trace flushes.
    Useful,
    Mpi,
    /// These two are of the point-to-point messages that the rank sends.
    Messages,
    Bytes,
    Wait(Metric),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IterationsQuery {
    /// The iterations whose middle lies here are measured, whole.
    pub range: TimeRange,
    pub metric: IterationMetric,
    /// Without one, it is the best marks, or else the period.
    pub source: Option<IterationSource>,
}

impl Answerable for IterationsQuery {
    type Answer = Iterations;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        iterations(cx, self)
    }
}

impl IterationsQuery {
    pub fn new(range: TimeRange, metric: IterationMetric, source: Option<IterationSource>) -> Self {
        Self { range, metric, source }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Iterations {
    /// None if no iterations were found.
    pub source: Option<IterationSource>,
    /// The event types that count up, the likeliest first.
    pub mark_types: Vec<EventType>,
    /// In the whole run.
    pub total: usize,
    pub iterations: Vec<Iteration>,
    pub map: IterationMap,
    /// Those with an iteration in the range, the largest in the whole run first.
    pub clusters: Vec<IterationCluster>,
    /// Places in `iterations`: a few from outside the run's largest cluster, the least like it first.
    pub odd: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    /// The value of its mark, or its place in the run from 1.
    pub number: i64,
    /// From the ranks' mean start to their mean end.
    pub range: TimeRange,
    /// These three are of the metric, over the ranks.
    pub mean: f64,
    pub least: f64,
    pub most: f64,
    /// None if it is like no other.
    pub cluster: Option<u8>,
}

/// The metric by rank and iteration. Neighbours share a cell, which holds their mean, if there are too many.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IterationMap {
    pub tasks_per_row: usize,
    pub iterations_per_column: usize,
    pub columns: usize,
    /// Row by row.
    pub cells: Vec<f32>,
}

impl IterationMap {
    pub const MOST_ROWS: usize = 128;
    pub const MOST_COLUMNS: usize = 512;

    pub fn rows(&self) -> usize {
        self.cells.len() / self.columns.max(1)
    }
}

fn iterations(cx: &Cx, query: &IterationsQuery) -> Result<Iterations> {
    let (store, analysis) = (&cx.store, &cx.waits()?);
    let mark_types = mark_types(cx)?;
    let Some(found) = detected_loop(cx, query.source)? else {
        return Ok(Iterations { mark_types, ..Iterations::default() });
    };
    let places = found.within(query.range);
    let (spreads, map) = Measure::new(store, analysis, &found, query.metric, places.clone())?.summarise();
    let clustering = found.clustering(store, analysis)?;
    let iteration = |(place, spread): (usize, measure::Spread)| Iteration {
        number: found.numbers[place],
        range: found.ranges[place],
        mean: spread.mean,
        least: spread.least,
        most: spread.most,
        cluster: clustering.cluster_of(place),
    };
    Ok(Iterations {
        source: Some(found.source),
        mark_types,
        total: found.ranges.len(),
        iterations: places.clone().zip(spreads).map(iteration).collect(),
        map,
        clusters: clustering.clusters(places.clone()),
        odd: clustering.odd(places),
    })
}
