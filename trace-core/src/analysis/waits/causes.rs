//! Charges each wait to the work that caused it, and passes its cost on to the waits that delayed that cause.

use std::collections::BinaryHeap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ThreadWaits;
use super::blame::{Blame, blame};
use crate::analysis::graph::Execution;
use crate::platform::memory::Column;
use crate::platform::peers::{Conversation, Own, Peers, Turn};

/// The first and the end of a run of a thread's waits that delayed a later wait, and that one's rate.
type Span = (u32, u32, f32);

pub fn charge(execution: &Execution, peers: &Peers, found: &mut Own<ThreadWaits>) {
    let blames = blame(execution, peers, found);
    let all = || blames.values().iter().flatten();
    let mut spans: Own<Column<Span>> = peers.for_threads(|_| Column::default());
    let passing = all().filter(|it| !it.waits.is_empty()).map(|it| (it.cause, (it.waits.start, it.waits.end, it.rate)));
    peers.deliver(passing, |cause, span| spans[cause].push(span));
    let has_flushes = peers.any(all().any(|blame| blame.in_flushes > 0.0));
    let backlogs = found.par_map(|thread, own| Backlog::new(own, &spans[thread]));
    mark_propagating(found, spans);
    let (ready, log) = (found.rows().collect(), has_flushes.then(Column::default));
    let passing = Passing { peers, found, blames: &blames, backlogs, ready, talk: Conversation::begin(peers), log };
    if let Some(log) = passing.run() {
        pass_flushes_on(peers, found, &blames, &log);
    }
}

/// A wait's cost, on its way to some waits of its cause.
#[derive(Clone, Serialize, Deserialize)]
struct Pass {
    /// The wait's thread and place.
    from: (u32, u32),
    cause: u32,
    waits: Range<u32>,
    rate: f64,
}

/// What has happened while costs were passed back.
enum Step {
    /// A thread's last wait that was left has been taken, and its cost has reached waits of this process, or not.
    Took(u32, bool),
    /// A pass has come from another process, in time or not.
    Got(Box<Pass>, bool),
}

/// A thread's waits that are yet to be taken.
struct Backlog {
    /// At each wait: how many passes that start there are still to come, and by how much the passed rate changes.
    passes: Column<(u32, f64)>,
    left: usize,
    rate: f64,
}

impl Backlog {
    fn new(own: &ThreadWaits, spans: &[Span]) -> Self {
        let mut passes: Column<(u32, f64)> = own.waits.iter().map(|_| (0, 0.0)).collect();
        spans.iter().for_each(|&(_, end, _)| passes[end as usize - 1].0 += 1);
        Self { passes, left: own.waits.len(), rate: 0.0 }
    }
}

/// Goes through each thread's waits from last to first, and takes a wait only when all that pass cost to it are done.
struct Passing<'a> {
    peers: &'a Peers,
    found: &'a mut Own<ThreadWaits>,
    blames: &'a Own<Column<Blame>>,
    backlogs: Own<Backlog>,
    ready: Vec<u32>,
    talk: Conversation<'a, Pass, u32>,
    /// It is kept only if it is needed.
    log: Option<Column<Step>>,
}

impl Passing<'_> {
    fn run(mut self) -> Option<Column<Step>> {
        let mut unfinished = self.found.rows().peekable();
        loop {
            while let Some(thread) = self.ready.pop() {
                self.take_waits(thread, false);
            }
            let first_unfinished = || {
                while unfinished.next_if(|&thread| self.backlogs[thread].left == 0).is_some() {}
                unfinished.peek().copied()
            };
            match self.talk.next(first_unfinished) {
                Turn::Mail(passes) => {
                    for pass in passes {
                        let is_in_time = self.receive(&pass);
                        self.note(|| Step::Got(Box::new(pass), is_in_time));
                    }
                }
                // Only wrong clocks make a cycle. A cost that comes too late is lost, so the costs stay within the waiting.
                Turn::Stuck(thread) if self.found.holds(thread) => self.take_waits(thread, true),
                Turn::Stuck(_) => {}
                Turn::Done => return self.log,
            }
        }
    }

    fn note(&mut self, step: impl FnOnce() -> Step) {
        if let Some(log) = &mut self.log {
            log.push(step());
        }
    }

    fn take_waits(&mut self, thread: u32, mut is_forced: bool) {
        while let Some(place) = self.backlogs[thread].left.checked_sub(1) {
            let own = &mut self.backlogs[thread];
            if own.passes[place].0 > 0 && !std::mem::take(&mut is_forced) {
                break;
            }
            (own.left, own.rate) = (place, own.rate + own.passes[place].1);
            let (wait, blame) = (&mut self.found[thread].waits[place], &self.blames[thread][place]);
            if blame.whole > 0.0 {
                wait.rates[1] = (own.rate.max(0.0) * wait.range.duration() as f64 / blame.whole) as f32;
            }
            let rate = f64::from(wait.rates[0]) + f64::from(wait.rates[1]);
            let pass = Pass { from: (thread, place as u32), cause: blame.cause, waits: blame.waits.clone(), rate };
            let has_reached = match self.found.holds(pass.cause) {
                _ if pass.waits.is_empty() => false,
                true => self.receive(&pass),
                false => {
                    self.talk.add(self.peers.owner(pass.cause), pass);
                    false
                }
            };
            self.note(|| Step::Took(thread, has_reached));
        }
    }

    /// Tells whether it has come in time.
    fn receive(&mut self, pass: &Pass) -> bool {
        let (own, end) = (&mut self.backlogs[pass.cause], pass.waits.end as usize);
        if end > own.left {
            return false;
        }
        pass.waits.start.checked_sub(1).into_iter().for_each(|before| own.passes[before as usize].1 -= pass.rate);
        let last = &mut own.passes[end - 1];
        *last = (last.0 - 1, last.1 + pass.rate);
        self.ready.extend((last.0 == 0 && end == own.left).then_some(pass.cause));
        true
    }
}

/// A wait propagates by the largest rate of the later waits that it has a part in.
fn mark_propagating(found: &mut Own<ThreadWaits>, spans: Own<Column<Span>>) {
    found.values_mut().par_iter_mut().zip(spans.into_values()).for_each(|(own, mut spans)| {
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

/// The share of each wait that a flush caused, itself or through other waits. That goes from the first wait to the
/// last, and so takes the steps of the `log` back.
fn pass_flushes_on(peers: &Peers, found: &mut Own<ThreadWaits>, blames: &Own<Column<Blame>>, log: &[Step]) {
    let mut sums: Own<Column<f64>> = peers.for_threads(|_| [0.0].into());
    let within = |sums: &[f64], waits: &Range<u32>| sums[waits.end as usize] - sums[waits.start as usize];
    let (mut talk, mut from_afar) = (Conversation::<_, ()>::begin(peers), FxHashMap::default());
    for step in log.iter().rev() {
        match *step {
            Step::Got(ref pass, is_in_time) => {
                let time = if is_in_time { within(&sums[pass.cause], &pass.waits) } else { 0.0 };
                talk.add(peers.owner(pass.from.0), (pass.from, time));
            }
            Step::Took(thread, has_reached) => {
                let place = sums[thread].len() - 1;
                let (wait, blame) = (&mut found[thread].waits[place], &blames[thread][place]);
                let (key, is_far) = ((thread, place as u32), !blame.waits.is_empty() && !sums.holds(blame.cause));
                while is_far
                    && !from_afar.contains_key(&key)
                    && let Turn::Mail(times) = talk.next(|| None)
                {
                    from_afar.extend(times);
                }
                let near = has_reached.then(|| within(&sums[blame.cause], &blame.waits));
                let through_waits = near.or_else(|| from_afar.remove(&key)).unwrap_or(0.0);
                let time = f64::from(blame.rate) * (f64::from(blame.in_flushes) + through_waits);
                wait.from_flushes = (time / wait.range.duration() as f64).min(1.0) as f32;
                let total = sums[thread][place] + time;
                sums[thread].push(total);
            }
        }
    }
    while !matches!(talk.next(|| None), Turn::Done) {}
}
