//! What the window remembers from one run to the next.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::ThemePreference;
use serde::{Deserialize, Serialize};
use trace_core::remote::Address;

const MOST_RECENT: usize = 10;

const TEXT_SCALES: [f32; 8] = [0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0];
const TEXT_STEPS: std::ops::RangeInclusive<i32> = -2..=5;

/// Stored as JSON. A key that is missing takes its default, so older files always open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The latest first.
    pub recent: Vec<PathBuf>,
    pub theme: ThemePreference,
    /// Use the colours in a trace's `.pcf`.
    pub trace_colours: bool,
    /// How many steps larger than usual everything is, or smaller if negative.
    pub text_steps: i32,
    pub hides_side_panels: bool,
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

    pub fn text_scale(&self) -> f32 {
        TEXT_SCALES[(within_steps(self.text_steps) - TEXT_STEPS.start()) as usize]
    }

    pub fn enlarge_text(&mut self, steps: i32) {
        self.text_steps = within_steps(within_steps(self.text_steps) + steps);
    }

    pub fn remember(&mut self, trace: &Path) {
        let whole = if Address::parse(trace).is_some() { Ok(trace.to_owned()) } else { std::path::absolute(trace) };
        // JSON cannot hold a path that is not Unicode.
        let Some(trace) = whole.ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent.retain(|other| *other != trace);
        self.recent.insert(0, trace);
        self.recent.truncate(MOST_RECENT);
    }
}

fn within_steps(steps: i32) -> i32 {
    steps.clamp(*TEXT_STEPS.start(), *TEXT_STEPS.end())
}
