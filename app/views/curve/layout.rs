//! The geometry of a curve, for the window's plot and for files.

use egui::{Align2, Pos2, Rangef, Rect, pos2};
use trace_core::model::Time;
use trace_core::query::{Curve, CurveColumn, ValueExtent};

use super::options::CurveView;
use crate::drawing::axes::{TimeAxis, round_step};
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, palette};
use crate::views::common::amounts::amount;

pub const RULE: &str = "line: mean · band: least to most";

/// The corners of the line of the means, from the middle of one column to the middle of the next.
pub fn corners(curve: &Curve) -> impl Iterator<Item = (Time, f64)> {
    let corner = |column: &CurveColumn| (column.range.start + column.range.duration() / 2, column.mean);
    let level_runs = curve.columns.chunk_by(|one, next| one.mean == next.mean);
    level_runs.flat_map(move |run| run.first().into_iter().chain(run[1..].last()).map(corner))
}

pub fn mean(curve: &Curve) -> f64 {
    let weighted = curve.columns.iter().map(|column| (column.mean, column.range.duration() as f64));
    let (sum, time) =
        weighted.fold((0.0, 0.0), |(sum, time), (mean, duration)| (sum + mean * duration, time + duration));
    sum / time
}

/// The vertical axis. It spans 0 and the values of the whole run, so it holds still during a zoom.
pub struct ValueAxis {
    pub low: f64,
    pub high: f64,
    pub y: Rangef,
}

impl ValueAxis {
    pub fn new(extent: Option<ValueExtent>, plot: Rect) -> Self {
        let (low, high) = extent.map_or((0.0, 1.0), |extent| (extent.least.min(0.0), extent.most.max(0.0)));
        Self { low, high, y: Rangef::new(plot.top() + 5.0, (plot.bottom() - 5.0).max(plot.top() + 6.0)) }
    }

    pub fn y_of(&self, value: f64) -> f32 {
        self.y.max - ((value - self.low) / (self.high - self.low)) as f32 * self.y.span()
    }

    /// Labels the top with the greatest value and the unit, and round values below it.
    pub fn draw(&self, drawing: &mut Drawing, x: Rangef, view: &CurveView, colours: Colours) {
        let unit = &view.unit;
        let step = round_step((self.high - self.low) * 22.0 / f64::from(self.y.span()));
        let step = if self.high.fract() == 0.0 && self.high > 1.0 { step.max(1.0) } else { step };
        let round = (0..100).map(|place| ((self.low / step).ceil() + f64::from(place)) * step);
        for value in round.take_while(|&value| self.y_of(value) > self.y.min + 12.0).chain([self.high]) {
            let y = self.y_of(value);
            drawing.line([pos2(x.min, y), pos2(x.max, y)], 1.0, colours.line.gamma_multiply(0.6));
            let label = if value == self.high {
                format!("{} {unit}", amount(&view.signal, value))
            } else {
                amount(&view.signal, value)
            };
            drawing.text(pos2(x.min - 6.0, y), Align2::RIGHT_CENTER, label.trim_end(), colours.text);
        }
    }

    /// The curves as marks, for files.
    pub fn draw_curves(&self, drawing: &mut Drawing, time: TimeAxis, curves: &[Curve]) {
        for (place, curve) in curves.iter().enumerate() {
            let colour = theme::colour(palette::curve_colour(place));
            for column in curve.columns.iter().filter(|column| column.least < column.most) {
                let band =
                    Rect::from_x_y_ranges(time.span_of(column.range), self.y_of(column.most)..=self.y_of(column.least));
                drawing.fill(band, colour.gamma_multiply(0.25));
            }
            let points: Vec<Pos2> = corners(curve).map(|(at, value)| pos2(time.x_of(at), self.y_of(value))).collect();
            drawing.line(points, 1.5, colour);
        }
    }
}
