//! A lab while it is being taken.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::prose::Pictures;
use super::staging::{Staging, absolute};
use crate::jobs::Job;
use crate::labs::{Given, Lab, Progress, Record, Secret, Solution, Step, Traces, Version};
use crate::shell::panels::Hidden;
use crate::shell::session::Session;

pub struct OpenLab {
    pub lab: Lab,
    pub progress: Progress,
    /// There is none where the window keeps no settings, or once saving has failed.
    pub progress_file: Option<PathBuf>,
    /// What that file held when this window last read or wrote it.
    pub saved: Progress,
    pub staging: Staging,
    pub draft: Draft,
    pub marking: Option<Marking>,
    pub pictures: Pictures,
    pub shows_sidebar: bool,
    /// Where the keyboard goes in the next frame.
    pub focus: Option<Focus>,
}

/// A question whose solution is being worked out.
pub struct Marking {
    /// The answer, also in words. There is none when the student has asked for the solution.
    pub given: Option<(Given, String)>,
    pub trace: String,
    pub solution: Job<Solution>,
}

/// What the student has entered in the step in sight, and what came of it.
#[derive(Default)]
pub struct Draft {
    pub typed: String,
    pub chosen: Option<usize>,
    /// Why the answer was not taken.
    pub objection: Option<String>,
    /// Something new has appeared at the bottom of the panel.
    pub has_grown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Answer,
    Next,
}

impl OpenLab {
    pub fn new(lab: Lab, progress: Progress, progress_file: Option<PathBuf>) -> Self {
        let (staging, draft, pictures) = Default::default();
        Self {
            lab,
            saved: progress.clone(),
            progress,
            progress_file,
            staging,
            draft,
            marking: None,
            pictures,
            shows_sidebar: false,
            focus: None,
        }
    }

    pub fn place(&self) -> usize {
        self.progress.place(&self.lab)
    }

    /// There is none on the closing page.
    pub fn step(&self) -> Option<&Step> {
        self.lab.steps.get(self.place())
    }

    pub fn edit_record(&mut self, change: impl FnOnce(&mut Record)) {
        self.lab.steps.get(self.place()).inspect(|step| self.progress.edit(step, change));
    }

    /// The first that the step needs, and that the student has not chosen.
    pub fn lacking_trace(&self) -> Option<Version> {
        self.step()?.students_traces().find(|&version| self.progress.traces()[version as usize].is_none())
    }

    /// With those that are open already.
    pub fn traces(&self, sessions: &[Session], cache_folder: &Path) -> Traces {
        let open = sessions.iter().map(|session| (absolute(&session.path), Arc::clone(session.worker.trace())));
        Traces { cache_folder: absolute(cache_folder), students: self.progress.traces(), open: open.collect() }
    }

    pub fn hidden(&self) -> Hidden {
        let [source, findings] = [Secret::Source, Secret::Findings].map(|it| self.lab.hides(it, &self.progress));
        Hidden { source, findings, sidebar: !self.shows_sidebar }
    }
}
