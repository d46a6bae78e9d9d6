//! The geometry and the drawing of a metric by iteration: a curve, a strip of clusters, and a map over the ranks.

use std::ops::Range;
use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, Pos2, Rangef, Rect, pos2, vec2};
use trace_core::model::{Level, Outline};
use trace_core::query::{Gradient, Iteration, IterationMetric, Iterations};

use super::words;
use crate::drawing::axes::{LaneAxis, round_step};
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, Picture, keys, text_width};

/// For the ranks on the left, and for the colour bar on the right.
const LEFT_MARGIN: f32 = 74.0;
const RIGHT_MARGIN: f32 = 70.0;
const LINE_HEIGHT: f32 = 17.0;
const STRIP_HEIGHT: f32 = 8.0;
const GAP: f32 = 5.0;
const CURVE_SHARE: f32 = 0.38;

pub fn cluster_colour(id: Option<u8>) -> Color32 {
    id.map_or(Color32::GRAY, |id| theme::colour(palette::curve_colour(id.into())))
}

/// The iterations of one column of the map, taken together.
pub struct Column {
    pub least: f64,
    pub mean: f64,
    pub most: f64,
    /// The rarest cluster among them, so that one odd iteration still shows.
    cluster: Option<u8>,
}

/// An answer with all that does not depend on the size of the view.
pub struct Chart {
    pub answer: Iterations,
    pub columns: Vec<Column>,
    gradient: Gradient,
    picture: Arc<Picture>,
}

impl From<Iterations> for Chart {
    fn from(answer: Iterations) -> Self {
        let map = &answer.map;
        let column = |members: &[Iteration]| Column {
            least: members.iter().map(|it| it.least).fold(f64::MAX, f64::min),
            mean: members.iter().map(|it| it.mean).sum::<f64>() / members.len() as f64,
            most: members.iter().map(|it| it.most).fold(0.0, f64::max),
            cluster: members.iter().map(|it| it.cluster).max_by_key(|id| id.unwrap_or(u8::MAX)).flatten(),
        };
        let columns = answer.iterations.chunks(map.iterations_per_column.max(1)).map(column).collect();
        let gradient = gradient(&map.cells);
        let pixels = map.cells.iter().map(|&value| theme::colour(gradient.colour(value.into()))).collect();
        let picture = Picture::new(ColorImage::new([map.columns, map.rows()], pixels));
        Self { answer, columns, gradient, picture }
    }
}

/// It is logarithmic where a few high values would leave all the others one colour.
fn gradient(cells: &[f32]) -> Gradient {
    let low = f64::from(cells.iter().copied().reduce(f32::min).unwrap_or(0.0));
    let high = f64::from(cells.iter().copied().fold(0.0, f32::max));
    let low = if high > low { low } else { 0.0 };
    Gradient { colours: palette::gradient(), low, high: high.max(1.0), logarithmic: low > 0.0 && high > 3.0 * low }
}

pub struct Layout<'a> {
    chart: &'a Chart,
    metric: IterationMetric,
    outline: &'a Outline,
    rect: Rect,
    /// The curve, the strip and the map together.
    pub plot: Rect,
    curve: Rect,
    map: Rect,
}

impl<'a> Layout<'a> {
    pub fn new(chart: &'a Chart, metric: IterationMetric, outline: &'a Outline, rect: Rect) -> Self {
        let corner = rect.min + vec2(LEFT_MARGIN, LINE_HEIGHT + 4.0);
        let far = (rect.max - vec2(RIGHT_MARGIN, LINE_HEIGHT + 2.0)).max(corner + vec2(40.0, 50.0));
        let plot = Rect::from_min_max(corner, far);
        let curve = plot.with_max_y(plot.top() + CURVE_SHARE * plot.height());
        let map = plot.with_min_y(curve.bottom() + STRIP_HEIGHT + 2.0 * GAP);
        Self { chart, metric, outline, rect, plot, curve, map }
    }

    fn span_of(&self, column: usize) -> Rangef {
        let width = self.plot.width() / self.chart.columns.len() as f32;
        Rangef::new(self.plot.left() + column as f32 * width, self.plot.left() + (column + 1) as f32 * width)
    }

    fn lanes(&self) -> LaneAxis {
        LaneAxis { visible: 0..self.chart.answer.map.rows(), y: self.map.y_range() }
    }

    /// The column at a point, and the row if it is on the map.
    pub fn cell_at(&self, point: Pos2) -> Option<(usize, Option<usize>)> {
        let column = ((point.x - self.plot.left()) / self.span_of(0).span()) as usize;
        let row = self.map.contains(point).then(|| self.lanes().lane_at(point.y));
        Some((column.min(self.chart.columns.len().checked_sub(1)?), row))
    }

    pub fn cell_rect(&self, column: usize, row: Option<usize>) -> Rect {
        let y = row.map_or(self.plot.y_range(), |row| self.lanes().span_of(row..row + 1));
        Rect::from_x_y_ranges(self.span_of(column), y)
    }

    pub fn iterations_of(&self, column: usize) -> &'a [Iteration] {
        let answer = &self.chart.answer;
        answer.iterations.chunks(answer.map.iterations_per_column).nth(column).unwrap_or_default()
    }

    pub fn tasks_of(&self, row: usize) -> Range<u32> {
        let (row, per_row) = (row as u32, self.chart.answer.map.tasks_per_row as u32);
        row * per_row..((row + 1) * per_row).min(self.outline.hierarchy.rows(Level::Task))
    }

    pub fn draw(&self, drawing: &mut Drawing, colours: Colours) {
        if self.chart.columns.is_empty() {
            let why = words::why_empty(&self.chart.answer, self.outline);
            return drawing.text(self.rect.center(), Align2::CENTER_CENTER, why, colours.weak_text);
        }
        self.draw_curve(drawing, colours);
        self.draw_clusters(drawing, colours);
        self.draw_map(drawing, colours);
        self.draw_numbers(drawing, colours);
    }

    fn draw_curve(&self, drawing: &mut Drawing, colours: Colours) {
        let (columns, area) = (&self.chart.columns, self.curve);
        let most = columns.iter().map(|column| column.most).fold(1.0, f64::max);
        let step_for = |room: f64| round_step(most * room / f64::from(area.height().max(1.0)));
        let step = step_for(22.0).min(round_step(most / 2.5)).max(step_for(15.0));
        let y_of = |value: f64| area.bottom() - (value / most) as f32 * area.height();
        for value in (0..).map(|tick| f64::from(tick) * step).take_while(|&value| value <= most) {
            let y = y_of(value);
            drawing.line([pos2(area.left(), y), pos2(area.right(), y)], 1.0, colours.line);
            let label = words::amount(self.metric, value);
            drawing.text(
                pos2(area.left() - 6.0, y.min(area.bottom() - 4.0)),
                Align2::RIGHT_CENTER,
                label,
                colours.text,
            );
        }
        let (band, mut means) = (colours.canvas.lerp_to_gamma(colours.accent, 0.35), Vec::new());
        for (place, column) in columns.iter().enumerate() {
            let (x, y) = (self.span_of(place), y_of(column.mean));
            drawing.fill(Rect::from_x_y_ranges(x.expand(0.25), y_of(column.most)..=y_of(column.least)), band);
            means.extend([pos2(x.min, y), pos2(x.max, y)]);
        }
        means.array_windows().for_each(|&ends: &[Pos2; 2]| drawing.line(ends, 1.5, colours.accent));
        let mean = format!("{}, mean of the ranks", words::metric(self.metric).0);
        let entries = keys::flow_swatches([mean, "Least to most".to_owned()].into_iter(), area.width() + RIGHT_MARGIN);
        for ((at, label), colour) in entries.into_iter().zip([colours.accent, band]).filter(|it| it.0.0.y == 0.0) {
            keys::swatch(drawing, pos2(area.left() + at.x, self.rect.top()), theme::rgb(colour), label, colours);
        }
    }

    fn draw_clusters(&self, drawing: &mut Drawing, colours: Colours) {
        let y = Rangef::new(self.curve.bottom() + GAP, self.map.top() - GAP);
        drawing.text(pos2(self.plot.left() - 6.0, y.center()), Align2::RIGHT_CENTER, "Cluster", colours.weak_text);
        let mut first = 0;
        for run in self.chart.columns.chunk_by(|one, next| one.cluster == next.cluster) {
            let x = self.span_of(first).min..=self.span_of(first + run.len() - 1).max;
            drawing.fill(Rect::from_x_y_ranges(x, y), cluster_colour(run[0].cluster));
            first += run.len();
        }
    }

    fn draw_map(&self, drawing: &mut Drawing, colours: Colours) {
        let gradient = &self.chart.gradient;
        drawing.picture(self.map, &self.chart.picture);
        let name = |row: usize| self.outline.row_name(Level::Task, self.tasks_of(row).start);
        let short = |row| Some(name(row)).filter(|it| text_width(it) < LEFT_MARGIN);
        let name = |row| short(row).unwrap_or_else(|| self.tasks_of(row).start.to_string());
        self.lanes().draw_names(drawing, self.map.left(), name, colours);
        let bar = Rect::from_min_size(self.map.right_top() + vec2(6.0, 0.0), vec2(9.0, self.map.height()));
        keys::upright_colour_bar(drawing, bar, gradient, |value| words::amount(self.metric, value), colours);
        if gradient.logarithmic {
            drawing.text(bar.left_top() - vec2(0.0, 2.0), Align2::LEFT_BOTTOM, "log scale", colours.weak_text);
        }
    }

    fn draw_numbers(&self, drawing: &mut Drawing, colours: Colours) {
        let (answer, y) = (&self.chart.answer, self.plot.bottom() + 3.0);
        drawing.text(pos2(self.plot.left() - 12.0, y), Align2::RIGHT_TOP, "Iteration", colours.weak_text);
        let width = self.span_of(0).span() / answer.map.iterations_per_column as f32;
        let room = answer.iterations.last().map_or(0.0, |last| text_width(&last.number.to_string())) + 20.0;
        let every = round_step(f64::from(room / width)).max(1.0) as usize;
        let first = answer.iterations.iter().take(every).position(|it| it.number % every as i64 == 0).unwrap_or(0);
        for (place, iteration) in answer.iterations.iter().enumerate().skip(first).step_by(every) {
            let x = self.plot.left() + (place as f32 + 0.5) * width;
            drawing.text(pos2(x, y), Align2::CENTER_TOP, iteration.number.to_string(), colours.text);
        }
    }
}
