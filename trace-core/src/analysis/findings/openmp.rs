//! What the OpenMP regions lose: to locks, to imbalance, and to the runtime.

use super::{Evidence, Finding, Problem};
use crate::Result;
use crate::analysis::regions::{RegionCost, regions};

/// Each loop is judged alone, since each has a schedule of its own.
pub fn findings(evidence: &Evidence) -> Result<Vec<Finding>> {
    let all = regions(evidence.store, evidence.analysis, evidence.range)?;
    let mut findings = Vec::new();
    for region in &all.regions {
        let has_loops = region.loops.len() > 1;
        for part in if has_loops { &region.loops[..] } else { std::slice::from_ref(region) } {
            let place = if has_loops { format!("{} of {}", part.name, region.name) } else { region.name.clone() };
            findings.extend(losses(part).map(|(problem, time)| Finding {
                tasks: vec![part.worst.task],
                ..Finding::new(problem, time as f64 / f64::from(all.processes), place.clone(), part.worst.range)
            }));
        }
    }
    Ok(findings)
}

fn losses(part: &RegionCost) -> [(Problem, u64); 3] {
    let lock = part.locks.first().map(|lock| lock.name.clone()).unwrap_or_default();
    [
        (Problem::Lock { lock }, part.due_to_locks_ns()),
        (Problem::LoopImbalance, part.due_to_imbalance_ns()),
        (Problem::FineChunks { chunks: part.chunks }, part.overhead_ns),
    ]
}
