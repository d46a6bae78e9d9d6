//! A tiny timeline that shows what a term means.

use egui::{Align2, Color32, Rect, Vec2, pos2, vec2};
use trace_core::query::Heading;

use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, palette};

pub const WIDTH: f32 = 230.0;
const NAME_WIDTH: f32 = 58.0;
const ROW_HEIGHT: f32 = 16.0;
const GAP: f32 = 5.0;

/// The letter of each of [`Heading::ALL`]: work, waiting, transfer, overhead, I/O, idle, the tracer and unexplained.
const LETTERS: [char; 8] = ['=', 'w', 't', 'o', 'f', '.', 'r', '?'];

/// Its rows are divided by `/`. Each is a name, a colon, and a letter for each moment; a space is nothing. The part that
/// the term is about is in brackets. `>` and `<` mark where an arrow starts and where it ends.
#[derive(Clone, Copy)]
pub struct Sketch(pub &'static str);

impl Sketch {
    pub fn size(self) -> Vec2 {
        vec2(WIDTH, self.0.split('/').count() as f32 * (ROW_HEIGHT + GAP))
    }

    pub fn draw(self, drawing: &mut Drawing, rect: Rect, colours: Colours) {
        let rows = || self.0.split('/').filter_map(|row| row.split_once(':'));
        let moments = rows().map(|row| row.1.chars().filter(|it| !"[]<>".contains(*it)).count()).max().unwrap_or(1);
        let step = (rect.width() - NAME_WIDTH - 2.0) / moments as f32;
        let (mut frames, mut starts, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for (place, (name, letters)) in rows().enumerate() {
            let y = rect.top() + (place as f32 + 0.5) * (ROW_HEIGHT + GAP);
            let part =
                |from: f32, to: f32| Rect::from_x_y_ranges(from..=to, y - ROW_HEIGHT / 2.0..=y + ROW_HEIGHT / 2.0);
            let (mut x, mut opened) = (rect.left() + NAME_WIDTH, 0.0);
            drawing.text(pos2(x - 5.0, y), Align2::RIGHT_CENTER, name.trim(), colours.weak_text);
            for run in letters.as_bytes().chunk_by(|one, next| one == next) {
                match run[0] {
                    b'[' => opened = x,
                    b']' => frames.push(part(opened, x)),
                    b'>' => starts.push(pos2(x, y)),
                    b'<' => ends.push(pos2(x, y)),
                    letter => {
                        let end = x + step * run.len() as f32;
                        let heading = LETTERS.iter().position(|&it| it == letter as char).map(|it| Heading::ALL[it]);
                        heading.inspect(|&it| drawing.fill(part(x, end), colour_of(it)));
                        x = end;
                    }
                }
            }
        }
        frames.into_iter().for_each(|frame| drawing.frame(frame, 2.0, colours.text));
        for (place, &to) in ends.iter().enumerate() {
            let Some(&from) = starts.get(place).or(starts.last()) else { break };
            let back = (from - to).normalized() * 6.0;
            drawing.line([from, to], 1.2, colours.text);
            drawing.line([to + back + back.rot90() / 2.0, to, to + back - back.rot90() / 2.0], 1.2, colours.text);
        }
    }
}

pub fn colour_of(heading: Heading) -> Color32 {
    theme::colour(palette::heading(heading))
}
