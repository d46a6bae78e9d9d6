//! A timeline's picture, and what its legend is made from.

use std::sync::Arc;

use egui::ColorImage;
use trace_core::model::Outline;
use trace_core::query::{Bar, CategoriesQuery, Category, Colouring, PixelRule, Rgb, Timeline, TimelineQuery};
use trace_core::signal::Meaning;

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

pub struct Entry {
    pub category: Category,
    pub colour: Rgb,
    pub share: f64,
}

impl Legend {
    pub fn entries(&self, outline: &Outline) -> Vec<Entry> {
        entries(&self.categories.answer, &self.painted.query, &self.painted.answer.shares, outline)
    }
}

/// The largest first. The zoom can go past the end of a run, and its shares do not count that time.
pub fn entries(categories: &[Category], query: &TimelineQuery, shares: &[f64], outline: &Outline) -> Vec<Entry> {
    let Colouring::Categories(colours) = &query.colouring else { return Vec::new() };
    let is_predicted = query.signal.meaning() == Meaning::Operation;
    let own = if is_predicted { query.range } else { query.range.intersect(outline.range()) };
    let factor = query.range.duration() as f64 / own.duration().max(1) as f64;
    let entry = |((category, &colour), share): ((&Category, _), &f64)| Entry {
        category: category.clone(),
        colour,
        share: share * factor,
    };
    let mut entries: Vec<Entry> =
        categories.iter().zip(colours).zip(shares).filter(|it| *it.1 > 0.0).map(entry).collect();
    entries.sort_by(|one, other| other.share.total_cmp(&one.share));
    entries
}
