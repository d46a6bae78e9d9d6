//! The call tree, flattened to the table that a trace gives too.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{CallPath, Profile, Region, Scope, SystemKind, Tree, Values};
use crate::Result;
use crate::model::FunctionGroup;
use crate::model::function_time::FunctionTime;

#[derive(Default)]
struct Sums {
    calls: f64,
    inclusive_seconds: f64,
    exclusive_seconds: f64,
    longest_seconds: f64,
    /// The call paths before this place are within a call whose inclusive time is counted.
    counted_until: usize,
    group: FunctionGroup,
    /// The inclusive seconds of each process.
    by_process: Vec<f64>,
    own_by_process: Vec<f64>,
}

impl Profile {
    /// The `visits` and `time` of each region's name, over all call paths and locations. The one with the most time
    /// of its own comes first.
    pub fn functions(&self) -> Result<Vec<FunctionTime>> {
        let (time, visits) = (self.values_named("time")?, self.values_named("visits")?);
        let longest = self.values_named("max_time").ok();
        let system = self.system();
        let processes: Vec<usize> =
            (0..system.len()).filter(|&node| system[node].kind == SystemKind::Process).collect();
        let mut by_name: BTreeMap<&str, Sums> = BTreeMap::new();
        let mut is_outermost = vec![false; self.call_tree().len()];
        for (path, call) in self.call_tree().iter().enumerate() {
            let sums = by_name.entry(&call.region.name).or_default();
            sums.calls += visits.of_call_path(path, Scope::Exclusive);
            sums.exclusive_seconds += time.of_call_path(path, Scope::Exclusive);
            let own_longest = longest.as_ref().map_or(0.0, |it| it.of_call_path(path, Scope::Exclusive));
            sums.longest_seconds = sums.longest_seconds.max(own_longest);
            if path >= sums.counted_until {
                sums.inclusive_seconds += time.of_call_path(path, Scope::Inclusive);
                sums.group = group_of(&call.region);
                sums.by_process.resize(processes.len(), 0.0);
                is_outermost[path] = true;
                sums.counted_until = self.call_tree().subtree(path).end;
            }
        }
        let process_of = |&node: &usize| system.ancestry(node).find_map(|above| processes.binary_search(&above).ok());
        let process_of_each: Vec<Option<usize>> = self.locations().iter().map(process_of).collect();
        time.visit_inclusive(|path, sign, by_location| {
            let name = self.call_tree()[path].region.name.as_str();
            let Some(sums) = by_name.get_mut(name).filter(|_| is_outermost[path]) else { return };
            for (process, seconds) in process_of_each.iter().zip(by_location) {
                process.iter().for_each(|&process| sums.by_process[process] += sign * seconds);
            }
        });
        for (path, call) in
            self.call_tree().iter().enumerate().filter(|it| time.of_call_path(it.0, Scope::Exclusive) != 0.0)
        {
            let Some(sums) = by_name.get_mut(call.region.name.as_str()) else { continue };
            sums.own_by_process.resize(processes.len(), 0.0);
            for (process, seconds) in process_of_each.iter().zip(time.by_location(path, Scope::Exclusive)) {
                process.iter().for_each(|&process| sums.own_by_process[process] += seconds);
            }
        }
        let mut functions: Vec<FunctionTime> = by_name.into_iter().map(|(name, sums)| sums.named(name)).collect();
        functions.retain(|function| function.calls > 0 || function.inclusive_ns > 0);
        functions.sort_by_key(|function| Reverse(function.exclusive_ns));
        Ok(functions)
    }

    /// A metric as the file stores it.
    pub(crate) fn values_named(&self, name: &str) -> Result<Values> {
        Ok(Values::new(Arc::clone(&self.anchor), self.rows_named(name)?, Vec::new()))
    }

    /// The functions, whoever calls them, each with its call paths.
    pub fn flat(&self) -> (Tree<CallPath>, Vec<Vec<usize>>) {
        let (calls, mut tree, mut by_name) = (self.call_tree(), Tree::default(), BTreeMap::<&str, Vec<usize>>::new());
        calls.iter().enumerate().for_each(|(path, call)| by_name.entry(&call.region.name).or_default().push(path));
        by_name
            .values()
            .for_each(|paths| tree.enter_at(0, CallPath { parameters: Vec::new(), ..calls[paths[0]].clone() }));
        tree.leave_to(0);
        (tree, by_name.into_values().collect())
    }
}

impl Sums {
    fn named(&self, name: &str) -> FunctionTime {
        let nanoseconds = |seconds: f64| (seconds * 1e9).round() as u64;
        let by_process = || self.by_process.iter().map(|&seconds| nanoseconds(seconds));
        let own = || self.own_by_process.iter().map(|&seconds| nanoseconds(seconds));
        FunctionTime {
            name: name.to_owned(),
            group: self.group,
            value: 0.0,
            is_sampled: false,
            calls: self.calls.round() as u64,
            inclusive_ns: nanoseconds(self.inclusive_seconds),
            exclusive_ns: nanoseconds(self.exclusive_seconds),
            least_ns: by_process().min().unwrap_or(0),
            most_ns: by_process().max().unwrap_or(0),
            least_exclusive_ns: own().min().unwrap_or(0),
            most_exclusive_ns: own().max().unwrap_or(0),
            exclusive_ns_by_thread: Vec::new(),
            longest_ns: nanoseconds(self.longest_seconds),
        }
    }
}

/// Old profiles name no paradigm.
pub(crate) fn group_of(region: &Region) -> FunctionGroup {
    match region.paradigm.to_ascii_lowercase().as_str() {
        "mpi" | "shmem" => FunctionGroup::Mpi,
        "openmp" | "pthread" => FunctionGroup::OpenMp,
        "cuda" | "hip" | "opencl" | "openacc" => FunctionGroup::Gpu,
        "io" => FunctionGroup::Io,
        "measurement" => FunctionGroup::Tracing,
        _ if region.name.starts_with("MPI_") => FunctionGroup::Mpi,
        _ if region.name.starts_with("!$omp") => FunctionGroup::OpenMp,
        _ => FunctionGroup::Application,
    }
}
