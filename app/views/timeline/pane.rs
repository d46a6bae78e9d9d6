//! A timeline in the window.

use egui::containers::menu::{MenuConfig, SubMenuButton};
use egui::{Popup, PopupCloseBehavior, Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::model::Level;
use trace_core::query::{ArrowsQuery, Colouring, DetailsQuery, UsualExtentQuery, ValueExtent, ValueExtentQuery};

use super::fetch::Slots;
use super::layout::{self, Layout};
use super::options::{Paint, TimelineView};
use super::{emphasis, gutter, scale};
use crate::command::{Action, Command};
use crate::drawing::axes::LaneAxis;
use crate::drawing::rows::{RowLayout, RowOptions};
use crate::drawing::{Drawing, keys};
use crate::jobs::worker::Slot;
use crate::views::common::amounts::amount;
use crate::views::common::asker::{Fetched, NoAnswer, Reply};
use crate::views::common::gestures::Surface;
use crate::views::common::legend::Legend;
use crate::views::common::scene::{Scene, Selected, pixel_size};
use crate::views::common::sight::Sight;
use crate::views::common::view::Pane;
use crate::views::common::widgets::{action_button, action_toggle, caption};
use crate::views::common::{details, overlays};
use crate::workspace::ViewId;

/// A call stack's lanes are no taller than a line of text needs.
const STACK_LANE_HEIGHT: f32 = 22.0;

#[derive(Default)]
pub struct TimelinePane {
    pub(super) slots: Slots,
    visible_extent: Slot<UsualExtentQuery>,
    hovered: Slot<DetailsQuery>,
    /// The colour scale is to be fitted, once the values in sight are known.
    fits_scale: bool,
    /// The arrows and the rows of the last frame.
    arrows: Option<Reply<ArrowsQuery>>,
    rows: Option<(RowLayout, f32)>,
}

impl Pane for TimelinePane {
    fn legend(&self) -> Option<Legend> {
        let legend = Legend { categories: self.slots.categories.latest()?, painted: self.slots.picture.latest()? };
        (legend.categories.query.0 == legend.painted.query.signal && !legend.painted.answer.shares.is_empty())
            .then_some(legend)
    }

    fn colour_scale(&self) -> Option<ValueExtent> {
        match &self.slots.picture.latest()?.query.colouring {
            Colouring::Gradient(it) | Colouring::Heights(it) => Some(ValueExtent { least: it.low, most: it.high }),
            _ => None,
        }
    }

    fn fit_colour_scale(&mut self) {
        self.fits_scale = true;
    }

    fn rows(&self) -> Option<&(RowLayout, f32)> {
        self.rows.as_ref()
    }
}

impl TimelinePane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &mut TimelineView, scene: &mut Scene) -> Fetched<()> {
        let mut surface = Surface::new(ui, id, scene);
        let (rows, visible) = self.slots.fetch_rows(view, &mut scene.sight(id))?;
        let mut lanes = LaneAxis { visible, y: surface.rect.y_range() };
        if rows.is_stack {
            lanes.y.max = lanes.y.max.min(lanes.y.min + rows.lanes.len() as f32 * STACK_LANE_HEIGHT);
        } else {
            surface.lanes = Some((lanes.clone(), rows.lanes.len()));
        }
        self.rows =
            (!rows.is_stack && view.signal.level() == Level::Thread).then(|| (rows.clone(), surface.rect.height()));
        if rows.lanes.is_empty() {
            NoAnswer::of(Some(why_no_rows(view, &rows, &scene.workspace.rows))).show(ui, surface.rect);
            return Ok(());
        }
        let layout = Layout { outline: scene.outline, rows: &rows, time: surface.time, lanes, colours: scene.colours };

        let mut drawing = self.draw(ui, view, &layout, &mut scene.sight(id))?;
        drawing.clipped(surface.rect, |drawing| {
            emphasis::draw_selection(drawing, &layout, &view.signal, scene);
            overlays::times(drawing, surface.time, layout.lanes.y, scene, false);
        });
        drawing.paint(ui.painter());

        self.fit_scale(view, &layout, scene);
        surface.navigate(ui, scene);
        match (!rows.is_stack).then(|| gutter::show(ui, &surface, &layout, scene)).flatten() {
            Some(thread) if view.signal.is_of_all_stacks() => {
                _ = view.toggled.remove(&thread) || view.toggled.insert(thread)
            }
            clicked => scene.commands.extend(clicked.map(Command::Unfold)),
        }
        self.inspect(&surface, view, &rows, &layout.lanes, scene);
        surface.response.context_menu(|ui| menu(ui, &surface, view, self.colour_scale(), scene));
        Ok(())
    }

    /// The names and the marks do not wait for the picture.
    fn draw(&mut self, ui: &Ui, view: &TimelineView, layout: &Layout, sight: &mut Sight) -> Fetched<Drawing> {
        let (mut drawing, size) = (Drawing::default(), pixel_size(ui, layout.plot()));
        layout.draw_names(&mut drawing);
        let key = self.slots.fetch_key(view, &layout.rows.lanes, sight);
        match key.and_then(|key| Ok((self.slots.fetch_image(view, &key, layout, size, sight)?, key))) {
            Ok((image, key)) => image.draw(&mut drawing, layout, &key),
            Err(no_answer) => no_answer.show(ui, layout.plot()),
        }
        let marks = self.slots.fetch_marks(view, layout, sight)?;
        marks.iter().for_each(|marks| marks.draw(&mut drawing, layout, sight));
        self.arrows = marks.and_then(|marks| marks.arrows);
        Ok(drawing)
    }

    /// Says what a pixel shows, and holds a gradient's colour bar.
    pub fn show_caption(&self, ui: &mut Ui, id: ViewId, view: &mut TimelineView, scene: &mut Scene) {
        let Some(painted) = self.slots.picture.latest() else { return };
        if let (
            Colouring::Gradient(gradient) | Colouring::Heights(gradient),
            Paint::Gradient { logarithmic, scale: chosen },
        ) = (&painted.query.colouring, &mut view.paint)
            && ui.available_width() > keys::COLOUR_BAR_WIDTH + 220.0
        {
            ui.toggle_value(logarithmic, "Log").on_hover_text("Give each factor of ten as many colours");
            if ui.button("Fit").on_hover_text(Action::FitColourScale.info().about).clicked() {
                scene.commands.push(Command::Act(Action::FitColourScale, Some(id)));
            }
            let (rect, bar) = ui.allocate_exact_size(vec2(keys::COLOUR_BAR_WIDTH, 16.0), Sense::click());
            let [low, high] = [gradient.low, gradient.high].map(|value| amount(&view.signal, value));
            bar.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Colour scale from {low} to {high}")));
            let mut drawing = Drawing::default();
            keys::colour_bar(&mut drawing, rect, gradient, |value| amount(&view.signal, value), scene.colours);
            drawing.paint(ui.painter());
            let bar = bar.on_hover_text("Values beyond an end have its colour. Click to type the ends");
            let shown = ValueExtent { least: gradient.low, most: gradient.high };
            Popup::menu(&bar)
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| scale::edit(ui, &view.signal, shown, chosen));
        }
        let about = "When several things happen within one pixel, each gets as much of it as it has of the time";
        caption(ui, layout::rule_text(&painted.query, painted.answer.rule), about);
        if let Some(arrows) = &self.arrows {
            let about = "When there are too many to draw, the largest in each part of the picture stands for the rest";
            caption(ui, &format!("{} ·", layout::arrows_text(&arrows.answer)), about);
        }
    }

    fn fit_scale(&mut self, view: &mut TimelineView, layout: &Layout, scene: &Scene) {
        let (true, Paint::Gradient { scale, .. }) = (self.fits_scale, &mut view.paint) else { return };
        let query = ValueExtentQuery::new(view.signal.clone(), layout.time.range, layout.lanes_in_sight());
        if let Some(extent) = self.visible_extent.ask_exactly(scene.worker, UsualExtentQuery(query)) {
            (*scale, self.fits_scale) = (extent.answer, false);
        }
    }

    /// Hovering shows what is under the pointer, and a click selects it.
    fn inspect(
        &mut self,
        surface: &Surface,
        view: &TimelineView,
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
        let Some(&row) = rows.painted().rows(lane..lane + 1).first() else { return };
        let query = DetailsQuery::new(view.signal.clone(), row, surface.time.time_at(pointer.x));
        if response.clicked() {
            scene.commands.push(Command::Select(surface.view, query.clone()));
        }
        let is_here = |it: &Selected| it.query.row == row && it.answer.range.contains(query.time);
        if let Some(hovered) = self.hovered.ask(scene.worker, query.clone()).filter(is_here) {
            response.clone().on_hover_ui_at_pointer(|ui| details::show_brief(ui, &hovered, scene.outline));
        }
    }
}

fn why_no_rows(view: &TimelineView, rows: &RowLayout, options: &RowOptions) -> String {
    match options.filter.trim() {
        _ if rows.is_stack => "This thread has no recorded calls".to_owned(),
        filter if !filter.is_empty() && view.signal.level() == Level::Thread => {
            format!("No row matches the filter \"{filter}\"")
        }
        _ => "The trace has no rows at this view's level".to_owned(),
    }
}

fn menu(ui: &mut Ui, surface: &Surface, view: &mut TimelineView, shown: Option<ValueExtent>, scene: &mut Scene) {
    surface.common_menu(ui, scene);
    ui.separator();
    ui.add_enabled_ui(view.paint != Paint::Categories, |ui| {
        action_button(ui, Action::FitColourScale, Some(surface.view), scene.commands)
    });
    if let Paint::Gradient { logarithmic, scale: chosen } = &mut view.paint {
        let ends = SubMenuButton::new("Ends of the scale")
            .config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside));
        ends.ui(ui, |ui| shown.map(|shown| scale::edit(ui, &view.signal, shown, chosen)));
        ui.checkbox(logarithmic, "Logarithmic scale");
        ui.checkbox(&mut view.heights, "Values as heights");
    }
    ui.add_enabled(scene.outline.has_transfers(), egui::Checkbox::new(&mut view.arrows, "Message arrows"));
    ui.checkbox(&mut view.flags, "Event flags");
    action_toggle(ui, Action::ToggleHatching, scene.workspace.hatches_waits, scene.commands);
    action_toggle(ui, Action::ToggleCriticalPath, scene.workspace.shows_critical_path, scene.commands);
    action_button(ui, Action::ReadableRows, Some(surface.view), scene.commands);
    action_button(ui, Action::FitRows, Some(surface.view), scene.commands);
}
