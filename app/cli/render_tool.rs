//! `weft render` of a tool that a workspace holds, such as its Scaling tab.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use trace_core::cube::is_cubex;
use trace_core::output::Inputs;
use trace_core::{Progress, Trace};

use super::{bad_usage, clocks, source};
use crate::drawing::Drawing;
use crate::drawing::page::Page;
use crate::stored::{Origin, StoredTrace, StoredViews, StoredWorkspace};
use crate::system::inputs::trace_or_profile;
use crate::views::cube::CubeView;
use crate::views::difference::DifferenceView;
use crate::views::runs::{OpenRun, OpenedProfile, Source};
use crate::views::tools::{self, Scope, Tool};
use crate::workspace::AnyOptions;

pub struct SavedTool<'a> {
    options: AnyOptions,
    runs: Vec<&'a StoredTrace>,
}

impl<'a> SavedTool<'a> {
    /// Of several Cube profiles, only the one in front is among them, or else the first.
    pub fn all_in(workspace: &'a StoredWorkspace) -> Vec<Self> {
        let of_all = |options: AnyOptions| {
            let is_used = |run: &&StoredTrace| Tool::holding(&options).uses(run.role, run.in_series);
            Self { runs: workspace.traces.iter().filter(is_used).collect(), options }
        };
        let tabs = workspace.tools.iter().map(|tool| match (tool.shows.0.clone(), tool.trace.unwrap_or(0)) {
            (options, _) if Tool::holding(&options).scope == Scope::Series => of_all(options),
            (options, place) => Self { options, runs: workspace.traces.get(place).into_iter().collect() },
        });
        let difference = workspace.comparison.as_ref().map(|comparison| {
            of_all(comparison.difference.clone().map_or_else(|| DifferenceView::default().into(), |it| it.0))
        });
        let is_profile = |run: &&StoredTrace| matches!(&run.origin, Origin::File(path) if is_cubex(path));
        let front_first = workspace.traces.get(workspace.front).into_iter().chain(&workspace.traces);
        let profile = front_first.filter(is_profile).take(1).map(|run| Self {
            options: run.profile.clone().map_or_else(|| CubeView::default().into(), |it| it.0),
            runs: vec![run],
        });
        tabs.chain(difference).chain(profile).collect()
    }

    pub fn kind(&self) -> &'static Tool {
        Tool::holding(&self.options)
    }

    /// Also returns the files that were read. `other_trace` takes the place of the tool's one run.
    pub fn draw(&self, other_trace: Option<&Path>, page: Page) -> Result<(Drawing, Inputs)> {
        if other_trace.is_some() && !matches!(self.kind().scope, Scope::OneRun | Scope::Profile) {
            return Err(bad_usage(format!("{} is of several runs, so --trace does not apply", self.kind().title)));
        }
        let runs = self.runs.iter().map(|run| open(run, other_trace)).collect::<Result<Vec<_>>>()?;
        let inputs = runs.iter().fold(Inputs::default(), |inputs, run| inputs.with_trace(run.source.path()));
        Ok((tools::draw_figure(&self.options, runs, page).context(self.kind().title)?, inputs))
    }
}

fn open(run: &StoredTrace, other_trace: Option<&Path>) -> Result<OpenRun<'static>> {
    let path = trace_or_profile(match (other_trace, &run.origin) {
        (Some(path), _) => path.to_owned(),
        (None, Origin::Remote(address)) => bail!(
            "{address} is on another machine, and a workspace alone does not start ssh.\n\
             Open the workspace in the window, connect, and export the figure there"
        ),
        (None, origin) => origin.path(&Trace::cache_folder())?,
    });
    let source = if is_cubex(&path) {
        Source::Profile(Arc::new(OpenedProfile::read(&path, &Progress::default())?))
    } else {
        Source::Trace(Arc::new(clocks::analysed(source::open(&path)?, run.clocks())?))
    };
    let interest = run.in_series.region.interest(run.shown.as_ref().and_then(StoredViews::zoomed_time));
    Ok(OpenRun { role: run.role, in_series: run.in_series, interest, ..OpenRun::alone(source) })
}
