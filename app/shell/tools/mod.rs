//! The tabs that work on what is open in other tabs: the scaling of all runs, and the filter for one.

mod background;
mod filter;
mod run_list;
mod scaling;
mod source;
mod table;

use std::path::Path;

use anyhow::{Context as _, Result};
use egui::{Context, Ui};
use trace_core::output::{Content, Inputs, Output};

use self::filter::FilterTab;
use self::scaling::ScalingTab;
use self::source::Source;
use super::Window;
use crate::command::{Command, Export, ScalingSetup};

pub enum Tool {
    Scaling(Box<ScalingTab>),
    Filter(Box<FilterTab>),
}

impl Tool {
    pub fn name(&self) -> String {
        (if let Self::Scaling(_) = self { "Scaling" } else { "Filter" }).to_owned()
    }

    pub fn is_busy(&self) -> bool {
        match self {
            Self::Scaling(tab) => tab.is_busy(),
            Self::Filter(tab) => tab.is_busy(),
        }
    }
}

impl Window {
    /// The place in `tools` of the tab in sight, if that is a tool.
    pub(super) fn current_tool(&self) -> Option<usize> {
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

    pub(super) fn show_tool(&mut self, ui: &mut Ui, place: usize) {
        let sources = self.sources();
        match &mut self.tools[place] {
            Tool::Scaling(tab) => tab.show(ui, &sources, &mut self.commands),
            Tool::Filter(tab) => tab.show(ui, &sources, &mut self.commands),
        }
    }

    /// Without a `setup`, an open tab stays as it is.
    pub(super) fn open_scaling(&mut self, context: &Context, setup: Option<ScalingSetup>) {
        match self.tools.iter().position(|tool| matches!(tool, Tool::Scaling(_))).filter(|_| setup.is_none()) {
            Some(place) => self.switch_to(context, self.first_tool() + place),
            None => self.put_tool(context, Tool::Scaling(Box::new(ScalingTab::new(setup.unwrap_or_default())))),
        }
    }

    /// For the run in sight, with the thresholds that were last set.
    pub(super) fn open_filter(&mut self, context: &Context) {
        let earlier = self.tools.iter().find_map(|tool| if let Tool::Filter(tab) = tool { Some(tab) } else { None });
        let in_sight = self.sources().get(self.current).map(|source| source.path().to_owned());
        let tab = FilterTab::new(in_sight, earlier.map(|tab| &**tab));
        self.put_tool(context, Tool::Filter(Box::new(tab)));
    }

    /// There is one tab of each kind at most.
    fn put_tool(&mut self, context: &Context, tool: Tool) {
        self.tools.retain(|open| std::mem::discriminant(open) != std::mem::discriminant(&tool));
        self.tools.push(tool);
        self.switch_to(context, self.first_tool() + self.tools.len() - 1);
    }

    pub(super) fn export_tool(&self, path: &Path) -> Result<()> {
        let text = self.current_tool().and_then(|place| match &self.tools[place] {
            Tool::Scaling(tab) => tab.to_extra_p(),
            Tool::Filter(tab) => tab.to_score_p(),
        });
        let inputs = self.sources().iter().fold(Inputs::default(), |inputs, source| inputs.with_trace(source.path()));
        Ok(Output::write(path, Content::Other, &inputs, text.context("there is nothing to save yet")?)?)
    }
}

/// Asks for a file's name, and suggests one in the current folder.
fn save_as(export: Export, stem: &str) -> Command {
    let path = std::env::current_dir().unwrap_or_default().join(stem).with_extension(export.extension());
    Command::SaveAs(export, path.display().to_string())
}

/// Fills a tab that has nothing to show, with the reason.
fn explain(ui: &mut Ui, reason: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.4);
        ui.set_max_width(520.0_f32.min(ui.available_width()));
        ui.label(reason);
    });
}
