//! What a replay does differently, place by place.

use rayon::prelude::*;

use super::Network;
use crate::analysis::graph::OpRef;
use crate::analysis::ledger::Piece;
use crate::analysis::waits::Analysis;
use crate::model::{MAX_TIME, Time, TimeRange};
use crate::platform::memory::Column;

#[derive(Clone)]
pub(crate) struct Change {
    pub network: Network,
    pub threads: Vec<ThreadChange>,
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
        Self { network: Network::AsRecorded, threads: vec![ThreadChange::default(); analysis.books.len()] }
    }

    /// Takes a `share` off each piece of each thread.
    pub fn saving(analysis: &Analysis, parts: &[TimeRange], share: impl Fn(u32, &Piece) -> f64 + Sync) -> Self {
        let mut change = Self::nothing(analysis);
        change.threads.par_iter_mut().enumerate().for_each(|(thread, own)| {
            let thread = thread as u32;
            analysis
                .for_each_piece(thread, parts, |it| own.save(it.slot, share(thread, &it) * it.range.duration() as f64));
        });
        change
    }

    pub fn settled(mut self) -> Self {
        self.threads.par_iter_mut().for_each(|own| {
            own.savings.sort_by_key(|saving| saving.0);
            own.savings.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
            own.freed.sort_unstable();
            own.freed.dedup();
        });
        self
    }

    pub fn and(mut self, other: &Self) -> Self {
        for (own, more) in self.threads.iter_mut().zip(&other.threads) {
            own.savings.extend(&more.savings);
            own.freed.extend(&more.freed);
        }
        self.network = if other.network == Network::AsRecorded { self.network } else { other.network };
        self.settled()
    }

    /// The new length of a slot.
    pub(super) fn length(&self, thread: u32, slot: u32, recorded: Time) -> Time {
        let savings = &self.threads[thread as usize].savings;
        match savings.binary_search_by_key(&slot, |saving| saving.0) {
            Ok(place) => recorded.saturating_sub(savings[place].1.round() as Time).clamp(0, MAX_TIME),
            Err(_) => recorded,
        }
    }

    pub(super) fn frees(&self, at: OpRef) -> bool {
        self.threads[at.thread as usize].freed.binary_search(&at.op).is_ok()
    }
}
