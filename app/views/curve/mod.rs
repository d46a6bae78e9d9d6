//! A signal with few rows as curves: instantaneous parallelism.

pub mod layout;

use egui::{Rect, Sense, Ui, UiBuilder, Vec2};
use egui_plot::{FilledArea, Line, Plot, PlotBounds, PlotUi};
use trace_core::query::{Curve, CurveQuery, ValueExtentQuery};

use self::layout::ValueAxis;
use super::gestures::Surface;
use super::timeline::layout::amount;
use super::{Scene, overlays, show_placeholder};
use crate::drawing::Drawing;
use crate::drawing::rows::row_name;
use crate::drawing::{palette, theme, units};
use crate::jobs::worker::Slot;
use crate::views::widgets::caption;
use crate::workspace::{CurveView, View, ViewId};

#[derive(Default)]
pub struct CurvePane {
    extent: Slot<ValueExtentQuery>,
    curves: Slot<CurveQuery>,
}

impl CurvePane {
    pub fn show(&mut self, ui: &mut Ui, id: ViewId, view: &View, kind: &CurveView, scene: &mut Scene) {
        let surface = Surface::new(ui, id, view, scene);
        let whole =
            ValueExtentQuery::new(kind.signal.clone(), scene.outline.range(), layout::lanes(scene.outline, kind));
        let extent = self.extent.ask(scene.worker, whole);
        let curves = extent
            .as_ref()
            .and_then(|_| self.curves.ask(scene.worker, layout::query(scene.outline, kind, surface.time)));
        let Some((extent, curves)) = extent.zip(curves) else {
            return show_placeholder(ui, surface.rect, self.extent.error().or(self.curves.error()));
        };
        let values = ValueAxis::new(scene.scale(id, extent.answer), surface.rect);
        let mut grid = Drawing::default();
        values.draw(&mut grid, surface.time.x, kind, scene.colours);
        grid.paint(ui.painter());
        plot(ui, &surface, &values, &curves.answer);
        let mut over = Drawing::default();
        overlays::times(&mut over, surface.time, surface.rect.y_range(), scene, false);
        over.paint(&ui.painter_at(surface.rect));

        surface.navigate(ui, scene);
        if let Some(pointer) = surface.response.hover_pos().filter(|_| !surface.response.dragged()) {
            let time = surface.time.time_at(pointer.x);
            surface.response.clone().on_hover_ui_at_pointer(|ui| {
                ui.weak(units::time_at_scale(time, surface.time.range.duration()));
                for (curve, row) in curves.answer.iter().zip(0..) {
                    let Some(column) = curve.columns.iter().find(|column| column.range.contains(time)) else {
                        continue;
                    };
                    let [least, mean, most] =
                        [column.least, column.mean, column.most].map(|value| amount(&kind.signal, value));
                    let spread =
                        if least == most { String::new() } else { format!(" on average, from {least} to {most}") };
                    ui.label(format!(
                        "{}: {mean} {}{spread}",
                        row_name(scene.outline, kind.signal.level(), row),
                        kind.unit
                    ));
                }
            });
        }
        surface.response.context_menu(|ui| surface.common_menu(ui, view, scene));
    }

    pub fn show_caption(&self, ui: &mut Ui, kind: &CurveView) {
        let Some(curves) = self.curves.latest() else { return };
        caption(ui, layout::RULE, "What happens within one pixel");
        let means: Vec<String> = curves.answer.iter().map(|curve| amount(&kind.signal, layout::mean(curve))).collect();
        caption(ui, &format!("average {} {} ·", means.join(" and "), kind.unit), "Over the time in sight");
    }
}

/// The plot only draws: the surface under it has the gestures that all views share.
fn plot(ui: &mut Ui, surface: &Surface, values: &ValueAxis, curves: &[Curve]) {
    let rect = Rect::from_x_y_ranges(surface.time.x, values.y);
    let range = surface.time.range;
    let draw = |plot: &mut PlotUi| {
        // A little room, or half of a line at the very top or bottom would be cut off.
        let slack = (values.high - values.low) * 2.0 / f64::from(rect.height());
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [0.0, values.low - slack],
            [range.duration() as f64, values.high + slack],
        ));
        for (place, curve) in curves.iter().enumerate() {
            let colour = theme::colour(palette::curve_colour(place));
            let columns =
                || curve.columns.iter().flat_map(|column| [(column.range.start, column), (column.range.end, column)]);
            let times: Vec<f64> = columns().map(|(time, _)| (time - range.start) as f64).collect();
            let (least, most): (Vec<f64>, Vec<f64>) = columns().map(|(_, column)| (column.least, column.most)).unzip();
            plot.add(FilledArea::new("", &times, &least, &most).fill_color(colour.gamma_multiply(0.25)));
            let points: Vec<[f64; 2]> =
                layout::corners(curve).map(|(time, mean)| [(time - range.start) as f64, mean]).collect();
            // Drawn as a band, a line smears a steep edge along the whole level stretch after it.
            plot.line(Line::new("", points).color(colour).width(1.5).allow_band(false));
        }
    };
    ui.scope_builder(UiBuilder::new().max_rect(rect.expand2(egui::vec2(0.0, 2.0))), |ui| {
        Plot::new("curve")
            .min_size(Vec2::ZERO)
            .sense(Sense::empty())
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .show(ui, draw);
    });
}
