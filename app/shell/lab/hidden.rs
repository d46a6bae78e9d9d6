//! What an open lab keeps out of sight.

use crate::command::Command;
use crate::shell::session::Session;
use crate::workspace::{AnalysisView, Preset, ViewId, ViewKind};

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

impl Session {
    /// Runs before each frame, so a view of the findings is never drawn, whichever way it was opened.
    pub(super) fn hide(&mut self, hidden: Hidden) {
        self.hidden = hidden;
        let secret = ViewKind::Analysis(AnalysisView::Findings);
        let views = self.workspace.views.iter().filter(|(_, view)| hidden.findings && view.kind == secret);
        let ids: Vec<ViewId> = views.map(|(&id, _)| id).collect();
        ids.into_iter().for_each(|id| self.apply(Command::CloseView(id), 0.0));
    }
}
