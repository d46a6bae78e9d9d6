//! The analyses of a whole trace, each made when it is first needed and then shared by all queries.

use std::sync::Arc;

use super::bursts::burst_steps;
use super::graph::Collectives;
use super::replay::{WhatIf, predicted_steps};
use super::waits::{Analysed, Analysis};
use crate::Result;
use crate::context::{Cx, Engine};
use crate::platform::memory::Cached;
use crate::platform::peers;
use crate::summary::signal::{Call, Steps, ThreadFunction};

impl Cx<'_> {
    pub(crate) fn collectives(&self) -> Result<Arc<Collectives>> {
        self.engine
            .shared::<Cached<Collectives>>()
            .get(self.peers(), || Collectives::find(&self.for_shared_work().store))
    }

    /// If the query that runs it is cancelled, the next that needs it starts again.
    pub(crate) fn waits(&self) -> Result<Analysis> {
        let progress = &self.engine.analysis_progress;
        let run = || peers::catch(|| Analysed::run(&self.for_shared_work().store, progress));
        let run = || run().inspect_err(|_| progress.start(0));
        let analysed = self.engine.shared::<Cached<Analysed>>().get(self.peers(), run)?;
        Ok(Analysis { peers: self.peers().clone(), analysed })
    }
}

impl Engine {
    pub fn has_analysis(&self) -> bool {
        self.shared::<Cached<Analysed>>().is_made()
    }
}

/// The steps of this process's threads, for the functions that [are analysed](ThreadFunction::is_analysed).
pub fn analysed_rows(cx: &Cx, call: &Call<ThreadFunction>) -> Result<Vec<Steps>> {
    if matches!(call.function, ThreadFunction::Cluster | ThreadFunction::BurstsWithin) {
        return burst_steps(cx, call);
    }
    let (analysis, outline) = (cx.waits()?, &cx.store.outline);
    let end = outline.range().end;
    Ok(match call.function {
        ThreadFunction::Predicted => predicted_steps(outline, &analysis, WhatIf::of_call(call)),
        ThreadFunction::CriticalPath => analysis.critical_steps(end),
        _ => analysis.threads.rows().map(|thread| analysis.wait_steps(thread, end)).collect(),
    })
}
