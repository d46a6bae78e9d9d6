//! The ledger as one stacked bar, with a key beneath it.

use egui::{Pos2, Rect, pos2, vec2};
use trace_core::model::units;
use trace_core::query::{Heading, Ledger};

use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, keys, palette, text_width};

const BAR_HEIGHT: f32 = 18.0;
const GAP: f32 = 4.0;

/// A smaller share would read 0%. It is in the bar all the same.
const LEAST_SHARE_IN_KEY: f64 = 0.005;

/// A heading's place in the bar and, if it has one, in the key.
pub struct Part {
    pub heading: Heading,
    pub in_bar: Rect,
    pub in_key: Option<Rect>,
}

/// Like `Waiting 12%`.
pub fn label(ledger: &Ledger, heading: Heading) -> String {
    format!("{} {}", heading.title(), units::whole_percent(ledger.share(heading)))
}

/// The headings that the key names, in one line of text.
pub fn in_words(ledger: &Ledger) -> String {
    in_key(ledger).map(|heading| label(ledger, heading)).collect::<Vec<_>>().join(" · ")
}

fn in_key(ledger: &Ledger) -> impl Iterator<Item = Heading> {
    Heading::ALL.into_iter().filter(|&heading| ledger.share(heading) >= LEAST_SHARE_IN_KEY)
}

/// Returns the parts, and the height that it takes.
pub fn draw(drawing: &mut Drawing, top_left: Pos2, width: f32, ledger: &Ledger, colours: Colours) -> (Vec<Part>, f32) {
    let key_origin = top_left + vec2(0.0, BAR_HEIGHT + GAP);
    let labels = keys::flow_swatches(in_key(ledger).map(|heading| label(ledger, heading)), width);
    let height = BAR_HEIGHT + GAP + labels.last().map_or(0.0, |(at, _)| at.y + keys::SWATCH_LINE_HEIGHT);
    let (mut labels, mut left) = (in_key(ledger).zip(labels).peekable(), top_left.x);
    let mut part = |heading: Heading| {
        let in_bar =
            Rect::from_min_size(pos2(left, top_left.y), vec2(width * ledger.share(heading) as f32, BAR_HEIGHT));
        left = in_bar.right();
        drawing.fill(in_bar, theme::colour(palette::heading(heading)));
        let in_key = labels.next_if(|(named, _)| *named == heading).map(|(_, (at, text))| {
            let rect = Rect::from_min_size(
                key_origin + at.to_vec2(),
                vec2(text_width(&text) + 18.0, keys::SWATCH_LINE_HEIGHT),
            );
            keys::swatch(drawing, rect.min, palette::heading(heading), text, colours);
            rect
        });
        Part { heading, in_bar, in_key }
    };
    let parts = Heading::ALL.into_iter().filter(|&heading| ledger.share(heading) > 0.0).map(&mut part).collect();
    (parts, height)
}
