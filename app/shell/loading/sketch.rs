//! The picture of a trace that fills in while it is read.

use egui::{Color32, ColorImage, Rangef, Rect, Ui, vec2};
use trace_core::Sketch;

use crate::drawing::axes::{LaneAxis, TimeAxis, plot_area};
use crate::drawing::keys::swatch;
use crate::drawing::palette::of_name;
use crate::drawing::theme::Colours;
use crate::drawing::{Drawing, Picture};

const RULER_HEIGHT: f32 = 22.0;
const KEY_HEIGHT: f32 = 30.0;

pub fn show(ui: &mut Ui, sketch: &Sketch) {
    let (colours, rect) = (Colours::of(ui.visuals()), ui.available_rect_before_wrap().shrink(12.0));
    let plot = plot_area(rect.with_min_y(rect.top() + RULER_HEIGHT).with_max_y(rect.bottom() - KEY_HEIGHT));
    let keys = [("Computing", of_name("Running")), ("In MPI, waiting or idle", of_name("MPI"))];
    let pixel = |&[computing, other]: &[f32; 2]| {
        let [first, second] = keys.map(|(_, [red, green, blue])| Color32::from_rgb(red, green, blue));
        let known = (computing + other).max(f32::MIN_POSITIVE);
        colours.canvas.lerp_to_gamma(first.lerp_to_gamma(second, other / known), known.min(1.0))
    };
    let rows = sketch.cells.len() / sketch.columns;
    if rows == 0 || !Rect::is_positive(&plot) {
        return;
    }
    let mut drawing = Drawing::default();
    let image = ColorImage::new([sketch.columns, rows], sketch.cells.iter().map(pixel).collect());
    drawing.picture(plot, &Picture::new(image));
    let ruler = Rangef::new(rect.top(), plot.top());
    TimeAxis { range: sketch.range, x: plot.x_range() }.draw_ruler(&mut drawing, ruler, colours);
    let name = |row: usize| format!("Thread {}", row * sketch.threads_per_row as usize);
    LaneAxis { visible: 0..rows, y: plot.y_range() }.draw_names(&mut drawing, plot.left(), name, colours);
    for ((label, colour), x) in keys.into_iter().zip([0.0, 110.0]) {
        swatch(&mut drawing, plot.left_bottom() + vec2(x, 10.0), colour, label.to_owned(), colours);
    }
    drawing.paint(ui.painter());
}
