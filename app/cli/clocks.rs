//! Whether a command works on corrected clocks, or on the recorded times.

use anyhow::Result;
use trace_core::query::ClockViolationsQuery;
use trace_core::{Progress, Trace};

use super::source::with_bar;
use crate::system::terminal;
use crate::workspace::Clocks;

#[derive(clap::Args, Clone, Copy, Default)]
pub struct ClockFlags {
    /// Keep the times as they were recorded, even if violations show that the processes' clocks differ
    #[arg(long)]
    recorded_clocks: bool,
    /// Correct clocks that differ before anything else is done. Analyses do so by default
    #[arg(long, conflicts_with = "recorded_clocks")]
    align_clocks: bool,
}

impl ClockFlags {
    pub fn choice(self) -> Clocks {
        match (self.recorded_clocks, self.align_clocks) {
            (true, _) => Clocks::Recorded,
            (_, true) => Clocks::Corrected,
            _ => Clocks::CorrectedOnceAnalysed,
        }
    }
}

/// The trace with its analysis done, and its clocks as chosen.
pub fn analysed(trace: Trace, clocks: Clocks) -> Result<Trace> {
    Ok(corrected(&trace, clocks)?.unwrap_or(trace))
}

/// Analyses the trace. If its clocks differ and are to be corrected, says so and returns the corrected copy, analysed too.
pub fn corrected(trace: &Trace, clocks: Clocks) -> Result<Option<Trace>> {
    let violations =
        |it: &Trace| with_bar("Analysing {wide_bar}", it.analysis_progress(), || it.ask(ClockViolationsQuery));
    if violations(trace)? == 0 || clocks == Clocks::Recorded {
        return Ok(None);
    }
    let progress = &Progress::default();
    let copy = with_bar("Correcting the clocks {wide_bar}", progress, || trace.with_aligned_clocks(progress))?;
    violations(&copy)?;
    if let Some(correction) = &copy.outline().clock_correction {
        let (file, sentence) = (trace.path().display(), correction.sentence());
        terminal::note(format!("{file}: {sentence}; --recorded-clocks keeps the recorded times"));
    }
    Ok(Some(copy))
}
