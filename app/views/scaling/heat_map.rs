//! POP's table over a series, with each cell coloured by how much it deserves attention.

use egui::{Align2, Color32, Rect, pos2, vec2};
use trace_core::model::units;
use trace_core::query::Rgb;
use trace_core::runs::{Factor, Point, Scaling};

use crate::drawing::keys::{SWATCH_LINE_HEIGHT, flow_swatches, swatch};
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, text_width};
use crate::views::runs::words;

const NAMES_WIDTH: f32 = 150.0;
const INDENT: f32 = 10.0;
const MOST_CELL: egui::Vec2 = vec2(150.0, 40.0);

/// Each class from its least value. Blue against orange suits colour-blind readers; POP draws the line at 80%.
const CLASSES: [(f64, Rgb, &str); 5] = [
    (0.9, [103, 169, 207], "over 90%"),
    (0.8, [209, 229, 240], "80 to 90"),
    (0.6, [253, 219, 199], "60 to 80"),
    (0.4, [239, 138, 98], "40 to 60"),
    (0.0, [178, 24, 43], "under 40"),
];

/// The width at which every cell has room for its digits.
pub fn width(scaling: &Scaling) -> f32 {
    NAMES_WIDTH + 16.0 + 72.0 * scaling.points.len().max(3) as f32
}

/// What stands under the factors: each line's title, and its cell for a point that has one.
type Amount = (&'static str, fn(&Point) -> Option<String>);

fn amounts(scaling: &Scaling) -> Vec<Amount> {
    let all: [Amount; 5] = [
        ("Run time", |it| Some(units::duration(it.runtime_ns))),
        (if scaling.is_weak { "Scaled speed-up" } else { "Speed-up" }, |it| Some(format!("{:.2}", it.speed_up))),
        ("Instructions", |it| it.instructions.map(units::large_count)),
        ("IPC", |it| it.ipc.map(|ipc| format!("{ipc:.2}"))),
        ("Frequency in GHz", |it| it.frequency_ghz.map(|ghz| format!("{ghz:.2}"))),
    ];
    all.into_iter().filter(|(_, cell)| scaling.points.iter().any(|point| cell(point).is_some())).collect()
}

/// The table as text, without the factors that no run has.
pub fn lines(scaling: &Scaling) -> Vec<Vec<String>> {
    let line = |title: &str, cell: &dyn Fn(&Point) -> Option<String>| -> Vec<String> {
        [title.to_owned()]
            .into_iter()
            .chain(scaling.points.iter().map(|point| cell(point).unwrap_or_default()))
            .collect()
    };
    let mut lines = vec![
        line(words::parameter(scaling), &|point| Some(units::number(point.parameter))),
        line("Runs", &|point| Some(point.runs.len().to_string())),
    ];
    for factor in Factor::ALL.iter().filter(|it| scaling.points.iter().any(|point| point.efficiency.contains_key(it))) {
        let title = format!("{}{}", "  ".repeat(factor.depth()), factor.title());
        lines.push(line(&title, &|point| point.efficiency.get(factor).copied().map(words::share)));
    }
    lines.into_iter().chain(amounts(scaling).iter().map(|(title, cell)| line(title, cell))).collect()
}

/// Returns where each factor's row is.
pub fn draw(drawing: &mut Drawing, rect: Rect, scaling: &Scaling, colours: Colours) -> Vec<(Rect, Factor)> {
    let rect = rect.shrink2(vec2(8.0, 4.0));
    let amounts = amounts(scaling);
    let key = flow_swatches(CLASSES.iter().map(|class| class.2.to_owned()), rect.width());
    let key_height = key.last().map_or(0.0, |(at, _)| at.y + SWATCH_LINE_HEIGHT) + 4.0;
    let counts = vec2(scaling.points.len() as f32, (Factor::ALL.len() + amounts.len() + 1) as f32);
    let cell = ((rect.size() - vec2(NAMES_WIDTH, key_height)) / counts).clamp(vec2(1.0, 1.0), MOST_CELL);
    let cell_at = |column: usize, row: usize| {
        Rect::from_min_size(rect.min + vec2(NAMES_WIDTH, 0.0) + cell * vec2(column as f32, row as f32), cell)
    };
    let label = |drawing: &mut Drawing, cell: Rect, texts: &[String], colour: Color32| {
        let fitting = texts.iter().find(|text| text_width(text) <= cell.width());
        fitting.into_iter().for_each(|text| drawing.text(cell.center(), Align2::CENTER_CENTER, text, colour));
    };
    let title_at = pos2(rect.left(), cell_at(0, 0).center().y);
    drawing.text(title_at, Align2::LEFT_CENTER, format!("{} (p)", words::parameter(scaling)), colours.weak_text);
    for (column, point) in scaling.points.iter().enumerate() {
        label(drawing, cell_at(column, 0), &[units::number(point.parameter)], colours.text);
    }
    let mut rows = Vec::new();
    for (&factor, row) in Factor::ALL.iter().zip(1..) {
        let line = cell_at(0, row).with_min_x(rect.left()).with_max_x(rect.right());
        let at = line.left_center() + vec2(INDENT * factor.depth() as f32, 0.0);
        drawing.text(at, Align2::LEFT_CENTER, factor.title(), colours.text);
        for (column, point) in scaling.points.iter().enumerate() {
            let cell = cell_at(column, row);
            let Some(&value) = point.efficiency.get(&factor) else {
                drawing.fill(cell.shrink(0.5), colours.panel);
                continue;
            };
            let class = CLASSES.iter().find(|class| value >= class.0);
            let shade = class.map_or(colours.panel, |class| theme::colour(class.1));
            drawing.fill(cell.shrink(0.5), shade);
            label(drawing, cell, &[words::share(value), format!("{:.0}", value * 100.0)], theme::text_on(shade));
        }
        rows.push((line, factor));
    }
    for ((title, text), row) in amounts.iter().zip(Factor::ALL.len() + 1..) {
        drawing.text(pos2(rect.left(), cell_at(0, row).center().y), Align2::LEFT_CENTER, *title, colours.text);
        for (column, point) in scaling.points.iter().enumerate() {
            label(drawing, cell_at(column, row), text(point).as_slice(), colours.text);
        }
    }
    let key_top = cell_at(0, Factor::ALL.len() + amounts.len()).bottom() + 4.0;
    for ((at, text), class) in key.into_iter().zip(CLASSES) {
        swatch(drawing, at + vec2(rect.left(), key_top), class.1, text, colours);
    }
    rows
}
