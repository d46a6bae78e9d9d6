//! A view is laid out once, as a list of marks, which the window and the image files all paint.

pub mod axes;
pub mod chart;
mod file;
pub mod html;
pub mod keys;
pub mod page;
pub mod palette;
mod patches;
pub mod rows;
mod screen;
pub mod theme;

use std::sync::{Arc, OnceLock};

use egui::{Align2, Color32, ColorImage, Pos2, Rect, Stroke, TextureHandle};
use trace_core::model::units;

/// The size of text on views, in points.
pub const TEXT_SIZE: f32 = 11.5;

/// A generous guess at a letter's width, since files are laid out without a font at hand.
pub const LETTER_WIDTH: f32 = TEXT_SIZE * 0.56;

const STRIPE_PX: usize = 2;
const STRIPE_PERIOD_PX: usize = 7;

/// Pixels that reach the GPU as one texture, when they are first painted.
pub struct Picture {
    image: Arc<ColorImage>,
    /// For a striped picture, the image before the stripes were cut. An SVG fills its shapes with a striped pattern.
    unstriped: Option<ColorImage>,
    texture: OnceLock<TextureHandle>,
}

impl Picture {
    pub fn new(image: ColorImage) -> Arc<Self> {
        Arc::new(Self { image: Arc::new(image), unstriped: None, texture: OnceLock::new() })
    }

    /// Diagonal stripes of a black, translucent image, with nothing between them.
    pub fn striped(whole: ColorImage) -> Arc<Self> {
        let width = whole.width();
        let pixel = |(place, &pixel): (usize, &Color32)| {
            if (place % width + place / width) % STRIPE_PERIOD_PX < STRIPE_PX { pixel } else { Color32::TRANSPARENT }
        };
        let image = Arc::new(ColorImage::new(whole.size, whole.pixels.iter().enumerate().map(pixel).collect()));
        Arc::new(Self { image, unstriped: Some(whole), texture: OnceLock::new() })
    }
}

enum Mark {
    Fill(Rect, Color32),
    Rounded(Rect, f32, Color32),
    Frame(Rect, Stroke),
    Line(Vec<Pos2>, Stroke),
    Text { at: Pos2, anchor: Align2, text: String, size: f32, colour: Color32 },
    Picture(Rect, Arc<Picture>),
    Clipped(Rect, Drawing),
}

#[derive(Default)]
pub struct Drawing {
    marks: Vec<Mark>,
}

impl Drawing {
    pub fn fill(&mut self, rect: Rect, colour: Color32) {
        self.marks.push(Mark::Fill(rect, colour));
    }

    pub fn rounded(&mut self, rect: Rect, radius: f32, colour: Color32) {
        self.marks.push(Mark::Rounded(rect, radius, colour));
    }

    pub fn frame(&mut self, rect: Rect, width: f32, colour: Color32) {
        self.marks.push(Mark::Frame(rect, Stroke::new(width, colour)));
    }

    pub fn line(&mut self, points: impl Into<Vec<Pos2>>, width: f32, colour: Color32) {
        self.marks.push(Mark::Line(points.into(), Stroke::new(width, colour)));
    }

    pub fn text(&mut self, at: Pos2, anchor: Align2, text: impl Into<String>, colour: Color32) {
        self.sized_text(at, anchor, text, TEXT_SIZE, colour);
    }

    pub fn sized_text(&mut self, at: Pos2, anchor: Align2, text: impl Into<String>, size: f32, colour: Color32) {
        self.marks.push(Mark::Text { at, anchor, text: text.into(), size, colour });
    }

    pub fn picture(&mut self, rect: Rect, picture: &Arc<Picture>) {
        self.marks.push(Mark::Picture(rect, Arc::clone(picture)));
    }

    /// Adds what `draw` draws, cut to `rect`.
    pub fn clipped(&mut self, rect: Rect, draw: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        draw(&mut inner);
        self.marks.push(Mark::Clipped(rect, inner));
    }
}

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * LETTER_WIDTH
}

/// Like [`shortened`], for a name, which keeps both its ends.
pub fn short_name(name: &str, width: f32) -> Option<String> {
    let room = (width / LETTER_WIDTH) as usize;
    if name.chars().count() <= room {
        return Some(name.to_owned());
    }
    // The ellipsis is as wide as two letters.
    (room > 4).then(|| units::without_middle(name, room - 1))
}

/// As much of `text` as fits in `width`, or nothing if that would be under three letters.
pub fn shortened(text: &str, width: f32) -> Option<String> {
    let room = (width / LETTER_WIDTH) as usize;
    if text.chars().count() <= room {
        return Some(text.to_owned());
    }
    (room > 3).then(|| text.chars().take(room - 1).chain(['…']).collect())
}
