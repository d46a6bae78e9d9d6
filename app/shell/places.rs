//! Where the window keeps things, and the settings that it keeps there.

use std::path::{Path, PathBuf};

use trace_core::{IN_BROWSER, Trace};

use crate::stored::NotesFile;
use crate::system::terminal;
use crate::workspace::settings::Settings;

#[derive(Clone)]
pub struct Places {
    pub cache_folder: PathBuf,
    pub settings_file: Option<PathBuf>,
    pub notes_folder: Option<PathBuf>,
    /// The address of the web page that the window is in, if any.
    pub page: Option<String>,
}

impl Places {
    pub fn of_user() -> Self {
        Self {
            cache_folder: Trace::cache_folder(),
            settings_file: Settings::user_file(),
            notes_folder: NotesFile::user_folder(),
            page: None,
        }
    }
}

/// The settings with their file, which other windows write too.
pub struct Preferences {
    pub settings: Settings,
    /// As they were when this window last read or wrote them.
    saved: Settings,
    file: Option<PathBuf>,
}

impl Preferences {
    pub fn load(places: &Places) -> Self {
        let settings = places.settings_file.as_deref().map(Settings::load).unwrap_or_default();
        Self { saved: settings.clone(), settings, file: places.settings_file.clone() }
    }

    /// Puts the file on the list of recent ones.
    pub fn remember(&mut self, path: &Path) {
        // A page has lost its files by the next visit.
        if !IN_BROWSER {
            self.settings.remember(path);
            self.save();
        }
    }

    /// A home folder that cannot be written to only costs the recent list, which is not worth a dialog each time.
    pub fn save(&mut self) {
        let Some(file) = &self.file else { return };
        match self.settings.save(&self.saved, file) {
            Ok(()) => self.saved = self.settings.clone(),
            Err(error) => terminal::warn(format!("{}: {error:#}", file.display())),
        }
    }
}
