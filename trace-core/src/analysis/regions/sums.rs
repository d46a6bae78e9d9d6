//! Adds instances up, and turns the sums into the answer.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::names::{LockName, Names};
use super::{LockCost, RegionCost, Stretch};
use crate::model::Code;
use crate::model::EventType;
use crate::model::FunctionId;

/// A program may have a lock for each of its objects.
const MOST_LOCKS: usize = 8;

/// Nanoseconds of thread time over the team's size.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Split {
    pub imbalance: f64,
    pub lock: f64,
    pub overhead: f64,
    pub other: f64,
    /// Part of `imbalance`.
    pub lock_imbalance: f64,
}

impl Split {
    pub fn add(&mut self, other: Self) {
        self.imbalance += other.imbalance;
        self.lock += other.lock;
        self.overhead += other.overhead;
        self.other += other.other;
        self.lock_imbalance += other.lock_imbalance;
    }

    fn gain(self) -> f64 {
        self.imbalance + self.lock + self.overhead + self.other
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct LockSum {
    pub time: f64,
    pub acquisitions: u64,
}

/// Of a region or a loop.
#[derive(Default, Serialize, Deserialize)]
pub struct Cost {
    pub instances: u64,
    processes: u32,
    /// That of the instance added last. They come process by process.
    task: Option<u32>,
    team: usize,
    elapsed: u64,
    split: Split,
    worst: Option<(f64, Stretch)>,
    pub chunks: u64,
    pub locks: FxHashMap<LockName, LockSum>,
    pub concurrency: Vec<u64>,
    pub construct: Option<FunctionId>,
    pub schedule: Option<(EventType, i64)>,
}

impl Cost {
    pub fn add_instance(&mut self, stretch: Stretch, team: usize, split: Split) {
        self.instances += 1;
        self.processes += u32::from(self.task.replace(stretch.task) != Some(stretch.task));
        self.team = self.team.max(team);
        self.elapsed += stretch.range.duration() as u64;
        self.split.add(split);
        self.offer_worst((split.gain(), stretch));
    }

    fn offer_worst(&mut self, instance: (f64, Stretch)) {
        self.worst = self.worst.filter(|worst| worst.0 >= instance.0).or(Some(instance));
    }

    /// `other` is of other processes.
    fn add(&mut self, other: Self) {
        self.add_details(&other);
        self.instances += other.instances;
        self.processes += other.processes;
        self.team = self.team.max(other.team);
        self.elapsed += other.elapsed;
        self.split.add(other.split);
        other.worst.into_iter().for_each(|worst| self.offer_worst(worst));
        self.construct = self.construct.or(other.construct);
        self.schedule = self.schedule.or(other.schedule);
    }

    /// What is counted only for loops, and which a region gets from them.
    fn add_details(&mut self, other: &Self) {
        self.chunks += other.chunks;
        add_each(&mut self.concurrency, &other.concurrency);
        for (&name, more) in &other.locks {
            let sum = self.locks.entry(name).or_default();
            sum.time += more.time;
            sum.acquisitions += more.acquisitions;
        }
    }

    fn finish(self, name: String, source: Option<String>, names: &Names) -> RegionCost {
        let Split { imbalance, lock, overhead, other, lock_imbalance } = self.split;
        let parts = [imbalance, lock, overhead, other].map(|time| time.round() as u64);
        let [imbalance_ns, lock_ns, overhead_ns, other_ns] = parts;
        let mut locks: Vec<_> = self.locks.into_iter().collect();
        locks.sort_by(|one, other| other.1.time.total_cmp(&one.1.time));
        let lock_cost = |(lock, LockSum { time, acquisitions })| LockCost {
            name: names.lock(lock),
            lock_ns: time.round() as u64,
            acquisitions,
        };
        RegionCost {
            name,
            number: 0,
            source,
            schedule: self.schedule.and_then(|event| names.schedule(event)),
            instances: self.instances,
            processes: self.processes,
            threads: self.team as u32,
            elapsed_ns: self.elapsed,
            potential_gain_ns: parts.iter().sum(),
            imbalance_ns,
            lock_ns,
            overhead_ns,
            other_ns,
            lock_imbalance_ns: lock_imbalance.round() as u64,
            chunks: self.chunks,
            locks: locks.into_iter().take(MOST_LOCKS).map(lock_cost).collect(),
            concurrency_ns: self.concurrency,
            worst: self.worst.unwrap_or_default().1,
            loops: Vec::new(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct RegionSums {
    pub whole: Cost,
    /// By their place in the region.
    pub loops: BTreeMap<usize, Cost>,
}

impl RegionSums {
    pub fn add(&mut self, other: Self) {
        self.whole.add(other.whole);
        other.loops.into_iter().for_each(|(place, cost)| self.loops.entry(place).or_default().add(cost));
    }

    pub fn finish(mut self, code: Code, names: &Names) -> RegionCost {
        self.loops.values().for_each(|cost| self.whole.add_details(cost));
        let finish_loop = |(place, cost): (usize, Cost)| {
            let source = cost.construct.and_then(|function| names.source_of(function));
            RegionCost { number: place as u32 + 1, ..cost.finish(format!("loop {}", place + 1), source, names) }
        };
        let loops = self.loops.into_iter().map(finish_loop).collect();
        RegionCost { loops, ..self.whole.finish(names.region(code), names.source(code), names) }
    }
}

pub fn add_each(sums: &mut Vec<u64>, more: &[u64]) {
    sums.resize(sums.len().max(more.len()), 0);
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}
