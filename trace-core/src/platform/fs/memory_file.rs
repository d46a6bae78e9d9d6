//! A file in a browser: bytes in memory, or a file of the user's, which the page reads piece by piece.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use super::memory::{self, Metadata};
use crate::platform::page;

/// One block that doubles would need three times a file's size while it grows.
const PIECE_BYTES: usize = 1 << 20;

const FULL: &str = "it does not fit in the browser's memory; the desktop program of Weft opens traces of any size";

/// Counts changes. It stands in for their times, which only have to be in order.
static CHANGES: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Debug, Default)]
pub(super) struct Contents(Arc<Mutex<Data>>);

#[derive(Debug, Default)]
struct Data {
    pieces: Vec<Vec<u8>>,
    /// The page's number for a file of the user's.
    of_user: Option<u32>,
    bytes: u64,
    change: u64,
}

impl Contents {
    pub fn touch(&self) {
        self.0.lock().change = CHANGES.fetch_add(1, Relaxed);
    }

    pub fn metadata(&self) -> Metadata {
        let data = self.0.lock();
        Metadata { bytes: Some(data.bytes), modified: SystemTime::UNIX_EPOCH + Duration::from_secs(data.change) }
    }
}

/// Its copies share the position, as a real file's do.
#[derive(Clone, Debug, Default)]
pub struct File {
    contents: Contents,
    position: Arc<AtomicU64>,
}

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self { contents: memory::contents(path.as_ref())?, ..Self::default() })
    }

    pub fn of_user(number: u32, bytes: u64) -> Self {
        let data = Data { of_user: Some(number), bytes, change: CHANGES.fetch_add(1, Relaxed), pieces: Vec::new() };
        Self { contents: Contents(Arc::new(Mutex::new(data))), ..Self::default() }
    }

    pub(super) fn contents(&self) -> Contents {
        self.contents.clone()
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        Ok(self.contents.metadata())
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    pub fn sync_data(&self) -> io::Result<()> {
        Ok(())
    }

    /// There is one thread, and no other program.
    pub fn try_lock(&self) -> Result<(), TryLockError> {
        Ok(())
    }
}

pub use std::fs::TryLockError;

pub(crate) fn unnamed_file(_: &Path) -> io::Result<File> {
    Ok(File::default())
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    let data = file.contents.0.lock();
    let wanted = data.bytes.saturating_sub(offset).min(buffer.len() as u64) as usize;
    match data.of_user {
        _ if wanted == 0 => Ok(0),
        Some(number) => page::get().read(number, offset, &mut buffer[..wanted]).map(|()| wanted),
        None => (&data.pieces[offset as usize / PIECE_BYTES][offset as usize % PIECE_BYTES..]).read(buffer),
    }
}

impl Read for &File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        read_at(self, buffer, self.position.load(Relaxed))
            .inspect(|&bytes| _ = self.position.fetch_add(bytes as u64, Relaxed))
    }
}

impl Write for &File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut data, position) = (self.contents.0.lock(), self.position.load(Relaxed));
        if data.of_user.is_some() || position > data.bytes {
            return Err(ErrorKind::Unsupported.into());
        }
        let (place, start) = (position as usize / PIECE_BYTES, position as usize % PIECE_BYTES);
        let count = bytes.len().min(PIECE_BYTES - start);
        (place == data.pieces.len()).then(|| data.pieces.push(Vec::new()));
        let piece = &mut data.pieces[place];
        let room = if place > 0 { PIECE_BYTES } else { (start + count).next_power_of_two() };
        let more = room.saturating_sub(piece.len());
        piece.try_reserve_exact(more).map_err(|_| io::Error::new(ErrorKind::OutOfMemory, FULL))?;
        piece.resize(piece.len().max(start + count), 0);
        piece[start..][..count].copy_from_slice(&bytes[..count]);
        (data.bytes, data.change) = (data.bytes.max(position + count as u64), CHANGES.fetch_add(1, Relaxed));
        self.position.store(position + count as u64, Relaxed);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for &File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.contents.0.lock().bytes.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.load(Relaxed).checked_add_signed(offset),
        };
        position.inspect(|&it| self.position.store(it, Relaxed)).ok_or(ErrorKind::InvalidInput.into())
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self).read(buffer)
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        (&*self).seek(to)
    }
}
