//! What the colours mean: a bar for a gradient, and swatches for categories.

use egui::{Align2, Color32, Pos2, Rect, pos2, vec2};
use trace_core::query::{Gradient, Rgb};

use super::{Drawing, short_name, text_width};
use crate::drawing::theme::{self, Colours};

pub const COLOUR_BAR_WIDTH: f32 = 230.0;
pub const SWATCH_LINE_HEIGHT: f32 = 18.0;

/// A bar from left to right, between its lowest and highest value.
pub fn colour_bar(
    drawing: &mut Drawing,
    rect: Rect,
    gradient: &Gradient,
    format: impl Fn(f64) -> String,
    colours: Colours,
) {
    let (low, high) = (format(gradient.low), format(gradient.high));
    let x = rect.left() + text_width(&low) + 6.0..=rect.right() - text_width(&high) - 6.0;
    let bar = Rect::from_x_y_ranges(x, rect.center().y - 5.0..=rect.center().y + 5.0);
    for (share, shade) in shades(gradient) {
        drawing.fill(bar.with_min_x(bar.left() + share * bar.width()), shade);
    }
    drawing.text(bar.left_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, low, colours.text);
    drawing.text(bar.right_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, high, colours.text);
}

/// A bar from bottom to top, with values along its right side.
pub fn upright_colour_bar(
    drawing: &mut Drawing,
    bar: Rect,
    gradient: &Gradient,
    format: impl Fn(f64) -> String,
    colours: Colours,
) {
    for (share, shade) in shades(gradient) {
        drawing.fill(bar.with_max_y(bar.bottom() - share * bar.height()), shade);
    }
    let gaps = (bar.height() / 45.0).clamp(1.0, 4.0) as usize;
    for position in (0..=gaps).map(|place| place as f32 / gaps as f32) {
        let at = pos2(bar.right() + 4.0, bar.bottom() - 5.0 - position * (bar.height() - 10.0));
        drawing.text(at, Align2::LEFT_CENTER, format(gradient.value_at(position.into())), colours.text);
    }
}

/// Each shade with how far along the bar it starts. It is painted from there to the end, which leaves no seams.
fn shades(gradient: &Gradient) -> impl Iterator<Item = (f32, Color32)> {
    let shade = |(place, &colour)| (place as f32 / gradient.colours.len() as f32, theme::colour(colour));
    gradient.colours.iter().enumerate().step_by(4).map(shade)
}

/// Where each of `labels` goes when they flow in lines of `width`, from the top left.
pub fn flow_swatches(labels: impl Iterator<Item = String>, width: f32) -> Vec<(Pos2, String)> {
    let mut at = Pos2::ZERO;
    let place = |label: String| {
        let label = short_name(&label, width - 30.0).unwrap_or_default();
        // Names of calls are rich in capitals, and a browser's font may be wider than ours.
        let room = text_width(&label) * 1.1 + 26.0;
        if at.x > 0.0 && at.x + room > width {
            at = pos2(0.0, at.y + SWATCH_LINE_HEIGHT);
        }
        let placed = (at, label);
        at.x += room;
        placed
    };
    labels.map(place).collect()
}

pub fn swatch(drawing: &mut Drawing, top_left: Pos2, colour: Rgb, label: String, colours: Colours) {
    let square = Rect::from_min_size(top_left + vec2(0.0, 3.0), vec2(12.0, 12.0));
    drawing.fill(square, theme::colour(colour));
    drawing.text(square.right_center() + vec2(5.0, 0.0), Align2::LEFT_CENTER, label, colours.text);
}
