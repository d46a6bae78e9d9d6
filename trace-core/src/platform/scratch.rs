//! Files without a name, which are gone however the process ends.

use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::cache::Cache;
use super::files::{File, folder_of};
use super::fs;
use super::new_file::create_private_folder;

/// The memory that spills to disk is shared by all traces, so there is one choice for the process.
static CHOSEN: Mutex<Option<PathBuf>> = Mutex::new(None);

pub fn choose_folder(cache_folder: &Path) {
    *CHOSEN.lock() = Some(cache_folder.to_owned());
}

/// For a process of a job. Its cache is on a network file system, which is no place to map memory from.
pub fn choose_local_folder() {
    choose_folder(&systems_folder());
}

/// Where [`file`] tries first.
pub fn folder() -> PathBuf {
    CHOSEN.lock().clone().unwrap_or_else(Cache::users_folder)
}

/// The system's temporary folder comes second, since it is often small, and may itself be in memory.
pub fn file() -> io::Result<File> {
    let folder = folder();
    if fs::is_dir(folder_of(&folder)) {
        let _ = create_private_folder(&folder);
    }
    file_in(&folder).or_else(|_| file_in(&systems_folder()))
}

pub fn file_in(folder: &Path) -> io::Result<File> {
    fs::unnamed_file(folder)
}

pub fn systems_folder() -> PathBuf {
    fs::temp_dir()
}
