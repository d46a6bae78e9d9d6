//! The one way to write a file. It gets its name only when it is whole, it never takes the place of an input or of a
//! trace's file of another kind, and no more people can read it than can read the traces that it comes from.

use std::path::{Path, PathBuf};

use super::{FORMATS, Source};
use crate::platform::files::{self, Kind};
use crate::platform::input::{BundleKind, InputPath, has_ending};
pub use crate::platform::new_file::Output;
use crate::platform::new_file::{Access, through_links};
use crate::{Error, Result, store};

impl Output {
    pub fn create(path: &Path, content: Content, inputs: &Inputs) -> Result<Self> {
        inputs.check(path, content)?;
        Self::create_unchecked(path, Access::common_to(&inputs.traces))
    }

    /// Creates, writes and finishes.
    pub fn write(path: &Path, content: Content, inputs: &Inputs, bytes: impl AsRef<[u8]>) -> Result<()> {
        Self::create(path, content, inputs)?.finish_with(bytes.as_ref())
    }
}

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
        let own = Source::locate(path).map_or_else(|_| vec![path.to_owned()], |source| source.files());
        self.traces.extend(own.iter().filter_map(|file| files::canonical(file)).filter(|file| files::is_file(file)));
        self
    }

    #[must_use]
    pub fn with_file(mut self, path: &Path) -> Self {
        self.files.extend(files::canonical(path));
        self
    }

    /// Fails if `content` may not be written to `path`, by any spelling or link. Writing checks this too; a command
    /// asks first so as not to refuse after long work.
    pub fn check(&self, path: &Path, content: Content) -> Result<()> {
        let refuse =
            |what: &str| Err(Error::bad_input(path, format!("this is {what}; choose another name for the result")));
        if files::kind(path).is_ok_and(|kind| kind == Kind::Folder) {
            return refuse("a folder");
        }
        if files::canonical(path).is_some_and(|path| self.traces.contains(&path) || self.files.contains(&path)) {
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
    let file = InputPath::on_disk(path);
    let (head, ends_in) = (file.head(), |endings| has_ending(path, endings));
    if let Some(guarded) = FORMATS.iter().find_map(|format| format.guards(&file, &head)) {
        return Some(guarded);
    }
    Some(match () {
        () if !file.is_file() => return None,
        () if FORMATS
            .iter()
            .any(|it| !it.has_a_file_for_each_rank() && has_ending(path, &[it.ending()]) || it.recognises(&head)) =>
        {
            (None, "a trace")
        }
        () if ends_in(&[".weft"]) || store::is_store(&head) => (Some(Content::Store), "a Weft store"),
        () if ends_in(&[".weftspace"]) => (Some(Content::Workspace), "a workspace"),
        () if ends_in(&[".cubex", "trace.stat"]) => (None, "a report of Score-P or Scalasca"),
        () if BundleKind::of(&head).is_some() => (None, "an archive"),
        () => return None,
    })
}
