//! The POP efficiencies, and how they change over time.

use anyhow::Result;
use trace_core::query::{EfficiencyCurveQuery, EfficiencyQuery};

use super::table::{Line, Table};
use super::{Figure, MARGIN};
use crate::drawing::{palette, units};
use crate::views::efficiency::{layout, tree};

const FACTORS_WIDTH: f32 = 250.0;

impl Figure<'_> {
    /// A narrow figure has only the curves.
    pub(super) fn efficiency(&mut self) -> Result<String> {
        if self.setting.lists_factors && self.body.width() > 2.0 * FACTORS_WIDTH {
            let factors = tree::factors(&self.trace.ask(EfficiencyQuery::new(self.range))?);
            let line = |place: usize| {
                let factor = &factors[place];
                let line = Line::new(factor.name, [(units::percent(factor.value), factor.value)]);
                Line { depth: factor.depth, swatch: Some(palette::verdict(!factor.needs_attention())), ..line }
            };
            let (left, right) = self.body.split_left_right_at_x(self.body.left() + FACTORS_WIDTH);
            Table::new("Factor", &["Value"]).draw(&mut self.drawing, left, factors.len(), line, self.colours);
            self.body = right.with_min_x(right.left() + MARGIN);
        }
        let windows = self.trace.ask(EfficiencyCurveQuery { range: self.range, windows: layout::WINDOWS })?;
        layout::draw(&mut self.drawing, self.body, &windows, self.colours);
        Ok("under 80% deserves attention".to_owned())
    }
}
