//! The functions that turn one row's steps into other steps.

use std::collections::VecDeque;

use super::{Call, ComposeFunction, Steps, TimeUnit};
use crate::model::{Time, TimeRange};

pub fn apply(call: &Call<ComposeFunction>, unit: TimeUnit, mut steps: Steps) -> Steps {
    use ComposeFunction::*;
    let (number, list) = (call.number(0), call.list(0));
    let divider = if number == 0.0 { 1.0 } else { number };
    let is_closed = matches!(call.function, SelectRange | InRange);
    let in_range = |value: f64| {
        list.iter()
            .zip(call.list(1))
            .any(|(&top, &bottom)| value >= bottom && (value < top || (is_closed && value == top)))
    };
    let only_if = |keep: bool, value: f64| if keep { value } else { 0.0 };
    let row = &mut steps;
    match call.function {
        AsIs => {}
        Sign => map(row, |value, _| f64::from(value != 0.0)),
        NotSign => map(row, |value, _| f64::from(value == 0.0)),
        Modulo => map(row, |value, _| value % divider),
        ModuloPlusOne => map(row, |value, _| value % divider + 1.0),
        Divide => map(row, |value, _| if number == 0.0 { value % 1.0 } else { value / number }),
        Multiply => map(row, |value, _| value * number),
        Add => map(row, |value, _| value + number),
        Subtract => map(row, |value, _| value - number),
        Complement => map(row, |value, _| number - value),
        Reciprocal => map(row, |value, _| only_if(value != 0.0, number / value)),
        SelectRange | SelectOpenRange => map(row, |value, _| only_if(in_range(value), value)),
        InRange | InOpenRange => map(row, |value, _| f64::from(in_range(value))),
        SelectEqual => map(row, |value, _| only_if(list.contains(&value), value)),
        IsEqual => map(row, |value, _| f64::from(list.contains(&value))),
        Floor => map(row, |value, _| value.floor()),
        Ceiling => map(row, |value, _| value.ceil()),
        Round => map(row, |value, _| value.round_ties_even()),
        Absolute => map(row, |value, _| value.abs()),
        Stacked => map_stack(row, |stack| stack.last().copied().unwrap_or(0.0)),
        InStacked => map_stack(row, |stack| only_if(stack.last() == Some(&number), number)),
        NestingLevel => map_stack(row, |stack| stack.len() as f64),
        ReuseDistance => reuse_distances(row, number as usize),
        Enumerate => scan(row, |count, value| count + f64::from(value != 0.0)),
        Accumulate => scan(row, |sum, value| sum + value),
        Delta => {
            let mut previous = 0.0;
            map(row, |value, _| value - std::mem::replace(&mut previous, value));
        }
        BurstTime => map(row, |_, step| unit.count(step.duration())),
        DivideByBurstTime => map(row, |value, step| only_if(step.duration() > 0, value / unit.count(step.duration()))),
        JoinBursts => row.retain(|previous, _, value| previous != value),
        Timer => return timed(row, number as Time),
        BeginTime => map(row, |_, step| unit.count(step.start)),
        EndTime => map(row, |_, step| unit.count(step.end)),
        Translate => {
            map(row, |value, _| list.as_chunks().0.iter().find(|[from, _]| *from == value).map_or(value, |[_, to]| *to))
        }
        Sine => map(row, |value, _| value.sin()),
        Cosine => map(row, |value, _| value.cos()),
        SquareRoot => map(row, |value, _| value.abs().sqrt()),
        ArcTangent => map(row, |value, _| value.atan()),
        Logarithm => map(row, |value, _| only_if(value > 0.0, (value.ln() / number.ln()).max(0.0))),
        Exponential => map(row, |value, _| number.powf(value)),
    }
    steps
}

#[inline]
fn map(steps: &mut Steps, mut function: impl FnMut(f64, TimeRange) -> f64) {
    for (value, times) in steps.values.iter_mut().zip(steps.times.windows(2)) {
        *value = function(*value, TimeRange::new(times[0], times[1]));
    }
}

/// Each value from the previous result and itself.
fn scan(steps: &mut Steps, function: impl Fn(f64, f64) -> f64) {
    let mut result = 0.0;
    map(steps, |value, _| {
        result = function(result, value);
        result
    });
}

/// A value pushes itself, and 0 pops.
fn map_stack(steps: &mut Steps, function: impl Fn(&[f64]) -> f64) {
    let mut stack = Vec::new();
    map(steps, |value, _| {
        if value == 0.0 {
            stack.pop();
        } else {
            stack.push(value);
        }
        function(&stack)
    });
}

/// A value's place, from 1, among the `most` that came last; one more than `most` if it is not among them.
fn reuse_distances(steps: &mut Steps, most: usize) {
    let mut recent: VecDeque<f64> = VecDeque::new();
    map(steps, |value, _| {
        if value == 0.0 {
            return 0.0;
        }
        let place = recent.iter().position(|&other| other == value);
        place.and_then(|place| recent.remove(place));
        recent.push_front(value);
        recent.truncate(most);
        place.unwrap_or(most) as f64 + 1.0
    });
}

/// Once the value has been other than 0 for `limit`, the rest of that step is 0, and the next starts afresh.
fn timed(steps: &Steps, limit: Time) -> Steps {
    let mut timed = Steps::with_capacity(steps.len());
    let mut running_since = None;
    for (step, &value) in steps.values.iter().enumerate() {
        let range = steps.range(step);
        timed.push(range.start, value);
        let deadline = running_since.get_or_insert(range.start).saturating_add(limit.max(0));
        if value != 0.0 && deadline < range.end {
            timed.push(deadline, 0.0);
        }
        if value == 0.0 || deadline <= range.end {
            running_since = None;
        }
    }
    timed.finish(steps.times[steps.len()])
}
