//! One open trace: its workspace, and all that lives only while the window does.

mod apply;
mod compared;
mod files;
mod following;
mod names;
mod note_keeper;
mod show;
mod stepping;
mod unavailable;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Rangef};
use trace_core::Trace;
use trace_core::model::{Level, Outline, TimeRange};
use trace_core::query::{
    Breakdown, BreakdownQuery, ChainQuery, DetailsQuery, FunctionsQuery, InstanceQuery, LinksQuery, MomentQuery,
    SavePartQuery, ScalascaQuery, WaitSummaryQuery, WorstWaitsQuery,
};

use self::compared::Compared;
use self::note_keeper::NoteKeeper;
use super::panels::Hidden;
use super::panels::inspector::Inspector;
use super::panels::legends::Section;
use super::panels::source_bar::SourceBar;
use super::panels::source_code::SourceCode;
use crate::drawing::rows::{RowLayout, trace_name};
use crate::jobs::worker::{Answered, Slot, Worker};
use crate::stored::NotesFile;
use crate::views::opening::{workspace_for, workspace_for_comparison};
use crate::views::overview::Overview;
use crate::views::panes::Panes;
use crate::views::runs::{OpenRun, Source};
use crate::views::{Pointer, RowLayouts, Scales, Selected};
use crate::workspace::{Clocks, Detour, InSeries, Notebook, ViewId, Workspace};

/// What of a session is shown. In a comparison, one run has the panels and the bar, and each has its views.
pub enum Part<'a> {
    Whole,
    /// With the legends of all the runs.
    Panels(&'a [Section]),
    /// The tabs and, if the runs' times line up, a ruler for them all. It is told where that has gone.
    Bar {
        margin: f32,
        ruler_x: Option<&'a mut Rangef>,
    },
    Views {
        scales: &'a mut Scales,
        ruler_x: Rangef,
    },
}

/// A query whose answer will start a trail. With `moves`, the zoom goes there too.
enum PendingTrail {
    Worst(Slot<WorstWaitsQuery>),
    Chain {
        slot: Slot<ChainQuery>,
        moves: bool,
    },
    /// The thread did not wait, so this asks what it did.
    Moment(Slot<MomentQuery>),
    /// The instance at this place in Scalasca's list.
    Listed(Slot<ScalascaQuery>, usize),
    /// The longest call of the function of this name.
    Function(Slot<FunctionsQuery>, String),
}

pub struct Session {
    pub path: PathBuf,
    pub outline: Arc<Outline>,
    pub opened_with: Clocks,
    pub workspace: Workspace,
    pub panes: Panes,
    pub layouts: RowLayouts,
    /// What was clicked last.
    pub selection: Option<DetailsQuery>,
    pub selected: Option<Selected>,
    pub measured: Option<TimeRange>,
    pub pointer: Option<Pointer>,
    /// The view that keys act on: the last one that the pointer moved over, or that a key chose.
    pub active_view: Option<ViewId>,
    pub edited_view: Option<ViewId>,
    /// The view that has all the room for now.
    maximised: Option<ViewId>,
    pub detour: Option<Detour>,
    pub compared: Compared,
    pub in_series: InSeries,
    pub hidden: Hidden,
    pub notes: NoteKeeper,
    /// They take the wait analysis, so they are asked for only once a view holds a call path.
    call_paths: Slot<BreakdownQuery>,
    known_call_paths: Option<Arc<Answered<BreakdownQuery, Breakdown>>>,
    pending_trail: Option<PendingTrail>,
    pub worker: Worker,
    analysis: Slot<WaitSummaryQuery>,
    details: Slot<DetailsQuery>,
    links: Slot<LinksQuery>,
    saving: Vec<Slot<SavePartQuery>>,
    finding: Option<Slot<InstanceQuery>>,
    source_code: SourceCode,
    overview: Overview,
    pub inspector: Inspector,
    source_bar: SourceBar,
}

impl Session {
    pub fn new(trace: Trace, clocks: Clocks, context: &Context) -> Self {
        let outline = Arc::clone(trace.outline());
        Self {
            path: trace.path().to_owned(),
            workspace: workspace_for(&outline),
            outline,
            opened_with: clocks,
            panes: Panes::default(),
            layouts: RowLayouts::default(),
            selection: None,
            selected: None,
            measured: None,
            pointer: None,
            active_view: None,
            edited_view: None,
            maximised: None,
            source_bar: SourceBar::watching(trace.watch(), context),
            worker: Worker::start(trace, context),
            detour: None,
            inspector: Inspector::default(),
            compared: Compared::default(),
            in_series: InSeries::default(),
            hidden: Hidden::default(),
            notes: NoteKeeper::default(),
            call_paths: Slot::default(),
            known_call_paths: None,
            pending_trail: None,
            analysis: Slot::default(),
            details: Slot::default(),
            links: Slot::default(),
            saving: Vec::new(),
            finding: None,
            source_code: SourceCode::default(),
            overview: Overview::default(),
        }
    }

    /// The choice that gives its times again.
    pub fn clocks(&self) -> Clocks {
        self.opened_with.for_again(&self.outline)
    }

    /// Whether the analysis has found no clock violation.
    pub fn has_sound_clocks(&self) -> bool {
        self.analysis.latest().is_some_and(|whole| whole.answer.clock_violations == 0)
    }

    /// Is true once, so that the recorded times stay if the user cancels the correction.
    pub fn turns_out_to_need_corrected_clocks(&mut self) -> bool {
        let is_violated = self.analysis.latest().is_some_and(|whole| whole.answer.clock_violations > 0);
        let needs = is_violated && self.clocks() == Clocks::CorrectedOnceAnalysed;
        self.opened_with = if needs { Clocks::Recorded } else { self.opened_with };
        needs
    }

    /// Brings back the notes that the trace has had.
    pub fn open_notes(&mut self, file: Option<NotesFile>) {
        self.notes = NoteKeeper::open(file, &mut self.workspace.notebook);
    }

    /// Takes over the views of the session that this one reloads. Returns what the trace now lacks, a sentence each.
    pub fn continue_from(&mut self, old: &Self) -> Vec<String> {
        let mut notebook = std::mem::take(&mut self.workspace.notebook);
        if !old.notes.has_kept(&old.workspace.notebook) {
            notebook.add_new(&Notebook::default(), &old.workspace.notebook);
        }
        self.workspace = old.compared.own_workspace.as_ref().unwrap_or(&old.workspace).clone();
        (self.compared.role, self.in_series) = (old.compared.role, old.in_series);
        let own_zooms = self.workspace.views.values_mut().filter_map(|view| view.own_zoom.as_mut());
        own_zooms
            .chain([&mut self.workspace.zoom])
            .for_each(|zoom| zoom.adapt(old.outline.range(), self.outline.range()));
        (self.workspace.pick, self.workspace.notebook) = (None, notebook);
        self.inspector.notes.is_open = old.inspector.notes.is_open;
        old.detour.iter().for_each(|detour| self.workspace.rows = detour.rows.clone());
        self.renumber(&self.workspace.named(old.names()))
    }

    /// Returns the old workspace. Its panes and selection are dropped, and its notebook moves to the new one.
    pub fn swap_workspace(&mut self, mut new: Workspace) -> Workspace {
        new.notebook = std::mem::take(&mut self.workspace.notebook);
        self.end_detour();
        (self.panes, self.selection, self.active_view, self.edited_view, self.maximised) = Default::default();
        std::mem::replace(&mut self.workspace, new)
    }

    /// The trace as the tools see it.
    pub fn as_run(&self) -> OpenRun<'_> {
        let source = Source::Trace(Arc::clone(self.worker.trace()));
        let (in_series, bookmarks) = (self.in_series, &self.workspace.notebook.bookmarks);
        let interest = in_series.region.interest(Some(self.workspace.zoom.viewport().time));
        OpenRun { source, role: self.compared.role, in_series, interest, bookmarks, worker: Some(&self.worker) }
    }

    pub fn name(&self) -> String {
        trace_name(&self.path)
    }

    /// The active view or, before the pointer or a key has chosen one, the first in sight.
    pub fn working_view(&self) -> Option<ViewId> {
        let in_sight = self.workspace.dock.in_sight();
        self.active_view.filter(|id| in_sight.contains(id)).or(in_sight.first().copied())
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
            || self.pending_trail.is_some()
            || self.finding.as_ref().is_some_and(|it| it.error().is_none())
            || self.notes.is_busy()
    }

    pub fn in_sight(&self, title: &str) -> Option<(TimeRange, Range<usize>)> {
        let id = self.workspace.titled(title)?;
        let viewport = self.workspace.zoom_of(Some(id)).viewport();
        Some((viewport.time, viewport.lanes(self.rows_of(Some(id)).lanes.len())))
    }

    /// The lanes that a view has, which are more than the threads if it unfolds stacks.
    fn rows_of(&self, view: Option<ViewId>) -> RowLayout {
        let shown = view.and_then(|id| self.panes.get(id)?.rows()).map(|(rows, _)| rows.clone());
        shown.unwrap_or_else(|| RowLayout::new(&self.outline, Level::Thread, &self.workspace.rows))
    }

    /// Starts writing what the shared zoom shows; `show` reports the outcome.
    pub fn save_visible_part(&mut self, output: PathBuf) {
        let viewport = self.workspace.zoom.viewport();
        let lanes = self.rows_of(self.working_view()).lanes;
        let mut threads = lanes.rows(viewport.lanes(lanes.len())).to_vec();
        threads.dedup();
        let mut slot = Slot::default();
        slot.ask(&self.worker, SavePartQuery { range: viewport.time, threads, output });
        self.saving.push(slot);
    }

    /// Starts looking for a call. Once it is found, `show` zooms to it.
    pub fn ask_for_call(&mut self, query: InstanceQuery) {
        self.finding.insert(Slot::default()).ask(&self.worker, query);
    }

    pub fn enter_comparison(&mut self) {
        if self.compared.own_workspace.is_none() {
            self.compare_in(workspace_for_comparison(&self.outline));
        }
    }

    pub fn compare_in(&mut self, mut workspace: Workspace) {
        workspace.dock.is_tabbed = true;
        let own = self.swap_workspace(workspace);
        self.compared.own_workspace.get_or_insert(own);
    }

    pub fn leave_comparison(&mut self) {
        self.compared.own_workspace.take().map(|own| self.swap_workspace(own));
    }

    /// Returns whether the notes are in their file.
    pub fn keep_notes_now(&mut self) -> bool {
        self.notes.keep_now(&mut self.workspace.notebook)
    }

    /// Waits for all that a workspace's file needs.
    pub fn prepare_to_save(&mut self) {
        self.keep_notes_now();
        if self.has_call_paths() && !self.ask_for_call_paths() {
            self.call_paths.wait(&self.worker);
            self.ask_for_call_paths();
        }
    }

    /// Whether closing the trace would lose notes, because their file cannot be written.
    pub fn would_lose_notes(&mut self) -> bool {
        self.workspace.notebook.has_writing() && !self.keep_notes_now()
    }

    /// Forgets the selected and the measured interval, and a trail that is still to start.
    pub fn forget_selection(&mut self) {
        (self.selected, self.measured, self.pending_trail) = (None, None, None);
    }
}
