//! A zip or tar archive. Its members are unpacked end to end into one scratch file without a name, so no name in the
//! archive ever reaches the file system, and nothing is left however the process ends.

use std::collections::BTreeMap;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::packing::{Unpacker, check_expansion};
use super::{InputPath, is_macos_metadata};
use crate::platform::fs::File;
use crate::platform::progress::Counted;
use crate::{Error, Progress, Result};

/// An OTF2 archive has two files for each of up to four million locations.
const MOST_MEMBERS: usize = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BundleKind {
    Zip,
    Tar,
}

impl BundleKind {
    /// From a file's first bytes, after unpacking.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            _ => (head.get(257..262) == Some(b"ustar")).then_some(Self::Tar),
        }
    }
}

#[derive(Debug)]
pub struct Bundle {
    file: Arc<File>,
    members: BTreeMap<PathBuf, Range<u64>>,
}

impl Bundle {
    pub(super) fn of_one(file: File, path: &Path) -> io::Result<Self> {
        let members = BTreeMap::from([(path.to_owned(), 0..file.metadata()?.len())]);
        Ok(Self { file: Arc::new(file), members })
    }

    /// Unpacks the archive at `path` into the empty file `scratch`, which errors call `scratch_path`, and returns its
    /// files.
    pub fn unpack(
        path: &Path,
        kind: BundleKind,
        (scratch, scratch_path): (File, &Path),
        progress: &Progress,
    ) -> Result<Vec<InputPath>> {
        let archive = File::open(path).map_err(Error::io(path))?;
        let packed_bytes = archive.metadata().map_err(Error::io(path))?.len();
        progress.start(packed_bytes);
        let out = BufWriter::with_capacity(1 << 18, &scratch);
        let mut copier = Copier { path, packed_bytes, out, scratch_path, end: 0, members: BTreeMap::new(), progress };
        match kind {
            BundleKind::Zip => copier.copy_zip(Counted(archive, progress))?,
            BundleKind::Tar => copier.copy_tar(Counted(archive, progress))?,
        }
        copier.out.flush().map_err(Error::io(scratch_path))?;
        let members = std::mem::take(&mut copier.members);
        drop(copier);
        let bundle = Arc::new(Self { file: Arc::new(scratch), members });
        Ok(bundle.members.keys().map(|path| InputPath { path: path.clone(), bundle: Some(bundle.clone()) }).collect())
    }

    pub(super) fn file(&self) -> Arc<File> {
        Arc::clone(&self.file)
    }

    pub(super) fn member(&self, path: &Path) -> Option<Range<u64>> {
        self.members.get(path).cloned()
    }

    /// The files and folders in a folder.
    pub(super) fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let below = self.members.range(folder.to_owned()..).map_while(|(path, _)| path.strip_prefix(folder).ok());
        let mut entries: Vec<PathBuf> = below.filter_map(|rest| Some(folder.join(rest.iter().next()?))).collect();
        entries.dedup();
        entries
    }
}

struct Copier<'a> {
    path: &'a Path,
    packed_bytes: u64,
    out: BufWriter<&'a File>,
    scratch_path: &'a Path,
    /// How much has been written.
    end: u64,
    members: BTreeMap<PathBuf, Range<u64>>,
    progress: &'a Progress,
}

impl Copier<'_> {
    fn copy_zip(&mut self, archive: impl Read + Seek) -> Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(archive)).map_err(|cause| self.damaged(cause))?;
        for place in 0..archive.len() {
            let member = archive.by_index(place).map_err(|cause| self.damaged(cause))?;
            if member.is_file() {
                // Some programs on Windows write its own separator.
                let name = member.name().map_err(|cause| self.damaged(cause))?.replace('\\', "/");
                let size = member.size();
                self.copy(Path::new(&name), member, size)?;
            }
        }
        Ok(())
    }

    fn copy_tar(&mut self, archive: impl Read + Send) -> Result<()> {
        let mut archive = tar::Archive::new(Unpacker::new(archive).map_err(Error::io(self.path))?);
        for member in archive.entries().map_err(|cause| self.damaged(cause))? {
            let member = member.map_err(|cause| self.damaged(cause))?;
            let (kind, size) = (member.header().entry_type(), member.size());
            let name = member.path().map_err(|cause| self.damaged(cause))?.into_owned();
            if kind.is_file() || kind.is_gnu_sparse() {
                self.copy(&name, member, size)?;
            } else if kind.is_hard_link()
                && let Ok(Some(target)) = member.link_name()
                && let Some(range) = self.members.get(&self.path_of(&target)).cloned()
            {
                self.add(&name, range)?;
            }
        }
        // The compressor's checksum comes after the last member.
        io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(|cause| self.damaged(cause))
    }

    fn copy(&mut self, name: &Path, mut member: impl Read, size: u64) -> Result<()> {
        let (start, mut buffer) = (self.end, [0; 1 << 15]);
        check_expansion(start.saturating_add(size), self.packed_bytes).map_err(Error::io(self.path))?;
        loop {
            self.progress.check()?;
            let bytes = member.read(&mut buffer).map_err(Error::io(&self.path_of(name)))?;
            self.end += bytes as u64;
            if self.end - start > size || (bytes == 0 && self.end - start < size) {
                return Err(self.damaged(format!("{} is cut off or has the wrong size", name.display())));
            } else if bytes == 0 {
                return self.add(name, start..self.end);
            }
            self.out.write_all(&buffer[..bytes]).map_err(Error::io(self.scratch_path))?;
        }
    }

    fn add(&mut self, name: &Path, range: Range<u64>) -> Result<()> {
        if self.members.len() == MOST_MEMBERS {
            return Err(Error::bad_input(self.path, format!("it holds more files than the limit of {MOST_MEMBERS}")));
        }
        if !is_macos_metadata(name) {
            self.members.insert(self.path_of(name), range);
        }
        Ok(())
    }

    fn path_of(&self, name: &Path) -> PathBuf {
        self.path.join(name.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::bad_input(self.path, format!("the archive cannot be unpacked: {cause}"))
    }
}
