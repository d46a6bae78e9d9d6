//! The folder in which imported traces wait to be opened again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

use super::new_file::create_private_folder;
use super::new_file::partial::{Partial, remove_abandoned};
use super::{IN_BROWSER, fs};
use crate::{Error, Result};

/// The stores that were opened longest ago are removed beyond this, which holds some 150 GB of traces. A browser's cache is in its memory.
const MAX_CACHE_BYTES: u64 = if IN_BROWSER { 256 << 20 } else { 20 << 30 };

const STORE_SUFFIX: &str = ".cache.weft";

/// Of the summaries and answers that are kept beside a store.
const KEPT_SUFFIX: &str = ".cache.kept";

/// The stores of imported traces, and what is kept beside them. It touches no other file in its folder.
#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

/// One store in a [`Cache`].
#[derive(Clone, Debug)]
pub struct CachedStore {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_used: SystemTime,
}

impl Cache {
    /// The folder, such as [`Trace::cache_folder`](crate::Trace::cache_folder), need not exist.
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, max_bytes: MAX_CACHE_BYTES }
    }

    /// `WEFT_CACHE_DIR`, or else Weft's folder among the user's caches.
    pub(crate) fn users_folder() -> PathBuf {
        let chosen = env::var_os("WEFT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        chosen.or_else(fs::cache_folder).unwrap_or_else(|| fs::temp_dir().join("weft"))
    }

    /// The one that was used last comes first.
    pub fn stores(&self) -> Result<Vec<CachedStore>> {
        self.files(&[STORE_SUFFIX])
    }

    /// Of the stores and of all that is kept beside them.
    pub fn bytes(&self) -> Result<u64> {
        Ok(self.files(&[STORE_SUFFIX, KEPT_SUFFIX])?.iter().map(|file| file.bytes).sum())
    }

    fn files(&self, suffixes: &[&str]) -> Result<Vec<CachedStore>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(Error::io(&self.folder))?,
        };
        let describe = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (_, hash) = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix))?.rsplit_once('-')?;
            let is_own = hash.len() == 8 && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
            let file = entry.metadata().ok().filter(|file| is_own && file.is_file())?;
            Some(CachedStore { path: entry.path(), bytes: file.len(), last_used: file.modified().ok()? })
        };
        let mut stores: Vec<CachedStore> = entries.flatten().filter_map(describe).collect();
        stores.sort_by_key(|store| std::cmp::Reverse(store.last_used));
        Ok(stores)
    }

    /// Removes every store, all that is kept beside them, and what killed imports have left. Traces that are open stay usable.
    pub fn clear(&self) -> Result<()> {
        remove_abandoned(&self.folder);
        let remove = |store: &CachedStore| match fs::remove_file(&store.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io(&store.path)(cause)),
            _ => Ok(()),
        };
        // One that cannot be removed must not save the rest.
        self.files(&[STORE_SUFFIX, KEPT_SUFFIX])?.iter().map(remove).collect::<Vec<_>>().into_iter().collect()
    }

    /// One name for each source, so that the store of a changed trace replaces the old one.
    pub(crate) fn path_for(&self, source: &Path) -> PathBuf {
        self.folder.join(stem_of(source) + STORE_SUFFIX)
    }

    pub(crate) fn path_beside(&self, source: &Path, key: u64) -> PathBuf {
        self.folder.join(format!("{}-{:08x}{KEPT_SUFFIX}", stem_of(source), key as u32))
    }

    /// Removes a source's store, and what is kept beside it.
    pub(crate) fn forget(&self, source: &Path) {
        let (stem, files) = (stem_of(source), self.files(&[STORE_SUFFIX, KEPT_SUFFIX]).unwrap_or_default());
        let is_own =
            |file: &&CachedStore| file.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&stem));
        files.iter().filter(is_own).for_each(|file| _ = fs::remove_file(&file.path));
    }

    /// The time only decides what is evicted first, so a read-only cache may refuse.
    pub(crate) fn mark_used(&self, store: &Path) {
        let _ = fs::touch(store);
    }

    /// A store holds all that its trace does, and the trace may be private by its folder alone, so each is private.
    pub(crate) fn create_partial(&self, path: &Path) -> io::Result<Partial> {
        create_private_folder(&self.folder)?;
        remove_abandoned(&self.folder);
        Partial::private(path)
    }

    /// Makes room, and never at the cost of those to `keep`.
    pub(crate) fn trim(&self, keep: &[PathBuf]) {
        let stores = self.files(&[STORE_SUFFIX, KEPT_SUFFIX]).unwrap_or_default();
        // Version 0.1 wrote stores that anyone could read.
        #[cfg(unix)]
        for store in &stores {
            let _ = fs::set_permissions(&store.path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
        }
        let mut total: u64 = stores.iter().map(|store| store.bytes).sum();
        for store in stores.iter().rev() {
            if total > self.max_bytes && !keep.contains(&store.path) && fs::remove_file(&store.path).is_ok() {
                total -= store.bytes;
            }
        }
    }
}

fn stem_of(source: &Path) -> String {
    let source = fs::canonicalize(source).unwrap_or_else(|_| source.to_owned());
    let name: String = source.file_name().unwrap_or_default().to_string_lossy().chars().take(48).collect();
    format!("{name}-{:08x}", crc32fast::hash(source.as_os_str().as_encoded_bytes()))
}

#[test]
fn trimming_removes_the_oldest_stores_only() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("kept-0000000a.cache.weft", 9),
        ("old-0000000b.cache.weft", 8),
        ("new-0000000c.cache.weft", 0),
        ("my-own.cache.weft", 9),
    ];
    for (name, hours) in files {
        let file = fs::File::create(folder.path().join(name)).unwrap();
        file.set_len(100).unwrap();
        file.set_modified(SystemTime::now() - std::time::Duration::from_secs(hours * 3600)).unwrap();
    }
    Cache { folder: folder.path().to_owned(), max_bytes: 250 }.trim(&[folder.path().join(files[0].0)]);
    assert_eq!(files.map(|(name, _)| folder.path().join(name).exists()), [true, false, true, true]);
}
