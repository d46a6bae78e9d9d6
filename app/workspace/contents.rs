//! The views of one trace, and what they share.

use std::collections::BTreeMap;

use trace_core::model::{Outline, TimeRange};
use trace_core::signal::{Meaning, Signal};

use super::dock::Dock;
use super::notebook::Notebook;
use super::numbering::{Named, Names, Numbering, Renumbering};
use super::pick::Pick;
use super::view::{ViewId, ViewSetup};
use super::zoom::{Viewport, Zoom};
use crate::drawing::rows::RowOptions;

#[derive(Clone, Debug)]
pub struct Workspace {
    pub views: BTreeMap<ViewId, ViewSetup>,
    pub dock: Dock,
    pub zoom: Zoom,
    pub rows: RowOptions,
    pub notebook: Notebook,
    pub pick: Option<Pick>,
    pub hatches_waits: bool,
    pub shows_critical_path: bool,
    /// How far the zoom may go beyond the trace, for a prediction or another run.
    pub horizon: TimeRange,
    next_id: u32,
}

impl Workspace {
    /// The views' ids count from 0. Those that have no place in `dock` get one.
    pub fn of_views(views: Vec<ViewSetup>, dock: Option<Dock>, outline: &Outline) -> Self {
        let views: BTreeMap<ViewId, ViewSetup> = (0..).map(ViewId).zip(views).collect();
        let mut dock = dock.unwrap_or_else(|| Dock::arranged(&views));
        let placed = dock.in_order();
        for (&id, view) in views.iter().filter(|(id, _)| !placed.contains(id)) {
            dock.insert(id, view.options.runs_in_time(), |it| {
                views.get(&it).is_some_and(|it| it.options.runs_in_time())
            });
        }
        Self {
            dock,
            next_id: views.len() as u32,
            views,
            zoom: Zoom::new(Viewport::whole(outline.range())),
            rows: RowOptions::default(),
            notebook: Notebook::default(),
            pick: None,
            horizon: TimeRange::default(),
            hatches_waits: false,
            shows_critical_path: false,
        }
    }

    /// Takes all but the zoom and the notebook from the workspace of another trace. `number` tells the copies apart.
    pub fn copy_views(&mut self, other: &Self, number: usize) {
        // Each trace numbers its functions and call sites in its own way.
        let is_common = |pick: &Pick| match pick {
            Pick::Value { highlight, .. } => {
                [Signal::mpi_calls(), Signal::states(), Signal::waits()].contains(&highlight.signal)
            }
            Pick::Traffic { .. } => false,
        };
        let (zoom, notebook) = (self.zoom.clone(), std::mem::take(&mut self.notebook));
        *self = Self {
            dock: other.dock.copy(number),
            pick: other.pick.clone().filter(is_common),
            zoom,
            notebook,
            ..other.clone()
        };
    }

    /// A title that is taken gets a number.
    pub fn add(&mut self, mut view: ViewSetup) -> ViewId {
        let numbered = (2..).map(|number| format!("{} {number}", view.title));
        let mut titles = [view.title.clone()].into_iter().chain(numbered);
        view.title = titles.find(|title| self.titled(title).is_none()).unwrap_or_default();
        let id = ViewId(self.next_id);
        self.next_id += 1;
        let in_time = view.options.runs_in_time();
        self.dock.insert(id, in_time, |other| self.views.get(&other).is_some_and(|it| it.options.runs_in_time()));
        if view.options.is_analysis() {
            self.dock.widen(id);
        }
        self.hatches_waits |= view.options.turns_on_hatching();
        self.views.insert(id, view);
        id
    }

    /// The highlighted function, as its value in the signal of functions.
    pub fn picked_function(&self) -> Option<f64> {
        match &self.pick {
            Some(Pick::Value { highlight, .. }) if highlight.signal.meaning() == Meaning::Function => {
                Some(highlight.value)
            }
            _ => None,
        }
    }

    pub fn titled(&self, title: &str) -> Option<ViewId> {
        self.views.iter().find(|(_, view)| view.title == title).map(|(&id, _)| id)
    }

    pub fn remove(&mut self, id: ViewId) {
        self.views.remove(&id);
        self.dock.remove(id);
    }

    /// The view's own zoom if it is unlinked, and else the shared one.
    pub fn zoom_of(&self, view: Option<ViewId>) -> &Zoom {
        view.and_then(|id| self.views.get(&id)?.own_zoom.as_ref()).unwrap_or(&self.zoom)
    }

    pub fn zoom_of_mut(&mut self, view: Option<ViewId>) -> &mut Zoom {
        view.and_then(|id| self.views.get_mut(&id)?.own_zoom.as_mut()).unwrap_or(&mut self.zoom)
    }

    pub fn has_call_paths(&self) -> bool {
        self.views.values().any(|view| view.options.has_call_paths())
    }

    /// Every number in the views and the highlight that has a name in this trace.
    pub fn named(&self, names: Names) -> Vec<Named> {
        let name_of = |numbering: &Numbering, number| names.name_of(numbering, number);
        let mut renumbering = Renumbering::new(&name_of, None);
        self.views.values().for_each(|view| view.options.clone().renumber(&mut renumbering));
        renumbering.pick(&mut self.pick.clone());
        renumbering.met
    }

    /// Makes each of `named` mean in this trace what it meant in its own. Returns a sentence for each that the trace
    /// lacks, and that is dropped.
    pub fn renumber(&mut self, named: &[Named], names: Names) -> Vec<String> {
        let name_of = |numbering: &Numbering, number| {
            Some(named.iter().find(|it| it.number == number && it.numbering == *numbering)?.name.clone())
        };
        let (mut renumbering, mut dropped) = (Renumbering::new(&name_of, Some(names)), Vec::new());
        for view in self.views.values_mut() {
            view.options.renumber(&mut renumbering);
            dropped.extend(renumbering.take_gone(&format!("the view {:?}", view.title)));
        }
        renumbering.pick(&mut self.pick);
        dropped.extend(renumbering.take_gone("the highlight"));
        dropped
    }
}
