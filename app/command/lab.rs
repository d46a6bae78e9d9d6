//! What a student or a teacher can do with a lab.

use std::path::PathBuf;
use std::sync::Arc;

use super::Command;

/// What the user is asked for a path for.
#[derive(Clone, Copy)]
pub enum FileTask {
    OpenFolder,
    HandIn,
    /// Writes out the bundled lab of this name.
    Copy(&'static str),
}

/// Of the student's own program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    First,
    Changed,
}

impl Version {
    pub const ALL: [Self; 2] = [Self::First, Self::Changed];

    pub fn title(self) -> &'static str {
        ["The student's trace", "The student's trace after the change"][self as usize]
    }
}

pub enum LabCommand {
    /// By its name.
    StartBundled(&'static str),
    Close,
    /// Asks for the path that the task needs.
    Prompt(FileTask),
    Run(FileTask, PathBuf),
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
    ChooseTrace(Version, Option<PathBuf>),
    UseStandIn(Version),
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
