//! The time that each process spends in each of a signal's values.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::context::{Answerable, Cost, Cx};
use crate::model::{Level, Outline, Time, TimeRange};
use crate::platform::peers::Peers;
use crate::summary::lod::Reading;
use crate::summary::lod::{Category, Indexed};
use crate::summary::signal::Signal;
use crate::{Error, Result};

/// Asks for a row for each process and a column for each value of a signal of threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileQuery {
    pub signal: Signal,
    pub range: TimeRange,
}

impl Answerable for ProfileQuery {
    type Answer = Profile;
    const COST: Cost = Cost::Table;

    fn needs_analysis(&self) -> bool {
        self.signal.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        profile(&cx.store.outline, cx.peers(), &*cx.signal(&self.signal, Reading::Categories)?, self)
    }
}

impl ProfileQuery {
    pub fn new(signal: Signal, range: TimeRange) -> Self {
        Self { signal, range }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The values that occur in the range.
    pub columns: Vec<Category>,
    pub rows: Vec<ProfileRow>,
}

/// One process. Threads on which the signal is always 0, such as OpenMP workers in an MPI profile, are left
/// out, unless that goes for all its threads: then the first stands for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileRow {
    pub task: u32,
    /// The cells that are not empty, in the order of their columns.
    pub cells: Vec<ProfileCell>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProfileCell {
    pub column: u32,
    /// The part of the steps that lies in the range.
    pub time: Time,
    /// The steps that reach into the range.
    pub count: u64,
}

fn profile(outline: &Outline, peers: &Peers, signal: &Indexed, query: &ProfileQuery) -> Result<Profile> {
    if query.signal.level() != Level::Thread || query.signal.is_unfolded() {
        return Err(Error::BadQuery("a profile needs a signal with a row for each thread".to_owned()));
    }
    let task_row = |cells: &mut Vec<ProfileCell>, task: u32| {
        let threads = outline.hierarchy.children(Level::Task, task);
        let mut threads = threads.map(|thread| &signal.rows[thread]);
        let mut active: Vec<_> =
            threads.clone().filter(|row| row.steps.values.iter().any(|&value| value != 0.0)).collect();
        if active.is_empty() {
            active.push(threads.next()?);
        }
        for row in active {
            for step in row.steps.within(query.range) {
                let cell = &mut cells[usize::from(row.categories[step])];
                cell.time = cell.time.saturating_add(row.steps.range(step).intersect(query.range).duration());
                cell.count += 1;
            }
        }
        let filled = cells.iter_mut().zip(0..).filter(|(cell, _)| cell.count > 0);
        Some(ProfileRow {
            task,
            cells: filled.map(|(cell, column)| ProfileCell { column, ..std::mem::take(cell) }).collect(),
        })
    };
    let tasks = peers.tasks().into_par_iter();
    let scratch = || vec![ProfileCell::default(); signal.categories.len()];
    Ok(without_empty_columns(&signal.categories, peers.collect(tasks.map_init(scratch, task_row).flatten().collect())))
}

fn without_empty_columns(categories: &[Category], mut rows: Vec<ProfileRow>) -> Profile {
    let mut occurs = vec![false; categories.len()];
    rows.iter().flat_map(|row| &row.cells).for_each(|cell| occurs[cell.column as usize] = true);
    let mut columns = Vec::new();
    let mut new_places = Vec::new();
    for (category, occurs) in categories.iter().zip(occurs) {
        new_places.push(columns.len() as u32);
        columns.extend(occurs.then(|| category.clone()));
    }
    rows.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| cell.column = new_places[cell.column as usize]);
    Profile { columns, rows }
}
