//! Keeps the signals that were used last, as far as the memory budget lets it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Indexed, Reading};
use crate::Result;
use crate::context::Cx;
use crate::platform::memory::Cached;
use crate::summary::signal::Signal;

type Signals = Mutex<Vec<(Signal, Reading, Cached<Indexed>)>>;

impl Cx<'_> {
    pub(crate) fn signal(&self, signal: &Signal, reading: Reading) -> Result<Arc<Indexed>> {
        entry(&self.engine.shared(), signal, reading).get(|| Indexed::build(&self.for_shared_work(), signal, reading))
    }

    /// For callers that need only the steps: any reading that is at hand, and else the `preferred` one.
    pub(crate) fn steps(&self, signal: &Signal, preferred: Reading) -> Result<Arc<Indexed>> {
        let signals = self.engine.shared::<Signals>();
        let at_hand = signals.lock().iter().find(|it| it.0 == *signal && it.2.is_at_hand()).map(|it| it.1);
        self.signal(signal, at_hand.unwrap_or(preferred))
    }
}

fn entry(signals: &Signals, signal: &Signal, reading: Reading) -> Cached<Indexed> {
    let mut entries = signals.lock();
    if let Some((.., cached)) = entries.iter().find(|it| it.0 == *signal && it.1 == reading) {
        return cached.clone();
    }
    entries.retain(|(.., cached)| cached.is_at_hand());
    entries.push_mut((signal.clone(), reading, Cached::default())).2.clone()
}
