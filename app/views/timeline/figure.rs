//! A timeline as a figure, with a legend or a colour bar below it.

use egui::{Align2, Rect, vec2};
use trace_core::model::{TimeRange, units};
use trace_core::query::Colouring;
use trace_core::signal::Signal;

use super::fetch::{Image, Marks, Slots};
use super::layout::{self, Layout};
use super::options::TimelineView;
use crate::drawing::axes::{LaneAxis, TimeAxis};
use crate::drawing::keys;
use crate::views::common::amounts::amount;
use crate::views::common::asker::Fetched;
use crate::views::common::figure::{Figure, MARGIN};
use crate::views::common::legend::Entry;
use crate::views::common::sight::Sight;
use crate::workspace::Pick;

pub fn draw(view: &TimelineView, slots: &mut Slots, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
    let (rows, visible) = slots.fetch_rows(view, sight)?;
    if rows.lanes.is_empty() {
        let why = "There are no rows to show";
        figure.drawing.text(figure.body.center(), Align2::CENTER_CENTER, why, figure.colours.weak_text);
        return Ok(String::new());
    }
    let key = slots.fetch_key(view, &rows.lanes, sight)?;
    let (plot, time) = match &key.colouring {
        Colouring::Categories(_) => {
            let entries = slots.fetch_legend(view, &key, rows.painted().slice(visible.clone()), sight)?;
            let label = |it: &Entry| (it.colour, format!("{} {}", it.category.name, units::percent(it.share)));
            figure.frame_with_legend(sight.range(), entries.iter().map(label).collect())
        }
        amounts => frame_with_colour_bar(figure, sight.range(), &view.signal, amounts),
    };
    let lanes = LaneAxis { visible, y: plot.y_range() };
    let layout = Layout { outline: sight.outline, rows: &rows, time, lanes, colours: figure.colours };
    let size = [plot.width(), plot.height()].map(|side| side as u32 * figure.page.scale);
    let image = slots.fetch_image(view, &key, &layout, size, sight)?;
    let marks = slots.fetch_marks(view, &layout, sight)?;

    layout.draw_names(&mut figure.drawing);
    image.draw(&mut figure.drawing, &layout, &key);
    marks.iter().for_each(|marks| marks.draw(&mut figure.drawing, &layout, sight));
    figure.draw_bookmarks(plot, time, sight.bookmarks);
    Ok(remark(&image, marks.as_ref(), sight.pick))
}

fn frame_with_colour_bar(
    figure: &mut Figure,
    range: TimeRange,
    signal: &Signal,
    colouring: &Colouring,
) -> (Rect, TimeAxis) {
    let (plot, time) = figure.frame(range, keys::SWATCH_LINE_HEIGHT);
    if let Colouring::Gradient(gradient) | Colouring::Heights(gradient) = colouring {
        let size = vec2(plot.width().min(420.0), keys::SWATCH_LINE_HEIGHT);
        let bar = Rect::from_min_size(plot.left_bottom() + vec2(0.0, MARGIN), size);
        let format = |value| amount(signal, value);
        keys::colour_bar(&mut figure.drawing, bar, gradient, format, figure.colours);
        if gradient.logarithmic {
            let at = bar.left_center() - vec2(10.0, 0.0);
            figure.drawing.text(at, Align2::RIGHT_CENTER, "log scale", figure.colours.weak_text);
        }
    }
    (plot, time)
}

/// Says what the marks mean, and what a pixel shows.
fn remark(image: &Image, marks: Option<&Marks>, pick: Option<&Pick>) -> String {
    let mut remarks = Vec::new();
    remarks.extend(image.hatching.is_some().then(|| "striped: waiting".to_owned()));
    if let Some(marks) = marks {
        remarks.extend(marks.critical_path.is_some().then(|| "thick line: critical path".to_owned()));
        remarks.extend(marks.arrows.as_ref().map(|arrows| layout::arrows_text(&arrows.answer)));
    }
    remarks.push(match (pick, &image.painted.query.highlight) {
        (Some(Pick::Value { name, .. }), Some(_)) => format!("highlighted: {name}"),
        _ => layout::rule_text(&image.painted.query, image.painted.answer.rule).to_owned(),
    });
    remarks.join(" · ")
}
