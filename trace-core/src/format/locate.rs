//! From the path that a user gives to the files that make up the trace.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{FORMATS, Format, files_of_run};
use crate::platform::files::{self, File, Kind};
use crate::platform::input::{Bundle, BundleKind, InputPath, Packing, has_ending};
use crate::{Error, Progress, Result};

const STORE_ENDING: &str = ".weft";
const BUNDLE_ENDINGS: [&str; 3] = [".zip", ".tar", ".tgz"];

/// A hash of the readers' source, from `build.rs`.
const READER_VERSION: &str = env!("WEFT_READER_VERSION");

#[derive(Clone, Copy, Debug)]
pub enum SourceKind {
    Imported(&'static dyn Format),
    Store,
    /// A zip or tar archive. What it holds is known only once it is [unpacked](Source::unpacked).
    Bundle(BundleKind),
}

/// A trace's main file, or the folder of its ranks' files.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: InputPath,
    pub kind: SourceKind,
}

impl Source {
    /// Accepts a trace, any other of its files, or a folder or an archive that holds exactly one.
    pub fn locate(path: &Path) -> Result<Self> {
        let place = InputPath::on_disk(path);
        match files::kind(path).map_err(Error::io(path))? {
            Kind::File => Self::of_file(&place),
            Kind::Folder => {
                let mut files = place.entries().map_err(Error::io(path))?;
                files.retain(InputPath::is_file);
                Self::among(&files, path, "folder").unwrap_or_else(|| Self::without_main_file(&place))
            }
            Kind::Other => Err(Error::bad_input(path, "this is a pipe or a device; save the trace to a file first")),
        }
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    fn of_file(file: &InputPath) -> Result<Self> {
        let (path, head) = (file.path(), file.head());
        let by_ending = || FORMATS.iter().find(|format| has_ending(path, &[format.ending()]));
        let kind = if let Some(format) = FORMATS.iter().find(|format| format.recognises(&head)) {
            SourceKind::Imported(*format)
        } else if has_ending(path, &[STORE_ENDING]) {
            if Packing::strip_suffix(path) != path {
                return Err(Error::bad_input(path, "a store cannot be read while it is compressed; unpack it first"));
            }
            SourceKind::Store
        } else if let Some(kind) = BundleKind::of(&head) {
            SourceKind::Bundle(kind)
        } else if let Some(format) = by_ending() {
            SourceKind::Imported(*format)
        } else if let Some(main) = FORMATS.iter().find_map(|format| format.main_file_of(file, &head)) {
            return Self::of_file(&main?);
        } else {
            SourceKind::Imported(FORMATS[0])
        };
        Ok(Self { file: file.clone(), kind })
    }

    /// The only trace among the files of a folder or an archive, or `None` if they have no trace's main file.
    fn among(files: &[InputPath], holder: &Path, noun: &str) -> Option<Result<Self>> {
        // A store or an archive beside a trace is that trace again.
        let tests: [&dyn Fn(&InputPath) -> bool; 4] = [
            &|file| FORMATS.iter().any(|it| !it.has_a_file_for_each_rank() && has_ending(file.path(), &[it.ending()])),
            &|file| has_ending(file.path(), &[STORE_ENDING]),
            &|file| Some(file.head()).is_some_and(|head| FORMATS.iter().any(|format| format.recognises(&head))),
            &|file| has_ending(file.path(), &BUNDLE_ENDINGS),
        ];
        tests.into_iter().find_map(
            |is_trace| match files.iter().filter(|file| is_trace(file)).collect::<Vec<_>>()[..] {
                [] => None,
                [only] => Some(Self::of_file(only)),
                ref all if let Some(run) = Self::of_ranks(all) => Some(Ok(run)),
                ref all @ [first, ..] => {
                    let advice = if noun == "folder" { "name one" } else { "unpack it and name one" };
                    let why =
                        format!("the {noun} holds {} traces; {advice}, such as {}", all.len(), first.path().display());
                    Some(Err(Error::bad_input(holder, why)))
                }
            },
        )
    }

    /// The folder of files that are the ranks of one run.
    fn of_ranks(files: &[&InputPath]) -> Option<Self> {
        let folder = files.first()?.folder();
        let is_rank = |format: &dyn Format, file: &InputPath| {
            format.recognises(&file.head()) && file.folder().path() == folder.path()
        };
        let format =
            FORMATS.iter().find(|it| it.has_a_file_for_each_rank() && files.iter().all(|file| is_rank(**it, file)))?;
        Some(Self { file: folder, kind: SourceKind::Imported(*format) })
    }

    /// A folder that may have the other files of a trace, itself or one folder further down.
    fn without_main_file(folder: &InputPath) -> Result<Self> {
        let entries = folder.entries().unwrap_or_default();
        let inner = entries.iter().filter(|entry| !entry.is_file()).flat_map(|it| it.entries().unwrap_or_default());
        match entries.iter().cloned().chain(inner).find_map(|file| Some((main_file_of_remains(&file)?, file))) {
            Some((Err(why_none), _)) => Err(why_none),
            // A trace in a folder further down is not what was asked for.
            Some((Ok(main), file)) if file.folder().path() == folder.path() => Self::of_file(&main),
            _ => Err(no_trace(&entries, folder.path(), "folder")),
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
            Self::of_file(
                &files
                    .iter()
                    .find_map(main_file_of_remains)
                    .ok_or_else(|| no_trace(&files, self.path(), "archive"))??,
            )
        })?;
        if matches!(source.kind, SourceKind::Store | SourceKind::Bundle(_)) {
            return Err(Error::bad_input(source.path(), "this cannot be read inside an archive; unpack it first"));
        }
        Ok(source)
    }

    /// Every file that the trace is read from.
    pub fn files(&self) -> Vec<PathBuf> {
        let others = match self.kind {
            SourceKind::Imported(format) if format.has_a_file_for_each_rank() => {
                return files_of_run(format, &self.file).iter().map(|file| file.path().to_owned()).collect();
            }
            SourceKind::Imported(format) => format.other_files(&self.file),
            SourceKind::Store | SourceKind::Bundle(_) => Vec::new(),
        };
        [&self.file].into_iter().chain(&others).map(|file| file.path().to_owned()).collect()
    }

    /// A text that changes whenever one of the files does, or the code that reads them: a hash, a space and the path.
    pub fn fingerprint(&self) -> String {
        self.fingerprint_for(READER_VERSION)
    }

    pub(crate) fn fingerprint_for(&self, reader_version: &str) -> String {
        // An archive can have a hundred thousand files.
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), reader_version).hash(&mut hasher);
        self.files().iter().for_each(|file| files::version(file).hash(&mut hasher));
        let path = files::canonical(self.path()).unwrap_or_else(|| self.path().to_owned());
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

/// The endings of the files that can be opened as traces, without their dots.
pub fn trace_endings() -> Vec<&'static str> {
    main_endings().chain(BUNDLE_ENDINGS).map(|ending| &ending[1..]).chain(Packing::SUFFIXES).collect()
}

/// Whether a name is that of a trace's main file, or of an archive, which may hold one.
pub fn is_trace_name(path: &Path) -> bool {
    main_endings().chain(BUNDLE_ENDINGS).any(|ending| has_ending(path, &[ending]))
}

fn main_endings() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.ending()).chain([STORE_ENDING])
}

fn main_file_of_remains(file: &InputPath) -> Option<Result<InputPath>> {
    let format = FORMATS.iter().find(|format| has_ending(file.path(), format.endings_of_remains()))?;
    format.main_file_of(file, &file.head())
}

fn no_trace(files: &[InputPath], holder: &Path, noun: &str) -> Error {
    let why = match files.iter().find(|file| has_ending(file.path(), &[".cubex"])) {
        Some(profile) => format!(
            "the {noun} holds the Cube profile {} and no trace; the window, `profile`, `model` and `filter` take a \
             .cubex, and Score-P records a trace with SCOREP_ENABLE_TRACING=true",
            profile.name()
        ),
        None => format!("the {noun} holds no trace ({})", main_endings().collect::<Vec<_>>().join(", ")),
    };
    Error::bad_input(holder, why)
}
