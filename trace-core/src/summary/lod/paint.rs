//! From a band's sums to its pixels. The caller chooses every colour.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::canvas::Canvas;
use super::indexed::{NONZERO_TIME, VALUE_TIMES_TIME};
use super::stack::{STRIP, Stack, is_partial, strip};
use crate::platform::simd::widest;

/// Red, green and blue.
pub type Rgb = [u8; 3];

pub(super) type Pixel = [u8; 4];

/// How much of its colour a pixel keeps while something else is highlighted.
const DIMMED: f32 = 0.18;

/// How values become colours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Colouring {
    /// A colour for each of the signal's categories, in their order.
    Categories(Vec<Rgb>),
    /// The mean of the values other than 0, weighted by time. Zero is not painted.
    Gradient(Gradient),
    /// Like a gradient, and in lanes that are tall enough, filled from the bottom as far as the value reaches.
    Heights(Gradient),
}

/// Colours for the values from `low` to `high`. Values beyond take the colour of the nearer end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gradient {
    pub colours: Vec<Rgb>,
    pub low: f64,
    pub high: f64,
    /// Takes effect only while `low` is positive.
    pub logarithmic: bool,
}

impl Gradient {
    /// Where a value lies on the scale, from 0 to 1.
    pub fn position(&self, value: f64) -> f64 {
        let position = if self.is_logarithmic() {
            (value.max(self.low) / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        };
        if position.is_finite() { position.clamp(0.0, 1.0) } else { 0.5 }
    }

    /// Undoes [`Self::position`].
    pub fn value_at(&self, position: f64) -> f64 {
        if self.is_logarithmic() {
            self.low * (self.high / self.low).powf(position)
        } else {
            self.low + (self.high - self.low) * position
        }
    }

    pub fn colour(&self, value: f64) -> Rgb {
        let place = (self.position(value) * self.colours.len().saturating_sub(1) as f64 + 0.5) as usize;
        self.colours.get(place).copied().unwrap_or_default()
    }

    fn is_logarithmic(&self) -> bool {
        self.logarithmic && self.low > 0.0
    }
}

/// Paints bands of one picture.
pub(super) struct Painter<'a> {
    colouring: &'a Colouring,
    background: [f32; 3],
    /// For each column, the share of it that one nanosecond of one row is.
    share_per_ns: &'a [f64],
    /// For each channel and column, how far the blend is from the background.
    blend: [Vec<f32>; 3],
}

impl<'a> Painter<'a> {
    pub fn new(colouring: &'a Colouring, background: Rgb, share_per_ns: &'a [f64]) -> Self {
        let blend = from_fn(|_| vec![0.0; share_per_ns.len()]);
        Self { colouring, background: background.map(f32::from), share_per_ns, blend }
    }

    /// Paints one line in which each column mixes its colours by their share of the time of `rows` rows.
    pub fn blend(&mut self, canvas: &Canvas, rows: usize, line: &mut [Pixel]) {
        widest(
            #[inline(always)]
            || self.blend_columns(canvas, rows, line),
        );
    }

    #[inline(always)]
    fn blend_columns(&mut self, canvas: &Canvas, rows: usize, line: &mut [Pixel]) {
        let per_row = 1.0 / rows as f64;
        match self.colouring {
            Colouring::Categories(colours) => {
                self.blend.iter_mut().for_each(|channel| channel.fill(0.0));
                for (category, times) in canvas.planes() {
                    let colour = self.against_background(colours.get(category).copied().unwrap_or_default());
                    let [red, green, blue] = &mut self.blend;
                    let shares =
                        times.iter().zip(self.share_per_ns).map(|(time, per_ns)| (time * per_ns * per_row) as f32);
                    for (((share, red), green), blue) in shares.zip(red).zip(green).zip(blue) {
                        *red += share * colour[0];
                        *green += share * colour[1];
                        *blue += share * colour[2];
                    }
                }
                let [red, green, blue] = &self.blend;
                for (((pixel, &red), &green), &blue) in line.iter_mut().zip(red).zip(green).zip(blue) {
                    *pixel = self.pixel([red, green, blue]);
                }
            }
            Colouring::Gradient(gradient) | Colouring::Heights(gradient) => {
                let mut last = (f64::NAN, [0.0; 3]);
                for (column, pixel) in line.iter_mut().enumerate() {
                    let Some((mean, time)) = mean_and_time(canvas, column) else { continue };
                    // Neighbours mostly lie in one step, and a logarithm costs more than all the rest.
                    if mean != last.0 {
                        last = (mean, self.against_background(gradient.colour(mean)));
                    }
                    let share = (time * self.share_per_ns[column] * per_row) as f32;
                    *pixel = self.pixel(last.1.map(|channel| channel * share));
                }
            }
        }
    }

    /// Paints over `lines`, which are each [blended](Self::blend), so that each column stacks its colours from the bottom,
    /// as tall as their share.
    pub fn stack(&mut self, canvas: &Canvas, rows: usize, lines: &mut [Pixel]) {
        widest(
            #[inline(always)]
            || self.stack_strips(canvas, rows, lines),
        );
    }

    #[inline(always)]
    fn stack_strips(&self, canvas: &Canvas, rows: usize, lines: &mut [Pixel]) {
        let (width, per_row) = (self.share_per_ns.len(), 1.0 / rows as f64);
        let planes: Vec<(usize, &[f64])> = canvas.planes().collect();
        let mut stack = Stack::new(lines.len() / width);
        for start in (0..width).step_by(STRIP) {
            let columns = start..width.min(start + STRIP);
            let per_ns = strip(&self.share_per_ns[columns.clone()]);
            let shares = |times: [f64; STRIP]| from_fn(|place| (times[place] * per_ns[place] * per_row) as f32);
            stack.clear();
            match self.colouring {
                Colouring::Categories(colours) => {
                    for (category, times) in &planes {
                        let colour = self.against_background(colours.get(*category).copied().unwrap_or_default());
                        stack.add(colour.map(|channel| [channel; STRIP]), shares(strip(&times[columns.clone()])));
                    }
                }
                Colouring::Gradient(gradient) | Colouring::Heights(gradient) => {
                    let Some(times) = canvas.plane(NONZERO_TIME.into()) else { return };
                    let mut shares = shares(strip(&times[columns.clone()]));
                    let has_heights = matches!(self.colouring, Colouring::Heights(_));
                    if !has_heights && !is_partial(&shares) {
                        continue;
                    }
                    let mut colours = [[0.0; STRIP]; 3];
                    for (place, column) in columns.clone().enumerate() {
                        let Some((mean, _)) = mean_and_time(canvas, column) else { continue };
                        [colours[0][place], colours[1][place], colours[2][place]] =
                            self.against_background(gradient.colour(mean));
                        // The lowest value still gets a sliver, to tell it from none.
                        shares[place] *= if has_heights { 0.06 + 0.94 * gradient.position(mean) as f32 } else { 1.0 };
                    }
                    stack.add(colours, shares);
                }
            }
            if stack.is_mixed() {
                for (height, line) in lines.chunks_exact_mut(width).rev().enumerate() {
                    let [red, green, blue] = stack.mix_at(height);
                    let pixels: [Pixel; STRIP] = from_fn(|place| self.pixel([red[place], green[place], blue[place]]));
                    match line[start..].first_chunk_mut() {
                        Some(whole) => *whole = pixels,
                        None => line[start..].copy_from_slice(&pixels[..columns.len()]),
                    }
                }
            }
        }
    }

    /// Dims every column that is not `lit`. Lit ones become `solid`, if that is given.
    pub fn highlight(&self, lit: &[bool], solid: Option<Rgb>, lines: &mut [Pixel]) {
        for line in lines.chunks_exact_mut(lit.len()) {
            for (pixel, &lit) in line.iter_mut().zip(lit) {
                if !lit {
                    *pixel = self.pixel(self.against_background([pixel[0], pixel[1], pixel[2]]).map(|it| it * DIMMED));
                } else if let Some([red, green, blue]) = solid {
                    *pixel = [red, green, blue, u8::MAX];
                }
            }
        }
    }

    #[inline]
    fn against_background(&self, colour: Rgb) -> [f32; 3] {
        from_fn(|channel| f32::from(colour[channel]) - self.background[channel])
    }

    #[inline]
    fn pixel(&self, against_background: [f32; 3]) -> Pixel {
        // Adding 2^23 leaves the rounded number in the low bits. Unlike `as u8`, this compiles to vector code.
        let byte =
            |channel: usize| (against_background[channel] + self.background[channel] + 8_388_608.0).to_bits() & 0xff;
        (byte(0) | byte(1) << 8 | byte(2) << 16 | 0xff << 24).to_le_bytes()
    }
}

#[inline]
fn mean_and_time(canvas: &Canvas, column: usize) -> Option<(f64, f64)> {
    let time = canvas.plane(NONZERO_TIME.into())?[column];
    (time > 0.0).then_some((canvas.plane(VALUE_TIMES_TIME.into())?[column] / time, time))
}
