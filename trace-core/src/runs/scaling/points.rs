//! Speed-up and POP's factors at each value of the parameter.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::mean;
use crate::runs::Run;
use crate::runs::run::ratio;

/// A row of POP's table. Each is the product of those one level beneath it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    Global,
    Parallel,
    LoadBalance,
    Communication,
    Serialisation,
    Transfer,
    ComputationScaling,
    InstructionScaling,
    IpcScaling,
    FrequencyScaling,
}

impl Factor {
    /// Each followed by its parts.
    pub const ALL: &[Self] = &[
        Self::Global,
        Self::Parallel,
        Self::LoadBalance,
        Self::Communication,
        Self::Serialisation,
        Self::Transfer,
        Self::ComputationScaling,
        Self::InstructionScaling,
        Self::IpcScaling,
        Self::FrequencyScaling,
    ];

    pub fn depth(self) -> usize {
        match self {
            Self::Global => 0,
            Self::Parallel | Self::ComputationScaling => 1,
            Self::Serialisation | Self::Transfer => 3,
            _ => 2,
        }
    }

    pub fn title(self) -> &'static str {
        self.words().0
    }

    /// What it means, for someone new to it.
    pub fn about(self) -> &'static str {
        self.words().1
    }

    #[rustfmt::skip]
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Global => ("Global efficiency", "How well the cores are used, all in all: parallel efficiency times computation scaling"),
            Self::Parallel => ("Parallel efficiency", "The share of all threads' time that is useful computation"),
            Self::LoadBalance => ("Load balance", "The average thread's computation, as a share of the busiest thread's"),
            Self::Communication => ("Communication", "The share of the run in which the busiest thread computes"),
            Self::Serialisation => ("Serialisation", "What is left after ranks wait for each other, even on a network that takes no time. It needs a trace"),
            Self::Transfer => ("Transfer", "What is left after the time that the network takes. It needs a trace"),
            Self::ComputationScaling => ("Computation scaling", "The first run's computing time over this run's. It falls when more cores need more time for the same work"),
            Self::InstructionScaling => ("Instruction scaling", "It falls when more instructions are run for the same work. It needs the counter PAPI_TOT_INS"),
            Self::IpcScaling => ("IPC scaling", "Instructions for each cycle, against the first run. It falls when cores wait more for memory. It needs PAPI_TOT_INS and PAPI_TOT_CYC"),
            Self::FrequencyScaling => ("Frequency scaling", "Cycles for each second of computing, against the first run. It falls when the clock slows or cores are shared. It needs PAPI_TOT_CYC"),
        }
    }
}

/// The runs at one value of the parameter. Its numbers are their means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub parameter: f64,
    /// Their names.
    pub runs: Vec<String>,
    pub threads: f64,
    pub runtime_ns: f64,
    /// Against the first point. In weak scaling it is multiplied by the growth of the problem.
    pub speed_up: f64,
    pub ideal_speed_up: f64,
    /// These three are of the useful work, over all threads.
    pub instructions: Option<f64>,
    pub ipc: Option<f64>,
    pub frequency_ghz: Option<f64>,
    /// Those that the runs allow, as fractions.
    pub efficiency: BTreeMap<Factor, f64>,
}

/// `runs` are in the order of their parameters.
pub fn points(runs: &[(&Run, f64)], names: &[String], is_weak: bool) -> Vec<Point> {
    let groups: Vec<&[(&Run, f64)]> = runs.chunk_by(|one, next| one.1 == next.1).collect();
    let mut names = names.iter().cloned();
    let point = |&repeats: &&[(&Run, f64)]| {
        let own = |value: Reading| mean_of(repeats, value);
        let growth = |value: Reading| ratio(own(value)?, mean_of(groups[0], value)?);
        let threads: Reading = |run| Some(run.threads().into());
        let runtime: Reading = |run| Some(run.calls.runtime_ns);
        let ideal_speed_up = growth(threads).unwrap_or(1.0);
        let work = if is_weak { ideal_speed_up } else { 1.0 };
        let useful = growth(|run| Some(run.useful_ns));
        let instructions = growth(|run| Some(run.counters?.instructions));
        let cycles = growth(|run| run.counters?.cycles);
        let over = |part: Option<f64>, whole: Option<f64>| ratio(part?, whole?);
        let value = |factor: Factor| match factor {
            Factor::Global => Some(own(|run| run.parallel)? * work / useful?),
            Factor::Parallel => own(|run| run.parallel),
            Factor::LoadBalance => own(|run| run.load_balance),
            Factor::Communication => own(|run| run.communication),
            Factor::Serialisation => own(|run| run.serialisation),
            Factor::Transfer => own(|run| run.transfer),
            Factor::ComputationScaling => over(Some(work), useful),
            Factor::InstructionScaling => over(Some(work), instructions),
            Factor::IpcScaling => over(instructions, cycles),
            Factor::FrequencyScaling => over(cycles, useful),
        };
        Point {
            parameter: repeats[0].1,
            runs: names.by_ref().take(repeats.len()).collect(),
            threads: own(threads).unwrap_or(1.0),
            runtime_ns: own(runtime).unwrap_or(0.0),
            speed_up: work / growth(runtime).unwrap_or(1.0),
            ideal_speed_up,
            instructions: own(|run| Some(run.counters?.instructions)),
            ipc: own(|run| run.counters?.ipc()),
            frequency_ghz: own(|run| run.counters?.frequency_ghz(run.useful_ns)),
            efficiency: Factor::ALL.iter().filter_map(|&factor| Some((factor, value(factor)?))).collect(),
        }
    };
    groups.iter().map(point).collect()
}

type Reading = fn(&Run) -> Option<f64>;

/// Over the repeats that have the value.
fn mean_of(repeats: &[(&Run, f64)], value: Reading) -> Option<f64> {
    let values: Vec<f64> = repeats.iter().filter_map(|(run, _)| value(run)).collect();
    (!values.is_empty()).then(|| mean(&values))
}
