//! The call tree, flattened to the table that a trace gives too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Profile, Scope};
use crate::query::FunctionTime;
use crate::{Error, Result};

#[derive(Default)]
struct Sums {
    calls: f64,
    inclusive_seconds: f64,
    exclusive_seconds: f64,
    /// The call paths before this place are within a call whose inclusive time is counted.
    counted_until: usize,
}

impl Profile {
    /// The `visits` and `time` of each region's name, over all call paths and locations. The one with the most time
    /// of its own comes first.
    pub fn functions(&self) -> Result<Vec<FunctionTime>> {
        let values = |name: &str| {
            let missing = || Error::bad_input(self.path(), format!("there is no metric \"{name}\""));
            self.values(self.metric_named(name).ok_or_else(missing)?)
        };
        let (time, visits) = (values("time")?, values("visits")?);
        let mut by_name: BTreeMap<&str, Sums> = BTreeMap::new();
        for (path, call) in self.call_tree().iter().enumerate() {
            let sums = by_name.entry(&call.region.name).or_default();
            sums.calls += visits.of_call_path(path, Scope::Exclusive);
            sums.exclusive_seconds += time.of_call_path(path, Scope::Exclusive);
            if path >= sums.counted_until {
                sums.inclusive_seconds += time.of_call_path(path, Scope::Inclusive);
                sums.counted_until = self.call_tree().subtree(path).end;
            }
        }
        let mut functions: Vec<FunctionTime> = by_name.into_iter().map(|(name, sums)| sums.named(name)).collect();
        functions.retain(|function| function.calls > 0 || function.inclusive_ns > 0);
        functions.sort_by_key(|function| Reverse(function.exclusive_ns));
        Ok(functions)
    }
}

impl Sums {
    fn named(&self, name: &str) -> FunctionTime {
        let [inclusive_ns, exclusive_ns] =
            [self.inclusive_seconds, self.exclusive_seconds].map(|seconds| (seconds * 1e9).round() as u64);
        FunctionTime { name: name.to_owned(), calls: self.calls.round() as u64, inclusive_ns, exclusive_ns }
    }
}
