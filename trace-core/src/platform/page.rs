//! What the engine needs of the web page that it runs in.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

pub trait Page: Sync {
    /// Fills `buffer` from the [user's file](super::fs::File::of_user) with this number.
    fn read(&self, file: u32, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// A file has been written or, without bytes, removed.
    fn changed(&self, path: &Path, bytes: Option<&[u8]>);

    /// No frame is drawn while the engine works, so the page itself shows how far an import or an analysis has come.
    fn show_progress(&self, done: u64, total: u64);
}

static PAGE: OnceLock<&dyn Page> = OnceLock::new();

/// Call it before anything else.
pub fn set(page: &'static dyn Page) {
    PAGE.get_or_init(|| page);
}

pub(crate) fn get() -> &'static dyn Page {
    *PAGE.get().expect("the page is set at the start")
}
