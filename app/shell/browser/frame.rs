//! One frame, as it goes from the worker to the page.

use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, ImageData, ImageDelta, Mesh, Primitive};
use egui::{ColorImage, PlatformOutput, Rect, TextureId, TextureOptions, TexturesDelta};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
pub struct Frame {
    pub output: PlatformOutput,
    pub zoom_factor: f32,
    pub textures: Vec<Texture>,
    pub meshes: Vec<PackedMesh>,
    /// The textures that no later frame uses.
    pub freed: Vec<TextureId>,
}

/// Pixels and vertices go as plain bytes, which is many times as fast as one by one.
#[derive(Serialize, Deserialize)]
pub struct Texture {
    pub id: TextureId,
    corner: Option<[usize; 2]>,
    size: [usize; 2],
    options: TextureOptions,
    pixels: ByteBuf,
}

#[derive(Serialize, Deserialize)]
pub struct PackedMesh {
    pub clip: Rect,
    texture: TextureId,
    indices: ByteBuf,
    vertices: ByteBuf,
}

fn bytes<T: bytemuck::Pod>(values: &[T]) -> ByteBuf {
    ByteBuf::from(bytemuck::cast_slice::<T, u8>(values))
}

impl Frame {
    pub fn new(output: PlatformOutput, zoom_factor: f32, mut delta: TexturesDelta, all: &[ClippedPrimitive]) -> Self {
        let changes = delta.set.drain().flat_map(|(id, changes)| changes.into_iter().map(move |it| (id, it)));
        let texture = |(id, ImageDelta { image: ImageData::Color(image), options, pos })| Texture {
            id,
            corner: pos,
            size: image.size,
            options,
            pixels: bytes(&image.pixels),
        };
        let pack = |ClippedPrimitive { clip_rect, primitive }: &ClippedPrimitive| {
            let Primitive::Mesh(mesh) = primitive else { return None };
            let (indices, vertices) = (bytes(&mesh.indices), bytes(&mesh.vertices));
            Some(PackedMesh { clip: *clip_rect, texture: mesh.texture_id, indices, vertices })
        };
        let (textures, meshes) = (changes.map(texture).collect(), all.iter().filter_map(pack).collect());
        Self { output, zoom_factor, textures, meshes, freed: delta.free.drain().collect() }
    }
}

impl Texture {
    pub fn unpack(&self) -> ImageDelta {
        let image = ColorImage::new(self.size, bytemuck::pod_collect_to_vec(&self.pixels));
        ImageDelta { image: ImageData::Color(Arc::new(image)), options: self.options, pos: self.corner }
    }
}

impl PackedMesh {
    pub fn unpack(&self) -> Mesh {
        let (indices, vertices) =
            (bytemuck::pod_collect_to_vec(&self.indices), bytemuck::pod_collect_to_vec(&self.vertices));
        Mesh { indices, vertices, texture_id: self.texture }
    }
}
