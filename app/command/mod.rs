//! Everything that the user can make happen. Widgets emit commands, and `shell::window::apply` carries them out.

mod action;
mod export;
mod lab;

use std::path::PathBuf;

use trace_core::model::{Time, TimeRange};
use trace_core::query::{DetailsQuery, WorstWaitsQuery};

use crate::drawing::page::{Format, Page};
use crate::drawing::rows::RowOptions;
use crate::system::samples::Sample;
use crate::workspace::{AnyOptions, InSeries, Notebook, Pick, Place, Topic, ViewId, ViewSetup, Viewport};

pub use self::action::{ACTIONS, Action};
pub use self::export::Export;
pub use self::lab::{FileTask, LabCommand, StepCommand, Version};

pub enum Command {
    /// On the given view, or else on the one that the user is working in.
    Act(Action, Option<ViewId>),
    Open(PathBuf),
    OpenSample(&'static Sample),
    CancelImport,
    SwitchTo(usize),
    /// Tells the user what went wrong.
    Report(String),
    /// Shows a title and a message.
    Tell(&'static str, String),
    /// Opens the glossary.
    Explain(Topic),
    /// Brings a view with this title to the front, or adds this one.
    Show(ViewSetup),
    /// Like `Show`, but a view with this title takes on the new one's contents.
    Put(ViewSetup),
    Edit(ViewId, AnyOptions),
    Rename(ViewId, String),
    /// Adds a view derived from these two.
    Combine(ViewId, ViewId),
    Export(Export, PathBuf),
    /// Asks where to write this, starting from the given path.
    SaveAs(Export, String),
    /// Brings a tool's tab to the front, with these options.
    ShowTool(AnyOptions),
    /// For the open run in this file.
    SetInSeries(PathBuf, InSeries),
    CloseView(ViewId),
    /// `None` is the shared zoom. The many small steps of one `gesture` are undone as one.
    Zoom {
        view: Option<ViewId>,
        to: Viewport,
        gesture: bool,
    },
    /// Shows this range in the view that the user is working in.
    ShowRange(TimeRange),
    GoTo(Time),
    SetRows(RowOptions),
    Pick(Option<Pick>),
    Select(ViewId, DetailsQuery),
    Measure(TimeRange),
    /// Selects what is on a thread at this time, and brings it into sight.
    GoToSlice(u32, TimeRange),
    /// Shows this thread's call stack.
    Unfold(u32),
    /// Goes to a place that a list leads to, from which the user can come back.
    Visit(Place),
    /// Goes to a place that was asked for from outside.
    Arrive(Place),
    /// Shows the timeline of a prediction, which ends at this time.
    Predict(ViewSetup, Time),
    /// Goes to a place in the trace beside this file, which is opened if it is not yet.
    VisitBeside(PathBuf, Place),
    /// Starts a trail at the first wait that answers this.
    ExplainWorst(WorstWaitsQuery),
    MakeFigure(FigureOrder),
    SetNotebook(Notebook),
    Workspace(WorkspaceCommand),
    Lab(LabCommand),
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Act(action, None)
    }
}

pub struct FigureOrder {
    pub view: ViewId,
    pub page: Page,
    /// Without one, it goes to the clipboard.
    pub file: Option<(PathBuf, Format)>,
}

pub enum WorkspaceCommand {
    /// Opens the workspace of a window that did not close properly, or lets go of it.
    Recover(bool),
    /// Takes the first trace that is missing out of the workspace.
    ForgetMissing,
}
