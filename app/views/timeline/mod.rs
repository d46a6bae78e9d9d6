//! A signal with a lane for each row: states, MPI calls, useful duration.

pub mod emphasis;
mod gutter;
pub mod layout;
pub mod waits;

use std::sync::Arc;

use egui::{Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::query::{
    ArrowsQuery, CategoriesQuery, Category, Colouring, DetailsQuery, FlagsQuery, RowCountQuery, TimelineQuery,
    ValueExtent, ValueExtentQuery,
};

use trace_core::signal::Meaning;

use self::layout::{Layout, Painted};
use super::gestures::Surface;
use super::{Scene, details, overlays, pixel_size, show_placeholder};
use crate::command::{Action, Command};
use crate::drawing::axes::LaneAxis;
use crate::drawing::rows::RowLayout;
use crate::drawing::theme;
use crate::drawing::{Drawing, keys};
use crate::jobs::worker::{Answered, Slot};
use crate::views::widgets::{action_button, action_toggle, caption};
use crate::workspace::{Paint, Pick, TimelineView, View, ViewId, ViewKind};

const STACK_LANE_HEIGHT: f32 = 22.0;

#[derive(Default)]
pub struct TimelinePane {
    categories: Slot<CategoriesQuery>,
    whole_extent: Slot<ValueExtentQuery>,
    visible_extent: Slot<ValueExtentQuery>,
    picture: Slot<TimelineQuery, Painted>,
    arrows: Slot<ArrowsQuery>,
    depths: Slot<RowCountQuery>,
    flags: Slot<FlagsQuery>,
    hovered: Slot<DetailsQuery>,
    wait_marks: waits::WaitMarks,
    shows_arrows: bool,
    /// The colour scale is to be fitted, once the values in sight are known.
    pub fits_scale: bool,
    /// As of the last frame.
    pub height: f32,
}

/// What a timeline's legend lists.
pub struct Legend {
    pub categories: Arc<Answered<CategoriesQuery, Vec<Category>>>,
    pub painted: Arc<Answered<TimelineQuery, Painted>>,
}

impl TimelinePane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, kind: &TimelineView, scene: &mut Scene) {
        let mut surface = Surface::new(ui, id, view, scene);
        let Some((rows, lanes)) = self.rows_and_lanes(kind, &surface, scene) else {
            return show_placeholder(ui, surface.rect, self.depths.error());
        };
        surface.lanes = (!rows.is_stack).then(|| (lanes.clone(), rows.lanes.len()));
        self.height = surface.rect.height();
        if rows.lanes.is_empty() {
            let why = match scene.workspace.rows.filter.trim() {
                _ if rows.is_stack => "This thread has no recorded calls".to_owned(),
                filter if !filter.is_empty() && kind.signal.level() == trace_core::model::Level::Thread => {
                    format!("No row matches the filter \"{filter}\"")
                }
                _ => "The trace has no rows at this view's level".to_owned(),
            };
            return show_placeholder(ui, surface.rect, Some(why));
        }
        let layout = Layout { outline: scene.outline, rows: &rows, time: surface.time, lanes, colours: scene.colours };

        let mut drawing = Drawing::default();
        layout.draw_names(&mut drawing);
        match self.ask_picture(id, pixel_size(ui, layout.plot()), kind, &layout, scene) {
            Some(painted) => {
                let categories = self.categories.latest();
                layout.draw_picture(
                    &mut drawing,
                    &painted.query,
                    &painted.answer,
                    categories.as_ref().map_or(&[], |it| &it.answer),
                    self.wait_marks.hatching(&layout, pixel_size(ui, layout.plot()), kind, scene),
                );
            }
            None => show_placeholder(
                ui,
                surface.rect,
                self.picture.error().or(self.categories.error()).or(self.whole_extent.error()),
            ),
        }
        // What was recorded has no place on a prediction.
        if kind.signal.level() == trace_core::model::Level::Thread
            && !rows.is_stack
            && kind.signal.meaning() != Meaning::Operation
        {
            self.wait_marks.draw(&mut drawing, &layout, kind, scene);
            emphasis::dim_bystanders(&mut drawing, &layout, scene.workspace.pick.as_ref());
            self.draw_arrows(&mut drawing, kind, &layout, scene);
            if let Some(flags) = layout.flags_query(kind).and_then(|query| self.flags.ask(scene.worker, query)) {
                layout.draw_flags(&mut drawing, &flags.query, &flags.answer);
            }
        }
        drawing.clipped(surface.rect, |drawing| {
            emphasis::draw_selection(drawing, &layout, &kind.signal, scene);
            overlays::times(drawing, surface.time, layout.lanes.y, scene, false);
        });
        drawing.paint(ui.painter());

        self.fit_scale(id, kind, &layout, scene);
        surface.navigate(ui, scene);
        if !rows.is_stack {
            gutter::show(ui, &surface, &layout, scene);
        }
        self.inspect(&surface, kind, &rows, &layout.lanes, scene);
        surface.response.context_menu(|ui| menu(ui, &surface, view, kind, scene));
    }

    /// A call stack shows all its depths, whatever rows the zoom has, and no taller than a line of text needs.
    fn rows_and_lanes(
        &mut self,
        kind: &TimelineView,
        surface: &Surface,
        scene: &mut Scene,
    ) -> Option<(RowLayout, LaneAxis)> {
        let mut y = surface.rect.y_range();
        if kind.signal.unfolded_thread().is_none() {
            let rows = scene.rows(kind.signal.level());
            let visible = surface.viewport.lanes(rows.lanes.len());
            return Some((rows, LaneAxis { visible, y }));
        }
        let depths = self.depths.ask_exactly(scene.worker, RowCountQuery(kind.signal.clone()))?.answer;
        y.max = y.max.min(y.min + depths as f32 * STACK_LANE_HEIGHT);
        Some((RowLayout::of_stack(depths), LaneAxis { visible: 0..depths as usize, y }))
    }

    /// Says what a pixel shows, and holds a gradient's colour bar.
    pub fn show_caption(&self, ui: &mut Ui, id: ViewId, kind: &TimelineView, scene: &mut Scene) {
        let Some(painted) = self.picture.latest() else { return };
        if let (
            Colouring::Gradient(gradient) | Colouring::Heights(gradient),
            Paint::Gradient { scale, mut logarithmic },
        ) = (&painted.query.colouring, kind.paint)
            && ui.available_width() > keys::COLOUR_BAR_WIDTH + 220.0
        {
            if ui
                .toggle_value(&mut logarithmic, "Log")
                .on_hover_text("Give each factor of ten as many colours")
                .changed()
            {
                let paint = Paint::Gradient { scale, logarithmic };
                scene.commands.push(Command::Edit(id, ViewKind::Timeline(TimelineView { paint, ..kind.clone() })));
            }
            if ui.button("Fit").on_hover_text(Action::FitColourScale.info().about).clicked() {
                scene.commands.push(Command::Act(Action::FitColourScale, Some(id)));
            }
            let (rect, bar) = ui.allocate_exact_size(vec2(keys::COLOUR_BAR_WIDTH, 16.0), Sense::hover());
            let [low, high] = [gradient.low, gradient.high].map(|value| layout::amount(&kind.signal, value));
            bar.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Colour scale from {low} to {high}")));
            let mut drawing = Drawing::default();
            keys::colour_bar(&mut drawing, rect, gradient, |value| layout::amount(&kind.signal, value), scene.colours);
            drawing.paint(ui.painter());
        }
        let about = "When several things happen within one pixel, each gets as much of it as it has of the time";
        caption(ui, layout::rule_text(&painted.query, painted.answer.rule), about);
        if let Some(arrows) = self.arrows.latest().filter(|_| self.shows_arrows) {
            let about = "When there are too many to draw, the largest in each part of the picture stands for the rest";
            caption(ui, &format!("{} ·", layout::arrows_text(&arrows.answer)), about);
        }
    }

    /// The ends of the colour scale as it is shown, which in a comparison spans all the runs.
    pub fn scale(&self) -> Option<ValueExtent> {
        match &self.picture.latest()?.query.colouring {
            Colouring::Gradient(it) | Colouring::Heights(it) => Some(ValueExtent { least: it.low, most: it.high }),
            _ => None,
        }
    }

    pub fn legend(&self) -> Option<Legend> {
        let legend = Legend { categories: self.categories.latest()?, painted: self.picture.latest()? };
        (legend.categories.query.0 == legend.painted.query.signal && !legend.painted.answer.shares.is_empty())
            .then_some(legend)
    }

    fn ask_picture(
        &mut self,
        id: ViewId,
        size: [u32; 2],
        kind: &TimelineView,
        layout: &Layout,
        scene: &mut Scene,
    ) -> Option<Arc<Answered<TimelineQuery, Painted>>> {
        let colouring = match kind.paint {
            Paint::Categories => {
                let categories = self.categories.ask_exactly(scene.worker, CategoriesQuery(kind.signal.clone()))?;
                Colouring::Categories(scene.palette.colours(&categories.answer))
            }
            Paint::Gradient { scale: Some(scale), logarithmic } => {
                layout::amounts_colouring(kind, layout::gradient(Some(scale), logarithmic))
            }
            Paint::Gradient { scale: None, logarithmic } => {
                let query =
                    ValueExtentQuery::new(kind.signal.clone(), scene.outline.range(), layout.rows.lanes.clone());
                let own = self.whole_extent.ask(scene.worker, query)?.answer;
                layout::amounts_colouring(kind, layout::gradient(scene.scale(id, own), logarithmic))
            }
        };
        let lanes = layout.rows.lanes.slice(layout.lanes.visible.clone());
        let mut query = TimelineQuery::new(kind.signal.clone(), layout.time.range, lanes, size, colouring);
        query.background = theme::rgb(scene.colours.canvas);
        query.highlight = scene.workspace.pick.as_ref().and_then(|pick| pick.highlight_on(&kind.signal));
        self.picture.ask(scene.worker, query)
    }

    fn draw_arrows(&mut self, drawing: &mut Drawing, kind: &TimelineView, layout: &Layout, scene: &Scene) {
        let between = scene.workspace.pick.as_ref().and_then(Pick::messages_between);
        self.shows_arrows = (kind.arrows || between.is_some()) && scene.outline.counts.messages > 0;
        if self.shows_arrows {
            let (lanes, most) = (&layout.rows.lanes, layout::most_arrows(layout.plot()));
            let mut query = ArrowsQuery::new(layout.time.range, lanes.clone(), layout.lanes.visible.clone(), most);
            query.between = between;
            if let Some(arrows) = self.arrows.ask(scene.worker, query).filter(|arrows| arrows.query.lanes == *lanes) {
                layout.draw_arrows(drawing, &arrows.answer);
            }
        }
    }

    fn fit_scale(&mut self, id: ViewId, kind: &TimelineView, layout: &Layout, scene: &mut Scene) {
        let (true, Paint::Gradient { logarithmic, .. }) = (self.fits_scale, kind.paint) else { return };
        let query = ValueExtentQuery::new(
            kind.signal.clone(),
            layout.time.range,
            layout.rows.lanes.slice(layout.lanes.visible.clone()),
        );
        if let Some(extent) = self.visible_extent.ask_exactly(scene.worker, query) {
            self.fits_scale = false;
            let scale: Option<ValueExtent> = extent.answer;
            let paint = Paint::Gradient { scale, logarithmic };
            scene.commands.push(Command::Edit(id, ViewKind::Timeline(TimelineView { paint, ..kind.clone() })));
        }
    }

    /// Hovering shows what is under the pointer, and a click selects it.
    fn inspect(
        &mut self,
        surface: &Surface,
        kind: &TimelineView,
        rows: &RowLayout,
        lanes: &LaneAxis,
        scene: &mut Scene,
    ) {
        let response = &surface.response;
        let Some(pointer) = response
            .hover_pos()
            .filter(|at| !response.dragged() && !response.context_menu_opened() && lanes.y.contains(at.y))
        else {
            return;
        };
        let lane = lanes.lane_at(pointer.y);
        let Some(&row) = rows.lanes.rows(lane..lane + 1).first() else { return };
        let query = DetailsQuery::new(kind.signal.clone(), row, surface.time.time_at(pointer.x));
        if response.clicked() {
            scene.commands.push(Command::Select(surface.view, query.clone()));
        }
        let is_here = |it: &super::Selected| it.query.row == row && it.answer.range.contains(query.time);
        if let Some(hovered) = self.hovered.ask(scene.worker, query.clone()).filter(is_here) {
            response.clone().on_hover_ui_at_pointer(|ui| details::show_brief(ui, &hovered, scene.outline));
        }
    }
}

fn menu(ui: &mut Ui, surface: &Surface, view: &View, kind: &TimelineView, scene: &mut Scene) {
    surface.common_menu(ui, view, scene);
    ui.separator();
    let mut edited = kind.clone();
    ui.add_enabled_ui(kind.paint != Paint::Categories, |ui| {
        action_button(ui, Action::FitColourScale, Some(surface.view), scene.commands)
    });
    if let Paint::Gradient { logarithmic, .. } = &mut edited.paint {
        ui.checkbox(logarithmic, "Logarithmic scale");
        ui.checkbox(&mut edited.heights, "Values as heights");
    }
    ui.add_enabled(scene.outline.counts.messages > 0, egui::Checkbox::new(&mut edited.arrows, "Message arrows"));
    ui.checkbox(&mut edited.flags, "Event flags");
    action_toggle(ui, Action::ToggleHatching, scene.workspace.hatches_waits, scene.commands);
    action_toggle(ui, Action::ToggleCriticalPath, scene.workspace.shows_critical_path, scene.commands);
    action_button(ui, Action::ReadableRows, Some(surface.view), scene.commands);
    action_button(ui, Action::FitRows, Some(surface.view), scene.commands);
    if edited != *kind {
        scene.commands.push(Command::Edit(surface.view, ViewKind::Timeline(edited)));
    }
}
