//! A store in the cache: found there, or written.

use std::path::{Path, PathBuf};

use super::{Draft, Store, open_on_all};
use crate::platform::cache::Cache;
use crate::platform::files::{self, File};
use crate::platform::peers::Peers;
use crate::{Error, Result};

/// Checking this much takes about 10 ms, and damage then costs only an import. A larger store's blocks are checked as
/// they are read.
const MOST_BYTES_CHECKED_AT_ONCE: u64 = 64 << 20;

/// The store at `path`, which `write` makes unless one with the first process's `fingerprint` is there. The files to
/// `keep` stay, whatever room it takes.
pub fn cached(
    cache: &Cache,
    path: &Path,
    keep: &[PathBuf],
    fingerprint: &str,
    peers: &Peers,
    write: impl FnOnce(Option<Draft>) -> Result<()>,
    open: impl Fn(&File, &Path) -> Result<Store>,
) -> Result<Store> {
    let is_sound = |store: &Store| store.size_bytes() > MOST_BYTES_CHECKED_AT_ONCE || store.verify().is_ok();
    let find = || open(&files::open(path).ok()?, path).ok().filter(|it| it.fingerprint == fingerprint && is_sound(it));
    let mut store = peers.is_first().then(find).flatten();
    if peers.any(store.is_some()) {
        cache.mark_used(path);
    } else if peers.is_first() {
        let mut partial = cache.create_partial(path).map_err(Error::io(path))?;
        write(Some(Draft::shared_with(peers, &mut partial, path)?))?;
        store = Some(open(partial.file(), path)?);
        // Windows may refuse to replace a store that another process has open. This one is open, and serves anyway.
        partial.finish().or_else(|cause| if peers.is_alone() { Ok(()) } else { Err(Error::io(path)(cause)) })?;
        cache.trim(keep);
    } else {
        write(None)?;
    }
    open_on_all(store, path, peers, open)
}
