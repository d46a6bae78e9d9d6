//! What the window remembers from one run to the next.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::ThemePreference;
use serde::{Deserialize, Serialize};

const MOST_RECENT: usize = 10;

/// Stored as JSON. A key that is missing takes its default, so older files always open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The latest first.
    pub recent: Vec<PathBuf>,
    pub theme: ThemePreference,
    /// Use the colours in a trace's `.pcf`.
    pub trace_colours: bool,
}

impl Settings {
    pub fn user_file() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "weft")?.config_dir().join("settings.json"))
    }

    /// Nothing here is worth refusing to start over, so a file that cannot be read gives the defaults.
    pub fn load(file: &Path) -> Self {
        fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        let folder = file.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let partial = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer_pretty(&partial, self)?;
        Ok(partial.persist(file).map(drop)?)
    }

    pub fn remember(&mut self, trace: &Path) {
        // JSON cannot hold a path that is not Unicode.
        let Some(trace) = std::path::absolute(trace).ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent.retain(|other| *other != trace);
        self.recent.insert(0, trace);
        self.recent.truncate(MOST_RECENT);
    }
}
