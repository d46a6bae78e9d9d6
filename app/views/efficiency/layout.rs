//! The efficiencies over time, as a line each.

use egui::{Align2, Rangef, Rect, pos2, vec2};
use trace_core::model::{TimeRange, units};
use trace_core::query::Efficiency;

use super::tree::Factor;
use crate::drawing::axes::{RULER_HEIGHT, TimeAxis};
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, keys};

/// The parallel efficiency first, and then the factors whose product it is.
pub fn lines(efficiency: &Efficiency) -> Vec<(&'static str, Option<f64>)> {
    if let Some(it) = efficiency.devices {
        let all = [
            ("GPUs", it.parallel),
            ("Load balance", it.load_balance),
            ("Communication", it.communication),
            ("Orchestration", it.orchestration),
        ];
        return all.map(|(name, value)| (name, Some(value))).to_vec();
    }
    let parts = match efficiency.mpi.zip(efficiency.openmp) {
        Some((mpi, openmp)) => vec![("MPI", Some(mpi.parallel)), ("OpenMP", Some(openmp.parallel))],
        None => vec![
            ("Load balance", Some(efficiency.load_balance)),
            ("Serialisation", efficiency.serialisation),
            ("Transfer", efficiency.transfer),
        ],
    };
    // A window in which tracing is off has none.
    let all = [("Parallel", Some(efficiency.parallel))].into_iter().chain(parts);
    all.map(|(name, value)| (name, value.filter(|_| efficiency.length_ns > 0))).collect()
}

/// Returns the time axis.
pub fn draw(drawing: &mut Drawing, rect: Rect, windows: &[Efficiency], colours: Colours) -> Option<TimeAxis> {
    let (first, last) = windows.first().zip(windows.last())?;
    let plot =
        Rect::from_min_max(rect.min + vec2(46.0, keys::SWATCH_LINE_HEIGHT + 8.0), rect.max - vec2(12.0, RULER_HEIGHT));
    let time = TimeAxis {
        range: TimeRange::new(first.range.start, last.range.end.max(first.range.start + 1)),
        x: plot.x_range(),
    };
    let y_of = |value: f64| plot.bottom() - value.clamp(0.0, 1.0) as f32 * plot.height();
    time.draw_ruler(drawing, Rangef::new(plot.bottom(), rect.bottom()), colours);
    for level in [0.0, 0.2, 0.4, 0.6, Factor::ATTENTION_BELOW, 1.0] {
        let strength =
            if level == Factor::ATTENTION_BELOW { colours.weak_text } else { colours.line.gamma_multiply(0.6) };
        drawing.line([pos2(plot.left(), y_of(level)), pos2(plot.right(), y_of(level))], 1.0, strength);
        drawing.text(
            pos2(plot.left() - 5.0, y_of(level)),
            Align2::RIGHT_CENTER,
            units::whole_percent(level),
            colours.text,
        );
    }
    let names = keys::flow_swatches(lines(first).into_iter().map(|line| line.0.to_owned()), f32::MAX);
    // The thick line comes first, so that a factor that equals it is not hidden.
    for (place, (at, name)) in names.into_iter().enumerate() {
        let colour = if place == 0 { theme::rgb(colours.text) } else { palette::curve_colour(place - 1) };
        keys::swatch(drawing, pos2(plot.left() + at.x, rect.top() + 2.0), colour, name, colours);
        let point = |it: &Efficiency| Some(pos2(time.span_of(it.range).center(), y_of(lines(it)[place].1?)));
        for ends in windows.array_windows().filter_map(|[one, next]| point(one).zip(point(next))) {
            drawing.line([ends.0, ends.1], if place == 0 { 3.5 } else { 1.5 }, theme::colour(colour));
        }
    }
    Some(time)
}
