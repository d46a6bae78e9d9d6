//! A chart of measured points and curves, with axes and a legend.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Pos2, Rangef, Rect, pos2, vec2};
use trace_core::model::units;
use trace_core::query::Rgb;

use super::axes::round_step;
use super::keys::{SWATCH_LINE_HEIGHT, flow_swatches, swatch};
use super::{Drawing, shortened, text_width};
use crate::drawing::theme::{self, Colours};

/// Values that span more than this factor get a logarithmic axis.
const WIDE_SPAN: f64 = 20.0;
const DOT: f32 = 6.0;
const DASH: f32 = 5.0;

#[derive(Default)]
pub struct Series {
    pub label: String,
    pub colour: Rgb,
    pub dots: Vec<[f64; 2]>,
    pub solid: Vec<[f64; 2]>,
    pub dashed: Vec<[f64; 2]>,
}

pub struct Chart {
    pub x_title: String,
    pub y_title: String,
    /// Positive and in order. The axis is logarithmic, and runs from the first to the last.
    pub x_ticks: Vec<f64>,
    /// What lies right of this is shaded, as not measured.
    pub projected_from: Option<f64>,
    pub format_y: fn(f64) -> String,
    pub series: Vec<Series>,
}

struct Axis {
    values: RangeInclusive<f64>,
    is_logarithmic: bool,
    /// From where the least value is to where the greatest is.
    positions: Rangef,
}

impl Axis {
    fn position(&self, value: f64) -> f32 {
        let (&low, &high) = (self.values.start(), self.values.end());
        let value = value.max(low).min(high);
        let share = if self.is_logarithmic { (value / low).log(high / low) } else { (value - low) / (high - low) };
        self.positions.min + self.positions.span() * share as f32
    }
}

impl Chart {
    /// Returns where each dot is, with the place of its series and its values.
    pub fn draw(&self, drawing: &mut Drawing, rect: Rect, colours: Colours) -> Vec<(Pos2, usize, [f64; 2])> {
        let rect = rect.shrink2(vec2(8.0, 4.0));
        let legend = flow_swatches(self.series.iter().map(|series| series.label.clone()), rect.width());
        let legend_top = rect.bottom() - legend.last().map_or(0.0, |(at, _)| at.y + SWATCH_LINE_HEIGHT);
        let (y_ticks, is_logarithmic) = self.y_ticks();
        let gutter = y_ticks.iter().map(|&tick| text_width(&(self.format_y)(tick))).fold(0.0, f32::max) + 6.0;
        let plot = Rect::from_min_max(rect.min + vec2(gutter, 26.0), pos2(rect.right() - 8.0, legend_top - 36.0));
        let ([x_low, .., x_high], [y_low, .., y_high]) = (&self.x_ticks[..], &y_ticks[..]) else { return Vec::new() };
        if !plot.is_positive() {
            return Vec::new();
        }
        let x = Axis { values: *x_low..=*x_high, is_logarithmic: true, positions: plot.x_range().shrink(12.0) };
        let y = Axis { values: *y_low..=*y_high, is_logarithmic, positions: plot.y_range().flipped() };

        if let Some(from) = self.projected_from {
            let shaded = plot.with_min_x(x.position(from));
            drawing.fill(shaded, colours.panel);
            let note = Some("projected").filter(|note| text_width(note) < shaded.width()).unwrap_or_default();
            drawing.text(shaded.center_bottom() - vec2(0.0, 3.0), Align2::CENTER_BOTTOM, note, colours.weak_text);
        }
        self.draw_axes(drawing, plot, &x, &y, &y_ticks, colours);
        let y_title = format!("{}{}", self.y_title, if is_logarithmic { ", log scale" } else { "" });
        drawing.text(rect.min, Align2::LEFT_TOP, shortened(&y_title, rect.width()).unwrap_or_default(), colours.text);

        let place = |&[x_value, y_value]: &[f64; 2]| pos2(x.position(x_value), y.position(y_value));
        let mut dots = Vec::new();
        for (number, series) in self.series.iter().enumerate().rev() {
            let colour = theme::colour(series.colour);
            drawing.line(series.solid.iter().map(place).collect::<Vec<_>>(), 1.6, colour);
            dash(drawing, &series.dashed.iter().map(place).collect::<Vec<_>>(), colour);
            // A logarithmic axis has no place for 0.
            for dot in series.dots.iter().filter(|dot| dot[1] >= *y_low) {
                drawing.fill(Rect::from_center_size(place(dot), vec2(DOT, DOT)), colour);
                dots.push((place(dot), number, *dot));
            }
        }
        for ((at, label), series) in legend.into_iter().zip(&self.series) {
            swatch(drawing, at + vec2(rect.left(), legend_top), series.colour, label, colours);
        }
        dots
    }

    fn draw_axes(&self, drawing: &mut Drawing, plot: Rect, x: &Axis, y: &Axis, y_ticks: &[f64], colours: Colours) {
        let grid = colours.line.gamma_multiply(0.6);
        let mut free_below = f32::MAX;
        for &tick in y_ticks {
            let at = pos2(plot.left(), y.position(tick));
            drawing.line([at, pos2(plot.right(), at.y)], 1.0, grid);
            if at.y < free_below {
                drawing.text(at - vec2(5.0, 0.0), Align2::RIGHT_CENTER, (self.format_y)(tick), colours.weak_text);
                free_below = at.y - 13.0;
            }
        }
        // From the right, so that the target always has its label.
        let mut free_left_of = f32::MAX;
        for &tick in self.x_ticks.iter().rev() {
            let (at, label) = (pos2(x.position(tick), plot.bottom()), units::number(tick));
            drawing.line([pos2(at.x, plot.top()), at + vec2(0.0, 3.0)], 1.0, grid);
            if at.x + text_width(&label) / 2.0 < free_left_of {
                free_left_of = at.x - text_width(&label) / 2.0 - 4.0;
                drawing.text(at + vec2(0.0, 4.0), Align2::CENTER_TOP, label, colours.weak_text);
            }
        }
        let x_title = format!("{}, log scale", self.x_title);
        drawing.text(plot.center_bottom() + vec2(0.0, 19.0), Align2::CENTER_TOP, x_title, colours.text);
    }

    /// Round values that enclose the series, and whether they are on a logarithmic scale.
    fn y_ticks(&self) -> (Vec<f64>, bool) {
        let all = self.series.iter().flat_map(|it| it.dots.iter().chain(&it.solid).chain(&it.dashed));
        let most = all.map(|point| point[1]).filter(|value| value.is_finite()).fold(1.0, f64::max);
        // A curve may run down to zero, so only the dots decide how far down the axis goes.
        let measured = self.series.iter().flat_map(|it| &it.dots).map(|dot| dot[1]);
        let least = measured.filter(|&value| value > 0.0).fold(most, f64::min).max(most * 1e-9);
        if most / least > WIDE_SPAN {
            let powers = least.log10().floor() as i32..=most.log10().ceil() as i32;
            return (powers.map(|power| 10_f64.powi(power)).collect(), true);
        }
        let step = round_step(most / 5.0);
        ((0..=(most / step).ceil() as u32).map(|place| f64::from(place) * step).collect(), false)
    }
}

fn dash(drawing: &mut Drawing, points: &[Pos2], colour: Color32) {
    for shape in egui::Shape::dashed_line(points, (1.6, colour), DASH, DASH * 0.7) {
        if let egui::Shape::LineSegment { points, stroke } = shape {
            drawing.line(points, stroke.width, colour);
        }
    }
}
