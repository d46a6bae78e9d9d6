//! The bursts of computation as a scatter plot, and their clusters as a table.

mod scatter;
pub mod table;

use egui::{Pos2, Rect, Response, Sense, Ui};
use serde::{Deserialize, Serialize};
use trace_core::model::{Outline, units};
use trace_core::query::{Cluster, Clusters, ClustersQuery, Highlight, Scope};
use trace_core::signal::{Signal, cluster_name};

use self::scatter::Scatter;
use super::common::asker::{Fetched, Reply};
use super::common::columns;
use super::common::figure::{Figure, MARGIN};
use super::common::preset::{Preset, Section};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::table::Touch;
use super::common::view::{Pane, View};
use super::timeline::{Paint, TimelineView};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Pick, Place, ViewId};

/// The corners of a drawn outline are at least this far apart, in points.
const CORNER_SPACING: f32 = 6.0;
/// How near the pointer must be to a dot to read it.
const REACH: f32 = 10.0;
const DRAWN: &str = "the bursts within the outline";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClustersView;

impl Options for ClustersView {
    fn is_analysis(&self) -> bool {
        true
    }

    fn needs_wait_analysis(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct ClustersPane {
    clusters: Slot<ClustersQuery>,
    /// What the user is drawing, or has drawn, in the plot's own units.
    outline: Vec<[f64; 2]>,
}

impl Pane for ClustersPane {}

impl ClustersPane {
    fn fetch(&mut self, sight: &Sight) -> Fetched<Reply<ClustersQuery>> {
        sight.asker.ask(&mut self.clusters, ClustersQuery(Scope::Within(sight.range())))
    }

    fn show_scatter(&mut self, ui: &mut Ui, id: ViewId, found: &Clusters, scene: &mut Scene) {
        let (rect, mut drawing) = (ui.available_rect_before_wrap(), Drawing::default());
        let Some(scatter) = Scatter::new(found, rect) else { return };
        scatter.draw(&mut drawing, scene.colours);
        let response = scene.plot(ui, id, rect, Sense::CLICK | Sense::DRAG);
        self.follow_drag(ui, &response, &scatter, scene);
        let is_picked = scene.workspace.pick == Some(self.drawn_pick());
        if let Some(first) = self.outline.first().filter(|_| response.dragged() || is_picked) {
            let corners: Vec<Pos2> = self.outline.iter().chain([first]).map(|&it| scatter.position(it)).collect();
            drawing.line(corners, 1.5, scene.colours.text);
        }
        drawing.paint(&ui.painter_at(rect));
        let Some(pointer) = response.hover_pos().filter(|_| !response.dragged()) else { return };
        let near = found.dots.iter().find(|dot| scatter.position(dot.at).distance(pointer) < REACH);
        let cluster = near.and_then(|dot| table::all(found).find(|it| it.number == dot.cluster));
        if let Some(cluster) = cluster.filter(|_| response.clicked()) {
            highlight(pick_of(cluster), scene);
        }
        let about = near.map_or(String::new(), |dot| format!("{}\n", scatter.in_words(dot, scene.outline)));
        response.on_hover_text_at_pointer(about + "Draw around points to see them on the timeline");
    }

    fn follow_drag(&mut self, ui: &Ui, response: &Response, scatter: &Scatter, scene: &mut Scene) {
        if response.drag_started() {
            self.outline = Vec::from_iter(ui.input(|input| input.pointer.press_origin()).map(|at| scatter.values(at)));
        }
        let is_far =
            |at: &Pos2| self.outline.last().is_none_or(|&last| scatter.position(last).distance(*at) >= CORNER_SPACING);
        let corner =
            response.interact_pointer_pos().filter(|at| (response.dragged() || response.drag_stopped()) && is_far(at));
        self.outline.extend(corner.map(|at| scatter.values(at)));
        if response.drag_stopped() && self.outline.len() >= 3 {
            highlight(self.drawn_pick(), scene);
        }
    }

    fn drawn_pick(&self) -> Pick {
        Pick::Value {
            highlight: Highlight::new(Signal::bursts_within(&self.outline), 1.0, None),
            name: DRAWN.to_owned(),
        }
    }
}

fn pick_of(cluster: &Cluster) -> Pick {
    let highlight = Highlight::new(Signal::clusters(), cluster.number.into(), None);
    Pick::Value { highlight, name: cluster_name(cluster.number) }
}

fn highlight(pick: Pick, scene: &mut Scene) {
    scene.commands.push(Command::Pick(Some(pick)));
    scene.commands.push(Command::Visit(Place { views: vec!["cluster-timeline"], ..Place::default() }));
}

impl View for ClustersView {
    const NAME: &'static str = "clusters";
    const PRESETS: &'static [Preset] = &[
        Preset {
            name: "clusters",
            title: "Clusters",
            about: "The bursts of computation, grouped by their instructions and IPC, or else by their durations",
            section: Section::Analyses,
            lacks: Outline::lacks_bursts,
            options: |_| Self.into(),
        },
        Preset {
            name: "cluster-timeline",
            title: "Cluster timeline",
            about: "The cluster that each burst of computation belongs to",
            section: Section::Gallery,
            lacks: Outline::lacks_bursts,
            options: |_| TimelineView::new(Signal::clusters(), Paint::Categories).into(),
        },
    ];
    type Pane = ClustersPane;

    fn show(&mut self, pane: &mut ClustersPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let found = &pane.fetch(&scene.sight(id))?.answer;
        if found.dots.is_empty() {
            ui.centered_and_justified(|ui| ui.weak(table::summary(found)));
            return Ok(());
        }
        columns::show(ui, [1.4, 3.0], |ui, place| {
            if place == 0 {
                return pane.show_scatter(ui, id, found, scene);
            }
            columns::title(ui, "Clusters", "Click one to see it on the timeline", |ui| {
                _ = ui.weak(table::summary(found))
            });
            let is_picked = |cluster: &Cluster| scene.workspace.pick == Some(pick_of(cluster));
            let clicked = table::of(found, is_picked).show(ui, "clusters").and_then(Touch::clicked_row);
            clicked.and_then(|row| table::all(found).nth(row)).into_iter().for_each(|it| highlight(pick_of(it), scene));
        });
        Ok(())
    }

    fn figure(&self, pane: &mut ClustersPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let (found, colours) = (&pane.fetch(sight)?.answer, figure.colours);
        let mut plot: Rect = figure.body;
        if !figure.is_beside_table {
            let height = (18.0 * (table::all(found).count() + 3) as f32).min(plot.height() / 2.0);
            let below;
            (plot, below) = plot.split_top_bottom_at_y(plot.bottom() - height);
            table::of(found, |_| false).draw(&mut figure.drawing, below.with_min_y(below.top() + MARGIN), colours);
        }
        Scatter::new(found, plot).into_iter().for_each(|scatter| scatter.draw(&mut figure.drawing, colours));
        Ok(units::counted(table::all(found).map(|it| it.bursts).sum(), "burst"))
    }
}
