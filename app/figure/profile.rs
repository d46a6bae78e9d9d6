//! The MPI profile.

use anyhow::Result;
use trace_core::model::Level;
use trace_core::query::ProfileQuery;

use super::Figure;
use super::table::{Line, Table};
use crate::drawing::rows::row_name;
use crate::views::profile::SUMMARIES;
use crate::views::profile::sheet::{Column, Sheet};
use crate::workspace::{ProfileView, Statistic};

impl Figure<'_> {
    pub(super) fn profile(&mut self, view: ProfileView) -> Result<String> {
        let sheet = Sheet::from(self.trace.ask(ProfileQuery::new(view.signal(), self.range))?);
        let (statistic, palette, outline) = (view.statistic, self.palette(), self.outline);
        let across = |name: &str, text: &dyn Fn(&Column) -> String| {
            Line::new(name, sheet.columns.iter().map(|column| (text(column), 0.0)))
        };
        let mut totals = vec![across("All ranks", &|column| statistic.format(statistic.of(column.total)))];
        let summaries = SUMMARIES.iter().enumerate();
        totals.extend(summaries.map(|(place, (name, _))| across(name, &|column| column.summary(statistic, place))));
        let heading = |column: &Column| {
            (column.name().replacen(" at ", "\n", 1), column.category.as_ref().map(|it| palette.colour(it)))
        };
        let table = Table { corner: String::new(), headings: sheet.columns.iter().map(heading).collect(), totals };
        let most = sheet.columns.iter().map(|it| it.spreads[statistic as usize].most).fold(f64::MIN_POSITIVE, f64::max);
        let line = |place: usize| {
            let Some(row) = sheet.row(place, view.sorted) else { return Line::default() };
            let cell = |column: &Column| {
                let value = Some(sheet.amount(row, column)).filter(|it| it.count > 0.0).map(|it| statistic.of(it));
                value.map(|value| (statistic.format(value), value / most)).unwrap_or_default()
            };
            Line::new(row_name(outline, Level::Task, row.task), sheet.columns.iter().map(cell))
        };
        table.draw(&mut self.drawing, self.body, sheet.row_count(), line, self.colours);
        let remark = match statistic {
            Statistic::Percentage => "share of the time",
            Statistic::Time => "time in the calls",
            Statistic::Count => "number of calls",
            Statistic::Mean => "mean time of a call",
        };
        Ok(remark.to_owned())
    }
}
