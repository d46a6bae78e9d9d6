//! A run's call tree, in one shape for traces and profiles.

use serde::{Deserialize, Serialize};

use crate::format::cube::{Profile, Scope, SystemKind, Values, group_of};
use crate::model::{FunctionGroup, Level, TimeRange};
use crate::query::CallTreeQuery;
use crate::{Result, Trace};

/// The visits and the time of each call path of one run, over all threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    pub(super) ranks: u32,
    pub(super) threads: u32,
    pub(super) runtime_ns: f64,
    /// Depth first.
    pub(super) paths: Vec<PathCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PathCost {
    pub parent: Option<usize>,
    pub name: String,
    pub group: FunctionGroup,
    /// False for a function that was only seen on the stack, in a sample or at an MPI call.
    pub is_instrumented: bool,
    pub visits: u64,
    pub exclusive_ns: f64,
    pub longest_ns: u64,
}

impl Calls {
    pub fn of_trace(trace: &Trace, range: TimeRange) -> Result<Self> {
        let outline = trace.outline();
        let range = range.intersect(outline.range());
        // Calls that begin at the trace's very end count too.
        let with_last_instant = TimeRange::new(range.start, range.end + i64::from(range.end == outline.duration));
        let (mut paths, mut callers) = (Vec::new(), Vec::new());
        for path in trace.ask(CallTreeQuery(with_last_instant))?.paths {
            callers.truncate(path.depth as usize);
            let time = path.time;
            paths.push(PathCost {
                parent: callers.last().copied(),
                name: unabridged(&time.name).to_owned(),
                group: time.group,
                is_instrumented: !time.is_sampled,
                visits: time.calls,
                exclusive_ns: time.exclusive_ns as f64,
                longest_ns: time.longest_ns,
            });
            callers.push(paths.len() - 1);
        }
        let [ranks, threads] = [Level::Task, Level::Thread].map(|level| outline.hierarchy.rows(level).max(1));
        Ok(Self { ranks, threads, runtime_ns: range.duration() as f64, paths })
    }

    pub fn of_profile(profile: &Profile) -> Result<Self> {
        Self::of_timed_profile(profile, &profile.values_named("time")?)
    }

    pub(super) fn of_timed_profile(profile: &Profile, time: &Values) -> Result<Self> {
        let (tree, visits) = (profile.call_tree(), profile.values_named("visits")?);
        let longest = profile.values_named("max_time").ok();
        let own = |values: &Values, path| amount(values.of_call_path(path, Scope::Exclusive));
        // Score-P makes up a root for the program. Where only MPI is recorded, its own time is the computation.
        let is_whole_program = |path: usize| {
            let region = &tree[path].region;
            let is_made_up = region.paradigm == "measurement" || region.name == "PARALLEL";
            is_made_up && tree.parent(path).is_none() && tree.subtree(path).len() > 1
        };
        let cost = |path: usize| PathCost {
            parent: tree.parent(path),
            name: tree[path].region.name.clone(),
            group: if is_whole_program(path) { FunctionGroup::Application } else { group_of(&tree[path].region) },
            is_instrumented: tree[path].region.paradigm != "sampling",
            visits: own(&visits, path).round() as u64,
            exclusive_ns: own(time, path) * 1e9,
            longest_ns: longest.as_ref().map_or(0, |longest| (own(longest, path) * 1e9).round() as u64),
        };
        let seconds = sum_by_location(profile, time, tree.roots(), Scope::Inclusive);
        let ranks = profile.system().iter().filter(|node| node.kind == SystemKind::Process).count();
        Ok(Self {
            ranks: ranks.max(1) as u32,
            threads: profile.locations().len().max(1) as u32,
            runtime_ns: seconds.into_iter().fold(0.0, f64::max) * 1e9,
            paths: (0..tree.len()).map(cost).collect(),
        })
    }

    /// The time of all threads together.
    pub(super) fn effort_ns(&self) -> f64 {
        self.runtime_ns * f64::from(self.threads)
    }
}

pub(super) fn sum_by_location(
    profile: &Profile,
    values: &Values,
    paths: impl Iterator<Item = usize>,
    scope: Scope,
) -> Vec<f64> {
    let mut sums = vec![0.0; profile.locations().len()];
    for path in paths {
        sums.iter_mut().zip(values.by_location(path, scope)).for_each(|(sum, value)| *sum += amount(value));
    }
    sums
}

/// A damaged profile can hold any bits.
fn amount(value: f64) -> f64 {
    if (0.0..1e30).contains(&value) { value } else { 0.0 }
}

/// Extrae writes a long name as `begi..end [beginning_and_end]`.
fn unabridged(label: &str) -> &str {
    let whole = || {
        let (start, rest) = label.split_once("..")?;
        let (end, whole) = rest.strip_suffix(']')?.split_once(" [")?;
        (whole.starts_with(start) && whole.ends_with(end)).then_some(whole)
    };
    whole().unwrap_or(label)
}

#[test]
fn only_a_name_that_extrae_shortened_is_expanded() {
    assert_eq!(unabridged("exchange..ary_cells [exchange_the_boundary_cells]"), "exchange_the_boundary_cells");
    assert_eq!(unabridged("f(int, ...) [with T = int]"), "f(int, ...) [with T = int]");
}
