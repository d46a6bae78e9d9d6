//! What the wait analysis adds to any timeline of threads: hatching, the critical path, flushes, and the trail.

use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, Rect, pos2, vec2};
use rustc_hash::{FxBuildHasher, FxHashSet};
use trace_core::model::TimeRange;
use trace_core::query::{Colouring, CriticalPathQuery, FlushesQuery, Query, Timeline, TimelineQuery};
use trace_core::signal::{ComposeFunction, Signal};

use super::layout::Layout;
use crate::drawing::{Drawing, Picture, text_width, theme};
use crate::workspace::Trail;

/// Stripes over the waits. They are cut from a picture that is white where a thread waits, and black elsewhere.
pub struct Hatching(pub Arc<Picture>);

impl From<Timeline> for Hatching {
    fn from(timeline: Timeline) -> Self {
        let shades = timeline.pixels.iter().map(|&pixel| Color32::from_black_alpha(pixel as u8 / 3));
        Self(Picture::striped(ColorImage::new(timeline.size.map(|side| side as usize), shades.collect())))
    }
}

pub fn hatching_query(layout: &Layout, size: [u32; 2]) -> TimelineQuery {
    let (waits, lanes) = (Signal::waits().composed(ComposeFunction::Sign), layout.lanes_in_sight());
    let mut query =
        TimelineQuery::new(waits, layout.time.range, lanes, size, Colouring::Categories(vec![[0; 3], [255; 3]]));
    query.background = [0; 3];
    query
}

pub fn draw_flushes(drawing: &mut Drawing, layout: &Layout, flushes: &<FlushesQuery as Query>::Answer) {
    let width_for_text = text_width("flush") + 4.0;
    let mut marked = FxHashSet::with_capacity_and_hasher(flushes.len(), FxBuildHasher);
    for rect in flushes.iter().filter_map(|flush| layout.area(flush.thread, flush.range)) {
        // Threads flush together, so among many rows most marks would fall on another.
        if !marked.insert([rect.left(), rect.right(), rect.top()].map(|edge| edge as i32)) {
            continue;
        }
        let rect = rect.expand2(vec2(0.5, 0.0));
        drawing.fill(rect.with_max_y(rect.top() + (rect.height() / 4.0).clamp(1.0, 5.0)), layout.colours.mark);
        if rect.width() > width_for_text && rect.height() > 14.0 {
            drawing.fill(rect, layout.colours.mark);
            drawing.text(rect.center(), Align2::CENTER_CENTER, "flush", theme::text_on(layout.colours.mark));
        }
    }
}

pub fn draw_critical_path(drawing: &mut Drawing, layout: &Layout, path: &<CriticalPathQuery as Query>::Answer) {
    let corners = path.iter().map(|segment| {
        let y = layout.lanes.centre_of(layout.rows.lane_of(segment.thread)?);
        let x = layout.time.span_of(segment.range);
        Some([pos2(x.min, y), pos2(layout.time.x.expand(4.0).clamp(layout.time.x_of(segment.range.end)), y)])
    });
    let corners: Vec<_> = corners.collect();
    // Sharp corners would make spikes, so each stretch and each jump is a line of its own.
    let jumps = corners.array_windows().filter_map(|[one, next]| Some([(*one)?[1], (*next)?[0]]));
    jumps.for_each(|jump| drawing.line(jump, 1.0, layout.colours.text));
    for (width, colour) in [(5.0, layout.colours.canvas), (3.0, layout.colours.text)] {
        corners.iter().flatten().for_each(|&stretch| drawing.line(stretch, width, colour));
    }
}

/// The waits that have been followed so far, each with an arrow from its cause. The current step is framed.
pub fn draw_trail(drawing: &mut Drawing, layout: &Layout, trail: &Trail) {
    let accent = layout.colours.accent;
    let frame = |drawing: &mut Drawing, thread: u32, range: TimeRange, width: f32| {
        for rect in layout.area(thread, range).map(|rect: Rect| rect.shrink2(vec2(0.0, 1.0))).into_iter() {
            drawing.frame(rect, width + 2.0, layout.colours.canvas);
            drawing.frame(rect, width, accent);
        }
    };
    for wait in trail.chain.iter().take(trail.step + 1) {
        frame(drawing, wait.thread, wait.range, 1.0);
        let from = wait.cause.as_ref().and_then(|it| Some((it.interval.end, layout.rows.lane_of(it.thread)?)));
        if let Some((from, to)) = from.zip(layout.rows.lane_of(wait.thread)) {
            layout.draw_arrow(drawing, [from, (wait.range.end, to)], 2.0, layout.colours.text);
        }
    }
    let (thread, range) = trail.focus();
    frame(drawing, thread, range, 3.0);
}
