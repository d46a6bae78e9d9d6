//! How the selected value is spread over the processes.

use egui::{Label, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use trace_core::cube::{Aggregation, Scope, SystemKind};

use super::cells::{Cells, SystemCells, amount};
use crate::drawing::theme::Colours;

const HEIGHT: f32 = 44.0;

/// A bar for each process, and a sentence. Where processes outnumber the points, a bar is that of the one with the most.
pub fn show(ui: &mut Ui, cells: &SystemCells) {
    let (system, metric) = (cells.tree(), cells.metric(0));
    let processes = (0..system.len()).filter(|&node| system[node].kind == SystemKind::Process);
    let values: Vec<(usize, f64)> =
        processes.filter_map(|node| Some((node, cells.value(node, Scope::Inclusive)?))).collect();
    let by_value = |one: &&(usize, f64), other: &&(usize, f64)| one.1.total_cmp(&other.1);
    let Some((least, most)) = values.iter().min_by(by_value).zip(values.iter().max_by(by_value)) else { return };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (rect, colours) = (rect.shrink2(vec2(6.0, 3.0)), Colours::of(ui.visuals()));
    let bars: Vec<&(usize, f64)> = values
        .chunks(values.len().div_ceil(rect.width().max(1.0) as usize))
        .filter_map(|run| run.iter().max_by(by_value))
        .collect();
    let width = rect.width() / bars.len() as f32;
    for (place, (_, value)) in bars.iter().enumerate().filter(|it| it.1.1 > 0.0) {
        let size = vec2(if width > 4.0 { width - 1.0 } else { width }, rect.height() * (value / most.1) as f32);
        ui.painter().rect_filled(
            Rect::from_min_size(rect.left_bottom() + vec2(width * place as f32, -size.y), size),
            0.0,
            colours.accent,
        );
    }
    ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, colours.line));
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Spread over the processes"));
    let named = |&(node, value): &(usize, f64)| format!("{} ({})", amount(value, metric), system[node].name);
    if let Some(bar) = response.hover_pos().and_then(|at| bars.get(((at.x - rect.left()) / width) as usize)) {
        response.on_hover_text_at_pointer(named(bar));
    }
    let mean = amount(values.iter().map(|it| it.1).sum::<f64>() / values.len() as f64, metric);
    let mean = if metric.aggregation == Aggregation::Sum { format!(", mean {mean}") } else { String::new() };
    let text = RichText::new(format!("Least {}{mean}, most {}", named(least), named(most))).size(11.5).weak();
    egui::Frame::new().inner_margin(vec2(6.0, 2.0)).show(ui, |ui| ui.add(Label::new(text).wrap()));
}
