//! From the path that a user gives to the files that make up the trace.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::otf2;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Paraver,
    Otf2,
    Store,
}

/// A trace on disk.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub kind: SourceKind,
}

impl Source {
    /// Accepts a trace, a folder that holds exactly one, or the `.pcf` or `.row` beside one.
    pub fn locate(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(Error::io(path))?;
        if metadata.is_dir() {
            return Self::in_folder(path);
        }
        if !metadata.is_file() {
            return Err(Error::bad_input(path, "this is a pipe or a device; save the trace to a file first"));
        }
        if has_suffix(path, ".otf2") || otf2::is_anchor(path) {
            return Ok(Self { path: path.to_owned(), kind: SourceKind::Otf2 });
        }
        if has_suffix(path, ".mpits") || has_suffix(path, ".mpit") {
            return Err(unmerged(path));
        }
        if has_suffix(path, ".pcf") || has_suffix(path, ".row") {
            let trace =
                ["prv", "prv.gz"].iter().map(|suffix| path.with_extension(suffix)).find(|trace| trace.is_file());
            let why = "this file only names things in a trace, and there is no .prv of the same name beside it";
            return Self::locate(&trace.ok_or_else(|| Error::bad_input(path, why))?);
        }
        let kind = if has_suffix(path, ".weft") { SourceKind::Store } else { SourceKind::Paraver };
        Ok(Self { path: path.to_owned(), kind })
    }

    fn in_folder(folder: &Path) -> Result<Self> {
        let entries = fs::read_dir(folder).map_err(Error::io(folder))?;
        let mut files: Vec<PathBuf> =
            entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        files.sort();
        // A store or a list of .mpit files beside a trace is that trace again.
        let tests: [fn(&Path) -> bool; 4] = [
            |file| [".prv", ".prv.gz", ".otf2"].iter().any(|suffix| has_suffix(file, suffix)),
            otf2::is_anchor,
            |file| has_suffix(file, ".weft"),
            |file| has_suffix(file, ".mpits"),
        ];
        for is_trace in tests {
            let found: Vec<&PathBuf> = files.iter().filter(|file| is_trace(file)).collect();
            match found[..] {
                [] => {}
                [only] => return Self::locate(only),
                [first, ..] => {
                    let why = format!("the folder holds {} traces; name one, such as {}", found.len(), first.display());
                    return Err(Error::bad_input(folder, why));
                }
            }
        }
        Err(Error::bad_input(folder, "the folder holds no trace (.prv, .prv.gz, .otf2 or .weft)"))
    }

    /// The file beside a Paraver trace with the same name and another extension, such as `pcf`.
    pub fn companion(&self, extension: &str) -> PathBuf {
        let unzipped = if has_suffix(&self.path, ".gz") { self.path.with_extension("") } else { self.path.clone() };
        unzipped.with_extension(extension)
    }

    /// Every file that the trace is read from, whether it exists or not.
    pub fn files(&self) -> Vec<PathBuf> {
        match self.kind {
            SourceKind::Paraver => vec![self.path.clone(), self.companion("pcf"), self.companion("row")],
            SourceKind::Otf2 => otf2::files(&self.path),
            SourceKind::Store => vec![self.path.clone()],
        }
    }

    /// A text that changes whenever one of the files does: a hash, a space and the path.
    pub fn fingerprint(&self) -> String {
        let describe = |file: &PathBuf| {
            let metadata = fs::metadata(file).ok()?;
            Some((fs::canonicalize(file).ok(), metadata.len(), metadata.modified().ok(), unsettable_time(&metadata)))
        };
        // An archive can have a hundred thousand files.
        let mut hasher = DefaultHasher::new();
        self.files().iter().for_each(|file| describe(file).hash(&mut hasher));
        let path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        format!("{:016x} {}", hasher.finish(), path.display())
    }

    pub fn path_in_fingerprint(fingerprint: &str) -> Option<PathBuf> {
        fingerprint.split_once(' ').map(|(_, path)| path.into())
    }

    /// Fails unless the files are as they were when the fingerprint was taken.
    pub fn check_unchanged(&self, fingerprint: &str) -> Result<()> {
        if self.fingerprint() == fingerprint {
            return Ok(());
        }
        Err(Error::bad_input(&self.path, "it changed while it was read; try again once nothing writes to it"))
    }
}

/// `cp -p` and `rsync` can put other bytes in a file and leave its size and time of modification as they were.
#[cfg(unix)]
fn unsettable_time(metadata: &fs::Metadata) -> impl Hash + use<> {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn unsettable_time(metadata: &fs::Metadata) -> impl Hash + use<> {
    metadata.created().ok()
}

fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().ends_with(suffix))
}

fn unmerged(path: &Path) -> Error {
    let list = if has_suffix(path, ".mpits") { path } else { Path::new("TRACE.mpits") };
    let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
    let command = format!("mpi2prv -f {} -o {}", quoted(list), quoted(&list.with_extension("prv")));
    Error::bad_input(path, format!("this is Extrae's raw output, not yet a trace. Merge it first:\n    {command}"))
}
