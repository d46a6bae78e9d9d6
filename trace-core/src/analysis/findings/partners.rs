//! Waiting that comes from the order in which the ranks do things, as in a chain or a pipeline.

use super::delays::{Cost, Delays};
use super::evidence::most_blamed;
use super::{Candidate, Evidence, Problem};
use crate::model::{FunctionGroup, Pattern};

/// The waits that a program can avoid by sending earlier or receiving later.
const FOR_MESSAGES: [Pattern; 4] =
    [Pattern::LateSender, Pattern::LateReceiver, Pattern::WaitAtProbe, Pattern::WaitForProgress];

pub fn candidates(evidence: &Evidence, delays: &Delays) -> Vec<Candidate> {
    let is_worth_trying =
        |&pattern: &Pattern| evidence.is_worth_trying(waiting(delays, pattern).total / evidence.threads);
    let tried = FOR_MESSAGES.into_iter().filter(is_worth_trying);
    evidence.peers.map(tried, |it| candidate(evidence, delays, it)).into_iter().flatten().collect()
}

pub fn waiting(delays: &Delays, pattern: Pattern) -> Cost {
    let mut sum = Cost::default();
    delays.waits.iter().filter(|it| it.0.0 == pattern).for_each(|it| sum.add(it.1));
    sum
}

/// Its change frees every call that is made where one has such a wait, since the others would wait in their place.
pub fn candidate(evidence: &Evidence, delays: &Delays, pattern: Pattern) -> Option<Candidate> {
    let (paths, waits) = (&evidence.analysis.execution.paths, delays.waits.iter().filter(|it| it.0.0 == pattern));
    let call = evidence.name(waits.clone().max_by(|one, other| one.1.total.total_cmp(&other.1.total))?.0.1);
    let mut is_freed = vec![false; paths.len()];
    waits.for_each(|it| is_freed[it.0.1 as usize] = true);
    let causes = delays.by(|it| (it.pattern == pattern).then_some(it.path));
    let work = causes.first().filter(|it| paths.group(evidence.outline, it.0) != FunctionGroup::Mpi);
    let place = work.map_or(call.clone(), |it| evidence.name(it.0));
    let tasks = most_blamed(delays.by(|it| (it.pattern == pattern && evidence.tasks > 1).then_some(it.task)));
    let finding = waiting(delays, pattern).finding(evidence, Problem::LatePartner { pattern, call }, place, tasks);
    Some(evidence.candidate(finding, evidence.freeing(|_, path| is_freed[path as usize])))
}
