//! What is expanded and selected in one tree, and the rows that follow from it.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use trace_core::cube::{Scope, Tree};

use super::answers::Selection;
use super::cells::Cells;

/// Expand all must not make a workspace too large to save. Past this many rows, only those that lead to the selection
/// are saved.
const MOST_SAVED_ROWS: usize = 1_000;

/// A row as a workspace holds it. It goes by name, so that it fits a new recording of the program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedRow {
    depth: usize,
    name: String,
    /// How many of its siblings before it have the same name.
    namesakes_before: usize,
    is_expanded: bool,
    is_selected: bool,
}

pub struct Outline {
    pub selected: usize,
    /// Whether the pane is to scroll to the selection.
    pub reveals_selection: bool,
    /// The nodes that are not hidden in a collapsed one, from top to bottom. They are kept from frame to frame, so
    /// that a frame costs only the rows in sight.
    pub rows: Vec<usize>,
    /// The size of the largest value in `rows`.
    pub largest: f64,
    pub deepest: usize,
    expanded: Vec<bool>,
}

#[derive(Clone, Copy)]
pub struct Listing {
    pub largest_first: bool,
    pub shows_zeros: bool,
}

/// What the user can do to a node.
#[derive(Clone, Copy)]
pub enum Change {
    Select(usize),
    Toggle(usize),
    ExpandAll(usize),
    CollapseAll(usize),
    /// Expands down to the largest exclusive value below the node, and selects it.
    FindLargest(usize),
}

impl Outline {
    pub fn new<T>(tree: &Tree<T>, is_expanded: impl Fn(usize) -> bool) -> Self {
        let expanded = (0..tree.len()).map(|node| has_children(tree, node) && is_expanded(node)).collect();
        Self { selected: 0, reveals_selection: false, rows: Vec::new(), largest: 0.0, deepest: 0, expanded }
    }

    /// The rows of a file, found by their names. Those that the tree lacks are passed over.
    pub fn restored<T>(tree: &Tree<T>, name: impl Fn(&T) -> String, saved: &[SavedRow]) -> Self {
        let mut outline = Self::new(tree, |_| false);
        // The children of each saved row on the way down to the current one, by name.
        let mut way = vec![by_name(tree, &name, tree.roots())];
        for row in saved {
            way.truncate(row.depth.saturating_add(1));
            let Some(siblings) = way.get(row.depth) else { continue };
            let Some(&node) = siblings.get(&row.name).and_then(|namesakes| namesakes.get(row.namesakes_before)) else {
                continue;
            };
            outline.selected = if row.is_selected { node } else { outline.selected };
            if row.is_expanded {
                outline.expanded[node] = has_children(tree, node);
                way.push(by_name(tree, &name, tree.children(node)));
            }
        }
        outline
    }

    /// The rows that are expanded or selected, from top to bottom.
    pub fn saved<T>(&self, tree: &Tree<T>, name: impl Fn(&T) -> String) -> Vec<SavedRow> {
        let to_selection: HashSet<usize> = tree.ancestry(self.selected).collect();
        let last_first = |siblings: HashMap<String, Vec<usize>>| {
            let numbered = siblings.values().flat_map(|namesakes| namesakes.iter().copied().zip(0..));
            let mut kept: Vec<_> = numbered.filter(|&(node, _)| self.expanded[node] || node == self.selected).collect();
            kept.sort_unstable_by(|one, other| other.cmp(one));
            kept
        };
        let (mut rows, mut waiting) = (Vec::new(), last_first(by_name(tree, &name, tree.roots())));
        while let Some((node, namesakes_before)) = waiting.pop() {
            if rows.len() >= MOST_SAVED_ROWS && !to_selection.contains(&node) {
                continue;
            }
            let (is_expanded, is_selected) = (self.expanded[node], node == self.selected);
            let (depth, name_of_node) = (tree.depth(node), name(&tree[node]));
            rows.push(SavedRow { depth, name: name_of_node, namesakes_before, is_expanded, is_selected });
            if is_expanded {
                waiting.extend(last_first(by_name(tree, &name, tree.children(node))));
            }
        }
        rows
    }

    pub fn is_expanded(&self, node: usize) -> bool {
        self.expanded[node]
    }

    pub fn scope(&self, node: usize) -> Scope {
        if self.expanded[node] { Scope::Exclusive } else { Scope::Inclusive }
    }

    pub fn selection(&self) -> Selection {
        Selection { node: self.selected, scope: self.scope(self.selected) }
    }

    pub fn forget_rows(&mut self) {
        self.rows.clear();
    }

    pub fn list_rows(&mut self, cells: &impl Cells, Listing { largest_first, shows_zeros }: Listing) {
        if !self.rows.is_empty() {
            return;
        }
        let tree = cells.tree();
        let last_first = |mut siblings: Vec<usize>| {
            siblings
                .retain(|&node| shows_zeros || !cells.is_empty(node) || tree.subtree(node).contains(&self.selected));
            if largest_first {
                let value = |node: usize| cells.value(node, Scope::Inclusive).unwrap_or(0.0);
                siblings.sort_by(|&left, &right| value(right).total_cmp(&value(left)));
            }
            siblings.into_iter().rev()
        };
        let mut waiting: Vec<usize> = last_first(tree.roots().collect()).collect();
        while let Some(node) = waiting.pop() {
            self.rows.push(node);
            if self.expanded[node] {
                waiting.extend(last_first(tree.children(node).collect()));
            }
        }
        let values = self.rows.iter().filter_map(|&node| cells.value(node, self.scope(node)));
        self.largest = values.map(f64::abs).fold(0.0, f64::max);
        self.deepest = self.rows.iter().map(|&node| tree.depth(node)).max().unwrap_or(0);
    }

    pub fn apply(&mut self, change: Change, cells: &impl Cells) {
        let tree = cells.tree();
        match change {
            Change::Select(node) => self.selected = node,
            Change::Toggle(node) => self.expanded[node] ^= has_children(tree, node),
            Change::ExpandAll(node) => tree.subtree(node).for_each(|it| self.expanded[it] = has_children(tree, it)),
            Change::CollapseAll(node) => self.expanded[tree.subtree(node)].fill(false),
            Change::FindLargest(node) => {
                let own_scope =
                    |node: usize| if has_children(tree, node) { Scope::Exclusive } else { Scope::Inclusive };
                let own = tree.subtree(node).filter_map(|node| Some((node, cells.value(node, own_scope(node))?)));
                self.selected = own.rev().max_by(|left, right| left.1.total_cmp(&right.1)).map_or(node, |it| it.0);
                tree.ancestry(self.selected).for_each(|node| self.expanded[node] = has_children(tree, node));
                self.reveals_selection = true;
            }
        }
        // A selection that is folded away moves to the row that now includes it.
        let hidden_in = tree.ancestry(self.selected).skip(1).filter(|&node| !self.expanded[node]).last();
        self.selected = hidden_in.unwrap_or(self.selected);
        self.forget_rows();
    }
}

pub fn has_children<T>(tree: &Tree<T>, node: usize) -> bool {
    tree.subtree(node).len() > 1
}

fn by_name<T>(
    tree: &Tree<T>,
    name: impl Fn(&T) -> String,
    nodes: impl Iterator<Item = usize>,
) -> HashMap<String, Vec<usize>> {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    nodes.for_each(|node| by_name.entry(name(&tree[node])).or_default().push(node));
    by_name
}
