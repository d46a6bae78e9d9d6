//! Writes a store. Segments go to disk as soon as they are made, so memory does not grow with the trace.
//!
//! Several processes write one file. No process knows where its stretch of that starts until all have read their parts
//! of the source, so all but the first fill a scratch file, and copy it in then.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::Store;
use super::layout::{BlockEntry, Contents, Header, MAGIC, Trailer, VERSION};
use super::segment::{self, Segment};
use crate::model::Sink;
use crate::model::{Counts, EventType, Outline, units};
use crate::platform::files::{self, File, SendablePath, folder_of};
use crate::platform::new_file::partial::Partial;
use crate::platform::peers::Peers;
use crate::platform::scratch;
use crate::{Error, Result};

/// A network file system writes whole pages, so two machines must never share one.
const PAGE_BYTES: u64 = 64 << 10;

/// The empty file that becomes a store. Only the first process has one.
pub struct Draft<'a> {
    file: &'a File,
    /// What errors call it.
    pub path: &'a Path,
    /// What the other processes open.
    temporary_name: PathBuf,
}

impl<'a> Draft<'a> {
    /// For a process that is alone.
    pub fn new(file: &'a File, path: &'a Path) -> Self {
        Self { file, path, temporary_name: PathBuf::new() }
    }

    pub fn shared_with(peers: &Peers, partial: &'a mut Partial, path: &'a Path) -> Result<Self> {
        let name = (!peers.is_alone()).then(|| partial.temporary_name()).transpose().map_err(Error::io(path))?;
        Ok(Self { file: partial.file(), path, temporary_name: name.unwrap_or_default() })
    }
}

/// Writes the records that `read` delivers on each process. The outline is the first one's.
pub fn import(
    draft: Option<Draft>,
    peers: &Peers,
    fingerprint: String,
    read: impl FnOnce(Sink) -> Result<Outline>,
) -> Result<()> {
    let names = || draft.as_ref().map(|it| [it.path, &it.temporary_name].map(SendablePath::from)).unwrap_or_default();
    let [path, shared] = &peers.from(Peers::FIRST, names).map(PathBuf::from);
    let part;
    let writer = match &draft {
        Some(draft) => Writer::start(draft.file),
        None if !files::is_file(shared) => return Err(not_shared(path)),
        None => {
            part = scratch::file_in(folder_of(shared)).map_err(Error::io(path))?;
            Ok(Writer::new(&part))
        }
    };
    let writer = Mutex::new(writer.map_err(Error::io(path))?);
    let sink: Sink = &|batch| {
        let segment = segment::encode(batch);
        writer.lock().append(segment).map_err(Error::io(path))
    };
    let outline = read(sink)?;
    let mut writer = writer.into_inner();
    if !peers.is_alone() {
        writer.join_parts(peers, shared).map_err(Error::io(path))?;
    }
    if let Some(Draft { file, .. }) = draft {
        writer.finish(Contents { fingerprint, outline }).map_err(Error::io(path))?;
        (!peers.is_alone()).then(|| files::publish(file)).transpose().map_err(Error::io(path))?;
    }
    Ok(())
}

/// The store that the first process `has`, which the others `open` at `path`.
pub fn open_on_all(
    has: Option<Store>,
    path: &Path,
    peers: &Peers,
    open: impl FnOnce(&File, &Path) -> Result<Store>,
) -> Result<Store> {
    let checksum = peers.from(Peers::FIRST, || has.as_ref().map(|store| store.checksum));
    let store = match has {
        Some(store) => store,
        None if !files::is_file(path) => return Err(not_shared(path)),
        None => open(&files::open(path).map_err(Error::io(path))?, path)?,
    };
    match peers.all(Some(store.checksum) == checksum) {
        true => Ok(store),
        false => Err(not_shared(path)),
    }
}

fn not_shared(path: &Path) -> Error {
    let why = "not all processes see this file; the trace, its store and WEFT_CACHE_DIR must be on a file system that \
               all nodes share";
    Error::bad_input(path, why)
}

struct Writer<'a> {
    file: &'a File,
    offset: u64,
    directory: Vec<BlockEntry>,
    counts: Counts,
}

impl<'a> Writer<'a> {
    fn new(file: &'a File) -> Self {
        Self { file, offset: 0, directory: Vec::new(), counts: Counts::default() }
    }

    fn start(file: &'a File) -> io::Result<Self> {
        let mut writer = Self::new(file);
        writer.write(bytemuck::bytes_of(&Header { magic: MAGIC, version: VERSION }))?;
        Ok(writer)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.offset += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn append(&mut self, segment: Segment) -> io::Result<()> {
        let start = self.offset;
        self.directory
            .extend(segment.entries.iter().map(|entry| BlockEntry { offset: start + entry.offset, ..*entry }));
        self.counts = self.counts.plus(segment.counts);
        self.write(&segment.bytes)
    }

    /// Afterwards the first process's writer is as if it had written all blocks.
    fn join_parts(&mut self, peers: &Peers, shared: &Path) -> io::Result<()> {
        let sizes = peers.gather(vec![self.offset.next_multiple_of(PAGE_BYTES)]);
        let start: u64 = sizes[..peers.own()].iter().sum();
        if peers.is_first() {
            files::publish(self.file)?
        } else {
            files::copy_into(self.file, shared, start)?
        }
        self.directory.iter_mut().for_each(|entry| entry.offset += start);
        self.directory = peers.collect(std::mem::take(&mut self.directory));
        self.counts = peers.reduce_to_first(self.counts, Counts::plus).unwrap_or_default();
        self.offset = self.file.seek(SeekFrom::Start(sizes.iter().sum()))?;
        Ok(())
    }

    fn finish(mut self, mut contents: Contents) -> io::Result<()> {
        let mut directory = std::mem::take(&mut self.directory);
        directory.sort_unstable_by_key(BlockEntry::key);

        let outline = &mut contents.outline;
        // A reader counts only what it does not deliver as records.
        outline.counts = outline.counts.plus(self.counts);
        // As in Paraver, a record past the header's duration lengthens the trace.
        let last_record = directory.iter().map(|entry| entry.last).max();
        outline.duration = outline.duration.max(last_record.unwrap_or(0));
        if let Some((name, last)) = outline.declaring_file.take().zip(last_record)
            && outline.ends_early(last)
        {
            let [last, declared] = [last, outline.duration].map(units::exact_time);
            outline.warnings.push(format!(
                "{name}: the records end at {last}, but the header says {declared}; the file may have been cut short"
            ));
        }
        outline.event_types = directory.iter().filter_map(|entry| EventType::try_from(entry.series).ok()).collect();
        outline.event_types.dedup();

        let directory: &[u8] = bytemuck::cast_slice(&directory);
        let contents = lz4_flex::compress_prepend_size(&serde_json::to_vec(&contents)?);
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(directory);
        checksum.update(&contents);
        let trailer = Trailer {
            directory_offset: self.offset,
            contents_offset: self.offset + directory.len() as u64,
            checksum: checksum.finalize().into(),
        };
        self.write(directory)?;
        self.write(&contents)?;
        self.write(bytemuck::bytes_of(&trailer))
    }
}
