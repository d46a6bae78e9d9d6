//! The multiplicative efficiencies of the POP centre of excellence.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::devices::{DeviceFactors, DeviceWork};
use super::ledger::{Judged, Ledger, LeftOut, Scope};
use super::replay::{self, Change, Network};
use super::waits::Analysis;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Outline, Time, TimeRange};
use crate::{Error, Result};

const MOST_WINDOWS: u32 = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficiencyQuery(pub Scope);

impl Answerable for EfficiencyQuery {
    type Answer = Efficiency;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        self.0.covers(whole)
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (outline, analysis) = (&*cx.store.outline, &cx.waits()?);
        Efficiency::of(outline, analysis, &Ledger::of(analysis, analysis.run.judge(outline, self.0)))
            .ok_or_else(unknown)
    }
}

fn unknown() -> Error {
    Error::BadQuery("the trace does not say when its threads work, so its useful time is not known".to_owned())
}

/// Asks for the efficiencies of each of up to 200 equal parts of the judged time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficiencyCurveQuery {
    pub scope: Scope,
    pub windows: u32,
}

impl Answerable for EfficiencyCurveQuery {
    type Answer = Vec<Efficiency>;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        self.scope.covers(whole)
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (outline, analysis) = (&*cx.store.outline, &cx.waits()?);
        let judged = analysis.run.judge(outline, self.scope);
        let of_window = |window| Efficiency::of(outline, analysis, &Ledger::of(analysis, judged.within(window)));
        let windows = judged.range.parts(self.windows.clamp(1, MOST_WINDOWS));
        analysis.peers.map(windows, of_window).into_iter().collect::<Option<_>>().ok_or_else(unknown)
    }
}

/// The factors are fractions. Where no thread computes, they are all 0 but transfer. Those that take a replay
/// are not known where the trace lacks most of the calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiency {
    pub range: TimeRange,
    /// Without the time in which tracing was off.
    pub length_ns: Time,
    pub left_out: Vec<LeftOut>,
    /// The mean useful time over the range's length: load balance times communication.
    pub parallel: f64,
    /// The mean useful time over the largest.
    pub load_balance: f64,
    /// The largest useful time over the range's length: serialisation times transfer.
    pub communication: f64,
    /// The largest useful time over the length on an ideal network.
    pub serialisation: Option<f64>,
    /// The length on an ideal network over the real one.
    pub transfer: Option<f64>,
    /// Of all threads.
    pub useful_ns: u64,
    /// The length on an ideal network.
    pub ideal_ns: Option<Time>,
    /// With both MPI and OpenMP: the factors from the masters' time outside MPI, and the overall ones over those.
    pub mpi: Option<Factors>,
    pub openmp: Option<Factors>,
    /// With GPUs. The other factors are then those of the hosts' threads.
    pub devices: Option<DeviceFactors>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factors {
    pub parallel: f64,
    pub load_balance: f64,
    pub communication: f64,
    pub serialisation: Option<f64>,
    pub transfer: Option<f64>,
}

impl Efficiency {
    pub fn overall(&self) -> Factors {
        let Self { parallel, load_balance, communication, serialisation, transfer, .. } = *self;
        Factors { parallel, load_balance, communication, serialisation, transfer }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// One for each of some threads, on all processes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Times {
    count: u32,
    sum: i128,
    most: Time,
}

impl Times {
    fn of(analysis: &Analysis, own: impl ParallelIterator<Item = Time>) -> Self {
        let plus = |one: Self, other: Self| Self {
            count: one.count + other.count,
            sum: one.sum + other.sum,
            most: one.most.max(other.most),
        };
        let own = own.map(|time| Self { count: 1, sum: time.into(), most: time }).reduce(Self::default, plus);
        analysis.peers.reduce(own, plus)
    }
}

impl Factors {
    fn new(times: Times, length: Time, ideal: Option<Time>) -> Self {
        let (mean, most) = (ratio(times.sum as f64, times.count.into()), times.most as f64);
        // Wrong clocks can make the replay longer than the run, and a tracer may call a part of a call useful.
        let (length, ideal) = (length as f64, ideal.map(|ideal| (ideal as f64).max(most).min(length as f64)));
        Self {
            parallel: ratio(mean, length),
            load_balance: ratio(mean, most),
            communication: ratio(most, length),
            serialisation: ideal.map(|ideal| ratio(most, ideal)),
            transfer: ideal.map(|ideal| ratio(ideal, length)),
        }
    }

    fn over(self, other: Self) -> Self {
        Self {
            parallel: ratio(self.parallel, other.parallel),
            load_balance: ratio(self.load_balance, other.load_balance),
            communication: ratio(self.communication, other.communication),
            serialisation: self.serialisation.zip(other.serialisation).map(|(own, other)| ratio(own, other)),
            transfer: self.transfer.zip(other.transfer).map(|(own, other)| ratio(own, other)),
        }
    }
}

impl Efficiency {
    pub fn judged(&self) -> Judged {
        Judged { range: self.range, length_ns: self.length_ns, left_out: self.left_out.clone(), parts: Vec::new() }
    }

    /// `None` if the trace does not say when its threads work.
    pub(crate) fn of(outline: &Outline, analysis: &Analysis, ledger: &Ledger) -> Option<Self> {
        analysis.knows_work(outline).then_some(())?;
        let (&Judged { range, length_ns, ref parts, .. }, threads) = (&ledger.judged, analysis.own_threads());
        let ideal_ns = (!ledger.lacks_calls()).then(|| {
            let ideal = Change { network: Network::Ideal, ..Change::nothing(analysis) };
            (replay::duration(outline, analysis, &ideal, range) - (range.duration() - length_ns)).max(0)
        });
        let times = Times::of(analysis, threads.par_iter().map(|&thread| analysis.useful_time(thread, parts)));
        let overall = Factors::new(times, length_ns, ideal_ns);
        let mpi = (outline.has_mpi_calls() && outline.has_openmp()).then(|| {
            let masters = threads.par_iter().filter(|&&thread| outline.hierarchy.is_first_of_task(thread));
            let outside = |&master: &u32| parts.iter().map(|&part| time_outside_mpi(analysis, master, part)).sum();
            Factors::new(Times::of(analysis, masters.map(outside)), length_ns, ideal_ns)
        });
        let devices = DeviceWork::measure_all(&DeviceWork::own(outline, analysis), analysis, range);
        let Factors { parallel, load_balance, communication, serialisation, transfer } = overall;
        Some(Self {
            range,
            length_ns,
            left_out: ledger.judged.left_out.clone(),
            parallel,
            load_balance,
            communication,
            serialisation,
            transfer,
            useful_ns: times.sum.try_into().unwrap_or(u64::MAX),
            ideal_ns,
            mpi,
            openmp: mpi.map(|mpi| overall.over(mpi)),
            devices: DeviceFactors::of(&devices, length_ns),
        })
    }
}

fn time_outside_mpi(analysis: &Analysis, thread: u32, range: TimeRange) -> Time {
    let own = &analysis.execution.threads[thread];
    let calls = own.ops_within(range).iter().filter(|op| op.kind.is_mpi());
    own.life.intersect(range).duration() - calls.map(|op| op.range().intersect(range).duration()).sum::<Time>()
}
