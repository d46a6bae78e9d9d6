//! Opens the traces and the views that a step asks for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use trace_core::fs;

use crate::command::Command;
use crate::labs::{Stage, StudentsTraces, ViewName};
use crate::shell::loading::Loading;
use crate::shell::session::Session;
use crate::shell::tabs::Tabs;
use crate::views::opening::workspace_for;
use crate::workspace::{Dock, Role, Viewport};

#[derive(Default)]
pub struct Staging {
    /// The stage that is set up. If the next step asks for the same one, the student's views stay as they are.
    stage: Option<Stage>,
    /// The stage's traces, in its order.
    paths: Vec<PathBuf>,
    /// Those that the lab opened, and so closes when it is done with them.
    opened: Vec<PathBuf>,
    /// The views are to be set up once the traces are open.
    pub is_pending: bool,
}

impl Staging {
    /// The trace that the step is about.
    pub fn session<'a>(&self, sessions: &'a [Session]) -> Option<&'a Session> {
        Some(&sessions[place_of(sessions, self.paths.first()?)?])
    }

    /// The next step is set up afresh, whatever it asks for.
    pub fn forget_stage(&mut self) {
        self.stage = None;
    }
}

pub fn absolute(path: &Path) -> PathBuf {
    fs::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn place_of(sessions: &[Session], path: &Path) -> Option<usize> {
    sessions.iter().position(|session| absolute(&session.path) == absolute(path))
}

impl Staging {
    /// Starts opening the stage's traces, and closes those that were opened for the last stage only.
    pub fn start(
        &mut self,
        stage: Stage,
        cache_folder: &Path,
        students: &StudentsTraces,
        tabs: &mut Tabs,
    ) -> Result<()> {
        if self.stage.as_ref() == Some(&stage) {
            return Ok(());
        }
        let paths = stage.traces.iter().map(|name| name.value.path(cache_folder, students).map(|it| absolute(&it)));
        let paths: Vec<PathBuf> = paths.collect::<Result<_>>()?;
        let (mut opened, unneeded): (Vec<PathBuf>, Vec<PathBuf>) =
            std::mem::take(&mut self.opened).into_iter().partition(|path| paths.contains(path));
        tabs.loading.retain(|loading| !unneeded.contains(&loading.path));
        for path in paths.iter().filter(|path| place_of(&tabs.sessions, path).is_none()) {
            if tabs.loading.iter().all(|loading| loading.path != *path) {
                tabs.loading.push(Loading::waiting(path.clone()));
            }
            opened.push(path.clone());
        }
        *self = Self { stage: Some(stage), paths, opened, is_pending: true };
        close_traces(tabs, &unneeded);
        Ok(())
    }

    /// Closes the traces that the lab has opened.
    pub fn close(self, tabs: &mut Tabs) {
        close_traces(tabs, &self.opened);
    }

    /// Call it in each frame. Once the stage's traces are open, it sets up their views.
    pub fn finish(&mut self, tabs: &mut Tabs, hides_findings: bool, commands: &mut Vec<Command>) {
        if !tabs.loading.is_empty() || !std::mem::take(&mut self.is_pending) {
            return;
        }
        if tabs.comparison.is_none() {
            // The tabs take the stage's order, since the lab's text may speak of the upper and the lower run.
            let order = |session: &Session| self.paths.iter().position(|path| *path == absolute(&session.path));
            tabs.sessions.sort_by_cached_key(|session| order(session).unwrap_or(usize::MAX));
        }
        // A trace that could not be read is left out here; its error has been shown already.
        let places: Vec<usize> = self.paths.iter().filter_map(|path| place_of(&tabs.sessions, path)).collect();
        let Some((stage, &first)) = self.stage.clone().zip(places.first()) else { return };
        let compares = stage.compares && places.len() > 1;
        if compares && tabs.comparison.is_none() {
            for (place, session) in tabs.sessions.iter_mut().enumerate() {
                session.compared.role = match places.iter().position(|&it| it == place) {
                    Some(0) => Role::Before,
                    Some(1) => Role::After,
                    _ => Role::Neither,
                };
            }
            tabs.start_comparing();
        }
        for &place in &places {
            let problems = arrange(&mut tabs.sessions[place], &stage, compares, hides_findings);
            commands.extend(problems.into_iter().map(|it| Command::Tell("A view of this step is missing", it)));
        }
        tabs.switch_to(first);
    }
}

fn close_traces(tabs: &mut Tabs, paths: &[PathBuf]) {
    tabs.stop_comparing();
    tabs.sessions.retain_mut(|it| !paths.contains(&absolute(&it.path)) || it.would_lose_notes());
    tabs.switch_to(0);
}

/// Returns why some views could not be opened.
fn arrange(session: &mut Session, stage: &Stage, as_tabs: bool, hides_findings: bool) -> Vec<String> {
    let (mut views, mut problems) = (Vec::new(), Vec::new());
    for name in stage.views.iter().filter(|name| !hides_findings || name.value != ViewName::Preset("findings")) {
        match name.value.views(&session.outline) {
            Ok(more) => views.extend(more),
            Err(why) => problems.push(format!("{}: {why:#}", session.name())),
        }
    }
    let mut workspace = workspace_for(&session.outline);
    let has_own_views = !views.is_empty();
    if has_own_views {
        (workspace.views, workspace.dock) = Default::default();
        views.into_iter().for_each(|view| _ = workspace.add(view));
    }
    if as_tabs {
        workspace.dock = Dock::tabbed(workspace.views.keys().copied());
    } else {
        workspace.dock = Dock::arranged(&workspace.views);
        // The timelines that a step names are all meant to be seen, so none stays behind a tab.
        let in_sight = workspace.dock.in_sight();
        let behind = workspace.views.iter().filter(|(id, view)| view.options.runs_in_time() && !in_sight.contains(id));
        behind.filter(|_| has_own_views).rev().for_each(|(&id, _)| _ = workspace.dock.put_second(id));
        let analysis = workspace.views.iter().find(|(_, view)| view.options.is_analysis());
        analysis.map(|(&id, _)| workspace.dock.widen(id));
    }
    if let Some(range) = &stage.range {
        workspace.zoom.set(Viewport::whole(range.value), session.outline.range(), None);
    }
    workspace.rows.filter = stage.ranks.as_ref().map(|ranks| ranks.value.clone()).unwrap_or_default();
    session.swap_workspace(workspace);
    session.forget_selection();
    problems
}
