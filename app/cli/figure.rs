//! Lays a view out as a figure that stands alone, with its title, axes and legend.

use std::sync::Arc;

use anyhow::Result;
use egui::{Align2, Pos2, Rangef, Rect, pos2, vec2};
use trace_core::Trace;
use trace_core::model::{Lanes, Level, TimeRange};
use trace_core::query::{
    ArrowsQuery, CategoriesQuery, Category, Colouring, EfficiencyCurveQuery, HistogramQuery, IterationsQuery,
    MessagesQuery, RegionsQuery, Rgb, TimelineQuery, ValueExtentQuery,
};

use super::bad_usage;
use crate::drawing::axes::{LaneAxis, RULER_HEIGHT, TimeAxis, plot_area};
use crate::drawing::{Drawing, keys, text_width};
use crate::palette::{self, Palette};
use crate::rows::{RowLayout, RowOptions, row_name};
use crate::state::{
    AnalysisView, CurveView, HistogramView, IterationsView, MatrixView, OpenMpView, Paint, TimelineView, View, ViewKind,
};
use crate::theme::{self, Colours};
use crate::units;
use crate::views::histogram::heat_map::HeatMap;
use crate::views::histogram::sheet::Sheet;
use crate::views::{curve, efficiency, iterations, matrix, messages, openmp, timeline};
use crate::worker::Answered;

const COLOURS: Colours = Colours::LIGHT;
const TITLE_HEIGHT: f32 = 30.0;
const MARGIN: f32 = 8.0;

pub struct Figure<'a> {
    trace: &'a Trace,
    range: TimeRange,
    rows: RowOptions,
    /// What is left for the view.
    body: Rect,
    drawing: Drawing,
}

impl<'a> Figure<'a> {
    pub fn new(trace: &'a Trace, range: TimeRange, [width, height]: [u32; 2]) -> Self {
        let page = Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32));
        let mut drawing = Drawing::default();
        drawing.fill(page, COLOURS.canvas);
        Self { trace, range, rows: RowOptions::default(), body: page.shrink(MARGIN).with_min_y(TITLE_HEIGHT), drawing }
    }

    pub fn with_rows(self, rows: RowOptions) -> Self {
        Self { rows, ..self }
    }

    pub fn draw(mut self, view: &View) -> Result<Drawing> {
        let remark = match &view.kind {
            ViewKind::Timeline(kind) => self.timeline(kind)?,
            ViewKind::Curve(kind) => self.curve(kind)?,
            ViewKind::Matrix(kind) => self.matrix(kind)?,
            ViewKind::Histogram(kind) => self.histogram(kind)?,
            ViewKind::Analysis(AnalysisView::OpenMp(kind)) => self.openmp(kind)?,
            ViewKind::Analysis(AnalysisView::Messages(_)) => self.messages()?,
            ViewKind::Analysis(AnalysisView::Iterations(kind)) => self.iterations(*kind)?,
            ViewKind::Analysis(AnalysisView::Efficiency) => {
                let windows =
                    self.trace.ask(EfficiencyCurveQuery { range: self.range, windows: efficiency::layout::WINDOWS })?;
                efficiency::layout::draw(&mut self.drawing, self.body, &windows, COLOURS);
                "under 80% deserves attention".to_owned()
            }
            ViewKind::Analysis(_) => {
                return Err(bad_usage("this view is made of tables, which its own command prints"));
            }
            ViewKind::Profile(_) | ViewKind::Calls(_) => {
                return Err(bad_usage("the profile is a table: `weft profile` prints it"));
            }
        };
        let title = format!("{} · {}", view.title, self.trace.path().file_name().unwrap_or_default().to_string_lossy());
        if (text_width(&title) * 1.3 + text_width(&remark)) < self.body.width() {
            self.drawing.text(
                pos2(self.body.right(), TITLE_HEIGHT / 2.0),
                Align2::RIGHT_CENTER,
                remark,
                COLOURS.weak_text,
            );
        }
        self.drawing.sized_text(pos2(MARGIN, TITLE_HEIGHT / 2.0), Align2::LEFT_CENTER, title, 15.0, COLOURS.text);
        Ok(self.drawing)
    }

    /// Draws the ruler, and returns the plot's place above `key_height` of room.
    fn frame(&mut self, key_height: f32) -> (Rect, TimeAxis) {
        let area = plot_area(self.body);
        let time = TimeAxis { range: self.range, x: area.x_range() };
        time.draw_ruler(&mut self.drawing, Rangef::new(area.top(), area.top() + RULER_HEIGHT), COLOURS);
        (area.with_min_y(area.top() + RULER_HEIGHT).with_max_y(area.bottom() - key_height - MARGIN), time)
    }

    fn timeline(&mut self, view: &TimelineView) -> Result<String> {
        let (trace, signal) = (self.trace, &view.signal);
        let rows = RowLayout::new(trace.outline(), signal.level(), &self.rows);
        let (colouring, categories) = colouring(trace, view, self.range, &rows.lanes)?;
        let mut query = TimelineQuery::new(signal.clone(), self.range, rows.lanes.clone(), [1, 1], colouring);
        query.background = theme::rgb(COLOURS.canvas);
        let (plot, time) = match &query.colouring {
            Colouring::Categories(colours) => {
                // A picture of one pixel gives the shares, which decide how much room the legend needs.
                let shares = trace.ask(query.clone())?.shares;
                let mut entries: Vec<_> =
                    categories.iter().zip(colours).zip(shares).filter(|(_, share)| *share > 0.0).collect();
                entries.sort_by(|one, other| other.1.total_cmp(&one.1));
                self.frame_with_legend(
                    entries
                        .iter()
                        .map(|((it, colour), share)| (**colour, format!("{} {}", it.name, units::percent(*share))))
                        .collect(),
                )
            }
            colouring => {
                let (plot, time) = self.frame(keys::SWATCH_LINE_HEIGHT);
                if let Colouring::Gradient(gradient) | Colouring::Heights(gradient) = colouring {
                    let bar = Rect::from_min_size(
                        plot.left_bottom() + vec2(0.0, MARGIN),
                        vec2(plot.width().min(420.0), keys::SWATCH_LINE_HEIGHT),
                    );
                    keys::colour_bar(
                        &mut self.drawing,
                        bar,
                        gradient,
                        |value| timeline::layout::amount(signal, value),
                        COLOURS,
                    );
                }
                (plot, time)
            }
        };
        query.size = [plot.width() as u32, plot.height() as u32];
        let painted = timeline::layout::Painted::from(trace.ask(query.clone())?);
        let lanes = LaneAxis { visible: 0..rows.lanes.len(), y: plot.y_range() };
        let layout = timeline::layout::Layout { outline: trace.outline(), rows: &rows, time, lanes, colours: COLOURS };
        layout.draw_names(&mut self.drawing);
        layout.draw_picture(&mut self.drawing, &query, &painted, &categories, None);
        let is_of_threads = signal.level() == Level::Thread;
        if let Some(flags) = layout.flags_query(view).filter(|_| is_of_threads) {
            layout.draw_flags(&mut self.drawing, &flags, &trace.ask(flags.clone())?);
        }
        let rule = timeline::layout::rule_text(&query, painted.rule);
        if !view.arrows || !is_of_threads || trace.outline().counts.messages == 0 {
            return Ok(rule.to_owned());
        }
        let arrows = trace.ask(ArrowsQuery::new(
            self.range,
            rows.lanes.clone(),
            0..rows.lanes.len(),
            timeline::layout::most_arrows(plot),
        ))?;
        layout.draw_arrows(&mut self.drawing, &arrows);
        Ok(format!("{} · {rule}", timeline::layout::arrows_text(&arrows)))
    }

    /// The legend takes at most a quarter of the height; the entries that come last are left out.
    fn frame_with_legend(&mut self, entries: Vec<(Rgb, String)>) -> (Rect, TimeAxis) {
        let (colours, labels): (Vec<Rgb>, Vec<String>) = entries.into_iter().unzip();
        let mut placed = keys::flow_swatches(labels.into_iter(), plot_area(self.body).width());
        placed.retain(|(at, _)| at.y < self.body.height() / 4.0);
        let (plot, time) = self.frame(placed.last().map_or(0.0, |(at, _)| at.y + keys::SWATCH_LINE_HEIGHT));
        for ((at, label), colour) in placed.into_iter().zip(colours) {
            keys::swatch(&mut self.drawing, plot.left_bottom() + vec2(at.x, at.y + MARGIN), colour, label, COLOURS);
        }
        (plot, time)
    }

    fn curve(&mut self, view: &CurveView) -> Result<String> {
        let (trace, outline) = (self.trace, self.trace.outline());
        let curves = trace.ask(curve::layout::query(
            outline,
            view,
            TimeAxis { range: self.range, x: plot_area(self.body).x_range() },
        ))?;
        let entry = |(row, curve)| {
            let name = row_name(outline, view.signal.level(), row as u32);
            (
                palette::curve_colour(row),
                format!("{name}: {} {} on average", units::number(curve::layout::mean(curve)), view.unit),
            )
        };
        let (plot, time) = self.frame_with_legend(curves.iter().enumerate().map(entry).collect());
        let extent =
            trace.ask(ValueExtentQuery::new(view.signal.clone(), self.range, curve::layout::lanes(outline, view)))?;
        let values = curve::layout::ValueAxis::new(extent, plot);
        values.draw(&mut self.drawing, time.x, view, COLOURS);
        values.draw_curves(&mut self.drawing, time, &curves);
        Ok(curve::layout::RULE.to_owned())
    }

    fn histogram(&mut self, view: &HistogramView) -> Result<String> {
        let query = HistogramQuery::new(view.spec.clone(), self.range);
        let sheet = Sheet::new(Arc::new(Answered { answer: self.trace.ask(query.clone())?, query }), view);
        HeatMap::new(&sheet, self.body).draw(&mut self.drawing, &sheet, self.trace.outline(), COLOURS);
        Ok(view.spec.statistic.name().to_owned())
    }

    fn openmp(&mut self, view: &OpenMpView) -> Result<String> {
        let regions = self.trace.ask(RegionsQuery(self.range))?;
        let layout = openmp::layout::Layout::new(&regions, view, self.body, COLOURS);
        layout.draw(&mut self.drawing, 0);
        Ok(layout.remark())
    }
    fn messages(&mut self) -> Result<String> {
        let (answer, outline) = (self.trace.ask(MessagesQuery(self.range))?, self.trace.outline());
        messages::layout::Layout::new(&answer, self.body).draw(&mut self.drawing, outline, COLOURS);
        Ok(messages::words::summary(&answer))
    }

    fn iterations(&mut self, view: IterationsView) -> Result<String> {
        let answer = self.trace.ask(IterationsQuery::new(self.range, view.metric, view.source))?;
        let (chart, outline) = (iterations::layout::Chart::from(answer), self.trace.outline());
        iterations::layout::Layout::new(&chart, view.metric, outline, self.body).draw(&mut self.drawing, COLOURS);
        Ok(iterations::words::summary(&chart.answer, outline))
    }

    fn matrix(&mut self, view: &MatrixView) -> Result<String> {
        let matrix = self.trace.ask(matrix::layout::query(view, self.range, self.body))?;
        let coloured = matrix::layout::Coloured::new(matrix, view.measure);
        matrix::layout::Layout::new(&coloured, self.body).draw(
            &mut self.drawing,
            view.layer,
            self.trace.outline(),
            COLOURS,
        );
        Ok(matrix::layout::layer_text(view.layer).to_owned())
    }
}

/// A timeline's colours, and the categories that they are for, if any.
pub fn colouring(
    trace: &Trace,
    view: &TimelineView,
    range: TimeRange,
    lanes: &Lanes,
) -> Result<(Colouring, Vec<Category>)> {
    let Paint::Gradient { scale, logarithmic } = view.paint else {
        let categories = trace.ask(CategoriesQuery(view.signal.clone()))?;
        return Ok((
            Colouring::Categories(Palette { theme: COLOURS, trace_colours: None }.colours(&categories)),
            categories,
        ));
    };
    let extent = trace.ask(ValueExtentQuery::new(view.signal.clone(), range, lanes.clone()))?;
    Ok((
        timeline::layout::amounts_colouring(view, timeline::layout::gradient(scale.or(extent), logarithmic)),
        Vec::new(),
    ))
}
