//! What is wrong with a run, ranked by the time to be won. Each part of the lost time goes to one finding only.

mod delays;
mod messages;
mod openmp;
mod overhead;
mod slowdown;
mod traffic;

use serde::{Deserialize, Serialize};

use self::delays::Delays;
use self::traffic::Traffic;
use super::waits::Analysis;
use super::{Efficiency, efficiency};
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Level, Outline, Pattern, Time, TimeRange};
use crate::store::Store;

/// A finding must be worth this share of the time.
const LEAST_SHARE: f64 = 0.03;

/// A run is healthy if its parallel efficiency is at least this, and no finding is worth the second share.
const HEALTHY: (f64, f64) = (0.8, 0.05);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingsQuery(pub TimeRange);

impl Answerable for FindingsQuery {
    type Answer = Findings;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        findings(cx, self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// What was judged: the query's range without MPI's start-up and shut-down, unless it has nothing else.
    pub range: TimeRange,
    /// If the trace has states.
    pub efficiency: Option<Efficiency>,
    pub is_healthy: bool,
    /// The largest gain first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub problem: Problem,
    /// An estimate of how much shorter the run could be: the time that is lost, over the number of threads.
    pub gain_ns: u64,
    /// The function, call site, region or loop.
    pub place: String,
    /// The processes that are most at fault, if some are.
    pub tasks: Vec<u32>,
    /// A time that shows it well.
    pub example: TimeRange,
    /// The thread and the time of a wait that it causes.
    pub wait: Option<(u32, Time)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "problem", rename_all = "snake_case")]
pub enum Problem {
    /// One process deals with the others one at a time.
    Master {
        workers: u32,
        replacements: Vec<Replacement>,
    },
    /// One process works while the others wait.
    SerialPhase {
        work_ns: u64,
    },
    /// The OpenMP workers idle between regions.
    SerialCode,
    /// `excess` is how much more than the mean the busiest process has at a time, as a share.
    Imbalance {
        excess: f64,
        spread: Spread,
    },
    LatePartner {
        pattern: Pattern,
    },
    /// Messages that do the work of a collective.
    HandMadeCollective {
        replacement: Replacement,
    },
    TinyMessages {
        count: u64,
        empty: u64,
    },
    /// The messages and collectives themselves, without any waiting.
    Transfer,
    /// Time in calls whose partners the trace lacks.
    Unexplained,
    Lock {
        lock: String,
    },
    LoopImbalance,
    FineChunks {
        chunks: u64,
    },
    /// The last iterations take this many times as long as the first.
    Slowdown {
        factor: f64,
    },
    Flushes {
        count: u64,
    },
    /// Functions so short that recording them takes much of their time.
    TinyFunctions {
        calls: u64,
    },
}

/// How an imbalance lies over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spread {
    /// The same processes have more work throughout.
    Fixed,
    /// The extra work moves slowly from process to process.
    Drifting,
    Erratic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Replacement {
    Broadcast,
    Gather,
    AllToAll,
}

impl Finding {
    fn new(problem: Problem, gain_ns: f64, place: String, example: TimeRange) -> Self {
        Self { problem, gain_ns: gain_ns.round() as u64, place, tasks: Vec::new(), example, wait: None }
    }
}

/// What the rules look at.
struct Evidence<'a> {
    store: &'a Store,
    outline: &'a Outline,
    analysis: &'a Analysis,
    range: TimeRange,
    task_of: Vec<u32>,
    tasks: u32,
    threads: f64,
}

impl Evidence<'_> {
    fn is_worth_telling(&self, gain_ns: f64) -> bool {
        gain_ns >= LEAST_SHARE * self.range.duration().max(1) as f64
    }
}

fn findings(cx: &Cx, range: TimeRange) -> Result<Findings> {
    let store = &cx.store;
    let (outline, analysis) = (&*store.outline, &*cx.waits()?);
    let range = analysis.execution.main_part(range.intersect(outline.range()));
    let (task_of, tasks) = (outline.hierarchy.task_of_each_thread(), outline.hierarchy.rows(Level::Task));
    let evidence = Evidence { store, outline, analysis, range, threads: task_of.len().max(1) as f64, task_of, tasks };
    let measure = || (outline.counts.states > 0).then(|| efficiency(store, &analysis.execution, range)).transpose();
    let (efficiency, (mut delays, traffic)) =
        rayon::join(measure, || (Delays::new(&evidence), Traffic::new(&evidence)));
    let efficiency = efficiency?;

    // Each rule takes the delays that it explains, so the most telling go first.
    let mut findings: Vec<Finding> = overhead::flushes(&evidence, &cx.flushes()?, &mut delays).into_iter().collect();
    let master = traffic.master(&evidence, &mut delays);
    let mut others = traffic.hand_made_collectives(&evidence, master.as_ref());
    others.extend(messages::tiny_messages(&evidence)?);
    let transfer = efficiency.as_ref().and_then(|it| messages::transfer(&evidence, it, &others));
    others.extend(messages::unexplained(&evidence, transfer.as_ref()).into_iter().chain(transfer));
    others.extend(delays.findings(&evidence));
    findings.extend(master.map(|master| with_its_effects(master, &mut others)));
    findings.extend(others);
    findings.extend(openmp::findings(&evidence)?);
    findings.extend(overhead::tiny_functions(&evidence));
    findings.extend(slowdown::finding(&evidence, cx, &findings)?);

    let share = |finding: &Finding| finding.gain_ns as f64 / range.duration().max(1) as f64;
    findings.retain(|finding| evidence.is_worth_telling(finding.gain_ns as f64));
    findings.sort_by(|one, other| other.gain_ns.cmp(&one.gain_ns).then_with(|| one.place.cmp(&other.place)));
    let is_efficient = efficiency.as_ref().is_none_or(|it| it.parallel >= HEALTHY.0);
    let is_healthy = is_efficient && findings.iter().all(|finding| share(finding) < HEALTHY.1);
    Ok(Findings { range, efficiency, is_healthy, findings })
}

/// Workers that a master starts one after another also end so, and its messages are all the transfer.
fn with_its_effects(master: Finding, others: &mut Vec<Finding>) -> Finding {
    let is_effect = |finding: &mut Finding| match finding.problem {
        Problem::Imbalance { spread, .. } => spread != Spread::Fixed,
        ref problem => matches!(problem, Problem::LatePartner { .. } | Problem::Transfer),
    };
    Finding {
        gain_ns: others.extract_if(.., is_effect).fold(master.gain_ns, |sum, it| sum.saturating_add(it.gain_ns)),
        ..master
    }
}
