//! Writes a store. Segments go to disk as soon as they are made, so memory does not grow with the trace.

use std::io::{self, Write};
use std::path::Path;

use parking_lot::Mutex;

use super::layout::{BlockEntry, Contents, Header, MAGIC, Trailer, VERSION};
use super::segment::{self, Segment};
use crate::model::Sink;
use crate::model::{Counts, EventType, Outline, units};
use crate::platform::files::File;
use crate::{Error, Result};

/// Writes the records that `read` delivers into the empty `file`, which errors call `path`.
pub fn import(file: &File, path: &Path, fingerprint: String, read: impl FnOnce(Sink) -> Result<Outline>) -> Result<()> {
    let writer = Mutex::new(Writer::start(file).map_err(Error::io(path))?);
    let sink: Sink = &|batch| {
        let segment = segment::encode(batch);
        writer.lock().append(segment).map_err(Error::io(path))
    };
    let outline = read(sink)?;
    writer.into_inner().finish(Contents { fingerprint, outline }).map_err(Error::io(path))
}

struct Writer<'a> {
    file: &'a File,
    offset: u64,
    directory: Vec<BlockEntry>,
    counts: Counts,
}

impl<'a> Writer<'a> {
    fn start(file: &'a File) -> io::Result<Self> {
        let mut writer = Self { file, offset: 0, directory: Vec::new(), counts: Counts::default() };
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
