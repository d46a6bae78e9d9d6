//! What the lab's panel and its question share of their looks.

use egui::{Button, Color32, RichText, vec2};

use super::prose::TEXT_SIZE;
use crate::drawing::theme::Colours;
use crate::labs::Outcome;

pub fn colour_of(outcome: Outcome, colours: Colours) -> Color32 {
    match (outcome, colours.dark) {
        (Outcome::Open, _) => colours.line,
        (Outcome::Right | Outcome::Done, false) => Color32::from_rgb(0, 122, 80),
        (Outcome::Right | Outcome::Done, true) => Color32::from_rgb(84, 206, 150),
        (Outcome::Skipped | Outcome::Shown, false) => Color32::from_rgb(170, 76, 0),
        (Outcome::Skipped | Outcome::Shown, true) => Color32::from_rgb(255, 178, 92),
    }
}

pub fn main_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).size(TEXT_SIZE)).min_size(vec2(76.0, 26.0))
}
