//! The analyses of a whole trace, each made when it is first needed and then kept.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Flush;
use super::flushes::all_flushes;
use super::iterations::Detections;
use super::replay::{WhatIf, predicted_steps};
use super::waits::Analysis;
use crate::execution::Collectives;
use crate::memory::Held;
use crate::signal::{Call, Steps, Supplier, ThreadFunction};
use crate::store::Store;
use crate::{Progress, Result};

/// For what is too small to count against the memory budget. It is locked while it is made, so that two queries do not both make it.
pub(super) struct Once<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Once<T> {
    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        Ok(Arc::clone(match &mut *self.0.lock() {
            Some(made) => made,
            none => none.insert(Arc::new(make()?)),
        }))
    }
}

#[derive(Default)]
pub(crate) struct Kept {
    collectives: Held<Collectives>,
    flushes: Once<Vec<Flush>>,
    waits: Held<Analysis>,
    pub iterations: Detections,
    /// Of the wait analysis.
    pub progress: Progress,
}

impl Kept {
    pub fn collectives(&self, store: &Store) -> Result<Arc<Collectives>> {
        self.collectives.get(|| Collectives::find(store))
    }

    pub fn flushes(&self, store: &Store) -> Result<Arc<Vec<Flush>>> {
        self.flushes.get(|| all_flushes(store))
    }

    pub fn waits(&self, store: &Store) -> Result<Arc<Analysis>> {
        self.waits.get(|| Analysis::run(store, &self.progress))
    }
}

impl Supplier for Kept {
    fn rows(&self, store: &Store, call: &Call<ThreadFunction>) -> Result<Vec<Steps>> {
        let (analysis, end) = (self.waits(store)?, store.outline.range().end);
        Ok(match call.function {
            ThreadFunction::Predicted => predicted_steps(&store.outline, &analysis.execution, WhatIf::of_call(call)),
            ThreadFunction::CriticalPath => analysis.critical_steps(end),
            _ => (0..analysis.threads.len() as u32).map(|thread| analysis.wait_steps(thread, end)).collect(),
        })
    }
}
