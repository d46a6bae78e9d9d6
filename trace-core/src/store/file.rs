//! A store's bytes. They are read, not mapped: a mapped file kills the process if it is cut short, or if another
//! machine removes it from a network file system.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::platform::files::File;
use crate::platform::files::read_at;
use crate::{Error, Result};

pub struct StoreFile {
    file: File,
    pub path: PathBuf,
    /// Its size when it was opened.
    pub bytes: u64,
}

impl StoreFile {
    pub fn new(file: &File, path: &Path) -> Result<Self> {
        let file = file.try_clone().map_err(Error::io(path))?;
        Ok(Self { bytes: file.metadata().map_err(Error::io(path))?.len(), file, path: path.to_owned() })
    }

    /// `None` if the file ends before those bytes do.
    pub fn read(&self, offset: u64, count: u64) -> Result<Option<Vec<u8>>> {
        if offset.saturating_add(count) > self.bytes {
            return Ok(None);
        }
        let mut bytes = vec![0; count as usize];
        Ok(self.fill(offset, &mut bytes)?.then_some(bytes))
    }

    /// Tells whether the file has enough to fill `buffer`.
    pub fn fill(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<bool> {
        while !buffer.is_empty() {
            match read_at(&self.file, buffer, offset) {
                Ok(0) => return Ok(false),
                Ok(bytes) => (offset, buffer) = (offset + bytes as u64, &mut buffer[bytes..]),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(Error::io(&self.path)(cause)),
            }
        }
        Ok(true)
    }

    /// The CRC-32 of a range of any size.
    pub fn checksum(&self, range: Range<u64>) -> Result<Option<u32>> {
        const PIECE_BYTES: u64 = 1 << 18;
        let mut hasher = crc32fast::Hasher::new();
        for start in range.clone().step_by(PIECE_BYTES as usize) {
            let Some(piece) = self.read(start, PIECE_BYTES.min(range.end - start))? else { return Ok(None) };
            hasher.update(&piece);
        }
        Ok(Some(hasher.finalize()))
    }

    #[cold]
    pub fn damaged(&self, why: &'static str) -> Error {
        Error::DamagedStore { path: self.path.clone(), why }
    }
}
