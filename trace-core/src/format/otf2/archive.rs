//! The anchor file, and where the other files of an archive lie.

use std::io::Read;

use super::records::Fields;
use crate::platform::files;
use crate::platform::input::InputPath;
use crate::{Error, Result};

/// Follows the two bytes that every file of an archive starts with.
const MAGIC: &[u8] = b"OTF2\0";

/// The library writes chunks of 16 MiB at most.
const MOST_CHUNK_BYTES: u64 = 64 << 20;

const PLAIN_FILES: u8 = 1;
const UNCOMPRESSED: u8 = 1;

pub struct Archive {
    /// Holds the files of the locations. The global definitions lie beside it.
    folder: InputPath,
    pub event_chunk_bytes: u64,
    pub definition_chunk_bytes: u64,
}

impl Archive {
    pub fn open(anchor: &InputPath) -> Result<Self> {
        let refuse = |why: &str| Error::bad_input(anchor.path(), why);
        let mut head = Vec::new();
        anchor.open().and_then(|file| file.take(64).read_to_end(&mut head)).map_err(Error::io(anchor.path()))?;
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

    pub fn global_definitions(&self) -> InputPath {
        definitions_beside(&self.folder)
    }

    pub fn local_definitions(&self, location: u64) -> InputPath {
        self.folder.other(self.folder.path().join(format!("{location}.def")))
    }

    pub fn events(&self, location: u64) -> InputPath {
        self.folder.other(self.folder.path().join(format!("{location}.evt")))
    }

    /// One of the archive's files as a warning names it, such as `traces/0.evt`.
    pub fn name_of(&self, file: &InputPath) -> String {
        file.path().strip_prefix(self.folder.folder().path()).unwrap_or(file.path()).display().to_string()
    }
}

/// From a file's first bytes.
pub fn is_anchor(head: &[u8]) -> bool {
    after_magic(head).is_some()
}

/// Whether these are the first bytes of any file of an archive.
pub fn is_record_file(head: &[u8]) -> bool {
    Fields::after_byte_order(head).is_some()
}

/// The global definitions, and the files of the locations.
pub fn files_beside(anchor: &InputPath) -> Vec<InputPath> {
    let folder = folder_of(anchor);
    [definitions_beside(&folder)].into_iter().chain(folder.entries().unwrap_or_default()).collect()
}

/// The anchor of the archive that a file of definitions or of events is in.
pub fn anchor_of(file: &InputPath) -> Result<InputPath> {
    let is_of_location = file.path().file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok()).is_some();
    let folder = match file.folder() {
        _ if !is_of_location => file.other(file.path().with_extension("")),
        folder if folder.path().file_name().is_some() => folder,
        folder => file.other(files::canonical(&folder.path().join(".")).unwrap_or_default()),
    };
    let anchor = folder.other(folder.path().with_added_extension("otf2"));
    if anchor.is_file() {
        return Ok(anchor);
    }
    let why = format!(
        "this holds an OTF2 archive's events, but its anchor file {} is missing. A tracer writes that last, so the \
         run may have crashed or met its time limit; otherwise, copy that file and {} too",
        anchor.name(),
        definitions_beside(&folder).name()
    );
    Err(Error::bad_input(folder.path(), why))
}

fn after_magic(head: &[u8]) -> Option<Fields<'_>> {
    let mut fields = Fields::after_byte_order(head)?;
    (fields.array::<5>()? == MAGIC).then_some(fields)
}

/// The folder has the anchor's name. If the anchor was renamed, it is the only archive beside it.
fn folder_of(anchor: &InputPath) -> InputPath {
    let named = |anchor: &InputPath| anchor.other(anchor.path().with_extension(""));
    let has_definitions = |folder: &InputPath| !folder.is_file() && definitions_beside(folder).is_file();
    anchor.through_links().map(|anchor| named(&anchor)).find(has_definitions).unwrap_or_else(|| {
        let beside = anchor.through_links().last().and_then(|anchor| anchor.folder().entries().ok());
        let folders: Vec<InputPath> = beside.into_iter().flatten().filter(has_definitions).collect();
        <[InputPath; 1]>::try_from(folders).map_or(named(anchor), |[only]| only)
    })
}

fn definitions_beside(folder: &InputPath) -> InputPath {
    folder.other(folder.path().with_added_extension("def"))
}
