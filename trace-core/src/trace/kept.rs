//! Answers about a whole large trace are kept beside its store, so that asking again takes no analysis.

use crate::Result;
use crate::context::Engine;
use crate::query::{Answer, Request};
use crate::store::Shelf;

/// Nothing, if the trace is so small that working an answer out again costs little.
pub fn shelf(engine: &Engine) -> Option<&Shelf> {
    engine.shelf().filter(|it| engine.store.outline.counts.records() >= it.least_records.for_answers)
}

pub fn answer(request: &Request, engine: &Engine, run: impl FnOnce() -> Result<Answer>) -> Result<Answer> {
    let Some(shelf) = shelf(engine).filter(|_| request.is_kept(engine.store.outline.range())) else { return run() };
    if let Some((answer, _)) = shelf.open(request) {
        return Ok(answer);
    }
    let answer = run()?;
    shelf.keep(request, |_| Some(&answer));
    Ok(answer)
}
