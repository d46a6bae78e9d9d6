//! One open trace: its workspace, and all that lives only while the window does.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{CentralPanel, Context, Event, Panel, Rangef, Ui};
use trace_core::Trace;
use trace_core::model::{Level, Outline, TimeRange};
use trace_core::query::{DetailsQuery, InstanceQuery, SavePartQuery, WaitSummaryQuery};

use super::comparison::Compared;
use super::following::{self, Lead};
use super::inspector::Inspector;
use super::keeping::CallPaths;
use super::lab::Hidden;
use super::note_keeper::NoteKeeper;
use super::source_code::SourceCode;
use super::trouble::TroubleBar;
use super::{bars, dock, sidebar};
use crate::command::Command;
use crate::drawing::palette::Palette;
use crate::drawing::rows::{RowLayout, trace_name};
use crate::drawing::theme::Colours;
use crate::jobs::worker::{Slot, Worker};
use crate::views::overview::Overview;
use crate::views::{Panes, Pointer, RowLayouts, Scales, Scene, Selected};
use crate::workspace::settings::Settings;
use crate::workspace::stored::NotesFile;
use crate::workspace::{Excursion, Notebook, ViewId, Workspace};

/// What of a session is shown. In a comparison, one run has the panels and each has its views.
pub enum Part<'a> {
    Whole,
    Panels,
    Views(&'a mut Scales),
}

pub struct Session {
    pub path: PathBuf,
    pub outline: Arc<Outline>,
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
    pub excursion: Option<Excursion>,
    pub compared: Compared,
    pub hidden: Hidden,
    pub(super) notes: NoteKeeper,
    pub(super) call_paths: CallPaths,
    pub(super) lead: Option<Lead>,
    pub(super) worker: Worker,
    analysis: Slot<WaitSummaryQuery>,
    details: Slot<DetailsQuery>,
    saving: Vec<Slot<SavePartQuery>>,
    finding: Option<Slot<InstanceQuery>>,
    source_code: SourceCode,
    overview: Overview,
    pub(super) inspector: Inspector,
    trouble: TroubleBar,
}

impl Session {
    pub fn new(trace: Trace, context: &Context) -> Self {
        let outline = Arc::clone(trace.outline());
        let waker = context.clone();
        Self {
            path: trace.path().to_owned(),
            workspace: Workspace::for_trace(&outline),
            outline,
            panes: Panes::default(),
            layouts: RowLayouts::default(),
            selection: None,
            selected: None,
            measured: None,
            pointer: None,
            active_view: None,
            edited_view: None,
            trouble: TroubleBar::watching(trace.watch(), context.clone()),
            worker: Worker::start(trace, move || waker.request_repaint()),
            excursion: None,
            inspector: Inspector::default(),
            compared: Compared::default(),
            hidden: Hidden::default(),
            notes: NoteKeeper::default(),
            call_paths: CallPaths::default(),
            lead: None,
            analysis: Slot::default(),
            details: Slot::default(),
            saving: Vec::new(),
            finding: None,
            source_code: SourceCode::default(),
            overview: Overview::default(),
        }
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
        self.workspace = old.compared.put_aside.as_ref().unwrap_or(&old.workspace).clone();
        self.compared.role = old.compared.role;
        let own_zooms = self.workspace.views.values_mut().filter_map(|view| view.own_zoom.as_mut());
        own_zooms
            .chain([&mut self.workspace.zoom])
            .for_each(|zoom| zoom.adapt(old.outline.range(), self.outline.range()));
        (self.workspace.pick, self.workspace.notebook) = (None, notebook);
        self.inspector.notes.is_open = old.inspector.notes.is_open;
        old.excursion.iter().for_each(|excursion| self.workspace.rows = excursion.rows.clone());
        self.renumber(&self.workspace.named(old.names()))
    }

    /// Lets go of all that belongs to the old one, and returns it. The notebook stays.
    pub fn swap_workspace(&mut self, mut new: Workspace) -> Workspace {
        new.notebook = std::mem::take(&mut self.workspace.notebook);
        self.end_excursion();
        (self.panes, self.selection, self.active_view, self.edited_view) = Default::default();
        std::mem::replace(&mut self.workspace, new)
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
        self.worker.is_busy() || self.lead.is_some() || self.notes.is_busy()
    }

    pub fn in_sight(&self, title: &str) -> Option<(TimeRange, Range<usize>)> {
        let id = self.workspace.titled(title)?;
        let viewport = self.workspace.zoom_of(Some(id)).viewport();
        Some((
            viewport.time,
            viewport.lanes(RowLayout::new(&self.outline, Level::Thread, &self.workspace.rows).lanes.len()),
        ))
    }

    /// Starts writing what the shared zoom shows; `show` reports the outcome.
    pub fn save_visible_part(&mut self, output: PathBuf) {
        let viewport = self.workspace.zoom.viewport();
        let lanes = self.layouts.get(&self.outline, Level::Thread, &self.workspace.rows).lanes;
        let threads = lanes.rows(viewport.lanes(lanes.len())).to_vec();
        let mut slot = Slot::default();
        slot.ask(&self.worker, SavePartQuery { range: viewport.time, threads, output });
        self.saving.push(slot);
    }

    /// `show` goes to the call once it is found.
    pub fn ask_for_call(&mut self, query: InstanceQuery) {
        self.finding.insert(Slot::default()).ask(&self.worker, query);
    }

    fn report_saved_parts(&mut self, commands: &mut Vec<Command>) {
        self.saving.retain(|slot| {
            let done = slot.latest().map(|saved| Command::Tell("Saved", saved.query.output.display().to_string()));
            done.or_else(|| slot.error().map(Command::Report)).map(|outcome| commands.push(outcome)).is_none()
        });
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, part: Part, commands: &mut Vec<Command>) {
        let (has_panels, has_views) = (!matches!(part, Part::Views(_)), !matches!(part, Part::Panels));
        self.report_saved_parts(commands);
        self.take_lead(commands);
        if let Some(call) = self.finding.take_if(|slot| slot.latest().is_some()).and_then(|slot| slot.latest()?.answer)
        {
            self.go_to_call(call);
        }
        self.selected = self.selection.clone().and_then(|query| self.details.ask(&self.worker, query));
        let in_sight = self.workspace.dock.in_sight();
        let mut dock = std::mem::take(&mut self.workspace.dock);
        let colours = Colours::of(ui.visuals());
        let mut scene = Scene {
            outline: &self.outline,
            worker: &self.worker,
            workspace: &self.workspace,
            layouts: &mut self.layouts,
            colours,
            palette: Palette { theme: colours, trace_colours: settings.trace_colours.then_some(&self.outline.labels) },
            selected: self.selected.clone(),
            measured: self.measured,
            trail: self.excursion.as_ref().and_then(|excursion| excursion.trail.as_ref()),
            excursion: self.excursion.as_ref(),
            analysis: &mut self.analysis,
            pointer: self.pointer,
            next_pointer: None,
            ruler_x: Rangef::NOTHING,
            scales: if let Part::Views(scales) = part { Some(scales) } else { None },
            commands,
        };
        // In a comparison, each run has its own connection.
        if has_views {
            self.trouble.show(ui, scene.commands);
        }
        if has_panels {
            show_bars(ui, &mut scene);
        }
        if has_panels && !settings.hides_side_panels {
            // In a narrow window, the views keep over half of the width.
            let width = ui.available_width();
            if !self.hidden.sidebar {
                let sidebar =
                    Panel::left("views").default_size(186.0).size_range(120.0..=(width * 0.2).clamp(150.0, 360.0));
                sidebar.show(ui, |ui| sidebar::show(ui, &in_sight, self.hidden, &mut scene));
            }
            Panel::right("inspector").default_size(256.0).size_range(160.0..=(width * 0.25).clamp(200.0, 480.0)).show(
                ui,
                |ui| {
                    self.inspector.show(ui, &in_sight, &self.panes, self.hidden, &mut scene, |ui, place| {
                        self.source_code.show(ui, place, &self.path)
                    });
                },
            );
        }
        if has_views {
            CentralPanel::no_frame().frame(egui::Frame::new().fill(colours.panel)).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                has_panels.then(|| self.overview.show(ui, &mut scene));
                dock::show(ui, &mut dock, self.active_view, &mut self.panes, &mut scene);
            });
            let pointer = scene.next_pointer;
            if pointer != self.pointer {
                ui.ctx().request_repaint();
            }
            self.pointer = pointer;
            if ui.input(|input| input.events.iter().any(is_of_pointer)) {
                self.active_view = pointer.map(|pointer| pointer.view).or(self.active_view);
            }
        }
        self.workspace.dock = dock;
    }
}

fn is_of_pointer(event: &Event) -> bool {
    matches!(event, Event::PointerMoved(_) | Event::PointerButton { .. } | Event::MouseWheel { .. })
}

fn show_bars(ui: &mut Ui, scene: &mut Scene) {
    if let Some(trail) = scene.trail {
        let fill = scene.colours.panel.blend(scene.colours.accent.gamma_multiply(0.14));
        let frame = egui::Frame::new().fill(fill).inner_margin(egui::Margin::symmetric(10, 2));
        Panel::top("trail").frame(frame).exact_size(42.0).show(ui, |ui| following::show_bar(ui, trail, scene));
    }
    Panel::bottom("status").show(ui, |ui| bars::status(ui, scene));
}
