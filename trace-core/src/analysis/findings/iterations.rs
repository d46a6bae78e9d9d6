//! Iterations that take ever longer.

use super::{Evidence, Finding, Problem};
use crate::Result;
use crate::analysis::iterations::detected_loop;

/// The iterations are cut into so many runs, whose medians must all grow.
const STAGES: usize = 4;
const LEAST_ITERATIONS: usize = 3 * STAGES;
/// A processor that heats up and leaves its turbo frequency slows by about a tenth, with no fault in the program.
const LEAST_FACTOR: f64 = 1.15;

/// The gain is what staying at the first stage's pace would save, less what the `explained` findings do.
pub fn slowdown(evidence: &Evidence, explained: &[Finding]) -> Result<Option<Finding>> {
    let Some(found) = detected_loop(evidence.cx, None)? else { return Ok(None) };
    let mut lengths: Vec<i64> = found.ranges[found.within(evidence.range)].iter().map(|it| it.duration()).collect();
    if lengths.len() < LEAST_ITERATIONS {
        return Ok(None);
    }
    let size = lengths.len() / STAGES;
    let median = |stage: &mut [i64]| *stage.select_nth_unstable(size / 2).1 as f64;
    let medians: Vec<f64> = lengths.chunks_exact_mut(size).take(STAGES).map(median).collect();
    let factor = medians[STAGES - 1] / medians[0].max(1.0);
    let growth = medians.iter().map(|median| (median - medians[0]) * size as f64).sum::<f64>();
    let gain = growth - explained.iter().map(|it| it.gain_ns as f64).sum::<f64>();
    let is_telling = medians.is_sorted() && factor >= LEAST_FACTOR && evidence.is_worth_telling(gain);
    let finding = Finding::new(Problem::Slowdown { factor, work_ns: gain as u64 }, String::new(), evidence.range);
    Ok(is_telling.then_some(Finding { gain_ns: gain as u64, ..finding }))
}
