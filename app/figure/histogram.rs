//! A histogram, as numbers or as a heat map.

use std::sync::Arc;

use anyhow::Result;
use trace_core::query::{HistogramQuery, Summary};

use super::Figure;
use super::table::{Line, Table};
use crate::jobs::worker::Answered;
use crate::views::histogram::heat_map::HeatMap;
use crate::views::histogram::sheet::Sheet;
use crate::workspace::HistogramView;

/// No column of numbers is narrower.
const LEAST_COLUMN_WIDTH: f32 = 45.0;

impl Figure<'_> {
    /// Numbers give way to colours when there is no room for all their columns.
    pub(super) fn histogram(&mut self, view: &HistogramView) -> Result<String> {
        let query = HistogramQuery::new(view.spec.clone(), self.range);
        let sheet = Sheet::new(Arc::new(Answered { answer: self.trace.ask(query.clone())?, query }), view);
        if view.is_dense || sheet.size()[0] as f32 * LEAST_COLUMN_WIDTH > self.body.width() {
            HeatMap::new(&sheet, self.body, sheet.extent).draw(&mut self.drawing, &sheet, self.outline, self.colours);
            return Ok(format!("colour: {}", view.spec.statistic.name()));
        }
        self.histogram_as_numbers(&sheet);
        Ok(view.spec.statistic.name().to_owned())
    }

    fn histogram_as_numbers(&mut self, sheet: &Sheet) {
        let ([across, down], outline) = (sheet.size(), self.outline);
        let most = (0..across).map(|place| sheet.total(place, Summary::Maximum)).fold(f64::MIN_POSITIVE, f64::max);
        let total = |it: Summary| Line::new(it.name(), (0..across).map(|place| (sheet.format_total(place, it), 0.0)));
        let table = Table {
            corner: String::new(),
            headings: (0..across)
                .map(|it| (sheet.heading(outline, 0, it).replacen(" to ", " to\n", 1), None))
                .collect(),
            totals: Summary::ALL.into_iter().map(total).collect(),
        };
        let line = |line: usize| {
            let cell = |place| sheet.value([place, line]).map(|it| (sheet.format(it), it / most)).unwrap_or_default();
            Line::new(sheet.heading(outline, 1, line), (0..across).map(cell))
        };
        table.draw(&mut self.drawing, self.body, down, line, self.colours);
    }
}
