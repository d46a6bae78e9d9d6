//! Keeps an open trace's notebook the same as its file, which other windows change too.

use anyhow::Result;
use egui::Context;

use crate::jobs::Job;
use crate::stored::{Notes, NotesFile};
use crate::workspace::Notebook;

#[derive(Default)]
pub struct NoteKeeper {
    /// There is none where the window has no data folder.
    file: Option<NotesFile>,
    /// What the file held when it was last read or written.
    base: Notes,
    /// What this window had at the last call of `keep`.
    mine: Notes,
    /// What was sent to the file, and the job that writes it, since a home folder can be slow.
    writing: Option<(Notes, Job<Notes>)>,
    /// The file is to be looked at even if nothing has changed here.
    is_due: bool,
    /// What could not be written. It is not tried again in each frame.
    refused: Option<Notes>,
    /// Why it could not be written, until the user has been told.
    trouble: Option<String>,
    /// Whether the file was there when the trace was opened.
    had_file: bool,
}

impl NoteKeeper {
    pub fn open(file: Option<NotesFile>, notebook: &mut Notebook) -> Self {
        // A file that cannot be read is reported by the first look at it, and is never written over.
        let kept = file.as_ref().and_then(|file| file.read().ok()?);
        let mine = kept.clone().or_else(|| file.as_ref()?.read_earlier()).unwrap_or_default();
        *notebook = mine.notebook.clone();
        let (had_file, base) = (kept.is_some(), kept.unwrap_or_default());
        Self { file, base, mine, writing: None, is_due: true, refused: None, trouble: None, had_file }
    }

    pub fn had_file(&self) -> bool {
        self.had_file
    }

    /// Whether the file has all of this.
    pub fn has_kept(&self, notebook: &Notebook) -> bool {
        self.file.is_some() && self.base.notebook == *notebook
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_some()
    }

    /// Reads the file again in the next frame, since another window may have written it.
    pub fn look_again(&mut self) {
        self.is_due = true;
    }

    /// What a workspace held on this trace when it was last opened or saved.
    pub fn seen_in(&self, workspace: &str) -> Notebook {
        self.mine.in_workspaces.get(workspace).cloned().unwrap_or_default()
    }

    pub fn see_in(&mut self, workspace: String, held: Notebook) {
        match held == Notebook::default() {
            true => self.mine.in_workspaces.remove(&workspace),
            false => self.mine.in_workspaces.insert(workspace, held),
        };
    }

    /// Call it after each change, and in each frame. Returns why the notes cannot be kept, once.
    pub fn keep(&mut self, context: &Context, notebook: &mut Notebook) -> Option<String> {
        self.mine.notebook.clone_from(notebook);
        if let Some(outcome) = self.writing.as_ref().and_then(|(_, job)| job.outcome())
            && let Some((sent, _)) = self.writing.take()
        {
            self.take_outcome(sent, outcome);
            notebook.clone_from(&self.mine.notebook);
        }
        let has_news = self.mine != self.base && self.refused.as_ref() != Some(&self.mine);
        if let Some(file) = self.file.clone().filter(|_| self.writing.is_none() && (has_news || self.is_due)) {
            let (base, mine) = (self.base.clone(), self.mine.clone());
            self.writing = Some((self.mine.clone(), Job::start(context, move |_| file.merge(&base, &mine))));
            self.is_due = false;
        }
        self.trouble.take()
    }

    /// Like [`Self::keep`], but it waits until the file and the notebook are the same. Returns whether they are.
    pub fn keep_now(&mut self, notebook: &mut Notebook) -> bool {
        self.mine.notebook.clone_from(notebook);
        self.write_now();
        notebook.clone_from(&self.mine.notebook);
        self.has_kept(notebook)
    }

    fn write_now(&mut self) {
        self.finish_writing();
        if let Some(outcome) = self.file.as_ref().map(|file| file.merge(&self.base, &self.mine)) {
            self.take_outcome(self.mine.clone(), outcome);
        }
    }

    fn finish_writing(&mut self) {
        if let Some((sent, job)) = self.writing.take() {
            self.take_outcome(sent, job.wait());
        }
    }

    fn take_outcome(&mut self, sent: Notes, outcome: Result<Notes>) {
        match outcome {
            // The user may have typed on meanwhile.
            Ok(held) => (self.mine, self.base, self.refused) = (Notes::merged(&sent, &self.mine, &held), held, None),
            Err(error) if self.refused.replace(sent).is_none() => self.trouble = Some(format!("{error:#}")),
            Err(_) => {}
        }
    }
}

impl Drop for NoteKeeper {
    /// However a trace comes to be closed, the last change is written.
    fn drop(&mut self) {
        self.finish_writing();
        if self.mine != self.base {
            self.write_now();
        }
    }
}
