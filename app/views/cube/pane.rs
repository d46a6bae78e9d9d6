//! Draws one tree, and listens. Only the rows in sight are made.

use egui::{
    Align2, Color32, FontId, Label, Rect, Response, RichText, Role, ScrollArea, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, pos2, vec2,
};
use trace_core::cube::Scope;
use trace_core::query::Rgb;

use super::cells::{Cells, Notation, share};
use super::outline::{Change, Outline, has_children};
use crate::drawing::palette;
use crate::drawing::shortened;
use crate::drawing::theme::{self, Colours};
use crate::views::widgets::{TABLE_ROW_HEIGHT, toolbar};

const INDENT: f32 = 14.0;
const ARROW_WIDTH: f32 = 18.0;
const SWATCH_SIZE: f32 = 11.0;
const VALUE_WIDTH: f32 = 82.0;
/// The deepest row keeps this much, and the pane scrolls sideways if it must.
const NARROWEST_ROW: f32 = 240.0;

pub fn show<C: Cells>(ui: &mut Ui, outline: &Outline, cells: &C, notation: Notation, changes: &mut Vec<Change>) {
    toolbar(ui, |ui| {
        ui.label(RichText::new(C::TITLE).strong());
        ui.add_space(6.0);
        ui.add(Label::new(RichText::new(cells.subject()).weak()).truncate());
    });
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut scroll = ScrollArea::both().id_salt(C::TITLE).auto_shrink(false);
    if outline.reveals_selection {
        let place = outline.rows.iter().position(|&node| node == outline.selected).unwrap_or(0);
        let indent = cells.tree().depth(outline.selected) as f32 * INDENT;
        let offset = vec2(indent + NARROWEST_ROW, place as f32 * TABLE_ROW_HEIGHT);
        scroll = scroll.scroll_offset((offset - ui.available_size() * vec2(1.0, 0.5)).max(vec2(0.0, 0.0)));
    }
    let width = ui.available_width().max(outline.deepest as f32 * INDENT + NARROWEST_ROW);
    let pane = Pane { outline, cells, notation, gradient: palette::gradient() };
    scroll.show_rows(ui, TABLE_ROW_HEIGHT, outline.rows.len(), |ui, places| {
        for &node in outline.rows.get(places).unwrap_or_default() {
            let (_, rect) = ui.allocate_space(vec2(width, TABLE_ROW_HEIGHT));
            pane.row(ui, rect, node, changes);
        }
    });
}

struct Pane<'a, C> {
    outline: &'a Outline,
    cells: &'a C,
    notation: Notation,
    gradient: Vec<Rgb>,
}

impl<C: Cells> Pane<'_, C> {
    fn row(&self, ui: &Ui, rect: Rect, node: usize, changes: &mut Vec<Change>) {
        let (tree, colours) = (self.cells.tree(), Colours::of(ui.visuals()));
        let (name, scope) = (self.cells.name(node), self.outline.scope(node));
        let (text, is_selected) = (self.cells.text(node, scope, self.notation), node == self.outline.selected);
        let response = ui.interact(rect, ui.scope_id().with(node), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, format!("{name}: {text}")));
        if is_selected || response.contains_pointer() || response.has_focus() {
            ui.painter().rect_filled(rect, 0.0, colours.accent.gamma_multiply(if is_selected { 0.22 } else { 0.08 }));
        }

        let left = rect.left() + tree.depth(node) as f32 * INDENT;
        let arrow = Rect::from_x_y_ranges(left..=left + ARROW_WIDTH, rect.y_range());
        if has_children(tree, node) && self.arrow(ui, arrow, node, &name).clicked() {
            changes.push(Change::Toggle(node));
        }
        let swatch = Rect::from_center_size(arrow.right_center() + vec2(6.0, 0.0), vec2(SWATCH_SIZE, SWATCH_SIZE));
        let value = self.cells.value(node, scope).filter(|&value| value != 0.0);
        match value {
            Some(value) => ui.painter().rect_filled(swatch, 2.0, self.severity_colour(node, value)),
            None => ui.painter().rect_stroke(swatch, 2.0, (1.0, colours.line), StrokeKind::Inside),
        };
        let ink = if value.is_some() { colours.text } else { colours.weak_text };
        let write = |x: f32, anchor: Align2, text: &str| {
            ui.painter().text(pos2(x, rect.center().y), anchor, text, FontId::proportional(12.0), ink);
        };
        let (name_left, value_right) = (swatch.right() + 6.0, rect.right().min(ui.clip_rect().right()) - 12.0);
        write(
            name_left,
            Align2::LEFT_CENTER,
            &shortened(&name, value_right - VALUE_WIDTH - name_left).unwrap_or_default(),
        );
        write(value_right, Align2::RIGHT_CENTER, &text);

        if response.double_clicked() {
            changes.push(Change::Toggle(node));
        } else if response.clicked() {
            changes.push(Change::Select(node));
        }
        if has_children(tree, node) {
            response.context_menu(|ui| menu(ui, node, changes));
        }
        response.on_hover_ui(|ui| self.tooltip(ui, node, &name));
    }

    fn arrow(&self, ui: &Ui, rect: Rect, node: usize, name: &str) -> Response {
        let (verb, corners) = if self.outline.is_expanded(node) {
            ("Collapse", [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)])
        } else {
            ("Expand", [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)])
        };
        let response = ui.interact(rect, ui.scope_id().with((node, "arrow")), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {name}")));
        let colours = Colours::of(ui.visuals());
        let fill = if response.hovered() || response.has_focus() { colours.accent } else { colours.weak_text };
        ui.painter().add(Shape::convex_polygon(corners.map(|it| rect.center() + it).to_vec(), fill, Stroke::NONE));
        response
    }

    fn severity_colour(&self, node: usize, value: f64) -> Color32 {
        let severity = share(value, self.cells.most_severe(node, self.outline.largest)).abs().min(1.0);
        theme::colour(self.gradient[(severity * (self.gradient.len() - 1) as f64) as usize])
    }

    fn tooltip(&self, ui: &mut Ui, node: usize, name: &str) {
        ui.strong(name);
        for (scope, label) in [(Scope::Inclusive, "Inclusive"), (Scope::Exclusive, "Exclusive")] {
            if self.cells.value(node, scope).is_some() {
                let [absolute, percent] =
                    [Notation::Absolute, Notation::Percent].map(|notation| self.cells.text(node, scope, notation));
                let percent = if percent == absolute { String::new() } else { format!(" ({percent})") };
                ui.label(format!("{label}: {absolute}{percent}"));
            }
        }
        let about = self.cells.about(node, self.outline.scope(node));
        if !about.is_empty() {
            ui.weak(about);
        }
    }
}

fn menu(ui: &mut Ui, node: usize, changes: &mut Vec<Change>) {
    for (change, label, about) in [
        (Change::FindLargest(node), "Find the largest", "Expand down to the largest exclusive value below this row"),
        (Change::ExpandAll(node), "Expand all", "Show every row below this one"),
        (Change::CollapseAll(node), "Collapse all", "Fold up every row below this one"),
    ] {
        if ui.button(label).on_hover_text(about).clicked() {
            changes.push(change);
        }
    }
}
