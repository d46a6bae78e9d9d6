//! Joins pieces that are only the phases of an iteration, as when each phase ends in the same call.

use crate::model::Time;

const MOST_PHASES: usize = 12;
const LEAST_CYCLES: usize = 3;
/// Neighbours are different phases if they usually differ by this much, as a natural logarithm…
const LEAST_CONTRAST: f64 = 0.2;
/// …and pieces a cycle apart differ by at most this share of that.
const MOST_NOISE: f64 = 0.4;
/// Pieces that take less than this share of a usual cycle's time are extras of the cycle before.
const LEAST_CYCLE: f64 = 0.5;

/// The places of those `starts` with which the lengths of the pieces between them begin to repeat.
pub fn cycle_starts(starts: &[Time]) -> Option<Vec<usize>> {
    let lengths: Vec<f64> = starts.array_windows().map(|[one, next]| ((next - one).max(1) as f64).ln()).collect();
    let difference =
        |apart: usize| median(lengths.iter().zip(&lengths[apart..]).map(|(one, other)| (one - other).abs()));
    let mut counts = 2..=MOST_PHASES.min(starts.len() / LEAST_CYCLES);
    let contrast = Some(difference(1.min(lengths.len()))).filter(|&it| it >= LEAST_CONTRAST)?;
    let phases = counts.find(|&apart| difference(apart) <= MOST_NOISE * contrast)?;

    let distance =
        |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(one, other)| (one - other).abs()).sum::<f64>();
    let cycles: Vec<&[f64]> = lengths.chunks_exact(phases).collect();
    // The first that is as like the next as cycles usually are.
    let usual_distance = median(cycles.array_windows().map(|[one, next]| distance(one, next)));
    let [model, _] = cycles.array_windows().find(|[one, next]| distance(one, next) <= usual_distance)?;
    let time = |first: usize| starts.get(first + phases).map(|end| (end - starts[first]) as f64);
    let usual_time = median((0..starts.len()).filter_map(time));
    let (mut firsts, mut next) = (Vec::new(), 0);
    while next < starts.len() {
        // An extra piece shifts the phases, so each cycle is looked for anew.
        let whole = (next..next + phases).filter(|&first| time(first).is_some());
        let off = |first: &usize| distance(model, &lengths[*first..]);
        let is_last = time(next + phases - 1).is_none();
        let first = whole.min_by(|one, other| off(one).total_cmp(&off(other))).filter(|_| !is_last).unwrap_or(next);
        firsts.extend(time(first).is_none_or(|time| time >= LEAST_CYCLE * usual_time).then_some(first));
        next = first + phases;
    }
    (firsts.len() >= LEAST_CYCLES).then_some(firsts)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

#[test]
fn phases_are_joined_also_past_an_extra_one_and_a_rare_slow_step_is_no_cycle() {
    let cycles = |lengths: Vec<Time>| {
        cycle_starts(&Vec::from_iter((0..=lengths.len()).map(|count| lengths[..count].iter().sum())))
    };
    let phases = |count: usize| [500, 300, 200].repeat(count);
    assert_eq!(cycles(phases(4)[..11].to_vec()), Some(vec![0, 3, 6, 9]));
    assert_eq!(cycles([phases(3), vec![20], phases(4)[..11].to_vec()].concat()), Some(vec![0, 3, 6, 10, 13, 16, 19]));
    assert_eq!(cycles([100, 100, 100, 100, 900].repeat(8)), None);
}
