//! The nodes of a profile's three trees.

use std::sync::Arc;

use super::data;

#[derive(Clone, Debug, Default)]
pub struct Metric {
    /// The unique name, such as `mpi_latesender`.
    pub name: String,
    /// The name for people, such as `Late Sender`.
    pub title: String,
    pub description: String,
    /// As the file has it: `sec`, `occ`, `bytes`, or anything else.
    pub unit: String,
    pub aggregation: Aggregation,
    /// Names the metric's two files in the archive.
    pub(super) id: u64,
    /// `INCLUSIVE` or `EXCLUSIVE` of callees, or a kind of formula.
    pub(super) kind: String,
    pub(super) data_type: String,
    pub(super) origin: Origin,
}

/// Where a metric's values come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Origin {
    #[default]
    Stored,
    PartOfTime,
    /// Of its children.
    Sum,
}

impl Metric {
    /// Why Weft has no values for this metric, if so.
    pub fn not_computed(&self) -> Option<String> {
        data::layout(self).err().filter(|_| self.origin == Origin::Stored)
    }
}

/// How the values of several call paths or locations make one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aggregation {
    #[default]
    Sum,
    Minimum,
    Maximum,
}

impl Aggregation {
    pub(super) fn join(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Sum => left + right,
            Self::Minimum => left.min(right),
            Self::Maximum => left.max(right),
        }
    }

    pub(super) fn of(self, values: impl IntoIterator<Item = f64>) -> f64 {
        values.into_iter().reduce(|left, right| self.join(left, right)).unwrap_or(0.0)
    }
}

/// A function, a loop, or another piece of code.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub name: String,
    /// The source file, or a word such as `MPI`, or empty.
    pub file: String,
    pub first_line: Option<u32>,
    pub last_line: Option<u32>,
    /// Such as `mpi`, `openmp`, `compiler` or `user`.
    pub paradigm: String,
}

/// A region, as reached through the call paths above it.
#[derive(Clone, Debug)]
pub struct CallPath {
    /// The file's own number for it, by which Scalasca's `trace.stat` refers to it.
    pub id: u64,
    pub region: Arc<Region>,
    /// The names and values that tell it from other calls of the region.
    pub parameters: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct SystemNode {
    pub name: String,
    pub kind: SystemKind,
    /// A process's rank, or a thread's number in its process.
    pub rank: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemKind {
    /// A machine, a rack or a node.
    Hardware,
    Process,
    /// A thread or a device's stream, with its place in [`Values::by_location`](super::Values::by_location).
    Location(usize),
}
