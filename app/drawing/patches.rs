//! Turns pixels into rectangles of one colour, so that an SVG holds no bitmap.

use std::collections::HashMap;
use std::fmt::Write;

use egui::{Color32, ColorImage};

/// The rectangles of one colour, each as left, top, right and bottom in half pixels.
pub struct Patch {
    pub colour: Color32,
    rects: Vec<[usize; 4]>,
}

impl Patch {
    /// As the `d` of a path.
    pub fn outline(&self) -> String {
        let (mut path, mut pen) = (String::new(), [0, 0]);
        for &[left, top, right, bottom] in &self.rects {
            let [across, down] = [left as i64 - pen[0], top as i64 - pen[1]];
            _ = write!(path, "m{across} {down}h{}v{}h-{0}z", right - left, bottom - top);
            pen = [left as i64, top as i64];
        }
        path
    }
}

/// Painted in this order they give the image. There is at most one rectangle for each pixel.
///
/// A viewer that smooths edges shows a seam where two shapes only touch, so each reaches half a pixel under
/// the opaque ones that are painted later.
pub fn patches(image: &ColorImage) -> Vec<Patch> {
    let [width, height] = image.size;
    let (colours, layers) = layers(image);
    let mut patches: Vec<Patch> = colours.iter().map(|&colour| Patch { colour, rects: Vec::new() }).collect();
    let mut is_done = vec![false; layers.len()];
    if !colours.is_empty() && colours.iter().all(|colour| colour.is_opaque()) {
        patches[0].rects.push([0, 0, 2 * width, 2 * height]);
        is_done = layers.iter().map(|&layer| layer == 0).collect();
    }
    for (start, &layer) in layers.iter().enumerate() {
        if is_done[start] || colours[layer].a() == 0 {
            continue;
        }
        let (left, top) = (start % width, start / width);
        let is_free = |x: usize, y: usize| layers[y * width + x] == layer && !is_done[y * width + x];
        let right = (left..width).find(|&x| !is_free(x, top)).unwrap_or(width);
        let bottom = (top + 1..height).find(|&y| !(left..right).all(|x| is_free(x, y))).unwrap_or(height);
        (top..bottom).for_each(|y| is_done[y * width + left..y * width + right].fill(true));

        let hides = |x: usize, y: usize| layers[y * width + x] >= layer && colours[layers[y * width + x]].is_opaque();
        let column_hides = |x: usize| usize::from(x < width && (top..bottom).all(|y| hides(x, y)));
        let (before, after) = (left.checked_sub(1).map_or(0, column_hides), column_hides(right));
        let line_hides = |y: usize| usize::from(y < height && (left - before..right + after).all(|x| hides(x, y)));
        let (above, below) = (top.checked_sub(1).map_or(0, line_hides), line_hides(bottom));
        patches[layer].rects.push([2 * left - before, 2 * top - above, 2 * right + after, 2 * bottom + below]);
    }
    patches.retain(|patch| !patch.rects.is_empty());
    patches
}

/// The colours, the most common first, and each pixel's place among them.
fn layers(image: &ColorImage) -> (Vec<Color32>, Vec<usize>) {
    let runs = || image.pixels.chunk_by(|one, next| one == next);
    let mut areas: HashMap<Color32, usize> = HashMap::new();
    runs().for_each(|run| *areas.entry(run[0]).or_default() += run.len());
    let mut colours: Vec<Color32> = areas.keys().copied().collect();
    colours.sort_by_cached_key(|colour| (std::cmp::Reverse(areas[colour]), colour.to_array()));
    let places: HashMap<Color32, usize> = colours.iter().copied().zip(0..).collect();
    (colours, runs().flat_map(|run| std::iter::repeat_n(places[&run[0]], run.len())).collect())
}

#[test]
fn the_patches_give_back_every_pixel() {
    let mut random = fastrand::Rng::with_seed(1);
    let colours = [Color32::RED, Color32::BLUE, Color32::GREEN, Color32::TRANSPARENT];
    for _ in 0..200 {
        let (size, used) = ([random.usize(1..12), random.usize(1..12)], random.usize(1..=colours.len()));
        let image = ColorImage::new(size, (0..size[0] * size[1]).map(|_| colours[random.usize(..used)]).collect());
        let mut halves = ColorImage::filled(size.map(|side| 2 * side), Color32::TRANSPARENT);
        for patch in patches(&image) {
            for [left, top, right, bottom] in patch.rects {
                (top..bottom).for_each(|y| (left..right).for_each(|x| halves[(x, y)] = patch.colour));
            }
        }
        assert!((0..2 * size[1]).all(|y| (0..2 * size[0]).all(|x| halves[(x, y)] == image[(x / 2, y / 2)])));
    }
}
