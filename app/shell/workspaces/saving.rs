//! Writes a workspace into a file that another window may have saved since this one read it.

use std::path::Path;

use anyhow::{Context, Result};
use trace_core::fs;

use super::{Workspaces, entry_name};
use crate::shell::tabs::Tabs;
use crate::stored::{Origin, StoredTrace, StoredWorkspace, place_of};
use crate::system::own_files;
use crate::workspace::Notebook;

impl Workspaces {
    /// The views are this window's. The notes and bookmarks are merged with those in the file.
    pub fn save(&mut self, path: &Path, tabs: &mut Tabs) -> Result<()> {
        // A home folder that cannot be written to must not stop a save.
        let _lock = self.settings_folder.as_deref().and_then(|folder| own_files::lock(folder).ok());
        tabs.sessions.iter_mut().for_each(|session| session.prepare_to_save());
        let is_own = self.file.as_deref().is_some_and(|own| place_of(own) == place_of(path));
        let on_disk = (is_own && fs::exists(path)).then(|| StoredWorkspace::read(path)).transpose();
        let on_disk = on_disk.context("The file has changed and cannot be read, so save under another name")?;
        let others = self.merge_notes(path, on_disk.map(|workspace| workspace.traces).unwrap_or_default(), tabs);
        let mut stored = self.stored(tabs);
        let own = stored.traces.clone();
        stored.traces.extend(others);
        stored.write(path)?;
        for session in &mut tabs.sessions {
            let origin = Origin::of(&session.path, &self.cache_folder);
            session.notes.see_in(entry_name(path, &origin), session.workspace.notebook.clone());
            session.keep_notes_now();
        }
        (self.file, self.in_file) = (Some(path.to_owned()), own);
        Ok(())
    }

    /// Merges in the notes that other windows have saved in the file. Returns the traces that only the file has, and
    /// that must stay in it.
    fn merge_notes(&mut self, file: &Path, on_disk: Vec<StoredTrace>, tabs: &mut Tabs) -> Vec<StoredTrace> {
        let mut others = Vec::new();
        for theirs in on_disk {
            let (place, cache_folder) = (theirs.origin.place(), &self.cache_folder);
            let is_it = |path: &Path| Origin::of(path, cache_folder).place() == place;
            if let Some(session) = tabs.sessions.iter_mut().find(|session| is_it(&session.path)) {
                let name = entry_name(file, &theirs.origin);
                let notebook = &mut session.workspace.notebook;
                *notebook = Notebook::merged(&session.notes.seen_in(&name), notebook, &theirs.notebook());
                session.notes.see_in(name, theirs.notebook());
            } else if let Some(unopened) = self.unopened.iter_mut().find(|it| it.origin.place() == place) {
                unopened.set_notebook(&theirs.notebook());
            } else if !tabs.profiles.iter().any(|tab| is_it(tab.path())) {
                let is_as_read =
                    |read: &StoredTrace| read.origin.place() == place && read.notebook() == theirs.notebook();
                // A trace that this window has closed goes, unless somebody has written notes on it since.
                others.extend((!self.in_file.iter().any(is_as_read)).then_some(theirs));
            }
        }
        others
    }
}
