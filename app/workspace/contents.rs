//! The views of one trace, and what they share.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use trace_core::model::{Outline, TimeRange};
use trace_core::query::Highlight;

use trace_core::signal::{Meaning, Signal};

use super::dock::Dock;
use super::{AnalysisView, Notebook, PRESETS, Preset, View, ViewId, ViewKind, Viewport, Zoom};
use crate::drawing::rows::RowOptions;

/// What a click on a cell or a legend entry brings out on the timelines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pick {
    Value {
        highlight: Highlight,
        name: String,
    },
    /// What some processes send to others.
    Traffic {
        senders: Range<u32>,
        receivers: Range<u32>,
        collective: bool,
    },
}

impl Pick {
    /// What it brings out on a timeline of `signal`.
    pub fn highlight_on(&self, signal: &Signal) -> Option<Highlight> {
        let Self::Value { highlight, .. } = self else { return None };
        let mut highlight = highlight.clone();
        // A function is the same on every timeline of functions, so each lights its own frames of it.
        if highlight.signal.meaning() == Meaning::Function && signal.meaning() == Meaning::Function {
            highlight.signal = signal.clone();
        }
        highlight.applies_to(signal).then_some(highlight)
    }

    /// The senders and receivers whose messages it brings out.
    pub fn messages_between(&self) -> Option<(Range<u32>, Range<u32>)> {
        match self {
            Self::Traffic { senders, receivers, collective: false } => Some((senders.clone(), receivers.clone())),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workspace {
    pub views: BTreeMap<ViewId, View>,
    pub dock: Dock,
    pub zoom: Zoom,
    pub rows: RowOptions,
    pub notebook: Notebook,
    pub pick: Option<Pick>,
    pub hatches_waits: bool,
    pub shows_critical_path: bool,
    /// How far the zoom may go beyond the trace, for a prediction or another run.
    #[serde(skip)]
    pub horizon: TimeRange,
    next_id: u32,
}

impl Workspace {
    /// The views that suit what the trace holds.
    pub fn for_trace(outline: &Outline) -> Self {
        let mut views: Vec<View> =
            PRESETS.iter().filter(|it| (it.lacks)(outline).is_none()).map(|it| it.view(outline)).collect();
        if outline.is_of_functions() {
            let first = ["functions", "function-summary"].into_iter().filter_map(Preset::named);
            views.splice(..0, first.map(|preset| preset.view(outline)));
        }
        // A trace of counters may have one state, or none, just to be a trace.
        if outline.counts.states <= outline.hierarchy.rows(trace_core::model::Level::Thread).into()
            && !outline.has_functions()
        {
            let of_events: Vec<View> =
                outline.event_types.iter().take(3).map(|&it| View::of_event_type(outline, it)).collect();
            if !of_events.is_empty() {
                views.retain(|view| !view.kind.runs_in_time());
                views.extend(of_events);
            }
        }
        Self::of_views(views, None, outline)
    }

    /// The views' ids count from 0. Those that have no place in `dock` get one.
    pub fn of_views(views: Vec<View>, dock: Option<Dock>, outline: &Outline) -> Self {
        let views: BTreeMap<ViewId, View> = (0..).map(ViewId).zip(views).collect();
        let mut dock = dock.unwrap_or_else(|| Dock::arranged(&views));
        let placed = dock.in_order();
        for (&id, view) in views.iter().filter(|(id, _)| !placed.contains(id)) {
            dock.insert(id, view.kind.runs_in_time(), |it| views.get(&it).is_some_and(|it| it.kind.runs_in_time()));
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

    /// The same views, as tabs: several runs leave room for one at a time.
    pub fn for_comparison(outline: &Outline) -> Self {
        let workspace = Self::for_trace(outline);
        Self { dock: Dock::tabbed(workspace.views.keys().copied()), ..workspace }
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
    pub fn add(&mut self, mut view: View) -> ViewId {
        let numbered = (2..).map(|number| format!("{} {number}", view.title));
        let mut titles = [view.title.clone()].into_iter().chain(numbered);
        view.title = titles.find(|title| self.titled(title).is_none()).unwrap_or_default();
        let id = ViewId(self.next_id);
        self.next_id += 1;
        let in_time = view.kind.runs_in_time();
        self.dock.insert(id, in_time, |other| self.views.get(&other).is_some_and(|it| it.kind.runs_in_time()));
        if let ViewKind::Analysis(analysis) = &view.kind {
            self.dock.widen(id);
            self.hatches_waits |= matches!(analysis, AnalysisView::Waits(_));
        }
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
}
