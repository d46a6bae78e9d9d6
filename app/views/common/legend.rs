//! A timeline's picture, and what its legend is made from.

use std::sync::Arc;

use egui::ColorImage;
use trace_core::query::{Bar, CategoriesQuery, PixelRule, Timeline, TimelineQuery};

use super::asker::Reply;
use crate::drawing::Picture;

/// A timeline whose pixels are ready for the GPU.
pub struct Painted {
    pub picture: Arc<Picture>,
    pub rule: PixelRule,
    pub bars: Vec<Bar>,
    pub shares: Vec<f64>,
}

impl From<Timeline> for Painted {
    fn from(timeline: Timeline) -> Self {
        let image = ColorImage::new(timeline.size.map(|side| side as usize), bytemuck::cast_vec(timeline.pixels));
        Self { picture: Picture::new(image), rule: timeline.rule, bars: timeline.bars, shares: timeline.shares }
    }
}

pub struct Legend {
    pub categories: Reply<CategoriesQuery>,
    pub painted: Reply<TimelineQuery, Painted>,
}
