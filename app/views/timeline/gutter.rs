//! The names left of a timeline and the scroll bar right of it, which move and zoom the rows.

use egui::{Rect, Role, Sense, Ui, WidgetInfo, lerp};

use super::layout::Layout;
use crate::drawing::axes::{GUTTER_WIDTH, RIGHT_MARGIN};
use crate::views::common::gestures::{Surface, dragged_area};
use crate::views::common::scene::Scene;
use crate::workspace::Viewport;

/// Returns the thread whose name is clicked.
pub fn show(ui: &Ui, surface: &Surface, layout: &Layout, scene: &mut Scene) -> Option<u32> {
    let clicked = names(ui, surface, layout, scene);
    if layout.lanes.visible.len() < layout.rows.lanes.len() {
        scroll_bar(ui, surface, scene);
    }
    clicked
}

fn names(ui: &Ui, surface: &Surface, layout: &Layout, scene: &mut Scene) -> Option<u32> {
    let (plot, lanes, all) = (surface.rect, &layout.lanes, layout.rows.lanes.len());
    let rect = plot.with_min_x(plot.left() - GUTTER_WIDTH).with_max_x(plot.left());
    let response = ui.interact(rect, ui.scope_id().with("names"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Row names"));
    if let Some(((), area)) = dragged_area(ui, &response, ()) {
        let chosen = lanes.lane_at(area.top())..lanes.lane_at(area.bottom()) + 1;
        let band = Rect::from_x_y_ranges(rect.left()..=plot.right(), lanes.span_of(chosen.clone()));
        ui.painter().rect_filled(band, 0.0, scene.colours.accent.gamma_multiply(0.25));
        if response.drag_stopped() {
            surface.zoom_to(surface.viewport.with_lanes(chosen, all), false, scene);
        }
    } else if let Some(pointer) =
        response.interact_pointer_pos().filter(|_| response.clicked() && scene.outline.has_functions())
    {
        return layout.rows.thread_of(lanes.lane_at(pointer.y));
    } else if response.secondary_clicked() {
        surface.zoom_to(Viewport::whole(surface.viewport.time), false, scene);
    } else if let Some(pointer) = response.hover_pos() {
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        if scroll != 0.0 || pinch != 1.0 {
            let anchor = f64::from((pointer.y - plot.top()) / plot.height());
            let zoomed = surface.viewport.rows_zoomed(f64::from(pinch.recip()), anchor, all);
            surface.zoom_to(zoomed.scrolled(f64::from(-scroll / plot.height())), true, scene);
        }
        let lane = lanes.lane_at(pointer.y);
        response.on_hover_ui_at_pointer(|ui| {
            ui.strong(layout.rows.name(scene.outline, lane));
            ui.label(layout.rows.description(scene.outline, lane));
            ui.weak("Click for its call stack. Drag to zoom the rows, scroll to move them, right-click for all");
        });
    }
    None
}

fn scroll_bar(ui: &Ui, surface: &Surface, scene: &mut Scene) {
    let (plot, [top, bottom]) = (surface.rect, surface.viewport.rows);
    let track = plot.with_min_x(plot.right() + 3.0).with_max_x(plot.right() + RIGHT_MARGIN - 2.0);
    let response = ui.interact(track, ui.scope_id().with("scroll"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Rows"));
    let centre = (top + bottom) / 2.0;
    if let Some(pointer) = response.interact_pointer_pos() {
        let wanted = f64::from((pointer.y - track.top()) / track.height());
        surface.zoom_to(surface.viewport.scrolled((wanted - centre) / (bottom - top)), true, scene);
    }
    let size = egui::vec2(track.width(), ((bottom - top) as f32 * track.height()).max(14.0));
    let thumb = Rect::from_center_size(egui::pos2(track.center().x, lerp(track.y_range(), centre as f32)), size);
    ui.painter().rect_filled(track, 3.0, scene.colours.panel);
    ui.painter().rect_filled(
        thumb.intersect(track),
        3.0,
        if response.hovered() { scene.colours.accent } else { scene.colours.weak_text },
    );
}
