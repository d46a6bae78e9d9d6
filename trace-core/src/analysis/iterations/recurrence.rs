//! Finds a call that comes once in each iteration. Each candidate cuts a thread's calls into pieces, and the one
//! wins that gives the most pieces that are like their neighbours, in calls and in time.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::model::{Time, TimeRange};

/// A candidate is the start of a run of 1, 2, 4 … calls, up to this many doublings.
const DOUBLINGS: u32 = 6;
const LEAST_ITERATIONS: usize = 3;
/// A piece is compared with this many on each side.
const NEIGHBOURS: usize = 4;
/// Pieces are alike up to these ratios.
const TIME_RATIO: f64 = 2.0;
const CALLS_RATIO: f64 = 1.5;
/// Fewer pieces than this are alike by chance too often, so they must hold the very same calls.
const FEW_PIECES: usize = 12;
/// The regular pieces must fill this share of the time from the first call to the last…
const LEAST_COVER: f64 = 0.2;
/// …and this share of what the best candidate fills, which keeps an inner loop from standing for the outer one.
const LEAST_OF_BEST: f64 = 0.65;

#[derive(Clone, Copy)]
pub struct Call {
    /// Equal for calls that are the same.
    pub symbol: u64,
    /// The time since the call before.
    pub pause: Time,
    pub range: TimeRange,
}

struct Candidate {
    anchors: Vec<usize>,
    regular_pieces: usize,
    regular_time: Time,
}

/// The places of one call in each iteration. They all have the same symbol.
pub fn anchors(calls: &[Call]) -> Option<Vec<usize>> {
    let span = calls.last()?.range.end - calls[0].range.start;
    let judge = Judge::new(calls);
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut consider = |anchors: Vec<usize>| {
        let candidate = judge.weigh(anchors).filter(|it| it.regular_time as f64 >= LEAST_COVER * span as f64);
        let is_outdone = |new: &Candidate| {
            candidates.iter().any(|old| old.regular_pieces >= new.regular_pieces && old.regular_time >= new.regular_time)
        };
        candidates.extend(candidate.filter(|new| !is_outdone(new)));
    };
    let mut runs: Vec<u64> = calls.iter().map(|call| mix(call.symbol)).collect();
    for doubling in 0..=DOUBLINGS {
        for places in places_of_each(&runs) {
            if doubling == 0 {
                after_pauses(calls, &places).for_each(&mut consider);
            }
            consider(places);
        }
        let later = runs.iter().skip(1 << doubling);
        runs = runs.iter().zip(later).map(|(first, second)| mix(first.rotate_left(1) ^ second)).collect();
    }
    let best = candidates.iter().map(|it| it.regular_time).max()?;
    candidates.retain(|it| it.regular_time as f64 >= LEAST_OF_BEST * best as f64);
    candidates.into_iter().min_by_key(|it| Reverse(it.regular_pieces)).map(|it| it.anchors)
}

/// The finaliser of SplitMix64.
fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// For each value that recurs, in the order in which they first come.
fn places_of_each(values: &[u64]) -> Vec<Vec<usize>> {
    let mut places: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    values.iter().enumerate().for_each(|(place, &value)| places.entry(value).or_default().push(place));
    let mut lists: Vec<Vec<usize>> = places.into_values().filter(|it| it.len() >= LEAST_ITERATIONS).collect();
    lists.sort_unstable_by_key(|places| places[0]);
    lists
}

/// Those of `places` that follow a pause of some length, for each length that clearly divides them. This finds the
/// period of a program that makes one call over and over.
fn after_pauses(calls: &[Call], places: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let mut pauses: Vec<Time> = places.iter().map(|&place| calls[place].pause).collect();
    pauses.sort_unstable();
    let divides = pauses.array_windows().filter(|[short, long]| *long as f64 > CALLS_RATIO * *short as f64);
    let lengths: Vec<Time> = divides.map(|[_, long]| *long).collect();
    lengths.into_iter().map(|least| places.iter().copied().filter(|&place| calls[place].pause >= least).collect())
}

struct Judge<'a> {
    calls: &'a [Call],
    /// Running sums of hashes. Two pieces with equal differences hold the same calls.
    sums: Vec<u64>,
}

impl<'a> Judge<'a> {
    fn new(calls: &'a [Call]) -> Self {
        let sums = calls.iter().scan(0_u64, |sum, call| Some(std::mem::replace(sum, sum.wrapping_add(mix(call.symbol)))));
        Self { calls, sums: sums.collect() }
    }

    /// None unless most of the pieces between `anchors` are regular.
    fn weigh(&self, mut anchors: Vec<usize>) -> Option<Candidate> {
        let piece = |&[from, to]: &[usize; 2]| {
            let time = self.calls[to].range.start - self.calls[from].range.start;
            (time, to - from, self.sums[to].wrapping_sub(self.sums[from]))
        };
        let pieces: Vec<(Time, usize, u64)> = anchors.array_windows().map(piece).collect();
        let is_within = |one: f64, other: f64, ratio: f64| one.max(other) <= ratio * one.min(other);
        let has_like_calls = |one: usize, other: usize| match pieces.len() < FEW_PIECES {
            true => pieces[one].2 == pieces[other].2,
            false => is_within(pieces[one].1 as f64, pieces[other].1 as f64, CALLS_RATIO),
        };
        let is_regular = |&own: &usize| {
            let around = own.saturating_sub(NEIGHBOURS)..pieces.len().min(own + NEIGHBOURS + 1);
            let is_alike = |&other: &usize| {
                has_like_calls(own, other) && is_within(pieces[own].0 as f64, pieces[other].0 as f64, TIME_RATIO)
            };
            around.clone().filter(is_alike).count() * 3 >= around.len() * 2
        };
        let regular: Vec<usize> = (0..pieces.len()).filter(is_regular).collect();
        let (&first, &last) = regular.first().zip(regular.last())?;
        // The same call can occur in the set-up. An iteration that is merely slow stays.
        let from = (0..first).rfind(|&place| !has_like_calls(place, first)).map_or(0, |place| place + 1);
        let to = (last..pieces.len()).find(|&place| !has_like_calls(place, last)).unwrap_or(pieces.len());
        let regular_time = regular.iter().map(|&place| pieces[place].0).sum();
        anchors.truncate(to + 1);
        anchors.drain(..from);
        // Two pieces may be equal by chance, unless they are all that there is.
        let is_enough = regular.len() >= LEAST_ITERATIONS || self.calls.len() <= anchors.len() * pieces[first].1;
        (is_enough && anchors.len() >= LEAST_ITERATIONS && regular.len() * 2 >= pieces.len())
            .then_some(Candidate { anchors, regular_pieces: regular.len(), regular_time })
    }
}
