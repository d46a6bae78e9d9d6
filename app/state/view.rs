//! A view is data: a signal, and how to show it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use trace_core::query::{MatrixLayer, ValueExtent};
use trace_core::signal::Signal;

use super::Zoom;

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
}

impl ViewKind {
    /// Whether its horizontal axis is time.
    pub fn runs_in_time(&self) -> bool {
        matches!(self, Self::Timeline(_) | Self::Curve(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimelineView {
    pub signal: Signal,
    pub paint: Paint,
    pub arrows: bool,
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
