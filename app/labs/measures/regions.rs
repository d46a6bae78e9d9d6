//! Measures from the table of OpenMP regions.

use anyhow::{Context, Result, ensure};
use trace_core::model::Level;
use trace_core::query::{RegionCost, Regions, RegionsQuery};

use super::{Scope, Spot, Value, leaders};

pub fn all(scope: &Scope) -> Result<Regions> {
    ensure!(scope.trace.outline().has_openmp(), "the trace has no OpenMP regions");
    Ok(scope.trace.ask(RegionsQuery(scope.range))?)
}

/// A region, like `solve`, or a loop of one, like `solve/loop 2`.
fn subject<'a>(scope: &Scope, all: &'a Regions) -> Result<&'a RegionCost> {
    let with_loops = |region: &'a RegionCost| {
        let loops = region.loops.iter().map(|it| (format!("{}/{}", region.name, it.name), it));
        [(region.name.clone(), region)].into_iter().chain(loops)
    };
    scope.subject_among("region", all.regions.iter().flat_map(with_loops))
}

pub fn part(scope: &Scope, of: fn(&RegionCost) -> u64) -> Result<Value> {
    Ok((of(subject(scope, &all(scope)?)?) as f64).into())
}

pub fn serial_share(scope: &Scope) -> Result<Value> {
    all(scope).map(|all| all.share_of(all.serial_ns).into())
}

pub fn longest_serial(scope: &Scope) -> Result<Value> {
    let stretch = all(scope)?.serial.longest.context("there is no serial time")?;
    let threads = scope.trace.outline().hierarchy.children(Level::Task, stretch.task);
    Ok(Value::Spots(vec![Spot { threads, range: stretch.range }]))
}

/// The region with the most to gain or, in a region that is named, the loop.
pub fn top_region(scope: &Scope) -> Result<Value> {
    let all = all(scope)?;
    let rivals = if scope.arguments.subject.is_empty() { &all.regions } else { &subject(scope, &all)?.loops };
    let gains = rivals.iter().map(|it| (it.name.clone(), it.potential_gain_ns as f64));
    leaders("region or loop with anything to gain", gains).map(Value::Names)
}
