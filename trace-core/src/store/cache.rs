//! The folder in which imported traces wait to be opened again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use tempfile::NamedTempFile;

use super::Store;

/// The stores that were opened longest ago are removed beyond this, which holds some 150 GB of traces.
const MAX_CACHE_BYTES: u64 = 20 << 30;

/// A temporary file that nobody has written to for this long was left by an import that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

const STORE_SUFFIX: &str = ".cache.weft";
const PARTIAL_SUFFIX: &str = ".weft-partial";

pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    pub fn user_folder() -> PathBuf {
        let chosen = env::var_os("WEFT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let usual = || directories::ProjectDirs::from("", "", "weft").map(|folders| folders.cache_dir().to_owned());
        chosen.or_else(usual).unwrap_or_else(|| env::temp_dir().join("weft"))
    }

    pub fn at(folder: PathBuf) -> Self {
        Self { folder, max_bytes: MAX_CACHE_BYTES }
    }

    /// One name for each source, so that the store of a changed trace replaces the old one.
    pub fn path_for(&self, source: &Path) -> PathBuf {
        let source = fs::canonicalize(source).unwrap_or_else(|_| source.to_owned());
        let name: String = source.file_name().unwrap_or_default().to_string_lossy().chars().take(48).collect();
        let hash = crc32fast::hash(source.as_os_str().as_encoded_bytes());
        self.folder.join(format!("{name}-{hash:08x}{STORE_SUFFIX}"))
    }

    /// The store of exactly these files, if there is one and it is whole.
    pub fn find(&self, source: &Path, fingerprint: &str) -> Option<Store> {
        let path = self.path_for(source);
        let store =
            Store::open(&path).ok().filter(|store| store.fingerprint == fingerprint && store.verify().is_ok())?;
        // The time only decides what is evicted first, so a read-only cache may refuse.
        let _ = File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(store)
    }

    pub fn create_partial(&self) -> io::Result<NamedTempFile> {
        fs::create_dir_all(&self.folder)?;
        partial_file_in(&self.folder)
    }

    /// Makes room, and never at the cost of `keep`. It touches only files that have the cache's own suffixes.
    pub fn trim(&self, keep: &Path) {
        let mut stores = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok((used, bytes)) = entry.metadata().and_then(|file| Ok((file.modified()?, file.len()))) else {
                continue;
            };
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(STORE_SUFFIX) {
                stores.push((used, bytes, entry.path()));
            } else if name.ends_with(PARTIAL_SUFFIX) && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_file(entry.path());
            }
        }
        stores.sort();
        let mut total: u64 = stores.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in stores {
            if total > self.max_bytes && path != keep && fs::remove_file(&path).is_ok() {
                total -= bytes;
            }
        }
    }
}

/// A file that is removed unless it is renamed, so that a store either exists whole or not at all.
pub fn partial_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Made by `File`, so that it gets the permissions of any other file, not a temporary one's.
    let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
    tempfile::Builder::new().suffix(PARTIAL_SUFFIX).make_in(folder, create)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_removes_the_oldest_stores_and_abandoned_imports_only() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("kept.cache.weft", 9),
            ("old.cache.weft", 8),
            ("new.cache.weft", 0),
            ("mine.weft", 9),
            ("dead.weft-partial", 2),
            ("busy.weft-partial", 0),
        ];
        for (name, hours) in files {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
        }
        Cache { folder: folder.path().to_owned(), max_bytes: 250 }.trim(&folder.path().join("kept.cache.weft"));
        let left: Vec<_> = files.iter().map(|file| file.0).filter(|name| folder.path().join(name).exists()).collect();
        assert_eq!(left, ["kept.cache.weft", "new.cache.weft", "mine.weft", "busy.weft-partial"]);
    }
}
