//! Lets a view that follows the zoom lead to the timeline, without changing under the click.

use egui::Ui;
use trace_core::model::TimeRange;

use super::Scene;
use crate::command::Command;
use crate::state::{Place, ViewId};

#[derive(Default)]
pub struct Visits {
    /// The view's range and the filter of rows before its first click.
    origin: Option<(TimeRange, String)>,
    /// Where the last click took the zoom, once that is known.
    visited: Option<TimeRange>,
}

impl Visits {
    /// The time in sight or, while the zoom stays where a click took it, the time before.
    pub fn range(&mut self, id: ViewId, scene: &Scene) -> TimeRange {
        let now = scene.range_for_lists(id);
        if *self.visited.get_or_insert(now) != now || scene.workspace.zoom.viewport().time != now {
            self.origin = None;
        }
        self.origin.as_ref().map_or(now, |origin| origin.0)
    }

    /// Without ranks of its own, the place keeps those that the user had chosen.
    pub fn visit(&mut self, id: ViewId, mut place: Place, scene: &mut Scene) {
        let (_, filter) =
            self.origin.get_or_insert_with(|| (scene.range_for_lists(id), scene.workspace.rows.filter.clone()));
        place.ranks.get_or_insert_with(|| filter.clone());
        self.visited = None;
        scene.commands.push(Command::Visit(place));
    }

    pub fn back_button(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let about = "Take the timelines back to the time that this view shows";
        if let Some((range, ranks)) = self.origin.take_if(|_| ui.button("Zoom back").on_hover_text(about).clicked()) {
            scene.commands.push(Command::Visit(Place { range: Some(range), ranks: Some(ranks), ..Place::default() }));
        }
    }
}
