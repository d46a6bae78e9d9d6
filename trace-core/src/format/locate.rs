//! From the path that a user gives to the files that make up the trace.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{otf2, paraver};
use crate::input::{Bundle, BundleKind, InputPath, Packing, unpacked_name};
use crate::{Error, Progress, Result};

/// A hash of the readers' source, from `build.rs`.
const READER_VERSION: &str = env!("WEFT_READER_VERSION");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Paraver,
    Otf2,
    Store,
    /// A zip or tar archive. What it holds is known only once it is [unpacked](Source::unpacked).
    Bundle(BundleKind),
}

/// A trace's main file.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: InputPath,
    pub kind: SourceKind,
}

impl Source {
    /// Accepts a trace, any other of its files, or a folder or an archive that holds exactly one.
    pub fn locate(path: &Path) -> Result<Self> {
        let (metadata, place) = (fs::metadata(path).map_err(Error::io(path))?, InputPath::on_disk(path));
        if metadata.is_dir() {
            let mut files = place.entries().map_err(Error::io(path))?;
            files.retain(InputPath::is_file);
            return Self::among(&files, path, "folder").unwrap_or_else(|| Self::without_main_file(&place));
        }
        if !metadata.is_file() {
            return Err(Error::bad_input(path, "this is a pipe or a device; save the trace to a file first"));
        }
        Self::of_file(&place)
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    fn of_file(file: &InputPath) -> Result<Self> {
        let (path, name, head) = (file.path(), unpacked_name(file.path()), file.head());
        let kind = if name.ends_with(".otf2") || otf2::is_anchor(&head) {
            SourceKind::Otf2
        } else if name.ends_with(".weft") {
            SourceKind::Store
        } else if name.ends_with(".mpits") || name.ends_with(".mpit") {
            return Err(unmerged(path));
        } else if name.ends_with(".pcf") || name.ends_with(".row") {
            let why = "this file only names things in a trace, and there is no .prv of the same name beside it";
            return Self::of_file(&paraver::traces_named_by(file).next().ok_or_else(|| Error::bad_input(path, why))?);
        } else if otf2::is_record_file(&head) {
            return Self::of_file(&otf2::anchor_of(file)?);
        } else {
            BundleKind::of(&head).map_or(SourceKind::Paraver, SourceKind::Bundle)
        };
        if matches!(kind, SourceKind::Otf2 | SourceKind::Store) && Packing::strip_suffix(path) != path {
            return Err(Error::bad_input(path, "only Paraver's files can be compressed one by one; unpack it first"));
        }
        Ok(Self { file: file.clone(), kind })
    }

    /// The only trace among the files of a folder or an archive, or `None` if they have no trace's main file.
    fn among(files: &[InputPath], holder: &Path, noun: &str) -> Option<Result<Self>> {
        let ends_in = |file: &InputPath, endings: &[&str]| {
            endings.iter().any(|ending| unpacked_name(file.path()).ends_with(ending))
        };
        // A store, a list of .mpit files or an archive beside a trace is that trace again.
        let tests: [&dyn Fn(&InputPath) -> bool; 5] = [
            &|file| ends_in(file, &[".prv", ".otf2"]),
            &|file| otf2::is_anchor(&file.head()),
            &|file| ends_in(file, &[".weft"]),
            &|file| ends_in(file, &[".mpits"]),
            &|file| ends_in(file, &[".zip", ".tar", ".tgz"]),
        ];
        tests.into_iter().find_map(
            |is_trace| match files.iter().filter(|file| is_trace(file)).collect::<Vec<_>>()[..] {
                [] => None,
                [only] => Some(Self::of_file(only)),
                ref all @ [first, ..] => {
                    let advice = if noun == "folder" { "name one" } else { "unpack it and name one" };
                    let why =
                        format!("the {noun} holds {} traces; {advice}, such as {}", all.len(), first.path().display());
                    Some(Err(Error::bad_input(holder, why)))
                }
            },
        )
    }

    /// A folder that may be, or hold, the part of an OTF2 archive that has the events.
    fn without_main_file(folder: &InputPath) -> Result<Self> {
        let entries = folder.entries().unwrap_or_default();
        let inner = entries.iter().filter(|entry| !entry.is_file()).flat_map(|it| it.entries().unwrap_or_default());
        let mut files = entries.iter().cloned().chain(inner);
        let Some(events) = files.find(|file| file.name().ends_with(".evt")) else {
            return Err(no_trace(&entries, folder.path(), "folder"));
        };
        match otf2::anchor_of(&events) {
            // A trace in a folder further down is not what was asked for.
            Ok(_) if events.folder().path() != folder.path() => Err(no_trace(&entries, folder.path(), "folder")),
            anchor => Self::of_file(&anchor?),
        }
    }

    /// The trace inside an archive, which goes into the file that `scratch` makes. Any other trace is returned as it is.
    pub fn unpacked<'a>(
        &self,
        scratch: impl FnOnce() -> Result<(File, &'a Path)>,
        progress: &Progress,
    ) -> Result<Self> {
        let SourceKind::Bundle(kind) = self.kind else { return Ok(self.clone()) };
        let files = Bundle::unpack(self.path(), kind, scratch()?, progress)?;
        let source = Self::among(&files, self.path(), "archive").unwrap_or_else(|| {
            match files.iter().find(|file| file.name().ends_with(".evt")) {
                Some(events) => Self::of_file(&otf2::anchor_of(events)?),
                None => Err(no_trace(&files, self.path(), "archive")),
            }
        })?;
        if matches!(source.kind, SourceKind::Store | SourceKind::Bundle(_)) {
            return Err(Error::bad_input(source.path(), "this cannot be read inside an archive; unpack it first"));
        }
        Ok(source)
    }

    /// Every file that the trace is read from.
    pub fn files(&self) -> Vec<PathBuf> {
        let others = match self.kind {
            SourceKind::Paraver => paraver::Files::of(&self.file).labels().cloned().collect(),
            SourceKind::Otf2 => otf2::files_beside(&self.file),
            SourceKind::Store | SourceKind::Bundle(_) => Vec::new(),
        };
        [&self.file].into_iter().chain(&others).map(|file| file.path().to_owned()).collect()
    }

    /// A text that changes whenever one of the files does, or the code that reads them: a hash, a space and the path.
    pub fn fingerprint(&self) -> String {
        self.fingerprint_for(READER_VERSION)
    }

    pub(crate) fn fingerprint_for(&self, reader_version: &str) -> String {
        let describe = |file: &PathBuf| {
            let metadata = fs::metadata(file).ok()?;
            Some((fs::canonicalize(file).ok(), metadata.len(), metadata.modified().ok(), unsettable_time(&metadata)))
        };
        // An archive can have a hundred thousand files.
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), reader_version).hash(&mut hasher);
        self.files().iter().for_each(|file| describe(file).hash(&mut hasher));
        let path = fs::canonicalize(self.path()).unwrap_or_else(|_| self.path().to_owned());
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
        Err(Error::bad_input(self.path(), "it changed while it was read; try again once nothing writes to it"))
    }
}

/// Whether a name is that of a trace's main file, or of an archive, which may hold one.
pub fn is_trace_name(path: &Path) -> bool {
    [".prv", ".otf2", ".weft", ".zip", ".tar", ".tgz"].iter().any(|ending| unpacked_name(path).ends_with(ending))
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

fn no_trace(files: &[InputPath], holder: &Path, noun: &str) -> Error {
    let why = match files.iter().find(|file| unpacked_name(file.path()).ends_with(".cubex")) {
        Some(profile) => format!(
            "the {noun} holds the Cube profile {} and no trace; the window, `profile`, `model` and `filter` take a \
             .cubex, and Score-P records a trace with SCOREP_ENABLE_TRACING=true",
            profile.name()
        ),
        None => format!("the {noun} holds no trace (.prv, .otf2 or .weft)"),
    };
    Error::bad_input(holder, why)
}

fn unmerged(path: &Path) -> Error {
    let list = if unpacked_name(path).ends_with(".mpits") { path } else { Path::new("TRACE.mpits") };
    let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
    let command = format!("mpi2prv -f {} -o {}", quoted(list), quoted(&list.with_extension("prv")));
    Error::bad_input(path, format!("this is Extrae's raw output, not yet a trace. Merge it first:\n    {command}"))
}
