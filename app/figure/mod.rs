//! Lays a view out as a figure that stands alone, with its title, axes and legend. It asks the trace directly, so
//! the window runs it on a thread of its own.

mod calls;
mod curve;
mod efficiency;
mod findings;
mod histogram;
mod iterations;
mod matrix;
mod messages;
mod openmp;
mod profile;
mod table;
mod timeline;
mod waits;
mod what_if;

use anyhow::Result;
use egui::{Align2, Pos2, Rangef, Rect, pos2, vec2};
use trace_core::Trace;
use trace_core::model::{Outline, TimeRange};
use trace_core::query::Rgb;

pub use self::timeline::colouring;
use crate::drawing::axes::{RULER_HEIGHT, TimeAxis, plot_area};
use crate::drawing::page::Page;
use crate::drawing::palette::Palette;
use crate::drawing::rows::{RowOptions, trace_name};
use crate::drawing::theme::Colours;
use crate::drawing::units;
use crate::drawing::{Drawing, TEXT_SIZE, keys, shortened, text_width};
use crate::views::overlays;
use crate::workspace::{AnalysisView, Bookmark, Pick, Trail, View, ViewId, ViewKind, Viewport, Workspace};

const TITLE_HEIGHT: f32 = 30.0;
const LEAST_WIDTH_OF_ONE_LINE: u32 = 800;
const TITLE_SIZE: f32 = 15.0;
const LINE_HEIGHT: f32 = 16.0;
const MARGIN: f32 = 8.0;

/// All that decides what a view shows, beside the view itself.
#[derive(Clone)]
pub struct Setting {
    pub viewport: Viewport,
    pub rows: RowOptions,
    pub hatches_waits: bool,
    pub shows_critical_path: bool,
    pub pick: Option<Pick>,
    pub bookmarks: Vec<Bookmark>,
    pub trail: Option<Trail>,
    pub trace_colours: bool,
    /// Scales span the values of the whole run, as in the window, and not only those in the figure.
    pub scales_to_run: bool,
    /// The efficiency's table stands beside its curves.
    pub lists_factors: bool,
}

impl Setting {
    pub fn of_range(range: TimeRange) -> Self {
        Self {
            viewport: Viewport::whole(range),
            rows: RowOptions::default(),
            hatches_waits: false,
            shows_critical_path: false,
            pick: None,
            bookmarks: Vec::new(),
            trail: None,
            trace_colours: false,
            scales_to_run: false,
            lists_factors: true,
        }
    }

    pub fn of_view(workspace: &Workspace, id: ViewId) -> Self {
        Self {
            viewport: workspace.zoom_of(Some(id)).viewport(),
            rows: workspace.rows.clone(),
            hatches_waits: workspace.hatches_waits,
            shows_critical_path: workspace.shows_critical_path,
            pick: workspace.pick.clone(),
            bookmarks: workspace.notebook.bookmarks.clone(),
            scales_to_run: true,
            ..Self::of_range(TimeRange::ALL)
        }
    }
}

pub struct Figure<'a> {
    trace: &'a Trace,
    outline: &'a Outline,
    setting: Setting,
    range: TimeRange,
    page: Page,
    colours: Colours,
    /// What is left for the view.
    body: Rect,
    drawing: Drawing,
}

impl<'a> Figure<'a> {
    pub fn new(trace: &'a Trace, setting: Setting, page: Page) -> Self {
        let whole = Rect::from_min_size(Pos2::ZERO, vec2(page.size[0] as f32, page.size[1] as f32));
        let colours = if page.is_dark { Colours::DARK } else { Colours::LIGHT };
        let mut drawing = Drawing::default();
        drawing.fill(whole, colours.canvas);
        let top = TITLE_HEIGHT + if page.size[0] < LEAST_WIDTH_OF_ONE_LINE { LINE_HEIGHT - 4.0 } else { 0.0 };
        let (range, body) = (setting.viewport.time, whole.shrink(MARGIN).with_min_y(top));
        Self { trace, outline: trace.outline(), setting, range, page, colours, body, drawing }
    }

    pub fn draw(mut self, view: &View) -> Result<Drawing> {
        let mut title = format!("{} · {}", view.title, trace_name(self.trace.path()));
        if !view.kind.runs_in_time() {
            // The zoom can go past the trace, which a table's shares must not count.
            self.range = self.range.intersect(self.outline.range());
            // Without a ruler, only the title says which time this is of.
            let ends = [self.range.start, self.range.end].map(|time| units::time_at_scale(time, self.range.duration()));
            title += &format!(" · {} to {}", ends[0], ends[1]);
        }
        let remark = match &view.kind {
            ViewKind::Timeline(kind) => self.timeline(kind)?,
            ViewKind::Curve(kind) => self.curve(kind)?,
            ViewKind::Profile(kind) => self.profile(*kind)?,
            ViewKind::Matrix(kind) => self.matrix(kind)?,
            ViewKind::Histogram(kind) => self.histogram(kind)?,
            ViewKind::Calls(kind) => self.calls(kind)?,
            ViewKind::Analysis(AnalysisView::Waits(kind)) => self.waits(kind)?,
            ViewKind::Analysis(AnalysisView::Findings) => self.findings()?,
            ViewKind::Analysis(AnalysisView::Efficiency) => self.efficiency()?,
            ViewKind::Analysis(AnalysisView::WhatIf(kind)) => self.what_if(*kind)?,
            ViewKind::Analysis(AnalysisView::OpenMp(kind)) => self.openmp(kind)?,
            ViewKind::Analysis(AnalysisView::Messages(_)) => self.messages()?,
            ViewKind::Analysis(AnalysisView::Iterations(kind)) => self.iterations(*kind)?,
        };
        self.heading(&title, &remark);
        Ok(self.drawing)
    }

    /// The remark has a line of its own in a narrow figure, and else what the title leaves.
    fn heading(&mut self, title: &str, remark: &str) {
        let (y, larger, width) = (TITLE_HEIGHT / 2.0, TITLE_SIZE / TEXT_SIZE, self.page.size[0] as f32 - 2.0 * MARGIN);
        let (at, anchor, room) = match self.page.size[0] < LEAST_WIDTH_OF_ONE_LINE {
            true => (pos2(MARGIN, y + LINE_HEIGHT), Align2::LEFT_CENTER, width),
            false => (pos2(MARGIN + width, y), Align2::RIGHT_CENTER, width - text_width(title) * larger - MARGIN),
        };
        self.drawing.text(at, anchor, shortened(remark, room).unwrap_or_default(), self.colours.weak_text);
        let title = shortened(title, width / larger).unwrap_or_default();
        self.drawing.sized_text(pos2(MARGIN, y), Align2::LEFT_CENTER, title, TITLE_SIZE, self.colours.text);
    }

    fn palette(&self) -> Palette<'a> {
        Palette { theme: self.colours, trace_colours: self.setting.trace_colours.then_some(&self.outline.labels) }
    }

    /// The time whose values a scale spans.
    fn scaled_range(&self) -> TimeRange {
        if self.setting.scales_to_run { self.outline.range() } else { self.range }
    }

    /// Draws the ruler, and returns the plot's place above `key_height` of room. It is on whole pixels.
    fn frame(&mut self, key_height: f32) -> (Rect, TimeAxis) {
        let area = plot_area(self.body);
        let time = TimeAxis { range: self.range, x: area.x_range() };
        let top = area.top() + RULER_HEIGHT;
        time.draw_ruler(&mut self.drawing, Rangef::new(area.top(), top), self.colours);
        (area.with_min_y(top).with_max_y((area.bottom() - key_height - MARGIN).max(top + 1.0)), time)
    }

    /// The legend takes at most a quarter of the height, and counts the entries that it has no room for.
    fn frame_with_legend(&mut self, entries: Vec<(Rgb, String)>) -> (Rect, TimeAxis) {
        let (colours, labels): (Vec<Rgb>, Vec<String>) = entries.into_iter().unzip();
        let mut placed = keys::flow_swatches(labels.into_iter(), plot_area(self.body).width());
        placed.retain(|(at, _)| at.y < self.body.height() / 4.0);
        let (last_line, left_out) = (placed.last().map(|(at, _)| at.y), colours.len() - placed.len());
        let (plot, time) = self.frame(last_line.map_or(0.0, |y| y + keys::SWATCH_LINE_HEIGHT));
        let corner = plot.left_bottom() + vec2(0.0, MARGIN);
        for ((at, label), colour) in placed.into_iter().zip(colours) {
            keys::swatch(&mut self.drawing, corner + at.to_vec2(), colour, label, self.colours);
        }
        if let Some(y) = last_line.filter(|_| left_out > 0) {
            let at = corner + vec2(-6.0, y + keys::SWATCH_LINE_HEIGHT / 2.0);
            self.drawing.text(at, Align2::RIGHT_CENTER, format!("and {left_out} more"), self.colours.weak_text);
        }
        (plot, time)
    }

    fn draw_bookmarks(&mut self, plot: Rect, time: TimeAxis) {
        self.drawing.clipped(plot, |drawing| {
            overlays::bookmarks(drawing, time, plot.y_range(), &self.setting.bookmarks, self.colours, true)
        });
    }

    /// Takes the room for a text from the top of the body.
    fn paragraph(&mut self, text: &str, colour: egui::Color32) {
        for line in wrapped(text, self.body.width()) {
            self.drawing.text(self.body.left_top(), Align2::LEFT_TOP, line, colour);
            self.body.min.y += LINE_HEIGHT;
        }
    }
}

/// Breaks a text between words into lines of `width`.
fn wrapped(text: &str, width: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| text_width(line) + text_width(word) < width) {
            Some(line) => line.extend([" ", word]),
            None => lines.extend(shortened(word, width)),
        }
    }
    lines
}
