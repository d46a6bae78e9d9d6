//! The files that a trace is read from: on disk or inside an archive, and plain or packed.

mod bundle;
mod packing;

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::bundle::{Bundle, BundleKind};
pub(crate) use self::packing::{Packing, Unpacker};
use super::fs::{self, File, read_at};
use crate::platform::text::{self, Text};

/// A path, with the archive that it leads into, if any. A member's path is the archive's and then its own.
#[derive(Clone, Debug)]
pub(crate) struct InputPath {
    path: PathBuf,
    bundle: Option<Arc<Bundle>>,
}

impl InputPath {
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), bundle: None }
    }

    /// A file without a name of its own, which errors call `path`.
    pub fn of_open_file(file: File, path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.to_owned(), bundle: Some(Arc::new(Bundle::of_one(file, path)?)) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Another path on the same disk, or in the same archive.
    pub fn other(&self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), bundle: self.bundle.clone() }
    }

    pub fn folder(&self) -> Self {
        self.other(self.path.parent().unwrap_or(Path::new("")))
    }

    /// `None` if this is no file.
    pub fn size(&self) -> Option<u64> {
        match &self.bundle {
            Some(bundle) => bundle.member(&self.path).map(|range| range.end - range.start),
            None => fs::metadata(&self.path).ok().filter(|file| file.is_file()).map(|file| file.len()),
        }
    }

    pub fn is_file(&self) -> bool {
        self.size().is_some()
    }

    #[cfg(feature = "sqlite")]
    pub fn is_on_disk(&self) -> bool {
        self.bundle.is_none()
    }

    pub fn exists(&self) -> bool {
        if self.bundle.is_some() { self.is_file() } else { fs::exists(&self.path) }
    }

    /// What a folder holds, in order, without the `._NAME` that macOS leaves beside each file on other systems.
    pub fn entries(&self) -> io::Result<Vec<Self>> {
        let mut paths: Vec<PathBuf> = match &self.bundle {
            Some(bundle) => bundle.entries(&self.path),
            None => {
                let folder = if self.path.as_os_str().is_empty() { Path::new(".") } else { &self.path };
                fs::read_dir(folder)?.flatten().map(|entry| self.path.join(entry.file_name())).collect()
            }
        };
        paths.retain(|path| !is_macos_metadata(path));
        paths.sort();
        Ok(paths.into_iter().map(|path| self.other(path)).collect())
    }

    /// This path, and then each that it leads to as a symbolic link.
    pub fn through_links(&self) -> impl Iterator<Item = Self> + use<> {
        /// Linux follows no more.
        const MOST_LINKS: usize = 40;
        let target = |link: &Self| {
            let target = link.bundle.is_none().then(|| fs::read_link(&link.path).ok())??;
            Some(link.other(link.folder().path.join(target)))
        };
        std::iter::successors(Some(self.clone()), target).take(MOST_LINKS)
    }

    /// The bytes as they are stored.
    pub fn open(&self) -> io::Result<Input> {
        let (file, range) = match &self.bundle {
            Some(bundle) => (bundle.file(), bundle.member(&self.path).ok_or(ErrorKind::NotFound)?),
            None => {
                let file = File::open(&self.path)?;
                let size = file.metadata()?.len();
                (Arc::new(file), 0..size)
            }
        };
        Ok(Input { file, position: range.start, range })
    }

    /// The first bytes, unpacked if the file is packed. They are fewer if it is short or cannot be read.
    pub fn head(&self) -> Vec<u8> {
        /// A tar file's mark lies past its 257th byte.
        const HEAD_BYTES: u64 = 512;
        let mut head = Vec::new();
        // Opening a pipe would wait for a writer.
        if self.is_file() {
            let _ = self.open().and_then(Unpacker::new).and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head));
        }
        head
    }

    /// A small text file, plain or packed.
    pub fn read_text(&self, most_mib: u64) -> io::Result<Text> {
        text::check_size(self.size().unwrap_or(0), most_mib)?;
        // On disk it may be a pipe, which has no positions.
        let file: Box<dyn Read + Send> =
            if self.bundle.is_some() { Box::new(self.open()?) } else { Box::new(File::open(&self.path)?) };
        text::read_from(Unpacker::new(file)?, most_mib)
    }
}

fn is_macos_metadata(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

/// Whether a file's name has one of these endings, in any case, and with or without one such as `.gz` after it.
pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = Packing::strip_suffix(path).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// An open file, or a member of an archive. It has a position of its own, so that threads can share the file.
pub(crate) struct Input {
    file: Arc<File>,
    range: Range<u64>,
    position: u64,
}

impl Input {
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.range.end.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        read_at(&self.file, &mut buffer[..wanted], self.position).inspect(|&bytes| self.position += bytes as u64)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => self.range.start.checked_add(offset),
            SeekFrom::End(offset) => self.range.end.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.filter(|&position| position >= self.range.start).ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position - self.range.start)
    }
}
