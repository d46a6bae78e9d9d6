//! The scales that the same view shares across the runs of a comparison.

use std::collections::HashMap;

use trace_core::query::ValueExtent;

use crate::workspace::ViewId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scaled {
    Values,
    /// The range that a histogram's columns span.
    Columns,
}

/// The values that each view has in any of the compared runs.
#[derive(Default)]
pub struct Scales {
    last_frame: HashMap<(ViewId, Scaled), ValueExtent>,
    this_frame: HashMap<(ViewId, Scaled), ValueExtent>,
}

impl Scales {
    /// For a figure of one view, whose scale the window has worked out.
    pub fn fixed(view: ViewId, values: ValueExtent) -> Self {
        Self { last_frame: [((view, Scaled::Values), values)].into(), ..Self::default() }
    }

    /// Returns whether the scales have changed.
    pub fn next_frame(&mut self) -> bool {
        std::mem::replace(&mut self.last_frame, std::mem::take(&mut self.this_frame)) != self.last_frame
    }

    /// Notes `own` for the next frame, and returns it widened to what all the runs had in the last.
    pub fn share(&mut self, view: (ViewId, Scaled), own: Option<ValueExtent>) -> Option<ValueExtent> {
        let union = |one: Option<ValueExtent>, other: Option<&ValueExtent>| {
            let all = one.into_iter().chain(other.copied());
            all.reduce(|one, other| ValueExtent { least: one.least.min(other.least), most: one.most.max(other.most) })
        };
        self.this_frame.extend(union(own, self.this_frame.get(&view)).map(|extent| (view, extent)));
        union(own, self.last_frame.get(&view))
    }
}
