//! Which files must not be written over.

use std::fs;
use std::path::{Path, PathBuf};

use super::access::Access;
use super::through_links;
use crate::format::{Source, otf2, paraver};
use crate::input::{BundleKind, InputPath, unpacked_name};
use crate::{Error, Result, store};

/// What a file holds. One of any kind but the last is replaced only by its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A `.prv`.
    Records,
    /// A `.pcf` or a `.row`.
    Labels,
    Store,
    Workspace,
    /// A `.cfg`.
    Config,
    /// A figure, a table or a report, which can be made again.
    Other,
}

/// The files that a command reads, or that a window has open.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    traces: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Inputs {
    /// Adds all the files of a trace or a profile. One on another machine has none here.
    #[must_use]
    pub fn with_trace(mut self, path: &Path) -> Self {
        let files = Source::locate(path).map_or_else(|_| vec![path.to_owned()], |source| source.files());
        self.traces.extend(files.iter().filter_map(|file| fs::canonicalize(file).ok()).filter(|file| file.is_file()));
        self
    }

    #[must_use]
    pub fn with_file(mut self, path: &Path) -> Self {
        self.files.extend(fs::canonicalize(path));
        self
    }

    pub(super) fn access(&self) -> Access {
        let files = self.traces.iter().filter_map(|file| fs::metadata(file).ok());
        files.fold(Access::ANYONE, |access, file| access.within(&file))
    }

    /// Fails if `content` may not be written to `path`, by any spelling or link. Writing checks this too; a command
    /// asks first so as not to refuse after long work.
    pub fn check(&self, path: &Path, content: Content) -> Result<()> {
        let refuse =
            |what: &str| Err(Error::bad_input(path, format!("this is {what}; choose another name for the result")));
        if path.is_dir() {
            return refuse("a folder");
        }
        if fs::canonicalize(path).is_ok_and(|path| self.traces.contains(&path) || self.files.contains(&path)) {
            return refuse("a file of the input");
        }
        let target = through_links(path);
        // A link has a name of its own, and either name can tell what the file is.
        match [path, &target].into_iter().filter_map(guarded).find(|(kind, _)| *kind != Some(content)) {
            Some((_, what)) => refuse(what),
            None => Ok(()),
        }
    }
}

/// If a file is worth guarding: the content that may replace it, and what to call it.
fn guarded(path: &Path) -> Option<(Option<Content>, &'static str)> {
    let (file, name) = (InputPath::on_disk(path), unpacked_name(path));
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    // A trace that has no labels would take a new file of this name for them.
    if ends_in(&[".pcf", ".row"]) && (file.is_file() || paraver::traces_named_by(&file).next().is_some()) {
        return Some((Some(Content::Labels), "where a Paraver trace has its names"));
    }
    let head = file.is_file().then(|| file.head())?;
    Some(match () {
        () if ends_in(&[".prv"]) || paraver::is_trace(&head) => (Some(Content::Records), "a Paraver trace"),
        () if ends_in(&[".weft"]) || store::is_store(&head) => (Some(Content::Store), "a Weft store"),
        () if ends_in(&[".weftspace"]) => (Some(Content::Workspace), "a workspace"),
        () if ends_in(&[".cfg"]) => (Some(Content::Config), "a Paraver configuration"),
        () if ends_in(&[".otf2", ".evt"]) || otf2::is_record_file(&head) => (None, "a file of an OTF2 archive"),
        () if ends_in(&[".mpit", ".mpits", ".sym"]) => (None, "Extrae's raw output"),
        () if ends_in(&[".cubex"]) || name == "trace.stat" => (None, "a report of Score-P or Scalasca"),
        () if BundleKind::of(&head).is_some() => (None, "an archive"),
        () => return None,
    })
}
