//! How the bytes from each rank to each other changed.

use egui::{Align2, Pos2, Rect, Vec2, pos2, vec2};
use serde::Serialize;
use trace_core::model::{TimeRange, units};
use trace_core::query::{Gradient, Matrix, MatrixLayer, MatrixQuery};

use super::changes::signed;
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, keys};

const MOST_CELLS_A_SIDE: u32 = 48;

/// For runs of up to `ranks` processes, so that a cell stands for the same ranks in each.
pub fn query(layer: MatrixLayer, ranks: u32, range: TimeRange) -> MatrixQuery {
    let mut query = MatrixQuery::new(layer, range, MOST_CELLS_A_SIDE);
    query.least_tasks_per_cell = ranks.div_ceil(MOST_CELLS_A_SIDE);
    query
}

/// A rank that only one side has sends nothing on the other.
#[derive(Serialize)]
pub struct MatrixChange {
    ranks_per_cell: u32,
    /// The means of the repeats: before, and after.
    count: [f64; 2],
    bytes: [f64; 2],
    /// By sender, and then by receiver.
    bytes_change: Vec<Vec<f64>>,
}

impl MatrixChange {
    pub fn new(before: &[&Matrix], after: &[&Matrix]) -> Self {
        let side = before.iter().chain(after).map(|matrix| matrix.rows()).max().unwrap_or(0);
        let ranks_per_cell = before.first().map_or(1, |matrix| matrix.tasks_per_cell);
        let mut change =
            Self { ranks_per_cell, count: [0.0; 2], bytes: [0.0; 2], bytes_change: vec![vec![0.0; side]; side] };
        for (which, (matrices, sign)) in [(before, -1.0), (after, 1.0)].into_iter().enumerate() {
            for (matrix, repeats) in matrices.iter().map(|matrix| (matrix, matrices.len() as f64)) {
                for (place, cell) in matrix.cells.iter().enumerate() {
                    change.count[which] += cell.count / repeats;
                    change.bytes[which] += cell.bytes / repeats;
                    change.bytes_change[place / matrix.columns()][place % matrix.columns()] +=
                        sign * cell.bytes / repeats;
                }
            }
        }
        change
    }

    pub fn summary(&self) -> String {
        let side = |which: usize| {
            format!(
                "{} in {}",
                units::bytes(self.bytes[which]),
                units::counted(self.count[which].round() as u64, "transfer")
            )
        };
        format!("{} before, {} after", side(0), side(1))
    }

    /// Returns where the cells are.
    pub fn draw(&self, drawing: &mut Drawing, rect: Rect, colours: Colours) -> Rect {
        let side = self.bytes_change.len().max(1);
        let grid = Rect::from_min_size(
            rect.min + vec2(84.0, 18.0),
            Vec2::splat((rect.height() - 24.0).max(10.0)) * vec2(1.6, 1.0),
        );
        let most = self.bytes_change.iter().flatten().fold(1.0_f64, |most, change| most.max(change.abs()));
        let gradient = Gradient {
            colours: palette::diverging(theme::rgb(colours.canvas)),
            low: -most,
            high: most,
            logarithmic: false,
        };
        let cell = grid.size() / side as f32;
        for (row, changes) in self.bytes_change.iter().enumerate() {
            for (column, &change) in changes.iter().enumerate() {
                let corner = grid.min + vec2(column as f32, row as f32) * cell;
                drawing.fill(Rect::from_min_size(corner, cell), theme::colour(gradient.colour(change)));
            }
        }
        drawing.frame(grid, 1.0, colours.line);
        let last = self.ranks(side - 1);
        drawing.text(grid.left_top() + vec2(-5.0, 0.0), Align2::RIGHT_TOP, "From rank 0", colours.text);
        drawing.text(grid.left_bottom() + vec2(-5.0, 0.0), Align2::RIGHT_BOTTOM, last.clone(), colours.text);
        drawing.text(grid.left_top() + vec2(0.0, -2.0), Align2::LEFT_BOTTOM, "To rank 0", colours.text);
        drawing.text(grid.right_top() + vec2(0.0, -2.0), Align2::RIGHT_BOTTOM, last, colours.text);
        let bar = Rect::from_min_size(grid.right_top() + vec2(12.0, 0.0), vec2(10.0, grid.height()));
        keys::upright_colour_bar(drawing, bar, &gradient, |change| signed(change, units::bytes), colours);
        drawing.text(pos2(bar.right() + 84.0, grid.top()), Align2::LEFT_TOP, self.summary(), colours.text);
        grid
    }

    fn ranks(&self, cell: usize) -> String {
        let first = cell as u32 * self.ranks_per_cell;
        if self.ranks_per_cell == 1 {
            first.to_string()
        } else {
            format!("{first}-{}", first + self.ranks_per_cell - 1)
        }
    }

    pub fn describe(&self, grid: Rect, point: Pos2) -> Option<String> {
        let at = grid.contains(point).then(|| (point - grid.min) / grid.size() * self.bytes_change.len() as f32)?;
        let (row, column) = (at.y as usize, at.x as usize);
        let change = signed(*self.bytes_change.get(row)?.get(column)?, units::bytes);
        Some(format!("From rank {} to rank {}: {change}", self.ranks(row), self.ranks(column)))
    }
}
