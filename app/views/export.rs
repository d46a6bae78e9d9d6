//! Draws a view of any kind as a figure. That waits for the trace's answers, so the window does it in the background.

use anyhow::Result;
use trace_core::Trace;
use trace_core::model::{TimeRange, units};
use trace_core::query::ValueExtent;

use super::class_of;
use super::common::asker::{Asker, Fetched, NoAnswer};
use super::common::figure::Figure;
use super::common::scales::Scales;
use super::common::sight::{RowLayouts, Sight};
use crate::drawing::Drawing;
use crate::drawing::page::Page;
use crate::drawing::palette::Palette;
use crate::drawing::rows::{RowOptions, trace_name};
use crate::drawing::theme::Colours;
use crate::jobs::worker::Slot;
use crate::workspace::{Bookmark, Pick, Trail, ViewId, ViewSetup, Viewport, Workspace};

/// All that decides what a figure shows, apart from the view's own options.
#[derive(Clone)]
pub struct Setting {
    pub viewport: Viewport,
    pub rows: RowOptions,
    pub hatches_waits: bool,
    pub shows_critical_path: bool,
    pub pick: Option<Pick>,
    pub bookmarks: Vec<Bookmark>,
    pub trail: Option<Trail>,
    pub trace_colours: bool,
    /// Scales span the values of the whole run, as in the window, and not only those in the figure.
    pub scales_to_run: bool,
    /// In a comparison, the colour scale that spans all the runs.
    pub shared_scale: Option<ValueExtent>,
    /// See [`Figure::is_beside_table`].
    pub is_beside_table: bool,
}

impl Setting {
    pub fn of_range(range: TimeRange) -> Self {
        Self {
            viewport: Viewport::whole(range),
            rows: RowOptions::default(),
            hatches_waits: false,
            shows_critical_path: false,
            pick: None,
            bookmarks: Vec::new(),
            trail: None,
            trace_colours: false,
            scales_to_run: false,
            shared_scale: None,
            is_beside_table: false,
        }
    }

    pub fn of_view(workspace: &Workspace, id: ViewId) -> Self {
        Self {
            viewport: workspace.zoom_of(Some(id)).viewport(),
            rows: workspace.rows.clone(),
            hatches_waits: workspace.hatches_waits,
            shows_critical_path: workspace.shows_critical_path,
            pick: workspace.pick.clone(),
            bookmarks: workspace.notebook.bookmarks.clone(),
            scales_to_run: true,
            ..Self::of_range(TimeRange::ALL)
        }
    }
}

pub fn draw_figure(trace: &Trace, setting: &Setting, page: Page, view: &ViewSetup) -> Result<Drawing> {
    let (outline, mut range) = (trace.outline(), setting.viewport.time);
    let mut title = format!("{} · {}", view.title, trace_name(trace.path()));
    if !view.options.runs_in_time() {
        // The zoom can go past the trace, which a table's shares must not count.
        range = range.intersect(outline.range());
        // Without a ruler, only the title says which time this is of.
        let ends = [range.start, range.end].map(|time| units::time_at_scale(time, range.duration()));
        title += &format!(" · {} to {}", ends[0], ends[1]);
    }
    let mut figure = Figure { is_beside_table: setting.is_beside_table, ..Figure::new(page) };
    let setting = Setting { viewport: setting.viewport.with_time(range), ..setting.clone() };
    let draw = class_of(&view.options).figure;
    let remark = with_sight(trace, &setting, figure.colours, |sight| draw(&view.options, sight, &mut figure))?;
    Ok(figure.finish(&title, &remark))
}

/// Gives `work` a sight whose asker waits for each answer.
pub fn with_sight<T>(
    trace: &Trace,
    setting: &Setting,
    colours: Colours,
    work: impl FnOnce(&mut Sight) -> Fetched<T>,
) -> Result<T> {
    let (outline, only_view) = (trace.outline(), ViewId(0));
    let mut scales = setting.shared_scale.map(|values| Scales::fixed(only_view, values));
    let mut sight = Sight {
        asker: Asker::Blocking(trace),
        outline,
        palette: Palette { theme: colours, trace_colours: setting.trace_colours.then_some(&outline.labels) },
        viewport: setting.viewport,
        scaled_range: if setting.scales_to_run { outline.range() } else { setting.viewport.time },
        row_options: &setting.rows,
        layouts: &mut RowLayouts::default(),
        hatches_waits: setting.hatches_waits,
        shows_critical_path: setting.shows_critical_path,
        pick: setting.pick.as_ref(),
        bookmarks: &setting.bookmarks,
        trail: setting.trail.as_ref(),
        scales: scales.as_mut().zip(Some(only_view)),
        analysis: &mut Slot::default(),
    };
    work(&mut sight).map_err(NoAnswer::into_error)
}
