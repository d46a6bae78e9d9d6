//! What a student or a teacher can do with a lab.

use std::path::PathBuf;
use std::sync::Arc;

use super::Command;
use crate::labs::{Bundled, Lab};

/// Something that needs a path.
#[derive(Clone, Copy)]
pub enum Errand {
    OpenFolder,
    HandIn,
    Copy(&'static Bundled),
}

pub enum LabCommand {
    Start(Box<Lab>),
    StartBundled(&'static Bundled),
    Close,
    /// Asks for the path that the errand needs.
    Prompt(Errand),
    Run(Errand, PathBuf),
    /// Those that need an open lab.
    InLab(StepCommand),
}

pub enum StepCommand {
    GoTo(usize),
    Next,
    Back,
    Submit,
    Hint,
    ShowAnswer,
    ResetViews,
    ToggleSidebar,
    /// With `None`, the student chooses anew.
    ChooseTrace(Option<PathBuf>),
    UseStandIn,
    ReadFile(Arc<str>),
    SaveProgress,
    AskToStartAgain,
    StartAgain,
}

impl From<LabCommand> for Command {
    fn from(command: LabCommand) -> Self {
        Self::Lab(command)
    }
}

impl From<StepCommand> for Command {
    fn from(command: StepCommand) -> Self {
        Self::Lab(LabCommand::InLab(command))
    }
}
