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
        curve(&*cx.signal_in(&self.signal, Reading::Quantity, self.range)?, self)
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
        let Extremes { least, most, .. } =
            match is_whole.then(|| cx.overview(&self.signal, Reading::Quantity)).flatten() {
                Some(overview) => Extremes::union(overview.select(rows).map(|row| row.extremes)),
                None => Extremes::union(
                    cx.signal_in(&self.signal, Reading::Quantity, self.range)?
                        .select(rows)
                        .map(|row| row.extremes(self.range)),
                ),
            };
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

pub(super) fn curve(signal: &Indexed, query: &CurveQuery) -> Result<Vec<Curve>> {
    let columns = Columns::new(query.range, query.columns)?;
    let lane_curve = |lane: usize| {
        let rows = query.lanes.rows(lane..lane + 1);
        let mut canvas = Canvas::new(signal, &columns);
        canvas.sum(rows);
        let column = |column: usize| {
            let range = TimeRange::new(columns.edges[column], columns.edges[column + 1]);
            let found = Extremes::union(signal.select(rows).map(|row| row.extremes(range)));
            let with_zero = found.has_zero || found.least > found.most;
            let (least, most) =
                if with_zero { (found.least.min(0.0), found.most.max(0.0)) } else { (found.least, found.most) };
            let sum = canvas.plane(VALUE_TIMES_TIME.into()).map_or(0.0, |sums| sums[column]);
            let mean = sum / (columns.widths[column] * rows.len().max(1) as f64);
            CurveColumn { range, least, mean, most }
        };
        Curve { columns: (0..columns.len()).map(column).collect() }
    };
    Ok((0..query.lanes.len()).into_par_iter().map(lane_curve).collect())
}
