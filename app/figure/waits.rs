//! Wait states: which problem, where in the program, which process, and the worst instances.

use anyhow::Result;
use egui::{Rect, vec2};
use trace_core::model::Level;
use trace_core::query::{Breakdown, BreakdownQuery, Metric, TopologyQuery, WaitSummaryQuery};

use super::table::{Line, Table};
use super::{Figure, MARGIN};
use crate::drawing::rows::row_name;
use crate::drawing::{palette, units};
use crate::sentences;
use crate::views::waits::processes::{self, Grid};
use crate::views::waits::{MOST_LISTED, instances, problems, worst_query};
use crate::workspace::{Processes, WaitsView};

/// A narrower figure has its four panes in two rows.
const LEAST_WIDTH_IN_ONE_ROW: f32 = 900.0;

impl Figure<'_> {
    pub(super) fn waits(&mut self, view: &WaitsView) -> Result<String> {
        let across = if self.body.width() < LEAST_WIDTH_IN_ONE_ROW { 2 } else { 4 };
        let step = (self.body.size() + vec2(MARGIN, MARGIN)) / vec2(across as f32, (4 / across) as f32);
        let [problem, path, process, worst] = [0, 1, 2, 3].map(|place| {
            let corner = self.body.min + step * vec2((place % across) as f32, (place / across) as f32);
            Rect::from_min_size(corner, step - vec2(MARGIN, MARGIN))
        });
        let breakdown = self.trace.ask(BreakdownQuery::new(view.metric, self.range, view.path))?;
        self.problems(problem, view)?;
        self.paths(path, &breakdown, view);
        self.processes(process, &breakdown, view)?;
        self.worst_waits(worst, view)?;
        Ok(format!("{}, summed over threads", sentences::metric(view.metric).0))
    }

    fn problems(&mut self, rect: Rect, view: &WaitsView) -> Result<()> {
        let summary = self.trace.ask(WaitSummaryQuery(self.range))?;
        let metrics = problems::listed(&summary, None, view.metric);
        let line = |place: usize| {
            let (depth, metric) = metrics[place];
            let swatch = if let Metric::Pattern(it) = metric { Some(palette::of_name(it.title())) } else { None };
            let line =
                timed(sentences::metric(metric).0, summary.value(metric) as f64, summary.waiting.total_ns as f64);
            Line { depth, swatch, is_chosen: metric == view.metric, ..line }
        };
        Table::new("Problem", &["Time"]).draw(&mut self.drawing, rect, metrics.len(), line, self.colours);
        Ok(())
    }

    fn paths(&mut self, rect: Rect, breakdown: &Breakdown, view: &WaitsView) {
        let total: f64 = breakdown.paths.iter().map(|path| path.exclusive_ns).sum();
        let line = |place: usize| {
            let path = &breakdown.paths[place];
            let is_chosen = view.path == Some(path.path);
            Line { depth: path.depth, is_chosen, ..timed(&path.name, path.inclusive_ns, total) }
        };
        Table::new("Where", &["Time"]).draw(&mut self.drawing, rect, breakdown.paths.len(), line, self.colours);
    }

    fn processes(&mut self, rect: Rect, breakdown: &Breakdown, view: &WaitsView) -> Result<()> {
        let outline = self.outline;
        let (by_task, largest_first) = processes::by_task(breakdown, outline);
        match view.processes {
            Processes::Grid => {
                let topology = self.trace.ask(TopologyQuery)?;
                let map = Grid::new(&view.grid, topology.as_ref(), by_task.len() as u32).map(&by_task);
                map.draw(&mut self.drawing, rect, view.task, self.colours);
            }
            Processes::Nodes if outline.hierarchy.rows(Level::Node) > 0 => {
                processes::node_map(&by_task, outline).draw(&mut self.drawing, rect, None, self.colours);
            }
            _ => {
                let most = by_task.iter().copied().fold(0.0, f64::max);
                let line = |place: usize| {
                    let task = largest_first[place];
                    let line = timed(&row_name(outline, Level::Task, task), by_task[task as usize], most);
                    Line { is_chosen: view.task == Some(task), ..line }
                };
                Table::new("Who", &["Time"]).draw(&mut self.drawing, rect, by_task.len(), line, self.colours);
            }
        }
        Ok(())
    }

    fn worst_waits(&mut self, rect: Rect, view: &WaitsView) -> Result<()> {
        let worst = self.trace.ask(worst_query(view, self.range, MOST_LISTED, self.outline))?;
        let longest = worst.iter().map(|wait| wait.range.duration()).max().unwrap_or(0) as f64;
        let line = |place: usize| {
            let wait = &worst[place];
            let line = timed(&instances::name(wait, self.outline), wait.range.duration() as f64, longest);
            Line { swatch: Some(palette::of_name(wait.pattern.title())), ..line }
        };
        Table::new("Worst waits", &["Time"]).draw(&mut self.drawing, rect, worst.len(), line, self.colours);
        Ok(())
    }
}

fn timed(name: &str, time_ns: f64, full_bar_ns: f64) -> Line {
    Line::new(name, [(units::duration(time_ns), time_ns / full_bar_ns.max(1.0))])
}
