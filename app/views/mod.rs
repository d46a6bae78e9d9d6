//! The views. Each has a `layout`, which turns answers into a drawing for the window and for files alike,
//! and a pane, which asks the worker and handles the pointer.

pub mod calls;
pub mod curve;
pub mod details;
pub mod efficiency;
pub mod figure_menu;
pub mod findings;
mod gestures;
pub mod histogram;
pub mod iterations;
pub mod list;
pub mod matrix;
pub mod messages;
pub mod openmp;
pub mod overlays;
pub mod overview;
pub mod profile;
pub mod runs;
pub mod timeline;
pub mod waits;
pub mod what_if;
pub mod widgets;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use egui::{Align2, FontId, ProgressBar, Rangef, Rect, Ui, vec2};
use trace_core::model::{Level, Outline, Time, TimeRange};
use trace_core::query::{Details, DetailsQuery, ValueExtent, WaitSummaryQuery};

use crate::command::Command;
use crate::drawing::palette::Palette;
use crate::drawing::rows::{RowLayout, RowOptions};
use crate::drawing::theme::Colours;
use crate::jobs::priority::look_again_in;
use crate::jobs::worker::{Answered, Slot, Worker};
use crate::workspace::{AnalysisView, Excursion, Trail, View, ViewId, ViewKind, Viewport, Workspace};

pub type Selected = Arc<Answered<DetailsQuery, Details>>;

/// Where the pointer is, while it is over a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub view: ViewId,
    /// On a time axis: the time, and how far across the axis it is.
    pub at: Option<(Time, f64)>,
}

/// What a view can see in one frame, and where it leaves its commands.
pub struct Scene<'a> {
    pub outline: &'a Outline,
    pub worker: &'a Worker,
    pub workspace: &'a Workspace,
    pub layouts: &'a mut RowLayouts,
    pub colours: Colours,
    pub palette: Palette<'a>,
    pub selected: Option<Selected>,
    pub measured: Option<TimeRange>,
    pub excursion: Option<&'a Excursion>,
    pub trail: Option<&'a Trail>,
    /// Its answer shows that the wait analysis is done.
    pub analysis: &'a mut Slot<WaitSummaryQuery>,
    /// As of the last frame.
    pub pointer: Option<Pointer>,
    pub next_pointer: Option<Pointer>,
    /// Where the shared ruler is. A view that does not line up with it draws its own.
    pub ruler_x: Rangef,
    /// Given while several runs are compared.
    pub scales: Option<&'a mut Scales>,
    pub commands: &'a mut Vec<Command>,
}

impl Scene<'_> {
    pub fn viewport(&self, view: ViewId) -> Viewport {
        let viewport = self.workspace.zoom_of(Some(view)).viewport();
        let runs_in_time = self.workspace.views.get(&view).is_none_or(|view| view.kind.runs_in_time());
        // The zoom can go past the trace, which a table's shares must not count.
        if runs_in_time { viewport } else { viewport.with_time(viewport.time.intersect(self.outline.range())) }
    }

    /// The view's own extent or, in a comparison, one that holds those of all runs.
    pub fn scale(&mut self, view: ViewId, own: Option<ValueExtent>) -> Option<ValueExtent> {
        self.scales.as_mut().map_or(own, |scales| scales.share((view, Scaled::Values), own))
    }

    /// The view's time or, while an excursion has the zoom, the time before.
    pub fn range_for_lists(&self, view: impl Into<Option<ViewId>>) -> TimeRange {
        let time = self.workspace.zoom_of(view.into()).viewport().time;
        self.excursion.filter(|it| it.shown == time).map_or(time, |excursion| excursion.viewport.time)
    }

    /// Starts the wait analysis. Views ask nothing that needs it until it is done, so that it holds up no other.
    pub fn is_analysed(&mut self) -> bool {
        self.analysis.ask(self.worker, WaitSummaryQuery(self.outline.range())).is_some()
    }

    /// [`Self::is_analysed`], which shows the progress in `rect` until then.
    pub fn shows_analysed(&mut self, ui: &mut Ui, rect: Rect) -> bool {
        let is_done = self.is_analysed();
        if self.analysis.error().is_some() {
            show_placeholder(ui, rect, self.analysis.error());
        } else if !is_done {
            let bar = ProgressBar::new(self.worker.analysis_progress()).text("Analysing the run");
            ui.place(Rect::from_center_size(rect.center(), vec2(rect.width().min(320.0), 18.0)), bar);
            look_again_in(ui.ctx(), 250);
        }
        is_done
    }

    pub fn rows(&mut self, level: Level) -> RowLayout {
        self.layouts.get(self.outline, level, &self.workspace.rows)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scaled {
    Values,
    Columns,
}

/// The values that each view has in any of the compared runs.
#[derive(Default)]
pub struct Scales {
    last_frame: HashMap<(ViewId, Scaled), ValueExtent>,
    this_frame: HashMap<(ViewId, Scaled), ValueExtent>,
}

impl Scales {
    /// Returns whether the scales have changed.
    pub fn next_frame(&mut self) -> bool {
        std::mem::replace(&mut self.last_frame, std::mem::take(&mut self.this_frame)) != self.last_frame
    }

    fn share(&mut self, view: (ViewId, Scaled), own: Option<ValueExtent>) -> Option<ValueExtent> {
        let union = |one: Option<ValueExtent>, other: Option<&ValueExtent>| {
            let all = one.into_iter().chain(other.copied());
            all.reduce(|one, other| ValueExtent { least: one.least.min(other.least), most: one.most.max(other.most) })
        };
        self.this_frame.extend(union(own, self.this_frame.get(&view)).map(|extent| (view, extent)));
        union(own, self.last_frame.get(&view))
    }
}

/// The lanes of each level, kept until the options change: 100,000 rows take too long to sort out in each frame.
#[derive(Default)]
pub struct RowLayouts {
    options: RowOptions,
    by_level: HashMap<Level, RowLayout>,
}

impl RowLayouts {
    pub fn get(&mut self, outline: &Outline, level: Level, options: &RowOptions) -> RowLayout {
        if self.options != *options {
            *self = Self { options: options.clone(), by_level: HashMap::new() };
        }
        self.by_level.entry(level).or_insert_with(|| RowLayout::new(outline, level, options)).clone()
    }
}

/// What the views hold while the window is open.
#[derive(Default)]
pub struct Panes {
    pub timelines: HashMap<ViewId, timeline::TimelinePane>,
    pub histograms: HashMap<ViewId, histogram::HistogramPane>,
    /// The panes that only their own views look into.
    others: HashMap<(ViewId, TypeId), Box<dyn Any>>,
}

impl Panes {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, scene: &mut Scene) {
        ui.painter().rect_filled(ui.max_rect(), 0.0, scene.colours.canvas);
        if ui.rect_contains_pointer(ui.max_rect()) {
            scene.next_pointer = Some(Pointer { view: id, at: None });
        }
        if view.kind.needs_analysis() && !scene.shows_analysed(ui, ui.max_rect()) {
            return;
        }
        figure_menu::offer(ui, id, view, scene.commands);
        match &view.kind {
            ViewKind::Timeline(kind) => self.timelines.entry(id).or_default().show(ui, id, view, kind, scene),
            ViewKind::Curve(kind) => self.pane::<curve::CurvePane>(id).show(ui, id, view, kind, scene),
            ViewKind::Profile(kind) => self.pane::<profile::ProfilePane>(id).show(ui, id, *kind, scene),
            ViewKind::Histogram(kind) => self.histograms.entry(id).or_default().show(ui, id, view, kind, scene),
            ViewKind::Calls(kind) => self.pane::<calls::CallsPane>(id).show(ui, id, kind, scene),
            ViewKind::Matrix(kind) => self.pane::<matrix::MatrixPane>(id).show(ui, id, view, kind, scene),
            ViewKind::Analysis(AnalysisView::OpenMp(kind)) => {
                self.pane::<openmp::OpenMpPane>(id).show(ui, id, kind, scene)
            }
            ViewKind::Analysis(AnalysisView::Messages(kind)) => {
                self.pane::<messages::MessagesPane>(id).show(ui, id, view, *kind, scene)
            }
            ViewKind::Analysis(AnalysisView::Iterations(kind)) => {
                self.pane::<iterations::IterationsPane>(id).show(ui, id, view, *kind, scene)
            }
            ViewKind::Analysis(AnalysisView::Findings) => {
                egui::Frame::new()
                    .inner_margin(8)
                    .show(ui, |ui| self.pane::<findings::FindingsPane>(id).show(ui, Some(id), scene));
            }
            ViewKind::Analysis(AnalysisView::Efficiency) => {
                self.pane::<efficiency::EfficiencyPane>(id).show(ui, id, scene)
            }
            ViewKind::Analysis(AnalysisView::WhatIf(kind)) => {
                self.pane::<what_if::WhatIfPane>(id).show(ui, id, *kind, scene)
            }
            ViewKind::Analysis(AnalysisView::Waits(kind)) => {
                self.pane::<waits::WaitsPane>(id).show(ui, id, kind, scene)
            }
        }
    }

    /// Fills the right of the view's tab bar, from right to left.
    pub fn show_caption(&mut self, ui: &mut Ui, id: ViewId, view: &View, scene: &mut Scene) {
        match &view.kind {
            ViewKind::Timeline(kind) => self.timelines.entry(id).or_default().show_caption(ui, id, kind, scene),
            ViewKind::Curve(kind) => self.pane::<curve::CurvePane>(id).show_caption(ui, kind),
            _ => {}
        }
    }

    fn pane<P: Default + 'static>(&mut self, id: ViewId) -> &mut P {
        let pane = self.others.entry((id, TypeId::of::<P>())).or_insert_with(|| Box::new(P::default()));
        pane.downcast_mut().expect("a pane is filed under its own type")
    }

    pub fn forget(&mut self, id: ViewId) {
        self.timelines.remove(&id);
        self.others.retain(|(view, _), _| *view != id);
        self.histograms.remove(&id);
    }
}

/// Stands in for a view that has no answer yet, or whose query failed.
fn show_placeholder(ui: &Ui, rect: Rect, error: Option<String>) {
    let colour = if error.is_some() { ui.visuals().error_fg_color } else { ui.visuals().weak_text_color() };
    let text =
        ui.painter().layout(error.unwrap_or("Working…".to_owned()), FontId::proportional(13.0), colour, rect.width());
    ui.painter().galley(Align2::CENTER_CENTER.anchor_size(rect.center(), text.size()).min, text, colour);
}

/// The size of `rect` in pixels, within what a texture can have.
fn pixel_size(ui: &Ui, rect: Rect) -> [u32; 2] {
    let most = ui.input(|input| input.max_texture_side).min(8_192) as u32;
    [rect.width(), rect.height()].map(|points| ((points * ui.pixels_per_point()).round() as u32).clamp(1, most))
}
