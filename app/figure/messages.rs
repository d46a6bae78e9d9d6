//! Message time against size.

use anyhow::Result;
use trace_core::query::MessagesQuery;

use super::Figure;
use crate::views::messages::layout::Layout;
use crate::views::messages::words;

impl Figure<'_> {
    pub(super) fn messages(&mut self) -> Result<String> {
        let answer = self.trace.ask(MessagesQuery(self.range))?;
        Layout::new(&answer, self.body).draw(&mut self.drawing, self.outline, self.colours);
        Ok(words::summary(&answer))
    }
}
