//! One tree as a table.

use egui::{Color32, Label, RichText, Ui};
use trace_core::cube::Scope;
use trace_core::query::Rgb;

use super::cells::{Cells, Notation, share};
use super::outline::{Change, Outline, has_children};
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::views::common::table::{Column, INDENT, Ink, Row, Table, Touch};
use crate::views::common::widgets::toolbar;

const VALUE_WIDTH: f32 = 82.0;
/// The deepest name keeps this much, and the pane scrolls sideways if it must.
const NARROWEST_NAME: f32 = 160.0;

pub fn table<'a, C: Cells>(outline: &'a Outline, cells: &'a C, notation: Notation, colours: Colours) -> Table<'a> {
    let pane = Pane { outline, cells, notation, gradient: palette::gradient(), colours };
    let names = Column::left(
        format!("{}: {}", C::TITLE, cells.subject()),
        outline.deepest as f32 * INDENT + NARROWEST_NAME,
        "",
    );
    let values = [Column::right("", VALUE_WIDTH, "")];
    let selected = || outline.rows.iter().position(|&node| node == outline.selected);
    Table {
        is_tree: true,
        has_headings: false,
        reveals: outline.reveals_selection.then(selected).flatten(),
        ..Table::new(names, values, outline.rows.len(), move |place| pane.row(outline.rows[place]))
    }
}

pub fn show<C: Cells>(ui: &mut Ui, outline: &Outline, cells: &C, notation: Notation, changes: &mut Vec<Change>) {
    toolbar(ui, |ui| {
        ui.label(RichText::new(C::TITLE).strong());
        ui.add_space(6.0);
        ui.add(Label::new(RichText::new(cells.subject()).weak()).truncate());
    });
    let table = table(outline, cells, notation, Colours::of(ui.visuals()));
    let touch = table.show_with_menu(ui, C::TITLE, |place, response| {
        if has_children(cells.tree(), outline.rows[place]) {
            response.context_menu(|ui| menu(ui, outline.rows[place], changes));
        }
    });
    match touch {
        Some(Touch::Click(place)) => changes.push(Change::Select(outline.rows[place])),
        Some(Touch::Fold(place) | Touch::DoubleClick(place)) => changes.push(Change::Toggle(outline.rows[place])),
        _ => {}
    }
}

struct Pane<'a, C> {
    outline: &'a Outline,
    cells: &'a C,
    notation: Notation,
    gradient: Vec<Rgb>,
    colours: Colours,
}

impl<C: Cells> Pane<'_, C> {
    fn row<'a>(&self, node: usize) -> Row<'a> {
        let (tree, scope) = (self.cells.tree(), self.outline.scope(node));
        let value = self.cells.value(node, scope).filter(|&value| value != 0.0);
        let ink = if value.is_some() { Ink::Plain } else { Ink::Weak };
        let swatch = value.map_or(self.colours.line.gamma_multiply(0.5), |value| self.severity_colour(node, value));
        Row {
            ink,
            depth: tree.depth(node) as u32,
            swatch: Some(swatch),
            is_selected: node == self.outline.selected,
            is_open: has_children(tree, node).then(|| self.outline.is_expanded(node)),
            about: self.about(node),
            ..Row::new(self.cells.name(node), [(self.cells.text(node, scope, self.notation), ink)])
        }
    }

    fn severity_colour(&self, node: usize, value: f64) -> Color32 {
        let severity = share(value, self.cells.most_severe(node, self.outline.largest)).abs().min(1.0);
        theme::colour(self.gradient[(severity * (self.gradient.len() - 1) as f64) as usize])
    }

    fn about(&self, node: usize) -> String {
        let mut text = String::new();
        for (scope, label) in [(Scope::Inclusive, "Inclusive"), (Scope::Exclusive, "Exclusive")] {
            if self.cells.value(node, scope).is_some() {
                let [absolute, percent] =
                    [Notation::Absolute, Notation::Percent].map(|notation| self.cells.text(node, scope, notation));
                let percent = if percent == absolute { String::new() } else { format!(" ({percent})") };
                text += &format!("{label}: {absolute}{percent}\n");
            }
        }
        (text + &self.cells.about(node, self.outline.scope(node))).trim_end().to_owned()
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
