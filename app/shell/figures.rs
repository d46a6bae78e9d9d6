//! Makes a figure of a view in the background, for a file or for the clipboard, and likewise a report.

use std::path::PathBuf;

use anyhow::{Result, bail};
use egui::{ColorImage, Context};
use trace_core::output::{Content, Inputs, Output};
use trace_core::query::Scope;

use super::notice::Notice;
use super::session::Session;
use super::tabs::Tabs;
use crate::command::{Command, FigureOrder};
use crate::drawing::Drawing;
use crate::drawing::page::{Format, Page};
use crate::jobs::Job;
use crate::system::terminal;
use crate::views::export::{Setting, draw_figure};
use crate::views::report::{self, Reported};
use crate::views::runs::OpenRun;
use crate::views::scaling::ScalingView;
use crate::views::tools;
use crate::workspace::ViewId;

/// Draws a view as it was when the figure was asked for.
type Draw = Box<dyn FnOnce(Page) -> Result<Drawing> + Send>;

enum Made {
    File(PathBuf),
    Image(ColorImage),
}

pub struct Figures {
    /// Those of the last figure, which the next starts from.
    pub page: Page,
    pub format: Format,
    pub folder: Option<PathBuf>,
    making: Vec<Job<Made>>,
}

impl Default for Figures {
    fn default() -> Self {
        let page = Page { scale: 2, ..Page::of_size([1_000, 480]) };
        Self { page, format: Format::Png, folder: None, making: Vec::new() }
    }
}

impl Figures {
    pub fn is_busy(&self) -> bool {
        !self.making.is_empty()
    }

    pub fn make(&mut self, context: &Context, order: FigureOrder, tabs: &Tabs, trace_colours: bool) {
        let FigureOrder { view: id, page, file } = order;
        let draw = if id == ViewId::TOOL {
            of_tool(tabs)
        } else {
            tabs.session().and_then(|it| of_view(it, id, trace_colours))
        };
        let Some((draw, inputs)) = draw else { return };
        self.page = page;
        if let Some((path, format)) = &file {
            (self.folder, self.format) = (path.parent().map(PathBuf::from), *format);
        }
        self.making.push(Job::start(context, move |_| match file {
            Some((path, format)) => {
                let page = page.for_format(format);
                page.write(&draw(page)?, format, &path, &inputs).map(|()| Made::File(path))
            }
            None => draw(page)?.to_image(page.size, page.scale).map(Made::Image),
        }));
    }

    /// Of the trace in sight, over the time that it shows, or else of the series.
    pub fn make_report(&mut self, context: &Context, path: PathBuf, tabs: &Tabs) -> Result<()> {
        let series = tabs.tool_in_sight().and_then(|tool| tool.options.get::<ScalingView>()).cloned();
        let write: Box<dyn FnOnce() -> Result<String> + Send> = match (tabs.session(), series) {
            (Some(session), _) => {
                let (trace, clocks, shown) =
                    (session.worker.trace().clone(), session.clocks(), session.workspace.zoom.viewport().time);
                let scope =
                    Scope::Within(session.detour.as_ref().map_or(shown, |detour| detour.range_for_lists(shown)));
                Box::new(move || report::of_trace(&Reported { trace: &trace, scope, path: trace.path(), clocks }))
            }
            (None, Some(view)) => {
                let runs: Vec<OpenRun> = tabs.runs_of_tool().iter().map(OpenRun::detached).collect();
                Box::new(move || report::of_series(&runs, &view))
            }
            (None, None) => bail!("a report is of a trace or of a series; go to a trace's tab, or to the Scaling tab"),
        };
        self.write(context, path, tabs.inputs(), write);
        Ok(())
    }

    /// Writes a page with pictures.
    pub fn write(
        &mut self,
        context: &Context,
        path: PathBuf,
        inputs: Inputs,
        page: impl FnOnce() -> Result<String> + Send + 'static,
    ) {
        self.making.push(Job::start(context, move |_| {
            Output::write(&path, Content::Other, &inputs, page()?)?;
            Ok(Made::File(path))
        }));
    }

    /// Call it in each frame.
    pub fn deliver(&mut self, context: &Context, notice: &mut Notice, commands: &mut Vec<Command>) {
        let mut ended = Vec::new();
        self.making.retain(|job| job.outcome().map(|outcome| ended.push(outcome)).is_none());
        for outcome in ended {
            match outcome {
                Ok(Made::File(path)) => notice.say(context, format!("Saved {}", path.display())),
                Ok(Made::Image(image)) => {
                    let [width, height] = image.size;
                    context.copy_image(image);
                    notice.say(context, format!("Copied a figure of {width} × {height} pixels"));
                }
                Err(error) => commands.push(Command::Report(format!("{error:#}"))),
            }
        }
    }

    /// A file that was asked for is written, also if the window closes first.
    pub fn finish(&mut self) {
        let failures = self.making.drain(..).filter_map(|job| job.wait().err());
        failures.for_each(terminal::error);
    }
}

fn of_view(session: &Session, id: ViewId, trace_colours: bool) -> Option<(Draw, Inputs)> {
    let view = session.workspace.views.get(&id).cloned()?;
    let mut setting = Setting::of_view(&session.workspace, id);
    (setting.trail, setting.trace_colours) = (session.trail().cloned(), trace_colours);
    if let Some(detour) = session.detour.as_ref().filter(|_| view.options.is_analysis()) {
        setting.viewport.time = detour.range_for_lists(setting.viewport.time);
    }
    if session.compared.own_workspace.is_some() && session.workspace.dock.in_sight().contains(&id) {
        setting.shared_scale = session.panes.get(id).and_then(|pane| pane.colour_scale());
    }
    let (trace, inputs) = (session.worker.trace().clone(), session.worker.trace().inputs());
    Some((Box::new(move |page| draw_figure(&trace, &setting, page, &view)), inputs))
}

fn of_tool(tabs: &Tabs) -> Option<(Draw, Inputs)> {
    let options = tabs.tool_in_sight()?.options.clone();
    let runs = tabs.runs_of_tool().iter().map(OpenRun::detached).collect();
    Some((Box::new(move |page| tools::draw_figure(&options, runs, page)), tabs.inputs()))
}
