//! Layers of colour, each as tall as its share, in a strip of columns that one vector holds.

use std::array::from_fn;

pub const STRIP: usize = 8;

/// Red, green and blue for each column.
type Colours = [[f32; STRIP]; 3];

struct Layer {
    colours: Colours,
    /// In pixels from the bottom.
    tops: [f32; STRIP],
}

pub struct Stack {
    height: f32,
    layers: Vec<Layer>,
    is_mixed: bool,
    /// So many layers lie below the line that was last asked for, in every column.
    passed: usize,
}

impl Stack {
    pub fn new(height: usize) -> Self {
        Self { height: height as f32, layers: Vec::new(), is_mixed: false, passed: 0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.layers.clear();
        (self.is_mixed, self.passed) = (false, 0);
    }

    /// Puts a layer on top.
    #[inline(always)]
    pub fn add(&mut self, colours: Colours, shares: [f32; STRIP]) {
        if any(&shares, |share| share > 0.0) {
            let bottoms = self.layers.last().map_or([0.0; STRIP], |below| below.tops);
            self.layers.push(Layer { colours, tops: from_fn(|place| bottoms[place] + shares[place] * self.height) });
            self.is_mixed |= is_partial(&shares);
        }
    }

    /// Whether any column has more than one colour, counting the background.
    pub fn is_mixed(&self) -> bool {
        self.is_mixed
    }

    /// The colours of the line that is `height` from the bottom; ask for the lowest first. A pixel on the border of
    /// two layers mixes them, so that even a thin layer tints it.
    #[inline(always)]
    pub fn mix_at(&mut self, height: usize) -> Colours {
        let bottom = height as f32;
        while self.layers.get(self.passed).is_some_and(|layer| !any(&layer.tops, |top| top > bottom)) {
            self.passed += 1;
        }
        let (mut mix, mut covered) = ([[0.0; STRIP]; 3], [0.0; STRIP]);
        for layer in &self.layers[self.passed..] {
            let reach: [f32; STRIP] = from_fn(|place| (layer.tops[place] - bottom).clamp(0.0, 1.0));
            for (mix, colours) in mix.iter_mut().zip(&layer.colours) {
                *mix = from_fn(|place| mix[place] + colours[place] * (reach[place] - covered[place]));
            }
            covered = reach;
            if !any(&covered, |part| part < 1.0) {
                break;
            }
        }
        mix
    }
}

/// Whether a layer fills some column in part.
#[inline(always)]
pub fn is_partial(shares: &[f32; STRIP]) -> bool {
    any(shares, |share| (share > 0.0) & (share < 0.999))
}

/// Up to a strip of numbers, filled up with zeros.
#[inline(always)]
pub fn strip(numbers: &[f64]) -> [f64; STRIP] {
    numbers.try_into().unwrap_or_else(|_| from_fn(|place| numbers.get(place).copied().unwrap_or(0.0)))
}

/// Without a branch, unlike [`Iterator::any`].
#[inline(always)]
fn any(numbers: &[f32; STRIP], holds: impl Fn(f32) -> bool) -> bool {
    numbers.iter().fold(false, |found, &number| found | holds(number))
}

#[test]
fn each_pixel_mixes_the_layers_by_how_much_of_it_they_cover() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (height, layers) = (random.usize(1..40), random.usize(1..9));
        let mut share = |_| if random.bool() { 0.0 } else { random.f32() / layers as f32 * 1.5 };
        let shares: Vec<[f32; STRIP]> = (0..layers).map(|_| from_fn(&mut share)).collect();
        let colour = |layer: usize, channel: usize| (layer * 25 + channel * 7) as f32;
        let mut stack = Stack::new(height);
        for (layer, &shares) in shares.iter().enumerate() {
            stack.add(from_fn(|channel| [colour(layer, channel); STRIP]), shares);
        }
        for line in 0..height {
            for (channel, mix) in stack.mix_at(line).into_iter().enumerate() {
                for (place, mix) in mix.into_iter().enumerate() {
                    let (mut expected, mut bottom) = (0.0, 0.0_f32);
                    for (layer, shares) in shares.iter().enumerate() {
                        let top = bottom + shares[place] * height as f32;
                        let overlap = top.min(line as f32 + 1.0) - bottom.max(line as f32);
                        (expected, bottom) = (expected + overlap.max(0.0) * colour(layer, channel), top);
                    }
                    assert!((mix - expected).abs() < 0.01, "{mix} and {expected}");
                }
            }
        }
    }
}
