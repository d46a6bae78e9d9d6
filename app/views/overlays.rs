//! Marks, the measured interval and the pointer's time, drawn over any view that runs in time.

use egui::{Align2, Color32, Rangef, Rect, pos2, vec2};
use trace_core::model::TimeRange;

use super::Scene;
use crate::drawing::axes::TimeAxis;
use crate::drawing::{Drawing, text_width};
use crate::{theme, units};

pub fn times(drawing: &mut Drawing, time: TimeAxis, y: Rangef, scene: &Scene, labelled: bool) {
    let marks = scene.workspace.marks.iter().map(|&mark| (mark, scene.colours.mark));
    for (range, colour) in marks.chain(scene.measured.map(|range| (range, scene.colours.accent))) {
        if range.start <= time.range.end && range.end >= time.range.start {
            interval(drawing, time, y, range, colour, labelled);
        }
    }
    if let Some((at, _)) = scene.pointer.and_then(|pointer| pointer.at).filter(|(at, _)| time.range.contains(*at)) {
        let x = time.x_of(at);
        drawing.line([pos2(x, y.min), pos2(x, y.max)], 1.0, scene.colours.text.gamma_multiply(0.45));
    }
}

/// A tinted band, with its duration on it if `labelled`.
pub fn interval(drawing: &mut Drawing, time: TimeAxis, y: Rangef, range: TimeRange, colour: Color32, labelled: bool) {
    let band = Rect::from_x_y_ranges(time.span_of(range), y);
    drawing.fill(band, colour.gamma_multiply(0.16));
    drawing.line([band.left_top(), band.left_bottom()], 1.0, colour);
    drawing.line([band.right_top(), band.right_bottom()], 1.0, colour);
    if labelled && range.duration() > 0 {
        let text = units::duration(range.duration() as f64);
        let label = Rect::from_center_size(band.center_top() + vec2(0.0, 10.0), vec2(text_width(&text) + 8.0, 16.0));
        drawing.fill(label, colour);
        drawing.text(label.center(), Align2::CENTER_CENTER, text, theme::text_on(colour));
    }
}
