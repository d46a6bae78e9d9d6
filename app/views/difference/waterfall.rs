//! From one run time to the other, in bars that add up.

use egui::{Align2, Rangef, Rect, pos2};
use trace_core::model::{TimeRange, units};
use trace_core::query::Part;
use trace_core::runs::{Change, Difference};

use super::changes::{amount, part_name, sample, signed};
use crate::drawing::axes::{RULER_HEIGHT, TimeAxis};
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, short_name};

const LEAST_BAR_HEIGHT: f32 = 14.0;
const NAME_WIDTH: f32 = 210.0;
const LABEL_WIDTH: f32 = 124.0;

/// A part that changes by less than this share of the longer run joins the rest.
const LEAST_SHARE: f64 = 0.002;

pub struct Bar {
    pub name: String,
    pub label: String,
    pub about: String,
    /// `None` for the two run times and for the rest.
    pub part: Option<Part>,
    from: f64,
    to: f64,
    is_doubtful: bool,
}

/// At most `room` bars. Each starts where the last one ended.
fn bars(difference: &Difference, room: usize) -> Vec<Bar> {
    let [before, after] = difference.runtime_ns.means();
    let (judged, apart): (Vec<_>, Vec<_>) = difference.parts.iter().partition(|(part, _)| part.is_judged());
    let is_large = |(_, change): &&&(Part, Change)| change.amount().abs() >= LEAST_SHARE * before.max(after);
    let large = judged.iter().filter(is_large).count().min(room.saturating_sub(3 + apart.len()));
    let (large, rest) = judged.split_at(if large + 1 == judged.len() { judged.len() } else { large });
    let total = |name: &str, to: f64, label: String| Bar {
        name: name.into(),
        label,
        about: "The whole run".into(),
        part: None,
        from: 0.0,
        to,
        is_doubtful: false,
    };
    let of_part = |(part, change): &&(Part, Change)| {
        let [before, after] = [change.before, change.after].map(|it| sample(it, units::duration));
        Bar {
            about: format!("For the mean thread, {before} before and {after} after"),
            part: Some(part.clone()),
            is_doubtful: !part.is_judged() || change.is_within_spread(),
            ..total(part_name(part), change.amount(), amount(change, units::duration))
        }
    };
    let rest_amount: f64 = rest.iter().map(|(_, change)| change.amount()).sum();
    let rest = (!rest.is_empty()).then(|| Bar {
        about: "The parts that change least, together".into(),
        is_doubtful: true,
        ..total(&units::counted(rest.len() as u64, "other part"), rest_amount, signed(rest_amount, units::duration))
    });
    let mut bars = vec![total("Before", before, sample(difference.runtime_ns.before, units::duration))];
    for step in large.iter().map(of_part).chain(rest).chain(apart.iter().map(of_part)) {
        let from = bars[bars.len() - 1].to;
        bars.push(Bar { from, to: from + step.to, ..step });
    }
    bars.push(total("After", after, sample(difference.runtime_ns.after, units::duration)));
    bars
}

/// Returns each bar with its line.
pub fn draw(drawing: &mut Drawing, rect: Rect, difference: &Difference, colours: Colours) -> Vec<(Rect, Bar)> {
    let room = rect.height() - RULER_HEIGHT;
    let bars = bars(difference, (room / LEAST_BAR_HEIGHT) as usize);
    let height = (room / bars.len() as f32).min(34.0);
    let (least, most) =
        bars.iter().fold((0.0_f64, 1.0_f64), |(least, most), bar| (least.min(bar.to), most.max(bar.to)));
    let x = Rangef::new(rect.left() + NAME_WIDTH, (rect.right() - LABEL_WIDTH).max(rect.left() + NAME_WIDTH + 20.0));
    let axis = TimeAxis { range: TimeRange::new(least as i64, most.ceil() as i64), x };
    let bottom = rect.top() + height * bars.len() as f32;
    axis.draw_ruler(drawing, Rangef::new(bottom, bottom + RULER_HEIGHT), colours);
    let last = bars.len() - 1;
    let draw_bar = |(place, bar): (usize, Bar)| {
        let line =
            rect.with_min_y(rect.top() + place as f32 * height).with_max_y(rect.top() + (place + 1) as f32 * height);
        let colour = if place == 0 || place == last {
            colours.accent
        } else {
            theme::colour(palette::verdict(bar.to < bar.from))
        };
        let span = axis.span_of(TimeRange::new(bar.from.min(bar.to) as i64, bar.from.max(bar.to) as i64));
        drawing.fill(
            Rect::from_x_y_ranges(span, line.y_range().shrink(height / 8.0)),
            colour.gamma_multiply(if bar.is_doubtful { 0.4 } else { 1.0 }),
        );
        if place < last {
            let end = axis.x_of(bar.to as i64);
            drawing.line([pos2(end, line.center().y), pos2(end, line.center().y + height)], 1.0, colours.weak_text);
        }
        let name = short_name(&bar.name, NAME_WIDTH).unwrap_or_default();
        drawing.text(pos2(x.min - 8.0, line.center().y), Align2::RIGHT_CENTER, name, colours.text);
        drawing.text(pos2(span.max + 6.0, line.center().y), Align2::LEFT_CENTER, bar.label.clone(), colours.text);
        (line, bar)
    };
    bars.into_iter().enumerate().map(draw_bar).collect()
}
