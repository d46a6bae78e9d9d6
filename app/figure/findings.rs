//! The findings, the worst first.

use anyhow::Result;
use egui::pos2;
use trace_core::query::FindingsQuery;

use super::{Figure, LINE_HEIGHT, MARGIN, wrapped};
use crate::advice::{self, Advice};
use crate::drawing::units;

impl Figure<'_> {
    pub(super) fn findings(&mut self) -> Result<String> {
        let (found, colours) = (self.trace.ask(FindingsQuery(self.range))?, self.colours);
        self.paragraph(&advice::verdict(&found), colours.text);
        for (place, finding) in found.findings.iter().enumerate() {
            let Advice { title, what, remedy } = Advice::on(self.outline, finding);
            let texts = [
                (format!("{}. {title} · {}", place + 1, advice::gain(finding, &found)), colours.accent),
                (what, colours.text),
                (format!("Try: {remedy}"), colours.weak_text),
            ];
            let lines: usize = texts.iter().map(|(text, _)| wrapped(text, self.body.width()).len()).sum();
            // One line is kept for the note on those that follow.
            if (lines + 1) as f32 * LINE_HEIGHT + 2.0 * MARGIN > self.body.height() {
                let left_out = units::counted((found.findings.len() - place) as u64, "finding");
                self.paragraph(&format!("No room for {left_out}"), colours.weak_text);
                break;
            }
            let y = self.body.top() + MARGIN - 0.5;
            self.drawing.line([pos2(self.body.left(), y), pos2(self.body.right(), y)], 1.0, colours.line);
            self.body.min.y += 2.0 * MARGIN;
            texts.iter().for_each(|(text, colour)| self.paragraph(text, *colour));
        }
        Ok("ranked by the time to be won".to_owned())
    }
}
