//! The functions that make one row from a row of each of two signals.

use super::combine::merge;
use super::{DerivedFunction, Operand, Steps};

/// Applies an operand's shift and factor.
pub fn prepare(operand: &Operand, steps: &mut Steps) {
    let (values, factor) = (&mut steps.values, operand.factor);
    let distance = (operand.shift.unsigned_abs() as usize).min(values.len());
    let kept = values.len() - distance;
    if operand.shift > 0 {
        values.rotate_left(distance);
        values[kept..].fill(0.0);
    } else {
        values.rotate_right(distance);
        values[..distance].fill(0.0);
    }
    // Dividing by 1000 is exact where multiplying by 0.001 is not.
    if factor.abs() < 1.0 {
        values.iter_mut().for_each(|value| *value /= factor.recip());
    } else if factor != 1.0 {
        values.iter_mut().for_each(|value| *value *= factor);
    }
}

pub fn apply(function: DerivedFunction, first: &Steps, second: &Steps) -> Steps {
    use DerivedFunction::*;
    #[inline]
    fn pointwise(first: &Steps, second: &Steps, join: impl Fn(f64, f64) -> f64) -> Steps {
        merge(first, second, |in_first, in_second| join(first.values[in_first], second.values[in_second]))
    }
    match function {
        Multiply => pointwise(first, second, |first, second| first * second),
        Divide => pointwise(first, second, |first, second| if second == 0.0 { 0.0 } else { first / second }),
        Add => pointwise(first, second, |first, second| first + second),
        Subtract => pointwise(first, second, |first, second| first - second),
        Maximum => pointwise(first, second, f64::max),
        Minimum => pointwise(first, second, f64::min),
        Different => pointwise(first, second, |first, second| f64::from(first != second)),
        ClearBy => cleared(first, second),
        ControlledEnumerate => enumerated(first, second),
        ControlledMaximum => controlled(first, second, |steps| steps.fold(0.0, |most, (value, _)| value.max(most))),
        ControlledAdd => controlled(first, second, |steps| steps.fold(0.0, |sum, (value, _)| sum + value)),
        ControlledAverage => controlled(first, second, |steps| {
            let (sum, time) =
                steps.fold((0.0, 0.0), |(sum, time), (value, duration)| (sum + value * duration, time + duration));
            if time == 0.0 { 0.0 } else { sum / time }
        }),
    }
}

fn cleared(data: &Steps, control: &Steps) -> Steps {
    let (mut last_control, mut cleared_start) = (0.0, 0);
    merge(data, control, |in_data, in_control| {
        let start = data.times[in_data];
        if control.values[in_control] < std::mem::replace(&mut last_control, control.values[in_control]) {
            cleared_start = start;
            return 0.0;
        }
        if start == cleared_start && start != 0 { 0.0 } else { data.values[in_data] }
    })
}

fn enumerated(data: &Steps, control: &Steps) -> Steps {
    let (mut last_control, mut last_start, mut count) = (0.0, 0, 0.0);
    merge(data, control, |in_data, in_control| {
        let start = data.times[in_data];
        if control.values[in_control] < last_control {
            count = 0.0;
        } else if last_start == 0 || (start != last_start && data.values[in_data] != 0.0) {
            count += 1.0;
        }
        (last_control, last_start) = (control.values[in_control], start);
        count
    })
}

/// The steps of `control`, each with a `summary` of the values and whole durations of the steps of `data` that
/// reach into it.
fn controlled(data: &Steps, control: &Steps, summary: impl Fn(&mut dyn Iterator<Item = (f64, f64)>) -> f64) -> Steps {
    let mut steps = control.clone();
    let mut in_data = 0;
    let mut advance_while = |is_behind: &dyn Fn(i64) -> bool| {
        while in_data + 1 < data.len() && is_behind(data.times[in_data + 1]) {
            in_data += 1;
        }
        in_data
    };
    for (step, value) in steps.values.iter_mut().enumerate() {
        let range = control.range(step);
        let reaching = advance_while(&|end| end <= range.start)..=advance_while(&|end| end < range.end);
        *value = summary(&mut reaching.map(|step| (data.values[step], data.range(step).duration() as f64)));
    }
    steps
}
