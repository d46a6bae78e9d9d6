//! The tabs of the tools.

use std::path::Path;

use anyhow::{Context as _, Result};
use egui::Ui;
use trace_core::output::{Content, Inputs, Output};

use super::Tabs;
use crate::command::{Command, ScalingSetup};
use crate::shell::tools::{FilterTab, ScalingTab, Source, Tool};

impl Tabs {
    /// The place in `tools` of the tab in sight, if that is a tool.
    pub fn current_tool(&self) -> Option<usize> {
        self.current.checked_sub(self.first_tool()).filter(|&place| place < self.tools.len())
    }

    fn first_tool(&self) -> usize {
        self.sessions.len() + self.profiles.len()
    }

    /// In the order of their tabs.
    fn sources(&self) -> Vec<Source> {
        let traces = self.sessions.iter().map(|session| Source::Trace(session.worker.trace().clone()));
        traces.chain(self.profiles.iter().map(|tab| Source::Profile(tab.profile().clone()))).collect()
    }

    pub fn show_tool(&mut self, ui: &mut Ui, place: usize, commands: &mut Vec<Command>) {
        let sources = self.sources();
        match &mut self.tools[place] {
            Tool::Scaling(tab) => tab.show(ui, &sources, commands),
            Tool::Filter(tab) => tab.show(ui, &sources, commands),
        }
    }

    /// Without a `setup`, an open tab stays as it is.
    pub fn open_scaling(&mut self, setup: Option<ScalingSetup>) {
        match self.tools.iter().position(|tool| matches!(tool, Tool::Scaling(_))).filter(|_| setup.is_none()) {
            Some(place) => self.switch_to(self.first_tool() + place),
            None => self.put_tool(Tool::Scaling(Box::new(ScalingTab::new(setup.unwrap_or_default())))),
        }
    }

    /// For the run in sight, with the thresholds that were last set.
    pub fn open_filter(&mut self) {
        let earlier = self.tools.iter().find_map(|tool| if let Tool::Filter(tab) = tool { Some(tab) } else { None });
        let in_sight = self.sources().get(self.current).map(|source| source.path().to_owned());
        let tab = FilterTab::new(in_sight, earlier.map(|tab| &**tab));
        self.put_tool(Tool::Filter(Box::new(tab)));
    }

    /// There is one tab of each kind at most.
    fn put_tool(&mut self, tool: Tool) {
        self.tools.retain(|open| std::mem::discriminant(open) != std::mem::discriminant(&tool));
        self.tools.push(tool);
        self.switch_to(self.first_tool() + self.tools.len() - 1);
    }

    pub fn export_tool(&self, path: &Path) -> Result<()> {
        let text = self.current_tool().and_then(|place| match &self.tools[place] {
            Tool::Scaling(tab) => tab.to_extra_p(),
            Tool::Filter(tab) => tab.to_score_p(),
        });
        let inputs = self.sources().iter().fold(Inputs::default(), |inputs, source| inputs.with_trace(source.path()));
        Ok(Output::write(path, Content::Other, &inputs, text.context("there is nothing to save yet")?)?)
    }
}
