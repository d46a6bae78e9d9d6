//! A visit to a place that a list led to, with the way back.

use trace_core::model::TimeRange;

use super::trail::Trail;
use super::zoom::Viewport;
use crate::drawing::rows::RowOptions;

/// A click in a list zooms the timelines. The list must not change under that click, so it goes on showing the time
/// from before, until the user zooms by hand.
pub struct Detour {
    /// The zoom and the rows to go back to.
    pub viewport: Viewport,
    pub rows: RowOptions,
    /// The time that the detour last zoomed to.
    pub shown: TimeRange,
    pub trail: Option<Trail>,
}

impl Detour {
    /// The time that lists show while the timelines show `time`.
    pub fn range_for_lists(&self, time: TimeRange) -> TimeRange {
        if self.shown == time { self.viewport.time } else { time }
    }
}
