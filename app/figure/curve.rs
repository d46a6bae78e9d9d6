//! A signal with few rows, as curves.

use anyhow::Result;
use trace_core::query::ValueExtentQuery;

use super::Figure;
use crate::drawing::axes::{TimeAxis, plot_area};
use crate::drawing::palette;
use crate::drawing::rows::row_name;
use crate::views::curve::layout::{self, ValueAxis};
use crate::views::timeline::layout::amount;
use crate::workspace::CurveView;

impl Figure<'_> {
    pub(super) fn curve(&mut self, view: &CurveView) -> Result<String> {
        let (trace, outline) = (self.trace, self.outline);
        let across = TimeAxis { range: self.range, x: plot_area(self.body).x_range() };
        let curves = trace.ask(layout::query(outline, view, across))?;
        let entry = |(row, curve)| {
            let name = row_name(outline, view.signal.level(), row as u32);
            let mean = format!("{} {}", amount(&view.signal, layout::mean(curve)), view.unit);
            (palette::curve_colour(row), format!("{name}: {} on average", mean.trim_end()))
        };
        let (plot, time) = self.frame_with_legend(curves.iter().enumerate().map(entry).collect());
        let extent = ValueExtentQuery::new(view.signal.clone(), self.scaled_range(), layout::lanes(outline, view));
        let values = ValueAxis::new(trace.ask(extent)?, plot);
        values.draw(&mut self.drawing, time.x, view, self.colours);
        values.draw_curves(&mut self.drawing, time, &curves);
        self.draw_bookmarks(plot, time);
        Ok(layout::RULE.to_owned())
    }
}
