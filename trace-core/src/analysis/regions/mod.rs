//! Serial time, and what each OpenMP region and loop could gain, by VTune's definitions. `docs/openmp.md` gives them.

mod instance;
mod loops;
mod names;
mod records;
mod serial;
mod sums;

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::names::Names;
use self::records::Records;
use self::serial::SerialSums;
use self::sums::{RegionSums, add_each};
use super::ledger::Heading;
use super::waits::Analysis;
use crate::Result;
use crate::analysis::graph::{Execution, Region};
use crate::context::{Answerable, Cost, Cx};
use crate::model::Code;
use crate::model::{Level, Outline, Time, TimeRange};
use crate::store::Store;

/// Asks for the [`Regions`] of a range. An instance that reaches out of it counts with its part inside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionsQuery(pub TimeRange);

impl Answerable for RegionsQuery {
    type Answer = Regions;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        regions(&cx.store, &cx.waits()?, self.0)
    }
}

/// Times are summed over the processes that use OpenMP.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Regions {
    /// Those that have a region anywhere in the trace.
    pub processes: u32,
    /// The largest team anywhere in the trace.
    pub threads: u32,
    /// The masters' time outside regions.
    pub serial_ns: u64,
    pub parallel_ns: u64,
    pub serial: Serial,
    /// For how long 0, 1, 2 and so on threads of a process worked at once.
    pub concurrency_ns: Vec<u64>,
    /// The largest potential gain first.
    pub regions: Vec<RegionCost>,
}

impl Regions {
    /// What part of the masters' whole time `ns` is.
    pub fn share_of(&self, ns: u64) -> f64 {
        ns as f64 / (self.serial_ns + self.parallel_ns).max(1) as f64
    }
}

/// A time on one process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub task: u32,
    pub range: TimeRange,
}

/// What the masters do outside regions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Serial {
    /// The part in which they compute, and are not in MPI or I/O.
    pub working_ns: u64,
    pub longest: Option<Stretch>,
    /// The heaviest 200, in order.
    pub paths: Vec<SerialPath>,
}

/// A call path's own serial time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SerialPath {
    pub name: String,
    /// Outermost first.
    pub callers: Vec<String>,
    pub is_mpi: bool,
    pub total_ns: u64,
    pub longest: Stretch,
}

/// All instances of a region, or of one of its loops. The gain and its parts are thread time over the team's size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RegionCost {
    /// No other region has it, whatever the range. A loop's is like `loop 2`.
    pub name: String,
    /// A loop's number in its region, from 1. A region's is 0.
    pub number: u32,
    /// `file:line`
    pub source: Option<String>,
    pub schedule: Option<String>,
    pub instances: u64,
    pub processes: u32,
    /// The largest team.
    pub threads: u32,
    pub elapsed_ns: u64,
    /// The sum of the next four.
    pub potential_gain_ns: u64,
    /// Waiting at barriers for the last thread.
    pub imbalance_ns: u64,
    pub lock_ns: u64,
    /// The runtime's work: forks, joins, barriers that all have reached, and handing out chunks.
    pub overhead_ns: u64,
    /// MPI calls, I/O and any other time without work.
    pub other_ns: u64,
    /// The part of `imbalance_ns` that is there only because threads waited for locks.
    pub lock_imbalance_ns: u64,
    /// 0 if the trace records none.
    pub chunks: u64,
    /// The costliest few.
    pub locks: Vec<LockCost>,
    /// For how long 0, 1, 2 and so on threads worked at once.
    pub concurrency_ns: Vec<u64>,
    /// The instance with the largest gain.
    pub worst: Stretch,
    /// A region's stretches between barriers that lie in the range, in order. A loop has none.
    pub loops: Vec<RegionCost>,
}

impl RegionCost {
    /// The time at locks, and the barrier waiting that it caused.
    pub fn due_to_locks_ns(&self) -> u64 {
        self.lock_ns + self.lock_imbalance_ns
    }

    /// The barrier waiting that no lock caused.
    pub fn due_to_imbalance_ns(&self) -> u64 {
        self.imbalance_ns.saturating_sub(self.lock_imbalance_ns)
    }
}

/// One lock's part of [`RegionCost::lock_ns`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LockCost {
    pub name: String,
    pub lock_ns: u64,
    pub acquisitions: u64,
}

/// What some processes add to the answer.
#[derive(Default, Serialize, Deserialize)]
struct Sums {
    serial: SerialSums,
    regions: BTreeMap<Code, RegionSums>,
}

impl Sums {
    fn plus(mut self, other: Self) -> Self {
        self.serial.add(other.serial);
        other.regions.into_iter().for_each(|(code, sums)| self.regions.entry(code).or_default().add(sums));
        self
    }
}

/// Reads the states of the range once, so the cost follows their number.
pub(crate) fn regions(store: &Store, analysis: &Analysis, range: TimeRange) -> Result<Regions> {
    let (outline, execution) = (&*store.outline, &analysis.execution);
    if execution.region_codes.is_empty() {
        return Ok(Regions::default());
    }
    let processes: Vec<&[Region]> = execution.regions.chunk_by(|one, next| master(one) == master(next)).collect();
    let names = Names::new(outline, execution);
    let of_run = |run: Range<u32>| {
        let [first, end] = [run.start, run.end].map(|it| processes.partition_point(|own| master(&own[0]) < it));
        sum(store, execution, &names, &processes[first..end], range)
    };
    let sums = store.own_runs().map(of_run).collect::<Result<Vec<Sums>>>()?;
    let Sums { serial, regions } = store.peers.reduce(sums.into_iter().fold(Sums::default(), Sums::plus), Sums::plus);

    let mut regions: Vec<RegionCost> = regions.into_iter().map(|(code, sums)| sums.finish(code, &names)).collect();
    regions.sort_by_key(|region| std::cmp::Reverse(region.potential_gain_ns));
    let mut concurrency_ns = vec![(serial.total - serial.working) as u64, serial.working as u64];
    regions.iter().for_each(|region| add_each(&mut concurrency_ns, &region.concurrency_ns));
    Ok(Regions {
        processes: store.peers.sum(processes.len() as u32),
        threads: store.peers.max(execution.regions.iter().map(|it| it.members.len() as u32).max()).unwrap_or(0),
        serial_ns: serial.total as u64,
        parallel_ns: regions.iter().map(|region| region.elapsed_ns).sum(),
        serial: serial.finish(&names),
        concurrency_ns,
        regions,
    })
}

/// `processes` are neighbours, each with all its instances.
fn sum(store: &Store, execution: &Execution, names: &Names, processes: &[&[Region]], range: TimeRange) -> Result<Sums> {
    let (hierarchy, mut sums) = (&store.outline.hierarchy, Sums::default());
    let Some((first, last)) = processes.first().zip(processes.last()) else { return Ok(sums) };
    let task_of = |own: &[Region]| hierarchy.parent(Level::Thread, master(&own[0]));
    // Who comes last to a barrier is known only from the whole instance.
    let in_range = processes.iter().flat_map(|own| within(own, range));
    let (start, end): (Time, Time) =
        in_range.fold((range.start, range.end), |(start, end), it| (start.min(it.range.start), end.max(it.range.end)));
    let threads = master(&first[0])..hierarchy.children(Level::Task, task_of(last)).end;
    let records = Records::read(store, threads, TimeRange::new(start, end))?;
    for own in processes {
        let task = task_of(own);
        let process = instance::Process { outline: &store.outline, execution, names, records: &records, task, range };
        sums.serial.add_process(&process, master(&own[0]), own);
        within(own, range).iter().for_each(|it| process.add(it, sums.regions.entry(names.code_of(it)).or_default()));
    }
    Ok(sums)
}

/// Each instance of some loops, which are given by their region's name and their number in an answer.
pub(crate) fn loops_named<'a>(
    outline: &Outline,
    analysis: &'a Analysis,
    named: &[(&str, u32)],
) -> Vec<(&'a Region, TimeRange)> {
    let names = Names::new(outline, &analysis.execution);
    let last_work = |thread: u32, range: TimeRange| {
        let steps = analysis.books[thread].steps(range);
        steps.filter(|step| step.1 == Heading::Useful).last().map(|step| step.0.end)
    };
    let (mut numbers, mut found): (BTreeMap<Code, Vec<u32>>, _) = (BTreeMap::new(), Vec::new());
    for region in &analysis.execution.regions {
        let wanted = numbers.entry(region.code).or_insert_with(|| {
            let name = names.region(names.code_of(region));
            named.iter().filter(|it| it.0 == name).map(|it| it.1).collect()
        });
        let count = wanted.iter().max().map_or(0, |&last| last as usize);
        let own = loops::loops(region, last_work).take(count).filter(|it| wanted.contains(&(it.place as u32 + 1)));
        found.extend(own.map(|it| (region, it.range)));
    }
    found
}

fn master(region: &Region) -> u32 {
    region.members[0].thread
}

/// The instances of one process that reach into `range`.
fn within(own: &[Region], range: TimeRange) -> &[Region] {
    let rest = &own[own.partition_point(|region| region.range.end <= range.start)..];
    &rest[..rest.partition_point(|region| region.range.start < range.end && range.duration() > 0)]
}
