//! What an open lab keeps out of sight.

use crate::views::common::preset::Preset;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    /// The program's lines beside a selection.
    pub source: bool,
    pub findings: bool,
    /// The list of views, whose room the lab's panel takes.
    pub sidebar: bool,
}

impl Hidden {
    pub fn allows(self, preset: &Preset) -> bool {
        !self.findings || preset.name != "findings"
    }
}
