//! Joins pieces that are only the phases of an iteration, as when each phase ends in the same call.

use crate::model::Time;

const MOST_PHASES: usize = 12;
const LEAST_CYCLES: usize = 3;
/// Neighbours are different phases if they usually differ by this much, as a natural logarithm…
const LEAST_CONTRAST: f64 = 0.2;
/// …and most pieces differ by under this share of that from the one a cycle later.
const MOST_NOISE: f64 = 0.4;
/// In mere noise, about this share of the pieces does so. A cycle must beat that by so many standard deviations.
const BY_CHANCE: f64 = 0.25;
const LEAST_DEVIATIONS: f64 = 4.5;
/// Pieces that take less than this share of the time of the cycles around them are extras of the cycle before.
const LEAST_CYCLE: f64 = 0.25;
const NEIGHBOURS: usize = 8;

/// The places of those `starts` with which the lengths of the pieces between them begin to repeat.
pub fn cycle_starts(starts: &[Time]) -> Option<Vec<usize>> {
    let lengths: Vec<f64> = starts.array_windows().map(|[one, next]| (next - one).max(1) as f64).collect();
    let phases = count_phases(&lengths)?;
    let cycle = |first: usize| lengths.get(first..first + phases);
    let time = |first: usize| cycle(first).map(|own| own.iter().sum::<f64>());
    let cycles: Vec<&[f64]> = lengths.chunks_exact(phases).collect();
    // The first that is as like the next as cycles usually are.
    let usual = median(cycles.array_windows().map(|[one, next]| unlikeness(one, next)));
    let [model, _] = cycles.array_windows().find(|[one, next]| unlikeness(one, next) <= usual)?;
    let (mut firsts, mut next) = (Vec::new(), 0);
    while next < starts.len() {
        // An extra piece shifts the phases, so each cycle but the last is looked for anew.
        let all = (next..next + phases).map(|first| Some((first, unlikeness(model, cycle(first)?))));
        let best = all
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.into_iter().min_by(|one, other| one.1.total_cmp(&other.1)));
        let first = best.map_or(next, |it| it.0);
        let around = median((first.saturating_sub(NEIGHBOURS * phases)..first + NEIGHBOURS * phases).filter_map(time));
        firsts.extend(time(first).is_none_or(|time| time >= LEAST_CYCLE * around).then_some(first));
        next = first + phases;
    }
    (firsts.len() >= LEAST_CYCLES).then_some(firsts)
}

fn count_phases(lengths: &[f64]) -> Option<usize> {
    let differences =
        |apart: usize| lengths.iter().zip(lengths.iter().skip(apart)).map(|(one, other)| (one / other).ln().abs());
    let contrast = Some(median(differences(1))).filter(|&it| it >= LEAST_CONTRAST)?;
    (2..=MOST_PHASES.min((lengths.len() + 1) / LEAST_CYCLES)).find(|&apart| {
        let (alike, all) = (
            differences(apart).filter(|&it| it <= MOST_NOISE * contrast).count() as f64,
            (lengths.len() - apart) as f64,
        );
        2.0 * alike >= all && alike - BY_CHANCE * all >= LEAST_DEVIATIONS * (all * BY_CHANCE * (1.0 - BY_CHANCE)).sqrt()
    })
}

/// By their phases' shares of the time, since a run may slow down as a whole.
fn unlikeness(one: &[f64], other: &[f64]) -> f64 {
    let [own, others] = [one, other].map(|lengths| lengths.iter().sum::<f64>());
    one.iter().zip(other).map(|(one, other)| (one / own - other / others).abs()).sum()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

#[test]
fn phases_are_joined_also_past_an_extra_one_and_neither_noise_nor_a_rare_slow_step_is_a_cycle() {
    let cycles = |lengths: Vec<Time>| {
        cycle_starts(&Vec::from_iter((0..=lengths.len()).map(|count| lengths[..count].iter().sum())))
    };
    let phases = |count: usize| [500, 300, 200].repeat(count);
    assert_eq!(cycles(phases(4)[..11].to_vec()), Some(vec![0, 3, 6, 9]));
    assert_eq!(cycles([phases(3), vec![20], phases(4)[..11].to_vec()].concat()), Some(vec![0, 3, 6, 10, 13, 16, 19]));
    assert_eq!(cycles([100, 100, 100, 100, 900].repeat(8)), None);
    let mut random = fastrand::Rng::with_seed(2);
    assert!((8..300).all(|count| cycles((0..count).map(|_| random.i64(100..300)).collect()).is_none()));
}
