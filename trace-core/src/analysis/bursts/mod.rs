//! Bursts of computation, and the clusters that they form. `docs/clusters.md` gives the rules.

mod density;
mod reading;
mod summary;

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::density::Regions;
pub use self::summary::{BurstSums, Cluster, Clusters, ClustersQuery, Dot};
use crate::Result;
use crate::context::Cx;
use crate::model::{CallSite, FunctionId, Outline, Time, TimeRange};
use crate::platform::memory::{Cached, Column, Weighed};
use crate::platform::peers::Own;
use crate::store::Store;
use crate::summary::signal::{Call, NO_CLUSTER, Steps, ThreadFunction};

/// What bursts are told apart by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Their instructions and their IPC.
    Counters,
    #[default]
    Duration,
}

/// One stretch in which a thread works.
#[derive(Clone, Copy)]
struct Burst {
    range: TimeRange,
    /// These two are 0 where the counters were not read at both of its ends.
    instructions: f32,
    cycles: f32,
    /// In [`Bursts::places`].
    place: u32,
    /// From 1, or [`NO_CLUSTER`].
    cluster: u8,
}

/// Where in the code a burst is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Place {
    /// The function that has most of its time.
    function: Option<FunctionId>,
    next_call: Option<CallSite>,
}

struct Bursts {
    /// Each thread's, in order and apart.
    threads: Own<Column<Burst>>,
    places: Vec<Place>,
    /// From the end of `MPI_Init` to the start of `MPI_Finalize`.
    proper: TimeRange,
    basis: Basis,
}

impl Burst {
    fn has_counters(&self) -> bool {
        self.instructions > 0.0 && self.cycles > 0.0
    }

    /// Its IPC and its instructions or, by durations, its thread and its nanoseconds.
    fn point(&self, basis: Basis, thread: u32) -> Option<[f64; 2]> {
        match basis {
            Basis::Counters => {
                self.has_counters().then(|| [self.instructions / self.cycles, self.instructions].map(f64::from))
            }
            Basis::Duration => Some([thread.into(), self.range.duration() as f64]),
        }
    }

    fn time_in(&self, range: TimeRange) -> Time {
        self.range.intersect(range).duration()
    }
}

impl Place {
    fn name(self, outline: &Outline) -> String {
        let program = &outline.program;
        match (self.function.map(|it| program.name(it)), self.next_call.map(|it| program.lasting_site_name(it))) {
            (Some(function), Some(call)) => format!("{function}, before {call}"),
            (Some(function), None) => function,
            (None, Some(call)) => format!("before {call}"),
            (None, None) => "no known function".to_owned(),
        }
    }
}

impl Bursts {
    fn of(cx: &Cx) -> Result<Arc<Self>> {
        cx.engine.shared::<Cached<Self>>().get(cx.peers(), || Self::find(&cx.for_shared_work().store))
    }

    fn find(store: &Store) -> Result<Self> {
        let mut bursts = reading::read(store)?;
        let (proper, threads) = (bursts.proper, bursts.threads.values_mut());
        let time = |is_counted: fn(&Burst) -> bool| -> f64 {
            let counted = threads.par_iter().flatten_iter().filter(|it| is_counted(it));
            store.peers.sum(counted.map(|it| it.time_in(proper) as f64).sum())
        };
        let has_counters = 2.0 * time(Burst::has_counters) > time(|_| true);
        let basis = if has_counters { Basis::Counters } else { Basis::Duration };
        // Only a picture tells the threads apart.
        let features = |burst: &Burst| burst.point(basis, 1).filter(|_| burst.time_in(proper) > 0);
        let weighted = threads.iter().flatten().map(|it| (features(it), it.time_in(proper) as f64));
        let regions = Regions::of(&store.peers, weighted);
        threads.par_iter_mut().flatten_iter().for_each(|burst| {
            burst.cluster = features(burst).and_then(|it| regions.number_at(it)).unwrap_or(NO_CLUSTER)
        });
        Ok(Self { basis, ..bursts })
    }
}

impl Weighed for Bursts {
    fn bytes(&self) -> usize {
        self.threads.values().iter().map(Column::weight).sum()
    }
}

/// Each thread's steps for [`ThreadFunction::Cluster`] or [`ThreadFunction::BurstsWithin`].
pub(crate) fn burst_steps(cx: &Cx, call: &Call<ThreadFunction>) -> Result<Vec<Steps>> {
    let (bursts, corners) = (Bursts::of(cx)?, call.list(0).as_chunks::<2>().0);
    let corners: Vec<[f64; 2]> = corners.iter().map(|&[x, y]| [x, y.ln()]).collect();
    let of_thread = |(thread, own): (u32, &Column<Burst>)| {
        let mut steps = Steps::starting_at_zero(2 * own.len());
        for burst in own {
            let is_within = || burst.point(bursts.basis, thread).is_some_and(|[x, y]| encloses(&corners, [x, y.ln()]));
            let value = if call.function == ThreadFunction::Cluster { burst.cluster } else { is_within().into() };
            steps.push(burst.range.start, value.into());
            steps.push(burst.range.end, 0.0);
        }
        let mut steps = steps.finish(cx.store.outline.range().end);
        steps.drop_instants_at_start();
        steps
    };
    Ok(bursts.threads.par_iter().map(of_thread).collect())
}

/// A ray from a point within a polygon crosses an odd number of its sides.
fn encloses(corners: &[[f64; 2]], [x, y]: [f64; 2]) -> bool {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let crosses = |([x0, y0], [x1, y1]): (&[f64; 2], &[f64; 2])| {
        (*y0 > y) != (*y1 > y) && x < x0 + (x1 - x0) * (y - y0) / (y1 - y0)
    };
    sides.filter(|&side| crosses(side)).count() % 2 == 1
}
