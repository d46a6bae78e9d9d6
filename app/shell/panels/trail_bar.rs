//! The bar over the views while a wait is followed to its cause.

use egui::{Align, Label, Layout, RichText, Ui};
use trace_core::model::units;
use trace_core::query::WaitInstance;

use crate::command::Action;
use crate::views::Scene;
use crate::views::widgets::action_button;
use crate::workspace::Trail;

/// The sentence for the current step, and the buttons that take the next.
pub fn show(ui: &mut Ui, trail: &Trail, scene: &mut Scene) {
    let sentence = if trail.is_at_root() { WaitInstance::root_cause } else { WaitInstance::explanation };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if ui.button("Done").on_hover_text("Go back to what was in sight (Escape)").clicked() {
            scene.commands.push(Action::Deselect.into());
        }
        for (action, is_possible) in [
            (Action::ToRootCause, !trail.is_at_root()),
            (Action::ToCause, !trail.is_at_root()),
            (Action::ToEffect, trail.step > 0),
        ] {
            ui.add_enabled_ui(is_possible, |ui| action_button(ui, action, None, scene.commands));
        }
        ui.weak(format!("{} of {}", units::count(trail.step as u64 + 1), units::count(trail.chain.len() as u64 + 1)));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(sentence(trail.wait(), scene.outline)).size(13.5)).wrap());
        });
    });
}
