//! The communication matrix.

use anyhow::Result;

use super::Figure;
use crate::views::matrix::layout::{self, Coloured, Layout};
use crate::workspace::{MatrixMeasure, MatrixView};

impl Figure<'_> {
    pub(super) fn matrix(&mut self, view: &MatrixView) -> Result<String> {
        let coloured = Coloured::new(self.trace.ask(layout::query(view, self.range, self.body))?, view.measure);
        Layout::new(&coloured, self.body).draw(&mut self.drawing, view.layer, self.outline, self.colours);
        let measure = match view.measure {
            MatrixMeasure::Count => "count",
            MatrixMeasure::Bytes => "bytes",
            MatrixMeasure::Time => "time",
        };
        Ok(format!("{}: {measure}", layout::layer_text(view.layer)))
    }
}
