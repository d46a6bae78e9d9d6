//! What a view builds its queries and its drawing from, in the window and in a figure alike.

use std::collections::HashMap;

use trace_core::model::{Level, Outline, TimeRange};
use trace_core::query::{ValueExtent, WaitSummaryQuery};

use super::asker::Asker;
use super::scales::{Scaled, Scales};
use crate::drawing::palette::Palette;
use crate::drawing::rows::{RowLayout, RowOptions};
use crate::jobs::worker::Slot;
use crate::workspace::{Bookmark, Pick, Trail, ViewId, Viewport};

pub struct Sight<'a> {
    pub asker: Asker<'a>,
    pub outline: &'a Outline,
    pub palette: Palette<'a>,
    pub viewport: Viewport,
    /// The time whose values a colour scale or an axis spans.
    pub scaled_range: TimeRange,
    pub row_options: &'a RowOptions,
    pub layouts: &'a mut RowLayouts,
    pub hatches_waits: bool,
    pub shows_critical_path: bool,
    pub pick: Option<&'a Pick>,
    pub bookmarks: &'a [Bookmark],
    pub trail: Option<&'a Trail>,
    /// Given while several runs are compared, with the view that is being shown.
    pub scales: Option<(&'a mut Scales, ViewId)>,
    /// Its answer shows that the wait analysis is done.
    pub analysis: &'a mut Slot<WaitSummaryQuery>,
}

impl Sight<'_> {
    /// The time that the view is of.
    pub fn range(&self) -> TimeRange {
        self.viewport.time
    }

    pub fn rows(&mut self, level: Level) -> RowLayout {
        self.layouts.get(self.outline, level, self.row_options)
    }

    /// The view's own extent or, in a comparison, one that holds those of all runs.
    pub fn scale(&mut self, what: Scaled, own: Option<ValueExtent>) -> Option<ValueExtent> {
        self.scales.as_mut().map_or(own, |(scales, view)| scales.share((*view, what), own))
    }

    /// Whether a query that needs the wait analysis may be asked. In the window, this starts the analysis, and such a
    /// query must wait until that is done, or it would hold up the others.
    pub fn is_analysed(&mut self) -> bool {
        matches!(self.asker, Asker::Blocking(_))
            || self.asker.ask(self.analysis, WaitSummaryQuery(self.outline.range())).is_ok()
    }
}

/// The lanes of each level, kept until the options change: 100,000 rows take too long to sort out in each frame.
#[derive(Default)]
pub struct RowLayouts {
    options: RowOptions,
    by_level: HashMap<Level, RowLayout>,
}

impl RowLayouts {
    pub fn get(&mut self, outline: &Outline, level: Level, options: &RowOptions) -> RowLayout {
        if self.options != *options {
            *self = Self { options: options.clone(), by_level: HashMap::new() };
        }
        self.by_level.entry(level).or_insert_with(|| RowLayout::new(outline, level, options)).clone()
    }
}
