//! The real file system.

pub use std::env::current_dir;
pub use std::fs::{DirBuilder, DirEntry, File, Metadata, OpenOptions, Permissions, TryLockError};
pub use std::fs::{create_dir_all, metadata, read, read_dir, read_link, remove_file, rename};
pub use std::fs::{set_permissions, symlink_metadata};
use std::io;
pub use std::path::absolute;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use directories::ProjectDirs;
// On Windows, that of the standard library puts `\\?\` before each path, which users would see.
pub use dunce::canonicalize;

fn own_folders() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "weft")
}

pub fn settings_folder() -> Option<PathBuf> {
    Some(own_folders()?.config_dir().to_owned())
}

pub fn data_folder() -> Option<PathBuf> {
    Some(own_folders()?.data_dir().to_owned())
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    Some(own_folders()?.cache_dir().to_owned())
}

pub(crate) use std::env::temp_dir;

pub(crate) fn unnamed_file(folder: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder)
}

pub(crate) fn touch(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.set_modified(SystemTime::now())
}

/// Reads without a shared position, so that threads can share the file.
pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}
