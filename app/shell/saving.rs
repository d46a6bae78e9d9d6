//! Writes a workspace into a file that another window may have saved since this one read it.

use std::path::Path;

use anyhow::{Context, Result};

use super::Window;
use crate::system::own_files;
use crate::workspace::Notebook;
use crate::workspace::stored::{Origin, StoredTrace, StoredWorkspace, place_of};

/// The name under which a trace's notes remember what the workspace in `file` holds.
pub fn entry_name(file: &Path, trace: &Origin) -> String {
    format!("{} in {}", trace.place(), place_of(file))
}

impl Window {
    /// The views are this window's. The notes and bookmarks are merged with those in the file.
    pub(super) fn save_workspace(&mut self, path: &Path) -> Result<()> {
        // A home folder that cannot be written to must not stop a save.
        let lock = self.places.settings_file.as_deref().and_then(|file| own_files::lock_beside(file).ok());
        self.sessions.iter_mut().for_each(|session| session.prepare_to_save());
        let is_own = self.workspaces.file.as_deref().is_some_and(|own| place_of(own) == place_of(path));
        let on_disk = (is_own && path.exists()).then(|| StoredWorkspace::read(path)).transpose();
        let on_disk = on_disk.context("The file has changed and cannot be read, so save under another name")?;
        let others = self.take_in(path, on_disk.map(|workspace| workspace.traces).unwrap_or_default());
        let mut stored = self.stored();
        let own = stored.traces.clone();
        stored.traces.extend(others);
        stored.write(path)?;
        for session in &mut self.sessions {
            let origin = Origin::of(&session.path, &self.places.cache_folder);
            session.notes.see_in(entry_name(path, &origin), session.workspace.notebook.clone());
            session.keep_notes_now();
        }
        // The list of recent files takes the same lock.
        drop(lock);
        self.adopt_workspace_file(path, own);
        Ok(())
    }

    /// Takes in what others have written on this window's traces. Returns the traces that only they have, and need.
    fn take_in(&mut self, file: &Path, on_disk: Vec<StoredTrace>) -> Vec<StoredTrace> {
        let mut others = Vec::new();
        for theirs in on_disk {
            let (place, cache_folder) = (theirs.origin.place(), &self.places.cache_folder);
            let is_it = |path: &Path| Origin::of(path, cache_folder).place() == place;
            if let Some(session) = self.sessions.iter_mut().find(|session| is_it(&session.path)) {
                let name = entry_name(file, &theirs.origin);
                let notebook = &mut session.workspace.notebook;
                *notebook = Notebook::merged(&session.notes.seen_in(&name), notebook, &theirs.notebook());
                session.notes.see_in(name, theirs.notebook());
            } else if let Some(awaited) = self.workspaces.awaited.iter_mut().find(|it| it.origin.place() == place) {
                awaited.set_notebook(&theirs.notebook());
            } else if !self.profiles.iter().any(|tab| is_it(tab.path())) {
                let is_as_read =
                    |read: &StoredTrace| read.origin.place() == place && read.notebook() == theirs.notebook();
                // Otherwise this window has closed it, and nobody has written on it since.
                others.extend((!self.workspaces.in_file.iter().any(is_as_read)).then_some(theirs));
            }
        }
        others
    }
}
