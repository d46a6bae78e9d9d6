//! A view is data: a signal, and how to show it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use trace_core::query::{Arrangement, HistogramSpec, MatrixLayer, ValueExtent};
use trace_core::signal::Signal;

use super::{AnalysisView, Zoom};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ViewId(pub u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    pub title: String,
    pub kind: ViewKind,
    /// Set while the view is unlinked from the shared zoom.
    pub own_zoom: Option<Zoom>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ViewKind {
    Timeline(TimelineView),
    Curve(CurveView),
    Profile(ProfileView),
    Matrix(MatrixView),
    Histogram(HistogramView),
    Calls(CallsView),
    Analysis(AnalysisView),
}

impl View {
    pub fn new(title: &str, kind: ViewKind) -> Self {
        Self { title: title.to_owned(), kind, own_zoom: None }
    }
}

impl ViewKind {
    /// The signal of a view that runs in time.
    pub fn signal(&self) -> Option<&Signal> {
        match self {
            Self::Timeline(TimelineView { signal, .. }) | Self::Curve(CurveView { signal, .. }) => Some(signal),
            _ => None,
        }
    }

    /// Whether it has nothing to show before the wait analysis is done.
    pub fn needs_analysis(&self) -> bool {
        match self {
            Self::Analysis(_) => true,
            Self::Histogram(view) => view.spec.control.is_analysed(),
            _ => self.signal().is_some_and(Signal::is_analysed),
        }
    }

    /// Whether its horizontal axis is time.
    pub fn runs_in_time(&self) -> bool {
        self.signal().is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimelineView {
    pub signal: Signal,
    pub paint: Paint,
    pub arrows: bool,
    /// A flag at each event that the signal's filter passes.
    pub flags: bool,
    /// On a gradient, values are heights too.
    pub heights: bool,
}

impl TimelineView {
    pub fn new(signal: Signal, paint: Paint) -> Self {
        Self { signal, paint, arrows: false, flags: false, heights: false }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramView {
    pub spec: HistogramSpec,
    pub arrangement: Arrangement,
    /// Colours without numbers.
    pub is_dense: bool,
    /// A value in the plane that is shown.
    pub plane_value: Option<f64>,
}

impl HistogramView {
    pub fn new(spec: HistogramSpec, is_dense: bool) -> Self {
        let arrangement = Arrangement { hide_empty: !is_dense, ..Arrangement::default() };
        Self { spec, arrangement, is_dense, plane_value: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Paint {
    Categories,
    /// Without a `scale`, the colours span the values of the whole run.
    Gradient {
        scale: Option<ValueExtent>,
        logarithmic: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurveView {
    pub signal: Signal,
    /// What the values count, such as `threads`.
    pub unit: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileView {
    pub statistic: Statistic,
    pub by_call_site: bool,
    /// The ranks with the most time in MPI come first.
    pub sorted: bool,
}

impl ProfileView {
    pub fn signal(self) -> Signal {
        if self.by_call_site { Signal::mpi_call_sites() } else { Signal::mpi_calls() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statistic {
    Percentage,
    Time,
    Count,
    Mean,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixView {
    pub layer: MatrixLayer,
    pub measure: MatrixMeasure,
    /// The senders and receivers that are zoomed in on.
    pub ranks: Option<[Range<u32>; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatrixMeasure {
    Count,
    Bytes,
    Time,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallsView {
    pub as_tree: bool,
    /// Part of a function's name.
    pub filter: String,
}
