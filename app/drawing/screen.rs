//! Paints a drawing in the window.

use egui::{Color32, FontId, Painter, Pos2, Rect, StrokeKind, TextureOptions, Vec2};

use super::{Drawing, Mark};

/// How far a picture is shifted, in points. Where the border of two cells crosses the centres of pixels, each driver would
/// otherwise round in its own way, and the border could be ragged.
const TIE_BREAK: f32 = 0.0137;

impl Drawing {
    pub fn paint(self, painter: &Painter) {
        for mark in self.marks {
            match mark {
                Mark::Fill(rect, colour) => _ = painter.rect_filled(rect, 0.0, colour),
                Mark::Rounded(rect, radius, colour) => _ = painter.rect_filled(rect, radius, colour),
                Mark::Frame(rect, stroke) => _ = painter.rect_stroke(rect, 0.0, stroke, StrokeKind::Middle),
                Mark::Line(points, stroke) => _ = painter.line(points, stroke),
                Mark::Text { at, anchor, text, size, colour } => {
                    painter.text(at, anchor, text, FontId::proportional(size), colour);
                }
                Mark::Picture(rect, picture) => {
                    let upload =
                        || painter.ctx().load_texture("picture", picture.image.clone(), TextureOptions::NEAREST);
                    let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
                    let whole = whole.translate(Vec2::splat(TIE_BREAK) / rect.size().max(Vec2::splat(1.0)));
                    painter.image(picture.texture.get_or_init(upload).id(), rect, whole, Color32::WHITE);
                }
                Mark::Clipped(rect, inner) => inner.paint(&painter.with_clip_rect(rect)),
            }
        }
    }
}
