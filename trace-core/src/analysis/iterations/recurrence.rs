//! Finds a call that comes once in each iteration. Each candidate cuts a thread's calls into pieces, and the one
//! wins that gives the most pieces that are like their neighbours, in calls and in time.

use rustc_hash::FxHashMap;

use super::cycles::cycle_starts;
use crate::model::{Time, TimeRange};

/// A candidate is the start of a run of 1, 2, 4 … calls, up to this many doublings.
const DOUBLINGS: u32 = 6;
const LEAST_ITERATIONS: usize = 3;
/// A piece is compared with this many on each side.
const NEIGHBOURS: usize = 4;
/// Among many pieces, those with different calls are alike up to these ratios.
const MANY_PIECES: usize = 12;
const TIME_RATIO: f64 = 2.0;
const CALLS_RATIO: f64 = 1.5;
/// Among fewer, or with calls that differ more, their times must be steadier.
const SOME_PIECES: usize = 6;
const STEADY_TIME_RATIO: f64 = 1.2;
const STEADY_CALLS_RATIO: f64 = 2.0;
/// Pauses vary with the timing, so they win only with clearly more pieces.
const PAUSE_WORTH: f64 = 0.8;
/// A little more than the piece that a spare anchor adds.
const SPARE_PENALTY: f64 = 1.5;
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

/// What a candidate's anchors have in common.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Call,
    /// They start the same run of several calls.
    Run,
    /// They are the same call after a long pause.
    Pause,
}

struct Candidate {
    anchors: Vec<usize>,
    /// Grows with the number of regular pieces.
    worth: f64,
    regular_time: Time,
}

/// The places of one call in each iteration. They all have the same symbol.
pub fn anchors(calls: &[Call]) -> Option<Vec<usize>> {
    let span = calls.last()?.range.end - calls[0].range.start;
    let judge = Judge::new(calls);
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut consider = |anchors: Vec<usize>, origin: Origin| {
        let candidate = judge.weigh(anchors, origin).filter(|it| it.regular_time as f64 >= LEAST_COVER * span as f64);
        let is_outdone = |new: &Candidate| {
            candidates.iter().any(|old| old.worth >= new.worth && old.regular_time >= new.regular_time)
        };
        candidates.extend(candidate.filter(|new| !is_outdone(new)));
    };
    let mut runs: Vec<u64> = calls.iter().map(|call| mix(call.symbol)).collect();
    for doubling in 0..=DOUBLINGS {
        for places in places_of_each(&runs) {
            if doubling == 0 {
                after_pauses(calls, &places).for_each(|anchors| consider(anchors, Origin::Pause));
            }
            consider(places, if doubling == 0 { Origin::Call } else { Origin::Run });
        }
        let later = runs.iter().skip(1 << doubling);
        runs = runs.iter().zip(later).map(|(first, second)| mix(first.rotate_left(1) ^ second)).collect();
    }
    let best = candidates.iter().map(|it| it.regular_time).max()?;
    candidates.retain(|it| it.regular_time as f64 >= LEAST_OF_BEST * best as f64);
    let anchors = candidates.into_iter().min_by(|one, other| other.worth.total_cmp(&one.worth))?.anchors;
    let cycles = cycle_starts(&Vec::from_iter(anchors.iter().map(|&place| calls[place].range.start)));
    Some(cycles.map_or(anchors.clone(), |firsts| firsts.into_iter().map(|first| anchors[first]).collect()))
}

/// How many calls before the first anchor are those before the second, and how many from the last anchor on are
/// those from the one before it. There are at least two anchors.
pub fn repeats_at_the_ends(calls: &[Call], anchors: &[usize]) -> (usize, usize) {
    let symbols = |from: usize, to: usize| calls[from..to].iter().map(|call| call.symbol);
    let is_same = |(one, other): &(u64, u64)| one == other;
    let (previous, last) = (anchors[anchors.len() - 2], anchors[anchors.len() - 1]);
    let before = symbols(0, anchors[0]).rev().zip(symbols(anchors[0], anchors[1]).rev()).take_while(is_same);
    let after = symbols(last, calls.len()).zip(symbols(previous, last)).take_while(is_same);
    (before.count(), after.count())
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
        let sums =
            calls.iter().scan(0_u64, |sum, call| Some(std::mem::replace(sum, sum.wrapping_add(mix(call.symbol)))));
        Self { calls, sums: sums.collect() }
    }

    /// None unless most of the pieces between `anchors` are regular.
    fn weigh(&self, mut anchors: Vec<usize>, origin: Origin) -> Option<Candidate> {
        let piece = |&[from, to]: &[usize; 2]| Piece {
            time: self.calls[to].range.start - self.calls[from].range.start,
            calls: to - from,
            hash: self.sums[to].wrapping_sub(self.sums[from]),
        };
        let pieces: Vec<Piece> = anchors.array_windows().map(piece).collect();
        let is_alike = |one: usize, other: usize| pieces[one].is_like(&pieces[other], pieces.len(), origin);
        let is_regular = |&own: &usize| {
            let around = own.saturating_sub(NEIGHBOURS)..pieces.len().min(own + NEIGHBOURS + 1);
            around.clone().filter(|&other| is_alike(own, other)).count() * 3 >= around.len() * 2
        };
        let regular: Vec<usize> = (0..pieces.len()).filter(is_regular).collect();
        let (&first, &last) = regular.first().zip(regular.last())?;
        // The same call can occur before and after the loop. An iteration that is merely slow stays.
        let is_foreign = |place: usize, inner: usize| {
            !is_alike(place, inner) && ratio(pieces[place].calls as f64, pieces[inner].calls as f64) > CALLS_RATIO
        };
        let from = (0..first).rfind(|&place| is_foreign(place, first)).map_or(0, |place| place + 1);
        let to = (last..pieces.len()).find(|&place| is_foreign(place, last)).unwrap_or(pieces.len());
        anchors.truncate(to + 1);
        anchors.drain(..from);
        // Two pieces may be equal by chance, unless they are nearly all that there is.
        let is_whole = self.calls.len() < (anchors.len() + 1) * pieces[first].calls;
        let is_enough = anchors.len() >= LEAST_ITERATIONS && (regular.len() >= LEAST_ITERATIONS || is_whole);
        (is_enough && regular.len() * 2 >= pieces.len()).then(|| {
            let count = regular.len() as f64 - if self.has_spare_anchor(&anchors) { SPARE_PENALTY } else { 0.0 };
            let worth = count * if origin == Origin::Pause { PAUSE_WORTH } else { 1.0 };
            Candidate { anchors, worth, regular_time: regular.iter().map(|&place| pieces[place].time).sum() }
        })
    }

    /// Whether the calls that repeat before the first anchor and from the last are too few for one more iteration.
    /// That is so where, say, a barrier ends both the set-up and each iteration.
    fn has_spare_anchor(&self, anchors: &[usize]) -> bool {
        let (before, after) = repeats_at_the_ends(self.calls, anchors);
        anchors.array_windows().all(|[one, next]| before + after < next - one)
    }
}

/// The calls from one anchor to the next.
struct Piece {
    time: Time,
    calls: usize,
    hash: u64,
}

impl Piece {
    /// The fewer `pieces` there are, the more easily two are alike by chance, and so the more is asked.
    fn is_like(&self, other: &Self, pieces: usize, origin: Origin) -> bool {
        let (time, calls) = (ratio(self.time as f64, other.time as f64), ratio(self.calls as f64, other.calls as f64));
        if self.hash == other.hash {
            // One call over and over shows no period but in time.
            return (self.calls > 1 && origin != Origin::Pause) || time <= TIME_RATIO;
        }
        let is_steady = origin != Origin::Run && pieces >= SOME_PIECES && time <= STEADY_TIME_RATIO;
        (pieces >= MANY_PIECES && calls <= CALLS_RATIO && time <= TIME_RATIO)
            || (is_steady && calls <= STEADY_CALLS_RATIO)
    }
}

fn ratio(one: f64, other: f64) -> f64 {
    one.max(other).max(1.0) / one.min(other).max(1.0)
}
