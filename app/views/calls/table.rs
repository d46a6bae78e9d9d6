//! Functions and call paths as a table.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use trace_core::model::{Level, Outline, units};
use trace_core::query::{CallTree, Category, FunctionTime, Rgb};

use crate::drawing::theme;
use crate::views::common::table::{Cell, Column, Row, Table};

const COLUMNS: [(&str, &str); 7] = [
    ("Exclusive", "The time in the function itself, over all threads"),
    ("Inclusive", "That, and the time in the functions that it calls"),
    ("Visits", "How many calls reach into the time in sight"),
    ("Least", "The exclusive time of the rank that has the least"),
    ("Mean", "The exclusive time for each rank"),
    ("Most", "The exclusive time of the rank that has the most. Far above the mean, the ranks are out of balance"),
    (
        "Each thread",
        "The exclusive time of each thread, from the first. Past 32, a bar has the least and the most of some",
    ),
];

pub struct Line<'a> {
    pub time: &'a FunctionTime,
    pub depth: u32,
    /// In the tree, a hash of the functions that lead to it.
    pub path: u64,
    /// Whether it is unfolded, if it has paths beneath it.
    pub is_open: Option<bool>,
}

pub fn unfolded_lines<'a>(tree: &'a CallTree, folded: &HashSet<u64>) -> Vec<Line<'a>> {
    let (mut lines, mut hashes, mut hidden_below) = (Vec::new(), Vec::new(), u32::MAX);
    for (place, path) in tree.paths.iter().enumerate() {
        if path.depth > hidden_below {
            continue;
        }
        hashes.truncate(path.depth as usize);
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((hashes.last(), path.time.value.to_bits()));
        hashes.push(hash);
        hidden_below = if folded.contains(&hash) { path.depth } else { u32::MAX };
        let has_children = tree.paths.get(place + 1).is_some_and(|next| next.depth > path.depth);
        let is_open = has_children.then(|| !folded.contains(&hash));
        lines.push(Line { time: &path.time, depth: path.depth, path: hash, is_open });
    }
    lines
}

fn spread(by_thread: &[[u64; 2]]) -> Cell {
    let [least, most] = by_thread.iter().fold([u64::MAX, 0], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
    let bars = by_thread.iter().map(|own| own.map(|ns| ns as f32 / most.max(1) as f32)).collect();
    let [least, most] = [least, most].map(|ns| units::duration(ns as f64));
    Cell { bars, about: format!("A thread has from {least} to {most}"), ..Cell::default() }
}

pub fn categories(lines: &[Line]) -> Vec<Category> {
    lines.iter().map(|line| Category { value: Some(line.time.value), name: line.time.name.clone(), rank: 0 }).collect()
}

/// `colours` are those of the lines, and `picked` is the value of the highlighted function.
pub fn of<'a>(lines: &'a [Line], colours: &'a [Rgb], picked: Option<f64>, outline: &Outline) -> Table<'a> {
    let most_ns = lines.iter().map(|line| line.time.inclusive_ns).max().unwrap_or(0).max(1) as f64;
    let ranks = u64::from(outline.hierarchy.rows(Level::Task).max(1));
    let row = move |place: usize| {
        let Line { time, depth, is_open, .. } = lines[place];
        let plain = |ns: u64| Cell::from(units::duration(ns as f64));
        let with_bar = |ns: u64| Cell { share: ns as f64 / most_ns, ..plain(ns) };
        let cells: [Cell; COLUMNS.len()] = [
            with_bar(time.exclusive_ns),
            with_bar(time.inclusive_ns),
            units::count(time.calls).into(),
            plain(time.least_exclusive_ns),
            plain(time.exclusive_ns / ranks),
            plain(time.most_exclusive_ns),
            spread(&time.exclusive_ns_by_thread),
        ];
        Row {
            depth,
            is_open,
            swatch: Some(theme::colour(colours[place])),
            is_selected: picked == Some(time.value),
            about: format!("{}. Click to highlight it, and to step through its calls", time.group.name()),
            ..Row::new(&time.name, cells)
        }
    };
    let names = Column::left("Function", 190.0, "").shrinking_to(130.0);
    let mut columns = COLUMNS.map(|(title, about)| Column::right(title, 70.0, about).shrinking_to(60.0));
    let [.., threads] = &mut columns;
    *threads = Column::left(&threads.title, 140.0, &threads.about).shrinking_to(80.0);
    Table { is_sheet: true, ..Table::new(names, columns, lines.len(), row) }
}
