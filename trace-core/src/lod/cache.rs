//! Keeps the signals that were used last, within a budget of memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use super::{Indexed, Reading};
use crate::Result;
use crate::signal::{Signal, Supplier};
use crate::store::Store;

/// The built-in views of a 1 GB trace take about half of this.
const BUDGET_BYTES: usize = 2 << 30;

struct Entry {
    signal: Signal,
    reading: Reading,
    /// Locked while it is built, so that two views of one signal evaluate it once.
    indexed: Mutex<Option<Arc<Indexed>>>,
    bytes: AtomicUsize,
}

pub(crate) struct SignalCache {
    supplier: Arc<dyn Supplier>,
    /// The one that was used last is last.
    entries: Mutex<Vec<Arc<Entry>>>,
}

impl SignalCache {
    pub fn new(supplier: Arc<dyn Supplier>) -> Self {
        Self { supplier, entries: Mutex::default() }
    }

    pub fn get(&self, store: &Store, signal: &Signal, reading: Reading) -> Result<Arc<Indexed>> {
        let entry = self.touch(signal, reading);
        let mut slot = entry.indexed.lock();
        if let Some(indexed) = &*slot {
            return Ok(Arc::clone(indexed));
        }
        let indexed = Arc::new(Indexed::build(store, &*self.supplier, signal, reading)?);
        entry.bytes.store(indexed.bytes(), Relaxed);
        self.evict();
        Ok(Arc::clone(slot.insert(indexed)))
    }

    /// For callers that need only the steps: any reading that is at hand, and else the `preferred` one.
    pub fn get_either(&self, store: &Store, signal: &Signal, preferred: Reading) -> Result<Arc<Indexed>> {
        let at_hand = self.entries.lock().iter().find(|entry| entry.signal == *signal).map(|entry| entry.reading);
        self.get(store, signal, at_hand.unwrap_or(preferred))
    }

    fn touch(&self, signal: &Signal, reading: Reading) -> Arc<Entry> {
        let mut entries = self.entries.lock();
        let entry = match entries.iter().position(|entry| entry.reading == reading && entry.signal == *signal) {
            Some(place) => entries.remove(place),
            None => Arc::new(Entry { signal: signal.clone(), reading, indexed: Mutex::default(), bytes: 0.into() }),
        };
        entries.push(Arc::clone(&entry));
        entry
    }

    fn evict(&self) {
        let mut entries = self.entries.lock();
        while entries.len() > 1 && entries.iter().map(|entry| entry.bytes.load(Relaxed)).sum::<usize>() > BUDGET_BYTES {
            entries.remove(0);
        }
    }
}
