//! What a replay does differently, place by place.

use std::cell::Cell;

use rayon::prelude::*;

use super::Network;
use crate::analysis::graph::OpRef;
use crate::analysis::ledger::Piece;
use crate::analysis::waits::Analysis;
use crate::model::{MAX_TIME, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Own;

#[derive(Clone)]
pub(crate) struct Change {
    pub network: Network,
    pub threads: Own<ThreadChange>,
}

/// Once its [`Change`] is [settled](Change::settled), both lists are in order and have no place twice.
#[derive(Clone, Default)]
pub(crate) struct ThreadChange {
    /// How much shorter each [slot](Piece::slot) is. It may be longer.
    savings: Column<(u32, f64)>,
    /// The operations that wait for nothing.
    freed: Column<u32>,
}

impl ThreadChange {
    pub fn save(&mut self, slot: u32, time: f64) {
        match self.savings.last_mut() {
            Some((last, sum)) if *last == slot => *sum += time,
            _ => self.savings.extend((time != 0.0).then_some((slot, time))),
        }
    }

    pub fn free(&mut self, op: u32) {
        self.freed.push(op);
    }
}

impl Change {
    pub fn nothing(analysis: &Analysis) -> Self {
        Self { network: Network::AsRecorded, threads: analysis.books.map(|_, _| ThreadChange::default()) }
    }

    /// Takes a `share` off each piece of each thread.
    pub fn saving(analysis: &Analysis, parts: &[TimeRange], share: impl Fn(u32, &Piece) -> f64 + Sync) -> Self {
        let mut change = Self::nothing(analysis);
        change.threads.par_iter_mut().for_each(|(thread, own)| {
            analysis
                .for_each_piece(thread, parts, |it| own.save(it.slot, share(thread, &it) * it.range.duration() as f64));
        });
        change
    }

    pub fn settled(mut self) -> Self {
        self.threads.par_iter_mut().for_each(|(_, own)| {
            own.savings.sort_by_key(|saving| saving.0);
            own.savings.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
            own.freed.sort_unstable();
            own.freed.dedup();
        });
        self
    }

    pub fn and(mut self, other: &Self) -> Self {
        for (own, more) in self.threads.values_mut().iter_mut().zip(other.threads.values()) {
            own.savings.extend(&more.savings);
            own.freed.extend(&more.freed);
        }
        self.network = if other.network == Network::AsRecorded { self.network } else { other.network };
        self.settled()
    }

    pub(super) fn cursor(&self) -> Cursor<'_> {
        let rest = self.threads.values().iter().map(|own| (Cell::new(&own.savings[..]), Cell::new(&own.freed[..])));
        let rest = Own::new(self.threads.rows().start, rest.collect());
        Cursor { network: self.network, rest }
    }
}

/// A thread's savings and freed operations that are still ahead.
type Rest<'a> = (Cell<&'a [(u32, f64)]>, Cell<&'a [u32]>);

/// Reads a change as a replay goes along. Each thread's places must be asked for in order.
pub(super) struct Cursor<'a> {
    pub network: Network,
    rest: Own<Rest<'a>>,
}

impl Cursor<'_> {
    /// The new length of a slot.
    pub fn length(&self, thread: u32, slot: u32, recorded: Time) -> Time {
        match first_from(&self.rest[thread].0, |saving| saving.0 < slot) {
            Some((own, saving)) if own == slot => recorded.saturating_sub(saving.round() as Time).clamp(0, MAX_TIME),
            _ => recorded,
        }
    }

    pub fn frees(&self, at: OpRef) -> bool {
        first_from(&self.rest[at.thread].1, |&op| op < at.op) == Some(at.op)
    }
}

/// Drops what is past, and gives the first of the rest.
fn first_from<T: Copy>(rest: &Cell<&[T]>, is_past: impl Fn(&T) -> bool) -> Option<T> {
    let items = rest.get();
    rest.set(&items[items.iter().take_while(|it| is_past(it)).count()..]);
    rest.get().first().copied()
}
