//! The commands that menus, keys and the search box offer, with their words.

use egui::{Key, KeyboardShortcut, Modifiers};

/// A command without arguments, as menus, keys and the search box offer it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    OpenDialog,
    SaveWorkspace,
    SaveWorkspaceAs,
    ReopenWorkspace,
    ExportFigure,
    CopyFigure,
    ExportReport,
    LoadViews,
    SaveView,
    ExportCsv,
    SaveVisiblePart,
    Reload,
    CloseTrace,
    NextTab,
    PreviousTab,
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
    NextView,
    Maximise,
    CloseView,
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
    AddBookmark,
    NextBookmark,
    EditNotes,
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
    SystemTheme,
    LightTheme,
    DarkTheme,
    LargerText,
    SmallerText,
    NormalText,
    ToggleSidePanels,
    GoToLab,
    Search,
    ListKeys,
    ListWords,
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
    info(Action::OpenDialog, "Open…", ctrl(Key::O), "Open a trace or a workspace"),
    info(Action::SaveWorkspace, "Save workspace", ctrl(Key::S), "Keep the open traces, views, zoom, bookmarks and notes in one small file"),
    info(Action::SaveWorkspaceAs, "Save workspace as…", None, "The same, in another file"),
    info(Action::ReopenWorkspace, "Reopen last workspace", None, "Bring back what was open when Weft last closed, or opened another workspace"),
    info(Action::ExportFigure, "Export figure…", ctrl(Key::E), "Write this view as a PNG or an SVG, with its axes and legend"),
    info(Action::CopyFigure, "Copy figure", None, "Put this view on the clipboard, with its axes and legend"),
    info(Action::ExportReport, "Export report…", None, "Write the audit of this run, or of the series in the Scaling tab, as one web page"),
    info(Action::LoadViews, "Load views…", ctrl(Key::L), "Open the views of a Paraver .cfg"),
    info(Action::SaveView, "Save view…", None, "Write this view as a .cfg that Paraver loads"),
    info(Action::ExportCsv, "Export as CSV…", None, "Write this histogram for a spreadsheet"),
    info(Action::SaveVisiblePart, "Save visible part…", None, "Write the time and rows in sight as a smaller Paraver trace"),
    info(Action::Reload, "Reload", key(Key::F5), "Read the trace again, and keep the views"),
    info(Action::CloseTrace, "Close trace", ctrl(Key::W), "Close this trace"),
    info(Action::NextTab, "Next tab", ctrl(Key::PageDown), "Go to the next trace, profile or tool"),
    info(Action::PreviousTab, "Previous tab", ctrl(Key::PageUp), "Go to the previous trace, profile or tool"),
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
    info(Action::NextView, "Next view", key(Key::V), "Bring the next view to the front, and let the keys act on it"),
    info(Action::Maximise, "Maximise", key(Key::Z), "Give this view all the room, or bring the others back"),
    info(Action::CloseView, "Close view", ctrl(Key::F4), "Close this view"),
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
    info(Action::ClearMarks, "Clear marks", None, "Take away every mark that has no name or note"),
    info(Action::AddBookmark, "Add bookmark", ctrl(Key::B), "Name the selected or measured interval, or else the time and rows in sight"),
    info(Action::NextBookmark, "Next bookmark", key(Key::J), "Go to the next bookmark or mark"),
    info(Action::EditNotes, "Write notes", None, "Keep notes on this trace"),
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
    info(Action::SystemTheme, "Theme of the system", None, "Be light or dark as the desktop is"),
    info(Action::LightTheme, "Light theme", None, "Dark on light"),
    info(Action::DarkTheme, "Dark theme", None, "Light on dark"),
    info(Action::LargerText, "Larger text", ctrl(Key::Plus), "Enlarge everything, as for a projector"),
    info(Action::SmallerText, "Smaller text", ctrl(Key::Minus), "Make everything smaller"),
    info(Action::NormalText, "Normal text", ctrl(Key::Num0), "Go back to the usual size, and to the usual panels"),
    info(Action::ToggleSidePanels, "Side panels", key(Key::F9), "Show the panels on the left and right, or give their room to the views"),
    info(Action::GoToLab, "Go to the lab", key(Key::F6), "Move the keyboard to the lab's question, or choose a lab"),
    info(Action::Search, "Search…", key(Key::Slash), "Find a call, a view, a rank or a command"),
    info(Action::ListKeys, "Mouse and keys", key(Key::Questionmark), "List what the mouse and the keys do"),
    info(Action::ListWords, "Words", key(Key::F1), "Explain each term with a picture"),
    info(Action::ListWarnings, "Warnings", None, "List what was wrong with the trace's files"),
];

impl Action {
    pub fn info(self) -> &'static ActionInfo {
        &ACTIONS[self as usize]
    }

    pub fn needs_trace(self) -> bool {
        use Action::*;
        let of_files = [OpenDialog, SaveWorkspace, SaveWorkspaceAs, ReopenWorkspace, Reload, CloseTrace, Quit];
        let of_tabs = [NextTab, PreviousTab, Compare, Scaling, ScorePFilter, GoToLab, Search, ListKeys, ListWords];
        let of_looks = [ToggleTraceColours, SystemTheme, LightTheme, DarkTheme, LargerText, SmallerText, NormalText];
        let of_figures = [ExportFigure, CopyFigure, ExportReport];
        ![&of_files[..], &of_tabs, &of_looks, &of_figures].iter().any(|actions| actions.contains(&self))
    }
}

#[test]
fn every_action_finds_its_own_description() {
    assert!(ACTIONS.iter().all(|info| info.action.info().label == info.label));
    assert_eq!(Action::ListWarnings as usize + 1, ACTIONS.len());
}
