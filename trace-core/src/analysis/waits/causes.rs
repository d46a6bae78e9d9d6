//! Charges each wait to the work that caused it, and passes its cost on to the waits that delayed that cause.

use std::collections::BinaryHeap;
use std::ops::Range;

use rayon::prelude::*;

use super::charges::whole_delay;
use super::{ThreadWaits, Wait};
use crate::analysis::graph::{Execution, Tally};
use crate::model::Time;
use crate::platform::memory::Column;

/// For so many causes, a thread remembers where among their waits it last looked.
const HINTS: usize = 64;

/// What happened on a wait's cause since the two threads were level.
#[derive(Clone, Default)]
struct Blame {
    cause: u32,
    /// The places of its own waits.
    waits: Range<u32>,
    /// How much longer it worked, and how long it waited.
    whole: f64,
    in_flushes: f32,
    /// The share of `whole` that this wait is, up to 1.
    rate: f32,
}

pub fn charge(execution: &Execution, found: &mut [ThreadWaits]) {
    let blames = blame(execution, found);
    let order = pass_costs_back(found, &blames);
    mark_propagating(found, &blames);
    if blames.iter().flatten().any(|blame| blame.in_flushes > 0.0) {
        pass_flushes_on(found, &blames, &order);
    }
}

fn blame(execution: &Execution, found: &mut [ThreadWaits]) -> Vec<Column<Blame>> {
    let waited_before: Vec<Column<Time>> = found.par_iter().map(|own| running_sums(&own.waits)).collect();
    let of_thread = |tally: &mut Tally, (thread, own): (usize, &ThreadWaits)| -> Column<(Blame, Time)> {
        let mut hints = [0; HINTS];
        let of_wait = |wait: &Wait| {
            let Some(cause) = wait.cause else { return Default::default() };
            let [delay, in_flushes] = whole_delay(execution, thread as u32, wait, tally);
            let (places, sums) = (
                found[cause as usize].places_in(wait.interval, &mut hints[cause as usize % HINTS]),
                &waited_before[cause as usize],
            );
            let whole = (delay + sums[places.end] - sums[places.start]) as f64;
            let rate = if whole > 0.0 { (wait.range.duration() as f64 / whole).min(1.0) as f32 } else { 0.0 };
            (
                Blame {
                    cause,
                    waits: places.start as u32..places.end as u32,
                    whole,
                    in_flushes: in_flushes as f32,
                    rate,
                },
                delay,
            )
        };
        Column::from_iter(own.waits.iter().map(of_wait)).settled()
    };
    let all: Vec<_> = found.par_iter().enumerate().map_init(|| Tally::new(&execution.paths), of_thread).collect();
    let note = |(own, blames): (&mut ThreadWaits, Column<(Blame, Time)>)| {
        let note_one = |(wait, (blame, delay)): (&mut Wait, (Blame, Time))| {
            let indirect = f64::from(blame.rate) * (blame.whole - delay as f64) / wait.range.duration() as f64;
            let own_rate = if wait.pattern.is_unused_stream() { 0.0 } else { blame.rate };
            (wait.rates[0], wait.delay, wait.indirect) = (own_rate, delay as f32, indirect.min(1.0) as f32);
            blame
        };
        Column::from_iter(own.waits.iter_mut().zip(blames).map(note_one)).settled()
    };
    found.par_iter_mut().zip(all).map(note).collect()
}

fn running_sums(waits: &[Wait]) -> Column<Time> {
    let sums = waits.iter().scan(0, |sum, wait| {
        *sum += wait.range.duration();
        Some(*sum)
    });
    [0].into_iter().chain(sums).collect()
}

/// Goes through each thread's waits from last to first, and takes a wait only when all that pass cost to it are
/// done. Returns the threads in the order in which their waits were taken.
fn pass_costs_back(found: &mut [ThreadWaits], blames: &[Column<Blame>]) -> Column<u32> {
    // At each wait: how many passes that start there are still to come, and by how much the passed rate changes.
    let mut passes: Vec<Column<(u32, f64)>> =
        found.iter().map(|own| own.waits.iter().map(|_| (0, 0.0)).collect()).collect();
    for blame in blames.iter().flatten().filter(|blame| !blame.waits.is_empty()) {
        passes[blame.cause as usize][blame.waits.end as usize - 1].0 += 1;
    }
    let mut left: Vec<(usize, f64)> = found.iter().map(|own| (own.waits.len(), 0.0)).collect();
    let (mut ready, mut order): (Vec<usize>, Column<u32>) = ((0..found.len()).collect(), Column::default());
    let mut first_unfinished = 0;
    loop {
        // Only wrong clocks make a cycle. A cost that comes too late is lost, so the costs stay within the waiting.
        let (thread, mut is_forced) = match ready.pop() {
            Some(thread) => (thread, false),
            None => match left[first_unfinished..].iter().position(|(count, _)| *count > 0) {
                Some(offset) => (first_unfinished + offset, true),
                None => return order,
            },
        };
        first_unfinished = if is_forced { thread } else { first_unfinished };
        while let Some(place) = left[thread].0.checked_sub(1) {
            if passes[thread][place].0 > 0 && !std::mem::take(&mut is_forced) {
                break;
            }
            left[thread] = (place, left[thread].1 + passes[thread][place].1);
            order.push(thread as u32);
            let (wait, blame) = (&mut found[thread].waits[place], &blames[thread][place]);
            if blame.whole > 0.0 {
                wait.rates[1] = (left[thread].1.max(0.0) * wait.range.duration() as f64 / blame.whole) as f32;
            }
            let (cause, Range { start, end }) = (blame.cause as usize, blame.waits.clone());
            if start < end && end as usize <= left[cause].0 {
                let (rate, passes) = (f64::from(wait.rates[0]) + f64::from(wait.rates[1]), &mut passes[cause]);
                start.checked_sub(1).into_iter().for_each(|before| passes[before as usize].1 -= rate);
                let last = &mut passes[end as usize - 1];
                *last = (last.0 - 1, last.1 + rate);
                ready.extend((last.0 == 0 && end as usize == left[cause].0).then_some(cause));
            }
        }
    }
}

/// A wait propagates by the largest rate of the later waits that it has a part in.
fn mark_propagating(found: &mut [ThreadWaits], blames: &[Column<Blame>]) {
    let mut spans: Vec<Column<(u32, u32, f32)>> = vec![Column::default(); found.len()];
    for blame in blames.iter().flatten().filter(|blame| !blame.waits.is_empty()) {
        spans[blame.cause as usize].push((blame.waits.start, blame.waits.end, blame.rate));
    }
    found.par_iter_mut().zip(spans).for_each(|(own, mut spans)| {
        spans.sort_unstable_by_key(|span| span.0);
        let mut spans = spans.into_iter().peekable();
        // The bits of floats that are not negative are in the order of their values.
        let mut open: BinaryHeap<(u32, u32)> = BinaryHeap::new();
        for (wait, place) in own.waits.iter_mut().zip(0..) {
            while let Some((_, end, rate)) = spans.next_if(|span| span.0 <= place) {
                open.push((rate.to_bits(), end));
            }
            while open.peek().is_some_and(|(_, end)| *end <= place) {
                open.pop();
            }
            wait.propagating = open.peek().map_or(0.0, |(rate, _)| f32::from_bits(*rate));
        }
    });
}

/// From the first wait to the last: the share of each that a flush caused, itself or through other waits.
fn pass_flushes_on(found: &mut [ThreadWaits], blames: &[Column<Blame>], order: &[u32]) {
    let mut sums: Vec<Column<f64>> = vec![[0.0].into(); found.len()];
    for thread in order.iter().rev().map(|&thread| thread as usize) {
        let place = sums[thread].len() - 1;
        let (wait, blame) = (&mut found[thread].waits[place], &blames[thread][place]);
        let theirs = &sums[blame.cause as usize];
        let sum = |place: u32| theirs[(place as usize).min(theirs.len() - 1)];
        let time =
            f64::from(blame.rate) * (f64::from(blame.in_flushes) + sum(blame.waits.end) - sum(blame.waits.start));
        wait.from_flushes = (time / wait.range.duration() as f64).min(1.0) as f32;
        let total = sums[thread][place] + time;
        sums[thread].push(total);
    }
}
