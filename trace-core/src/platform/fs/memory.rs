//! A browser's file system: a map from whole paths to files. A folder is there if a file is beneath it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::memory_file::{Contents, File};
use crate::platform::page;

/// What the user has dropped on the page. What is written here is downloaded.
pub const USERS_FOLDER: &str = "/files";
/// What is written here is kept from visit to visit.
pub const KEPT_FOLDER: &str = "/kept";

static FILES: Mutex<BTreeMap<PathBuf, Contents>> = Mutex::new(BTreeMap::new());

pub fn current_dir() -> io::Result<PathBuf> {
    Ok(USERS_FOLDER.into())
}

pub fn settings_folder() -> Option<PathBuf> {
    Some(KEPT_FOLDER.into())
}

pub fn data_folder() -> Option<PathBuf> {
    settings_folder()
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    Some(temp_dir())
}

pub(crate) fn temp_dir() -> PathBuf {
    "/cache".into()
}

pub fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(whole(path))
}

fn whole(path: impl AsRef<Path>) -> PathBuf {
    let mut whole = PathBuf::from(if path.as_ref().has_root() { "/" } else { USERS_FOLDER });
    for part in path.as_ref().components() {
        match part {
            Component::Normal(name) => whole.push(name),
            Component::ParentDir => _ = whole.pop(),
            _ => {}
        }
    }
    whole
}

pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    metadata(&path).map(|_| whole(path))
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "the page does not have this file; drop it here")
}

pub(super) fn contents(path: &Path) -> io::Result<Contents> {
    FILES.lock().get(&whole(path)).cloned().ok_or_else(not_found)
}

/// Gives a file a name, in place of any that had it. The page is not told.
pub fn put(path: &Path, file: &File) {
    FILES.lock().insert(whole(path), file.contents());
}

/// [`put`] for a file that Weft has written.
pub(crate) fn publish(path: &Path, file: &File) -> io::Result<()> {
    let path = whole(path);
    put(&path, file);
    if path.starts_with(temp_dir()) {
        Ok(())
    } else {
        read(&path).map(|bytes| page::get().changed(&path, Some(&bytes)))
    }
}

/// Forgets a file, or all beneath a folder. The page is not told.
pub fn forget(path: &Path) {
    let path = whole(path);
    FILES.lock().retain(|file, _| !file.starts_with(&path));
}

pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    let path = whole(path);
    FILES.lock().remove(&path).ok_or_else(not_found)?;
    page::get().changed(&path, None);
    Ok(())
}

pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    publish(to.as_ref(), &File::open(&from)?).and_then(|()| remove_file(from))
}

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.read_to_end(&mut bytes).map(|_| bytes)
}

pub fn read_link(_: impl AsRef<Path>) -> io::Result<PathBuf> {
    Err(ErrorKind::InvalidInput.into())
}

pub fn create_dir_all(_: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

pub(crate) fn touch(path: &Path) -> io::Result<()> {
    contents(path).map(|it| it.touch())
}

pub struct Metadata {
    /// A folder has none.
    pub(super) bytes: Option<u64>,
    pub(super) modified: SystemTime,
}

#[expect(clippy::len_without_is_empty, reason = "these are the methods of std's")]
impl Metadata {
    pub fn is_file(&self) -> bool {
        self.bytes.is_some()
    }

    pub fn is_dir(&self) -> bool {
        !self.is_file()
    }

    pub fn is_symlink(&self) -> bool {
        false
    }

    pub fn len(&self) -> u64 {
        self.bytes.unwrap_or(0)
    }

    pub fn modified(&self) -> io::Result<SystemTime> {
        Ok(self.modified)
    }

    pub fn created(&self) -> io::Result<SystemTime> {
        self.modified()
    }
}

pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    let (path, files) = (whole(path), FILES.lock());
    match files.range(path.clone()..).next().filter(|(first, _)| first.starts_with(&path)) {
        Some((first, contents)) if *first == path => Ok(contents.metadata()),
        None if path != Path::new(USERS_FOLDER) => Err(not_found()),
        _ => Ok(Metadata { bytes: None, modified: SystemTime::UNIX_EPOCH }),
    }
}

pub use self::metadata as symlink_metadata;

pub struct DirEntry(PathBuf);

impl DirEntry {
    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }

    pub fn file_name(&self) -> OsString {
        self.0.file_name().unwrap_or_default().to_owned()
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        metadata(&self.0)
    }

    pub fn file_type(&self) -> io::Result<Metadata> {
        self.metadata()
    }
}

pub fn read_dir(path: impl AsRef<Path>) -> io::Result<std::vec::IntoIter<io::Result<DirEntry>>> {
    let (folder, files) = (canonicalize(&path)?, FILES.lock());
    let below = files.range(folder.clone()..).map_while(|(file, _)| file.strip_prefix(&folder).ok());
    let mut names: Vec<_> = below.filter_map(|rest| rest.iter().next()).collect();
    names.dedup();
    Ok(Vec::from_iter(names.into_iter().map(|name| Ok(DirEntry(path.as_ref().join(name))))).into_iter())
}
