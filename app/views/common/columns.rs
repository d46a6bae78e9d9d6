//! The parts of a view that stand side by side, each under a title.

use egui::style::ScrollStyle;
use egui::{ScrollArea, Ui, vec2};

use crate::drawing::theme::Colours;

const LEAST_WIDTH_OF_A_SHARE: f32 = 180.0;

/// Shows `N` panes side by side, with these shares of the width. They scroll sideways rather than lose their names.
pub fn show<const N: usize>(ui: &mut Ui, shares: [f32; N], pane: impl FnMut(&mut Ui, usize)) {
    let least_width = shares.iter().sum::<f32>() * LEAST_WIDTH_OF_A_SHARE;
    if ui.available_width() >= least_width {
        return side_by_side(ui, shares, pane);
    }
    let usual = std::mem::replace(
        &mut ui.spacing_mut().scroll,
        ScrollStyle { foreground_color: true, bar_width: 4.0, ..ScrollStyle::solid() },
    );
    ScrollArea::horizontal().id_salt("columns").auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().scroll = usual;
        ui.set_width(least_width);
        side_by_side(ui, shares, pane);
    });
}

fn side_by_side<const N: usize>(ui: &mut Ui, shares: [f32; N], mut pane: impl FnMut(&mut Ui, usize)) {
    let (rect, total) = (ui.available_rect_before_wrap(), shares.iter().sum::<f32>());
    let mut left = rect.left();
    for (place, share) in shares.into_iter().enumerate() {
        let own = rect.with_min_x(left).with_max_x(left + rect.width() * share / total);
        if place > 0 {
            ui.painter().vline(left, rect.y_range(), (1.0, Colours::of(ui.visuals()).line));
        }
        let mut child = ui.new_child(egui::UiBuilder::new().id_salt(place).max_rect(own.shrink2(vec2(2.0, 0.0))));
        child.shrink_clip_rect(own);
        pane(&mut child, place);
        left = own.right();
    }
}

/// A pane's title, with `more` beside it.
pub fn title(ui: &mut Ui, text: &str, about: &str, more: impl FnOnce(&mut Ui)) {
    // A line that is too long would widen the pane, and push its numbers out of sight.
    ui.horizontal_wrapped(|ui| {
        ui.set_min_height(20.0);
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(5.0);
        ui.label(egui::RichText::new(text.to_uppercase()).size(11.0).weak()).on_hover_text(about);
        ui.add_space(4.0);
        more(ui);
    });
}
