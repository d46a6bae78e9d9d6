//! A signal with few rows as curves: instantaneous parallelism.

mod layout;
mod options;

use egui::{Rect, Sense, Ui, UiBuilder, Vec2};
use egui_plot::{FilledArea, Line, Plot, PlotBounds, PlotUi};
use trace_core::model::{Lanes, Outline, Time, units};
use trace_core::query::{Curve, CurveQuery, ValueExtent, ValueExtentQuery};
use trace_core::signal::Signal;

use self::layout::ValueAxis;
use super::common::amounts::amount;
use super::common::asker::{Fetched, Reply};
use super::common::figure::Figure;
use super::common::gestures::Surface;
use super::common::overlays;
use super::common::preset::{Preset, Section, lacks_work};
use super::common::scales::Scaled;
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::{Pane, View};
use super::common::widgets::caption;
use crate::drawing::axes::plot_area;
use crate::drawing::{Drawing, palette, theme};
use crate::jobs::worker::Slot;
use crate::workspace::ViewId;

pub use self::options::CurveView;

/// More lines than this could not be told apart.
const MOST_CURVES: u32 = 8;

#[derive(Default)]
pub struct CurvePane {
    extent: Slot<ValueExtentQuery>,
    curves: Slot<CurveQuery>,
}

impl Pane for CurvePane {}

impl CurveView {
    /// The extent of the value axis, and a curve for each row with a column for each point of `width`.
    fn fetch(
        &self,
        pane: &mut CurvePane,
        width: f32,
        sight: &mut Sight,
    ) -> Fetched<(Option<ValueExtent>, Reply<CurveQuery>)> {
        let lanes = Lanes::each(0..sight.outline.hierarchy.rows(self.signal.level()).min(MOST_CURVES));
        let extent = ValueExtentQuery::new(self.signal.clone(), sight.scaled_range, lanes.clone());
        let extent = sight.asker.ask(&mut pane.extent, extent)?.answer;
        let curves = CurveQuery::new(self.signal.clone(), sight.range(), lanes, (width as u32).clamp(1, 4_096));
        let curves = sight.asker.ask(&mut pane.curves, curves)?;
        Ok((sight.scale(Scaled::Values, extent), curves))
    }

    fn show_values_at(&self, ui: &mut Ui, time: Time, curves: &[Curve], outline: &Outline) {
        for (curve, row) in curves.iter().zip(0..) {
            let Some(column) = curve.columns.iter().find(|column| column.range.contains(time)) else { continue };
            let [least, mean, most] = [column.least, column.mean, column.most].map(|value| amount(&self.signal, value));
            let spread = if least == most { String::new() } else { format!(" on average, from {least} to {most}") };
            ui.label(format!("{}: {mean} {}{spread}", outline.row_name(self.signal.level(), row), self.unit));
        }
    }
}

impl View for CurveView {
    const NAME: &'static str = "curve";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "parallelism",
        title: "Instantaneous parallelism",
        about: "How many threads compute at each moment. Where it dips, the others wait",
        section: Section::Main,
        lacks: lacks_work,
        options: |_| Self { signal: Signal::parallelism(), unit: "threads".to_owned() }.into(),
    }];
    type Pane = CurvePane;

    fn show(&mut self, pane: &mut CurvePane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        let surface = Surface::new(ui, id, scene);
        let (extent, curves) = self.fetch(pane, surface.time.x.span(), &mut scene.sight(id))?;
        let values = ValueAxis::new(extent, surface.rect);
        let mut grid = Drawing::default();
        values.draw(&mut grid, surface.time.x, self, scene.colours);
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
                self.show_values_at(ui, time, &curves.answer, scene.outline);
            });
        }
        surface.response.context_menu(|ui| surface.common_menu(ui, scene));
        Ok(())
    }

    fn figure(&self, pane: &mut CurvePane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let (extent, curves) = self.fetch(pane, plot_area(figure.body).width(), sight)?;
        let entry = |(row, curve)| {
            let name = sight.outline.row_name(self.signal.level(), row as u32);
            let mean = format!("{} {}", amount(&self.signal, layout::mean(curve)), self.unit);
            (palette::curve_colour(row), format!("{name}: {} on average", mean.trim_end()))
        };
        let (plot, time) =
            figure.frame_with_legend(sight.range(), curves.answer.iter().enumerate().map(entry).collect());
        let values = ValueAxis::new(extent, plot);
        values.draw(&mut figure.drawing, time.x, self, figure.colours);
        values.draw_curves(&mut figure.drawing, time, &curves.answer);
        figure.draw_bookmarks(plot, time, sight.bookmarks);
        Ok(layout::RULE.to_owned())
    }

    fn caption(&mut self, pane: &CurvePane, ui: &mut Ui, _: ViewId, _: &mut Scene) {
        let Some(curves) = pane.curves.latest() else { return };
        caption(ui, layout::RULE, "What happens within one pixel");
        let means: Vec<String> = curves.answer.iter().map(|curve| amount(&self.signal, layout::mean(curve))).collect();
        caption(ui, &format!("average {} {} ·", means.join(" and "), self.unit), "Over the time in sight");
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
