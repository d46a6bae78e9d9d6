//! The views that a trace opens with.

use trace_core::model::{Level, Outline};

use super::common::preset::Section;
use super::timeline::event_timeline;
use super::{preset_named, presets_in};
use crate::workspace::{Dock, ViewSetup, Workspace};

/// The views that suit what the trace holds.
pub fn workspace_for(outline: &Outline) -> Workspace {
    if outline.hands_work_over() || outline.is_of_a_profiler() {
        let names = ["stacks", "gpu-activity", "mpi-calls", "gpu", "function-summary", "waits"].into_iter();
        let suited = names.filter_map(preset_named).filter(|it| (it.lacks)(outline).is_none());
        let views: Vec<ViewSetup> = suited.map(|it| it.view(outline)).collect();
        if views.iter().any(|view| view.options.runs_in_time()) {
            return Workspace::of_views(views, None, outline);
        }
    }
    if outline.holds.tasks {
        // The states of some runtimes say that every thread always works, and their messages only join tasks.
        let names = ["tasks", "task-summary", "mpi-calls", "states", "parallelism", "profile"].into_iter();
        let suited = names.filter(|&it| it != "states" || !outline.holds.work_between_tasks).filter_map(preset_named);
        return Workspace::of_views(
            suited.filter(|it| (it.lacks)(outline).is_none()).map(|it| it.view(outline)).collect(),
            None,
            outline,
        );
    }
    let mut views: Vec<ViewSetup> =
        presets_in(Section::Main).filter(|it| (it.lacks)(outline).is_none()).map(|it| it.view(outline)).collect();
    if outline.holds.whole_stacks {
        let first = ["functions", "function-summary"].into_iter().filter_map(preset_named);
        views.splice(..0, first.map(|preset| preset.view(outline)));
    }
    // A trace of counters has at most one state for each thread, so its events say more than its states.
    if outline.counts.states <= outline.hierarchy.rows(Level::Thread).into() && !outline.has_functions() {
        let of_events: Vec<ViewSetup> =
            outline.event_types.iter().take(3).map(|&it| event_timeline(outline, it)).collect();
        if !of_events.is_empty() {
            views.retain(|view| !view.options.runs_in_time());
            views.extend(of_events);
        }
    }
    Workspace::of_views(views, None, outline)
}

/// The same views, as tabs: several runs leave room for one at a time.
pub fn workspace_for_comparison(outline: &Outline) -> Workspace {
    let mut workspace = workspace_for(outline);
    workspace.dock = Dock::tabbed(workspace.views.keys().copied());
    workspace
}
