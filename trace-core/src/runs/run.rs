//! What a series needs to know of each of its runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::calls::{Calls, PathCost, sum_by_location};
use crate::format::cube::{Profile, Scope};
use crate::model::FunctionGroup;
use crate::query::{
    self, Clusters, ClustersQuery, EfficiencyQuery, Interest, InterestQuery, RegionOfInterest, UsefulCounters,
    UsefulCountersQuery,
};
use crate::{Result, Trace};

/// The summary of a trace or a profile. Its size follows the number of call paths, not of records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub(super) path: PathBuf,
    pub(super) format: String,
    pub(super) calls: Calls,
    /// Over all threads.
    pub(super) useful_ns: f64,
    pub(super) load_balance: Option<f64>,
    pub(super) communication: Option<f64>,
    pub(super) parallel: Option<f64>,
    /// These two need a replay, and so a trace.
    pub(super) serialisation: Option<f64>,
    pub(super) transfer: Option<f64>,
    pub(super) counters: Option<UsefulCounters>,
    pub(super) clusters: Option<Clusters>,
    /// The part of a trace that all this is of.
    pub(super) region: Option<RegionOfInterest>,
}

impl Run {
    pub fn of_interest(trace: &Trace, interest: Interest) -> Result<Self> {
        let region = trace.ask(InterestQuery(interest))?;
        let mut run = Self::of_trace(trace, query::Scope::Within(region.range))?;
        run.region.iter_mut().for_each(|own| own.iterations = region.iterations);
        Ok(run)
    }

    /// This runs the wait analysis, unless the trace has done so before.
    pub fn of_trace(trace: &Trace, scope: query::Scope) -> Result<Self> {
        let efficiency = trace.ask(EfficiencyQuery(scope))?;
        let range = efficiency.range;
        // A trace that records no computation has no factors.
        let known = |factor: f64| (efficiency.useful_ns > 0).then_some(factor);
        Ok(Self {
            path: trace.path().to_owned(),
            format: trace.outline().format.clone(),
            calls: Calls { runtime_ns: efficiency.length_ns as f64, ..Calls::of_trace(trace, range)? },
            useful_ns: efficiency.useful_ns as f64,
            load_balance: known(efficiency.load_balance),
            communication: known(efficiency.communication),
            parallel: known(efficiency.parallel),
            serialisation: efficiency.serialisation.and_then(known),
            transfer: efficiency.transfer.and_then(known),
            counters: trace.ask(UsefulCountersQuery(range))?,
            clusters: trace.outline().lacks_bursts().is_none().then(|| trace.ask(ClustersQuery(scope))).transpose()?,
            region: Some(RegionOfInterest { range, iterations: None }),
        })
    }

    pub fn of_profile(profile: &Profile) -> Result<Self> {
        let time = profile.values_named("time")?;
        let calls = Calls::of_timed_profile(profile, &time)?;
        let useful_paths = || (0..calls.paths.len()).filter(|&path| is_useful(&calls.paths[path]));
        let in_useful_paths = |metric: &str| {
            let values = profile.values_named(metric).ok()?;
            Some(sum_by_location(profile, &values, useful_paths(), Scope::Exclusive))
        };
        let mut seconds = sum_by_location(profile, &time, useful_paths(), Scope::Exclusive);
        // Scalasca books idle threads' time on the call path that their master is in.
        let idle = in_useful_paths("omp_idle_threads").unwrap_or_default();
        seconds.iter_mut().zip(idle).for_each(|(useful, idle)| *useful = (*useful - idle).max(0.0));
        let useful_ns = seconds.iter().sum::<f64>() * 1e9;
        let (mean, most) = (useful_ns / f64::from(calls.threads), seconds.into_iter().fold(0.0, f64::max) * 1e9);
        let [instructions, cycles] =
            ["PAPI_TOT_INS", "PAPI_TOT_CYC"].map(|name| in_useful_paths(name).map_or(0.0, |it| it.iter().sum()));
        Ok(Self {
            path: profile.path().to_owned(),
            format: "cube".to_owned(),
            useful_ns,
            load_balance: ratio(mean, most),
            communication: ratio(most, calls.runtime_ns),
            parallel: ratio(mean, calls.runtime_ns),
            serialisation: None,
            transfer: None,
            counters: UsefulCounters::new(instructions, cycles),
            clusters: None,
            region: None,
            calls,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A profile has none.
    pub fn region(&self) -> Option<RegionOfInterest> {
        self.region
    }

    /// The usual parameter of a series.
    pub fn ranks(&self) -> u32 {
        self.calls.ranks
    }

    pub fn threads(&self) -> u32 {
        self.calls.threads
    }
}

/// Nothing unless both are positive, since 0 stands for what was not measured.
pub(super) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (part > 0.0 && whole > 0.0).then(|| part / whole)
}

/// The bodies of OpenMP constructs are the program's work; waiting in them and calls of the runtime are not.
fn is_useful(path: &PathCost) -> bool {
    const NOT_WORK: [&str; 6] = ["barrier", "critical", "ordered", "taskwait", "flush", "create"];
    let construct = path.name.split('@').next().unwrap_or_default();
    match path.group {
        FunctionGroup::Application => true,
        FunctionGroup::OpenMp => {
            construct.starts_with("!$omp")
                && (construct.contains("sblock") || !NOT_WORK.iter().any(|word| construct.contains(word)))
        }
        _ => false,
    }
}
