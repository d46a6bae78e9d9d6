//! The geometry and the drawing of transfer time against size: a panel for each locality, on shared scales.

use egui::{Align2, Color32, Pos2, Rangef, Rect, pos2, vec2};
use trace_core::model::{Outline, units};
use trace_core::query::{MessageCell, MessageTimes, Messages, Rgb};

use super::words;
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, TEXT_SIZE, keys, text_width};

const LEFT_MARGIN: f32 = 52.0;
const LINE_HEIGHT: f32 = 17.0;
const PANEL_GAP: f32 = 12.0;
/// How far from a cell the pointer still picks it.
const REACH: f32 = 12.0;

/// Values from `low` to `high` as logarithms. A value of 0 stands one doubling below 1.
#[derive(Clone, Copy)]
struct LogScale {
    low: f64,
    high: f64,
}

impl LogScale {
    fn log(value: f64) -> f64 {
        value.max(0.5).log10()
    }

    fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = Self::log(values.clone().fold(f64::MAX, f64::min));
        let high = Self::log(values.fold(0.0, f64::max)).max(low);
        // At least a factor of ten, so that there are ticks.
        let margin = (0.04 * (high - low)).max(0.1).max((1.1 - (high - low)) / 2.0);
        Self { low: low - margin, high: high + margin }
    }

    fn share(self, value: f64) -> f32 {
        ((Self::log(value) - self.low) / (self.high - self.low)) as f32
    }

    /// Round values, of which about `most` fit.
    fn ticks(self, most: f32) -> impl Iterator<Item = f64> {
        let per_decade = f64::from(most.max(1.0)) / (self.high - self.low);
        let factors: &[f64] = if per_decade >= 3.3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (0..19).step_by((1.0 / per_decade).ceil().max(1.0) as usize);
        let values = powers.flat_map(move |power| factors.iter().map(move |factor| factor * 10_f64.powi(power)));
        values.filter(move |&value| (0.0..=1.0).contains(&self.share(value)))
    }
}

#[derive(Clone, Copy)]
struct Inks {
    messages: Color32,
    quartiles: Color32,
    fit: Color32,
    change: Color32,
    outlier: Color32,
}

impl Inks {
    fn new(colours: Colours) -> Self {
        let [outlier, fit] = [1, 2].map(|place| theme::colour(palette::curve_colour(place)));
        Self { messages: colours.accent, quartiles: colours.text, fit, change: colours.mark, outlier }
    }
}

const LEGEND: [&str; 5] = ["Messages", "Median, middle half", "Fit", "Protocol change", "Outlier"];

pub struct Layout<'a> {
    messages: &'a Messages,
    rect: Rect,
    /// All the panels.
    pub plot: Rect,
    sizes: LogScale,
    times: LogScale,
    legend: Vec<(Pos2, String)>,
}

impl<'a> Layout<'a> {
    pub fn new(messages: &'a Messages, rect: Rect) -> Self {
        let legend = keys::flow_swatches(LEGEND.into_iter().map(str::to_owned), rect.width() - LEFT_MARGIN);
        let below = 2.0 * LINE_HEIGHT + legend.last().map_or(0.0, |(at, _)| at.y + keys::SWATCH_LINE_HEIGHT);
        let corner = rect.min + vec2(LEFT_MARGIN, LINE_HEIGHT + 2.0);
        let plot = Rect::from_min_max(corner, (rect.max - vec2(8.0, below)).max(corner + vec2(40.0, 10.0)));
        let sizes = LogScale::over(messages.times.iter().flat_map(|it| &it.sizes).map(|size| size.mean_bytes));
        let times = LogScale::over(messages.times.iter().flat_map(|it| &it.cells).map(|cell| cell.mean_ns));
        Self { messages, rect, plot, sizes, times, legend }
    }

    fn panels(&self) -> impl Iterator<Item = (&'a MessageTimes, Rect)> {
        let pitch = (self.plot.width() + PANEL_GAP) / self.messages.times.len() as f32;
        self.messages.times.iter().enumerate().map(move |(place, times)| {
            let left = self.plot.left() + place as f32 * pitch;
            (times, self.plot.with_min_x(left).with_max_x(left + pitch - PANEL_GAP))
        })
    }

    fn point(&self, panel: Rect, bytes: f64, ns: f64) -> Pos2 {
        panel.lerp_inside(vec2(self.sizes.share(bytes), 1.0 - self.times.share(ns)))
    }

    /// The cell nearest to a point, and where it is.
    pub fn cell_near(&self, pointer: Pos2) -> Option<(&'a MessageTimes, &'a MessageCell, Pos2)> {
        let (times, panel) = self.panels().find(|(_, panel)| panel.contains(pointer))?;
        let place = |cell: &MessageCell| self.point(panel, times.sizes[cell.size].mean_bytes, cell.mean_ns);
        let cells = times.cells.iter().map(|cell| (times, cell, place(cell)));
        let near = cells.filter(|it| it.2.distance(pointer) <= REACH);
        near.min_by(|one, other| one.2.distance(pointer).total_cmp(&other.2.distance(pointer)))
    }

    pub fn draw(&self, drawing: &mut Drawing, outline: &Outline, colours: Colours) {
        if self.messages.times.is_empty() {
            let why = words::why_empty(self.messages, outline);
            return drawing.text(self.rect.center(), Align2::CENTER_CENTER, why, colours.weak_text);
        }
        let (inks, plot) = (Inks::new(colours), self.plot);
        drawing.text(self.rect.min + vec2(6.0, 2.0), Align2::LEFT_TOP, "Transfer time", colours.weak_text);
        for (place, (times, panel)) in self.panels().enumerate() {
            self.draw_axes(drawing, panel, place == 0, colours);
            let title = times.locality.title();
            drawing.text(panel.right_top() - vec2(0.0, 3.0), Align2::RIGHT_BOTTOM, title, colours.text);
            drawing.clipped(panel, |drawing| {
                self.draw_distribution(drawing, times, panel, inks);
                self.draw_protocols(drawing, times, panel, inks);
            });
        }
        let below = pos2(plot.center().x, plot.bottom() + LINE_HEIGHT);
        drawing.text(below, Align2::CENTER_TOP, "Message size (both scales are logarithmic)", colours.weak_text);
        let keyed: [Rgb; 5] = [inks.messages, inks.quartiles, inks.fit, inks.change, inks.outlier].map(theme::rgb);
        for ((at, label), colour) in self.legend.iter().zip(keyed) {
            let corner = plot.left_bottom() + vec2(at.x, at.y + 2.0 * LINE_HEIGHT - 2.0);
            keys::swatch(drawing, corner, colour, label.clone(), colours);
        }
    }

    fn draw_axes(&self, drawing: &mut Drawing, panel: Rect, names_times: bool, colours: Colours) {
        let grid = colours.line.gamma_multiply(0.6);
        for ns in self.times.ticks(panel.height() / (1.6 * TEXT_SIZE)) {
            let y = self.point(panel, 1.0, ns).y;
            drawing.line([pos2(panel.left(), y), pos2(panel.right(), y)], 1.0, grid);
            if names_times {
                drawing.text(pos2(panel.left() - 5.0, y), Align2::RIGHT_CENTER, units::duration(ns), colours.text);
            }
        }
        // An empty message stands just left of 1 B, whose tick gives way.
        let has_empty = self.sizes.share(0.0) >= 0.0;
        let sizes = self.sizes.ticks(panel.width() / 48.0).filter(|&bytes| !has_empty || bytes > 1.0);
        for bytes in sizes.chain(has_empty.then_some(0.0)) {
            let (x, label) = (self.point(panel, bytes, 1.0).x, units::bytes(bytes));
            drawing.line([pos2(x, panel.top()), pos2(x, panel.bottom())], 1.0, grid);
            let x = x.min(panel.right() + 6.0 - text_width(&label) / 2.0);
            drawing.text(pos2(x, panel.bottom() + 3.0), Align2::CENTER_TOP, label, colours.text);
        }
        drawing.frame(panel, 1.0, colours.line);
    }

    /// A cell is the stronger the more of its size's messages it holds.
    fn draw_distribution(&self, drawing: &mut Drawing, times: &MessageTimes, panel: Rect, inks: Inks) {
        let width = Rangef::new(3.0, 14.0).clamp(0.6 * panel.width() / times.sizes.len() as f32);
        let height = (panel.height() * (2_f64.log10() / 4.0 / (self.times.high - self.times.low)) as f32).max(3.0);
        for cell in &times.cells {
            let size = &times.sizes[cell.size];
            let at = self.point(panel, size.mean_bytes, cell.mean_ns);
            let strength = 0.2 + 0.7 * (cell.count as f32 / size.count as f32).sqrt();
            match cell.are_outliers {
                true => drawing.fill(Rect::from_center_size(at, vec2(4.0, 4.0)), inks.outlier),
                false => drawing
                    .fill(Rect::from_center_size(at, vec2(width, height)), inks.messages.gamma_multiply(strength)),
            }
        }
        for size in &times.sizes {
            let [low, median, high] = [size.lower_quartile_ns, size.median_ns, size.upper_quartile_ns]
                .map(|ns| self.point(panel, size.mean_bytes, ns));
            drawing.line([low, high], 1.0, inks.quartiles);
            drawing.line([median - vec2(width / 2.0, 0.0), median + vec2(width / 2.0, 0.0)], 1.5, inks.quartiles);
        }
    }

    fn draw_protocols(&self, drawing: &mut Drawing, times: &MessageTimes, panel: Rect, inks: Inks) {
        const STEPS: u32 = 32;
        for fit in &times.fits {
            let (least, most) = ((fit.least_bytes as f64).max(0.5), fit.most_bytes as f64);
            let sizes = (0..=STEPS).map(|step| least * (most / least).powf(f64::from(step) / f64::from(STEPS)));
            drawing.line(sizes.map(|it| self.point(panel, it, fit.time_ns(it))).collect::<Vec<_>>(), 1.5, inks.fit);
        }
        let changes = self.messages.protocol_changes.iter().filter(|change| change.locality == times.locality);
        for (place, change) in changes.enumerate() {
            let x = self.point(panel, (change.bytes as f64 * change.below_bytes as f64).sqrt(), 1.0).x;
            drawing.line([pos2(x, panel.top()), pos2(x, panel.bottom())], 1.5, inks.change);
            let label = words::sizes(change.below_bytes, change.bytes);
            let y = panel.top() + 2.0 + (place % 3) as f32 * (TEXT_SIZE + 2.0);
            match x - text_width(&label) > panel.left() {
                true => drawing.text(pos2(x - 4.0, y), Align2::RIGHT_TOP, label, inks.change),
                false => drawing.text(pos2(x + 4.0, y), Align2::LEFT_TOP, label, inks.change),
            }
        }
    }
}
