//! The third pane: which process, as a list, over the topology, or over the nodes.

use std::sync::Arc;

use egui::{Sense, TextEdit, Ui};
use trace_core::model::{Level, Outline, units};
use trace_core::query::{Breakdown, BreakdownQuery, Topology, TopologyQuery};

use super::instances::DOUBLE_CLICK;
use super::map::Map;
use super::options::{Processes, WaitsView};
use crate::drawing::Drawing;
use crate::views::common::asker::Reply;
use crate::views::common::columns;
use crate::views::common::scene::Scene;
use crate::views::common::table::{Row, Table, Touch};
use crate::views::common::widgets::{choice, named};

#[derive(Default)]
pub struct ProcessesPane {
    /// The answer that the fields below were made from. 100,000 ranks take too long to sort in each frame.
    source: Option<Reply<BreakdownQuery>>,
    by_task: Vec<f64>,
    largest_first: Vec<u32>,
    /// The map that was last drawn, with the sizes of its grid. The map of the nodes has none.
    map: Option<(Option<Vec<u32>>, Map)>,
}

impl ProcessesPane {
    /// Returns whether the user asks for the worst wait of the choice.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        breakdown: &Reply<BreakdownQuery>,
        topology: Option<&Reply<TopologyQuery>>,
        view: &mut WaitsView,
        scene: &mut Scene,
    ) -> bool {
        let (outline, hierarchy) = (scene.outline, &scene.outline.hierarchy);
        if self.source.as_ref().is_none_or(|source| !Arc::ptr_eq(source, breakdown)) {
            (self.by_task, self.largest_first) = by_task(&breakdown.answer, outline);
            (self.source, self.map) = (Some(Arc::clone(breakdown)), None);
        }
        let choices = [
            (Processes::List, "Ranks", "A list, the largest first"),
            (Processes::Grid, "Grid", "A map over the process topology"),
            (Processes::Nodes, "Nodes", "A map over the nodes"),
        ];
        columns::title(ui, "Who", "The chosen problem and call path, by process", |ui| {
            choice(ui, &mut view.processes, &choices)
        });
        match view.processes {
            Processes::List => return self.show_list(ui, view, outline),
            Processes::Grid => self.show_grid(ui, topology, view, scene),
            Processes::Nodes if hierarchy.rows(Level::Node) == 0 => _ = ui.weak("The trace does not say where it ran."),
            Processes::Nodes => {
                let map = made(&mut self.map, None, || node_map(&self.by_task, outline));
                show_map(ui, map, None, |node| outline.row_name(Level::Node, node), scene);
            }
        }
        false
    }

    fn show_list(&self, ui: &mut Ui, view: &mut WaitsView, outline: &Outline) -> bool {
        let touch = table(&self.by_task, &self.largest_first, view.task, outline).show(ui, "processes");
        match touch {
            Some(Touch::Click(place)) => {
                view.task = Some(self.largest_first[place]).filter(|&task| view.task != Some(task))
            }
            Some(Touch::DoubleClick(place)) => view.task = Some(self.largest_first[place]),
            _ => {}
        }
        matches!(touch, Some(Touch::DoubleClick(_)))
    }

    fn show_grid(
        &mut self,
        ui: &mut Ui,
        topology: Option<&Reply<TopologyQuery>>,
        view: &mut WaitsView,
        scene: &mut Scene,
    ) {
        let Some(found) = topology else { return drop(ui.weak("Working…")) };
        let grid = Grid::new(&view.grid, found.answer.as_ref(), self.by_task.len() as u32);
        ui.horizontal(|ui| {
            let hint: Vec<String> = grid.dimensions.iter().map(u32::to_string).collect();
            let edit = TextEdit::singleline(&mut view.grid).hint_text(hint.join("x")).desired_width(64.0);
            named(ui.add(edit), "Size of the grid")
                .on_hover_text("Like 4x8x2. The last size varies fastest, as in MPI");
            ui.weak(&grid.source);
        });
        let key = [&grid.dimensions[..], &[grid.places.is_some().into()]].concat();
        let map = made(&mut self.map, Some(key), || grid.map(&self.by_task));
        let outline = scene.outline;
        if let Some(task) = show_map(ui, map, view.task, |task| outline.row_name(Level::Task, task), scene) {
            view.task = Some(task).filter(|&task| view.task != Some(task));
        }
    }
}

/// Each process's value, and the processes with the largest first.
pub fn by_task(breakdown: &Breakdown, outline: &Outline) -> (Vec<f64>, Vec<u32>) {
    let sum = |task| outline.hierarchy.children(Level::Task, task).map(|it| breakdown.threads[it as usize]).sum();
    let mut tasks: Vec<u32> = (0..outline.hierarchy.rows(Level::Task)).collect();
    let values: Vec<f64> = tasks.iter().copied().map(sum).collect();
    tasks.sort_by(|&one, &other| values[other as usize].total_cmp(&values[one as usize]));
    (values, tasks)
}

pub fn table<'a>(by_task: &'a [f64], largest_first: &'a [u32], chosen: Option<u32>, outline: &'a Outline) -> Table<'a> {
    let most = largest_first.first().map_or(0.0, |&task| by_task[task as usize]).max(1.0);
    let row = move |place: usize| {
        let task = largest_first[place];
        Row {
            share: by_task[task as usize] / most,
            is_selected: chosen == Some(task),
            about: DOUBLE_CLICK.to_owned(),
            ..Row::new(outline.row_name(Level::Task, task), [units::duration(by_task[task as usize])])
        }
    };
    Table::list(&["Who", "Time"], largest_first.len(), row)
}

pub fn node_map(by_task: &[f64], outline: &Outline) -> Map {
    let mut by_node = vec![0.0; outline.hierarchy.rows(Level::Node) as usize];
    let placed = by_task.iter().zip(0..).filter_map(|(it, task)| Some((outline.hierarchy.node_of_task(task)?, it)));
    placed.for_each(|(node, value)| by_node[node as usize] += value);
    Map::new(&squarish(by_node.len() as u32), by_node.into_iter().zip(0..).map(|(value, node)| (node, node, value)))
}

/// How the processes are arranged.
pub struct Grid<'a> {
    dimensions: Vec<u32>,
    places: Option<&'a Vec<Option<u32>>>,
    /// Where that comes from.
    source: String,
}

impl<'a> Grid<'a> {
    pub fn new(typed: &str, found: Option<&'a Topology>, tasks: u32) -> Self {
        let (dimensions, places, source) = match (parse_grid(typed, tasks), found) {
            (Some(typed), _) => (typed, None, "as typed".to_owned()),
            _ if !typed.trim().is_empty() => (squarish(tasks), None, format!("must hold {tasks} ranks")),
            (None, Some(Topology { dimensions, places, .. })) => (
                dimensions.clone(),
                places.as_ref(),
                (if places.is_some() { "recorded" } else { "from the messages" }).into(),
            ),
            (None, None) => (squarish(tasks), None, "no grid was found".to_owned()),
        };
        Self { dimensions, places, source }
    }

    pub fn map(&self, by_task: &[f64]) -> Map {
        let place = |task: u32| self.places.map_or(Some(task), |places| places.get(task as usize).copied()?);
        Map::new(&self.dimensions, by_task.iter().zip(0..).filter_map(|(&it, task)| Some((place(task)?, task, it))))
    }
}

fn made(kept: &mut Option<(Option<Vec<u32>>, Map)>, grid: Option<Vec<u32>>, make: impl FnOnce() -> Map) -> &Map {
    kept.take_if(|(old, _)| *old != grid);
    &kept.get_or_insert_with(|| (grid, make())).1
}

/// Returns the row that is clicked.
fn show_map(ui: &mut Ui, map: &Map, selected: Option<u32>, name: impl Fn(u32) -> String, scene: &Scene) -> Option<u32> {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK);
    let mut drawing = Drawing::default();
    let grid = map.draw(&mut drawing, rect.shrink(4.0), selected, scene.colours);
    drawing.paint(ui.painter());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Map of the processes"));
    let (row, value) = map.at(grid, response.hover_pos()?)?;
    response.on_hover_text_at_pointer(format!("{}: {}", name(row), units::duration(value))).clicked().then_some(row)
}

fn squarish(cells: u32) -> Vec<u32> {
    let columns = f64::from(cells.max(1)).sqrt().ceil() as u32;
    vec![cells.max(1).div_ceil(columns), columns]
}

/// Sizes like `4x8`, which hold all the tasks and are not mostly empty.
fn parse_grid(text: &str, tasks: u32) -> Option<Vec<u32>> {
    let sizes = text.split(['x', 'X', '×', '*', ',', ' ']).filter(|size| !size.is_empty());
    let sizes: Vec<u32> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
    let cells = sizes.iter().try_fold(1_u32, |cells, &size| cells.checked_mul(size))?;
    (!sizes.is_empty() && (tasks.max(1)..=tasks.saturating_mul(2)).contains(&cells)).then_some(sizes)
}
