//! The files of a new trace. They get their names only when all are whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use crate::format::{Source, SourceKind};
use crate::store::partial::partial_file_in;
use crate::{Error, Result};

pub type Writer<'a> = BufWriter<&'a mut dyn Write>;

const BUFFER_BYTES: usize = 1 << 18;

pub struct Output {
    trace: Source,
    written: Vec<(NamedTempFile, PathBuf)>,
}

impl Output {
    pub fn new(path: &Path) -> Self {
        Self { trace: Source { path: path.to_owned(), kind: SourceKind::Paraver }, written: Vec::new() }
    }

    /// Writes the `.pcf` or the `.row`.
    pub fn write_labels(&mut self, extension: &str, write: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<()> {
        let path = self.trace.companion(extension);
        let mut file = self.partial_file()?;
        buffered(&mut file, &path, |out| write(out).map_err(Error::io(&path)))?;
        self.written.push((file, path));
        Ok(())
    }

    /// Copies whichever of its `.pcf` and `.row` a trace has.
    pub fn copy_labels(&mut self, from: &Source) -> Result<()> {
        for extension in ["pcf", "row"] {
            let path = from.companion(extension);
            match File::open(&path) {
                Ok(mut file) => self.write_labels(extension, |out| io::copy(&mut file, out).map(drop))?,
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => return Err(Error::Io { path, cause }),
            }
        }
        Ok(())
    }

    /// Writes the `.prv`, compressed if its name ends in `.gz`, and puts every file in its place.
    pub fn write_trace(self, write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<()> {
        let path = &self.trace.path;
        let mut file = self.partial_file()?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let mut encoder = GzEncoder::new(&mut file, Compression::fast());
            buffered(&mut encoder, path, write)?;
            encoder.finish().map_err(Error::io(path))?;
        } else {
            buffered(&mut file, path, write)?;
        }
        for (file, path) in self.written.into_iter().chain([(file, path.clone())]) {
            file.persist(&path).map_err(|failure| Error::io(&path)(failure.error))?;
        }
        Ok(())
    }

    fn partial_file(&self) -> Result<NamedTempFile> {
        partial_file_in(folder_of(&self.trace.path)).map_err(Error::io(&self.trace.path))
    }
}

/// Runs `write` with a buffer in front of `file`, which errors call `path`.
pub fn buffered<T>(file: &mut dyn Write, path: &Path, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    let outcome = write(&mut out)?;
    out.flush().map_err(Error::io(path))?;
    Ok(outcome)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails if a trace written to `output` would take the place of one of `inputs`, by any spelling or link.
pub fn protect(inputs: &[PathBuf], output: &Path) -> Result<()> {
    if output.is_dir() {
        return Err(Error::bad_input(output, "this is a folder; name the .prv to write"));
    }
    let resolve = |path: &PathBuf| {
        let unwritten = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
        fs::canonicalize(path).ok().or_else(unwritten)
    };
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(resolve).collect();
    let outputs = Output::new(output).trace.files();
    match outputs.iter().find(|path| resolve(path).is_some_and(|path| inputs.contains(&path))) {
        Some(path) => Err(Error::bad_input(path, "this file belongs to the input; choose another name for the result")),
        None => Ok(()),
    }
}
