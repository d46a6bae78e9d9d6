//! A quantity as a curve, and the range of its values.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Indexed;
use super::canvas::Canvas;
use super::indexed::VALUE_TIMES_TIME;
use super::overview::Overview;
use super::pyramid::Extremes;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Columns, Lanes, TimeRange};
use crate::platform::peers::Peers;
use crate::summary::lod::Reading;
use crate::summary::signal::Signal;

/// Asks for a curve for each lane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurveQuery {
    pub signal: Signal,
    pub range: TimeRange,
    pub lanes: Lanes,
    pub columns: u32,
}

impl Answerable for CurveQuery {
    type Answer = Vec<Curve>;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.signal.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        match cx.stretch(&self.signal)? {
            Some(stretch) => curve(cx.peers(), &stretch.signal, stretch.range, self),
            None => {
                curve(cx.peers(), &*cx.signal_in(&self.signal, Reading::Quantity, self.range)?, TimeRange::ALL, self)
            }
        }
    }
}

impl CurveQuery {
    pub fn new(signal: Signal, range: TimeRange, lanes: Lanes, columns: u32) -> Self {
        Self { signal, range, lanes, columns }
    }
}

/// One lane's values, from left to right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub columns: Vec<CurveColumn>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurveColumn {
    pub range: TimeRange,
    pub least: f64,
    /// Weighted by time.
    pub mean: f64,
    pub most: f64,
}

/// Asks for the least and the greatest value other than 0. There is no answer if all are 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueExtentQuery {
    pub signal: Signal,
    pub range: TimeRange,
    pub lanes: Lanes,
}

impl Answerable for ValueExtentQuery {
    type Answer = Option<ValueExtent>;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.signal.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (rows, is_whole) = (self.lanes.all_rows(), Overview::suits(cx.store.outline.range(), self.range, 1));
        let own = if let Some(stretch) = cx.stretch(&self.signal)? {
            extremes(&stretch.signal, rows, self.range, stretch.range)
        } else if is_whole && let Some(overview) = cx.overview(&self.signal, Reading::Quantity) {
            Extremes::union(overview.select(rows).map(|row| row.extremes))
        } else {
            extremes(&*cx.signal_in(&self.signal, Reading::Quantity, self.range)?, rows, self.range, TimeRange::ALL)
        };
        let Extremes { least, most, .. } = Extremes::union(cx.peers().collect(vec![own]));
        Ok((least <= most).then_some(ValueExtent { least, most }))
    }
}

impl ValueExtentQuery {
    pub fn new(signal: Signal, range: TimeRange, lanes: Lanes) -> Self {
        Self { signal, range, lanes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueExtent {
    pub least: f64,
    pub most: f64,
}

/// Of this process's `rows`, in the part of `range` for which they are `known`.
fn extremes(signal: &Indexed, rows: &[u32], range: TimeRange, known: TimeRange) -> Extremes {
    let overlaps = range.start < known.end && known.start < range.end;
    Extremes::union(signal.select(rows).filter(|_| overlaps).map(|row| row.extremes(range.intersect(known))))
}

/// This process's rows are 0 outside the time for which they are `known`.
pub(super) fn curve(peers: &Peers, signal: &Indexed, known: TimeRange, query: &CurveQuery) -> Result<Vec<Curve>> {
    let (columns, rows_of) =
        (Columns::new(query.range, query.columns)?, |lane: usize| query.lanes.rows(lane..lane + 1));
    let range = |column: usize| TimeRange::new(columns.edges[column], columns.edges[column + 1]);
    // For each column: the extremes of this process's rows, and their sum.
    let measure = |lane: usize| {
        let (rows, mut canvas) = (rows_of(lane), Canvas::new(signal, &columns));
        signal.select(rows).next()?;
        canvas.sum(rows);
        let column = |column: usize| {
            let found = extremes(signal, rows, range(column), known);
            (found, canvas.plane(VALUE_TIMES_TIME.into()).map_or(0.0, |sums| sums[column]))
        };
        Some((lane, Vec::from_iter((0..columns.len()).map(column))))
    };
    let mut lanes = vec![Vec::new(); query.lanes.len()];
    let parts = peers.collect((0..lanes.len()).into_par_iter().filter_map(measure).collect());
    parts.into_iter().for_each(|(lane, part)| lanes[lane].push(part));
    let lane_curve = |(lane, parts): (usize, Vec<Vec<(Extremes, f64)>>)| {
        let column = |column: usize| {
            let found = Extremes::union(parts.iter().map(|part| part[column].0));
            let with_zero = found.has_zero || found.least > found.most;
            let (least, most) =
                if with_zero { (found.least.min(0.0), found.most.max(0.0)) } else { (found.least, found.most) };
            let sum = parts.iter().fold(0.0, |sum, part| sum + part[column].1);
            let mean = sum / (columns.widths[column] * rows_of(lane).len().max(1) as f64);
            CurveColumn { range: range(column), least, mean, most }
        };
        Curve { columns: (0..columns.len()).map(column).collect() }
    };
    Ok(lanes.into_par_iter().enumerate().filter(|_| peers.is_first()).map(lane_curve).collect())
}
