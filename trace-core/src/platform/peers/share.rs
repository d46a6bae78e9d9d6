//! Which process has which rows.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{Hierarchy, Level};

/// A run of rows for each process, in order and without gaps. It holds where each run ends.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Share(Arc<[u32]>);

impl Share {
    pub fn of_counts(counts: impl IntoIterator<Item = u32>) -> Self {
        let ends = counts.into_iter().scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        Self(ends.collect())
    }

    /// The runs differ by one row at most, and the first process has the first row.
    pub fn even(rows: u32, processes: usize) -> Self {
        Self((1..=processes as u64).map(|next| (u64::from(rows) * next).div_ceil(processes as u64) as u32).collect())
    }

    /// Whole tasks, with about equally many threads for each process.
    pub(super) fn of_tasks_and_threads(hierarchy: &Hierarchy, processes: usize) -> (Self, Self) {
        let (threads, tasks) = (hierarchy.rows(Level::Thread), hierarchy.rows(Level::Task));
        let task_after = |&end: &u32| if end == threads { tasks } else { hierarchy.parent(Level::Thread, end - 1) + 1 };
        let tasks = Self(Self::even(threads, processes).0.iter().map(task_after).collect());
        let threads = Self(tasks.0.iter().map(|&task| hierarchy.children(Level::Task, task).start).collect());
        (tasks, threads)
    }

    pub fn rows(&self) -> u32 {
        self.0.last().copied().unwrap_or(0)
    }

    pub fn of(&self, process: usize) -> Range<u32> {
        process.checked_sub(1).map_or(0, |before| self.0[before])..self.0[process]
    }

    /// The last process stands for a row that does not exist.
    pub fn owner(&self, row: u32) -> usize {
        self.0[..self.0.len() - 1].partition_point(|&end| end <= row)
    }
}

#[test]
fn every_task_is_whole_on_one_process_however_many_there_are() {
    let mut hierarchy = Hierarchy::default();
    hierarchy.add_application(&[(0, 0), (1, 0), (9, 0), (0, 0), (2, 0), (2, 0), (0, 0)]);
    for processes in 1..20 {
        let (tasks, threads) = Share::of_tasks_and_threads(&hierarchy, processes);
        assert_eq!((tasks.rows(), threads.rows(), threads.owner(0)), (7, 14, 0));
        assert!((0..14).all(|it| threads.owner(it) == tasks.owner(hierarchy.parent(Level::Thread, it))));
        assert!((0..14).all(|it| threads.of(threads.owner(it)).contains(&it)));
    }
}
