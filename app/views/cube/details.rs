//! The bar under the trees: the selected metric and region, and the colour scale.

use egui::{Align, Label, Layout, Rect, RichText, Sense, Ui, vec2};
use trace_core::cube::Region;

use super::answers::Question;
use crate::drawing::{palette, theme};
use crate::views::runs::OpenedProfile;

pub fn show(ui: &mut Ui, opened: &OpenedProfile, question: Question, is_busy: bool) {
    let metric = &opened.profile.metrics()[question.metric.node];
    let region = &question.calls(opened)[question.call_path.node].region;
    ui.add_space(2.0);
    ui.horizontal(|ui| line(ui, &metric.title, &metric.description));
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            colour_scale(ui);
            if is_busy {
                ui.weak("Working…");
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| line(ui, &region.name, &source(region)));
        });
    });
}

/// Where a region is, like `solver.c, lines 10 to 42`.
pub fn source(region: &Region) -> String {
    match (region.file.as_str(), region.first_line, region.last_line) {
        ("", ..) => "The source is not recorded".to_owned(),
        (file, Some(first), Some(last)) if last > first => format!("{file}, lines {first} to {last}"),
        (file, Some(first), _) => format!("{file}, line {first}"),
        (file, None, _) => file.to_owned(),
    }
}

/// A long name leaves room for the text after it.
fn line(ui: &mut Ui, name: &str, text: &str) {
    ui.scope(|ui| {
        ui.set_max_width(ui.available_width() / 2.0);
        ui.add(Label::new(RichText::new(name).strong()).truncate());
    });
    ui.add(Label::new(RichText::new(text).weak()).truncate());
}

/// From right to left.
fn colour_scale(ui: &mut Ui) {
    ui.weak("high");
    let (bar, response) = ui.allocate_exact_size(vec2(128.0, 10.0), Sense::hover());
    let gradient = palette::gradient();
    let step = bar.width() / gradient.len() as f32;
    for (place, colour) in gradient.into_iter().enumerate() {
        let rest = Rect::from_min_max(bar.min + vec2(step * place as f32, 0.0), bar.max);
        ui.painter().rect_filled(rest, 0.0, theme::colour(colour));
    }
    response.on_hover_text(
        "A metric's colour shows its percentage. In the other trees, the scale ends at the largest value listed.",
    );
    ui.weak("Severity: low");
}
