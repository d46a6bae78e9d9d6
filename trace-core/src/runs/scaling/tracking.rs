//! Follows the clusters of bursts from run to run.
//!
//! A cluster of one run may be several in the next, so what is followed is a part of the code: the places that clusters
//! share in any run. Its sums are of all the bursts there, however each run has clustered them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Factor;
use crate::query::{BurstSums, Cluster, Clusters};
use crate::runs::Run;
use crate::runs::run::ratio;

/// A place belongs to a cluster from this share of the cluster's time.
const LEAST_PLACE_SHARE: f64 = 0.1;
/// Clusters at the same places are the same phase if each thread has as many bursts of them, within this factor.
const MOST_COUNT_RATIO: f64 = 1.1;
/// POP's line.
const LEAST_GOOD: f64 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackedCluster {
    /// The one with the most time in the last run first.
    pub places: Vec<String>,
    /// One for each point of the series.
    pub points: Vec<TrackedPoint>,
    /// If it scales by under 80% at the last point: the factor that falls most, or computation scaling without counters.
    pub limit: Option<Factor>,
}

/// Its numbers are means over the point's runs. The last four are against the first point, as in POP's table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackedPoint {
    /// Its clusters in the point's first run.
    pub clusters: Vec<u8>,
    /// Of the useful time.
    pub share: f64,
    /// Over all threads.
    pub time_ns: f64,
    pub instructions: Option<f64>,
    pub ipc: Option<f64>,
    pub frequency_ghz: Option<f64>,
    pub computation_scaling: Option<f64>,
    pub instruction_scaling: Option<f64>,
    pub ipc_scaling: Option<f64>,
    pub frequency_scaling: Option<f64>,
}

/// A part of the code in each run: its clusters, and its sums.
type Part = Vec<(Vec<u8>, BurstSums)>;

/// `runs` are in the order of their parameters. There is none unless all are traces with bursts.
pub fn track(runs: &[(&Run, f64)], is_weak: bool) -> Vec<TrackedCluster> {
    let Some(found) = runs.iter().map(|(run, _)| run.clusters.as_ref()).collect::<Option<Vec<&Clusters>>>() else {
        return Vec::new();
    };
    let mut tracked = Vec::new();
    for places in shared_places(&found) {
        let mut names: Vec<String> = places.iter().map(|&it| it.to_owned()).collect();
        let last_time = |name: &String| found.last().and_then(|it| it.by_place.get(name)).map_or(0.0, |it| it.time_ns);
        names.sort_by(|one, other| last_time(other).total_cmp(&last_time(one)));
        for part in parts(runs, &found, &places) {
            let points = points(runs, &part, is_weak);
            tracked.push(TrackedCluster { places: names.clone(), limit: points.last().and_then(limit), points });
        }
    }
    let last_share = |it: &TrackedCluster| it.points.last().map_or(0.0, |point| point.share);
    tracked.sort_by(|one, other| last_share(other).total_cmp(&last_share(one)));
    tracked
}

fn main_places(cluster: &Cluster) -> impl Iterator<Item = &str> {
    let main = cluster.places.iter().enumerate().filter(|(place, it)| *place == 0 || it.1 >= LEAST_PLACE_SHARE);
    main.map(|(_, it)| it.0.as_str())
}

/// Sets of places that have none in common, such that each cluster's main places lie in one.
fn shared_places<'a>(found: &[&'a Clusters]) -> Vec<BTreeSet<&'a str>> {
    let mut sets: Vec<BTreeSet<&str>> = Vec::new();
    for cluster in found.iter().flat_map(|it| &it.clusters) {
        let own: BTreeSet<&str> = main_places(cluster).collect();
        let joined = sets.extract_if(.., |set| !set.is_disjoint(&own)).flatten().chain(own.clone()).collect();
        sets.push(joined);
    }
    sets
}

/// One part, unless every run has the same phases at these places.
fn parts(runs: &[(&Run, f64)], found: &[&Clusters], places: &BTreeSet<&str>) -> Vec<Part> {
    let is_here = |cluster: &&Cluster| main_places(cluster).any(|it| places.contains(it));
    let mut here: Vec<Vec<&Cluster>> = found.iter().map(|it| it.clusters.iter().filter(is_here).collect()).collect();
    let size = |it: &Cluster| it.instructions.unwrap_or(it.duration_ns);
    here.iter_mut().for_each(|own| own.sort_by(|one, other| size(other).total_cmp(&size(one))));
    let for_each_thread = |run: usize, phase: usize| here[run][phase].sums.bursts / f64::from(runs[run].0.threads());
    let is_like_first = |run: usize| {
        let is_alike =
            |phase| (for_each_thread(run, phase) / for_each_thread(0, phase)).ln().abs() <= MOST_COUNT_RATIO.ln();
        here[run].len() == here[0].len() && (0..here[0].len()).all(is_alike)
    };
    if here[0].len() > 1 && (1..runs.len()).all(is_like_first) {
        let phase = |phase: usize| here.iter().map(|own| (vec![own[phase].number], own[phase].sums)).collect();
        return (0..here[0].len()).map(phase).collect();
    }
    let in_run = |(all, own): (&&Clusters, &Vec<&Cluster>)| {
        let mut sums = BurstSums::default();
        places.iter().filter_map(|&place| all.by_place.get(place)).for_each(|more| sums.add(*more));
        (Vec::from_iter(own.iter().map(|it| it.number).collect::<BTreeSet<u8>>()), sums)
    };
    vec![found.iter().zip(&here).map(in_run).collect()]
}

fn points(runs: &[(&Run, f64)], part: &Part, is_weak: bool) -> Vec<TrackedPoint> {
    let members: Vec<_> = runs.iter().zip(part).collect();
    let mut points: Vec<TrackedPoint> = Vec::new();
    for repeats in members.chunk_by(|one, next| one.0.1 == next.0.1) {
        let (mut sums, count) = (BurstSums::default(), repeats.len() as f64);
        repeats.iter().for_each(|(_, own)| sums.add(own.1));
        let all = repeats.iter().flat_map(|((run, _), _)| &run.clusters).flat_map(|it| it.by_place.values());
        let (time_ns, instructions) = (sums.time_ns / count, sums.all_instructions().map(|all| all / count));
        let work = if is_weak { f64::from(repeats[0].0.0.threads()) / f64::from(runs[0].0.threads()) } else { 1.0 };
        let (ipc, frequency_ghz) = (sums.ipc(), sums.frequency_ghz());
        let first = points.first().map_or([Some(time_ns), instructions, ipc, frequency_ghz], |it| {
            [Some(it.time_ns), it.instructions, it.ipc, it.frequency_ghz]
        });
        let over = |part: Option<f64>, whole: Option<f64>| ratio(part?, whole?);
        points.push(TrackedPoint {
            clusters: repeats[0].1.0.clone(),
            share: ratio(sums.time_ns, all.map(|it| it.time_ns).sum()).unwrap_or(0.0),
            time_ns,
            instructions,
            ipc,
            frequency_ghz,
            computation_scaling: over(first[0], Some(time_ns / work)),
            instruction_scaling: over(first[1], instructions.map(|it| it / work)),
            ipc_scaling: over(ipc, first[2]),
            frequency_scaling: over(frequency_ghz, first[3]),
        });
    }
    points
}

fn limit(last: &TrackedPoint) -> Option<Factor> {
    last.computation_scaling.filter(|&it| it < LEAST_GOOD)?;
    let factors = [
        (Factor::InstructionScaling, last.instruction_scaling),
        (Factor::IpcScaling, last.ipc_scaling),
        (Factor::FrequencyScaling, last.frequency_scaling),
    ];
    let least = factors
        .into_iter()
        .filter_map(|(factor, value)| Some((factor, value?)))
        .min_by(|one, other| one.1.total_cmp(&other.1));
    Some(least.map_or(Factor::ComputationScaling, |it| it.0))
}
