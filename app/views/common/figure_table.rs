//! Lines of names and numbers. A figure cannot scroll, so it says how many lines and columns it leaves out.

use egui::{Align2, Rect, pos2, vec2};
use trace_core::query::Rgb;

use crate::drawing::theme::{self, Colours};
use crate::drawing::units;
use crate::drawing::{Drawing, shortened, text_width};

const LEAST_LINE_HEIGHT: f32 = 16.0;
const MOST_LINE_HEIGHT: f32 = 26.0;
const MOST_COLUMN_WIDTH: f32 = 220.0;
const INDENT: f32 = 12.0;
const SWATCH_ROOM: f32 = 15.0;
const PADDING: f32 = 5.0;

#[derive(Default)]
pub struct Line {
    pub name: String,
    pub depth: u32,
    pub swatch: Option<Rgb>,
    /// Each text, with the length of its bar from 0 to 1.
    pub cells: Vec<(String, f64)>,
    pub is_chosen: bool,
}

impl Line {
    pub fn new(name: impl Into<String>, cells: impl IntoIterator<Item = (String, f64)>) -> Self {
        Self { name: name.into(), cells: cells.into_iter().collect(), ..Self::default() }
    }

    fn indent(&self) -> f32 {
        self.depth as f32 * INDENT + self.swatch.map_or(0.0, |_| SWATCH_ROOM)
    }
}

#[derive(Default)]
pub struct Table {
    /// Above the names.
    pub corner: String,
    /// Each may have a second line, and a colour.
    pub headings: Vec<(String, Option<Rgb>)>,
    /// These stay when other lines are left out.
    pub totals: Vec<Line>,
}

impl Table {
    pub fn new(corner: &str, headings: &[&str]) -> Self {
        let headings = headings.iter().map(|&heading| (heading.to_owned(), None)).collect();
        Self { corner: corner.to_owned(), headings, totals: Vec::new() }
    }

    /// Only the lines that fit are made.
    pub fn draw(
        &self,
        drawing: &mut Drawing,
        rect: Rect,
        count: usize,
        line: impl Fn(usize) -> Line,
        colours: Colours,
    ) {
        let head = if self.headings.iter().any(|(heading, _)| heading.contains('\n')) { 36.0 } else { 22.0 };
        // One line is kept for the note.
        let (room, fixed) = (rect.height() - head, self.totals.len() + 1);
        let height = (room / (count + fixed) as f32).floor().clamp(LEAST_LINE_HEIGHT, MOST_LINE_HEIGHT);
        let fitting = ((room / height) as usize).saturating_sub(1);
        // Where totals would take all the room, the lines come first.
        let totals = &self.totals[..self.totals.len().min(fitting.saturating_sub(count.min(3)))];
        let lines: Vec<Line> = (0..count.min(fitting - totals.len())).map(line).collect();
        let edges = self.column_edges(rect, lines.iter().chain(totals));
        let rect = rect.with_max_x(edges[edges.len() - 1]);

        let heading = rect.with_max_y(rect.top() + head);
        self.draw_headings(drawing, heading, &edges, colours);
        let mut place = heading.with_min_y(heading.bottom()).with_max_y(heading.bottom() + height);
        for (number, line) in lines.iter().chain(totals).enumerate() {
            if line.is_chosen {
                drawing.fill(place, colours.accent.gamma_multiply(0.15));
            } else if number >= lines.len() {
                drawing.fill(place, colours.panel);
            }
            draw_line(drawing, place, line, &edges, colours);
            place = place.translate(vec2(0.0, height));
        }
        let left_out = [(count - lines.len(), "line"), (self.headings.len() + 1 - edges.len(), "column")];
        let left_out: Vec<String> =
            left_out.iter().filter(|it| it.0 > 0).map(|&(count, noun)| units::counted(count as u64, noun)).collect();
        let note = match count {
            0 => "None in this range".to_owned(),
            _ if left_out.is_empty() => return,
            _ => format!("No room for {}", left_out.join(" and ")),
        };
        let note = shortened(&note, rect.width()).unwrap_or_default();
        drawing.text(place.left_center() + vec2(PADDING, 0.0), Align2::LEFT_CENTER, note, colours.weak_text);
    }

    /// Where the names end, and then where each column that fits does.
    fn column_edges<'a>(&self, rect: Rect, lines: impl Iterator<Item = &'a Line> + Clone) -> Vec<f32> {
        let names = lines.clone().map(|line| line.indent() + text_width(&line.name));
        let names = names.fold(text_width(&self.corner), f32::max) + 3.0 * PADDING;
        let width = |(column, (heading, _)): (usize, &(String, _))| {
            let cells = lines.clone().filter_map(|line| Some(line.cells.get(column)?.0.as_str()));
            (cells.chain(heading.lines()).map(text_width).fold(30.0, f32::max) + 3.0 * PADDING).min(MOST_COLUMN_WIDTH)
        };
        let mut widths: Vec<f32> = self.headings.iter().enumerate().map(width).collect();
        let names = names.min((rect.width() - widths.iter().sum::<f32>()).max(rect.width() * 0.35));
        let mut spare = rect.width() - names;
        let fits = |&&width: &&f32| (width <= spare + 0.5).then(|| spare -= width).is_some();
        widths.truncate(widths.iter().take_while(fits).count());
        let more = (spare / widths.len().max(1) as f32).clamp(0.0, MOST_COLUMN_WIDTH);
        let mut edges = vec![rect.left() + names];
        widths.iter().for_each(|width| edges.push(edges[edges.len() - 1] + width + more));
        edges
    }

    fn draw_headings(&self, drawing: &mut Drawing, rect: Rect, edges: &[f32], colours: Colours) {
        drawing.fill(rect, colours.panel);
        let corner = shortened(&self.corner, edges[0] - rect.left()).unwrap_or_default();
        drawing.text(rect.left_center() + vec2(PADDING, 0.0), Align2::LEFT_CENTER, corner, colours.weak_text);
        for ((heading, colour), &[left, right]) in self.headings.iter().zip(edges.array_windows()) {
            for (text, y) in heading.lines().zip([10.0, 24.0]) {
                let text = shortened(text, right - left - PADDING).unwrap_or_default();
                drawing.text(pos2(right - PADDING, rect.top() + y), Align2::RIGHT_CENTER, text, colours.text);
            }
            let underline = Rect::from_x_y_ranges(left + 2.0..=right - 2.0, rect.bottom() - 3.0..=rect.bottom());
            colour.iter().for_each(|&colour| drawing.fill(underline, theme::colour(colour)));
        }
    }
}

fn draw_line(drawing: &mut Drawing, rect: Rect, line: &Line, edges: &[f32], colours: Colours) {
    let room = edges[0] - rect.left() - PADDING;
    let start = rect.left_center() + vec2(PADDING + line.indent().min(room * 0.6), 0.0);
    if let Some(colour) = line.swatch {
        drawing.fill(Rect::from_center_size(start - vec2(10.0, 0.0), vec2(10.0, 10.0)), theme::colour(colour));
    }
    let name = shortened(&line.name, edges[0] - start.x).unwrap_or_default();
    drawing.text(start, Align2::LEFT_CENTER, name, colours.text);
    for ((text, share), &[left, right]) in line.cells.iter().zip(edges.array_windows()) {
        let cell = rect.with_min_x(left).with_max_x(right).shrink2(vec2(2.0, 1.0));
        if *share > 0.0 {
            let bar = cell.with_min_x(cell.right() - cell.width() * share.min(1.0) as f32);
            drawing.fill(bar, colours.accent.gamma_multiply(0.25));
        }
        drawing.text(pos2(right - PADDING, cell.center().y), Align2::RIGHT_CENTER, text, colours.text);
    }
}
