//! Paints egui's meshes into pixels in memory, as its shader for a GPU would.

use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, ImageData, Primitive, Vertex};
use egui::{ColorImage, Rect, TextureFilter, TextureId, TexturesDelta};
use rustc_hash::FxHashMap;

use super::triangle::{self, Target, Texture};

/// It keeps the textures from frame to frame.
#[derive(Default)]
pub struct Raster {
    textures: FxHashMap<TextureId, Texture>,
}

impl Raster {
    /// Takes the new textures out of `delta`. Call it before [`Self::paint`].
    pub fn set_textures(&mut self, delta: &mut TexturesDelta) {
        for (id, change) in delta.set.drain().flat_map(|(id, changes)| changes.into_iter().map(move |it| (id, it))) {
            let ImageData::Color(image) = change.image;
            match (change.pos, self.textures.get_mut(&id)) {
                (Some(corner), Some(texture)) => patch(Arc::make_mut(&mut texture.image), corner, &image),
                _ => {
                    _ = self
                        .textures
                        .insert(id, Texture { image, is_smooth: change.options.magnification == TextureFilter::Linear })
                }
            }
        }
    }

    /// Call it after [`Self::paint`].
    pub fn free_textures(&mut self, delta: &mut TexturesDelta) {
        delta.free.drain().for_each(|id| _ = self.textures.remove(&id));
    }

    /// `pixels` go line by line from the top. The bytes of each, from the lowest, are blue, green and red.
    pub fn paint(&self, pixels: &mut [u32], width: usize, pixels_per_point: f32, primitives: &[ClippedPrimitive]) {
        let whole = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width as f32, (pixels.len() / width) as f32));
        pixels.fill(0);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            let clip = (*clip_rect * pixels_per_point).intersect(whole);
            let [columns, lines] =
                [clip.x_range(), clip.y_range()].map(|it| it.min.round() as i32..it.max.round() as i32);
            let mut target = Target { pixels, width, columns, lines };
            for corners in mesh.indices.as_chunks::<3>().0 {
                let in_pixels = |vertex: Vertex| Vertex { pos: vertex.pos * pixels_per_point, ..vertex };
                triangle::fill(&mut target, corners.map(|place| in_pixels(mesh.vertices[place as usize])), texture);
            }
        }
    }
}

fn patch(whole: &mut ColorImage, [x, y]: [usize; 2], part: &ColorImage) {
    let lines = whole.pixels.chunks_exact_mut(whole.size[0]).skip(y);
    lines
        .zip(part.pixels.chunks_exact(part.width().max(1)))
        .for_each(|(line, new)| line[x..][..new.len()].copy_from_slice(new));
}
