//! The views of one trace, where they sit, and what they share.

use egui_tiles::Tiles;
use serde::{Deserialize, Serialize};
use trace_core::model::{Level, TimeRange};
use trace_core::query::Highlight;

use super::layout::Tile;
use super::names::StoredName;
use super::options::StoredOptions;
use crate::drawing::rows::{Grouping, RowOptions};
use crate::workspace::saved::is_default;
use crate::workspace::saved::number::{Number, Rows, Span};
use crate::workspace::saved::signal::StoredSignal;
use crate::workspace::{Dock, Named, Names, Numbering, Pick, ViewId, ViewSetup, Viewport, Workspace, Zoom};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredViews {
    #[serde(default)]
    zoom: StoredZoom,
    /// How far the zoom may go beyond the trace.
    #[serde(default, skip_serializing_if = "is_default")]
    horizon_ns: Span,
    #[serde(default, skip_serializing_if = "is_default")]
    grouping: Grouping,
    #[serde(default, skip_serializing_if = "is_default")]
    row_filter: String,
    #[serde(default, skip_serializing_if = "is_default")]
    highlight: Option<StoredPick>,
    #[serde(default, skip_serializing_if = "is_default")]
    hatch_waits: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    critical_path: bool,
    views: Vec<StoredView>,
    /// Views that have no place in it are added as new ones are.
    #[serde(default, skip_serializing_if = "is_default")]
    layout: Option<Tile>,
    /// The names of the functions and call paths that the views hold by number. Other numbers are never changed.
    #[serde(default, skip_serializing_if = "is_default")]
    names: Vec<StoredName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredView {
    title: String,
    shows: StoredOptions,
    /// Set if the view is unlinked.
    #[serde(default, skip_serializing_if = "is_default")]
    zoom: Option<StoredZoom>,
}

/// Without a time or rows, it shows all of them, also if a new recording of the trace is longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredZoom {
    #[serde(default, skip_serializing_if = "is_default")]
    time_ns: Option<Span>,
    #[serde(default, skip_serializing_if = "is_default")]
    rows: Option<Band>,
}

/// The top and the bottom, as shares of all the rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Number; 2]")]
struct Band([Number; 2]);

impl TryFrom<[Number; 2]> for Band {
    type Error = String;

    fn try_from(edges @ [Number(top), Number(bottom)]: [Number; 2]) -> Result<Self, String> {
        let is_in_order = [0.0, top, bottom, 1.0].is_sorted();
        is_in_order
            .then_some(Self(edges))
            .ok_or_else(|| format!("the rows from {top} to {bottom} must rise within 0 to 1"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum StoredPick {
    Value {
        name: String,
        signal: StoredSignal,
        value: Number,
        #[serde(default, skip_serializing_if = "is_default")]
        rows: Option<Rows>,
    },
    Traffic {
        senders: Rows,
        receivers: Rows,
        #[serde(default, skip_serializing_if = "is_default")]
        collective: bool,
    },
}

impl StoredViews {
    /// There is none if the whole run is in sight.
    pub fn zoomed_time(&self) -> Option<TimeRange> {
        self.zoom.time_ns.map(|span| span.0)
    }

    pub fn of(workspace: &Workspace, names: Names) -> Self {
        let outline = names.outline;
        let zoom = |zoom: &Zoom| StoredZoom::of(zoom.viewport(), outline.range());
        let view = |view: &ViewSetup| StoredView {
            title: view.title.clone(),
            shows: StoredOptions(view.options.clone()),
            zoom: view.own_zoom.as_ref().map(zoom),
        };
        let (tree, ids): (_, Vec<ViewId>) = (&workspace.dock.tree, workspace.views.keys().copied().collect());
        Self {
            zoom: zoom(&workspace.zoom),
            horizon_ns: Span(workspace.horizon),
            grouping: workspace.rows.grouping,
            row_filter: workspace.rows.filter.clone(),
            highlight: workspace.pick.clone().map(StoredPick::of),
            hatch_waits: workspace.hatches_waits,
            critical_path: workspace.shows_critical_path,
            views: workspace.views.values().map(view).collect(),
            layout: tree.root.and_then(|root| Tile::of(&tree.tiles, root, &ids)),
            names: workspace.named(names).into_iter().map(StoredName::of).collect(),
        }
    }

    pub fn has_view_titled(&self, title: &str) -> bool {
        self.views.iter().any(|view| view.title == title)
    }

    /// Whether [`Self::to_workspace`] needs the trace's call paths.
    pub fn has_call_paths(&self) -> bool {
        self.views.iter().any(|view| view.shows.0.has_call_paths())
    }

    /// Version 1 has no `names`, but a highlight there has the words of its legend entry or table cell.
    pub(super) fn name_highlight_of_version_1(&mut self) {
        let Some(StoredPick::Value { name, signal, value, rows }) = &self.highlight else { return };
        // A cell's words are like "MPI_Recv on Rank 3", and a value without a label is its number.
        let name = name.rsplit_once(" on ").filter(|_| rows.is_some()).map_or(&**name, |(name, _)| name);
        if let Some(of) = signal.signal().numbering().filter(|_| name.parse::<f64>().is_err()) {
            let named = Named { numbering: Numbering::Values(of), number: value.0, name: vec![name.to_owned()] };
            self.names.push(StoredName::of(named));
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let mut is_placed = vec![false; self.views.len()];
        self.layout.iter().try_for_each(|root| root.check(&mut is_placed)).map_err(|why| format!("layout{why}"))
    }

    /// Also returns what does not fit this trace and is left out, a sentence each.
    pub fn to_workspace(&self, names: Names) -> (Workspace, Vec<String>) {
        let outline = names.outline;
        let zoom = |zoom: StoredZoom| zoom.restored(outline.range(), self.horizon_ns.0);
        let (tasks, mut misfits) = (outline.hierarchy.rows(Level::Task), Vec::new());
        let mut misfit =
            |what: &str| misfits.push(format!("{what} names a process that is not among the trace's {tasks}"));
        let views = self.views.iter().map(|view| {
            let mut options = view.shows.0.clone();
            if options.drop_absent_processes(tasks) {
                misfit(&format!("the view {:?}", view.title));
            }
            ViewSetup { title: view.title.clone(), options, own_zoom: view.zoom.map(zoom) }
        });
        let mut tiles = Tiles::default();
        let dock = self.layout.as_ref().map(|root| Dock::of_tiles(root.insert_into(&mut tiles), tiles));
        let mut workspace = Workspace::of_views(views.collect(), dock, outline);
        workspace.pick = self.highlight.as_ref().map(StoredPick::pick);
        let is_absent = |pick: &mut Pick| matches!(pick, Pick::Traffic { senders, receivers, .. } if senders.end.max(receivers.end) > tasks);
        if workspace.pick.take_if(is_absent).is_some() {
            misfit("the highlight");
        }
        (workspace.zoom, workspace.horizon) = (zoom(self.zoom), self.horizon_ns.0);
        workspace.rows = RowOptions { grouping: self.grouping, filter: self.row_filter.clone() };
        (workspace.hatches_waits, workspace.shows_critical_path) = (self.hatch_waits, self.critical_path);
        misfits.extend(workspace.renumber(&self.names.iter().map(StoredName::named).collect::<Vec<_>>(), names));
        (workspace, misfits)
    }
}

impl StoredZoom {
    fn of(Viewport { time, rows }: Viewport, run: TimeRange) -> Self {
        let band = Band(rows.map(|edge| Number(edge.clamp(0.0, 1.0))));
        Self { time_ns: (time != run).then_some(Span(time)), rows: (rows != Viewport::ALL_ROWS).then_some(band) }
    }

    fn restored(self, run: TimeRange, horizon: TimeRange) -> Zoom {
        let time = self.time_ns.map_or(run, |span| span.0);
        let rows = self.rows.map_or(Viewport::ALL_ROWS, |band| band.0.map(|edge| edge.0));
        Zoom::new(Viewport { time, rows }.within(run.union(horizon)))
    }
}

impl StoredPick {
    fn of(pick: Pick) -> Self {
        match pick {
            Pick::Value { highlight, name } => Self::Value {
                name,
                signal: StoredSignal::of(&highlight.signal),
                value: Number(highlight.value),
                rows: highlight.rows.map(Rows),
            },
            Pick::Traffic { senders, receivers, collective } => {
                Self::Traffic { senders: Rows(senders), receivers: Rows(receivers), collective }
            }
        }
    }

    fn pick(&self) -> Pick {
        match self.clone() {
            Self::Value { name, signal, value, rows } => {
                Pick::Value { highlight: Highlight::new(signal.signal(), value.0, rows.map(|rows| rows.0)), name }
            }
            Self::Traffic { senders, receivers, collective } => {
                Pick::Traffic { senders: senders.0, receivers: receivers.0, collective }
            }
        }
    }
}
