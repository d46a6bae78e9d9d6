//! Bookmarks, the measured interval and the pointer's time, drawn over any view that runs in time.

use egui::{Align2, Color32, Rangef, Rect, pos2, vec2};
use trace_core::model::{TimeRange, units};

use super::scene::Scene;
use crate::drawing::axes::TimeAxis;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, shortened, text_width};
use crate::workspace::Bookmark;

const MOST_NAME_WIDTH: f32 = 220.0;

pub fn times(drawing: &mut Drawing, time: TimeAxis, y: Rangef, scene: &Scene, labelled: bool) {
    bookmarks(drawing, time, y, &scene.workspace.notebook.bookmarks, scene.colours, labelled);
    if let Some(range) = scene.measured.filter(|&range| is_in_sight(range, time)) {
        interval(drawing, time, y, range, scene.colours.accent, labelled);
    }
    if let Some((at, _)) = scene.pointer.and_then(|pointer| pointer.at).filter(|(at, _)| time.range.contains(*at)) {
        let x = time.x_of(at);
        drawing.line([pos2(x, y.min), pos2(x, y.max)], 1.0, scene.colours.text.gamma_multiply(0.45));
    }
}

pub fn bookmarks(drawing: &mut Drawing, time: TimeAxis, y: Rangef, all: &[Bookmark], colours: Colours, named: bool) {
    for bookmark in all.iter().filter(|bookmark| is_in_sight(bookmark.range, time)) {
        let name = bookmark.label().filter(|_| named).and_then(|label| shortened(&label, MOST_NAME_WIDTH));
        band(drawing, time, y, bookmark.range, colours.mark, name);
    }
}

fn is_in_sight(range: TimeRange, time: TimeAxis) -> bool {
    range.start <= time.range.end && range.end >= time.range.start
}

/// A tinted band, with its duration on it if `labelled`.
pub fn interval(drawing: &mut Drawing, time: TimeAxis, y: Rangef, range: TimeRange, colour: Color32, labelled: bool) {
    let label = (labelled && range.duration() > 0).then(|| units::duration(range.duration() as f64));
    band(drawing, time, y, range, colour, label);
}

fn band(drawing: &mut Drawing, time: TimeAxis, y: Rangef, range: TimeRange, colour: Color32, label: Option<String>) {
    let band = Rect::from_x_y_ranges(time.span_of(range), y);
    // A band that covers the whole view is not tinted, since that would only change all the colours.
    if range.start > time.range.start || range.end < time.range.end {
        drawing.fill(band, colour.gamma_multiply(0.16));
    }
    drawing.line([band.left_top(), band.left_bottom()], 1.0, colour);
    drawing.line([band.right_top(), band.right_bottom()], 1.0, colour);
    if let Some(text) = label {
        let size = vec2(text_width(&text) + 8.0, 16.0);
        let x = band.center().x.min(time.x.max - size.x / 2.0).max(time.x.min + size.x / 2.0);
        let label = Rect::from_center_size(pos2(x, band.top() + 10.0), size);
        drawing.fill(label, colour);
        drawing.text(label.center(), Align2::CENTER_CENTER, text, theme::text_on(colour));
    }
}
