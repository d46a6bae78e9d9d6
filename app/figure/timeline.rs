//! A timeline or a call stack, with all that the window draws over it.

use anyhow::Result;
use egui::{Align2, Rect, vec2};
use trace_core::Trace;
use trace_core::model::{Lanes, Level, TimeRange};
use trace_core::query::{
    ArrowsQuery, CategoriesQuery, Category, Colouring, FlushesQuery, RowCountQuery, TimelineQuery, ValueExtentQuery,
};
use trace_core::signal::Meaning;

use super::{Figure, MARGIN};
use crate::drawing::axes::{LaneAxis, TimeAxis};
use crate::drawing::keys;
use crate::drawing::palette::Palette;
use crate::drawing::rows::RowLayout;
use crate::drawing::{theme, units};
use crate::views::timeline::emphasis;
use crate::views::timeline::layout::{self, Layout, Painted};
use crate::views::timeline::waits::{self, Hatching};
use crate::workspace::{Paint, Pick, TimelineView};

impl Figure<'_> {
    pub(super) fn timeline(&mut self, view: &TimelineView) -> Result<String> {
        let (trace, signal) = (self.trace, &view.signal);
        let rows = match signal.unfolded_thread() {
            Some(_) => RowLayout::of_stack(trace.ask(RowCountQuery(signal.clone()))?),
            None => RowLayout::new(self.outline, signal.level(), &self.setting.rows),
        };
        let count = rows.lanes.len();
        if count == 0 {
            let why = "There are no rows to show";
            self.drawing.text(self.body.center(), Align2::CENTER_CENTER, why, self.colours.weak_text);
            return Ok(String::new());
        }
        let visible = if rows.is_stack { 0..count } else { self.setting.viewport.lanes(count) };
        let (colouring, categories) = colouring(trace, view, self.scaled_range(), &rows.lanes, self.palette())?;
        let lanes = rows.lanes.slice(visible.clone());
        let mut query = TimelineQuery::new(signal.clone(), self.range, lanes, [1, 1], colouring);
        query.background = theme::rgb(self.colours.canvas);
        let (plot, time) = self.frame_with_key(&query, &categories)?;
        query.size = [plot.width(), plot.height()].map(|side| side as u32 * self.page.scale);
        query.highlight = self.setting.pick.as_ref().and_then(|pick| pick.highlight_on(signal));

        let lanes = LaneAxis { visible, y: plot.y_range() };
        let layout = Layout { outline: self.outline, rows: &rows, time, lanes, colours: self.colours };
        let painted = Painted::from(trace.ask(query.clone())?);
        let mut remarks = Vec::new();
        let mut hatching = None;
        if self.setting.hatches_waits && waits::can_be_hatched(&layout, view) {
            hatching = Some((plot, Hatching::from(trace.ask(waits::hatching_query(&layout, query.size))?).0));
            remarks.push("striped: waiting".to_owned());
        }
        layout.draw_names(&mut self.drawing);
        layout.draw_picture(&mut self.drawing, &query, &painted, &categories, hatching);
        // What was recorded has no place on a prediction.
        if signal.level() == Level::Thread && !rows.is_stack && signal.meaning() != Meaning::Operation {
            self.draw_over_threads(view, &layout, &mut remarks)?;
        }
        self.draw_bookmarks(plot, time);
        remarks.push(match (&self.setting.pick, &query.highlight) {
            (Some(Pick::Value { name, .. }), Some(_)) => format!("highlighted: {name}"),
            _ => layout::rule_text(&query, painted.rule).to_owned(),
        });
        Ok(remarks.join(" · "))
    }

    /// Draws the legend or the colour bar, and returns the room that is left.
    fn frame_with_key(&mut self, query: &TimelineQuery, categories: &[Category]) -> Result<(Rect, TimeAxis)> {
        if let Colouring::Categories(colours) = &query.colouring {
            // A picture of one pixel gives the shares, which decide how much room the legend needs.
            let shares = self.trace.ask(query.clone())?.shares;
            let mut entries: Vec<_> = categories.iter().zip(colours).zip(shares).filter(|it| it.1 > 0.0).collect();
            entries.sort_by(|one, other| other.1.total_cmp(&one.1));
            let labelled = entries
                .into_iter()
                .map(|((category, &colour), share)| (colour, format!("{} {}", category.name, units::percent(share))));
            return Ok(self.frame_with_legend(labelled.collect()));
        }
        let (plot, time) = self.frame(keys::SWATCH_LINE_HEIGHT);
        if let Colouring::Gradient(gradient) | Colouring::Heights(gradient) = &query.colouring {
            let size = vec2(plot.width().min(420.0), keys::SWATCH_LINE_HEIGHT);
            let bar = Rect::from_min_size(plot.left_bottom() + vec2(0.0, MARGIN), size);
            let format = |value| layout::amount(&query.signal, value);
            keys::colour_bar(&mut self.drawing, bar, gradient, format, self.colours);
            if gradient.logarithmic {
                let at = bar.left_center() - vec2(10.0, 0.0);
                self.drawing.text(at, Align2::RIGHT_CENTER, "log scale", self.colours.weak_text);
            }
        }
        Ok((plot, time))
    }

    fn draw_over_threads(&mut self, view: &TimelineView, layout: &Layout, remarks: &mut Vec<String>) -> Result<()> {
        let (trace, setting) = (self.trace, &self.setting);
        let flushes = self.outline.has_flushes().then(|| trace.ask(FlushesQuery(self.range))).transpose()?;
        let has_path = setting.shows_critical_path && view.paint == Paint::Categories;
        let path = has_path.then(|| trace.ask(waits::critical_path_query(layout))).transpose()?;
        remarks.extend(has_path.then(|| "thick line: critical path".to_owned()));
        self.drawing.clipped(layout.plot(), |drawing| {
            flushes.iter().for_each(|flushes| waits::draw_flushes(drawing, layout, flushes));
            path.iter().for_each(|path| waits::draw_critical_path(drawing, layout, path));
            setting.trail.iter().for_each(|trail| waits::draw_trail(drawing, layout, trail));
        });
        emphasis::dim_bystanders(&mut self.drawing, layout, setting.pick.as_ref());
        let between = setting.pick.as_ref().and_then(Pick::messages_between);
        if (view.arrows || between.is_some()) && self.outline.counts.messages > 0 {
            let (lanes, most) = (layout.rows.lanes.clone(), layout::most_arrows(layout.plot()));
            let mut query = ArrowsQuery::new(self.range, lanes, layout.lanes.visible.clone(), most);
            query.between = between;
            let arrows = trace.ask(query)?;
            layout.draw_arrows(&mut self.drawing, &arrows);
            remarks.push(layout::arrows_text(&arrows));
        }
        if let Some(flags) = layout.flags_query(view) {
            layout.draw_flags(&mut self.drawing, &flags, &trace.ask(flags.clone())?);
        }
        Ok(())
    }
}

/// A timeline's colours, and the categories that they are for, if any.
pub fn colouring(
    trace: &Trace,
    view: &TimelineView,
    range: TimeRange,
    lanes: &Lanes,
    palette: Palette,
) -> Result<(Colouring, Vec<Category>)> {
    let Paint::Gradient { scale, logarithmic } = view.paint else {
        let categories = trace.ask(CategoriesQuery(view.signal.clone()))?;
        return Ok((Colouring::Categories(palette.colours(&categories)), categories));
    };
    let extent = trace.ask(ValueExtentQuery::new(view.signal.clone(), range, lanes.clone()))?;
    Ok((layout::amounts_colouring(view, layout::gradient(scale.or(extent), logarithmic)), Vec::new()))
}
