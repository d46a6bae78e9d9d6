//! Joins the steps of several rows into one row of the level above.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Call, CombineFunction, Steps};
use crate::model::Time;

/// With more rows than this, adding them all up again at each step costs more than merging them in pairs.
const MOST_ROWS_TO_SWEEP: usize = 16;

/// A step wherever any row has one. `end` is the trace's.
pub fn apply(call: &Call<CombineFunction>, rows: Vec<Steps>, end: Time) -> Steps {
    use CombineFunction::*;
    let count = rows.len();
    let in_pairs = |rows, join: fn(f64, f64) -> f64, finish: &dyn Fn(f64) -> f64| {
        let mut steps = merge_all(rows, join).unwrap_or_else(|| Steps::constant(0.0, end));
        if count > 1 {
            steps.retain(|_, step, _| step.duration() > 0);
        }
        steps.values.iter_mut().for_each(|value| *value = finish(*value));
        steps
    };
    match call.function {
        _ if count == 0 => Steps::constant(0.0, end),
        _ if (2..=MOST_ROWS_TO_SWEEP).contains(&count) => sweep(call, &rows),
        Add => in_pairs(rows, |left, right| left + right, &|sum| sum),
        AddSign => in_pairs(rows, |left, right| left + right, &|sum| f64::from(sum > 0.0)),
        Average => in_pairs(rows, |left, right| left + right, &|sum| sum / count as f64),
        Maximum => in_pairs(rows, f64::max, &|most| most.max(0.0)),
        _ => sweep(call, &rows),
    }
}

/// Calls `visit` with the start of each step that the two have in common, and the number of each one's step there.
#[inline]
pub fn walk_together(left: &Steps, right: &Steps, mut visit: impl FnMut(Time, usize, usize)) {
    let (mut in_left, mut in_right) = (0, 0);
    let mut start = 0;
    while in_left < left.len() && in_right < right.len() {
        visit(start, in_left, in_right);
        let (left_end, right_end) = (left.times[in_left + 1], right.times[in_right + 1]);
        start = left_end.min(right_end);
        // No branch: which side ends first is as good as random.
        in_left += usize::from(left_end == start);
        in_right += usize::from(right_end == start);
    }
}

/// A step wherever either has one, with the value that `join` gives for their step numbers.
#[inline]
pub fn merge(left: &Steps, right: &Steps, mut join: impl FnMut(usize, usize) -> f64) -> Steps {
    let mut merged = Steps::with_capacity(left.len() + right.len());
    walk_together(left, right, |start, in_left, in_right| merged.push(start, join(in_left, in_right)));
    merged.finish(left.times[left.len()])
}

/// Merges in a balanced tree, so that each step is copied once for each doubling of the rows.
fn merge_all(mut rows: Vec<Steps>, join: fn(f64, f64) -> f64) -> Option<Steps> {
    if rows.len() <= 1 {
        return rows.pop();
    }
    let upper = rows.split_off(rows.len() / 2);
    let (left, right) = rayon::join(|| merge_all(rows, join), || merge_all(upper, join));
    let (left, right) = (left?, right?);
    Some(merge(&left, &right, |in_left, in_right| join(left.values[in_left], right.values[in_right])))
}

/// Works the function out afresh at each step. Rows that change at one time do so in turn, and as in Paraver a
/// step takes in at most as many changes as there are rows.
fn sweep(call: &Call<CombineFunction>, rows: &[Steps]) -> Steps {
    let end = rows[0].times[rows[0].len()];
    let mut values: Vec<f64> = rows.iter().map(|row| row.values[0]).collect();
    // When each row's step ends, its turn among those that end then, the row, and the step.
    let mut queue: BinaryHeap<_> =
        rows.iter().enumerate().map(|(row, steps)| Reverse((steps.times[1], row, row, 0))).collect();
    let (mut steps, mut turn, mut last_changed, mut time) = (Steps::default(), rows.len(), 0, 0);
    while time < end {
        steps.push(time, value(call, &values, last_changed));
        time = queue.peek().map_or(end, |first| first.0.0);
        for _ in 0..rows.len() {
            let Some(mut first) = queue.peek_mut().filter(|first| first.0.0 == time && time < end) else { break };
            let (row, step) = (first.0.2, first.0.3 + 1);
            *first = Reverse((rows[row].times[step + 1], turn, row, step));
            (values[row], last_changed, turn) = (rows[row].values[step], row, turn + 1);
        }
    }
    steps.finish(end)
}

/// For the functions of a CPU, `values` is that of its thread.
pub fn value(call: &Call<CombineFunction>, values: &[f64], last_changed: usize) -> f64 {
    use CombineFunction::*;
    let (first, list) = (values[0], call.list(0));
    let sum = || values.iter().fold(0.0, |sum, value| sum + value);
    let row = |place: f64| values.get(place as usize).copied().filter(|_| place >= 0.0).unwrap_or(0.0);
    let is_shared = || first != 0.0 && list.contains(&first) && values.iter().all(|&value| value == first);
    match call.function {
        Add => sum(),
        AddSign => f64::from(sum() > 0.0),
        Average => sum() / values.len() as f64,
        Maximum => values.iter().copied().fold(0.0, f64::max),
        Minimum => values.iter().fold(0.0, |least, &value| if least == 0.0 || value < least { value } else { least }),
        Activity => first * f64::from(is_shared()),
        InActivity => f64::from(is_shared()),
        Mode => mode(values),
        OneRow => row(call.number(0) - 1.0),
        AddRows => list.iter().fold(0.0, |sum, &place| sum + row(place)),
        LastChanged => values[last_changed],
        ActiveThread => first,
        ActiveThreadSign => f64::from(first != 0.0),
        ActiveThreadValue => first * f64::from(list.contains(&first)),
        ActiveThreadValueSign => f64::from(list.contains(&first)),
    }
}

/// Of values that are equally common, the first to reach that count.
fn mode(values: &[f64]) -> f64 {
    let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
    let mut best = (0, 0.0);
    for &value in values {
        let count = counts.entry(value.to_bits()).or_default();
        *count += 1;
        if *count > best.0 {
            best = (*count, value);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_in_pairs_equals_a_sweep() {
        let mut random = fastrand::Rng::with_seed(3);
        for function in
            [CombineFunction::Add, CombineFunction::AddSign, CombineFunction::Average, CombineFunction::Maximum]
        {
            for count in [1, 17, 40] {
                let row = |_| {
                    let mut times: Vec<Time> = (0..random.usize(..30)).map(|_| random.i64(1..=50)).collect();
                    times.sort_unstable();
                    let mut steps = Steps::starting_at_zero(0);
                    times.into_iter().for_each(|time| steps.push(time, random.i8(-3..4).into()));
                    steps.finish(50)
                };
                let rows: Vec<Steps> = (0..count).map(row).collect();
                let (slow, fast) = (sweep(&function.into(), &rows), apply(&function.into(), rows, 50));
                let sample = |steps: &Steps| (0..50).map(|time| steps.values[steps.at(time)]).collect::<Vec<_>>();
                assert_eq!(sample(&fast), sample(&slow), "{function:?} of {count}");
            }
        }
    }
}
