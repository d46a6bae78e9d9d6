//! The kinds of file that the window writes.

use crate::workspace::ViewId;

/// What can be written to a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Export {
    View(ViewId),
    Table(ViewId),
    VisiblePart,
    Workspace,
    /// Of the trace in sight, or of the series.
    Report,
    /// These two are of the tool in sight, not of a trace.
    ExtraP,
    Filter,
}

impl Export {
    pub fn title(self) -> &'static str {
        match self {
            Self::View(_) => "Save the view for Paraver as",
            Self::Table(_) => "Export the table as",
            Self::VisiblePart => "Save the time and rows in sight as",
            Self::Workspace => "Save the workspace as",
            Self::Report => "Export the report as",
            Self::ExtraP => "Export the measurements for Extra-P as",
            Self::Filter => "Save the Score-P filter as",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::View(_) => "cfg",
            Self::Table(_) => "csv",
            Self::VisiblePart => "prv",
            Self::Workspace => crate::workspace::EXTENSION,
            Self::Report => "html",
            Self::ExtraP => "txt",
            Self::Filter => "filter",
        }
    }
}
