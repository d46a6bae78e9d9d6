//! The clusters within a range: their sums, their places in the code, and the dots of their scatter plot.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Basis, Burst, Bursts};
use crate::analysis::ledger::Scope;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Outline, Time, TimeRange};
use crate::summary::signal::NO_CLUSTER;
use crate::{Error, Result};

/// Bursts this near share a dot, as a natural logarithm.
const DOT_STEP: f64 = 0.01;
/// Past so many threads, neighbours share a column of dots.
const MOST_DOT_COLUMNS: u32 = 256;
const MOST_DOTS: usize = 5_000;
/// A place is named for a cluster from this share of its time.
const LEAST_PLACE_SHARE: f64 = 0.02;

/// The clusters are those of the whole run, so their numbers stay during a zoom.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClustersQuery(pub Scope);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clusters {
    pub basis: Basis,
    pub range: TimeRange,
    /// The one with the most time first.
    pub clusters: Vec<Cluster>,
    /// The bursts that are in none.
    pub rest: Option<Cluster>,
    /// All bursts, by their place in the code.
    pub by_place: BTreeMap<String, BurstSums>,
    /// Those with the most time first.
    pub dots: Vec<Dot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    /// Its value in [`Signal::clusters`](crate::summary::signal::Signal::clusters).
    pub number: u8,
    /// Of the useful time.
    pub share: f64,
    pub bursts: u64,
    /// These four are of its mean burst.
    pub duration_ns: f64,
    pub instructions: Option<f64>,
    pub ipc: Option<f64>,
    pub frequency_ghz: Option<f64>,
    /// The mean thread's time in it, over that of the thread with the most.
    pub balance: f64,
    /// Each with its share of the cluster's time, the largest first.
    pub places: Vec<(String, f64)>,
    pub sums: BurstSums,
}

/// A burst that lies partly in the range adds that part of its time and of its counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BurstSums {
    pub bursts: f64,
    pub time_ns: f64,
    /// The time of the bursts that have counters, which the next two are of.
    pub counted_ns: f64,
    pub instructions: f64,
    pub cycles: f64,
}

/// Bursts that are nearly equal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dot {
    /// IPC and instructions or, by durations, the thread and nanoseconds.
    pub at: [f64; 2],
    pub cluster: u8,
    pub time_ns: Time,
}

impl BurstSums {
    fn of(burst: &Burst, time: Time) -> Self {
        let (time_ns, part) = (time as f64, time as f64 / burst.range.duration() as f64);
        let counted = if burst.has_counters() { part } else { 0.0 };
        let [instructions, cycles] = [burst.instructions, burst.cycles].map(|it| f64::from(it) * counted);
        Self {
            bursts: part,
            time_ns,
            counted_ns: if burst.has_counters() { time_ns } else { 0.0 },
            instructions,
            cycles,
        }
    }

    pub fn add(&mut self, more: Self) {
        self.bursts += more.bursts;
        self.time_ns += more.time_ns;
        self.counted_ns += more.counted_ns;
        self.instructions += more.instructions;
        self.cycles += more.cycles;
    }

    /// The counters stand for all the bursts if they cover most of their time.
    fn if_counted(self, value: f64) -> Option<f64> {
        (2.0 * self.counted_ns > self.time_ns).then_some(value)
    }

    pub fn all_instructions(self) -> Option<f64> {
        self.if_counted(self.instructions * self.time_ns / self.counted_ns)
    }

    pub fn ipc(self) -> Option<f64> {
        self.if_counted(self.instructions / self.cycles)
    }

    pub fn frequency_ghz(self) -> Option<f64> {
        self.if_counted(self.cycles / self.counted_ns)
    }
}

impl Answerable for ClustersQuery {
    type Answer = Clusters;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        self.0.covers(whole)
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let outline = &*cx.store.outline;
        if let Some(why) = outline.lacks_bursts() {
            return Err(Error::BadQuery(why.to_owned()));
        }
        let bursts = Bursts::of(cx)?;
        let range = match self.0 {
            Scope::Within(range) if range.intersect(bursts.proper).duration() > 0 => range.intersect(bursts.proper),
            Scope::Within(range) | Scope::Exactly(range) => range.intersect(outline.range()),
        };
        // The parts do not depend on the number of cores, so neither does the rounding.
        let threads_in_a_column = cx.peers().all_threads().div_ceil(MOST_DOT_COLUMNS);
        let tally = |run: Range<u32>| {
            let mut tally = Tally::default();
            run.for_each(|thread| tally.add_thread(&bursts, thread, thread - thread % threads_in_a_column, range));
            Ok(tally)
        };
        let parts = cx.store.collect_runs(tally)?;
        Ok(parts.into_iter().fold(Tally::default(), Tally::joined).summary(outline, &bursts, range))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    /// By cluster and place.
    sums: FxHashMap<(u8, u32), BurstSums>,
    /// For each cluster: its bursts, and the most time that a thread has in it.
    clusters: BTreeMap<u8, (u64, Time)>,
    working_threads: u32,
    dots: FxHashMap<(u8, [i32; 2]), Time>,
}

impl Tally {
    fn add_thread(&mut self, bursts: &Bursts, thread: u32, column: u32, range: TimeRange) {
        let (own, mut clusters) =
            (range.reaching(&bursts.threads[thread], |it| it.range), BTreeMap::<u8, (u64, Time)>::new());
        let step = |value: f64| (value.ln() / DOT_STEP).round() as i32;
        for burst in own {
            let time = burst.time_in(range);
            self.sums.entry((burst.cluster, burst.place)).or_default().add(BurstSums::of(burst, time));
            let (count, sum) = clusters.entry(burst.cluster).or_default();
            (*count, *sum) = (*count + 1, *sum + time);
            let Some([x, y]) = burst.point(bursts.basis, thread) else { continue };
            let x = if bursts.basis == Basis::Counters { step(x) } else { column as i32 };
            let sum = self.dots.entry((burst.cluster, [x, step(y)])).or_default();
            *sum = sum.saturating_add(time);
        }
        self.working_threads += u32::from(!own.is_empty());
        self.add_clusters(clusters);
    }

    fn add_clusters(&mut self, more: BTreeMap<u8, (u64, Time)>) {
        for (number, (count, time)) in more {
            let (all, most) = self.clusters.entry(number).or_default();
            (*all, *most) = (*all + count, time.max(*most));
        }
    }

    fn joined(mut self, more: Self) -> Self {
        more.sums.into_iter().for_each(|(key, sums)| self.sums.entry(key).or_default().add(sums));
        for (key, time) in more.dots {
            let sum = self.dots.entry(key).or_default();
            *sum = sum.saturating_add(time);
        }
        self.add_clusters(more.clusters);
        Self { working_threads: self.working_threads + more.working_threads, ..self }
    }

    fn summary(self, outline: &Outline, bursts: &Bursts, range: TimeRange) -> Clusters {
        let (mut by_place, mut by_cluster) =
            (BTreeMap::<String, BurstSums>::new(), BTreeMap::<u8, BTreeMap<String, BurstSums>>::new());
        for ((cluster, place), sums) in BTreeMap::from_iter(self.sums) {
            let name = bursts.places[place as usize].name(outline);
            by_place.entry(name.clone()).or_default().add(sums);
            by_cluster.entry(cluster).or_default().entry(name).or_default().add(sums);
        }
        let useful_ns: f64 = by_place.values().map(|it| it.time_ns).sum();
        let cluster = |(number, places): (u8, BTreeMap<String, BurstSums>)| {
            let mut places = Vec::from_iter(places);
            let (mut sums, (count, most)) = (BurstSums::default(), self.clusters[&number]);
            places.iter().for_each(|it| sums.add(it.1));
            places.sort_by(|one, other| other.1.time_ns.total_cmp(&one.1.time_ns));
            let shares = places.into_iter().map(|(name, own)| (name, own.time_ns / sums.time_ns)).enumerate();
            Cluster {
                number,
                share: sums.time_ns / useful_ns,
                bursts: count,
                duration_ns: sums.time_ns / sums.bursts,
                instructions: sums.all_instructions().map(|all| all / sums.bursts),
                ipc: sums.ipc(),
                frequency_ghz: sums.frequency_ghz(),
                balance: sums.time_ns / f64::from(self.working_threads) / most as f64,
                places: shares
                    .take_while(|(place, it)| *place == 0 || it.1 >= LEAST_PLACE_SHARE)
                    .map(|it| it.1)
                    .collect(),
                sums,
            }
        };
        let mut clusters: Vec<Cluster> = by_cluster.into_iter().map(cluster).collect();
        let rest = clusters.pop_if(|it| it.number == NO_CLUSTER);
        clusters.sort_by(|one, other| other.share.total_cmp(&one.share));
        let mut dots = Vec::from_iter(self.dots);
        dots.sort_unstable_by_key(|&(key, time)| (Reverse(time), key));
        let value = |step: i32| (f64::from(step) * DOT_STEP).exp();
        let dot = |&((cluster, [x, y]), time_ns): &((u8, [i32; 2]), Time)| Dot {
            at: [if bursts.basis == Basis::Counters { value(x) } else { x.into() }, value(y)],
            cluster,
            time_ns,
        };
        Clusters {
            basis: bursts.basis,
            range,
            clusters,
            rest,
            by_place,
            dots: dots.iter().take(MOST_DOTS).map(dot).collect(),
        }
    }
}
