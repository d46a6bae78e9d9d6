//! The few things that the engine asks of the file system, besides [reading](super::input) and [writing](super::new_file).

use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};

use super::fs;
pub(crate) use super::fs::{is_file, read_at};

pub type File = fs::File;

/// A path that can go to another process, even if it is not UTF-8. A browser has neither.
#[cfg(not(target_arch = "wasm32"))]
pub type SendablePath = std::ffi::OsString;
#[cfg(target_arch = "wasm32")]
pub type SendablePath = PathBuf;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A pipe or a device.
    Other,
}

pub fn kind(path: &Path) -> io::Result<Kind> {
    let metadata = fs::metadata(path)?;
    Ok(if metadata.is_file() {
        Kind::File
    } else if metadata.is_dir() {
        Kind::Folder
    } else {
        Kind::Other
    })
}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Writes all of `part` into a file that exists, from `offset` on, and returns once other machines can read it.
#[cfg(not(target_arch = "wasm32"))]
pub fn copy_into(mut part: &File, path: &Path, offset: u64) -> io::Result<()> {
    use std::io::{Seek, SeekFrom};
    let mut whole = File::options().write(true).open(path)?;
    part.rewind()?;
    whole.seek(SeekFrom::Start(offset))?;
    io::copy(&mut part, &mut whole)?;
    whole.sync_data()
}

#[cfg(target_arch = "wasm32")]
pub fn copy_into(_: &File, _: &Path, _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Returns once other machines can read all that has been written to it.
pub fn publish(file: &File) -> io::Result<()> {
    #[cfg(not(target_arch = "wasm32"))]
    return file.sync_data();
    #[cfg(target_arch = "wasm32")]
    file.metadata().map(drop)
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

#[cfg(feature = "export")]
pub fn create_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// The one path of a file that exists, whatever links and spelling lead to it.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok()
}

pub fn absolute(path: &Path) -> Option<PathBuf> {
    fs::absolute(path).ok()
}

pub fn home_folder() -> Option<PathBuf> {
    std::env::home_dir()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Something that changes whenever the file does.
pub fn version(path: &Path) -> impl Hash + use<> {
    fs::metadata(path).ok().map(|file| (canonical(path), file.len(), file.modified().ok(), unsettable_time(&file)))
}

/// `cp -p` and `rsync` can put other bytes in a file and leave its size and time of modification as they were.
#[cfg(unix)]
fn unsettable_time(metadata: &fs::Metadata) -> impl Hash + use<> {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn unsettable_time(metadata: &fs::Metadata) -> impl Hash + use<> {
    metadata.created().ok()
}
