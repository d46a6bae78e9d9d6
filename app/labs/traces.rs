//! The traces that a lab names, and where they are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use trace_core::{Progress, Trace, is_trace_name};

use super::Folder;
use crate::command::Version;
use crate::system::inputs::endings_in_words;
use crate::system::samples::{SAMPLES, Sample};

#[derive(Clone, Debug, PartialEq)]
pub enum TraceName {
    Sample(&'static str),
    File(PathBuf),
    /// One that the student chooses.
    Student(Version),
}

/// The one that is chosen for each [`Version`].
pub type StudentsTraces = [Option<PathBuf>; 2];

impl TraceName {
    pub fn parse(name: &str, folder: &Folder) -> Result<Self> {
        if let Some(place) = ["student", "student_after"].iter().position(|&it| it == name) {
            return Ok(Self::Student(Version::ALL[place]));
        }
        if let Some(sample) = Sample::named(name) {
            return Ok(Self::Sample(sample.name));
        }
        if let Some(inner) = folder.inner_folder(name) {
            return Ok(Self::File(Trace::locate(&inner)?));
        }
        ensure!(
            is_trace_name(Path::new(name)),
            "\"{name}\" is no trace: give a folder or a file in the lab's folder ({}), \"student\", or a sample ({})",
            endings_in_words(),
            SAMPLES.each_ref().map(|sample| sample.name).join(", ")
        );
        folder.path(name).map(Self::File)
    }

    pub fn path(&self, cache_folder: &Path, students: &StudentsTraces) -> Result<PathBuf> {
        match self {
            Self::Sample(name) => Sample::named(name).context("there is no such sample")?.unpack(cache_folder),
            Self::File(path) => Ok(path.clone()),
            Self::Student(version) => students[*version as usize].clone().context("no trace has been chosen"),
        }
    }
}

/// Opens each trace once.
pub struct Traces {
    pub cache_folder: PathBuf,
    pub students: StudentsTraces,
    pub open: HashMap<PathBuf, Arc<Trace>>,
}

impl Traces {
    pub fn get(&mut self, name: &TraceName) -> Result<Arc<Trace>> {
        let path = name.path(&self.cache_folder, &self.students)?;
        if let Some(trace) = self.open.get(&path) {
            return Ok(Arc::clone(trace));
        }
        // Students read their answers off the window, which corrects clocks that differ.
        let progress = &Progress::default();
        let trace = Arc::new(Trace::open_cached_in(&path, &self.cache_folder, progress)?.with_sound_clocks(progress)?);
        self.open.insert(path, Arc::clone(&trace));
        Ok(trace)
    }
}
