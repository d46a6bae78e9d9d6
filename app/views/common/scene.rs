//! What a view is given in the window.

use std::sync::Arc;

use egui::{ProgressBar, Rangef, Rect, Response, Sense, Ui, WidgetInfo, vec2};
use trace_core::model::{Outline, Time, TimeRange};
use trace_core::query::{Details, DetailsQuery, Link, WaitSummaryQuery};

use super::asker::{Asker, NoAnswer};
use super::scales::Scales;
use super::sight::{RowLayouts, Sight};
use crate::command::Command;
use crate::drawing::palette::Palette;
use crate::drawing::theme::Colours;
use crate::jobs::worker::{Answered, Slot, Worker};
use crate::workspace::{Detour, Trail, ViewId, Viewport, Workspace};

/// The step of a timeline that was clicked.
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
    /// What the selection is joined to.
    pub links: &'a [Link],
    pub measured: Option<TimeRange>,
    pub detour: Option<&'a Detour>,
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
        let runs_in_time = self.workspace.views.get(&view).is_none_or(|view| view.options.runs_in_time());
        // The zoom can go past the trace, which a table's shares must not count.
        if runs_in_time { viewport } else { viewport.with_time(viewport.time.intersect(self.outline.range())) }
    }

    /// What a view is to show. Without a `view`, it is for a list of the shared zoom.
    pub fn sight(&mut self, view: impl Into<Option<ViewId>>) -> Sight<'_> {
        let (view, workspace) = (view.into(), self.workspace);
        let is_analysis = |id: &ViewId| workspace.views.get(id).is_some_and(|view| view.options.is_analysis());
        let viewport = match view.filter(|id| !is_analysis(id)) {
            Some(id) => self.viewport(id),
            None => {
                let shown = workspace.zoom_of(view).viewport();
                shown.with_time(self.detour.map_or(shown.time, |detour| detour.range_for_lists(shown.time)))
            }
        };
        Sight {
            asker: Asker::Background(self.worker),
            outline: self.outline,
            palette: self.palette,
            viewport,
            scaled_range: self.outline.range(),
            row_options: &workspace.rows,
            layouts: self.layouts,
            hatches_waits: workspace.hatches_waits,
            shows_critical_path: workspace.shows_critical_path,
            pick: workspace.pick.as_ref(),
            bookmarks: &workspace.notebook.bookmarks,
            trail: self.trail,
            scales: self.scales.as_deref_mut().zip(view),
            analysis: self.analysis,
        }
    }

    pub fn title(&self, view: ViewId) -> &str {
        self.workspace.views.get(&view).map_or("", |view| &view.title)
    }

    pub fn is_unlinked(&self, view: ViewId) -> bool {
        self.workspace.views.get(&view).is_some_and(|view| view.own_zoom.is_some())
    }

    /// Makes `rect` the view's plot, for the pointer and for screen readers.
    pub fn plot(&self, ui: &Ui, view: ViewId, rect: Rect, sense: Sense) -> Response {
        let response = ui.interact(rect, ui.scope_id().with("plot"), sense);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, format!("{} plot", self.title(view))));
        response
    }

    /// Starts the wait analysis, and returns whether it is done. Until then, `rect` shows its progress.
    pub fn shows_analysed(&mut self, ui: &mut Ui, rect: Rect) -> bool {
        let is_done = self.sight(None).is_analysed();
        if self.analysis.error().is_some() {
            NoAnswer::of(self.analysis.error()).show(ui, rect);
        } else if !is_done {
            let bar = ProgressBar::new(self.worker.analysis_progress()).text("Analysing the run");
            ui.place(Rect::from_center_size(rect.center(), vec2(rect.width().min(320.0), 18.0)), bar);
            ui.ctx().request_repaint_after_secs(0.25);
        }
        is_done
    }
}

/// The size of `rect` in pixels, within what a texture can have.
pub fn pixel_size(ui: &Ui, rect: Rect) -> [u32; 2] {
    let most = ui.input(|input| input.max_texture_side).min(8_192) as u32;
    [rect.width(), rect.height()].map(|points| ((points * ui.pixels_per_point()).round() as u32).clamp(1, most))
}
