//! What is wrong with a run, ranked by the time to be won. Each rule proposes a problem with the change that removes it,
//! and a replay with that change gives its gain.

mod advice;
mod delays;
mod devices;
mod evidence;
mod headings;
mod iterations;
mod partners;
mod ranking;
mod threads;
mod tiny;
mod traffic;
mod work;

use serde::{Deserialize, Serialize};

pub use self::advice::Advice;
use self::delays::Delays;
use self::evidence::Evidence;
use self::traffic::Traffic;
use super::Efficiency;
use super::ledger::{Ledger, NOTABLE_SHARE, Scope};
use super::replay::Change;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Pattern, Time, TimeRange};

/// The POP centre of excellence looks into any efficiency below this.
const HEALTHY_EFFICIENCY: f64 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingsQuery(pub Scope);

impl Answerable for FindingsQuery {
    type Answer = Findings;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        self.0.covers(whole)
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (outline, analysis) = (&*cx.store.outline, &cx.waits()?);
        let ledger = Ledger::of(analysis, analysis.run.judge(outline, self.0));
        let Some(efficiency) = Efficiency::of(outline, analysis, &ledger) else {
            return Ok(Findings { ledger, efficiency: None, is_healthy: None, findings: Vec::new() });
        };
        let findings = findings(&Evidence::new(cx, analysis, &ledger, &efficiency))?;
        let is_notable = |it: &Finding| it.gain_ns as f64 >= NOTABLE_SHARE * ledger.judged.length_ns as f64;
        let is_healthy = efficiency.devices.map_or(efficiency.parallel, |it| it.parallel) >= HEALTHY_EFFICIENCY
            && !findings.iter().any(is_notable);
        // Missing calls can only hide problems.
        let is_healthy = Some(is_healthy).filter(|&it| !(it && analysis.execution.lacks_window_calls));
        Ok(Findings { ledger, efficiency: Some(efficiency), is_healthy, findings })
    }
}

fn findings(evidence: &Evidence) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    if evidence.is_worth_telling(evidence.lost_ns) {
        let flushes = evidence.cx.flushes()?;
        let (delays, traffic) = evidence.peers.join(|| Delays::new(evidence), || Traffic::new(evidence));
        let mut work = work::Functions::new(evidence, &delays);
        let master = traffic.master(evidence, &delays, &mut work);
        let mut candidates = traffic.hand_made_collectives(evidence, master.as_ref());
        candidates.extend(master);
        // A replay runs on one core of each process, so the rules work side by side.
        let of_calls = || -> Result<Vec<Candidate>> {
            let of_threads = threads::candidates(evidence, &delays)?.into_iter().chain(tiny::messages(evidence)?);
            Ok(of_threads
                .chain(partners::candidates(evidence, &delays))
                .chain(headings::candidates(evidence, &flushes)?)
                .collect())
        };
        let (of_work, of_calls) = evidence.peers.join(|| work.candidates(), of_calls);
        candidates.extend(of_work.into_iter().chain(of_calls?));
        candidates
            .extend(evidence.outline.hands_work_over().then(|| devices::candidates(evidence)).into_iter().flatten());
        let lesser;
        (findings, lesser) = ranking::rank(evidence, candidates)?;
        headings::add_missing(evidence, &delays, &flushes, lesser, &mut findings)?;
    }
    // These lie in the useful time, so they can only be credited with the loss that nothing else explains.
    for extra in tiny::functions(evidence).into_iter().chain(iterations::slowdown(evidence, &findings)?) {
        let left = (evidence.lost_ns as u64).saturating_sub(findings.iter().map(|it| it.gain_ns).sum());
        findings.push(Finding { gain_ns: extra.gain_ns.min(left), ..extra });
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.gain_ns));
    Ok(findings)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub ledger: Ledger,
    /// If the trace says when its threads work.
    pub efficiency: Option<Efficiency>,
    /// Not known without an efficiency, or where the run only looks healthy because the trace lacks calls.
    pub is_healthy: Option<bool>,
    /// The largest gain first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub problem: Problem,
    /// How much shorter a replay without the problem is, less any part of that which other findings win too.
    pub gain_ns: u64,
    /// The function, call site, region or loop.
    pub place: String,
    /// The processes that are most at fault, the worst first, if a few are.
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
    /// Waiting in `call` that comes from the order of things, and not from uneven work.
    LatePartner {
        pattern: Pattern,
        call: String,
    },
    /// Messages that do the work of a collective.
    HandMadeCollective {
        replacement: Replacement,
    },
    TinyMessages {
        count: u64,
        empty: u64,
    },
    /// The messages and collectives themselves, without any waiting. If it `is_stalling`, most of that time is in
    /// messages that take far longer than moving their data can.
    Transfer {
        is_stalling: bool,
    },
    Io,
    /// Calls of a runtime that neither wait nor move data.
    Overhead,
    /// Threads that have nothing to do, outside any call.
    Idle,
    /// Time in calls whose partners the trace lacks, or that it says nothing about.
    Unexplained,
    Lock {
        lock: String,
    },
    LoopImbalance,
    FineChunks {
        chunks: u64,
    },
    /// A few ranks cause this `share` of the waiting between ranks.
    Straggler {
        share: f64,
    },
    /// A device idles until its host launches more.
    StarvedDevice,
    /// A host waits for its device `count` times, and then launches more.
    DeviceSynchronisation {
        count: u64,
    },
    /// Collectives or copies that no kernel hides.
    Exposed {
        is_copying: bool,
    },
    /// Kernels or copies that are shorter than their launches.
    TinyLaunches {
        count: u64,
        is_copying: bool,
    },
    /// The last iterations take `factor` times as long as the first, which adds `work_ns` in all.
    Slowdown {
        factor: f64,
        work_ns: u64,
    },
    /// The tracer's own time, of which `count` stretches are flushes.
    Flushes {
        count: u64,
    },
    /// Functions so short that recording them takes much of their `work_ns`, which is the mean thread's.
    TinyFunctions {
        calls: u64,
        work_ns: u64,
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
    fn new(problem: Problem, place: String, example: TimeRange) -> Self {
        Self { problem, gain_ns: 0, place, tasks: Vec::new(), example, wait: None }
    }
}

/// A finding that is yet to be ranked. Its gain is that of its change alone.
struct Candidate {
    finding: Finding,
    /// There is none where the trace lacks the calls to replay.
    change: Option<Change>,
}
