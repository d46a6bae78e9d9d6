//! What the colours mean: a bar for a gradient, and swatches for categories.

use egui::{Align2, ColorImage, Pos2, Rect, pos2, vec2};
use trace_core::query::{Gradient, Rgb};

use super::{Drawing, Picture, shortened, text_width};
use crate::theme::{self, Colours};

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
    let shades = gradient.colours.iter().step_by(8).map(|&shade| theme::colour(shade));
    let step = bar.width() / shades.len() as f32;
    for (place, shade) in shades.enumerate() {
        drawing.fill(bar.with_min_x(bar.left() + place as f32 * step), shade);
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
    let shades: Vec<_> = gradient.colours.iter().rev().map(|&shade| theme::colour(shade)).collect();
    drawing.picture(bar, &Picture::new(ColorImage::new([1, shades.len()], shades)));
    let gaps = (bar.height() / 45.0).clamp(1.0, 4.0) as usize;
    for position in (0..=gaps).map(|place| place as f32 / gaps as f32) {
        let at = pos2(bar.right() + 4.0, bar.bottom() - 5.0 - position * (bar.height() - 10.0));
        drawing.text(at, Align2::LEFT_CENTER, format(gradient.value_at(position.into())), colours.text);
    }
}

/// Where each of `labels` goes when they flow in lines of `width`, from the top left.
pub fn flow_swatches(labels: impl Iterator<Item = String>, width: f32) -> Vec<(Pos2, String)> {
    let mut at = Pos2::ZERO;
    let place = |label: String| {
        let label = shortened(&label, width - 30.0).unwrap_or_default();
        let room = text_width(&label) + 24.0;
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
