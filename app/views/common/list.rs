//! A list or tree of named amounts, each with a bar. Only the lines in sight are made.

use egui::style::ScrollStyle;
use egui::{Align2, Color32, FontId, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};

use super::widgets::TABLE_ROW_HEIGHT;
use crate::drawing::shortened;
use crate::drawing::theme::Colours;

const LEAST_WIDTH_OF_A_SHARE: f32 = 180.0;
const INDENT: f32 = 11.0;
const VALUE_WIDTH: f32 = 58.0;

#[derive(Default)]
pub struct Line {
    pub depth: u32,
    pub name: String,
    /// From left to right.
    pub values: Vec<String>,
    /// For each value, if the usual room is too little.
    pub value_width: Option<f32>,
    /// The length of the bar, from 0 to 1.
    pub share: f64,
    pub swatch: Option<Color32>,
    pub is_selected: bool,
    /// Whether it is unfolded, if there are lines beneath it.
    pub is_open: Option<bool>,
    /// For the tooltip, below the whole name.
    pub about: String,
}

/// What the user did to the line at this place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Click(usize),
    DoubleClick(usize),
    Fold(usize),
}

pub fn show(ui: &mut Ui, salt: &str, count: usize, line: impl Fn(usize) -> Line) -> Option<Touch> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let rows = |ui: &mut Ui, places: std::ops::Range<usize>| {
        places.filter_map(|place| show_line(ui, place, &line(place))).last()
    };
    ScrollArea::vertical().id_salt(salt).auto_shrink(false).show_rows(ui, TABLE_ROW_HEIGHT, count, rows).inner
}

fn show_line(ui: &mut Ui, place: usize, line: &Line) -> Option<Touch> {
    let (colours, font) = (Colours::of(ui.visuals()), FontId::proportional(12.0));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), TABLE_ROW_HEIGHT), Sense::click());
    let spoken = || format!("{}: {}", line.name, line.values.join(", "));
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, line.is_selected, spoken()));
    let painter = ui.painter();
    if line.is_selected || response.hovered() || response.has_focus() {
        painter.rect_filled(rect, 3.0, colours.accent.gamma_multiply(if line.is_selected { 0.28 } else { 0.1 }));
    }
    let mut left = rect.left() + 5.0 + (line.depth as f32 * INDENT).min(rect.width() / 3.0);
    let bar = (rect.right() - 6.0 - left) * line.share.clamp(0.0, 1.0) as f32;
    let bar = Rect::from_min_size(pos2(left, rect.bottom() - 2.5), vec2(bar, 2.0));
    painter.rect_filled(bar, 0.0, line.swatch.unwrap_or(colours.accent).gamma_multiply(0.7));
    let mut folds = false;
    if let Some(is_open) = line.is_open {
        let handle =
            ui.interact(rect.with_min_x(left - 3.0).with_max_x(left + 11.0), response.id.with("fold"), Sense::CLICK);
        handle.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Fold {}", line.name)));
        let icon = handle.clone().with_new_rect(Rect::from_center_size(handle.rect.center(), vec2(9.0, 9.0)));
        egui::collapsing_header::paint_default_icon(ui, f32::from(is_open), &icon);
        (left, folds) = (left + 13.0, handle.clicked());
    }
    let painter = ui.painter();
    if let Some(colour) = line.swatch {
        painter.rect_filled(
            Rect::from_center_size(pos2(left + 4.0, rect.center().y - 1.0), vec2(9.0, 9.0)),
            2.0,
            colour,
        );
        left += 13.0;
    }
    let (mut right, y) = (rect.right() - 6.0, rect.center().y - 1.0);
    for value in line.values.iter().rev() {
        painter.text(pos2(right, y), Align2::RIGHT_CENTER, value, font.clone(), colours.text);
        right -= line.value_width.unwrap_or(VALUE_WIDTH);
    }
    let name = shortened(&line.name, (right - left) * 1.12).unwrap_or_default();
    painter.with_clip_rect(rect.with_max_x(right + 8.0)).text(
        pos2(left, y),
        Align2::LEFT_CENTER,
        name,
        font,
        colours.text,
    );
    let response = response.on_hover_ui(|ui| {
        ui.set_max_width(380.0);
        ui.strong(&line.name);
        (!line.about.is_empty()).then(|| ui.label(&line.about));
    });
    match () {
        () if folds => Some(Touch::Fold(place)),
        () if response.double_clicked() => Some(Touch::DoubleClick(place)),
        () => response.clicked().then_some(Touch::Click(place)),
    }
}

/// Shows `N` panes side by side, with these shares of the width. They scroll sideways rather than lose their names.
pub fn columns<const N: usize>(ui: &mut Ui, shares: [f32; N], pane: impl FnMut(&mut Ui, usize)) {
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
