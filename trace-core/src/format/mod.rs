//! File formats, a folder for each. Only these know a tracer's numbers, or classify a call by its name.

mod calls;
pub mod cube;
mod locate;
pub(crate) mod otf2;
pub mod output;
pub(crate) mod paraver;
#[cfg(feature = "export")]
pub mod parquet;
#[cfg(test)]
mod tests;
mod track_writer;

use std::path::Path;

pub(crate) use self::locate::{Source, SourceKind};
pub use self::locate::{is_trace_name, trace_endings};
use self::output::Content;
use crate::model::{Discovery, Outline, Sink};
use crate::platform::files::File;
use crate::platform::input::InputPath;
use crate::store::Store;
use crate::{Progress, Result};

/// Every format that is imported. The first also takes the files that none recognises, and says what is wrong with them.
const FORMATS: &[&dyn Format] = &[&paraver::Paraver, &otf2::Otf2];

/// A format of traces. Every `head` is a file's first bytes, unpacked if it is packed.
pub(crate) trait Format: Sync + std::fmt::Debug {
    /// Of a trace's main file, such as `.prv`.
    fn ending(&self) -> &'static str;

    /// Whether this is a trace's main file, whatever its name.
    fn recognises(&self, head: &[u8]) -> bool;

    /// Delivers every record. The outline comes back without what the store counts itself.
    fn read(&self, main: &InputPath, import: &Import) -> Result<Outline>;

    /// The files that a trace is read from besides its main one.
    fn other_files(&self, _main: &InputPath) -> Vec<InputPath> {
        Vec::new()
    }

    /// If this is one of those files: the main file, or why there is none.
    fn main_file_of(&self, _file: &InputPath, _head: &[u8]) -> Option<Result<InputPath>> {
        None
    }

    /// The endings of files that a tracer leaves even if it never writes the main one.
    fn endings_of_remains(&self) -> &'static [&'static str] {
        &[]
    }

    /// If no output but its own kind may replace a file that is not a main one: that kind, and what to call the file.
    fn guards(&self, _file: &InputPath, _head: &[u8]) -> Option<(Option<Content>, &'static str)> {
        None
    }
}

/// Where a reader puts what it reads.
pub(crate) struct Import<'a> {
    pub sink: Sink<'a>,
    /// For a format that does not list its tracks first.
    #[cfg_attr(not(test), expect(dead_code, reason = "Paraver and OTF2 list their tracks first"))]
    pub discovery: &'a Discovery,
    pub progress: &'a Progress,
}

/// Opens a store, which errors call `path`. The raw records of every store are in Extrae's numbers.
pub(crate) fn open_store(file: &File, path: &Path) -> Result<Store> {
    Store::new(file, path, paraver::describe)
}
