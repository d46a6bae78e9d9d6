//! Who sends to whom.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::graph::{Collectives, Group};
use super::one_sided::for_each_transfer;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::Exchange;
use crate::model::{Level, Message, TimeRange};
use crate::platform::peers::Peers;
use crate::store::Store;

const MOST_CELLS_A_SIDE: u32 = 1024;

/// Which communication a matrix shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatrixLayer {
    /// The messages that are sent in the range. Their time runs from the send to the arrival.
    Messages,
    /// The collective calls that start in the range. A trace does not say which messages the MPI library used for
    /// them, so data is taken to flow straight from or to the root, or from each member evenly to all the others.
    Collectives,
    /// The puts, gets and accumulates that start in the range, from where the data is to where it goes.
    OneSided,
}

/// Asks for a communication matrix of processes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixQuery {
    pub layer: MatrixLayer,
    pub range: TimeRange,
    pub senders: Range<u32>,
    pub receivers: Range<u32>,
    /// With more processes than this on a side, neighbours share a cell.
    pub most_cells_a_side: u32,
    /// So that the cells of runs of different sizes can stand for the same processes.
    pub least_tasks_per_cell: u32,
}

impl Answerable for MatrixQuery {
    type Answer = Matrix;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        matrix(&cx.store, || cx.collectives(), self)
    }
}

impl MatrixQuery {
    /// For all processes.
    pub fn new(layer: MatrixLayer, range: TimeRange, most_cells_a_side: u32) -> Self {
        Self { layer, range, senders: 0..u32::MAX, receivers: 0..u32::MAX, most_cells_a_side, least_tasks_per_cell: 1 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatrixCell {
    pub count: f64,
    pub bytes: f64,
    pub time_ns: f64,
}

impl MatrixCell {
    fn add(&mut self, more: Self, times: f64) {
        self.count += more.count * times;
        self.bytes += more.bytes * times;
        self.time_ns += more.time_ns * times;
    }
}

/// A row of cells for each run of senders, with a cell for each run of receivers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub senders: Range<u32>,
    pub receivers: Range<u32>,
    /// How many processes a run holds; the last may hold fewer.
    pub tasks_per_cell: u32,
    pub cells: Vec<MatrixCell>,
}

impl Matrix {
    pub fn rows(&self) -> usize {
        self.senders.len().div_ceil(self.tasks_per_cell as usize)
    }

    pub fn columns(&self) -> usize {
        self.receivers.len().div_ceil(self.tasks_per_cell as usize)
    }

    pub fn cell(&self, row: usize, column: usize) -> MatrixCell {
        self.cells.get(row * self.columns() + column).copied().unwrap_or_default()
    }

    pub fn senders_of(&self, row: usize) -> Range<u32> {
        self.run(&self.senders, row)
    }

    pub fn receivers_of(&self, column: usize) -> Range<u32> {
        self.run(&self.receivers, column)
    }

    fn run(&self, tasks: &Range<u32>, place: usize) -> Range<u32> {
        let start = tasks.start + place as u32 * self.tasks_per_cell;
        start..(start + self.tasks_per_cell).min(tasks.end)
    }

    fn place(&self, tasks: &Range<u32>, task: u32) -> Option<usize> {
        tasks.contains(&task).then(|| ((task - tasks.start) / self.tasks_per_cell) as usize)
    }

    fn index(&self, sender: u32, receiver: u32) -> Option<usize> {
        Some(self.place(&self.senders, sender)? * self.columns() + self.place(&self.receivers, receiver)?)
    }

    fn add(&mut self, sender: u32, receiver: u32, amount: MatrixCell) {
        if let Some(index) = self.index(sender, receiver) {
            self.cells[index].add(amount, 1.0);
        }
    }
}

fn matrix(
    store: &Store,
    collectives: impl FnOnce() -> Result<Arc<Collectives>>,
    query: &MatrixQuery,
) -> Result<Matrix> {
    let tasks = store.outline.hierarchy.rows(Level::Task);
    let existing = |wanted: &Range<u32>| wanted.start.min(tasks)..wanted.end.min(tasks);
    let (senders, receivers) = (existing(&query.senders), existing(&query.receivers));
    let side = senders.len().max(receivers.len()).max(1) as u32;
    // Programs group ranks by powers of two, and cells of any other size would show patterns that are not there.
    let tasks_per_cell = side
        .div_ceil(query.most_cells_a_side.clamp(1, MOST_CELLS_A_SIDE))
        .max(query.least_tasks_per_cell.min(1 << 30))
        .next_power_of_two();
    let mut matrix = Matrix { senders, receivers, tasks_per_cell, cells: Vec::new() };
    matrix.cells = vec![MatrixCell::default(); matrix.rows() * matrix.columns()];
    match query.layer {
        MatrixLayer::Messages | MatrixLayer::OneSided => add_messages(store, query.layer, query.range, &mut matrix)?,
        MatrixLayer::Collectives => add_collectives(&*collectives()?, &store.peers, query.range, &mut matrix),
    }
    Ok(matrix)
}

fn add_messages(store: &Store, layer: MatrixLayer, range: TimeRange, matrix: &mut Matrix) -> Result<()> {
    let task_of = store.outline.hierarchy.task_of_each_thread();
    let sum_run = |threads: Range<u32>| {
        let mut cells: FxHashMap<usize, MatrixCell> = FxHashMap::default();
        let add = |message: &Message| {
            let index = matrix.index(task_of[message.sender as usize], task_of[message.receiver as usize]);
            if let Some(index) =
                index.filter(|_| range.contains(message.logical_send) && store.outline.is_mpi_message(message))
            {
                let time_ns = (message.arrival() - message.logical_send).max(0) as f64;
                cells
                    .entry(index)
                    .or_default()
                    .add(MatrixCell { count: 1.0, bytes: message.bytes as f64, time_ns }, 1.0);
            }
        };
        match layer {
            MatrixLayer::OneSided => for_each_transfer(store, threads, range, add)?,
            _ => store.for_each_send(threads, range, add)?,
        }
        Ok(cells)
    };
    let runs = store.collect_runs(sum_run)?;
    runs.into_iter().flatten().for_each(|(index, cell)| matrix.cells[index].add(cell, 1.0));
    Ok(())
}

fn add_collectives(collectives: &Collectives, peers: &Peers, range: TimeRange, matrix: &mut Matrix) {
    // How many members each column has. One can occur once for each process.
    let columns = |_, group: &Group| {
        let columns =
            Vec::from_iter(group.members.iter().filter_map(|(task, _)| matrix.place(&matrix.receivers, *task)));
        Vec::from_iter(columns.chunk_by(|one, next| one == next).map(|same| (same[0], same.len() as f64)))
    };
    let columns = collectives.agree(peers, columns, |one, other| [one, other].concat());
    for (group, columns) in collectives.groups().iter().zip(columns) {
        // What each run of senders gives to every single member. Pairs would be too many on 100,000 ranks.
        let mut to_each: FxHashMap<usize, MatrixCell> = FxHashMap::default();
        let mut to_self: Vec<(u32, MatrixCell)> = Vec::new();
        let others = f64::from(group.census.tasks.saturating_sub(1).max(1));
        for (task, calls) in &group.members {
            let mut to_all = MatrixCell::default();
            for call in calls.iter().filter(|call| range.contains(call.range.start)) {
                let amount =
                    |bytes: i64| MatrixCell { count: 1.0, bytes: bytes as f64, time_ns: call.range.duration() as f64 };
                match (call.role.exchange(), call.root) {
                    (Some(Exchange::FromRoot | Exchange::ToRoot), Some(root)) if root == *task => {}
                    (Some(Exchange::FromRoot), Some(root)) => matrix.add(root, *task, amount(call.received_bytes)),
                    (Some(Exchange::ToRoot), Some(root)) => matrix.add(*task, root, amount(call.sent_bytes)),
                    _ => to_all.add(amount(call.sent_bytes), 1.0),
                }
            }
            if let Some(row) = matrix.place(&matrix.senders, *task).filter(|_| to_all.count > 0.0) {
                let share =
                    MatrixCell { count: to_all.count, bytes: to_all.bytes / others, time_ns: to_all.time_ns / others };
                to_each.entry(row).or_default().add(share, 1.0);
                to_self.push((*task, share));
            }
        }
        let mut members_in_column: FxHashMap<usize, f64> = FxHashMap::default();
        columns.into_iter().for_each(|(column, members)| *members_in_column.entry(column).or_default() += members);
        let mut own: FxHashMap<usize, MatrixCell> = FxHashMap::default();
        for (task, share) in to_self {
            matrix.index(task, task).into_iter().for_each(|index| own.entry(index).or_default().add(share, 1.0));
        }
        for (&row, &share) in &to_each {
            for (&column, &members) in &members_in_column {
                let index = row * matrix.columns() + column;
                let mut amount = MatrixCell::default();
                amount.add(share, members);
                amount.add(own.get(&index).copied().unwrap_or_default(), -1.0);
                matrix.cells[index].add(amount, 1.0);
            }
        }
    }
    let filled =
        matrix.cells.iter().copied().enumerate().filter(|it| !peers.is_first() && it.1 != MatrixCell::default());
    peers.collect(filled.collect()).into_iter().for_each(|(index, cell)| matrix.cells[index].add(cell, 1.0));
}
