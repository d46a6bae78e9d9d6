//! A histogram as colours alone, so that all of it fits.

use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, Pos2, Rect, Vec2, pos2, vec2};
use trace_core::model::Outline;
use trace_core::query::{Gradient, ValueExtent};

use super::sheet::Sheet;
use crate::drawing::axes::{GUTTER_WIDTH, LaneAxis};
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, Picture, keys, shortened};
use crate::views::common::amounts::gradient;

const MARGIN_BEFORE: Vec2 = vec2(GUTTER_WIDTH, 18.0);
const MARGIN_AFTER: Vec2 = vec2(84.0, 6.0);
const HEADING_WIDTH: f32 = 110.0;

pub struct HeatMap {
    pub rect: Rect,
    pub grid: Rect,
    pub scale: Option<ValueExtent>,
    size: [usize; 2],
    gradient: Gradient,
    picture: Arc<Picture>,
}

impl HeatMap {
    /// Where cells outnumber points, a point shows the greatest of its cells.
    pub fn new(sheet: &Sheet, rect: Rect, scale: Option<ValueExtent>) -> Self {
        let grid = Rect::from_min_size(
            rect.min + MARGIN_BEFORE,
            (rect.size() - MARGIN_BEFORE - MARGIN_AFTER).max(Vec2::splat(10.0)),
        );
        let size = sheet.size().map(|cells| cells.max(1));
        let pixels = [size[0].min(grid.width() as usize), size[1].min(grid.height() as usize)];
        let mut shown_at = vec![None; sheet.answered.answer.columns.count as usize];
        sheet.columns.iter().enumerate().for_each(|(place, &column)| shown_at[column as usize] = Some(place));
        let mut values = vec![f64::NAN; pixels[0] * pixels[1]];
        for cell in &sheet.plane.cells {
            if let Some(column) = shown_at[cell.column as usize] {
                let [across, down] = sheet.oriented([column, cell.row as usize]);
                let value = &mut values[down * pixels[1] / size[1] * pixels[0] + across * pixels[0] / size[0]];
                *value = value.max(cell.value);
            }
        }
        let gradient = gradient(scale, false);
        let shade =
            |&value: &f64| if value.is_nan() { Color32::TRANSPARENT } else { theme::colour(gradient.colour(value)) };
        let picture = Picture::new(ColorImage::new(pixels, values.iter().map(shade).collect()));
        Self { rect, grid, scale, size, gradient, picture }
    }

    /// The cell nearest to a point, across and down.
    pub fn cell_at(&self, point: Pos2) -> [usize; 2] {
        let share = (point - self.grid.min) / self.grid.size();
        std::array::from_fn(|axis| ((share[axis] * self.size[axis] as f32) as usize).min(self.size[axis] - 1))
    }

    pub fn draw(&self, drawing: &mut Drawing, sheet: &Sheet, outline: &Outline, colours: Colours) {
        let (grid, [across, down]) = (self.grid, sheet.size());
        drawing.frame(grid, 1.0, colours.line);
        if sheet.plane.cells.is_empty() {
            return drawing.text(
                grid.center(),
                Align2::CENTER_CENTER,
                "No values fall in the columns in this range",
                colours.weak_text,
            );
        }
        drawing.picture(grid, &self.picture);
        LaneAxis { visible: 0..down, y: grid.y_range() }.draw_names(
            drawing,
            grid.left(),
            |line| sheet.heading(outline, 1, line),
            colours,
        );
        let cell_width = grid.width() / self.size[0] as f32;
        for place in (0..across).step_by((HEADING_WIDTH / cell_width).ceil().max(1.0) as usize) {
            let (x, heading) = (grid.left() + place as f32 * cell_width, sheet.heading(outline, 0, place));
            let start = heading.split(" to ").next().unwrap_or_default();
            drawing.line([pos2(x, grid.top() - 12.0), pos2(x, grid.top())], 1.0, colours.line);
            let room = HEADING_WIDTH.max(cell_width).min(grid.right() + MARGIN_AFTER.x - x) - 6.0;
            drawing.text(
                pos2(x + 3.0, grid.top() - 2.0),
                Align2::LEFT_BOTTOM,
                shortened(start, room).unwrap_or_default(),
                colours.text,
            );
        }
        let bar = Rect::from_min_size(grid.right_top() + vec2(8.0, 0.0), vec2(10.0, grid.height()));
        keys::upright_colour_bar(drawing, bar, &self.gradient, |value| sheet.format(value), colours);
    }
}
