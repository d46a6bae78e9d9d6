//! What the pointer does on every view that runs in time.

use egui::emath::GuiRounding;
use egui::{
    CursorIcon, Event, InputState, MouseWheelUnit, PointerButton, Pos2, Rangef, Rect, Response, Role, Sense, Ui, Vec2,
    WidgetInfo,
};
use trace_core::model::TimeRange;

use super::overlays;
use super::scene::{Pointer, Scene};
use super::widgets::action_button;
use crate::command::{Action, Command};
use crate::drawing::Drawing;
use crate::drawing::axes::{LaneAxis, RULER_HEIGHT, TimeAxis, plot_area};
use crate::workspace::{ViewId, Viewport};

/// Scrolling this many points zooms by a factor of e.
pub const SCROLL_PER_ZOOM: f32 = 220.0;

/// A shorter drag is a click that slipped.
const LEAST_DRAG: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    ZoomTime,
    ZoomTimeAndRows,
    Pan,
    Measure,
}

/// The part of a view that shows data.
pub struct Surface {
    pub view: ViewId,
    pub viewport: Viewport,
    pub rect: Rect,
    pub time: TimeAxis,
    /// The lanes in sight, and how many there are in all.
    pub lanes: Option<(LaneAxis, usize)>,
    pub response: Response,
}

impl Surface {
    /// Takes up the pane. It gets a ruler of its own if it is unlinked, or does not line up with the shared ruler.
    pub fn new(ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Self {
        let viewport = scene.viewport(id);
        let mut rect = plot_area(ui.max_rect().shrink2(egui::vec2(0.0, 2.0))).round_to_pixels(ui.pixels_per_point());
        let time = TimeAxis { range: viewport.time, x: rect.x_range() };
        let lines_up = (time.x.min - scene.ruler_x.min).abs() + (time.x.max - scene.ruler_x.max).abs() < 2.0;
        if scene.is_unlinked(id) || !lines_up {
            let ruler = Rect::from_x_y_ranges(time.x, rect.top()..=rect.top() + RULER_HEIGHT);
            show_ruler(ui, ruler, time, scene);
            rect.min.y = ruler.bottom().min(rect.bottom() - 1.0);
        }
        let response = scene.plot(ui, id, rect, Sense::CLICK | Sense::DRAG);
        Self { view: id, viewport, rect, time, lanes: None, response }
    }

    pub fn navigate(&self, ui: &Ui, scene: &mut Scene) {
        if let Some(pointer) = self.response.hover_pos() {
            let at = Some((self.time.time_at(pointer.x), self.time.share_at(pointer.x)));
            scene.next_pointer = Some(Pointer { view: self.view, at });
            let points_per_line = ui.ctx().options(|options| options.input_options.line_scroll_speed);
            let (scroll, pinch) = ui.input(|input| (wheel_turn(input, points_per_line), input.zoom_delta()));
            // A trackpad always moves along both axes a little, so only the larger movement counts.
            let (pan, wheel) = if scroll.x.abs() > scroll.y.abs() { (scroll.x, 0.0) } else { (0.0, scroll.y) };
            let factor = f64::from((-wheel / SCROLL_PER_ZOOM).exp() / pinch);
            if factor != 1.0 {
                self.zoom_to(self.viewport.zoomed(factor, self.time.share_at(pointer.x)), true, scene);
            } else if pan != 0.0 {
                self.zoom_to(self.viewport.panned(f64::from(-pan / self.rect.width())), true, scene);
            }
        }
        self.drag(ui, scene);
    }

    pub fn zoom_to(&self, to: Viewport, gesture: bool, scene: &mut Scene) {
        scene.commands.push(Command::Zoom { view: Some(self.view), to, gesture });
    }

    fn drag(&self, ui: &Ui, scene: &mut Scene) {
        let modifiers = ui.input(|input| input.modifiers);
        let kind = match () {
            () if modifiers.shift || self.response.dragged_by(PointerButton::Middle) => Drag::Pan,
            () if modifiers.alt => Drag::Measure,
            () if modifiers.command && self.lanes.is_some() => Drag::ZoomTimeAndRows,
            () => Drag::ZoomTime,
        };
        let Some((kind, area)) = dragged_area(ui, &self.response, kind) else { return };
        let range = TimeRange::new(self.time.time_at(area.left()), self.time.time_at(area.right()));
        match kind {
            Drag::Pan => {
                ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
                let moved = -self.response.drag_delta() / self.rect.size();
                self.zoom_to(self.viewport.panned(moved.x.into()).scrolled(moved.y.into()), true, scene);
            }
            Drag::Measure => scene.commands.push(Command::Measure(range)),
            Drag::ZoomTime | Drag::ZoomTimeAndRows => {
                let mut to = self.viewport.with_time(range);
                let mut y = self.rect.y_range();
                if let Some((axis, lanes)) = self.lanes.as_ref().filter(|_| kind == Drag::ZoomTimeAndRows) {
                    let chosen = axis.lane_at(area.top())..axis.lane_at(area.bottom()) + 1;
                    (to, y) = (to.with_lanes(chosen.clone(), *lanes), axis.span_of(chosen));
                }
                if self.response.drag_stopped() && area.width() >= LEAST_DRAG {
                    self.zoom_to(to, false, scene);
                }
                let mut drawing = Drawing::default();
                overlays::interval(&mut drawing, self.time, y, range, scene.colours.accent, true);
                drawing.paint(&ui.painter_at(self.rect));
            }
        }
    }

    /// The entries of the right-click menu that all these views have.
    pub fn common_menu(&self, ui: &mut Ui, scene: &mut Scene) {
        for action in [
            Action::UndoZoom,
            Action::RedoZoom,
            Action::FitTime,
            Action::CopyTime,
            Action::PasteTime,
            Action::CloneView,
        ] {
            action_button(ui, action, Some(self.view), scene.commands);
        }
        let label = if scene.is_unlinked(self.view) { "Link" } else { "Unlink" };
        if ui.button(label).on_hover_text(Action::ToggleLink.info().about).clicked() {
            scene.commands.push(Command::Act(Action::ToggleLink, Some(self.view)));
        }
        ui.separator();
        for action in [Action::EditView, Action::MakeHistogram, Action::SaveView] {
            action_button(ui, action, Some(self.view), scene.commands);
        }
        super::figure_menu::entries(ui, self.view, scene.commands);
        ui.menu_button("Combine", |ui| {
            let others =
                scene.workspace.views.iter().filter(|(id, other)| **id != self.view && other.options.runs_in_time());
            let chosen = others.filter(|(_, other)| ui.button(format!("with {}", other.title)).clicked());
            scene.commands.extend(chosen.map(|(&other, _)| Command::Combine(self.view, other)));
        });
    }
}

/// How far the wheel has turned in this frame, in points. egui's own figure spreads each notch over a fifth of a second,
/// which would delay the picture by as much. With Ctrl, the turn is in `zoom_delta`.
fn wheel_turn(input: &InputState, points_per_line: f32) -> Vec2 {
    let of_event = |event: &Event| match *event {
        Event::MouseWheel { unit, delta, modifiers, .. } if !modifiers.command && !modifiers.ctrl => {
            let points = delta * if unit == MouseWheelUnit::Point { 1.0 } else { points_per_line };
            if modifiers.shift { egui::vec2(points.x + points.y, 0.0) } else { points }
        }
        _ => Vec2::ZERO,
    };
    input.events.iter().map(of_event).fold(Vec2::ZERO, |sum, turn| sum + turn)
}

/// While `response` is dragged, and as it is let go: the `kind` that the drag began with, and the area it spans.
pub fn dragged_area<K: Clone + Send + Sync + 'static>(ui: &Ui, response: &Response, kind: K) -> Option<(K, Rect)> {
    if response.drag_started() {
        let origin =
            ui.input(|input| input.pointer.press_origin()).filter(|_| !response.dragged_by(PointerButton::Secondary));
        ui.data_mut(|data| data.insert_temp(response.id, origin.map(|origin| (kind, origin))));
    }
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged() || response.drag_stopped())?;
    let (kind, origin): (K, Pos2) = ui.data(|data| data.get_temp::<Option<_>>(response.id))??;
    Some((kind, Rect::from_two_pos(origin, pointer)))
}

/// A ruler, on which a drag measures an interval.
pub fn show_ruler(ui: &Ui, rect: Rect, time: TimeAxis, scene: &mut Scene) {
    let response =
        ui.interact(rect, ui.scope_id().with("ruler"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Time ruler"));
    if let Some(((), area)) = dragged_area(ui, &response, ()) {
        scene.commands.push(Command::Measure(TimeRange::new(time.time_at(area.left()), time.time_at(area.right()))));
    }
    response.on_hover_text("Drag to measure an interval");
    let mut drawing = Drawing::default();
    let y: Rangef = rect.y_range();
    time.draw_ruler(&mut drawing, y, scene.colours);
    drawing.clipped(rect, |drawing| overlays::times(drawing, time, y, scene, true));
    drawing.paint(ui.painter());
}
