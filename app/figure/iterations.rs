//! The run iteration by iteration.

use anyhow::Result;
use trace_core::query::IterationsQuery;

use super::Figure;
use crate::views::iterations::layout::{Chart, Layout};
use crate::views::iterations::words;
use crate::workspace::IterationsView;

impl Figure<'_> {
    pub(super) fn iterations(&mut self, view: IterationsView) -> Result<String> {
        let chart = Chart::from(self.trace.ask(IterationsQuery::new(self.range, view.metric, view.source))?);
        Layout::new(&chart, view.metric, self.outline, self.body).draw(&mut self.drawing, self.colours);
        Ok(words::summary(&chart.answer, self.outline))
    }
}
