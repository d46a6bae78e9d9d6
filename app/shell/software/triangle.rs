//! Fills one triangle, a line at a time. Colours have their alpha multiplied in, and are blended as they are.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Pos2};

pub struct Texture {
    pub image: Arc<ColorImage>,
    /// Whether a point between texels mixes them.
    pub is_smooth: bool,
}

pub struct Target<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    /// Nothing is painted outside these.
    pub columns: Range<i32>,
    pub lines: Range<i32>,
}

/// Red, green, blue and alpha from 0 to 255, and then the place in the texture, in texels.
type Values = [f32; 6];

/// A pixel is painted if its centre is in the triangle, or on its top or left edge. So triangles that share an edge
/// paint each pixel once.
pub fn fill(target: &mut Target, mut corners: [Vertex; 3], texture: &Texture) {
    corners.sort_unstable_by(|one, other| one.pos.y.total_cmp(&other.pos.y));
    let [top, middle, bottom] = corners.map(|corner| corner.pos);
    let lines = first_centre(top.y).max(target.lines.start)..first_centre(bottom.y).min(target.lines.end);
    let (to_middle, to_bottom) = (middle - top, bottom - top);
    let area = to_middle.x * to_bottom.y - to_bottom.x * to_middle.y;
    if lines.is_empty() || area == 0.0 || !area.is_finite() || texture.image.pixels.is_empty() {
        return;
    }
    let [first, second, third] = corners.map(|corner| values(corner, &texture.image));
    let across: Values =
        from_fn(|it| ((second[it] - first[it]) * to_bottom.y - (third[it] - first[it]) * to_middle.y) / area);
    let down: Values =
        from_fn(|it| ((third[it] - first[it]) * to_middle.x - (second[it] - first[it]) * to_bottom.x) / area);
    let is_one_colour = corners.iter().all(|corner| corner.color == corners[0].color);
    let one_texel = corners.iter().all(|corner| corner.uv == corners[0].uv).then(|| texture.sample(first[4], first[5]));
    let is_upright = across[5] == 0.0 && down[4] == 0.0;
    let is_picture = is_one_colour && corners[0].color == Color32::WHITE && !texture.is_smooth && is_upright;
    let slope = |from: Pos2, to: Pos2| (to.x - from.x) / (to.y - from.y);
    let (long, upper, lower) = (slope(top, bottom), slope(top, middle), slope(middle, bottom));
    for line in lines {
        let y = line as f32 + 0.5;
        let ends = [
            top.x + long * (y - top.y),
            if y < middle.y { top.x + upper * (y - top.y) } else { middle.x + lower * (y - middle.y) },
        ];
        let start = first_centre(ends[0].min(ends[1])).max(target.columns.start);
        let end = first_centre(ends[0].max(ends[1])).min(target.columns.end);
        if start >= end {
            continue;
        }
        let span = &mut target.pixels[line as usize * target.width..][start as usize..end as usize];
        let at_start: Values =
            from_fn(|it| first[it] + across[it] * (start as f32 + 0.5 - top.x) + down[it] * (y - top.y));
        match one_texel {
            Some(texel) if is_one_colour => fill_flat(span, shade(&first, texel)),
            None if is_picture => copy_line(span, &texture.image, at_start[4], across[4], at_start[5]),
            _ => {
                for (pixel, place) in span.iter_mut().zip(0_u16..) {
                    let here: Values = from_fn(|it| at_start[it] + across[it] * f32::from(place));
                    *pixel = over(shade(&here, one_texel.unwrap_or_else(|| texture.sample(here[4], here[5]))), *pixel);
                }
            }
        }
    }
}

/// The first pixel whose centre is at `edge` or beyond. Casts are used since `ceil` is a call on older processors.
fn first_centre(edge: f32) -> i32 {
    let below = (edge - 0.5) as i32;
    below.saturating_add(i32::from((below as f32) < edge - 0.5))
}

fn values(corner: Vertex, image: &ColorImage) -> Values {
    let [red, green, blue, alpha] = corner.color.to_array().map(f32::from);
    [red, green, blue, alpha, corner.uv.x * image.width() as f32, corner.uv.y * image.height() as f32]
}

impl Texture {
    #[inline]
    fn sample(&self, x: f32, y: f32) -> [f32; 4] {
        let [width, height] = self.image.size;
        let texel = |x: usize, y: usize| {
            self.image.pixels[y.min(height - 1) * width + x.min(width - 1)].to_array().map(f32::from)
        };
        let (column, line) = (x as i32 as usize, y as i32 as usize);
        // Letters lie on whole pixels, so most points are the centre of a texel.
        let is_centre = (x - column as f32 - 0.5).abs() < 0.004 && (y - line as f32 - 0.5).abs() < 0.004;
        if is_centre || !self.is_smooth {
            return texel(column, line);
        }
        let (x, y) = ((x - 0.5).max(0.0), (y - 0.5).max(0.0));
        let (column, line) = (x as usize, y as usize);
        let mix = |one: [f32; 4], other: [f32; 4], share: f32| from_fn(|it| one[it] + (other[it] - one[it]) * share);
        let [upper, lower] =
            [line, line + 1].map(|line| mix(texel(column, line), texel(column + 1, line), x - column as f32));
        mix(upper, lower, y - line as f32)
    }
}

/// A colour times a texel, as a pixel whose highest byte is its alpha.
#[inline]
fn shade(colour: &Values, texel: [f32; 4]) -> u32 {
    // Adding 2^23 leaves the rounded number in the low bits.
    let byte = |it: usize| ((colour[it] * texel[it] * (1.0 / 255.0)).clamp(0.0, 255.0) + 8_388_608.0).to_bits() & 0xff;
    byte(2) | byte(1) << 8 | byte(0) << 16 | byte(3) << 24
}

/// Its highest byte is 0.
#[inline]
fn over(colour: u32, below: u32) -> u32 {
    let kept = 255 - (colour >> 24);
    // Two channels at a time, each divided by 255 and rounded.
    let scaled = |pair: u32| {
        let product = (pair & 0x00ff_00ff) * kept + 0x0080_0080;
        (product + (product >> 8 & 0x00ff_00ff)) >> 8 & 0x00ff_00ff
    };
    let [new, old] = [colour & 0x00ff_ffff, scaled(below) | scaled(below >> 8) << 8].map(u32::to_le_bytes);
    u32::from_le_bytes(from_fn(|it| new[it].saturating_add(old[it])))
}

fn fill_flat(span: &mut [u32], colour: u32) {
    match colour {
        0 => {}
        0xff00_0000.. => span.fill(colour & 0x00ff_ffff),
        _ => span.iter_mut().for_each(|pixel| *pixel = over(colour, *pixel)),
    }
}

/// Stretches a line of a picture, from the texel at `x` and `y`, by `step` texels for each pixel.
fn copy_line(span: &mut [u32], image: &ColorImage, x: f32, step: f32, y: f32) {
    const ONE: f64 = (1_u64 << 32) as f64;
    let texels = &image.pixels[(y as usize).min(image.height() - 1) * image.width()..][..image.width()];
    let (mut x, step) = ((f64::from(x) * ONE) as i64, (f64::from(step) * ONE) as i64);
    for pixel in span {
        let [red, green, blue, alpha] = texels[((x >> 32).max(0) as usize).min(texels.len() - 1)].to_array();
        match alpha {
            u8::MAX => *pixel = u32::from_le_bytes([blue, green, red, 0]),
            0 => {}
            _ => *pixel = over(u32::from_le_bytes([blue, green, red, alpha]), *pixel),
        }
        x = x.saturating_add(step);
    }
}
