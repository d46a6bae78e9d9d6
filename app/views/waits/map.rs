//! Values as the colours of a grid's cells. A grid of more than two dimensions is shown in slices.

use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, Pos2, Rect, Vec2, vec2};
use trace_core::model::units;
use trace_core::query::{Gradient, ValueExtent};

use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, Picture, keys, text_width};
use crate::views::common::amounts::gradient;

/// A longer line of cells is folded, since it would not fit a texture.
const LONGEST_SIDE: usize = 1_024;

pub struct Map {
    /// Line by line: the row that each cell stands for, and its value.
    cells: Vec<Option<(u32, f64)>>,
    width: usize,
    gradient: Gradient,
    picture: Arc<Picture>,
}

impl Map {
    /// From each row's place in the grid, its number and its value.
    pub fn new(dimensions: &[u32], rows: impl Iterator<Item = (u32, u32, f64)>) -> Self {
        let count: usize = dimensions.iter().map(|&size| size as usize).product();
        let side = |back: usize| dimensions.iter().rev().nth(back).map_or(1, |&size| size as usize);
        let (columns, lines) = match (side(0), side(1)) {
            (columns, lines) if columns.max(lines) <= LONGEST_SIDE => (columns, lines),
            _ => (count.isqrt(), count.div_ceil(count.isqrt())),
        };
        let slices = count.div_ceil(columns * lines);
        let across = ((slices * lines) as f64 / columns as f64).sqrt().ceil().clamp(1.0, slices as f64) as usize;
        let size = [across * (columns + 1) - 1, slices.div_ceil(across) * (lines + 1) - 1];
        let mut cells = vec![None; size[0] * size[1]];
        for (place, row, value) in rows.filter(|(place, ..)| (*place as usize) < count) {
            let (slice, within) = (place as usize / (columns * lines), place as usize % (columns * lines));
            let (x, y) =
                (slice % across * (columns + 1) + within % columns, slice / across * (lines + 1) + within / columns);
            cells[y * size[0] + x] = Some((row, value));
        }
        let most = cells.iter().flatten().map(|cell| cell.1).fold(1.0, f64::max);
        let gradient = gradient(Some(ValueExtent { least: 0.0, most }), false);
        let colour =
            |cell: &Option<(u32, f64)>| cell.map_or(Color32::TRANSPARENT, |it| theme::colour(gradient.colour(it.1)));
        let picture = Picture::new(ColorImage::new(size, cells.iter().map(colour).collect()));
        Self { cells, width: size[0], gradient, picture }
    }

    fn size(&self) -> Vec2 {
        vec2(self.width as f32, (self.cells.len() / self.width) as f32)
    }

    /// Draws it with its colour bar, and returns where the cells are.
    pub fn draw(&self, drawing: &mut Drawing, rect: Rect, selected: Option<u32>, colours: Colours) -> Rect {
        let (room, bar) = rect.split_top_bottom_at_y(rect.bottom() - keys::SWATCH_LINE_HEIGHT);
        keys::colour_bar(drawing, bar, &self.gradient, units::duration, colours);
        let fitting = (room.size() / self.size()).clamp(Vec2::splat(0.01), Vec2::splat(48.0));
        let cell = fitting.min(Vec2::splat(fitting.min_elem() * 2.0));
        let grid = Rect::from_center_size(room.center(), self.size() * cell);
        drawing.picture(grid, &self.picture);
        let is_roomy = cell.y >= 13.0 && cell.x >= text_width(&self.cells.len().to_string()) + 2.0;
        for (place, &(row, value)) in
            self.cells.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?)))
        {
            let corner = grid.min + vec2((place % self.width) as f32, (place / self.width) as f32) * cell;
            let own = Rect::from_min_size(corner, cell);
            if is_roomy {
                drawing.frame(own, 1.0, colours.canvas);
                let ink = theme::text_on(theme::colour(self.gradient.colour(value)));
                drawing.text(own.center(), Align2::CENTER_CENTER, row.to_string(), ink);
            }
            if selected == Some(row) {
                drawing.frame(own.shrink(1.0), 2.0, colours.text);
            }
        }
        grid
    }

    pub fn at(&self, grid: Rect, point: Pos2) -> Option<(u32, f64)> {
        let cell = grid.contains(point).then(|| (point - grid.min) / grid.size() * self.size())?;
        *self.cells.get(cell.y as usize * self.width + (cell.x as usize).min(self.width - 1))?
    }
}
