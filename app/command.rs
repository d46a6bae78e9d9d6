//! Everything that the user can make happen. Widgets emit commands, and `window::apply` carries them out.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use trace_core::model::{Time, TimeRange};
use trace_core::query::{DetailsQuery, WorstWaitsQuery};

use crate::rows::RowOptions;
use crate::samples::Sample;
use crate::state::{Pick, Place, View, ViewId, ViewKind, Viewport};
use crate::window::{Export, LabCommand, ScalingSetup};

pub enum Command {
    /// On the given view, or else on the one that the user is working in.
    Act(Action, Option<ViewId>),
    Open(PathBuf),
    OpenSample(&'static Sample),
    CancelImport,
    SwitchTo(usize),
    SetTheme(ThemePreference),
    /// Tells the user what went wrong.
    Report(String),
    /// Shows a title and a message.
    Tell(&'static str, String),
    /// Brings a view with this title to the front, or adds this one.
    Show(View),
    /// Like `Show`, but a view with this title takes on the new one's contents.
    Put(View),
    Edit(ViewId, ViewKind),
    Rename(ViewId, String),
    /// Adds a view derived from these two.
    Combine(ViewId, ViewId),
    Export(Export, PathBuf),
    /// Asks where to write this, starting from the given path.
    SaveAs(Export, String),
    ShowScaling(ScalingSetup),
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
    /// Shows this thread's call stack.
    Unfold(u32),
    /// Goes to a place that a list leads to, from which the user can come back.
    Visit(Place),
    /// Goes to a place that was asked for from outside.
    Arrive(Place),
    /// Shows the timeline of a prediction, which ends at this time.
    Predict(View, Time),
    /// Goes to a place in the trace beside this file, which is opened if it is not yet.
    VisitBeside(PathBuf, Place),
    /// Starts a trail at the first wait that answers this.
    ExplainWorst(WorstWaitsQuery),
    Lab(LabCommand),
}

/// A command without arguments, as menus, keys and the search box offer it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    OpenDialog,
    LoadViews,
    SaveView,
    ExportCsv,
    SaveVisiblePart,
    Reload,
    CloseTrace,
    Quit,
    UndoZoom,
    RedoZoom,
    FitTime,
    FitRows,
    ReadableRows,
    FitSelection,
    FitColourScale,
    CopyTime,
    PasteTime,
    CloneView,
    EditView,
    MakeHistogram,
    ToggleLink,
    ZoomIn,
    ZoomOut,
    PanLeft,
    PanRight,
    RowsUp,
    RowsDown,
    GoToDialog,
    Mark,
    ClearMarks,
    ToSender,
    ToReceiver,
    NextCall,
    PreviousCall,
    LongestCall,
    ToCause,
    ToEffect,
    ToRootCause,
    ToggleHatching,
    ToggleCriticalPath,
    AlignClocks,
    CopyLink,
    Deselect,
    Compare,
    Scaling,
    ScorePFilter,
    ToggleTraceColours,
    GoToLab,
    Search,
    ListKeys,
    ListWarnings,
}

pub struct ActionInfo {
    pub action: Action,
    pub label: &'static str,
    pub about: &'static str,
    pub key: Option<KeyboardShortcut>,
}

const fn info(action: Action, label: &'static str, key: Option<KeyboardShortcut>, about: &'static str) -> ActionInfo {
    ActionInfo { action, label, about, key }
}

const fn key(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::NONE, key))
}

const fn ctrl(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

/// In the order of [`Action`].
#[rustfmt::skip]
pub const ACTIONS: &[ActionInfo] = &[
    info(Action::OpenDialog, "Open…", ctrl(Key::O), "Open a trace"),
    info(Action::LoadViews, "Load views…", ctrl(Key::L), "Open the views of a Paraver .cfg"),
    info(Action::SaveView, "Save view…", None, "Write this view as a .cfg that Paraver loads"),
    info(Action::ExportCsv, "Export as CSV…", None, "Write this histogram for a spreadsheet"),
    info(Action::SaveVisiblePart, "Save visible part…", None, "Write the time and rows in sight as a smaller Paraver trace"),
    info(Action::Reload, "Reload", key(Key::F5), "Read the trace again, and keep the views"),
    info(Action::CloseTrace, "Close trace", ctrl(Key::W), "Close this trace"),
    info(Action::Quit, "Quit", ctrl(Key::Q), "Close the window"),
    info(Action::UndoZoom, "Undo zoom", ctrl(Key::U), "Go back to the previous zoom"),
    info(Action::RedoZoom, "Redo zoom", ctrl(Key::R), "Go forward to the zoom that was undone"),
    info(Action::FitTime, "Fit time", key(Key::Home), "Show the whole run"),
    info(Action::FitRows, "Fit rows", None, "Show every row"),
    info(Action::ReadableRows, "Readable rows", key(Key::R), "Show as many rows as have room for their names"),
    info(Action::FitSelection, "Fit selection", key(Key::F), "Zoom to the selected or measured interval"),
    info(Action::FitColourScale, "Fit colour scale", None, "Spread the colours over the values in sight"),
    info(Action::CopyTime, "Copy time", ctrl(Key::C), "Copy the time range in sight"),
    info(Action::PasteTime, "Paste time", ctrl(Key::V), "Show the time range that was copied"),
    info(Action::CloneView, "Clone", None, "Add a copy of this view"),
    info(Action::EditView, "Edit view…", key(Key::E), "Change the expression that this view shows"),
    info(Action::MakeHistogram, "Histogram of this", key(Key::H), "Add a table of how this view's time divides among its values"),
    info(Action::ToggleLink, "Unlink", None, "Give this view a zoom of its own, or return it to the shared one"),
    info(Action::ZoomIn, "Zoom in", key(Key::W), "Zoom in at the pointer"),
    info(Action::ZoomOut, "Zoom out", key(Key::S), "Zoom out at the pointer"),
    info(Action::PanLeft, "Pan left", key(Key::A), "Show earlier times"),
    info(Action::PanRight, "Pan right", key(Key::D), "Show later times"),
    info(Action::RowsUp, "Scroll up", key(Key::PageUp), "Show the rows above"),
    info(Action::RowsDown, "Scroll down", key(Key::PageDown), "Show the rows below"),
    info(Action::GoToDialog, "Go to time…", key(Key::G), "Type a time or a range to show"),
    info(Action::Mark, "Mark", key(Key::M), "Mark the selected or measured interval, or take its mark away"),
    info(Action::ClearMarks, "Clear marks", None, "Take every mark away"),
    info(Action::ToSender, "Follow to sender", key(Key::OpenBracket), "Select where the received message came from"),
    info(Action::ToReceiver, "Follow to receiver", key(Key::CloseBracket), "Select where the sent message arrives"),
    info(Action::NextCall, "Next call", key(Key::N), "Go to the next call of the highlighted function"),
    info(Action::PreviousCall, "Previous call", key(Key::P), "Go to the previous call of the highlighted function"),
    info(Action::LongestCall, "Longest call", key(Key::L), "Go to the longest call of the highlighted function"),
    info(Action::ToCause, "Cause", key(Key::C), "Step to what caused this wait. At first, explain the selected wait or the longest in sight"),
    info(Action::ToEffect, "Back", key(Key::B), "Step back from a cause to the wait that it caused"),
    info(Action::ToRootCause, "Root cause", key(Key::X), "Follow the chain of waits to the work that started it"),
    info(Action::ToggleHatching, "Hatch waits", None, "Stripe the parts of calls in which a thread only waits"),
    info(Action::ToggleCriticalPath, "Critical path", key(Key::K), "Draw the chain of work that decides how long the run takes"),
    info(Action::AlignClocks, "Align clocks", None, "Correct the clocks from collectives and messages, or go back to the recorded times"),
    info(Action::CopyLink, "Copy link", None, "Copy the command that opens the window on this picture"),
    info(Action::Deselect, "Deselect", key(Key::Escape), "Clear the selection, the measurement and the highlight"),
    info(Action::Compare, "Compare open traces", None, "Show all open traces together, and what changed between them; or stop that"),
    info(Action::Scaling, "Scaling", None, "Compare all open runs over their numbers of ranks, and predict a larger one"),
    info(Action::ScorePFilter, "Score-P filter", None, "Choose the functions that the next run need not record"),
    info(Action::ToggleTraceColours, "Use the trace's colours", None, "Take colours from the .pcf, as Paraver does"),
    info(Action::GoToLab, "Go to the lab", key(Key::F6), "Move the keyboard to the lab's question, or choose a lab"),
    info(Action::Search, "Search…", key(Key::Slash), "Find a call, a view, a rank or a command"),
    info(Action::ListKeys, "Mouse and keys", key(Key::Questionmark), "List what the mouse and the keys do"),
    info(Action::ListWarnings, "Warnings", None, "List what was wrong with the trace's files"),
];

impl Action {
    pub fn info(self) -> &'static ActionInfo {
        &ACTIONS[self as usize]
    }
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Act(action, None)
    }
}

#[test]
fn every_action_finds_its_own_description() {
    assert!(ACTIONS.iter().all(|info| info.action.info().label == info.label));
    assert_eq!(Action::ListWarnings as usize + 1, ACTIONS.len());
}
