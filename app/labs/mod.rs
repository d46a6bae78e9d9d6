//! Labs: guided exercises that a teacher writes as a folder, and whose answers come from the traces.

mod amount;
mod bundled;
pub mod check;
pub mod class;
mod document;
mod fault;
mod folder;
mod formula;
pub mod hand_in;
mod marking;
mod measures;
mod packed;
mod progress;
pub mod prose;
mod question;
mod settings;
mod traces;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use trace_core::cfg::Config;
use trace_core::fs;
use trace_core::model::{Outline, TimeRange};

use self::fault::{At, Faults};
use self::prose::Prose;
use crate::views::paraver::views_of_config;
use crate::views::preset_named;
use crate::workspace::ViewSetup;

pub use self::bundled::{BUNDLED, Bundled};
pub use self::folder::{Folder, is_lab};
pub use self::marking::{Click, Given, Solution};
pub use self::progress::{Outcome, Progress, Record};
pub use self::question::{Form, Question};
pub use self::traces::{StudentsTraces, TraceName, Traces};
pub use crate::command::Version;

pub struct Lab {
    pub folder: Folder,
    pub title: String,
    /// Eight letters that change with the text of `lab.md`.
    pub version: String,
    /// What stands before the first step.
    pub introduction: Prose,
    /// There is at least one, and their titles differ.
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Step {
    pub title: At<String>,
    pub text: Prose,
    pub stage: Stage,
    pub question: Option<Question>,
    /// What is hidden until this step is done.
    pub unlocks: Vec<Secret>,
}

/// What the window shows in a step.
#[derive(Clone, Default, PartialEq)]
pub struct Stage {
    /// The first is the one that the step is about. Only a step that is all text has none.
    pub traces: Vec<At<TraceName>>,
    pub compares: bool,
    /// For each [`Version`] of the program. They serve a student who has no trace, and `weft lab check`.
    pub stand_ins: [Option<At<TraceName>>; 2],
    /// Without any, a trace opens with the views that suit it.
    pub views: Vec<At<ViewName>>,
    pub range: Option<At<TimeRange>>,
    /// As the filter of rows takes them.
    pub ranks: Option<At<String>>,
}

#[derive(Clone, PartialEq)]
pub enum ViewName {
    Preset(&'static str),
    Cfg(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Secret {
    Source,
    Findings,
}

impl Lab {
    /// A lab's folder, its `lab.md` or its `.zip`, or else a bundled lab by its name.
    pub fn find(name: &Path, cache_folder: &Path) -> Result<Self> {
        match name.to_str().and_then(Bundled::named) {
            _ if is_lab(name) => Self::read(Folder::at(name, cache_folder)?),
            Some(bundled) => Self::read(Folder::Bundled(bundled)),
            None if fs::exists(name) => bail!("{}: there is no lab.md in it", name.display()),
            None => bail!("{}: this is neither a lab's folder nor one of {}", name.display(), Bundled::names()),
        }
    }

    /// The error lists every fault that can be seen without opening a trace.
    pub fn read(folder: Folder) -> Result<Self> {
        let mut faults = Faults::in_file(folder.document_name());
        let lab = document::read(folder, &mut faults)?;
        faults.into_result(lab)
    }

    pub fn hides(&self, secret: Secret, progress: &Progress) -> bool {
        self.steps.iter().any(|step| step.unlocks.contains(&secret) && !progress.record(step).outcome.is_done())
    }
}

impl ViewName {
    pub fn views(&self, outline: &Outline) -> Result<Vec<ViewSetup>> {
        match self {
            Self::Cfg(path) => {
                let views = views_of_config(&Config::load(path, outline)?);
                ensure!(!views.is_empty(), "{}: it opens no view", path.display());
                Ok(views)
            }
            Self::Preset(name) => {
                let preset = preset_named(name).context("there is no such view")?;
                match (preset.lacks)(outline) {
                    Some(why) => bail!("there is no {name} view, because {why}"),
                    None => Ok(vec![preset.view(outline)]),
                }
            }
        }
    }
}

impl Step {
    /// The student's own traces that its views or its answer depend on.
    pub fn students_traces(&self) -> impl Iterator<Item = Version> {
        let asked_of = self.question.iter().flat_map(Question::traces);
        let names: Vec<&TraceName> = self.stage.traces.iter().map(|name| &name.value).chain(asked_of).collect();
        Version::ALL.into_iter().filter(move |&version| names.contains(&&TraceName::Student(version)))
    }
}

/// A title or a name as part of a file's name.
pub fn slug(text: &str) -> String {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(40).collect()
}

/// FNV-1a, as eight letters. Files are named by it, so it must never change.
fn fingerprint(text: &str) -> String {
    format!("{:08x}", text.bytes().fold(0x811c_9dc5_u32, |hash, it| (hash ^ u32::from(it)).wrapping_mul(0x0100_0193)))
}
