//! From times and lanes to positions and back, and the rulers and names beside a view.

use std::ops::Range;

use egui::{Align2, Pos2, Rangef, Rect, pos2};
use trace_core::model::{Time, TimeRange, units};

use super::{Drawing, TEXT_SIZE, short_name, text_width};
use crate::drawing::theme::Colours;

/// The width of the names left of a timeline. It is the same for all, so that their times line up.
pub const GUTTER_WIDTH: f32 = 104.0;

/// Right of a timeline, for its scroll bar.
pub const RIGHT_MARGIN: f32 = 12.0;

pub const RULER_HEIGHT: f32 = 20.0;

/// A lane this tall has room for its name.
pub const READABLE_LANE_HEIGHT: f32 = 16.0;

/// The part of a view's `rect` that shows data.
pub fn plot_area(rect: Rect) -> Rect {
    let left = rect.left() + GUTTER_WIDTH;
    Rect::from_x_y_ranges(left..=(rect.right() - RIGHT_MARGIN).max(left + 1.0), rect.y_range())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeAxis {
    pub range: TimeRange,
    pub x: Rangef,
}

impl TimeAxis {
    /// Times are subtracted before they become floats, which could not hold them whole.
    pub fn x_of(self, time: Time) -> f32 {
        self.exact_x_of(time) as f32
    }

    pub fn exact_x_of(self, time: Time) -> f64 {
        let share = (time - self.range.start) as f64 / self.range.duration() as f64;
        f64::from(self.x.min) + share * f64::from(self.x.span())
    }

    /// How far across `x` is, from 0 to 1.
    pub fn share_at(self, x: f32) -> f64 {
        f64::from((x - self.x.min) / self.x.span()).clamp(0.0, 1.0)
    }

    pub fn time_at(self, x: f32) -> Time {
        self.range.start + (self.share_at(x) * self.range.duration() as f64) as Time
    }

    /// Where a range lies, cut to a little beyond the axis and at least a point wide.
    pub fn span_of(self, range: TimeRange) -> Rangef {
        let [left, right] = [range.start, range.end].map(|time| self.x.expand(4.0).clamp(self.x_of(time)));
        Rangef::new(left, right.max(left + 1.0))
    }

    /// Draws ticks at round times. Deep in a zoom they count from an origin, which stands left of the ruler.
    pub fn draw_ruler(self, drawing: &mut Drawing, y: Rangef, colours: Colours) {
        let step = round_step(self.range.duration() as f64 * 90.0 / f64::from(self.x.span())).max(1.0) as Time;
        let coarse = 10_i64.saturating_pow(step.ilog10() + 3);
        let origin = if self.range.end / 10 < coarse { 0 } else { self.range.start / coarse * coarse };
        if origin > 0 {
            let at = pos2(self.x.min - 6.0, y.center());
            drawing.text(at, Align2::RIGHT_CENTER, format!("{} +", units::exact_time(origin)), colours.text);
        }
        let unit = units::time_unit(self.range.end - origin);
        let ticks = std::iter::successors(Some((self.range.start.max(0) + step - 1) / step * step), |tick| {
            tick.checked_add(step)
        });
        for tick in ticks.take_while(|&tick| tick <= self.range.end) {
            let (x, label) = (self.x_of(tick).round() + 0.5, units::time_in(tick - origin, unit));
            drawing.line([pos2(x, y.min + 3.0), pos2(x, y.max)], 1.0, colours.weak_text.gamma_multiply(0.6));
            if x + text_width(&label) < self.x.max + RIGHT_MARGIN {
                drawing.text(pos2(x + 4.0, y.center()), Align2::LEFT_CENTER, label, colours.weak_text);
            }
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaneAxis {
    pub visible: Range<usize>,
    pub y: Rangef,
}

impl LaneAxis {
    pub fn lane_height(&self) -> f32 {
        self.y.span() / self.visible.len().max(1) as f32
    }

    /// Where some lanes lie, also if that is out of sight.
    pub fn span_of(&self, lanes: Range<usize>) -> Rangef {
        let top = |lane: usize| self.y.min + (lane as f32 - self.visible.start as f32) * self.lane_height();
        Rangef::new(top(lanes.start), top(lanes.end))
    }

    pub fn centre_of(&self, lane: usize) -> f32 {
        self.span_of(lane..lane + 1).center()
    }

    /// The lane in sight that is nearest to `y`.
    pub fn lane_at(&self, y: f32) -> usize {
        (self.visible.start + ((y - self.y.min) / self.lane_height()) as usize).min(self.visible.end.saturating_sub(1))
    }

    /// Names every lane if there is room, and else every second, fifth, tenth and so on.
    pub fn draw_names(&self, drawing: &mut Drawing, right: f32, name: impl Fn(usize) -> String, colours: Colours) {
        // When only some lanes can be named, the names stand further apart.
        let room = if self.lane_height() >= TEXT_SIZE { TEXT_SIZE } else { 1.4 * TEXT_SIZE };
        let every = round_step(f64::from(room / self.lane_height())).max(1.0) as usize;
        let first = self.visible.start.next_multiple_of(every);
        let within = self.y.shrink(TEXT_SIZE / 2.0);
        let mut lowest = f32::MIN;
        for lane in (first..self.visible.end).step_by(every) {
            let at: Pos2 = pos2(right - 6.0, self.centre_of(lane).max(within.min).min(within.max));
            if at.y - lowest >= TEXT_SIZE - 1.5 {
                drawing.text(
                    at,
                    Align2::RIGHT_CENTER,
                    short_name(&name(lane), GUTTER_WIDTH).unwrap_or_default(),
                    colours.text,
                );
                lowest = at.y;
            }
        }
    }
}
