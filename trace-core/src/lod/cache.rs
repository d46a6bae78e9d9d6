//! Keeps the signals that were used last, as far as the memory budget lets it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Indexed, Reading};
use crate::Result;
use crate::memory::Held;
use crate::signal::{Signal, Supplier};
use crate::store::Store;

pub(crate) struct SignalCache {
    supplier: Arc<dyn Supplier>,
    entries: Mutex<Vec<(Signal, Reading, Held<Indexed>)>>,
}

impl SignalCache {
    pub fn new(supplier: Arc<dyn Supplier>) -> Self {
        Self { supplier, entries: Mutex::default() }
    }

    pub fn get(&self, store: &Store, signal: &Signal, reading: Reading) -> Result<Arc<Indexed>> {
        self.entry(signal, reading).get(|| Indexed::build(store, &*self.supplier, signal, reading))
    }

    /// For callers that need only the steps: any reading that is at hand, and else the `preferred` one.
    pub fn get_either(&self, store: &Store, signal: &Signal, preferred: Reading) -> Result<Arc<Indexed>> {
        let at_hand = self.entries.lock().iter().find(|it| it.0 == *signal && it.2.is_at_hand()).map(|it| it.1);
        self.get(store, signal, at_hand.unwrap_or(preferred))
    }

    fn entry(&self, signal: &Signal, reading: Reading) -> Held<Indexed> {
        let mut entries = self.entries.lock();
        if let Some((.., held)) = entries.iter().find(|it| it.0 == *signal && it.1 == reading) {
            return held.clone();
        }
        entries.retain(|(.., held)| held.is_at_hand());
        entries.push_mut((signal.clone(), reading, Held::default())).2.clone()
    }
}
