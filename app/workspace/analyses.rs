//! The views that explain a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use trace_core::model::Outline;
use trace_core::query::{IterationMetric, IterationSource, Metric, WhatIf};
use trace_core::signal::Signal;

use super::presets::lacks_states;
use super::{Paint, Preset, TimelineView, ViewKind};

/// A view of an analysis, with what the user has chosen in it. These are wide, and get the whole row of tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AnalysisView {
    Waits(WaitsView),
    Findings,
    Efficiency,
    WhatIf(WhatIf),
    OpenMp(OpenMpView),
    Messages(MessagesView),
    Iterations(IterationsView),
}

/// What is listed beside the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MessagesView {
    Outliers,
    Fits,
    TinySites,
    EmptyPairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct IterationsView {
    pub metric: IterationMetric,
    /// Without one, the engine chooses.
    pub source: Option<IterationSource>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenMpView {
    /// The region whose histogram is shown, and its loop. Without one it is that of all the time.
    pub chosen: Option<(String, Option<String>)>,
    /// The regions that the user has unfolded or folded.
    pub unfolded: BTreeMap<String, bool>,
    pub shows_serial_profile: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitsView {
    pub metric: Metric,
    /// A call path's number.
    pub path: Option<u32>,
    pub task: Option<u32>,
    pub processes: Processes,
    /// A grid as the user typed it, like `4x4`.
    pub grid: String,
    pub lists_scalascas: bool,
}

impl Default for WaitsView {
    fn default() -> Self {
        let (metric, processes) = (Metric::Waiting, Processes::List);
        Self { metric, path: None, task: None, processes, grid: String::new(), lists_scalascas: false }
    }
}

/// How a metric is shown over the processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Processes {
    List,
    Grid,
    Nodes,
}

pub fn lacks_parallel_calls(outline: &Outline) -> Option<&'static str> {
    (!outline.has_mpi_calls() && !outline.has_openmp()).then_some("the trace has no MPI calls or OpenMP regions")
}

pub static ANALYSES: &[Preset] = &[
    Preset {
        name: "findings",
        title: "Findings",
        about: "What is wrong with the time in sight, ranked by the time to be won",
        lacks: lacks_parallel_calls,
        kind: |_| ViewKind::Analysis(AnalysisView::Findings),
    },
    Preset {
        name: "efficiency",
        title: "Efficiency",
        about: "How much of the threads' time is useful, and whether the rest goes to imbalance or to communication",
        lacks: lacks_states,
        kind: |_| ViewKind::Analysis(AnalysisView::Efficiency),
    },
    Preset {
        name: "what-if",
        title: "What if",
        about: "Predict the run on another network, or with a function balanced or made faster",
        lacks: lacks_parallel_calls,
        kind: |_| ViewKind::Analysis(AnalysisView::WhatIf(WhatIf::IDEAL_NETWORK)),
    },
    Preset {
        name: "waits",
        title: "Wait states",
        about: "Who waited for whom, where in the program, and why",
        lacks: lacks_parallel_calls,
        kind: |_| ViewKind::Analysis(AnalysisView::Waits(WaitsView::default())),
    },
    Preset {
        name: "wait-timeline",
        title: "Wait timeline",
        about: "When each thread waits, by the kind of wait",
        lacks: lacks_parallel_calls,
        kind: |_| ViewKind::Timeline(TimelineView::new(Signal::waits(), Paint::Categories)),
    },
    Preset {
        name: "openmp",
        title: "OpenMP regions",
        about: "Serial against parallel time, and what each region and loop could gain",
        lacks: |outline| (!outline.has_openmp()).then_some("the trace has no OpenMP regions"),
        kind: |_| ViewKind::Analysis(AnalysisView::OpenMp(OpenMpView::default())),
    },
    Preset {
        name: "messages",
        title: "Message times",
        about: "How long messages take against their size, and which are slow or empty",
        lacks: |outline| (outline.counts.messages == 0).then_some("the trace has no point-to-point messages"),
        kind: |_| ViewKind::Analysis(AnalysisView::Messages(MessagesView::Outliers)),
    },
    Preset {
        name: "iterations",
        title: "Iterations",
        about: "The program's main loop, iteration by iteration and rank by rank",
        lacks: |outline| outline.event_types.is_empty().then_some("the trace has no marks or MPI calls"),
        kind: |_| {
            let view = IterationsView { metric: IterationMetric::Useful, source: None };
            ViewKind::Analysis(AnalysisView::Iterations(view))
        },
    },
];
