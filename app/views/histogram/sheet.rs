//! One plane of a histogram, arranged and worded for display and export.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use trace_core::model::{Outline, units};
use trace_core::query::{
    Bins, Histogram, HistogramQuery, HistogramSpec, Plane, Statistic, Summary, Totals, ValueExtent,
};
use trace_core::signal::{ComposeFunction, DerivedFunction, Function, Signal};
use trace_core::text::table_cell;

use super::options::HistogramView;
use crate::jobs::worker::Answered;
use crate::views::common::amounts::amount;

pub struct Sheet {
    pub answered: Arc<Answered<HistogramQuery, Histogram>>,
    pub view: HistogramView,
    pub plane: Plane,
    /// The histogram's columns that are shown, in order.
    pub columns: Vec<u32>,
    /// Of the cells.
    pub extent: Option<ValueExtent>,
    /// Of each column as it is shown, which is a row of the histogram if the sheet is transposed.
    totals: Totals,
}

impl Sheet {
    pub fn new(answered: Arc<Answered<HistogramQuery, Histogram>>, view: &HistogramView) -> Self {
        let plane = answered.answer.plane_at(view.plane_value).cloned().unwrap_or_default();
        let column_totals = plane.column_totals();
        let columns = view.arrangement.columns(answered.answer.columns.count, &column_totals);
        let totals = if view.arrangement.transposed { plane.row_totals() } else { column_totals };
        let extreme = |pick: fn(f64, f64) -> f64| plane.cells.iter().map(|cell| cell.value).fold(f64::NAN, pick);
        let extent = Some(ValueExtent { least: extreme(f64::min), most: extreme(f64::max) });
        Self { answered, view: view.clone(), extent: extent.filter(|it| !it.least.is_nan()), plane, columns, totals }
    }

    pub fn spec(&self) -> &HistogramSpec {
        &self.answered.query.spec
    }

    /// Turns a pair of (along the histogram's columns, along its rows) into (across, down), and back.
    pub fn oriented<T>(&self, [column, row]: [T; 2]) -> [T; 2] {
        if self.view.arrangement.transposed { [row, column] } else { [column, row] }
    }

    /// How many cells there are across and down.
    pub fn size(&self) -> [usize; 2] {
        self.oriented([self.columns.len(), self.answered.answer.rows.len()])
    }

    pub fn value(&self, place: [usize; 2]) -> Option<f64> {
        let [column, row] = self.oriented(place);
        self.plane.value(row as u32, *self.columns.get(column)?)
    }

    pub fn total(&self, across: usize, summary: Summary) -> f64 {
        self.totals.get(if self.view.arrangement.transposed { across as u32 } else { self.columns[across] }, summary)
    }

    /// The heading of the `place`th cell across (axis 0) or down (axis 1).
    pub fn heading(&self, outline: &Outline, axis: usize, place: usize) -> String {
        let (spec, histogram) = (self.spec(), &self.answered.answer);
        match self.oriented([true, false])[axis] {
            false => outline.row_name(spec.control.level(), histogram.rows[place]),
            true if spec.statistic.is_of_messages() => outline.row_name(spec.control.level(), self.columns[place]),
            true => bin_name(outline, &spec.control, histogram.columns, self.columns[place]),
        }
    }

    pub fn format(&self, value: f64) -> String {
        use Statistic::*;
        let spec = self.spec();
        match spec.statistic {
            Time | AverageBurstTime | BurstTimeDeviation => units::duration(value * spec.unit.nanoseconds()),
            PercentOfTime | PercentOfNonzeroTime | PercentOfRange | PercentOfBursts => units::percent(value / 100.0),
            Bursts | NonzeroBursts | Sends | Receives | Integral => units::number(value),
            of_messages if of_messages.is_of_messages() => units::bytes(value),
            _ => amount(&spec.data, value),
        }
    }

    pub fn format_total(&self, across: usize, summary: Summary) -> String {
        match self.total(across, summary) {
            value if value.is_nan() => String::new(),
            value if summary == Summary::AverageOverMaximum => format!("{value:.2}"),
            value => self.format(value),
        }
    }

    /// The histogram's control signal, set to 0 wherever it is outside these columns or outside the shown plane.
    pub fn signal_of(&self, shown: RangeInclusive<usize>) -> Option<Signal> {
        let (spec, histogram) = (self.spec(), &self.answered.answer);
        let columns = self.columns.get(shown).filter(|_| !spec.statistic.is_of_messages())?;
        let signal = within_bins(spec.control.clone(), ComposeFunction::SelectOpenRange, histogram.columns, columns);
        let Some(((planes, _), bins)) = spec.planes.as_ref().zip(histogram.plane_bins) else { return Some(signal) };
        Some(Signal::derived(
            DerivedFunction::Multiply,
            signal,
            within_bins(planes.clone(), ComposeFunction::InOpenRange, bins, &[self.plane.bin]),
        ))
    }

    /// The numbers have all their digits, and the corner names their unit.
    pub fn to_csv(&self, outline: &Outline) -> Result<Vec<u8>> {
        let [across, down] = self.size();
        let spec = self.spec();
        let is_time =
            matches!(spec.statistic, Statistic::Time | Statistic::AverageBurstTime | Statistic::BurstTimeDeviation);
        let corner = format!(
            "{}{}",
            spec.statistic.name(),
            if is_time { format!(" ({})", spec.unit.symbol()) } else { String::new() }
        );
        let number = |value: f64| if value.is_nan() { String::new() } else { value.to_string() };
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(
            [corner]
                .into_iter()
                .chain((0..across).map(|place| self.heading(outline, 0, place)))
                .map(|it| table_cell(&it)),
        )?;
        for line in 0..down {
            let values = (0..across).map(|place| number(self.value([place, line]).unwrap_or(0.0)));
            csv.write_record([table_cell(&self.heading(outline, 1, line))].into_iter().chain(values))?;
        }
        for summary in Summary::ALL {
            csv.write_record(
                [summary.name().to_owned()]
                    .into_iter()
                    .chain((0..across).map(|place| number(self.total(place, summary)))),
            )?;
        }
        Ok(csv.into_inner()?)
    }
}

pub fn bin_name(outline: &Outline, signal: &Signal, bins: Bins, bin: u32) -> String {
    let start = bins.start(bin);
    if bins.are_single_values() {
        return signal.label(outline, start).unwrap_or_else(|| amount(signal, start));
    }
    format!("{} to {}", amount(signal, start), amount(signal, (start + bins.width).min(bins.most)))
}

fn within_bins(signal: Signal, function: ComposeFunction, bins: Bins, chosen: &[u32]) -> Signal {
    // The last bin holds its top too.
    let top = |bin: u32| if bin + 1 == bins.count { bins.most.next_up() } else { bins.start(bin + 1) };
    let runs = || chosen.chunk_by(|one, next| one + 1 == *next);
    let (tops, bottoms): (Vec<f64>, Vec<f64>) = runs().map(|run| (top(run[run.len() - 1]), bins.start(run[0]))).unzip();
    signal.composed(function.with(&[&tops, &bottoms]))
}
