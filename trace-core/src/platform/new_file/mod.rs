//! A file that gets its name only when it is whole.

mod access;
#[cfg_attr(target_arch = "wasm32", path = "partial_in_memory.rs")]
pub(crate) mod partial;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub use self::access::Access;
pub(super) use self::access::create_private_folder;
use self::partial::Partial;
use super::files::folder_of;
use super::fs::File;
use crate::platform::input::InputPath;
use crate::{Error, Result};

const BUFFER_BYTES: usize = 1 << 18;

/// A file that is being written. Unless it is [finished](Self::finish), what had its name stays as it was.
pub struct Output {
    path: PathBuf,
    writer: BufWriter<File>,
    /// `None` for a device or a pipe, which is written as it is.
    partial: Option<Partial>,
}

impl Output {
    /// The caller has checked that the file may be replaced.
    pub(crate) fn create_unchecked(path: &Path, access: Access) -> Result<Self> {
        Self::open(path, access).map_err(Error::io(path))
    }

    /// Writes one of Weft's own files, which only its owner can read. Its folder is made if need be.
    pub fn write_private(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        let output = create_private_folder(folder_of(path)).and_then(|()| Self::open(path, Access::OWNER));
        output.map_err(Error::io(path))?.finish_with(bytes.as_ref())
    }

    #[cfg(target_arch = "wasm32")]
    fn open(path: &Path, access: Access) -> io::Result<Self> {
        let partial = Partial::create(path, access)?;
        let writer = BufWriter::with_capacity(BUFFER_BYTES, partial.file().try_clone()?);
        Ok(Self { path: path.to_owned(), writer, partial: Some(partial) })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn open(path: &Path, access: Access) -> io::Result<Self> {
        let existing = match super::fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            existing => Some(existing?),
        };
        let (file, partial) = if existing.as_ref().is_some_and(|it| !it.is_file()) || names_a_descriptor(path) {
            (File::options().append(true).open(path)?, None)
        } else {
            if existing.as_ref().is_some_and(|it| it.permissions().readonly()) {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            let partial = Partial::create(&through_links(path), access)?;
            access.apply(partial.file(), existing.as_ref())?;
            (partial.file().try_clone()?, Some(partial))
        };
        Ok(Self { path: path.to_owned(), writer: BufWriter::with_capacity(BUFFER_BYTES, file), partial })
    }

    /// For writers that buffer for themselves.
    pub(crate) fn file(&self) -> &File {
        self.writer.get_ref()
    }

    /// For writers that are several processes. A device or a pipe has none.
    pub(crate) fn partial(&mut self) -> Option<&mut Partial> {
        self.partial.as_mut()
    }

    pub fn finish(self) -> Result<()> {
        Self::finish_all(vec![self])
    }

    pub(crate) fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(Error::io(&self.path))?;
        self.finish()
    }

    /// For files that belong together: none gets its name unless all are whole.
    pub fn finish_all(mut outputs: Vec<Self>) -> Result<()> {
        for output in &mut outputs {
            // A network file system tells of a full quota only when it is made to write.
            let sync = || output.partial.as_ref().map_or(Ok(()), |partial| partial.file().sync_data());
            output.writer.flush().and_then(|()| sync()).map_err(Error::io(&output.path))?;
        }
        let name = |it: Self| it.partial.map_or(Ok(()), Partial::finish).map_err(Error::io(&it.path));
        outputs.into_iter().try_for_each(name)
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// `/dev/stdout` may lead to a plain file that the shell has open, which a new file would not replace for it.
#[cfg(not(target_arch = "wasm32"))]
fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
}

/// A symbolic link stays, and the file that it leads to is written.
pub fn through_links(path: &Path) -> PathBuf {
    InputPath::on_disk(path).through_links().last().map_or_else(|| path.to_owned(), |it| it.path().to_owned())
}
