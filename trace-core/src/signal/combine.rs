//! Joins the step functions of several rows.

use super::Steps;

/// A step wherever either has one, with `join` of their values.
pub fn merge(left: &Steps, right: &Steps, join: impl Fn(f64, f64) -> f64) -> Steps {
    let mut merged = Steps::with_capacity(left.len() + right.len());
    let (mut in_left, mut in_right) = (0, 0);
    let mut start = 0;
    while in_left < left.len() && in_right < right.len() {
        merged.push(start, join(left.values[in_left], right.values[in_right]));
        let (left_end, right_end) = (left.times[in_left + 1], right.times[in_right + 1]);
        start = left_end.min(right_end);
        // No branch: which side ends first is as good as random.
        in_left += usize::from(left_end == start);
        in_right += usize::from(right_end == start);
    }
    merged.finish(start)
}

/// Merges in a balanced tree, so that each step is copied once for each doubling of the rows.
pub fn merge_all(mut rows: Vec<Steps>, join: impl Fn(f64, f64) -> f64 + Copy + Sync + Send) -> Option<Steps> {
    if rows.len() <= 1 {
        return rows.pop();
    }
    let upper = rows.split_off(rows.len() / 2);
    let (left, right) = rayon::join(|| merge_all(rows, join), || merge_all(upper, join));
    Some(merge(&left?, &right?, join))
}
