//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::ThemePreference;
use serde::{Deserialize, Serialize};
use trace_core::fs;
use trace_core::remote::Address;

use crate::system::{merge, own_files};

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
        Some(fs::settings_folder()?.join("settings.json"))
    }

    /// Nothing here is worth refusing to start over, so a file that cannot be read gives the defaults.
    pub fn load(file: &Path) -> Self {
        own_files::read(file).ok().flatten().unwrap_or_default()
    }

    /// Writes only what has changed since this window had `base`, so that other windows' changes stay. Their recent
    /// files come into this one's list.
    pub fn save(&mut self, base: &Self, file: &Path) -> Result<()> {
        let _lock = own_files::lock_beside(file)?;
        let theirs = own_files::read(file).or_else(|_| own_files::put_aside(file).map(|_| None))?;
        let theirs: Self = theirs.unwrap_or_else(|| base.clone());
        let mut merged = Self {
            theme: merge::value(&base.theme, &self.theme, &theirs.theme),
            trace_colours: merge::value(&base.trace_colours, &self.trace_colours, &theirs.trace_colours),
            text_steps: merge::value(&base.text_steps, &self.text_steps, &theirs.text_steps),
            hides_side_panels: merge::value(
                &base.hides_side_panels,
                &self.hides_side_panels,
                &theirs.hides_side_panels,
            ),
            recent: theirs.recent,
        };
        let latest = self.recent.first().filter(|_| self.recent != base.recent);
        latest.into_iter().for_each(|trace| merged.remember(trace));
        own_files::write(file, &merged)?;
        self.recent = merged.recent;
        Ok(())
    }

    pub fn text_scale(&self) -> f32 {
        TEXT_SCALES[(within_steps(self.text_steps) - TEXT_STEPS.start()) as usize]
    }

    pub fn enlarge_text(&mut self, steps: i32) {
        self.text_steps = within_steps(within_steps(self.text_steps) + steps);
    }

    pub fn remember(&mut self, trace: &Path) {
        let whole = if Address::parse(trace).is_some() { Some(trace.to_owned()) } else { fs::absolute(trace).ok() };
        // JSON cannot hold a path that is not Unicode.
        let Some(trace) = whole.filter(|path| path.to_str().is_some()) else { return };
        self.recent.retain(|other| *other != trace);
        self.recent.insert(0, trace);
        self.recent.truncate(MOST_RECENT);
    }
}

fn within_steps(steps: i32) -> i32 {
    steps.clamp(*TEXT_STEPS.start(), *TEXT_STEPS.end())
}
