//! The time that messages themselves take.

use super::{Evidence, Finding, Problem};
use crate::Result;
use crate::analysis::Efficiency;
use crate::analysis::graph::PathId;
use crate::analysis::messages::{TinySite, messages};
use crate::model::TimeRange;

/// Fewer tiny messages than this for each process are no flood.
const LEAST_FLOOD: u64 = 200;

pub fn tiny_messages(evidence: &Evidence) -> Result<Vec<Finding>> {
    let sites = messages(evidence.store, evidence.analysis, evidence.range)?.tiny_sites;
    let finding = |site: TinySite| {
        let around = 20 * site.example.duration();
        let example =
            TimeRange::new(site.example.start - around / 10, site.example.end + around).intersect(evidence.range);
        let problem = Problem::TinyMessages { count: site.count, empty: site.empty };
        let finding = Finding::new(problem, site.call_ns / f64::from(evidence.tasks), site.name, example);
        Finding { tasks: vec![evidence.task_of[site.thread as usize]], ..finding }
    };
    Ok(sites.into_iter().filter(|site| site.count >= LEAST_FLOOD * u64::from(evidence.tasks)).map(finding).collect())
}

/// What an ideal network would save, less what the `explained` findings do.
pub fn transfer(evidence: &Evidence, efficiency: &Efficiency, explained: &[Finding]) -> Option<Finding> {
    let (execution, range) = (&evidence.analysis.execution, evidence.range);
    let explained = explained.iter().map(|it| it.gain_ns as f64).filter(|&gain| evidence.is_worth_telling(gain));
    let gain = (range.duration() - efficiency.ideal_ns) as f64 - explained.sum::<f64>();
    let calls = evidence.analysis.critical_within(range).flat_map(|segment| {
        let own = &execution.threads[segment.thread as usize];
        let calls = own.ops_within(segment.range).iter().filter(|op| op.kind.communicates());
        calls.map(move |op| (own.activity.path_at(op.enter), op.range().intersect(segment.range)))
    });
    let (_, place, example) = costliest(evidence, calls)?;
    Some(Finding::new(Problem::Transfer, gain, place, example))
}

/// The time in calls whose partners the trace lacks, as far as it is not the `transfer`'s.
pub fn unexplained(evidence: &Evidence, transfer: Option<&Finding>) -> Option<Finding> {
    let calls = evidence.analysis.execution.threads.iter().flat_map(|own| {
        let calls = own.unmatched.iter().map(|&place| &own.ops[place as usize]);
        calls.map(|op| (own.activity.path_at(op.enter), op.range().intersect(evidence.range)))
    });
    let (total, place, example) = costliest(evidence, calls)?;
    let gain = total / evidence.threads - transfer.map_or(0.0, |it| it.gain_ns as f64);
    Some(Finding::new(Problem::Unexplained, gain, place, example))
}

/// The time of all the calls, the path that has the most, and the time around its longest call.
fn costliest(
    evidence: &Evidence,
    calls: impl Iterator<Item = (PathId, TimeRange)>,
) -> Option<(f64, String, TimeRange)> {
    let paths = &evidence.analysis.execution.paths;
    let mut by_path = vec![(0.0, TimeRange::default()); paths.len()];
    for (path, range) in calls {
        let (sum, longest) = &mut by_path[path as usize];
        *sum += range.duration() as f64;
        *longest = if range.duration() > longest.duration() { range } else { *longest };
    }
    let (&(_, longest), path) =
        by_path.iter().zip(0..).filter(|it| it.0.0 > 0.0).max_by(|one, other| one.0.0.total_cmp(&other.0.0))?;
    let around = TimeRange::new(longest.start - 2 * longest.duration(), longest.end + longest.duration());
    Some((
        by_path.iter().map(|(sum, _)| sum).sum(),
        paths.name(evidence.outline, path),
        around.intersect(evidence.range),
    ))
}
