//! The list of the tools, which are the views of whole runs. It also shows any of them, or draws it as a figure.

use anyhow::Result;
use egui::Ui;

use super::common::asker::NoAnswer;
use super::common::figure::Figure;
use super::common::figure_menu;
use super::common::view::{AnyPane, Class, View};
use super::runs::{OpenRun, Runs, RunsScene, RunsSight};
use super::{cube, difference, filter, scaling};
use crate::command::Command;
use crate::drawing::Drawing;
use crate::drawing::page::Page;
use crate::drawing::rows::trace_name;
use crate::workspace::{AnyOptions, InSeries, Role, ViewId};

pub static TOOLS: &[Tool] = &[
    Tool::of::<scaling::ScalingView>("Scaling", Scope::Series),
    Tool::of::<filter::FilterView>("Filter", Scope::OneRun),
    Tool::of::<cube::CubeView>("Cube profile", Scope::Profile),
    Tool::of::<difference::DifferenceView>("Difference", Scope::Comparison),
];

pub struct Tool {
    pub class: Class<Runs>,
    /// Of its tab and its figure, and for `weft render --view`.
    pub title: &'static str,
    pub scope: Scope,
}

/// Which runs a tool is of, and so where the window shows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The runs that are not left out of the series, in a tab of its own.
    Series,
    /// The run that was in sight when the tool was opened, in a tab of its own.
    OneRun,
    /// A Cube profile, in that profile's tab.
    Profile,
    /// The traces that are before or after, in the panel below a comparison.
    Comparison,
}

impl Tool {
    const fn of<V: View<Runs>>(title: &'static str, scope: Scope) -> Self {
        Self { class: Class::of::<V>(), title, scope }
    }

    pub fn holding(options: &AnyOptions) -> &'static Self {
        TOOLS.iter().find(|tool| (tool.class.holds)(options)).expect("every tool is listed in TOOLS")
    }

    /// Whether a run counts for a tool that is of several.
    pub fn uses(&self, role: Role, in_series: InSeries) -> bool {
        match self.scope {
            Scope::Series => !in_series.is_left_out,
            Scope::Comparison => role != Role::Neither,
            Scope::OneRun | Scope::Profile => true,
        }
    }
}

/// A tool while it is open in the window.
pub struct OpenTool {
    pub options: AnyOptions,
    pane: AnyPane,
    is_busy: bool,
}

impl OpenTool {
    pub fn new(options: impl Into<AnyOptions>) -> Self {
        Self { options: options.into(), pane: AnyPane::default(), is_busy: false }
    }

    pub fn kind(&self) -> &'static Tool {
        Tool::holding(&self.options)
    }

    /// As of the last frame that showed it.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// The file that it writes for another program.
    pub fn to_text(&self) -> Option<String> {
        self.pane.0.as_ref()?.to_text()
    }

    pub fn show(&mut self, ui: &mut Ui, runs: &[OpenRun], commands: &mut Vec<Command>) {
        if !self.options.takes_right_clicks() {
            let room = ui.available_rect_before_wrap();
            figure_menu::offer(&ui.new_child(egui::UiBuilder::new().max_rect(room)), ViewId::TOOL, commands);
        }
        let (before, show) = (self.options.clone(), self.kind().class.show);
        let mut scene = RunsScene { sight: RunsSight::in_window(runs, ui.ctx()), commands };
        if let Err(no_answer) = show(&mut self.options, &mut self.pane, ui, ViewId::TOOL, &mut scene) {
            no_answer.show(ui, ui.available_rect_before_wrap());
        }
        self.is_busy = scene.sight.is_busy();
        if self.options != before {
            ui.ctx().request_repaint();
        }
    }
}

/// It waits for each answer, so it is not for the UI thread.
pub fn draw_figure(options: &AnyOptions, mut runs: Vec<OpenRun>, page: Page) -> Result<Drawing> {
    let (tool, mut figure) = (Tool::holding(options), Figure::new(page));
    runs.retain(|run| tool.uses(run.role, run.in_series));
    let remark = (tool.class.figure)(options, &mut RunsSight::for_figure(&runs), &mut figure);
    let names = |role: Option<Role>| {
        let on_side = runs.iter().filter(|run| role.is_none_or(|role| run.role == role));
        on_side.map(|run| trace_name(run.source.path())).collect::<Vec<_>>().join(", ")
    };
    let title = match tool.scope {
        Scope::Series => tool.title.to_owned(),
        Scope::OneRun | Scope::Profile => format!("{} · {}", tool.title, names(None)),
        Scope::Comparison => format!("{} · {} to {}", tool.title, names(Some(Role::Before)), names(Some(Role::After))),
    };
    Ok(figure.finish(&title, &remark.map_err(NoAnswer::into_error)?))
}
