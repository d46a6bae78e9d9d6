//! Paraver's tables: a row for each row of a signal, a column for each range of its values, and in each cell a
//! statistic of a second signal. A third can split the table into planes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bins::{Binning, Bins};
use super::statistic::{BurstSums, RowSums, Statistic, Tally};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Level, Time, TimeRange};
use crate::store::Store;
use crate::summary::lod::{Indexed, Reading};
use crate::summary::signal::{End, Mailbox, Signal, Steps, TimeUnit};
use crate::{Error, Result};

/// What a histogram is of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramSpec {
    /// It gives the rows, and its values the columns. For a statistic of messages, its filter chooses them, and the
    /// columns are the partners.
    pub control: Signal,
    pub columns: Binning,
    /// What the statistic is of. Its rows are the control's, or those that hold them.
    pub data: Signal,
    pub statistic: Statistic,
    /// The unit of statistics that are times.
    pub unit: TimeUnit,
    /// The unit of time in [`Statistic::Integral`].
    pub integral_unit: TimeUnit,
    pub planes: Option<(Signal, Binning)>,
}

impl HistogramSpec {
    /// The time in each of 200 ranges of the signal's values.
    pub fn new(signal: Signal) -> Self {
        let unit = TimeUnit::Nanoseconds;
        Self {
            data: signal.clone(),
            control: signal,
            columns: Binning::AMOUNTS,
            statistic: Statistic::Time,
            unit,
            integral_unit: unit,
            planes: None,
        }
    }

    pub(crate) fn check_levels(&self) -> std::result::Result<(), String> {
        if [&self.control, &self.data]
            .into_iter()
            .chain(self.planes.iter().map(|(signal, _)| signal))
            .any(|it| it.is_unfolded())
        {
            return Err("a call stack has no histogram; the call tree sums it up".to_owned());
        }
        let mut others = self.planes.iter().map(|(signal, _)| signal).chain([&self.data]);
        match others.find(|signal| !signal.level().holds(self.control.level())) {
            Some(other) => Err(format!(
                "a table with {:?} rows cannot use a view with {:?} rows",
                self.control.level(),
                other.level()
            )),
            None => Ok(()),
        }
    }
}

/// Asks for a histogram of a time range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramQuery {
    pub spec: HistogramSpec,
    pub range: TimeRange,
    /// All rows, if `None`.
    pub rows: Option<Vec<u32>>,
}

impl Answerable for HistogramQuery {
    type Answer = Histogram;
    const COST: Cost = Cost::Table;

    fn needs_analysis(&self) -> bool {
        self.spec.control.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        histogram(cx, self)
    }
}

impl HistogramQuery {
    pub fn new(spec: HistogramSpec, range: TimeRange) -> Self {
        Self { spec, range, rows: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub rows: Vec<u32>,
    /// For a statistic of messages, column `i` is the partner in row `i` of the trace.
    pub columns: Bins,
    pub plane_bins: Option<Bins>,
    /// Those that have cells.
    pub planes: Vec<Plane>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// Its place among the plane bins.
    pub bin: u32,
    /// The cells in which anything happened, by row and then by column.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Its place among the histogram's rows.
    pub row: u32,
    pub column: u32,
    pub value: f64,
}

impl Histogram {
    /// The plane that holds `value` if it has cells, and else the first that does.
    pub fn plane_at(&self, value: Option<f64>) -> Option<&Plane> {
        let bin = self.plane_bins.zip(value).and_then(|(bins, value)| bins.place(value));
        self.planes.iter().find(|plane| Some(plane.bin) == bin).or(self.planes.first())
    }
}

impl Plane {
    pub fn value(&self, row: u32, column: u32) -> Option<f64> {
        self.cells
            .binary_search_by_key(&(row, column), |cell| (cell.row, cell.column))
            .ok()
            .map(|place| self.cells[place].value)
    }
}

/// One row's values, by plane and column.
type RowCells = Vec<((u32, u32), f64)>;

struct Table<'a> {
    store: &'a Store,
    spec: &'a HistogramSpec,
    range: TimeRange,
    level: Level,
    planes: Option<(Arc<Indexed>, Level, Bins)>,
}

pub(crate) fn histogram(cx: &Cx, query: &HistogramQuery) -> Result<Histogram> {
    let store = &cx.store;
    let (spec, hierarchy) = (&query.spec, &store.outline.hierarchy);
    let (level, range) = (spec.control.level(), query.range.intersect(store.outline.range()));
    spec.check_levels().map_err(Error::BadQuery)?;
    let all_rows = 0..hierarchy.rows(level);
    let rows: Vec<u32> = query.rows.as_ref().map_or_else(
        || all_rows.clone().collect(),
        |rows| rows.iter().copied().filter(|row| all_rows.contains(row)).collect(),
    );
    let (peers, steps) = (cx.peers(), |signal: &Signal| cx.steps(signal, Reading::Steps));
    // A row that holds several tasks lends itself to rows on any process.
    let lent_steps = |signal: &Signal| {
        let is_at_hand = signal.is_within_tasks() || peers.is_alone();
        steps(signal).map(|indexed| if is_at_hand { indexed } else { Arc::new(indexed.everywhere(peers)) })
    };

    let mut table = Table { store, spec, range, level, planes: None };
    if let Some((signal, binning)) = &spec.planes {
        let indexed = lent_steps(signal)?;
        let bins = binning.plane_bins(peers, indexed.rows.values().iter().map(|row| &row.steps), range)?;
        table.planes = Some((indexed, signal.level(), bins));
    }
    let (columns, cells): (Bins, Vec<(u32, RowCells)>) = if spec.statistic.is_of_messages() {
        let mut cells = table.message_rows()?;
        (
            Bins::one_each(all_rows.end),
            (0..).zip(rows.iter().map(|&row| std::mem::take(&mut cells[row as usize]))).collect(),
        )
    } else {
        let (control, data) = (steps(&spec.control)?, lent_steps(&spec.data)?);
        let columns = spec.columns.column_bins(peers, control.select(&rows).map(|row| &row.steps), range)?;
        let burst_row = |(place, &row): (usize, &u32)| {
            let control = &control.rows.get(row)?.steps;
            let data = &data.rows[hierarchy.ancestor(level, row, spec.data.level())].steps;
            Some((place as u32, table.burst_row(row, control, data, columns)))
        };
        let mut cells = peers.collect(rows.par_iter().enumerate().filter_map(burst_row).collect());
        cells.sort_by_key(|it| it.0);
        (columns, cells)
    };

    let mut planes: BTreeMap<u32, Vec<Cell>> = BTreeMap::new();
    for (row, mut cells) in cells {
        cells.sort_unstable_by_key(|(place, _)| *place);
        cells
            .into_iter()
            .for_each(|((plane, column), value)| planes.entry(plane).or_default().push(Cell { row, column, value }));
    }
    let planes = planes.into_iter().map(|(bin, cells)| Plane { bin, cells }).collect();
    Ok(Histogram { rows, columns, plane_bins: table.planes.map(|(_, _, bins)| bins), planes })
}

impl Table<'_> {
    fn plane_steps(&self, row: u32) -> Option<(&Steps, Bins)> {
        let (indexed, level, bins) = self.planes.as_ref()?;
        Some((&indexed.rows[self.store.outline.hierarchy.ancestor(self.level, row, *level)].steps, *bins))
    }

    fn burst_row(&self, row: u32, control: &Steps, data: &Steps, columns: Bins) -> RowCells {
        let flat = Steps::constant(0.0, self.range.end);
        let (plane, plane_bins) = self.plane_steps(row).unwrap_or((&flat, Bins::one_each(1)));
        let mut cells: FxHashMap<(u32, u32), BurstSums> = FxHashMap::default();
        for_each_burst([control, data, plane], self.range, |[control, data, plane], duration| {
            if let Some(cell) = plane_bins.place(plane).zip(columns.place(control)) {
                cells.entry(cell).or_default().add(control, data, duration);
            }
        });
        let mut rows: FxHashMap<u32, RowSums> = FxHashMap::default();
        cells.iter().for_each(|((plane, _), sums)| rows.entry(*plane).or_default().add(sums));
        cells.into_iter().map(|(cell, sums)| (cell, sums.statistic(self.spec, &rows[&cell.0], self.range))).collect()
    }

    fn message_rows(&self) -> Result<Vec<RowCells>> {
        let hierarchy = &self.store.outline.hierarchy;
        let (_, filter, unit) = self.spec.control.source();
        type Sums = FxHashMap<[u32; 3], Tally>;
        let sum_run = |threads| {
            let mut sums = Sums::default();
            for mailbox in Mailbox::read(self.store, threads, filter, unit)? {
                for moment in mailbox
                    .moments()
                    .iter()
                    .filter(|it| it.passes && (self.range.start..=self.range.end).contains(&it.time))
                {
                    let message = moment.message;
                    let sender = hierarchy.row_of_record(self.level, message.sender, message.sender_cpu);
                    let receiver = hierarchy.row_of_record(self.level, message.receiver, message.receiver_cpu);
                    let (Some((row, partner)), times) = (match moment.end {
                        End::Send => (sender.zip(receiver), 1),
                        // An arrival stands for the logical receive that it completes as well.
                        End::Receive if moment.completes() => (
                            receiver.zip(sender),
                            1 + usize::from(!moment.is_logical && filter.logical && filter.physical),
                        ),
                        End::Receive if !moment.is_logical => (receiver.zip(sender), 1),
                        _ => continue,
                    }) else {
                        continue;
                    };
                    // What arrives as a step ends belongs to that step.
                    let time = moment.time - i64::from(moment.end == End::Receive);
                    if let Some(plane) =
                        self.plane_steps(row).map_or(Some(0), |(steps, bins)| bins.place(steps.values[steps.at(time)]))
                    {
                        let cell = sums.entry([row, plane, partner]).or_default();
                        (0..times * usize::from((moment.end == End::Send) == self.spec.statistic.is_of_sends()))
                            .for_each(|_| cell.add(message.bytes));
                    }
                }
            }
            Ok(sums)
        };
        let mut all = Sums::default();
        for (cell, sums) in self.store.collect_runs(sum_run)?.into_iter().flatten() {
            all.entry(cell).or_default().absorb(&sums);
        }
        let mut rows = vec![RowCells::new(); hierarchy.rows(self.level) as usize];
        all.into_iter().for_each(|([row, plane, partner], sums)| {
            rows[row as usize].push(((plane, partner), sums.statistic(self.spec.statistic)))
        });
        Ok(rows)
    }
}

/// A burst is a stretch in which none of the signals has a new step. `visit` gets their values and its duration.
#[inline]
fn for_each_burst(signals: [&Steps; 3], range: TimeRange, mut visit: impl FnMut([f64; 3], Time)) {
    let mut places = signals.map(|steps| steps.at(range.start));
    let mut time = range.start;
    while time < range.end {
        let mut end = range.end;
        for (steps, place) in signals.iter().zip(&mut places) {
            while steps.times[*place + 1] <= time {
                *place += 1;
            }
            end = end.min(steps.times[*place + 1]);
        }
        visit(std::array::from_fn(|signal| signals[signal].values[places[signal]]), end - time);
        time = end;
    }
}
