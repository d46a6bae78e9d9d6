//! The wait states as a figure.

use std::collections::HashSet;

use egui::{Rect, vec2};
use trace_core::model::{Level, Outline};

use super::fetch::Answers;
use super::options::{Processes, WaitsView};
use super::processes::{self, Grid};
use super::{instances, paths, problems};
use crate::views::common::figure::{Figure, MARGIN};

/// A narrower figure has its four panes in two rows.
const LEAST_WIDTH_IN_ONE_ROW: f32 = 900.0;

pub fn draw(view: &WaitsView, answers: &Answers, outline: &Outline, figure: &mut Figure) {
    let across = if figure.body.width() < LEAST_WIDTH_IN_ONE_ROW { 2 } else { 4 };
    let step = (figure.body.size() + vec2(MARGIN, MARGIN)) / vec2(across as f32, (4 / across) as f32);
    let [problem, path, process, worst] = [0, 1, 2, 3].map(|place| {
        let corner = figure.body.min + step * vec2((place % across) as f32, (place / across) as f32);
        Rect::from_min_size(corner, step - vec2(MARGIN, MARGIN))
    });
    let (summary, breakdown, colours) = (&answers.summary.answer, &answers.breakdown.answer, figure.colours);
    let metrics = problems::listed(summary, None, view.metric);
    problems::table(&metrics, summary, None, view.metric).draw(&mut figure.drawing, problem, colours);
    let all_paths = paths::listed(breakdown, &HashSet::new());
    paths::table(&all_paths, breakdown, view.path).draw(&mut figure.drawing, path, colours);
    draw_processes(figure, process, answers, view, outline);
    let waits = answers.worst.as_ref().map_or(&[][..], |worst| &worst.answer);
    instances::table(waits, None, outline).draw(&mut figure.drawing, worst, colours);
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
            let table = processes::table(&by_task, &largest_first, view.task, outline);
            table.draw(&mut figure.drawing, rect, figure.colours);
        }
    }
}
