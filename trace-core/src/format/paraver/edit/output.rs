//! The files of a new trace. They get their names only when all are whole.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::format::output::{Content, Inputs, Output};
use crate::format::paraver::{self, Files, MOST_LABELS_MIB};
use crate::platform::input::{InputPath, Packing, Unpacker};
use crate::platform::text;
use crate::platform::{files, scratch};
use crate::{Error, Result};

pub type Writer<'a> = BufWriter<&'a mut dyn Write>;

const BUFFER_BYTES: usize = 1 << 18;

pub struct NewTrace<'a> {
    path: &'a Path,
    inputs: &'a Inputs,
    records: Output,
    labels: Vec<Output>,
    /// The labels of the trace that this one replaces, where this one has none.
    outdated: Vec<PathBuf>,
}

impl<'a> NewTrace<'a> {
    pub fn create(path: &'a Path, inputs: &'a Inputs) -> Result<Self> {
        if Packing::strip_suffix(path) != path && !is_gzip_name(path) {
            return Err(Error::bad_input(path, "a trace can be written plain, or compressed as .prv.gz"));
        }
        let records = Output::create(path, Content::Records, inputs)?;
        Ok(Self { path, inputs, records, labels: Vec::new(), outdated: Vec::new() })
    }

    /// Gives the trace a `.pcf` or a `.row`, or none.
    pub fn set_labels(&mut self, extension: &str, bytes: Option<&[u8]>) -> Result<()> {
        let path = paraver::path_beside(self.path, extension);
        self.inputs.check(&path, Content::Labels)?;
        // `run.prv` and `run.prv.gz` share their labels.
        let is_other = |trace: &InputPath| files::canonical(trace.path()) != files::canonical(self.path);
        if let Some(other) = paraver::traces_named_by(&InputPath::on_disk(&path)).find(is_other) {
            let theirs = Files::of(&other);
            let theirs = if extension == "pcf" { theirs.pcf } else { theirs.row };
            if theirs.as_ref().map(read_labels).transpose()?.as_deref() == bytes {
                return Ok(());
            }
            let why = format!("this is where {} has its names; choose another name for the result", other.name());
            return Err(Error::bad_input(&path, why));
        }
        match bytes {
            Some(bytes) => {
                let mut output = Output::create(&path, Content::Labels, self.inputs)?;
                output.write_all(bytes).map_err(Error::io(&path))?;
                self.labels.push(output);
            }
            None => self.outdated.extend((files::is_file(self.path) && files::is_file(&path)).then_some(path)),
        }
        Ok(())
    }

    /// Copies whichever of its `.pcf` and `.row` a trace has.
    pub fn copy_labels(&mut self, from: &Files) -> Result<()> {
        for (extension, labels) in [("pcf", &from.pcf), ("row", &from.row)] {
            self.set_labels(extension, labels.as_ref().map(read_labels).transpose()?.as_deref())?;
        }
        Ok(())
    }

    /// Writes the `.prv`, compressed if its name ends in `.gz`, and puts every file in its place.
    pub fn finish(mut self, write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<()> {
        if is_gzip_name(self.path) {
            let mut encoder = GzEncoder::new(&mut self.records, Compression::fast());
            buffered(&mut encoder, self.path, write)?;
            encoder.finish().map_err(Error::io(self.path))?;
        } else {
            buffered(&mut self.records, self.path, write)?;
        }
        self.labels.push(self.records);
        Output::finish_all(self.labels)?;
        self.outdated.iter().try_for_each(|path| files::remove(path).map_err(Error::io(path)))
    }
}

fn is_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn read_labels(file: &InputPath) -> Result<Vec<u8>> {
    let bytes = file.open().and_then(Unpacker::new).and_then(|bytes| text::read_bytes(bytes, MOST_LABELS_MIB));
    bytes.map_err(Error::io(file.path()))
}

/// Runs `write` with a buffer in front of `file`, which errors call `path`.
pub fn buffered<T>(file: &mut dyn Write, path: &Path, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    let outcome = write(&mut out)?;
    out.flush().map_err(Error::io(path))?;
    Ok(outcome)
}

/// Records on their way to the trace at `path`, in a file without a name. It lies beside that trace, since the
/// system's temporary folder is often too small for one.
pub fn between(labels_of: &Files, path: &Path, write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<Files> {
    let mut file = scratch::file_in(files::folder_of(path)).map_err(Error::io(path))?;
    buffered(&mut file, path, write)?;
    let records = InputPath::of_open_file(file, labels_of.records.path()).map_err(Error::io(path))?;
    Ok(Files { records, ..labels_of.clone() })
}
