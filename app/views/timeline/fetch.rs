//! The queries behind a timeline, for the window and for figures.

use std::ops::Range;
use std::sync::Arc;

use trace_core::model::{Lanes, Level, TrackKind};
use trace_core::query::{
    ArrowsQuery, CategoriesQuery, Category, Colouring, CriticalPathQuery, FlagsQuery, FlushesQuery, RowCountQuery,
    TimelineQuery, UsedRowsQuery, UsualExtentQuery, ValueExtentQuery,
};
use trace_core::signal::Meaning;

use super::layout::{self, Layout};
use super::options::{Paint, TimelineView};
use super::{emphasis, waits};
use crate::drawing::rows::RowLayout;
use crate::drawing::{Drawing, theme};
use crate::jobs::worker::Slot;
use crate::views::common::amounts::gradient;
use crate::views::common::asker::{Fetched, Reply};
use crate::views::common::legend::{self, Entry, Painted};
use crate::views::common::scales::Scaled;
use crate::views::common::sight::Sight;
use crate::views::common::swatches::Swatches;
use crate::workspace::Pick;

/// Flags need this many points between them, and lanes this tall.
const FLAG_SPACING: f32 = 7.0;

/// More would be too thin to read, so the stacks of several processes then start folded.
const MOST_UNFOLDED_LANES: usize = 30;

#[derive(Default)]
pub struct Slots {
    depths: Slot<RowCountQuery>,
    used_depths: Slot<UsedRowsQuery>,
    pub categories: Slot<CategoriesQuery>,
    swatches: Swatches,
    extent: Slot<ValueExtentQuery>,
    usual_extent: Slot<UsualExtentQuery>,
    pub picture: Slot<TimelineQuery, Painted>,
    hatching: Slot<TimelineQuery, waits::Hatching>,
    flushes: Slot<FlushesQuery>,
    critical_path: Slot<CriticalPathQuery>,
    arrows: Slot<ArrowsQuery>,
    flags: Slot<FlagsQuery>,
}

/// How values become colours.
pub struct Key {
    pub colouring: Colouring,
    categories: Option<Reply<CategoriesQuery>>,
}

/// The lanes' pixels.
pub struct Image {
    pub painted: Reply<TimelineQuery, Painted>,
    pub hatching: Option<Reply<TimelineQuery, waits::Hatching>>,
}

/// What is drawn over a timeline of threads. Each is there if it is wanted and has come.
pub struct Marks {
    flushes: Option<Reply<FlushesQuery>>,
    pub critical_path: Option<Reply<CriticalPathQuery>>,
    pub arrows: Option<Reply<ArrowsQuery>>,
    flags: Option<Reply<FlagsQuery>>,
}

impl Slots {
    /// All the lanes, and those in sight. A call stack shows all its depths, whatever rows the zoom has.
    pub fn fetch_rows(&mut self, view: &TimelineView, sight: &mut Sight) -> Fetched<(RowLayout, Range<usize>)> {
        if view.signal.unfolded_thread().is_some() {
            let depths = sight.asker.ask_exactly(&mut self.depths, RowCountQuery(view.signal.clone()))?.answer;
            return Ok((RowLayout::of_stack(depths), 0..depths as usize));
        }
        let mut rows = sight.rows(view.signal.level());
        if view.signal.is_of_all_stacks() {
            let is_used = sight.asker.ask_exactly(&mut self.used_depths, UsedRowsQuery(view.signal.clone()))?;
            let outline = sight.outline;
            let is_main = |thread: u32| {
                outline.track_kind(thread) == TrackKind::Thread && outline.hierarchy.is_first_of_task(thread)
            };
            let unfolded = rows.clone().with_depths(&is_used.answer, is_main).lanes.len();
            let has_room =
                unfolded <= MOST_UNFOLDED_LANES || rows.lanes.all_rows().iter().filter(|&&it| is_main(it)).count() == 1;
            rows = rows
                .with_depths(&is_used.answer, |thread| (has_room && is_main(thread)) != view.toggled.contains(&thread));
        }
        let visible = sight.viewport.lanes(rows.lanes.len());
        Ok((rows, visible))
    }

    pub fn fetch_key(&mut self, view: &TimelineView, all_lanes: &Lanes, sight: &mut Sight) -> Fetched<Key> {
        let Paint::Gradient { mut scale, logarithmic } = view.paint else {
            let categories = sight.asker.ask_exactly(&mut self.categories, CategoriesQuery(view.signal.clone()))?;
            let colouring =
                Colouring::Categories(self.swatches.fetch(&view.signal, &categories.answer, sight)?.to_vec());
            return Ok(Key { colouring, categories: Some(categories) });
        };
        if scale.is_none() {
            let query = ValueExtentQuery::new(view.signal.clone(), sight.scaled_range, all_lanes.clone());
            // Heights are a plot, which must have room for its peaks.
            let own = match view.heights {
                true => sight.asker.ask(&mut self.extent, query)?.answer,
                false => sight.asker.ask(&mut self.usual_extent, UsualExtentQuery(query))?.answer,
            };
            scale = sight.scale(Scaled::Values, own);
        }
        let colouring = if view.heights { Colouring::Heights } else { Colouring::Gradient };
        Ok(Key { colouring: colouring(gradient(scale, logarithmic)), categories: None })
    }

    /// A picture of one pixel gives the shares.
    pub fn fetch_legend(&mut self, view: &TimelineView, key: &Key, lanes: Lanes, sight: &Sight) -> Fetched<Vec<Entry>> {
        let query = TimelineQuery::new(view.signal.clone(), sight.range(), lanes, [1, 1], key.colouring.clone());
        let painted = sight.asker.ask(&mut self.picture, query)?;
        Ok(legend::entries(key.categories(), &painted.query, &painted.answer.shares, sight.outline))
    }

    /// `size` is in pixels.
    pub fn fetch_image(
        &mut self,
        view: &TimelineView,
        key: &Key,
        layout: &Layout,
        size: [u32; 2],
        sight: &mut Sight,
    ) -> Fetched<Image> {
        let (range, lanes) = (layout.time.range, layout.rows.painted().slice(layout.lanes.visible.clone()));
        let mut query = TimelineQuery::new(view.signal.clone(), range, lanes, size, key.colouring.clone());
        query.background = theme::rgb(layout.colours.canvas);
        query.highlight = sight.pick.and_then(|pick| pick.highlight_on(&view.signal));
        let painted = sight.asker.ask(&mut self.picture, query)?;

        let shows_calls = view.paint == Paint::Categories && view.signal.meaning() != Meaning::Pattern;
        let is_hatched = sight.hatches_waits && shows_calls && is_of_recorded_threads(view, layout);
        let hatching = (is_hatched && sight.is_analysed()).then(|| waits::hatching_query(layout, size));
        Ok(Image { painted, hatching: sight.asker.ask_extra(&mut self.hatching, hatching)? })
    }

    /// Only a timeline of recorded threads has marks.
    pub fn fetch_marks(&mut self, view: &TimelineView, layout: &Layout, sight: &mut Sight) -> Fetched<Option<Marks>> {
        if !is_of_recorded_threads(view, layout) {
            return Ok(None);
        }
        let (range, width, all_lanes) = (layout.time.range, layout.time.x.span(), &layout.rows.lanes);
        let flushes = sight.outline.has_flushes().then_some(FlushesQuery(range));
        let has_path = sight.shows_critical_path && view.paint == Paint::Categories && sight.is_analysed();
        let critical_path = has_path.then(|| CriticalPathQuery::new(range, (width / 3.0) as u32 + 1));
        let between = sight.pick.and_then(Pick::messages_between);
        let arrows = ((view.arrows || between.is_some()) && sight.outline.has_transfers()).then(|| {
            let most = layout::most_arrows(layout.plot());
            let mut query = ArrowsQuery::new(range, all_lanes.clone(), layout.lanes.visible.clone(), most);
            query.between = between;
            query
        });
        let flags = (view.flags && layout.lanes.lane_height() >= FLAG_SPACING).then(|| {
            let columns = (width / FLAG_SPACING).max(1.0) as u32;
            FlagsQuery::new(view.signal.source().1.clone(), range, layout.lanes_in_sight(), columns)
        });
        let asker = sight.asker;
        Ok(Some(Marks {
            flushes: asker.ask_extra(&mut self.flushes, flushes)?,
            critical_path: asker.ask_extra(&mut self.critical_path, critical_path)?,
            // Older arrows would point at the wrong lanes, if the rows have changed since.
            arrows: asker.ask_extra(&mut self.arrows, arrows)?.filter(|arrows| arrows.query.lanes == *all_lanes),
            flags: asker.ask_extra(&mut self.flags, flags)?,
        }))
    }
}

/// A prediction, whose signal is of operations, has other times than the recorded waits and messages.
fn is_of_recorded_threads(view: &TimelineView, layout: &Layout) -> bool {
    view.signal.level() == Level::Thread && !layout.rows.is_stack && view.signal.meaning() != Meaning::Operation
}

impl Key {
    /// A gradient has none.
    pub fn categories(&self) -> &[Category] {
        self.categories.as_ref().map_or(&[], |categories| &categories.answer)
    }
}

impl Image {
    pub fn draw(&self, drawing: &mut Drawing, layout: &Layout, key: &Key) {
        let hatching = self.hatching.as_ref().map(|it| (layout.place_of(&it.query), Arc::clone(&it.answer.0)));
        if let Colouring::Heights(gradient) = &self.painted.query.colouring {
            layout.draw_value_axes(drawing, &self.painted.query.signal, gradient);
        }
        layout.draw_picture(drawing, &self.painted.query, &self.painted.answer, key.categories(), hatching);
    }
}

impl Marks {
    pub fn draw(&self, drawing: &mut Drawing, layout: &Layout, sight: &Sight) {
        drawing.clipped(layout.plot(), |drawing| {
            self.flushes.iter().for_each(|flushes| waits::draw_flushes(drawing, layout, &flushes.answer));
            self.critical_path.iter().for_each(|path| waits::draw_critical_path(drawing, layout, &path.answer));
            sight.trail.iter().for_each(|trail| waits::draw_trail(drawing, layout, trail));
        });
        emphasis::dim_bystanders(drawing, layout, sight.pick);
        self.arrows.iter().for_each(|arrows| layout.draw_arrows(drawing, &arrows.answer));
        self.flags.iter().for_each(|flags| layout.draw_flags(drawing, &flags.query, &flags.answer));
    }
}
