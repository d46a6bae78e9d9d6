//! What each GPU does with its time. `docs/gpu.md` gives the definitions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::graph::{Launched, PathId, Stream, WorkKind};
use super::ledger::{Judged, Scope};
use super::waits::Analysis;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{FunctionId, Level, Outline, Time, TimeRange, TrackKind};
use crate::platform::peers::Peers;

/// Between two kernels that are both queued, a device pauses for less than this.
const LONGEST_PAUSE_NS: Time = 30_000;
const MOST_GAPS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DevicesQuery(pub Scope);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Devices {
    pub judged: Judged,
    pub devices: Vec<Device>,
    pub efficiency: Option<DeviceFactors>,
    /// The most time first.
    pub kernels: Vec<Kernel>,
    /// The longest.
    pub gaps: Vec<Gap>,
}

/// One GPU, as one process uses it. Time in which several of its streams do the same counts once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub task: u32,
    /// Kernels and copies.
    pub operations: u64,
    /// From the first start to the last end.
    pub span_ns: Time,
    /// Within the span. It is the sum of the next three.
    pub idle_ns: Time,
    pub idle_for_host_ns: Time,
    pub idle_between_kernels_ns: Time,
    pub idle_otherwise_ns: Time,
    pub compute_ns: Time,
    pub communication_ns: Time,
    /// Communication during compute.
    pub overlapped_ns: Time,
    pub copy_ns: Time,
}

/// The first is the product of the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceFactors {
    /// The mean compute time over the judged length.
    pub parallel: f64,
    /// The mean compute time over the largest.
    pub load_balance: f64,
    /// The largest compute time over the largest busy time.
    pub communication: f64,
    /// The largest busy time over the judged length.
    pub orchestration: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub kind: WorkKind,
    /// In [`Signal::functions`](crate::summary::signal::Signal::functions).
    pub value: Option<f64>,
    pub calls: u64,
    pub total_ns: u64,
    /// The row and the time of its longest run.
    pub longest: (u32, TimeRange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Idleness {
    /// The next work had not been launched yet.
    Host,
    BetweenKernels,
    Other,
}

/// A time in which a device has nothing on any stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// Its place in [`Devices::devices`].
    pub device: usize,
    /// The stream that ends it.
    pub thread: u32,
    pub range: TimeRange,
    pub why: Idleness,
    /// The function in which the host spent most of it, if it waits for the host.
    pub host_function: Option<String>,
}

impl Idleness {
    pub fn words(self) -> &'static str {
        ["The host had not launched more", "Between queued kernels", "Queued, or no launch is recorded"][self as usize]
    }
}

impl Answerable for DevicesQuery {
    type Answer = Devices;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (outline, analysis) = (&*cx.store.outline, &cx.waits()?);
        let (judged, all) = (analysis.run.judge(outline, self.0), DeviceWork::own(outline, analysis));
        let devices = DeviceWork::measure_all(&all, analysis, judged.range);
        let first = devices.partition_point(|device| device.task < analysis.peers.tasks().start);
        let of_device = |(device, own): (usize, &DeviceWork)| {
            Vec::from_iter(own.gaps(judged.range).map(|it| (first + device, it.0, it.1, *it.2)))
        };
        let mut gaps: Vec<_> = all.par_iter().enumerate().flat_map_iter(of_device).collect();
        gaps.sort_by_key(|gap| Reverse(gap.1.duration()));
        let describe = |(device, range, thread, next): (usize, TimeRange, u32, Launched)| {
            let why = idleness(analysis, range, &next);
            let launch = next.launch.filter(|_| why == Idleness::Host);
            let until = |at| TimeRange::new(range.start, analysis.execution.op(at).enter);
            let host_function = launch.and_then(|at| busiest_function(outline, analysis, at.thread, until(at)));
            Gap { device, thread, range, why, host_function }
        };
        let mut gaps = analysis.peers.collect(gaps.into_iter().take(MOST_GAPS).map(describe).collect());
        gaps.sort_by_key(|gap| Reverse(gap.range.duration()));
        gaps.truncate(MOST_GAPS);
        Ok(Devices {
            efficiency: DeviceFactors::of(&devices, judged.length_ns),
            kernels: kernels(outline, &analysis.peers, &all, judged.range),
            gaps,
            devices,
            judged,
        })
    }
}

/// All the work of one device.
pub(crate) struct DeviceWork<'a> {
    pub task: u32,
    name: String,
    /// Each with its stream, in the order of their starts.
    pub work: Vec<(u32, &'a Launched)>,
}

impl<'a> DeviceWork<'a> {
    /// Those of this process's tasks.
    pub fn own(outline: &Outline, analysis: &'a Analysis) -> Vec<Self> {
        let place = |it: &Stream| {
            (
                outline.hierarchy.parent(Level::Thread, it.thread),
                outline.streams.get(&it.thread).map_or(0, |id| id.device),
            )
        };
        let mut streams: Vec<&Stream> =
            analysis.execution.streams.iter().filter(|it| outline.track_kind(it.thread) == TrackKind::Stream).collect();
        streams.sort_by_key(|it| place(it));
        let mut all = Vec::new();
        for of_task in streams.chunk_by(|one, next| place(one).0 == place(next).0) {
            for own in of_task.chunk_by(|one, next| place(one) == place(next)) {
                let ((task, device), mut work) = (
                    place(own[0]),
                    Vec::from_iter(own.iter().flat_map(|it| it.work.iter().map(|work| (it.thread, work)))),
                );
                work.sort_by_key(|it| it.1.range.start);
                let name = match (outline.hierarchy.rows(Level::Task), own.len() == of_task.len()) {
                    (1, _) => format!("GPU {device}"),
                    (_, true) => outline.row_name(Level::Task, task),
                    (_, false) => format!("{}, GPU {device}", outline.row_name(Level::Task, task)),
                };
                all.push(Self { task, name, work });
            }
        }
        all
    }

    /// The work that reaches into `range`, with the part of it that does.
    pub fn within(&self, range: TimeRange) -> impl Iterator<Item = (TimeRange, u32, &'a Launched)> {
        let reaching = self.work.iter().filter(move |it| {
            it.1.range.start < range.end && (it.1.range.end > range.start || it.1.range.start >= range.start)
        });
        reaching.map(move |&(thread, work)| (work.range.intersect(range), thread, work))
    }

    /// Each with the stream and the work that end it.
    pub fn gaps(&self, range: TimeRange) -> impl Iterator<Item = (TimeRange, u32, &'a Launched)> {
        let mut busy_until = None;
        self.within(range).filter_map(move |(part, thread, work)| {
            let gap = TimeRange::new(busy_until.unwrap_or(part.start), part.start);
            busy_until = busy_until.max(Some(part.end));
            (gap.duration() > 0).then_some((gap, thread, work))
        })
    }

    /// The devices of all processes, each of which gives its `own`.
    pub fn measure_all(own: &[Self], analysis: &Analysis, range: TimeRange) -> Vec<Device> {
        analysis.peers.gather(own.par_iter().map(|it| it.measure(analysis, range)).collect())
    }

    fn measure(&self, analysis: &Analysis, range: TimeRange) -> Device {
        let union = |kinds: &[WorkKind]| {
            let parts = self.within(range).filter(|it| kinds.contains(&it.2.kind)).map(|it| it.0);
            parts
                .fold((0, 0), |(sum, until), part| {
                    (sum + (part.end - part.start.max(until)).max(0), part.end.max(until))
                })
                .0
        };
        let mut idle = [0; 3];
        self.gaps(range).for_each(|(gap, _, next)| idle[idleness(analysis, gap, next) as usize] += gap.duration());
        let [compute_ns, communication_ns, copy_ns] =
            [WorkKind::Compute, WorkKind::Communication, WorkKind::Copy].map(|it| union(&[it]));
        Device {
            name: self.name.clone(),
            task: self.task,
            operations: self.within(range).count() as u64,
            span_ns: self.within(range).map(|it| it.0).reduce(TimeRange::union).map_or(0, TimeRange::duration),
            idle_ns: idle.iter().sum(),
            idle_for_host_ns: idle[Idleness::Host as usize],
            idle_between_kernels_ns: idle[Idleness::BetweenKernels as usize],
            idle_otherwise_ns: idle[Idleness::Other as usize],
            compute_ns,
            communication_ns,
            overlapped_ns: compute_ns + communication_ns - union(&[WorkKind::Compute, WorkKind::Communication]),
            copy_ns,
        }
    }
}

impl DeviceFactors {
    pub(crate) fn of(devices: &[Device], length: Time) -> Option<Self> {
        let most = devices.iter().map(|it| it.compute_ns).max()? as f64;
        let mean = devices.iter().map(|it| it.compute_ns as f64).sum::<f64>() / devices.len() as f64;
        let (busy, length) = (devices.iter().map(|it| it.span_ns - it.idle_ns).max()? as f64, length as f64);
        let ratio = |part: f64, whole: f64| if whole > 0.0 { (part / whole).min(1.0) } else { 0.0 };
        Some(Self {
            parallel: ratio(mean, length),
            load_balance: ratio(mean, most),
            communication: ratio(most, busy),
            orchestration: ratio(busy, length),
        })
    }
}

fn idleness(analysis: &Analysis, gap: TimeRange, next: &Launched) -> Idleness {
    match next.launch {
        Some(launch) if analysis.execution.op(launch).enter > gap.start => Idleness::Host,
        _ if gap.duration() < LONGEST_PAUSE_NS => Idleness::BetweenKernels,
        _ => Idleness::Other,
    }
}

fn busiest_function(outline: &Outline, analysis: &Analysis, thread: u32, range: TimeRange) -> Option<String> {
    let mut times: FxHashMap<PathId, Time> = FxHashMap::default();
    let steps = analysis.execution.threads[thread].activity.steps(range);
    steps.for_each(|(part, path, _)| *times.entry(path).or_default() += part.duration());
    times.into_iter().max_by_key(|&(path, time)| (time, path)).map(|it| analysis.execution.paths.name(outline, it.0))
}

impl Kernel {
    fn add(&mut self, calls: u64, total_ns: u64, longest: (u32, TimeRange)) {
        (self.calls, self.total_ns) = (self.calls + calls, self.total_ns.saturating_add(total_ns));
        self.longest = if longest.1.duration() > self.longest.1.duration() { longest } else { self.longest };
    }
}

fn kernels(outline: &Outline, peers: &Peers, devices: &[DeviceWork], range: TimeRange) -> Vec<Kernel> {
    let mut own: BTreeMap<Option<FunctionId>, Kernel> = BTreeMap::new();
    for (part, thread, work) in devices.iter().flat_map(|device| device.within(range)) {
        let kernel = own.entry(work.function).or_insert_with(|| Kernel {
            name: work.function.map_or("Copy".to_owned(), |it| outline.program.name(it)),
            kind: work.kind,
            value: work.function.map(FunctionId::value),
            calls: 0,
            total_ns: 0,
            longest: (thread, part),
        });
        kernel.add(1, part.duration() as u64, (thread, part));
    }
    let join = |mut kernel: Kernel, more: Kernel| {
        kernel.add(more.calls, more.total_ns, more.longest);
        kernel
    };
    let mut all: Vec<Kernel> = peers.merge(own, join).into_values().collect();
    all.sort_by(|one, other| other.total_ns.cmp(&one.total_ns).then_with(|| one.name.cmp(&other.name)));
    all
}
