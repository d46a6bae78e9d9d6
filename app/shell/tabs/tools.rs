//! The tabs that show a tool: those of the Cube profiles, and those of the tools that work on other tabs' runs.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use egui::Ui;
use trace_core::output::{Content, Inputs, Output};

use super::{ProfileTab, Tabs, ToolTab};
use crate::command::Command;
use crate::shell::session::Session;
use crate::stored::place_of;
use crate::views::runs::OpenRun;
use crate::views::tools::{OpenTool, Scope, Tool};
use crate::workspace::{AnyOptions, InSeries};

impl Tabs {
    /// The place in `tools` of the tab in sight, if that is a tool.
    pub fn current_tool(&self) -> Option<usize> {
        self.current.checked_sub(self.first_tool()).filter(|&place| place < self.tools.len())
    }

    pub fn first_tool(&self) -> usize {
        self.sessions.len() + self.profiles.len()
    }

    /// That of the tab in sight or, during a comparison, the difference.
    pub fn tool_in_sight(&self) -> Option<&OpenTool> {
        let of_profile = self.current_profile().map(|place| &self.profiles[place].tool);
        let of_tab = self.current_tool().map(|place| &self.tools[place].tool);
        of_profile.or(of_tab).or(self.comparison.as_ref().map(|comparison| &comparison.difference))
    }

    /// The runs that the tool in sight is given.
    pub fn runs_of_tool(&self) -> Vec<OpenRun<'_>> {
        runs(&self.sessions, &self.profiles, self.file_of_tool())
    }

    fn file_of_tool(&self) -> Option<&Path> {
        let Some(place) = self.current_tool() else { return Some(self.profiles[self.current_profile()?].path()) };
        let ToolTab { tool, file } = &self.tools[place];
        file.as_deref().or(self.paths().next()).filter(|_| tool.kind().scope == Scope::OneRun)
    }

    /// Returns whether the tab in sight is that of a profile or a tool.
    pub fn show_tool(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) -> bool {
        let runs = runs(&self.sessions, &self.profiles, self.file_of_tool());
        match (self.current_profile(), self.current_tool()) {
            (Some(place), _) => self.profiles[place].tool.show(ui, &runs, commands),
            (_, Some(place)) => self.tools[place].tool.show(ui, &runs, commands),
            (None, None) => return false,
        }
        true
    }

    /// Brings the tab of this kind of tool to the front, and adds it with these options if there is none. A tool of
    /// one run turns to the run in sight.
    pub fn open_tool(&mut self, options: AnyOptions) -> &mut OpenTool {
        let (kind, in_sight) = (Tool::holding(&options), self.paths().nth(self.current).map(PathBuf::from));
        let open = self.tools.iter().position(|tab| tab.tool.kind().title == kind.title);
        let place = open.unwrap_or(self.tools.len());
        self.tools.extend(open.is_none().then(|| ToolTab { tool: OpenTool::new(options), file: None }));
        self.switch_to(self.first_tool() + place);
        let tab = &mut self.tools[place];
        if let Some(file) = in_sight.filter(|file| kind.scope == Scope::OneRun && tab.file.as_ref() != Some(file)) {
            // Its answers are of the other run.
            *tab = ToolTab { tool: OpenTool::new(tab.tool.options.clone()), file: Some(file) };
        }
        &mut tab.tool
    }

    pub fn set_in_series(&mut self, file: &Path, in_series: InSeries) {
        let wanted = place_of(file);
        let is_it = |path: &Path| place_of(path) == wanted;
        self.sessions.iter_mut().filter(|it| is_it(&it.path)).for_each(|it| it.in_series = in_series);
        self.profiles.iter_mut().filter(|it| is_it(it.path())).for_each(|it| it.in_series = in_series);
    }

    /// Writes the file that the tool in sight makes for another program.
    pub fn export_tool(&self, path: &Path) -> Result<()> {
        let text = self.tool_in_sight().and_then(OpenTool::to_text).context("there is nothing to save yet")?;
        Ok(Output::write(path, Content::Other, &self.inputs(), text)?)
    }

    /// The files that no output may replace.
    pub fn inputs(&self) -> Inputs {
        self.paths().fold(Inputs::default(), |inputs, path| inputs.with_trace(path))
    }
}

/// In the order of their tabs: all of them, or only the one in `file`.
fn runs<'a>(sessions: &'a [Session], profiles: &[ProfileTab], file: Option<&Path>) -> Vec<OpenRun<'a>> {
    let all = sessions.iter().map(Session::as_run).chain(profiles.iter().map(|profile| profile.as_run()));
    all.filter(|run| file.is_none_or(|file| run.source.path() == file)).collect()
}
