//! A ready-made view with a name.

use trace_core::model::{Level, Outline};

use crate::workspace::{AnyOptions, ViewSetup};

/// The part of the sidebar that lists a preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// A trace opens with these.
    Main,
    Analyses,
    Gallery,
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Main, Self::Analyses, Self::Gallery];

    pub fn title(self) -> &'static str {
        match self {
            Self::Main => "Views",
            Self::Analyses => "Analyses",
            Self::Gallery => "Gallery",
        }
    }
}

pub struct Preset {
    /// What `--view` and labs call it.
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub section: Section,
    /// Why it would show nothing on a trace, if so.
    pub lacks: fn(&Outline) -> Option<&'static str>,
    pub options: fn(&Outline) -> AnyOptions,
}

impl Preset {
    pub fn view(&self, outline: &Outline) -> ViewSetup {
        ViewSetup::new(self.title, (self.options)(outline))
    }
}

pub fn lacks_states(outline: &Outline) -> Option<&'static str> {
    (outline.counts.states == 0).then_some("the trace has no states")
}

/// For views that count the running state as work.
pub fn lacks_work(outline: &Outline) -> Option<&'static str> {
    let always_runs = outline.holds.work_between_tasks.then_some("its threads count as running also between tasks");
    lacks_states(outline).or(always_runs)
}

pub fn lacks_mpi_calls(outline: &Outline) -> Option<&'static str> {
    (!outline.has_mpi_calls()).then_some("the trace has no MPI calls")
}

pub fn lacks_parallel_work(outline: &Outline) -> Option<&'static str> {
    let is_serial = outline.hierarchy.rows(Level::Thread) < 2;
    lacks_parallel_calls(outline).and_then(|_| lacks_work(outline).or(is_serial.then_some("the trace has one thread")))
}

pub fn lacks_parallel_calls(outline: &Outline) -> Option<&'static str> {
    (!outline.has_mpi_calls() && !outline.has_openmp() && !outline.hands_work_over())
        .then_some("the trace has no MPI calls or OpenMP regions")
}
