//! File formats, a folder for each. Only these know a tracer's numbers, or classify a call by its name.

mod calls;
mod capture;
mod chrome;
pub mod cube;
mod devices;
mod locate;
#[cfg(feature = "sqlite")]
mod nsight;
pub(crate) mod otf2;
pub mod output;
pub(crate) mod paraver;
#[cfg(feature = "export")]
pub mod parquet;
mod track_writer;

use std::path::Path;

pub(crate) use self::locate::{Source, SourceKind};
pub use self::locate::{is_trace_name, trace_endings};
use self::output::Content;
use crate::model::{Outline, Sink};
use crate::platform::files::File;
use crate::platform::input::{InputPath, Packing};
use crate::platform::peers::{Peers, Share};
use crate::store::Store;
use crate::{Progress, Result};

/// Every format that is imported. The first also takes the files that none recognises, and says what is wrong with them.
const FORMATS: &[&dyn Format] = &[
    &paraver::Paraver,
    &otf2::Otf2,
    &chrome::Chrome,
    #[cfg(feature = "sqlite")]
    &nsight::Nsight,
];

/// A format of traces. Every `head` is a file's first bytes, unpacked if it is packed.
pub(crate) trait Format: Sync + std::fmt::Debug {
    /// Of a trace's main file, such as `.prv`.
    fn ending(&self) -> &'static str;

    /// Whether this is a trace's main file, whatever its name.
    fn recognises(&self, head: &[u8]) -> bool;

    /// Whether a folder of such files is one run. Their ending is then a common one, which alone makes no file a trace.
    fn has_a_file_for_each_rank(&self) -> bool {
        false
    }

    /// Delivers every record, on whichever of the [`Import::peers`]. The first one's outline counts, and comes back
    /// without what the store counts itself.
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
    pub progress: &'a Progress,
    pub peers: &'a Peers,
}

/// Opens a store, which errors call `path`. The raw records of every store are in Extrae's numbers.
pub(crate) fn open_store(file: &File, path: &Path) -> Result<Store> {
    paraver::with_streams(Store::new(file, path, paraver::describe)?)
}

/// A file itself, or those in a folder that a format recognises.
fn files_of_run(format: &dyn Format, main: &InputPath) -> Vec<InputPath> {
    if main.is_file() {
        return vec![main.clone()];
    }
    let mut files = main.entries().unwrap_or_default();
    files.retain(|file| format.recognises(&file.head()));
    // A packed copy beside a file is that file again.
    files.dedup_by_key(|file| Packing::strip_suffix(file.path()));
    files
}

/// This process's share of a run's files, each with its place among all.
fn own_files<'a>(files: &'a [InputPath], import: &Import) -> impl Iterator<Item = (usize, &'a InputPath)> {
    (files.len() == 1).then(|| import.peers.note_unshared("can import a single file of this format"));
    let own = Share::even(files.len() as u32, import.peers.count()).of(import.peers.own());
    let own = own.map(|place| (place as usize, &files[place as usize]));
    import.progress.start(own.clone().filter_map(|(_, file)| file.size()).sum());
    own
}

/// For a process that has no rank, in one of so many files.
fn name_of_process(file: &InputPath, files: usize) -> String {
    let stem = Packing::strip_suffix(file.path()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if files == 1 { "Process".to_owned() } else { stem }
}
