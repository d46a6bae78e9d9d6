//! Answers about a whole large trace are kept beside its store, so that asking again takes no analysis.

use crate::Result;
use crate::context::Cx;
use crate::query::{Answer, Request};

pub fn answer(request: &Request, cx: &Cx) -> Result<Answer> {
    let (outline, shelf) = (&cx.store.outline, cx.engine.shelf());
    let shelf =
        shelf.filter(|it| outline.counts.records() >= it.least_records.for_answers && request.is_kept(outline.range()));
    let Some(shelf) = shelf else { return request.run(cx) };
    if let Some((answer, _)) = shelf.open(request) {
        return Ok(answer);
    }
    let answer = request.run(cx)?;
    shelf.keep(request, |_| Some(&answer));
    Ok(answer)
}
