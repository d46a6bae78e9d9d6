//! From threads to the CPUs that they run on.

use super::{Call, CombineFunction, Steps, combine};
use crate::model::{Time, TimeRange};

/// A CPU shows the thread that last started a step on it, for as long as that thread stays.
/// `placements` says when each thread comes to which CPU, counting from 1.
pub fn rows(
    call: &Call<CombineFunction>,
    threads: &[Steps],
    placements: &[Vec<(Time, u32)>],
    cpus: u32,
    end: Time,
) -> Vec<Steps> {
    let mut pieces: Vec<Vec<(TimeRange, f64)>> = vec![Vec::new(); cpus as usize];
    for (steps, moves) in threads.iter().zip(placements) {
        for (place, &(arrives, cpu)) in moves.iter().enumerate() {
            let stay = TimeRange::new(arrives, moves.get(place + 1).map_or(end, |next| next.0));
            if let Some(pieces) = cpu.checked_sub(1).and_then(|cpu| pieces.get_mut(cpu as usize)) {
                pieces.extend(steps.within(stay).map(|step| (steps.range(step).intersect(stay), steps.values[step])));
            }
        }
    }
    let value = |value: f64| combine::value(call, &[value], 0);
    let row = |mut pieces: Vec<(TimeRange, f64)>| {
        pieces.sort_by_key(|(range, _)| range.start);
        let mut steps = Steps::with_capacity(pieces.len() + 1);
        let mut busy_until = 0;
        for (range, thread_value) in pieces {
            if range.start > busy_until {
                steps.push(busy_until, value(0.0));
            }
            steps.push(range.start, value(thread_value));
            busy_until = range.end;
        }
        if busy_until < end {
            steps.push(busy_until, value(0.0));
        }
        steps.finish(end)
    };
    pieces.into_iter().map(row).collect()
}
