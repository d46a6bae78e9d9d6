//! The second pane: where in the program.

use std::collections::HashSet;

use egui::Ui;
use trace_core::model::units;
use trace_core::query::{Breakdown, PathValue};

use super::instances::DOUBLE_CLICK;
use super::options::WaitsView;
use crate::views::common::columns;
use crate::views::common::table::{Row, Table, Touch};

/// The paths that are in no folded one. Each comes with whether it is unfolded, if there are paths beneath it.
pub fn listed<'a>(breakdown: &'a Breakdown, folded: &HashSet<u32>) -> Vec<(&'a PathValue, Option<bool>)> {
    let (mut listed, mut hidden_below) = (Vec::new(), u32::MAX);
    for (place, path) in breakdown.paths.iter().enumerate() {
        if path.depth <= hidden_below {
            let is_open = !folded.contains(&path.path);
            hidden_below = if is_open { u32::MAX } else { path.depth };
            let has_children = breakdown.paths.get(place + 1).is_some_and(|next| next.depth > path.depth);
            listed.push((path, has_children.then_some(is_open)));
        }
    }
    listed
}

pub fn table<'a>(listed: &'a [(&PathValue, Option<bool>)], breakdown: &Breakdown, chosen: Option<u32>) -> Table<'a> {
    let total: f64 = breakdown.paths.iter().map(|path| path.exclusive_ns).sum();
    let row = move |place: usize| {
        let (path, is_open) = listed[place];
        Row {
            depth: path.depth,
            share: path.inclusive_ns / total,
            is_selected: chosen == Some(path.path),
            is_open,
            about: format!("{} of it is its own.\n{DOUBLE_CLICK}", units::duration(path.exclusive_ns)),
            ..Row::new(&path.name, [units::duration(path.inclusive_ns)])
        }
    };
    Table::list(&["Where", "Time"], listed.len(), row)
}

/// Returns whether the user asks for the worst wait of the choice.
pub fn show(ui: &mut Ui, breakdown: &Breakdown, folded: &mut HashSet<u32>, view: &mut WaitsView) -> bool {
    columns::title(ui, "Where", "The call paths, each with all that lies beneath it", |_| {});
    let listed = listed(breakdown, folded);
    let (touch, path) = (table(&listed, breakdown, view.path).show(ui, "paths"), |place: usize| listed[place].0.path);
    match touch {
        Some(Touch::Fold(place)) if !folded.remove(&path(place)) => _ = folded.insert(path(place)),
        Some(Touch::Click(place)) => view.path = Some(path(place)).filter(|&path| view.path != Some(path)),
        Some(Touch::DoubleClick(place)) => view.path = Some(path(place)),
        _ => {}
    }
    matches!(touch, Some(Touch::DoubleClick(_)))
}
