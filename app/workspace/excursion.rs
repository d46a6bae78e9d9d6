//! A visit to one place that a list led to, and the way back.

use trace_core::model::TimeRange;

use super::{Trail, Viewport};
use crate::drawing::rows::RowOptions;

/// While it has the zoom, lists go on showing the time that it started from: they must not change under the click.
pub struct Excursion {
    pub viewport: Viewport,
    pub rows: RowOptions,
    /// The time that it zoomed to last.
    pub shown: TimeRange,
    pub trail: Option<Trail>,
}
