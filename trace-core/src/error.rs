//! What can go wrong, in words that name the file and the cause.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything that reads a trace.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a trace could not be opened or a query could not be answered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// The file is not what it should be, or is past a stated limit.
    #[error("{}: {why}", path.display())]
    BadInput { path: PathBuf, why: String },
    /// A `.weft` store failed a checksum or is cut short.
    #[error("{}: the store is damaged ({why}); import the trace again", path.display())]
    DamagedStore { path: PathBuf, why: &'static str },
    /// A `.cfg` is sound, but the trace has none of the events or rows that it shows.
    #[error("{}: {why}", path.display())]
    NothingToShow { path: PathBuf, why: String },
    /// The query cannot be answered on this trace.
    #[error("{0}")]
    BadQuery(String),
    /// A remote trace's host cannot be reached, or failed at what it was asked.
    #[error("{host}: {why}")]
    Remote { host: String, why: String },
    /// The connection to a remote trace's host has ended. Open the trace again.
    #[error("the connection to {host} is lost: {why}")]
    Disconnected { host: String, why: String },
    /// One of the processes that share a trace has failed.
    #[error("{why} (on process {process} of the job's 0 to {})", processes - 1)]
    OfProcess { process: usize, processes: usize, why: String },
    /// A query panicked. The trace can still be asked others.
    #[error("this failed through a fault in Weft ({0})")]
    Fault(String),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn remote(host: &str, why: impl Into<String>) -> Self {
        Self::Remote { host: host.to_owned(), why: why.into() }
    }

    pub(crate) fn bad_input(path: &Path, why: impl Into<String>) -> Self {
        Self::BadInput { path: path.to_owned(), why: why.into() }
    }
}
