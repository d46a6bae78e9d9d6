//! A view as a picture that stands alone, with its title, axes and legend.

use egui::{Align2, Pos2, Rangef, Rect, pos2, vec2};
use trace_core::model::TimeRange;
use trace_core::query::Rgb;

use super::overlays;
use crate::drawing::axes::{RULER_HEIGHT, TimeAxis, plot_area};
use crate::drawing::page::Page;
use crate::drawing::theme::Colours;
use crate::drawing::{Drawing, TEXT_SIZE, keys, shortened, text_width};
use crate::workspace::Bookmark;

const TITLE_HEIGHT: f32 = 30.0;
const LEAST_WIDTH_OF_ONE_LINE: u32 = 800;
const TITLE_SIZE: f32 = 15.0;
pub const LINE_HEIGHT: f32 = 16.0;
pub const MARGIN: f32 = 8.0;

pub struct Figure {
    pub page: Page,
    pub colours: Colours,
    /// The room that is left for the view.
    pub body: Rect,
    pub drawing: Drawing,
    /// The page around the figure has the view's numbers, so that a view with a chart may leave its table out.
    pub is_beside_table: bool,
}

impl Figure {
    pub fn new(page: Page) -> Self {
        let whole = Rect::from_min_size(Pos2::ZERO, vec2(page.size[0] as f32, page.size[1] as f32));
        let colours = if page.is_dark { Colours::DARK } else { Colours::LIGHT };
        let mut drawing = Drawing::default();
        drawing.fill(whole, colours.canvas);
        let top = TITLE_HEIGHT + if page.size[0] < LEAST_WIDTH_OF_ONE_LINE { LINE_HEIGHT - 4.0 } else { 0.0 };
        Self { page, colours, body: whole.shrink(MARGIN).with_min_y(top), drawing, is_beside_table: false }
    }

    /// Adds the heading. The remark goes right of the title or, in a narrow figure, below it.
    pub fn finish(mut self, title: &str, remark: &str) -> Drawing {
        let (y, larger, width) = (TITLE_HEIGHT / 2.0, TITLE_SIZE / TEXT_SIZE, self.page.size[0] as f32 - 2.0 * MARGIN);
        let (at, anchor, room) = match self.page.size[0] < LEAST_WIDTH_OF_ONE_LINE {
            true => (pos2(MARGIN, y + LINE_HEIGHT), Align2::LEFT_CENTER, width),
            false => (pos2(MARGIN + width, y), Align2::RIGHT_CENTER, width - text_width(title) * larger - MARGIN),
        };
        self.drawing.text(at, anchor, shortened(remark, room).unwrap_or_default(), self.colours.weak_text);
        let title = shortened(title, width / larger).unwrap_or_default();
        self.drawing.sized_text(pos2(MARGIN, y), Align2::LEFT_CENTER, title, TITLE_SIZE, self.colours.text);
        self.drawing
    }

    /// Draws the ruler, and returns where the plot goes. It leaves `key_height` free below, for a legend or colour bar.
    pub fn frame(&mut self, range: TimeRange, key_height: f32) -> (Rect, TimeAxis) {
        let area = plot_area(self.body);
        let time = TimeAxis { range, x: area.x_range() };
        let top = area.top() + RULER_HEIGHT;
        time.draw_ruler(&mut self.drawing, Rangef::new(area.top(), top), self.colours);
        (area.with_min_y(top).with_max_y((area.bottom() - key_height - MARGIN).max(top + 1.0)), time)
    }

    /// The legend takes at most a quarter of the height, and counts the entries that it has no room for.
    pub fn frame_with_legend(&mut self, range: TimeRange, entries: Vec<(Rgb, String)>) -> (Rect, TimeAxis) {
        let (colours, labels): (Vec<Rgb>, Vec<String>) = entries.into_iter().unzip();
        let mut placed = keys::flow_swatches(labels.into_iter(), plot_area(self.body).width());
        placed.retain(|(at, _)| at.y < self.body.height() / 4.0);
        let (last_line, left_out) = (placed.last().map(|(at, _)| at.y), colours.len() - placed.len());
        let (plot, time) = self.frame(range, last_line.map_or(0.0, |y| y + keys::SWATCH_LINE_HEIGHT));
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

    pub fn draw_bookmarks(&mut self, plot: Rect, time: TimeAxis, bookmarks: &[Bookmark]) {
        self.drawing
            .clipped(plot, |drawing| overlays::bookmarks(drawing, time, plot.y_range(), bookmarks, self.colours, true));
    }

    /// Takes the room for a text from the top of the body.
    pub fn paragraph(&mut self, text: &str, colour: egui::Color32) {
        for line in wrapped(text, self.body.width()) {
            self.drawing.text(self.body.left_top(), Align2::LEFT_TOP, line, colour);
            self.body.min.y += LINE_HEIGHT;
        }
    }
}

/// Breaks a text between words into lines of `width`.
pub fn wrapped(text: &str, width: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| text_width(line) + text_width(word) < width) {
            Some(line) => line.extend([" ", word]),
            None => lines.extend(shortened(word, width)),
        }
    }
    lines
}
