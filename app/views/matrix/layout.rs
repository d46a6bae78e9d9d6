//! The geometry and the drawing of a communication matrix.

use std::ops::Range;
use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, Pos2, Rect, Vec2, pos2, vec2};
use trace_core::model::{Level, Outline, TimeRange, units};
use trace_core::query::{Gradient, Matrix, MatrixCell, MatrixLayer, MatrixQuery, ValueExtent};

use super::options::{MatrixMeasure, MatrixView};
use crate::drawing::axes::round_step;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, Picture, TEXT_SIZE, keys, palette, text_width};

/// Room for the ranks on the left and on top, and for the colour bar on the right.
const MARGIN_BEFORE: Vec2 = vec2(46.0, 32.0);
const MARGIN_AFTER: Vec2 = vec2(84.0, 6.0);

/// Neighbouring ranks share a cell rather than get a smaller one.
const LEAST_CELL: f32 = 3.0;

/// The scale is logarithmic when the greatest cell is this many times the least.
const LOG_FROM_RATIO: f64 = 100.0;

pub fn query(view: &MatrixView, range: TimeRange, rect: Rect) -> MatrixQuery {
    let mut query = MatrixQuery::new(view.layer, range, (grid_area(rect).height() / LEAST_CELL) as u32);
    if let Some([senders, receivers]) = view.ranks.clone() {
        (query.senders, query.receivers) = (senders, receivers);
    }
    query
}

/// Cells may be up to twice as wide as tall, which leaves room for their numbers.
fn grid_area(rect: Rect) -> Rect {
    let room = (rect.size() - MARGIN_BEFORE - MARGIN_AFTER).max(Vec2::splat(10.0));
    let height = room.min_elem();
    Rect::from_min_size(rect.min + MARGIN_BEFORE, vec2(room.x.min(2.0 * height), height))
}

impl MatrixMeasure {
    pub fn of(self, cell: MatrixCell) -> f64 {
        match self {
            Self::Count => cell.count,
            Self::Bytes => cell.bytes,
            Self::Time => cell.time_ns,
        }
    }

    pub fn format(self, value: f64) -> String {
        match self {
            Self::Count => units::number(value),
            Self::Bytes => units::bytes(value),
            Self::Time => units::duration(value),
        }
    }
}

/// What a layer shows.
pub fn layer_text(layer: MatrixLayer) -> &'static str {
    match layer {
        MatrixLayer::Collectives => "Collectives, as if sent directly",
        MatrixLayer::OneSided => "One-sided transfers",
        MatrixLayer::Messages => "Point-to-point messages",
    }
}

fn empty_text(layer: MatrixLayer, outline: &Outline) -> &'static str {
    match layer {
        MatrixLayer::Collectives => "No collective starts in this range",
        MatrixLayer::OneSided => "No put or get starts in this range",
        _ if outline.has_collectives() => "No messages here; see Collectives",
        _ => "No message is sent in this range",
    }
}

/// A matrix with its colours.
pub struct Coloured {
    pub matrix: Matrix,
    pub measure: MatrixMeasure,
    pub scale: Option<ValueExtent>,
    gradient: Option<Gradient>,
    picture: Arc<Picture>,
}

impl Coloured {
    /// From the least cell above zero to the greatest.
    pub fn extent(matrix: &Matrix, measure: MatrixMeasure) -> Option<ValueExtent> {
        let values = || matrix.cells.iter().filter(|cell| cell.count > 0.0).map(|&cell| measure.of(cell));
        let most = values().reduce(f64::max)?;
        Some(ValueExtent { least: values().filter(|&value| value > 0.0).fold(most, f64::min), most })
    }

    pub fn new(matrix: Matrix, measure: MatrixMeasure, scale: Option<ValueExtent>) -> Self {
        let has_cells = matrix.cells.iter().any(|cell| cell.count > 0.0);
        let gradient = scale.filter(|_| has_cells).map(|ValueExtent { least, most: high }| {
            let logarithmic = least > 0.0 && high > least * LOG_FROM_RATIO;
            Gradient { colours: palette::gradient(), low: if logarithmic { least } else { 0.0 }, high, logarithmic }
        });
        let shade = |&cell: &MatrixCell| match &gradient {
            Some(gradient) if cell.count > 0.0 => theme::colour(gradient.colour(measure.of(cell))),
            _ => Color32::TRANSPARENT,
        };
        let image = ColorImage::new([matrix.columns(), matrix.rows()], matrix.cells.iter().map(shade).collect());
        Self { picture: Picture::new(image), gradient, matrix, measure, scale }
    }

    /// What a screen reader says of the colour bar.
    pub fn scale_text(&self) -> Option<String> {
        let [low, high] = self.gradient.as_ref().map(|it| [it.low, it.high].map(|end| self.measure.format(end)))?;
        Some(format!("Cells coloured from {low} to {high}"))
    }
}

pub struct Layout<'a> {
    coloured: &'a Coloured,
    pub grid: Rect,
    cell: Vec2,
}

impl<'a> Layout<'a> {
    pub fn new(coloured: &'a Coloured, rect: Rect) -> Self {
        let grid = grid_area(rect);
        let cells = vec2(coloured.matrix.columns() as f32, coloured.matrix.rows() as f32);
        Self { coloured, grid, cell: grid.size() / cells.max(Vec2::splat(1.0)) }
    }

    /// The row and column nearest to a point.
    pub fn cell_at(&self, point: Pos2) -> (usize, usize) {
        let (place, matrix) = ((point - self.grid.min) / self.cell, &self.coloured.matrix);
        (
            (place.y as usize).min(matrix.rows().saturating_sub(1)),
            (place.x as usize).min(matrix.columns().saturating_sub(1)),
        )
    }

    pub fn cell_rect(&self, (row, column): (usize, usize)) -> Rect {
        Rect::from_min_size(self.grid.min + vec2(column as f32, row as f32) * self.cell, self.cell)
    }

    pub fn draw(&self, drawing: &mut Drawing, layer: MatrixLayer, outline: &Outline, colours: Colours) {
        let Coloured { matrix, measure, gradient, picture, .. } = self.coloured;
        drawing.fill(self.grid, colours.panel);
        drawing.frame(self.grid, 1.0, colours.line);
        self.draw_ranks(drawing, outline, colours);
        let Some(gradient) = gradient else {
            return drawing.text(
                self.grid.center(),
                Align2::CENTER_CENTER,
                empty_text(layer, outline),
                colours.weak_text,
            );
        };
        drawing.picture(self.grid, picture);
        let bar = Rect::from_min_size(self.grid.right_top() + vec2(8.0, 0.0), vec2(10.0, self.grid.height()));
        keys::upright_colour_bar(drawing, bar, gradient, |value| measure.format(value), colours);
        if gradient.logarithmic {
            drawing.text(bar.left_top() - vec2(0.0, 3.0), Align2::LEFT_BOTTOM, "log scale", colours.weak_text);
        }
        if self.cell.y < TEXT_SIZE + 1.0 {
            return;
        }
        for (place, &cell) in matrix.cells.iter().enumerate().filter(|(_, cell)| cell.count > 0.0) {
            let text = measure.format(measure.of(cell));
            if text_width(&text) <= self.cell.x {
                let centre = self.cell_rect((place / matrix.columns(), place % matrix.columns())).center();
                drawing.text(
                    centre,
                    Align2::CENTER_CENTER,
                    text,
                    theme::text_on(theme::colour(gradient.colour(measure.of(cell)))),
                );
            }
        }
    }

    fn draw_ranks(&self, drawing: &mut Drawing, outline: &Outline, colours: Colours) {
        let (matrix, grid) = (&self.coloured.matrix, self.grid);
        let mut top = "To rank".to_owned();
        if matrix.tasks_per_cell > 1 {
            top += &format!(" ({} to a cell)", units::count(matrix.tasks_per_cell.into()));
        }
        drawing.text(pos2(grid.center().x, grid.top() - 16.0), Align2::CENTER_BOTTOM, top, colours.weak_text);
        drawing.text(grid.left_top() - vec2(6.0, 3.0), Align2::RIGHT_BOTTOM, "From", colours.weak_text);
        let rank = |task: u32| outline.hierarchy.path(Level::Task, task)[1].to_string();
        let ticks = |tasks: &Range<u32>, cell: f32, room: f32| {
            let (start, per_task) = (tasks.start, cell / matrix.tasks_per_cell as f32);
            let every = round_step(f64::from(room / per_task)).max(1.0) as u32;
            (start.next_multiple_of(every)..tasks.end)
                .step_by(every as usize)
                .map(move |task| (task, ((task - start) as f32 + 0.5) * per_task))
        };
        for (task, along) in ticks(&matrix.senders, self.cell.y, TEXT_SIZE) {
            drawing.text(grid.left_top() + vec2(-5.0, along), Align2::RIGHT_CENTER, rank(task), colours.text);
        }
        for (task, along) in ticks(&matrix.receivers, self.cell.x, text_width(&matrix.receivers.end.to_string()) + 5.0)
        {
            drawing.text(grid.left_top() + vec2(along, -2.0), Align2::CENTER_BOTTOM, rank(task), colours.text);
        }
    }
}
