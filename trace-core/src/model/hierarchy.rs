//! Who ran, and where: applications, tasks and threads; nodes and CPUs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a row of a view stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Level {
    Workload,
    Application,
    /// A process; in MPI, a rank.
    Task,
    Thread,
    System,
    Node,
    Cpu,
}

impl Level {
    /// The level whose rows make up this one's.
    pub fn below(self) -> Option<Self> {
        match self {
            Self::Workload => Some(Self::Application),
            Self::Application => Some(Self::Task),
            Self::Task | Self::Cpu => Some(Self::Thread),
            Self::System => Some(Self::Node),
            Self::Node => Some(Self::Cpu),
            Self::Thread => None,
        }
    }

    /// Whether this is one of the levels of hardware, and not of processes.
    pub fn is_hardware(self) -> bool {
        self >= Self::System
    }

    /// Whether each row of `finer` lies within one row of this level, or is one.
    pub fn holds(self, finer: Self) -> bool {
        self <= finer && self.is_hardware() == finer.is_hardware()
    }

    /// The level that this one's rows lie in. For threads that is tasks, since they can move between CPUs.
    pub fn above(self) -> Option<Self> {
        [Self::Workload, Self::Application, Self::Task, Self::System, Self::Node]
            .into_iter()
            .find(|it| it.below() == Some(self))
    }
}

/// Consecutive runs of children, one for each parent, kept as the children's running total.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Runs(Vec<u32>);

impl Runs {
    fn push(&mut self, children: u32) {
        self.0.push(self.children() + children);
    }

    fn parents(&self) -> u32 {
        self.0.len() as u32
    }

    fn children(&self) -> u32 {
        self.0.last().copied().unwrap_or(0)
    }

    #[inline]
    fn of(&self, parent: u32) -> Range<u32> {
        let start = parent.checked_sub(1).and_then(|before| self.0.get(before as usize)).copied().unwrap_or(0);
        start..self.0.get(parent as usize).copied().unwrap_or(start)
    }

    fn parent_of(&self, child: u32) -> u32 {
        self.0.partition_point(|&end| end <= child) as u32
    }
}

/// The rows of every level. Each level's rows are numbered from 0 through the whole trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hierarchy {
    application_tasks: Runs,
    task_threads: Runs,
    node_cpus: Runs,
    /// For each task, its node from 1, or 0.
    task_nodes: Vec<u32>,
}

impl Hierarchy {
    /// The most rows that a level may have.
    pub(crate) const MAX_ROWS: u32 = 1 << 22;

    pub(crate) fn add_node(&mut self, cpus: u32) {
        self.node_cpus.push(cpus);
    }

    /// Adds an application with the given threads and node (from 1) for each of its tasks.
    pub(crate) fn add_application(&mut self, tasks: &[(u32, u32)]) {
        self.application_tasks.push(tasks.len() as u32);
        for &(threads, node) in tasks {
            self.task_threads.push(threads);
            self.task_nodes.push(node);
        }
    }

    /// Whether a hierarchy that was read from a store is one that the two methods above could have built.
    pub(crate) fn is_consistent(&self) -> bool {
        [&self.application_tasks, &self.task_threads, &self.node_cpus]
            .iter()
            .all(|runs| runs.0.is_sorted() && runs.children() <= Self::MAX_ROWS)
            && self.application_tasks.children() == self.task_threads.parents()
            && self.task_nodes.len() == self.task_threads.0.len()
    }

    pub fn rows(&self, level: Level) -> u32 {
        match level {
            Level::Workload => 1,
            Level::Application => self.application_tasks.parents(),
            Level::Task => self.task_threads.parents(),
            Level::Thread => self.task_threads.children(),
            Level::System => self.node_cpus.parents().min(1),
            Level::Node => self.node_cpus.parents(),
            Level::Cpu => self.node_cpus.children(),
        }
    }

    /// The rows of the level below that make up this row. Threads and CPUs have none.
    #[inline]
    pub fn children(&self, level: Level, row: u32) -> Range<u32> {
        match level {
            Level::Workload => 0..self.rows(Level::Application),
            Level::Application => self.application_tasks.of(row),
            Level::Task => self.task_threads.of(row),
            Level::System => 0..self.rows(Level::Node),
            Level::Node => self.node_cpus.of(row),
            Level::Thread | Level::Cpu => 0..0,
        }
    }

    /// The row of the level above that holds this row: a thread's task, a CPU's node, and so on.
    pub fn parent(&self, level: Level, row: u32) -> u32 {
        match level {
            Level::Thread => self.task_threads.parent_of(row),
            Level::Task => self.application_tasks.parent_of(row),
            Level::Cpu => self.node_cpus.parent_of(row),
            Level::Workload | Level::Application | Level::System | Level::Node => 0,
        }
    }

    /// The row of the `coarser` level that holds this row.
    pub(crate) fn ancestor(&self, level: Level, row: u32, coarser: Level) -> u32 {
        level
            .above()
            .filter(|_| level != coarser)
            .map_or(row, |above| self.ancestor(above, self.parent(level, row), coarser))
    }

    /// The row of `level` that a record of this thread and CPU (from 1) belongs to.
    pub(crate) fn row_of_record(&self, level: Level, thread: u32, cpu: u32) -> Option<u32> {
        if !level.is_hardware() {
            return Some(self.ancestor(Level::Thread, thread, level));
        }
        cpu.checked_sub(1).filter(|&cpu| cpu < self.rows(Level::Cpu)).map(|cpu| self.ancestor(Level::Cpu, cpu, level))
    }

    /// Whether a thread is its task's master.
    pub fn is_first_of_task(&self, thread: u32) -> bool {
        self.task_threads.of(self.task_threads.parent_of(thread)).start == thread
    }

    /// The node that a task ran on, if the trace says.
    pub fn node_of_task(&self, task: u32) -> Option<u32> {
        self.task_nodes.get(task as usize)?.checked_sub(1).filter(|&node| node < self.rows(Level::Node))
    }

    /// The row's place within each of its ancestors, outermost first and from 0: `[0, 1, 0]` is Paraver's 1.2.1.
    pub fn path(&self, level: Level, row: u32) -> Vec<u32> {
        let above = match level {
            Level::Thread => Level::Task,
            Level::Task => Level::Application,
            Level::Cpu => Level::Node,
            _ => return vec![row],
        };
        let parent = self.parent(level, row);
        let mut path = self.path(above, parent);
        path.push(row - self.children(above, parent).start);
        path
    }

    /// The task of each thread, for loops in which [`Self::parent`]'s search would show.
    pub(crate) fn task_of_each_thread(&self) -> Vec<u32> {
        (0..self.rows(Level::Task)).flat_map(|task| self.task_threads.of(task).map(move |_| task)).collect()
    }
}
