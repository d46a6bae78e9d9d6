//! Paints one band of a timeline: a lane, or the lanes that share a line.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blend::{Blender, Cell};
use super::canvas::{Canvas, LEAST_STEPS_FOR_NODES};
use super::indexed::IndexedRow;
use super::overview::Overview;
use super::paint::{Colouring, Painter, Pixel, Rgb};
use super::{Indexed, PixelRule, TimelineQuery, faint};
use crate::model::Columns;

/// Lanes at least this tall stack their colours. In lower ones a layer would be less than a pixel.
const STACK_FROM_PX: usize = 4;
const GAP_FROM_PX: usize = 7;

/// In a stack, anything gets a line of its own, unless that is more than this share of the lane.
const MOST_LIFT: f64 = 0.1;

/// What to light, resolved against the highlighted signal.
pub struct Spotlight<'a> {
    pub signal: &'a Indexed,
    pub category: Option<usize>,
    pub rows: Range<u32>,
    /// The category's colour, if the picture is of the same signal.
    pub solid: Option<Rgb>,
}

/// What all bands of a picture share.
pub struct Scene<'a> {
    pub signal: &'a Indexed,
    pub overview: Option<&'a Overview>,
    pub spotlight: Option<&'a Spotlight<'a>>,
    pub query: &'a TimelineQuery,
    pub columns: &'a Columns,
    pub share_per_ns: &'a [f64],
}

/// What one process's rows add to a band that another paints.
#[derive(Serialize, Deserialize)]
pub struct Part {
    planes: Vec<(u16, Vec<f64>)>,
    /// The same, if a blender can take these rows.
    changes: Option<Vec<Cell>>,
    lit: Vec<bool>,
}

/// What one thread paints its bands with.
pub struct Tools<'a> {
    scene: &'a Scene<'a>,
    canvas: Canvas<'a>,
    painter: Painter<'a>,
    lit_canvas: Option<Canvas<'a>>,
    blender: Option<Blender>,
    /// Each category's time in the bands that the blender has not painted.
    totals: Vec<f64>,
}

impl<'a> Scene<'a> {
    pub fn lane_px(&self) -> usize {
        self.query.size[1] as usize / self.query.lanes.len().max(1)
    }

    pub fn rule(&self) -> PixelRule {
        if self.lane_px() >= STACK_FROM_PX { PixelRule::Stacked } else { PixelRule::Blended }
    }

    /// Works on each band, in parallel, and adds each category's time in them to `totals`.
    pub fn with_tools<Band: Send, T: Send>(
        &'a self,
        bands: Vec<Band>,
        totals: &mut [f64],
        work: impl Fn(&mut Tools, Band) -> T + Sync,
    ) -> Vec<T> {
        let least_share = bands.len().div_ceil(8 * rayon::current_num_threads());
        let add = |(tools, mut done): (Option<Tools<'a>>, Vec<T>), band| {
            let mut tools = tools.unwrap_or_else(|| self.tools());
            done.push(work(&mut tools, band));
            (Some(tools), done)
        };
        let totals_of = |tools: Tools| [tools.totals, tools.blender.map(|it| it.totals).unwrap_or_default()];
        let runs = bands.into_par_iter().with_min_len(least_share).fold(Default::default, add);
        let (more, done): (Vec<_>, Vec<Vec<T>>) = runs.map(|(tools, done)| (tools.map(totals_of), done)).unzip();
        more.iter().flatten().flatten().for_each(|more| add_each(totals, more));
        done.into_iter().flatten().collect()
    }

    fn tools(&'a self) -> Tools<'a> {
        let &Self { signal, query, columns, .. } = self;
        Tools {
            scene: self,
            canvas: Canvas::new(signal, columns),
            painter: Painter::new(&query.colouring, query.background, self.share_per_ns),
            lit_canvas: self.spotlight.map(|it| Canvas::new(it.signal, columns)),
            blender: match &query.colouring {
                Colouring::Categories(colours) if self.rule() == PixelRule::Blended && self.overview.is_none() => {
                    Some(Blender::new(query.range, columns.len(), colours, signal.categories.len(), query.background))
                }
                _ => None,
            },
            totals: vec![0.0; signal.categories.len()],
        }
    }
}

fn shows_faint(rows: &[u32]) -> bool {
    (1..=faint::MOST_ROWS).contains(&rows.len())
}

fn add_each(sums: &mut [f64], more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

impl<'a> Tools<'a> {
    pub fn part(&mut self, rows: &[u32]) -> Part {
        let changes = self.plain_rows(rows).zip(self.blender.as_mut()).map(|(own, blender)| blender.changes_of(&own));
        self.sum(rows);
        let planes = self.canvas.planes().map(|(plane, sums)| (plane as u16, sums.to_vec())).collect();
        Part { planes, changes, lit: self.lit_columns(rows) }
    }

    /// `parts` are of those `rows` that other processes have.
    pub fn paint(&mut self, rows: &[u32], parts: &[Part], pixels: &mut [Pixel]) {
        let (scene @ &Scene { signal, query, columns, .. }, width) = (self.scene, self.scene.columns.len());
        let ([red, green, blue], is_stacked) = (query.background, scene.rule() == PixelRule::Stacked);
        let gap = if scene.lane_px() >= GAP_FROM_PX && query.lanes.len() > 1 { width } else { 0 };
        let (lines, gap) = pixels.split_at_mut(pixels.len() - gap);
        gap.fill([red, green, blue, u8::MAX]);
        let plain = self.plain_rows(rows).filter(|_| parts.iter().all(|part| part.changes.is_some()));
        if let Some((own, blender)) = plain.zip(self.blender.as_mut()) {
            parts.iter().flat_map(|part| &part.changes).for_each(|changes| blender.add_changes(changes));
            blender.blend(&own, rows.len(), &mut lines[..width]);
        } else {
            self.sum(rows);
            parts.iter().flat_map(|part| &part.planes).for_each(|(plane, sums)| self.canvas.add_plane(*plane, sums));
            if shows_faint(rows) {
                let one_line = if is_stacked { width as f64 / lines.len() as f64 } else { 0.0 };
                faint::lift(&mut self.canvas, signal, &columns.widths, rows.len(), one_line.min(MOST_LIFT));
            }
            lines[..width].fill([red, green, blue, u8::MAX]);
            (!rows.is_empty()).then(|| self.painter.blend(&self.canvas, rows.len(), &mut lines[..width]));
        }
        // A column with one colour is the same stacked as blended, and most columns have one.
        (width..lines.len()).step_by(width).for_each(|start| lines.copy_within(..width, start));
        if is_stacked && !rows.is_empty() {
            self.painter.stack(&self.canvas, rows.len(), lines);
        }
        if let Some(spotlight) = scene.spotlight {
            let mut lit = self.lit_columns(rows);
            parts.iter().for_each(|part| lit.iter_mut().zip(&part.lit).for_each(|(lit, more)| *lit |= more));
            self.painter.highlight(&lit, spotlight.solid, lines);
        }
    }

    /// This process's rows with their steps in sight, if the blender can take them all.
    fn plain_rows(&self, rows: &[u32]) -> Option<Vec<(&'a IndexedRow, Range<usize>)>> {
        let &Scene { signal, query, columns, .. } = self.scene;
        let if_plain = |row: &'a IndexedRow| {
            let (steps, width) = (row.steps.within(query.range), columns.len());
            let has_brief_step = || faint::has_brief_step(row, steps.clone(), columns.widths[0] as i64, width);
            let is_plain = steps.len() < LEAST_STEPS_FOR_NODES * width && !(shows_faint(rows) && has_brief_step());
            is_plain.then_some((row, steps))
        };
        let own = rows.iter().filter_map(|&row| signal.rows.get(row));
        (self.blender.is_some() && !rows.is_empty()).then(|| own.map(if_plain).collect())?
    }

    /// Fills the canvas, and adds to the totals.
    fn sum(&mut self, rows: &[u32]) {
        let &Scene { signal, overview, query, .. } = self.scene;
        match overview {
            Some(overview) => overview.sum(&mut self.canvas, rows),
            None => self.canvas.sum_roughly(rows),
        }
        signal.select(rows).for_each(|row| row.add_totals(query.range, &mut self.totals));
        overview.iter().flat_map(|it| it.select(rows)).for_each(|row| add_each(&mut self.totals, &row.totals));
    }

    /// Empty without a spotlight.
    fn lit_columns(&mut self, rows: &[u32]) -> Vec<bool> {
        let Some((spotlight, canvas)) = self.scene.spotlight.zip(self.lit_canvas.as_mut()) else { return Vec::new() };
        canvas.sum(&Vec::from_iter(rows.iter().copied().filter(|row| spotlight.rows.contains(row))));
        let times = spotlight.category.and_then(|category| canvas.plane(category));
        times.map_or_else(|| vec![false; self.scene.columns.len()], |times| times.iter().map(|&it| it > 0.0).collect())
    }
}
