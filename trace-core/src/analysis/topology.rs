//! The grid that the processes form.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Grid, Level, TimeRange};
use crate::platform::peers::Peers;
use crate::store::Store;

/// A grid is inferred only if at least this share of the pairs that exchange messages are neighbours in it.
const LEAST_FIT: f64 = 0.8;

/// So many pairs are enough to tell grids apart.
const MOST_PAIRS: usize = 4_096;

/// Asks for the Cartesian topology that the trace records or, without one, that its messages suggest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopologyQuery;

impl Answerable for TopologyQuery {
    type Answer = Option<Topology>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        topology(&cx.store)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topology {
    /// The last varies fastest, as in MPI.
    pub dimensions: Vec<u32>,
    /// For a recorded grid, each task's place in it. In an inferred one, that is the task's number.
    pub places: Option<Vec<Option<u32>>>,
}

fn topology(store: &Store) -> Result<Option<Topology>> {
    let recorded = store.peers.is_first().then(|| recorded(store)).transpose()?.flatten();
    store.peers.from(Peers::FIRST, || recorded).map_or_else(|| inferred(store), |topology| Ok(Some(topology)))
}

fn recorded(store: &Store) -> Result<Option<Topology>> {
    let Some(Grid { coordinates }) = store.grid()? else { return Ok(None) };
    let tasks = store.outline.hierarchy.rows(Level::Task);
    let size = |dimension: &Vec<Option<u32>>| dimension.iter().flatten().max()?.checked_add(1);
    let Some(dimensions) = coordinates.iter().map(size).collect::<Option<Vec<u32>>>() else { return Ok(None) };
    let place = |task: usize| {
        let mut steps = coordinates.iter().zip(&dimensions);
        steps.try_fold(0_u32, |place, (dimension, &size)| place.checked_mul(size)?.checked_add(dimension[task]?))
    };
    let cells = dimensions.iter().try_fold(1_u32, |cells, &size| cells.checked_mul(size));
    let places = Some((0..tasks as usize).map(place).collect());
    Ok(cells.is_some_and(|cells| cells / 16 <= tasks).then_some(Topology { dimensions, places }))
}

fn inferred(store: &Store) -> Result<Option<Topology>> {
    let hierarchy = &store.outline.hierarchy;
    let (tasks, task_of) = (hierarchy.rows(Level::Task), hierarchy.task_of_each_thread());
    let pairs_of = |threads: Range<u32>| {
        let mut pairs = FxHashSet::default();
        store.for_each_send(threads, TimeRange::ALL, |message| {
            pairs.insert((task_of[message.sender as usize], task_of[message.receiver as usize]));
        })?;
        let mut pairs: Vec<(u32, u32)> = pairs.into_iter().filter(|(from, to)| from != to).collect();
        pairs.sort_unstable();
        Ok(pairs)
    };
    let pairs = store.collect_runs(pairs_of)?.concat();
    // An odd stride, so that it does not fall in step with a grid's rows.
    let pairs: Vec<(u32, u32)> = pairs.iter().copied().step_by((pairs.len() / MOST_PAIRS) | 1).collect();
    let divisors: Vec<u32> = (1..=tasks).filter(|size| tasks.is_multiple_of(*size)).collect();
    let grids = divisors.iter().flat_map(|&first| {
        let seconds = divisors.iter().filter(move |&&second| (tasks / first).is_multiple_of(second));
        seconds.map(move |&second| [first, second, tasks / first / second])
    });
    let rated = |grid: [u32; 3]| {
        let dimensions: Vec<u32> = grid.into_iter().filter(|&size| size > 1).collect();
        let reaches = pairs.iter().filter_map(|&pair| reach(&dimensions, pair));
        let (neighbours, steps) = reaches.fold((0, 0), |(count, sum), steps| (count + 1, sum + steps));
        (neighbours, std::cmp::Reverse((steps, dimensions.len())), dimensions)
    };
    let best = grids.par_bridge().map(rated).max();
    let fits = |neighbours: usize| neighbours > 0 && neighbours as f64 >= LEAST_FIT * pairs.len() as f64;
    // In a grid of twos everyone is everyone's neighbour across a corner.
    let is_telling =
        |steps: usize, neighbours: usize, grid: &[u32]| steps == neighbours || grid.iter().any(|&size| size > 3);
    let best = best.filter(|(neighbours, order, grid)| fits(*neighbours) && is_telling(order.0.0, *neighbours, grid));
    Ok(best.map(|(.., dimensions)| Topology { dimensions, places: None }))
}

/// In how many dimensions two ranks differ, if they are neighbours, also across an edge or a corner.
fn reach(dimensions: &[u32], (mut one, mut other): (u32, u32)) -> Option<usize> {
    let mut steps = 0;
    for &size in dimensions.iter().rev() {
        let apart = (one % size).abs_diff(other % size);
        steps += (apart.min(size - apart) <= 1).then_some(usize::from(apart != 0))?;
        (one, other) = (one / size, other / size);
    }
    Some(steps)
}
