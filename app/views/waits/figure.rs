//! The wait states as a figure.

use egui::{Rect, vec2};
use trace_core::model::{Level, Outline};
use trace_core::query::{Breakdown, Metric, WaitInstance, WaitSummary};

use super::fetch::Answers;
use super::options::{Processes, WaitsView};
use super::processes::{self, Grid};
use super::{instances, problems};
use crate::drawing::rows::row_name;
use crate::drawing::{palette, units};
use crate::sentences;
use crate::views::common::figure::{Figure, MARGIN};
use crate::views::common::figure_table::{Line, Table};

/// A narrower figure has its four panes in two rows.
const LEAST_WIDTH_IN_ONE_ROW: f32 = 900.0;

pub fn draw(view: &WaitsView, answers: &Answers, outline: &Outline, figure: &mut Figure) {
    let across = if figure.body.width() < LEAST_WIDTH_IN_ONE_ROW { 2 } else { 4 };
    let step = (figure.body.size() + vec2(MARGIN, MARGIN)) / vec2(across as f32, (4 / across) as f32);
    let [problem, path, process, worst] = [0, 1, 2, 3].map(|place| {
        let corner = figure.body.min + step * vec2((place % across) as f32, (place / across) as f32);
        Rect::from_min_size(corner, step - vec2(MARGIN, MARGIN))
    });
    draw_problems(figure, problem, &answers.summary.answer, view);
    draw_paths(figure, path, &answers.breakdown.answer, view);
    draw_processes(figure, process, answers, view, outline);
    draw_worst(figure, worst, answers.worst.as_ref().map_or(&[], |it| &it.answer), outline);
}

fn draw_problems(figure: &mut Figure, rect: Rect, summary: &WaitSummary, view: &WaitsView) {
    let metrics = problems::listed(summary, None, view.metric);
    let line = |place: usize| {
        let (depth, metric) = metrics[place];
        let swatch = if let Metric::Pattern(it) = metric { Some(palette::of_name(it.title())) } else { None };
        let line = timed(sentences::metric(metric).0, summary.value(metric) as f64, summary.waiting.total_ns as f64);
        Line { depth, swatch, is_chosen: metric == view.metric, ..line }
    };
    Table::new("Problem", &["Time"]).draw(&mut figure.drawing, rect, metrics.len(), line, figure.colours);
}

fn draw_paths(figure: &mut Figure, rect: Rect, breakdown: &Breakdown, view: &WaitsView) {
    let total: f64 = breakdown.paths.iter().map(|path| path.exclusive_ns).sum();
    let line = |place: usize| {
        let path = &breakdown.paths[place];
        let is_chosen = view.path == Some(path.path);
        Line { depth: path.depth, is_chosen, ..timed(&path.name, path.inclusive_ns, total) }
    };
    Table::new("Where", &["Time"]).draw(&mut figure.drawing, rect, breakdown.paths.len(), line, figure.colours);
}

fn draw_processes(figure: &mut Figure, rect: Rect, answers: &Answers, view: &WaitsView, outline: &Outline) {
    let (by_task, largest_first) = processes::by_task(&answers.breakdown.answer, outline);
    match view.processes {
        Processes::Grid => {
            let topology = answers.topology.as_ref().and_then(|it| it.answer.as_ref());
            let map = Grid::new(&view.grid, topology, by_task.len() as u32).map(&by_task);
            map.draw(&mut figure.drawing, rect, view.task, figure.colours);
        }
        Processes::Nodes if outline.hierarchy.rows(Level::Node) > 0 => {
            processes::node_map(&by_task, outline).draw(&mut figure.drawing, rect, None, figure.colours);
        }
        _ => {
            let most = by_task.iter().copied().fold(0.0, f64::max);
            let line = |place: usize| {
                let task = largest_first[place];
                let line = timed(&row_name(outline, Level::Task, task), by_task[task as usize], most);
                Line { is_chosen: view.task == Some(task), ..line }
            };
            Table::new("Who", &["Time"]).draw(&mut figure.drawing, rect, by_task.len(), line, figure.colours);
        }
    }
}

fn draw_worst(figure: &mut Figure, rect: Rect, worst: &[WaitInstance], outline: &Outline) {
    let longest = worst.iter().map(|wait| wait.range.duration()).max().unwrap_or(0) as f64;
    let line = |place: usize| {
        let wait = &worst[place];
        let line = timed(&instances::name(wait, outline), wait.range.duration() as f64, longest);
        Line { swatch: Some(palette::of_name(wait.pattern.title())), ..line }
    };
    Table::new("Worst waits", &["Time"]).draw(&mut figure.drawing, rect, worst.len(), line, figure.colours);
}

fn timed(name: &str, time_ns: f64, full_bar_ns: f64) -> Line {
    Line::new(name, [(units::duration(time_ns), time_ns / full_bar_ns.max(1.0))])
}
