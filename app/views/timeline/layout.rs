//! Where a timeline's times and lanes are, and how its picture, arrows and flags are drawn there.

use std::sync::Arc;

use egui::{Align2, Color32, Rect, pos2, vec2};
use trace_core::model::{Lanes, Level, Outline, TimeRange, units};
use trace_core::query::{Arrows, Bar, Category, Colouring, Flag, FlagsQuery, Gradient, PixelRule, TimelineQuery};
use trace_core::signal::Signal;

use crate::drawing::axes::{GUTTER_WIDTH, LaneAxis, TimeAxis};
use crate::drawing::rows::RowLayout;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, Picture, TEXT_SIZE, short_name, text_width};
use crate::views::common::amounts::amount;
use crate::views::common::legend::Painted;

/// There is an arrow for at most every so many square points of the plot.
const AREA_PER_ARROW: f32 = 700.0;

pub fn most_arrows(plot: Rect) -> usize {
    (plot.area() / AREA_PER_ARROW).clamp(100.0, 2_000.0) as usize
}

/// What a pixel of the picture shows.
pub fn rule_text(query: &TimelineQuery, rule: PixelRule) -> &'static str {
    match (&query.colouring, rule) {
        _ if query.highlight.is_some() => "highlight shows however brief",
        (Colouring::Gradient(_) | Colouring::Heights(_), _) => "pixel: mean over time",
        (_, PixelRule::Stacked) => "pixel: stacked by share of time",
        (_, _) => "pixel: blended by share of time",
    }
}

pub fn arrows_text(arrows: &Arrows) -> String {
    match arrows.shown.len() as u64 {
        shown if shown < arrows.total => {
            format!("{} of {}", units::count(shown), units::counted(arrows.total, "message"))
        }
        shown => units::counted(shown, "message"),
    }
}

/// Where a timeline goes, and what it has to draw with.
pub struct Layout<'a> {
    pub outline: &'a Outline,
    pub rows: &'a RowLayout,
    pub time: TimeAxis,
    pub lanes: LaneAxis,
    pub colours: Colours,
}

impl Layout<'_> {
    pub fn plot(&self) -> Rect {
        Rect::from_x_y_ranges(self.time.x, self.lanes.y)
    }

    pub fn lanes_in_sight(&self) -> Lanes {
        self.rows.lanes.slice(self.lanes.visible.clone())
    }

    pub fn draw_names(&self, drawing: &mut Drawing) {
        if self.rows.has_depths() {
            return self.draw_names_by_process(drawing);
        }
        self.lanes.draw_names(drawing, self.time.x.min, |lane| self.rows.name(self.outline, lane), self.colours);
    }

    /// Each process is named under a line, and its other threads where there is room, without its name.
    fn draw_names_by_process(&self, drawing: &mut Drawing) {
        let (outline, right, mut lowest) = (self.outline, self.time.x.min, f32::MIN);
        let threads = self.lanes.visible.clone().filter_map(|lane| Some((lane, self.rows.thread_of(lane)?)));
        let mut threads =
            Vec::from_iter(threads.map(|(lane, it)| (lane, it, outline.hierarchy.parent(Level::Thread, it))));
        threads.dedup_by_key(|it| it.1);
        for own in threads.chunk_by(|one, next| one.2 == next.2) {
            let (top, prefix) =
                (self.lanes.span_of(own[0].0..own[0].0 + 1).min, outline.row_name(Level::Task, own[0].2) + ", ");
            for &(lane, ..) in own.iter().take(if self.lanes.lane_height() >= TEXT_SIZE { usize::MAX } else { 1 }) {
                let (y, name) = (self.lanes.centre_of(lane).max(top + TEXT_SIZE / 2.0), self.rows.name(outline, lane));
                if y - lowest >= TEXT_SIZE - 1.5 {
                    let (name, colour) = match name.strip_prefix(&prefix).filter(|_| lane != own[0].0) {
                        Some(rest) => (rest, self.colours.weak_text),
                        None => (&*name, self.colours.text),
                    };
                    drawing.text(
                        pos2(right - 6.0, y),
                        Align2::RIGHT_CENTER,
                        short_name(name, GUTTER_WIDTH).unwrap_or_default(),
                        colour,
                    );
                    (lane == own[0].0).then(|| {
                        drawing.line([pos2(right - GUTTER_WIDTH, top), pos2(right, top)], 1.0, self.colours.line)
                    });
                    lowest = y;
                }
            }
        }
    }

    /// Gives each lane of heights its values, where there is room for them beside its name.
    pub fn draw_value_axes(&self, drawing: &mut Drawing, signal: &Signal, gradient: &Gradient) {
        let positions: &[f32] = match self.lanes.lane_height() / TEXT_SIZE {
            9.0.. => &[0.0, 0.25, 0.75, 1.0],
            3.2.. => &[0.0, 1.0],
            _ => return,
        };
        for y in self.lanes.visible.clone().map(|lane| self.lanes.span_of(lane..lane + 1)) {
            for &position in positions {
                let at = pos2(self.time.x.min, egui::lerp(y.max - 1.5..=y.min + 0.5, position));
                drawing.line([at - vec2(4.0, 0.0), at], 1.0, self.colours.weak_text);
                let (at, text) = (
                    pos2(at.x - 6.0, y.shrink(TEXT_SIZE / 2.0).clamp(at.y)),
                    amount(signal, gradient.value_at(position.into())),
                );
                drawing.sized_text(at, Align2::RIGHT_CENTER, text, TEXT_SIZE - 1.5, self.colours.weak_text);
            }
        }
    }

    /// Where a thread's or a depth's `range` lies, if it is in sight.
    pub fn area(&self, row: u32, range: TimeRange) -> Option<Rect> {
        let lane = self.rows.lane_of(row).filter(|lane| self.lanes.visible.contains(lane))?;
        let in_sight = range.start <= self.time.range.end && range.end >= self.time.range.start;
        in_sight.then(|| Rect::from_x_y_ranges(self.time.span_of(range), self.lanes.span_of(lane..lane + 1)))
    }

    /// Where the times and lanes of a picture are now.
    pub fn place_of(&self, query: &TimelineQuery) -> Rect {
        let x = self.time.x_of(query.range.start)..=self.time.x_of(query.range.end);
        Rect::from_x_y_ranges(x, self.lanes.span_of(query.lanes.shown()))
    }

    /// Puts the picture where its own times and lanes are now, so an older one stretches until the new one comes.
    pub fn draw_picture(
        &self,
        drawing: &mut Drawing,
        query: &TimelineQuery,
        painted: &Painted,
        categories: &[Category],
        hatching: Option<(Rect, Arc<Picture>)>,
    ) {
        let shown = query.lanes.shown();
        drawing.clipped(self.plot(), |drawing| {
            drawing.picture(self.place_of(query), &painted.picture);
            hatching.iter().for_each(|(place, stripes)| drawing.picture(*place, stripes));
            for bar in &painted.bars {
                self.draw_bar_name(drawing, bar, shown.start + bar.lane as usize, query, categories);
            }
        });
    }

    fn draw_bar_name(
        &self,
        drawing: &mut Drawing,
        bar: &Bar,
        lane: usize,
        query: &TimelineQuery,
        categories: &[Category],
    ) {
        let x = self.time.span_of(bar.range);
        let is_dimmed = query
            .highlight
            .as_ref()
            .is_some_and(|lit| lit.signal != query.signal || lit.value != bar.value || lit.rows.is_some());
        let named = match &query.colouring {
            _ if bar.value == 0.0 || is_dimmed => None,
            Colouring::Gradient(gradient) => {
                let text = amount(&query.signal, bar.value);
                (text_width(&text) <= x.span()).then(|| (text, gradient.colour(bar.value)))
            }
            Colouring::Categories(colours) => bar.category.map(usize::from).and_then(|category| {
                let name = &categories.get(category)?.name;
                let name = if text_width(name) <= x.span() { name } else { name.trim_start_matches("MPI_") };
                // The ellipsis is twice as wide as a letter.
                let room = if text_width(name) <= x.span() { x.span() } else { x.span() - text_width("…") };
                Some((short_name(name, room + 0.01)?, *colours.get(category)?))
            }),
            _ => None,
        };
        if let Some((text, colour)) = named {
            let (at, size) =
                (pos2(x.center(), self.lanes.centre_of(lane) - 0.5), TEXT_SIZE.min(self.lanes.lane_height() - 1.5));
            drawing.sized_text(at, Align2::CENTER_CENTER, text, size, theme::text_on(theme::colour(colour)));
        }
    }

    pub fn draw_flags(&self, drawing: &mut Drawing, query: &FlagsQuery, flags: &[Flag]) {
        let height = (self.lanes.lane_height() * 0.6).min(9.0);
        drawing.clipped(self.plot(), |drawing| {
            for flag in flags {
                let lane = query.lanes.shown().start + flag.lane as usize;
                let top = pos2(self.time.x_of(flag.time).round(), self.lanes.span_of(lane..lane + 1).min);
                drawing.fill(Rect::from_min_size(top, vec2(1.0, height)), self.colours.text);
                drawing.fill(Rect::from_min_size(top, vec2(4.0, height / 3.0)), self.colours.text);
            }
        });
    }

    /// The more arrows there are, the fainter, so that they never hide the timeline.
    pub fn draw_arrows(&self, drawing: &mut Drawing, arrows: &Arrows) {
        let crowding = arrows.shown.len() as f32 / most_arrows(self.plot()) as f32;
        let colour = self.colours.text.gamma_multiply((0.85 - crowding).max(0.4));
        drawing.clipped(self.plot(), |drawing| {
            for arrow in &arrows.shown {
                let ends = [
                    (arrow.message.logical_send, arrow.from_lane as usize),
                    (arrow.message.arrival(), arrow.to_lane as usize),
                ];
                self.draw_arrow(drawing, ends, 1.0, colour);
            }
        });
    }

    /// From one time and lane to another.
    pub fn draw_arrow(&self, drawing: &mut Drawing, ends: [(i64, usize); 2], width: f32, colour: Color32) {
        // Deep in a zoom an end can be too far off for an f32, so the line is cut while it is still exact.
        let [(x0, y0), (x1, y1)] =
            ends.map(|(time, lane)| (self.time.exact_x_of(time), f64::from(self.lanes.centre_of(lane))));
        let near = self.time.x.expand(20.0);
        let cut = |x: f64, y: f64| {
            let inside = x.clamp(near.min.into(), near.max.into());
            pos2(
                inside as f32,
                if inside == x || x0 == x1 { y } else { y0 + (y1 - y0) * (inside - x0) / (x1 - x0) } as f32,
            )
        };
        let (from, to) = (cut(x0, y0), cut(x1, y1));
        drawing.line([from, to], width, colour);
        if from.distance(to) > 8.0 {
            let back = (from - to).normalized() * (4.0 + width);
            let side = vec2(-back.y, back.x) * 0.45;
            drawing.line([to + back + side, to, to + back - side], width, colour);
        }
    }
}
