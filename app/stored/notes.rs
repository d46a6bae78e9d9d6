//! Keeps the notes and bookmarks of each trace in the user's data folder.
//!
//! A file is named after the [`Recording`], so the notes are found wherever the trace lies and whatever it is called.
//! Beside these, a file for each place names the recording that was there last. A new recording in that place starts
//! with a copy of its notes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use trace_core::fs;
use trace_core::model::{Level, Outline};

use super::{Origin, StoredBookmark};
use crate::system::{merge, own_files};
use crate::workspace::Notebook;
use crate::workspace::saved::is_default;

const VERSION: u32 = 1;

/// Tells one run from all others. It is the same for a copy, an archive or a store of the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording(u64);

impl Recording {
    /// The outline is that of the trace as it was recorded, without aligned clocks.
    pub fn of(outline: &Outline) -> Self {
        let (Outline { date, duration, counts, .. }, threads) = (outline, outline.hierarchy.rows(Level::Thread));
        Self(lasting_hash(format!("{date} {duration} {threads} {} {}", counts.events, counts.message_bytes).as_bytes()))
    }
}

/// FNV-1a, since the names of files must be the same in every release.
fn lasting_hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// What is kept on one recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    pub notebook: Notebook,
    /// What each workspace held on the trace when it was last opened or saved. That tells what is new in a workspace
    /// from what the user has removed since.
    pub in_workspaces: BTreeMap<String, Notebook>,
}

impl Notes {
    pub fn merged(base: &Self, mine: &Self, theirs: &Self) -> Self {
        let seen = [base, mine, theirs].map(|notes| &notes.in_workspaces);
        Self {
            notebook: Notebook::merged(&base.notebook, &mine.notebook, &theirs.notebook),
            in_workspaces: merge::map(seen, |_, mine, _| mine.clone()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredNotes {
    version: u32,
    /// Only for a person who looks through the folder.
    trace: String,
    #[serde(flatten)]
    notebook: StoredNotebook,
    #[serde(default, skip_serializing_if = "is_default")]
    in_workspaces: BTreeMap<String, StoredNotebook>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredNotebook {
    notes: String,
    bookmarks: Vec<StoredBookmark>,
}

impl StoredNotebook {
    fn of(notebook: &Notebook) -> Self {
        Self { notes: notebook.text.clone(), bookmarks: notebook.bookmarks.iter().map(StoredBookmark::of).collect() }
    }

    fn notebook(self) -> Notebook {
        Notebook { text: self.notes, bookmarks: self.bookmarks.iter().map(StoredBookmark::bookmark).collect() }
    }
}

/// Where the notes of one trace are kept.
#[derive(Clone)]
pub struct NotesFile {
    folder: PathBuf,
    recording: Recording,
    place: String,
}

impl NotesFile {
    pub fn user_folder() -> Option<PathBuf> {
        Some(fs::data_folder()?.join("notes"))
    }

    pub fn new(folder: &Path, recording: Recording, origin: &Origin) -> Self {
        Self { folder: folder.to_owned(), recording, place: origin.place() }
    }

    fn file_of(&self, Recording(recording): Recording) -> PathBuf {
        self.folder.join(format!("{recording:016x}.json"))
    }

    fn file_of_place(&self) -> PathBuf {
        self.folder.join(format!("places/{:016x}.json", lasting_hash(self.place.as_bytes())))
    }

    fn last_in_place(&self) -> Option<Recording> {
        own_files::read(&self.file_of_place()).ok()?
    }

    fn read_of(&self, recording: Recording) -> Result<Option<Notes>> {
        let file = self.file_of(recording);
        let stored = own_files::read_up_to(&file, VERSION).with_context(|| file.display().to_string())?;
        Ok(stored.map(|StoredNotes { notebook, in_workspaces, .. }| Notes {
            notebook: notebook.notebook(),
            in_workspaces: in_workspaces.into_iter().map(|(key, held)| (key, held.notebook())).collect(),
        }))
    }

    /// Nothing, if this recording has never had notes.
    pub fn read(&self) -> Result<Option<Notes>> {
        self.read_of(self.recording)
    }

    /// Those of the recording that was in this place before.
    pub fn read_earlier(&self) -> Option<Notes> {
        self.read_of(self.last_in_place()?).ok()?
    }

    /// Writes the changes from `base` to `mine` into the file, and returns what that then holds.
    pub fn merge(&self, base: &Notes, mine: &Notes) -> Result<Notes> {
        if *mine == Notes::default() && *base == *mine && !fs::exists(&self.file_of(self.recording)) {
            return Ok(Notes::default());
        }
        let file = self.file_of(self.recording);
        let _lock = own_files::lock(&self.folder).with_context(|| self.folder.display().to_string())?;
        let theirs = self.read()?;
        // A file that has vanished has removed nothing.
        let merged = Notes::merged(base, mine, theirs.as_ref().unwrap_or(base));
        if theirs.as_ref() != Some(&merged) {
            let held = merged.in_workspaces.iter().map(|(key, held)| (key.clone(), StoredNotebook::of(held)));
            let (trace, notebook) = (self.place.clone(), StoredNotebook::of(&merged.notebook));
            let stored = StoredNotes { version: VERSION, trace, notebook, in_workspaces: held.collect() };
            own_files::write(&file, &stored).with_context(|| file.display().to_string())?;
        }
        if self.last_in_place() != Some(self.recording) {
            own_files::write(&self.file_of_place(), &self.recording)?;
        }
        Ok(merged)
    }
}
