//! The fields in which the ends of a colour scale are typed.

use egui::{TextEdit, Ui};
use trace_core::model::units;
use trace_core::query::ValueExtent;
use trace_core::signal::{Meaning, Signal};

use crate::views::common::amounts::amount;
use crate::views::common::widgets::named;

/// A time needs its unit. Bytes and bandwidths may have one.
fn parse(signal: &Signal, text: &str) -> Option<f64> {
    let number = || text.trim().replace(',', "").parse().ok().filter(|it: &f64| it.is_finite());
    match signal.meaning() {
        Meaning::Duration(_) if number() == Some(0.0) => Some(0.0),
        Meaning::Duration(unit) => Some(units::parse_time(text).ok()? as f64 / unit.nanoseconds()),
        Meaning::Bytes => number().or_else(|| units::parse_rate(&format!("{}/s", text.trim())).ok()),
        Meaning::Bandwidth(unit) => Some(number().or_else(|| units::parse_rate(text).ok())? * unit.nanoseconds() / 1e9),
        _ => number(),
    }
}

/// `shown` is the scale in sight, and `chosen` the one that the user has set, if any.
pub fn edit(ui: &mut Ui, signal: &Signal, shown: ValueExtent, chosen: &mut Option<ValueExtent>) {
    let mut ends = [shown.least, shown.most];
    ui.horizontal(|ui| {
        for (end, label) in ["From", "to"].into_iter().enumerate() {
            ui.label(label);
            let id = ui.scope_id().with(label);
            let typed =
                ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
            let mut text = typed.unwrap_or_else(|| amount(signal, ends[end]));
            let is_in_order = |value: &f64| if end == 0 { *value < shown.most } else { *value > shown.least };
            let wrong = parse(signal, &text).filter(is_in_order).is_none().then(|| ui.visuals().error_fg_color);
            let field = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(80.0).text_color_opt(wrong));
            if let Some(value) = parse(signal, &text).filter(|value| field.changed() && is_in_order(value)) {
                ends[end] = value;
                *chosen = Some(ValueExtent { least: ends[0], most: ends[1] });
            }
            named(field, if end == 0 { "Lowest value" } else { "Highest value" });
            ui.data_mut(|data| data.insert_temp(id, text));
        }
    });
    let about = "Span the values that the run has for all but a hundredth of the time at each end";
    if ui.add_enabled(chosen.is_some(), egui::Button::new("Automatic")).on_hover_text(about).clicked() {
        *chosen = None;
    }
}
