//! Groups the iterations that are alike in duration, in useful time and in MPI time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::measure::Measure;
use super::{IterationMetric, Loop};
use crate::Result;
use crate::analysis::waits::Analysis;
use crate::model::Level;
use crate::store::Store;

const MOST_CLUSTERS: u8 = 6;
/// A member differs from its cluster's centre by this share of the duration at most.
const RADIUS: f64 = 0.15;
/// So many iterations are tried as a cluster's centre.
const TRIED_CENTRES: usize = 48;
const MOST_ODD: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct IterationCluster {
    /// From 0 for the largest in the whole run.
    pub id: u8,
    pub count: usize,
    pub mean_duration_ns: f64,
    /// The member nearest to their mean, as a place in [`Iterations::iterations`](super::Iterations::iterations).
    pub typical: usize,
}

/// An iteration's duration, and its useful and MPI time for each thread.
type Point = [f64; 3];

fn distance(one: &Point, other: &Point) -> f64 {
    let furthest = one.iter().zip(other).map(|(one, other)| (one - other).abs()).fold(0.0, f64::max);
    furthest / one[0].min(other[0]).max(1.0)
}

pub struct Clustering {
    points: Vec<Point>,
    clusters: Vec<Option<u8>>,
}

impl Clustering {
    pub fn of(store: &Store, analysis: &Analysis, found: &Loop) -> Result<Self> {
        let rows = |level| f64::from(store.outline.hierarchy.rows(level));
        let per_thread = rows(Level::Task) / rows(Level::Thread);
        let mut points: Vec<Point> = found.ranges.iter().map(|range| [range.duration() as f64, 0.0, 0.0]).collect();
        for (axis, metric) in [(1, IterationMetric::Useful), (2, IterationMetric::Mpi)] {
            let (spreads, _) = Measure::new(store, analysis, found, metric, 0..points.len())?.summarise();
            points.iter_mut().zip(spreads).for_each(|(point, spread)| point[axis] = spread.mean * per_thread);
        }
        Ok(Self::around_densest(points))
    }

    /// Takes out the iterations around the one with the most neighbours, again and again.
    fn around_densest(points: Vec<Point>) -> Self {
        let (mut clusters, mut rest) = (vec![None; points.len()], (0..points.len()).collect::<Vec<_>>());
        rest.sort_by(|&one, &other| points[one][0].total_cmp(&points[other][0]));
        let is_near = |one: usize, other: usize| distance(&points[one], &points[other]) <= RADIUS;
        for id in 0..MOST_CLUSTERS {
            let tried = rest.iter().step_by(rest.len().div_ceil(TRIED_CENTRES).max(1));
            let counted = tried.map(|&centre| (rest.iter().filter(|&&it| is_near(centre, it)).count(), centre));
            let Some((2.., centre)) = counted.max() else { break };
            rest.extract_if(.., |place| is_near(centre, *place)).for_each(|place| clusters[place] = Some(id));
        }
        Self { points, clusters }
    }

    pub fn cluster_of(&self, place: usize) -> Option<u8> {
        self.clusters[place]
    }

    fn members(&self, id: u8, places: Range<usize>) -> impl Iterator<Item = usize> {
        places.filter(move |&place| self.clusters[place] == Some(id))
    }

    fn mean(&self, id: u8, places: Range<usize>) -> Point {
        let count = self.members(id, places.clone()).count().max(1) as f64;
        [0, 1, 2].map(|axis| self.members(id, places.clone()).map(|it| self.points[it][axis]).sum::<f64>() / count)
    }

    pub fn clusters(&self, places: Range<usize>) -> Vec<IterationCluster> {
        let cluster = |id: u8| {
            let (mean, members) = (self.mean(id, places.clone()), || self.members(id, places.clone()));
            let off = |place: &usize| distance(&self.points[*place], &mean);
            let typical = members().min_by(|one, other| off(one).total_cmp(&off(other)))? - places.start;
            Some(IterationCluster { id, count: members().count(), mean_duration_ns: mean[0], typical })
        };
        (0..MOST_CLUSTERS).filter_map(cluster).collect()
    }

    pub fn odd(&self, places: Range<usize>) -> Vec<usize> {
        let usual = self.mean(0, 0..self.points.len());
        let off = |place: &usize| distance(&self.points[*place], &usual);
        let mut odd: Vec<usize> = places.clone().filter(|&place| self.clusters[place] != Some(0)).collect();
        odd.sort_by(|one, other| off(other).total_cmp(&off(one)));
        odd.iter().take(MOST_ODD).map(|place| place - places.start).collect()
    }
}
