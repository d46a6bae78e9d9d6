//! The way from one wait to its root cause.

use trace_core::model::{Outline, TimeRange};
use trace_core::query::WaitInstance;

use crate::drawing::rows::rank_filter;

#[derive(Clone)]
pub struct Trail {
    /// Each wait was caused by the next one, and the last by computation. It is never empty.
    pub chain: Vec<WaitInstance>,
    /// The place in `chain` of the wait that is shown. One past the last shows the computation that caused them all.
    pub step: usize,
}

impl Trail {
    pub fn is_at_root(&self) -> bool {
        self.step == self.chain.len()
    }

    pub fn wait(&self) -> &WaitInstance {
        &self.chain[self.step.min(self.chain.len() - 1)]
    }

    /// The thread and the time that the step is about.
    pub fn focus(&self) -> (u32, TimeRange) {
        let cause = self.wait().cause.as_ref().filter(|_| self.is_at_root());
        let work = cause.map(|it| (it.thread, it.delays.first().map_or(it.interval, |delay| delay.longest)));
        work.unwrap_or((self.wait().thread, self.wait().range))
    }

    /// The time to zoom to: the wait, and what its cause did before, up to three times the wait's length.
    pub fn range(&self) -> TimeRange {
        let (wait, focus) = (self.wait(), self.focus().1);
        let interval = wait.cause.as_ref().map_or(wait.range, |cause| cause.interval);
        let start = interval.start.max(wait.range.start - 3 * wait.range.duration()).min(focus.start);
        TimeRange::new(start, interval.end.max(wait.range.end))
    }

    /// The filter of rows that keeps every process that waits or causes a wait in the chain.
    pub fn ranks(&self, outline: &Outline) -> String {
        let threads = self.chain.iter().flat_map(|wait| [Some(wait.thread), wait.cause.as_ref().map(|it| it.thread)]);
        rank_filter(outline, threads.flatten())
    }
}
