//! Answers about a whole large trace are kept beside its store, so that asking again takes no analysis.

use crate::Result;
use crate::context::Cx;
use crate::query::{Answer, Request};
use crate::store::Shelf;

/// Nothing, if the trace is so small that working an answer out again costs little.
pub fn shelf<'a>(cx: &Cx<'a>) -> Option<&'a Shelf> {
    cx.engine.shelf().filter(|it| cx.store.outline.counts.records() >= it.least_records.for_answers)
}

pub fn answer(request: &Request, cx: &Cx) -> Result<Answer> {
    let Some(shelf) = shelf(cx).filter(|_| request.is_kept(cx.store.outline.range())) else { return request.run(cx) };
    if let Some((answer, _)) = shelf.open(request) {
        return Ok(answer);
    }
    let answer = request.run(cx)?;
    shelf.keep(request, |_| Some(&answer));
    Ok(answer)
}
