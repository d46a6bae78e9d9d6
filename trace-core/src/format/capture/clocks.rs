//! Lines up the clocks of ranks on different computers, by the ends of the collectives that they leave together.

use super::Capture;
use super::functions::{Class, Functions};
use crate::model::{Role, Time, TimeRange};
use crate::platform::peers::{Peers, place_by_place};

/// Ranks start to record at different times, so their lists of collectives may be so many apart.
const MOST_SKIPPED: usize = 64;

/// Only so many of a rank's first collectives are compared.
const MOST_COMPARED: usize = 2_000;

/// A collective's name and group, and its time.
type Call = ((u32, i64), TimeRange);

/// What to add to each process's times. It is 0 for one whose collectives already overlap those of the others.
pub fn offsets(capture: &Capture, functions: &Functions, peers: &Peers) -> Vec<Time> {
    let mut calls: Vec<Vec<Call>> = vec![Vec::new(); capture.processes.len()];
    for track in &capture.tracks {
        let own = track.spans.iter().filter(|it| functions.get(it).1.role == Role::GroupCollective);
        let own = own.filter(|span| holds_all(Class::split(capture.names.get(span.name)).1));
        let group = |span: &super::Span| functions.collectives[&(span.name, span.arguments)].0;
        calls[track.key.process]
            .extend(own.take(MOST_COMPARED).map(|it| ((it.name, group(it)), TimeRange::new(it.start, it.end))));
    }
    let join = place_by_place(|one: Vec<Call>, other| [one, other].concat());
    let calls = peers.reduce_to_first(calls, join).unwrap_or_default();
    peers.from(Peers::FIRST, || lined_up(capture, calls))
}

fn lined_up(capture: &Capture, mut calls: Vec<Vec<Call>>) -> Vec<Time> {
    calls.iter_mut().for_each(|own| own.sort_by_key(|call| call.1.start));
    let (mut offsets, mut placed) = (vec![0; calls.len()], Vec::<usize>::new());
    for process in (0..calls.len()).filter(|&it| !calls[it].is_empty()) {
        let host = &capture.processes[process].host;
        let neighbour = placed.iter().find(|&&it| !host.is_empty() && capture.processes[it].host == *host);
        let by_calls = || placed.iter().find_map(|&it| Some(offsets[it] + offset(&calls[it], &calls[process])?));
        offsets[process] = neighbour.map(|&it| offsets[it]).or_else(by_calls).unwrap_or(0);
        placed.push(process);
    }
    offsets
}

/// Whether no member can leave it before all have come.
fn holds_all(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name).to_lowercase().replace('_', "");
    ["allreduce", "allgather", "reducescatter", "barrier"].iter().any(|it| name.contains(it))
}

/// By how much `own` is behind `other`, if they have collectives in common.
fn offset(other: &[Call], own: &[Call]) -> Option<Time> {
    let [other, own] = [(other, own), (own, other)].map(|(calls, others)| {
        let kinds: rustc_hash::FxHashSet<_> = others.iter().map(|it| it.0).collect();
        Vec::from_iter(calls.iter().copied().filter(|call| kinds.contains(&call.0)))
    });
    // The ends of the right pairs are apart by nearly the same time throughout.
    let fit = |(other, own): (&[Call], &[Call]), least_pairs: usize| {
        let pairs = || other.iter().zip(own);
        (pairs().len() >= least_pairs && pairs().all(|(one, other)| one.0 == other.0)).then_some(())?;
        let apart = median(pairs().map(|(one, other)| one.1.end.saturating_sub(other.1.end)));
        let scatter = median(
            pairs().map(|(one, other)| one.1.end.saturating_sub(other.1.end).saturating_sub(apart).saturating_abs()),
        );
        let overlapping =
            pairs().filter(|(one, other)| one.1.start <= other.1.end && other.1.start <= one.1.end).count();
        Some((10 * overlapping < 9 * pairs().len(), scatter, apart))
    };
    let least = (other.len().min(own.len()) / 2).max(3);
    let skips = (1..=MOST_SKIPPED)
        .flat_map(|skip| [other.get(skip..).zip(Some(&own[..])), Some(&other[..]).zip(own.get(skip..))]);
    let in_step = fit((&other, &own), 1);
    let fits: Vec<_> = in_step.into_iter().chain(skips.flatten().filter_map(|it| fit(it, least))).collect();
    let best = |is_off: bool| fits.iter().copied().filter(|it| it.0 == is_off).min_by_key(|it| it.1);
    // In a regular loop, clocks that are whole steps apart look level, but for the scatter.
    let is_surer = |off: Time, level: Time| {
        off.saturating_mul(10) < level || off <= level && best(true) == in_step && other.len() == own.len()
    };
    match (best(true), best(false)) {
        (Some(off), level) if level.is_none_or(|level| is_surer(off.1, level.1)) => Some(off.2),
        (_, level) => level.map(|_| 0),
    }
}

fn median(times: impl Iterator<Item = Time>) -> Time {
    let mut times: Vec<Time> = times.collect();
    let middle = times.len() / 2;
    *times.select_nth_unstable(middle).1
}
