//! The OpenMP regions.

use anyhow::Result;
use trace_core::query::RegionsQuery;

use super::Figure;
use crate::views::openmp::layout::Layout;
use crate::workspace::OpenMpView;

impl Figure<'_> {
    pub(super) fn openmp(&mut self, view: &OpenMpView) -> Result<String> {
        let regions = self.trace.ask(RegionsQuery(self.range))?;
        let layout = Layout::new(&regions, view, self.body, self.colours);
        layout.draw(&mut self.drawing, 0);
        Ok(layout.remark())
    }
}
