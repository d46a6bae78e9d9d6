//! Which files are Paraver's, or Extrae's.

use std::path::Path;

use super::{CHUNK_BYTES, Files, traces_named_by};
use crate::format::output::Content;
use crate::format::{Format, Import};
use crate::model::Outline;
use crate::platform::input::{InputPath, has_ending};
use crate::platform::text;
use crate::{Error, Result};

const LABELS: &[&str] = &[".pcf", ".row"];
const UNMERGED: &[&str] = &[".mpits", ".mpit"];

#[derive(Debug)]
pub struct Paraver;

impl Format for Paraver {
    fn ending(&self) -> &'static str {
        ".prv"
    }

    fn recognises(&self, head: &[u8]) -> bool {
        text::decode(head).text.trim_start().strip_prefix("#Paraver").is_some_and(|rest| !rest.starts_with("CFG"))
    }

    fn read(&self, main: &InputPath, import: &Import) -> Result<Outline> {
        super::read(main, CHUNK_BYTES, import)
    }

    fn other_files(&self, main: &InputPath) -> Vec<InputPath> {
        Files::of(main).labels().cloned().collect()
    }

    fn main_file_of(&self, file: &InputPath, _: &[u8]) -> Option<Result<InputPath>> {
        if has_ending(file.path(), UNMERGED) {
            return Some(Err(unmerged(file.path())));
        }
        let why = "this file only names things in a trace, and there is no .prv of the same name beside it";
        has_ending(file.path(), LABELS)
            .then(|| traces_named_by(file).next().ok_or_else(|| Error::bad_input(file.path(), why)))
    }

    fn endings_of_remains(&self) -> &'static [&'static str] {
        UNMERGED
    }

    fn guards(&self, file: &InputPath, head: &[u8]) -> Option<(Option<Content>, &'static str)> {
        let ends_in = |endings| has_ending(file.path(), endings);
        Some(match () {
            // A trace that has no labels would take a new file of this name for them.
            () if ends_in(LABELS) && (file.is_file() || traces_named_by(file).next().is_some()) => {
                (Some(Content::Labels), "where a Paraver trace has its names")
            }
            () if !file.is_file() => return None,
            () if ends_in(&[".prv"]) || self.recognises(head) => (Some(Content::Records), "a Paraver trace"),
            () if ends_in(&[".cfg"]) => (Some(Content::Config), "a Paraver configuration"),
            () if ends_in(UNMERGED) || ends_in(&[".sym"]) => (None, "Extrae's raw output"),
            () => return None,
        })
    }
}

fn unmerged(path: &Path) -> Error {
    let list = if has_ending(path, &[".mpits"]) { path } else { Path::new("TRACE.mpits") };
    let quoted = |path: &Path| text::shell_word(&path.to_string_lossy());
    let command = format!("mpi2prv -f {} -o {}", quoted(list), quoted(&list.with_extension("prv")));
    Error::bad_input(path, format!("this is Extrae's raw output, not yet a trace. Merge it first:\n    {command}"))
}
