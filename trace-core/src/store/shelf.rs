//! Files beside a store, with what was worked out from it. Losing one costs only time, so a file that cannot be written
//! or read, or that fails a checksum, counts as absent.
//!
//! ```text
//! blocks | head, as MessagePack | the head's Block
//! ```

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::StoreFile;
use super::index::MAX_EXPANSION;
use super::{Draft, Store, cached};
use crate::platform::cache::Cache;
use crate::platform::files::{self, File};
use crate::platform::new_file::partial::Partial;
use crate::platform::peers::Peers;
use crate::{Error, Result};

/// It changes with any source file of the engine, so nothing that is kept outlives a fix.
const ENGINE_VERSION: &str = env!("WEFT_ENGINE_VERSION");

pub(crate) struct Shelf {
    cache: Cache,
    source: PathBuf,
    /// Tells the store and the engine from any other.
    owner: String,
    /// The source's store in the cache and, if this shelf is of a copy of that, the copy.
    in_use: Vec<PathBuf>,
    /// From how many records in the trace its answers are kept, and its signals.
    pub least_records: LeastRecords,
}

#[derive(Clone, Copy)]
pub(crate) struct LeastRecords {
    pub for_answers: u64,
    pub for_signals: u64,
}

impl LeastRecords {
    /// Below these, working it out again takes about a third of a second on two cores.
    const USUAL: Self = Self { for_answers: 5_000_000, for_signals: 100_000_000 };
}

/// Where some packed bytes are in a file.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Block {
    offset: u64,
    bytes: u32,
    checksum: u32,
}

/// A file's name is only a hash of its key, so the head has the key itself.
#[derive(Serialize, Deserialize)]
struct Label {
    owner: String,
    key: serde_bytes::ByteBuf,
}

impl Shelf {
    pub fn new(cache: Cache, source: &Path, store: &Store) -> Self {
        let owner = format!("{ENGINE_VERSION} {:x} {}", store.checksum, store.size_bytes());
        let in_use = vec![cache.path_for(source)];
        Self { cache, source: source.to_owned(), owner, in_use, least_records: LeastRecords::USUAL }
    }

    /// A changed copy of the store, which `write` makes unless it is kept under `key`, and the copy's own shelf.
    pub fn copy(
        &self,
        key: &str,
        peers: &Peers,
        write: impl FnOnce(Option<Draft>, String) -> Result<()>,
        open: impl Fn(&File, &Path) -> Result<Store>,
    ) -> Result<(Store, Self)> {
        let (path, Label { owner, .. }) =
            self.place(&key).ok_or_else(|| Error::Fault(format!("no place for {key}")))?;
        let keep = [self.in_use.clone(), vec![path.clone()]].concat();
        let write = |draft: Option<Draft>| write(draft, owner.clone());
        let store = cached(&self.cache, &path, &keep, &owner, peers, write, open)?;
        let own = Self::new(self.cache.clone(), &self.source, &store);
        Ok((store, Self { in_use: keep, least_records: self.least_records, ..own }))
    }

    /// Removes a damaged store if it is the cache's, and returns whether it was.
    pub fn discard_store(&self, path: &Path) -> bool {
        let is_cached = self.in_use.iter().any(|own| files::absolute(own) == files::absolute(path));
        is_cached.then(|| self.cache.forget(&self.source)).is_some()
    }

    fn place(&self, key: &impl Serialize) -> Option<(PathBuf, Label)> {
        let (key, mut hasher) = (rmp_serde::to_vec_named(key).ok()?, DefaultHasher::new());
        // The files of a copy must get other names.
        (&key, self.in_use.len()).hash(&mut hasher);
        Some((
            self.cache.path_beside(&self.source, hasher.finish()),
            Label { owner: self.owner.clone(), key: key.into() },
        ))
    }

    /// The head of what is kept under `key`, and the file that has its blocks.
    pub fn open<Head: DeserializeOwned>(&self, key: &impl Serialize) -> Option<(Head, Shelved)> {
        let (path, wanted) = self.place(key)?;
        let shelved = Shelved(StoreFile::new(&files::open(&path).ok()?, &path).ok()?);
        let last = shelved
            .0
            .read(shelved.0.bytes.checked_sub(size_of::<Block>() as u64)?, size_of::<Block>() as u64)
            .ok()??;
        let bytes = shelved.read(bytemuck::pod_read_unaligned(&last))?;
        let mut rest = &bytes[..];
        let label: Label = rmp_serde::from_read(&mut rest).ok()?;
        (label.owner == wanted.owner && label.key == wanted.key).then_some(())?;
        self.cache.mark_used(&path);
        Some((rmp_serde::from_slice(rest).ok()?, shelved))
    }

    /// Keeps the blocks that `write` adds, from any threads, and the head that it returns.
    pub fn keep<Head: Serialize>(
        &self,
        key: &impl Serialize,
        write: impl FnOnce(&Shelving) -> Option<Head>,
    ) -> Option<()> {
        let (path, label) = self.place(key)?;
        let new = Shelving { file: self.cache.create_partial(&path).ok()?, length: Mutex::new(0) };
        let head = [rmp_serde::to_vec_named(&label).ok()?, rmp_serde::to_vec_named(&write(&new)?).ok()?].concat();
        let block = new.add(&head)?;
        new.file.file().write_all(bytemuck::bytes_of(&block)).ok()?;
        new.file.finish().ok()?;
        self.cache.trim(&self.in_use);
        Some(())
    }
}

/// A file that is being written.
pub(crate) struct Shelving {
    file: Partial,
    length: Mutex<u64>,
}

impl Shelving {
    pub fn add(&self, bytes: &[u8]) -> Option<Block> {
        let packed = lz4_flex::compress_prepend_size(bytes);
        let (checksum, mut length) = (crc32fast::hash(&packed), self.length.lock());
        let block = Block { offset: *length, bytes: packed.len().try_into().ok()?, checksum };
        self.file.file().write_all(&packed).ok()?;
        *length += u64::from(block.bytes);
        Some(block)
    }
}

pub(crate) struct Shelved(StoreFile);

impl Shelved {
    pub fn read(&self, block: Block) -> Option<Vec<u8>> {
        let packed = self.0.read(block.offset, block.bytes.into()).ok()??;
        let (size, rest) = lz4_flex::block::uncompressed_size(&packed).ok()?;
        (crc32fast::hash(&packed) == block.checksum && size <= rest.len() * MAX_EXPANSION).then_some(())?;
        lz4_flex::decompress(rest, size).ok()
    }
}
