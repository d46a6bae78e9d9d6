//! Which functions Score-P should leave out of the next run, and what that saves.

mod syntax;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Calls;
use crate::model::FunctionGroup;

/// An OTF2 enter and leave, each a timestamp of 9 bytes and a record of 3.
const VISIT_BYTES: u64 = 24;

/// About one record of a send, a receive or a collective, which most MPI calls add. See `docs/filter.md`.
const MESSAGE_BYTES: u64 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilterOptions {
    /// A function is visited often from this many visits for each rank.
    pub often_visits: u64,
    /// It is short if its mean visit, with its callees, takes less than this.
    pub short_ns: u64,
    /// It stays if one visit takes this long.
    pub keep_single_ns: u64,
    /// It stays if its visits, without their overhead, take this share of all threads' time.
    pub keep_total_share: f64,
    /// What recording one visit is taken to cost.
    pub visit_overhead_ns: u64,
}

impl Default for FilterOptions {
    fn default() -> Self {
        Self {
            often_visits: 1_000,
            short_ns: 10_000,
            // Well above a time slice, which any of a million visits may lose to another process.
            keep_single_ns: 100_000_000,
            keep_total_share: 0.25,
            visit_overhead_ns: 200,
        }
    }
}

/// What becomes of a function, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Excluded,
    NotFilterable,
    Rare,
    NotShort,
    LongVisit,
    LargeTotal,
    /// It calls, directly or not, a function with a large single or total time.
    LeadsToLarge,
    /// It calls, directly or not, MPI, OpenMP, a GPU or I/O.
    LeadsToParallel,
}

impl Verdict {
    pub fn title(self) -> &'static str {
        match self {
            Self::Excluded => "excluded",
            Self::NotFilterable => "kept: not the program's own",
            Self::Rare => "kept: few visits",
            Self::NotShort => "kept: not short",
            Self::LongVisit => "kept: one long visit",
            Self::LargeTotal => "kept: large total time",
            Self::LeadsToLarge => "kept: leads to a large one",
            Self::LeadsToParallel => "kept: leads to MPI or the like",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilteredFunction {
    pub name: String,
    pub verdict: Verdict,
    pub visits: u64,
    /// With its callees, over all threads. A function that is nested in itself counts once.
    pub inclusive_ns: f64,
    pub longest_ns: u64,
    pub trace_bytes: u64,
}

/// What tracing the run with Score-P would take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub visits: u64,
    pub trace_bytes: u64,
    pub bytes_per_rank: u64,
    /// For the average thread.
    pub overhead_ns: f64,
    /// Of the run time that was measured.
    pub overhead_share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub options: FilterOptions,
    /// The one that takes the most of the trace comes first.
    pub functions: Vec<FilteredFunction>,
    pub without_filter: Prediction,
    pub with_filter: Prediction,
}

/// A function over all its call paths.
#[derive(Default)]
struct Sums {
    visits: u64,
    bytes: u64,
    inclusive_ns: f64,
    /// Its own visits and its callees', whose overhead is part of `inclusive_ns`.
    inclusive_visits: f64,
    longest_ns: u64,
    is_unfilterable: bool,
    /// The call paths before this place are within a visit that is counted.
    counted_until: usize,
    leads_to: Beneath,
}

/// What the callees of a call path include.
#[derive(Clone, Copy, Default)]
struct Beneath {
    large: bool,
    parallel: bool,
}

impl Beneath {
    fn add(&mut self, more: Self) {
        self.large |= more.large;
        self.parallel |= more.parallel;
    }
}

impl Filter {
    pub fn of(calls: &Calls, options: FilterOptions) -> Self {
        let mut sums = sum_by_name(calls);
        let large = |sums: &Sums| {
            let net_ns = sums.inclusive_ns - sums.inclusive_visits * options.visit_overhead_ns as f64;
            let is_large_in_total = net_ns > 0.0 && net_ns >= options.keep_total_share * calls.effort_ns();
            let single = (sums.longest_ns >= options.keep_single_ns).then_some(Verdict::LongVisit);
            single.or(is_large_in_total.then_some(Verdict::LargeTotal))
        };
        let mut beneath = vec![Beneath::default(); calls.paths.len()];
        for (place, path) in calls.paths.iter().enumerate().rev() {
            let mut found = beneath[place];
            if let Some(sums) = sums.get_mut(path.name.as_str()) {
                sums.leads_to.add(found);
                // The tracer's flush is long, but lands in whichever function happens to run.
                found.large |= !sums.is_unfilterable && large(sums).is_some();
            }
            found.parallel |= !matches!(path.group, FunctionGroup::Application | FunctionGroup::Tracing);
            path.parent.into_iter().for_each(|parent| beneath[parent].add(found));
        }
        let verdict = |sums: &Sums| match large(sums) {
            _ if sums.is_unfilterable => Verdict::NotFilterable,
            _ if sums.visits < options.often_visits.saturating_mul(calls.ranks.into()) => Verdict::Rare,
            _ if sums.inclusive_ns >= options.short_ns as f64 * sums.visits as f64 => Verdict::NotShort,
            Some(verdict) => verdict,
            None if sums.leads_to.large => Verdict::LeadsToLarge,
            None if sums.leads_to.parallel => Verdict::LeadsToParallel,
            None => Verdict::Excluded,
        };
        let function = |(name, sums): (&str, Sums)| FilteredFunction {
            name: name.to_owned(),
            verdict: verdict(&sums),
            visits: sums.visits,
            inclusive_ns: sums.inclusive_ns,
            longest_ns: sums.longest_ns,
            trace_bytes: sums.bytes,
        };
        let mut functions: Vec<_> = sums.into_iter().filter(|(_, sums)| sums.visits > 0).map(function).collect();
        functions.sort_by(|one, other| {
            (Reverse(one.trace_bytes), &one.name).cmp(&(Reverse(other.trace_bytes), &other.name))
        });
        let kept = functions.iter().filter(|function| function.verdict != Verdict::Excluded);
        let with_filter = predict(calls, kept, options);
        Self { options, with_filter, without_filter: predict(calls, functions.iter(), options), functions }
    }

    pub fn excluded(&self) -> impl Iterator<Item = &FilteredFunction> {
        self.functions.iter().filter(|function| function.verdict == Verdict::Excluded)
    }

    /// Why no function is excluded, if so.
    pub fn why_empty(&self) -> Option<&'static str> {
        let has_own = self.functions.iter().any(|function| function.verdict != Verdict::NotFilterable);
        self.excluded().next().is_none().then_some(match has_own {
            true => "at these thresholds, no function is both frequent and short and free to go",
            false => "the run records none of the program's own functions, and only those can be filtered",
        })
    }
}

/// A filter goes by names, so equal names share their fate.
fn sum_by_name(calls: &Calls) -> FxHashMap<&str, Sums> {
    // Each path's time and visits with its callees', and the place after the last of those.
    let mut subtrees: Vec<(f64, f64, usize)> =
        calls.paths.iter().zip(1..).map(|(path, end)| (path.exclusive_ns, path.visits as f64, end)).collect();
    for (place, path) in calls.paths.iter().enumerate().rev() {
        let (time, visits, end) = subtrees[place];
        if let Some(caller) = path.parent.map(|parent| &mut subtrees[parent]) {
            *caller = (caller.0 + time, caller.1 + visits, caller.2.max(end));
        }
    }
    let mut by_name: FxHashMap<&str, Sums> = FxHashMap::default();
    for (place, path) in calls.paths.iter().enumerate().filter(|(_, path)| path.is_instrumented) {
        let sums = by_name.entry(&path.name).or_default();
        let bytes = VISIT_BYTES + if path.group == FunctionGroup::Mpi { MESSAGE_BYTES } else { 0 };
        sums.visits = sums.visits.saturating_add(path.visits);
        sums.bytes = sums.bytes.saturating_add(path.visits.saturating_mul(bytes));
        sums.longest_ns = sums.longest_ns.max(path.longest_ns);
        sums.is_unfilterable |= path.group != FunctionGroup::Application;
        if place >= sums.counted_until {
            let (time, visits, end) = subtrees[place];
            sums.inclusive_ns += time;
            sums.inclusive_visits += visits;
            sums.counted_until = end;
        }
    }
    by_name
}

fn predict<'a>(
    calls: &Calls,
    recorded: impl Iterator<Item = &'a FilteredFunction>,
    options: FilterOptions,
) -> Prediction {
    let (visits, trace_bytes) = recorded.fold((0_u64, 0_u64), |(visits, bytes), function| {
        (visits.saturating_add(function.visits), bytes.saturating_add(function.trace_bytes))
    });
    let overhead_ns = visits as f64 * options.visit_overhead_ns as f64 / f64::from(calls.threads);
    Prediction {
        visits,
        trace_bytes,
        bytes_per_rank: trace_bytes / u64::from(calls.ranks.max(1)),
        overhead_ns,
        overhead_share: overhead_ns / calls.runtime_ns.max(1.0),
    }
}
