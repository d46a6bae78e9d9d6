//! Lays out the bar of serial and parallel time, the table of regions beneath it, and the histogram beside both.

use egui::{Align2, Color32, Rangef, Rect, pos2, vec2};
use trace_core::model::units;
use trace_core::query::{RegionCost, Regions};

use super::concurrency::Concurrency;
use super::lines::{Line, lines};
use super::options::OpenMpView;
use super::words::{self, CAUSES, Cause, time};
use crate::drawing::axes::round_step;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, keys, palette, shortened, text_width};
use crate::views::common::table::ROW_HEIGHT as LINE_HEIGHT;

/// A gain of this share of all the time in sight stands out.
const WEIGHTY_SHARE: f64 = 0.05;

#[derive(Clone, Copy)]
enum Column {
    Name,
    Elapsed,
    Chunks,
    Gain,
    Bar,
    Remark,
}

const HEADERS: [(Column, &str, &str); 6] = [
    (Column::Name, "Region or loop", "The parallel regions, with the most to gain first. Barriers cut them into loops"),
    (Column::Elapsed, "Elapsed", "The time on the clock, summed over all instances and processes"),
    (Column::Chunks, "Chunks", "How many batches of iterations the threads fetched, where the trace records it"),
    (Column::Gain, "Gain", words::GAIN),
    (Column::Bar, "Gain by cause", words::GAIN),
    (Column::Remark, "Main cause", "The largest part of the gain, if the gain is over a tenth of the elapsed time"),
];

pub struct Layout<'a> {
    all: &'a Regions,
    view: &'a OpenMpView,
    pub lines: Vec<Line<'a>>,
    pub concurrency: Concurrency<'a>,
    rect: Rect,
    /// The part on the left, beside the histogram.
    table: Rect,
    colours: Colours,
}

impl<'a> Layout<'a> {
    pub fn new(all: &'a Regions, view: &'a OpenMpView, rect: Rect, colours: Colours) -> Self {
        let lines = lines(all, view);
        let divide = rect.right() - (rect.width() * 0.25).min(420.0);
        let (subject, times) = match lines.iter().find(|line| line.is_chosen(view)) {
            Some(Line::Region { region, .. }) => (region.name.clone(), &region.concurrency_ns),
            Some(Line::Loop { region, own }) => (format!("{} of {}", own.name, region.name), &own.concurrency_ns),
            _ => ("the range".to_owned(), &all.concurrency_ns),
        };
        let concurrency = Concurrency { subject, times, rect: rect.with_min_x(divide) };
        Self { all, view, lines, concurrency, rect, table: rect.with_max_x(divide - 14.0), colours }
    }

    /// Where the lines go, between their headers and the axis and legend.
    pub fn body(&self) -> Rect {
        let top = self.table.top() + 2.0 * LINE_HEIGHT + 4.0;
        self.table.with_min_y(top).with_max_y((self.table.bottom() - 2.0 * LINE_HEIGHT + 2.0).max(top))
    }

    pub fn lines_in_sight(&self) -> usize {
        (self.body().height() / LINE_HEIGHT) as usize
    }

    /// The lines from the `first` that fit.
    pub fn placed_lines(&self, first: usize) -> impl Iterator<Item = (Rect, Line<'a>)> {
        let top_line = self.body().with_max_y(self.body().top() + LINE_HEIGHT);
        let shown = self.lines.iter().skip(first).take(self.lines_in_sight()).enumerate();
        shown.map(move |(place, &line)| (top_line.translate(vec2(0.0, place as f32 * LINE_HEIGHT)), line))
    }

    /// The right end of a line, which is left free for the window's link to the timeline.
    pub fn link_of(&self, line: Rect) -> Rect {
        line.with_min_x(self.x_of(Column::Remark).max).with_max_x(line.right() - 5.0)
    }

    fn x_of(&self, column: Column) -> Rangef {
        let free = (self.table.width() - 3.0 * 54.0 - 40.0).max(0.0);
        let widths = [free * 0.4, 54.0, 54.0, 54.0, free * 0.23, free * 0.37];
        let left = self.table.left() + widths[..column as usize].iter().sum::<f32>();
        Rangef::new(left, left + widths[column as usize])
    }

    /// The two ends of the bar at the top, each of which holds a label.
    pub fn serial_and_parallel(&self) -> [Rect; 2] {
        let strip = self.table.with_max_y(self.table.top() + LINE_HEIGHT);
        let (left, right) = strip.split_left_right_at_x(self.share_bar().1);
        [left, right]
    }

    fn share_labels(&self) -> [String; 2] {
        [("Serial", self.all.serial_ns), ("Parallel", self.all.parallel_ns)]
            .map(|(name, ns)| format!("{name} {}, {}", time(ns), units::percent(self.all.share_of(ns))))
    }

    /// The bar, and where its serial part ends.
    fn share_bar(&self) -> (Rect, f32) {
        let [before, after] = self.share_labels().map(|label| text_width(&label));
        let left = self.table.left() + before;
        let x = left..=(self.table.right() - after).max(left);
        let bar = Rect::from_x_y_ranges(x, self.table.top() + 3.0..=self.table.top() + LINE_HEIGHT - 3.0);
        (bar, left + bar.width() * self.all.share_of(self.all.serial_ns) as f32)
    }

    fn headers(&self) -> impl Iterator<Item = (Rect, Column, &'static str, &'static str)> {
        let y = Rangef::new(self.body().top() - LINE_HEIGHT, self.body().top());
        let place = move |(column, title, about)| (Rect::from_x_y_ranges(self.x_of(column), y), column, title, about);
        HEADERS.into_iter().map(place)
    }

    fn legend(&self) -> impl Iterator<Item = (Rect, &'static Cause)> {
        let mut at = pos2(self.table.left(), self.table.bottom() - keys::SWATCH_LINE_HEIGHT);
        let placed = CAUSES.iter().map(move |cause| {
            let rect = Rect::from_min_size(at, vec2(text_width(cause.name) + 25.0, keys::SWATCH_LINE_HEIGHT));
            at = rect.right_top();
            (rect, cause)
        });
        placed.filter(|(rect, _)| rect.right() <= self.table.right())
    }

    /// Where the terms are, each with what it means.
    pub fn terms(&self) -> impl Iterator<Item = (Rect, &'static str)> {
        let headers = self.headers().map(|(rect, .., about)| (rect, about));
        headers.chain(self.legend().map(|(rect, cause)| (rect, cause.about)))
    }

    /// What a figure leaves out.
    pub fn remark(&self) -> String {
        match self.lines.len().saturating_sub(self.lines_in_sight()) {
            0 => String::new(),
            hidden => format!("no room for {}", units::counted(hidden as u64, "more line")),
        }
    }

    pub fn draw(&self, drawing: &mut Drawing, first_line: usize) {
        let (colours, body) = (self.colours, self.body());
        if let Some(why) = words::why_empty(self.all) {
            return drawing.text(self.rect.center(), Align2::CENTER_CENTER, why, colours.weak_text);
        }
        self.draw_shares(drawing);
        self.headers().for_each(|(rect, column, title, _)| self.cell(drawing, rect, column, title, colours.weak_text));
        drawing.line([body.left_top(), body.right_top()], 1.0, colours.line);
        let bottom = self.placed_lines(first_line).last().map_or(body.top(), |(rect, _)| rect.bottom());
        if self.all.regions.is_empty() {
            let at = pos2(body.left() + 14.0, bottom + LINE_HEIGHT / 2.0);
            drawing.text(at, Align2::LEFT_CENTER, "No parallel region runs in this range.", colours.weak_text);
        } else if self.placed_lines(first_line).any(|(_, line)| line.cost().is_some()) {
            self.draw_axis(drawing, bottom);
        }
        self.placed_lines(first_line).for_each(|(rect, line)| self.draw_line(drawing, rect, line));
        if self.lines.len() > self.lines_in_sight() {
            let y = |line: usize| body.top() + body.height() * line as f32 / self.lines.len() as f32;
            let (top, end) = (y(first_line), y(first_line + self.lines_in_sight()));
            let thumb = Rect::from_x_y_ranges(body.right() - 3.0..=body.right(), top..=end.max(top + 4.0));
            drawing.fill(thumb, colours.weak_text);
        }
        let mut legend_end = self.table.left();
        for (rect, cause) in self.legend() {
            keys::swatch(drawing, rect.min, cause.colour(), cause.name.to_owned(), colours);
            legend_end = rect.right();
        }
        let scope = shortened(&words::summed_over(self.all), (self.table.right() - legend_end) * 1.12);
        let at = self.table.right_bottom() - vec2(0.0, LINE_HEIGHT / 2.0);
        drawing.text(at, Align2::RIGHT_CENTER, scope.unwrap_or_default(), colours.weak_text);
        let divide = self.table.right() + 7.0;
        drawing.line([pos2(divide, self.rect.top()), pos2(divide, self.rect.bottom())], 1.0, colours.line);
        self.concurrency.draw(drawing, colours);
    }

    fn draw_shares(&self, drawing: &mut Drawing) {
        let ((bar, divide), [serial, parallel]) = (self.share_bar(), self.share_labels());
        drawing.fill(bar.with_max_x(divide), theme::colour(palette::of_name("Idle threads")));
        drawing.fill(bar.with_min_x(divide), theme::colour(palette::of_name("Running")));
        drawing.text(pos2(self.table.left(), bar.center().y), Align2::LEFT_CENTER, serial, self.colours.text);
        drawing.text(pos2(self.table.right(), bar.center().y), Align2::RIGHT_CENTER, parallel, self.colours.text);
    }

    fn largest_gain(&self) -> f64 {
        self.all.regions.first().map_or(0, |region| region.potential_gain_ns).max(1) as f64
    }

    fn x_of_gain(&self, ns: f64) -> f32 {
        let x = self.x_of(Column::Bar).shrink(8.0);
        x.min + x.span().max(0.0) * (ns / self.largest_gain()) as f32
    }

    fn draw_axis(&self, drawing: &mut Drawing, bottom: f32) {
        let most = self.largest_gain();
        let step = round_step(most * 42.0 / f64::from(self.x_of(Column::Bar).span() - 16.0).max(42.0)).max(1.0);
        for tick in (0..=(most / step) as u32).map(|place| f64::from(place) * step) {
            let (x, label) = (self.x_of_gain(tick), if tick == 0.0 { "0".to_owned() } else { units::duration(tick) });
            drawing.line([pos2(x, self.body().top()), pos2(x, bottom + 2.0)], 1.0, self.colours.line);
            drawing.text(pos2(x, bottom + 9.0), Align2::CENTER_CENTER, label, self.colours.weak_text);
        }
    }

    fn cell(&self, drawing: &mut Drawing, line: Rect, column: Column, text: &str, colour: Color32) {
        let (x, y) = (self.x_of(column), line.center().y);
        let (left, anchor) = match column {
            Column::Name => (line.left() + 14.0, Align2::LEFT_CENTER),
            Column::Bar => (x.min + 8.0, Align2::LEFT_CENTER),
            Column::Remark => (x.min, Align2::LEFT_CENTER),
            _ => return drawing.text(pos2(x.max, y), Align2::RIGHT_CENTER, text, colour),
        };
        // The guess at a letter's width is generous.
        let text = shortened(text, (x.max - left) * 1.12).unwrap_or_default();
        drawing.clipped(line.with_max_x(x.max + 10.0), |it| it.text(pos2(left, y), anchor, text, colour));
    }

    fn draw_line(&self, drawing: &mut Drawing, rect: Rect, line: Line) {
        let colours = self.colours;
        if line.is_chosen(self.view) {
            drawing.fill(rect, colours.accent.gamma_multiply(0.2));
        }
        if let Some(is_open) = line.is_open() {
            let corners = [vec2(-2.0, -4.0), vec2(2.0, 0.0), vec2(-2.0, 4.0)];
            let centre = rect.left_center() + vec2(6.0, 0.0);
            drawing.line(corners.map(|it| centre + if is_open { it.yx() } else { it }), 1.5, colours.weak_text);
        }
        let indent = if line.is_open().is_some() { 0.0 } else { 10.0 };
        if let Line::Path { .. } = line {
            // A call path's name is long, and it has no gain.
            let (left, x) = (rect.left() + 14.0 + indent, self.x_of(Column::Bar).center());
            let name = shortened(&line.name(), x - left).unwrap_or_default();
            drawing.fill(rect.with_max_x(self.x_of(Column::Remark).min), colours.canvas);
            drawing.text(pos2(left, rect.center().y), Align2::LEFT_CENTER, name, colours.text);
            return self.cell(drawing, rect, Column::Remark, &line.remark(), colours.text);
        }
        self.cell(drawing, rect.with_min_x(rect.left() + indent), Column::Name, &line.name(), colours.text);
        self.cell(drawing, rect, Column::Elapsed, &time(line.elapsed_ns()), colours.text);
        let is_weighty = |cost: &RegionCost| self.all.share_of(cost.potential_gain_ns) >= WEIGHTY_SHARE;
        let remark_colour = if line.cost().is_some_and(is_weighty) { colours.mark } else { colours.weak_text };
        self.cell(drawing, rect, Column::Remark, &line.remark(), remark_colour);
        let Some(cost) = line.cost() else { return };
        self.cell(drawing, rect, Column::Chunks, &words::chunks(cost), colours.text);
        self.cell(drawing, rect, Column::Gain, &time(cost.potential_gain_ns), colours.text);
        let mut before = 0.0;
        for cause in &CAUSES {
            let after = before + (cause.time)(cost) as f64;
            let x = self.x_of_gain(before)..=self.x_of_gain(after);
            drawing.fill(Rect::from_x_y_ranges(x, rect.y_range().shrink(3.5)), theme::colour(cause.colour()));
            before = after;
        }
    }
}
