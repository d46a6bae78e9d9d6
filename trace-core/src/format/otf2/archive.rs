//! The anchor file, and where the other files of an archive lie.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::records::Fields;
use crate::{Error, Result};

/// Follows the two bytes that every file of an archive starts with.
const MAGIC: &[u8] = b"OTF2\0";

/// The library writes chunks of 16 MiB at most.
const MOST_CHUNK_BYTES: u64 = 64 << 20;

const PLAIN_FILES: u8 = 1;
const UNCOMPRESSED: u8 = 1;

pub struct Archive {
    /// Holds the files of the locations. The global definitions lie beside it.
    folder: PathBuf,
    pub event_chunk_bytes: u64,
    pub definition_chunk_bytes: u64,
}

impl Archive {
    pub fn open(anchor: &Path) -> Result<Self> {
        let refuse = |why: &str| Error::bad_input(anchor, why);
        let head = head(anchor).map_err(Error::io(anchor))?;
        let mut fields = after_magic(&head).ok_or_else(|| refuse("this is not the anchor file of an OTF2 archive"))?;
        let mut read = || {
            let [_anchor_format, _trace_format, _major, _minor, _patch] = fields.array()?;
            Some((fields.full()?, fields.full()?, fields.byte()?, fields.byte()?))
        };
        let (event_chunk_bytes, definition_chunk_bytes, substrate, compression) =
            read().ok_or_else(|| refuse("the anchor file is cut short"))?;
        if substrate != PLAIN_FILES {
            return Err(refuse("the archive is not in plain files; record it with SCOREP_TRACING_USE_SION=false"));
        }
        if compression != UNCOMPRESSED {
            return Err(refuse("the archive is compressed, which OTF2 has not done since version 1.2"));
        }
        if let Some(size) = [event_chunk_bytes, definition_chunk_bytes].into_iter().find(|&it| it > MOST_CHUNK_BYTES) {
            return Err(refuse(&format!("a chunk has {size} bytes, and the limit is {MOST_CHUNK_BYTES}")));
        }
        Ok(Self { folder: folder_of(anchor), event_chunk_bytes, definition_chunk_bytes })
    }

    pub fn global_definitions(&self) -> PathBuf {
        definitions_beside(&self.folder)
    }

    pub fn local_definitions(&self, location: u64) -> PathBuf {
        self.folder.join(format!("{location}.def"))
    }

    pub fn events(&self, location: u64) -> PathBuf {
        self.folder.join(format!("{location}.evt"))
    }

    /// One of the archive's files as a warning names it, such as `traces/0.evt`.
    pub fn name_of(&self, file: &Path) -> String {
        self.folder.parent().and_then(|parent| file.strip_prefix(parent).ok()).unwrap_or(file).display().to_string()
    }
}

pub fn is_anchor(path: &Path) -> bool {
    path.is_file() && head(path).is_ok_and(|head| after_magic(&head).is_some())
}

/// The anchor, the global definitions, and the files of the locations.
pub fn files(anchor: &Path) -> Vec<PathBuf> {
    let folder = folder_of(anchor);
    [anchor.to_owned(), definitions_beside(&folder)].into_iter().chain(entries(&folder)).collect()
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut head)?;
    Ok(head)
}

fn after_magic(head: &[u8]) -> Option<Fields<'_>> {
    let mut fields = Fields::after_byte_order(head)?;
    (fields.array::<5>()? == MAGIC).then_some(fields)
}

/// The folder has the anchor's name. If the anchor was renamed or linked to, it is the only archive beside it.
fn folder_of(anchor: &Path) -> PathBuf {
    let named = anchor.with_extension("");
    if definitions_beside(&named).is_file() {
        return named;
    }
    let anchor = fs::canonicalize(anchor).unwrap_or_else(|_| anchor.to_owned());
    let mut folders = anchor.parent().map(entries).unwrap_or_default();
    folders.retain(|folder| folder.is_dir() && definitions_beside(folder).is_file());
    <[PathBuf; 1]>::try_from(folders).map_or(named, |[only]| only)
}

fn definitions_beside(folder: &Path) -> PathBuf {
    let mut name = OsString::from(folder);
    name.push(".def");
    name.into()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}
