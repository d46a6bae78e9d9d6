//! The POP efficiencies as a tree, in which each factor is the product of those beneath it.

use trace_core::model::units;
use trace_core::query::{Efficiency, Factors, UsefulCounters};

pub struct Factor {
    pub depth: u32,
    pub name: &'static str,
    pub about: &'static str,
    /// Not every trace supports every factor.
    pub value: Option<f64>,
}

impl Factor {
    /// POP's rule of thumb.
    pub const ATTENTION_BELOW: f64 = 0.8;

    pub fn needs_attention(&self) -> bool {
        self.value.is_some_and(|value| value < Self::ATTENTION_BELOW)
    }
}

pub fn percent(value: Option<f64>) -> String {
    value.map_or("not known".to_owned(), units::percent)
}

fn branch(name: &'static str, about: &'static str, it: Factors) -> [Factor; 5] {
    [
        (0, name, about, Some(it.parallel)),
        (1, "Load balance", "The mean thread's computing time, over that of the busiest", Some(it.load_balance)),
        (1, "Communication", "The share of the time that the busiest thread computes", Some(it.communication)),
        (
            2,
            "Serialisation",
            "What is left of that on a network that takes no time: threads that take turns lower it",
            it.serialisation,
        ),
        (2, "Transfer", "The time on such a network, over the real time", it.transfer),
    ]
    .map(|(depth, name, about, value)| Factor { depth, name, about, value })
}

pub fn factors(efficiency: &Efficiency) -> Vec<Factor> {
    let mut overall = branch(
        "Parallel efficiency",
        "The share of all threads' time that is useful computation",
        efficiency.overall(),
    );
    let mpi = efficiency
        .mpi
        .map(|it| branch("MPI efficiency", "The share of the master threads' time that is outside MPI", it));
    let openmp = efficiency
        .openmp
        .map(|it| branch("OpenMP efficiency", "The parallel efficiency over MPI's; so are the factors beneath", it));
    let devices = efficiency.devices.map(|it| {
        overall[0].name = "Host efficiency";
        [
            (0, "GPU efficiency", "The share of all GPUs' time in which they compute", it.parallel),
            (
                1,
                "Load balance",
                "The mean GPU's computing time, over that of the one that computes most",
                it.load_balance,
            ),
            (
                1,
                "Communication",
                "That computing time over the busiest GPU's time with any work: collectives and copies lower it",
                it.communication,
            ),
            (1, "Orchestration", "The share of the time in which the busiest GPU has any work", it.orchestration),
        ]
        .map(|(depth, name, about, value)| Factor { depth, name, about, value: Some(value) })
    });
    // The network is MPI's alone.
    devices
        .into_iter()
        .flatten()
        .chain(overall)
        .chain(mpi.into_iter().flatten())
        .chain(openmp.into_iter().flatten().take(3))
        .collect()
}

/// What the hardware counted during the useful work: each with its name, its value and what it is.
pub fn counters(
    efficiency: &Efficiency,
    counters: Option<UsefulCounters>,
) -> Vec<(&'static str, String, &'static str)> {
    let Some(counters) = counters else { return Vec::new() };
    let all = [
        ("Instructions", Some(units::large_count(counters.instructions)), "Of the useful work, over all threads"),
        ("IPC", counters.ipc().map(|it| format!("{it:.2}")), "Instructions for each cycle of the useful work"),
        (
            "Frequency",
            counters.frequency_ghz(efficiency.useful_ns as f64).map(|it| format!("{it:.2} GHz")),
            "Cycles for each nanosecond of the useful work",
        ),
    ];
    all.into_iter().filter_map(|(name, value, about)| Some((name, value?, about))).collect()
}
