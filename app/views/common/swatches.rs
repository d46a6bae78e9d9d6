//! The colours of a signal's values, worked out once and the same in every view of a trace.

use std::sync::Arc;

use trace_core::query::{CategoriesQuery, Category, Rgb};
use trace_core::signal::{Meaning, Signal};

use super::asker::{Fetched, Reply};
use super::sight::Sight;
use crate::jobs::worker::Slot;

#[derive(Default)]
pub struct Swatches {
    all: Slot<CategoriesQuery>,
    last: Option<Known>,
}

struct Known {
    all: Reply<CategoriesQuery>,
    categories: Vec<Category>,
    /// The theme, and whether the trace's colours are used.
    looks: [bool; 2],
    colours: Vec<Rgb>,
}

impl Swatches {
    /// `categories` are values of `signal`.
    pub fn fetch(&mut self, signal: &Signal, categories: &[Category], sight: &Sight) -> Fetched<&[Rgb]> {
        // Tasks are few among the functions, and most need to be told apart from each other.
        let is_function = signal.meaning() == Meaning::Function && *signal != Signal::tasks();
        let among = if is_function { Signal::functions() } else { signal.clone() };
        let all = sight.asker.ask_exactly(&mut self.all, CategoriesQuery(among))?;
        let looks = [sight.palette.theme.dark, sight.palette.trace_colours.is_some()];
        self.last.take_if(|last| !Arc::ptr_eq(&last.all, &all) || last.categories != categories || last.looks != looks);
        let known = || Known {
            colours: sight.palette.colours_among(categories, &all.answer),
            all,
            categories: categories.to_vec(),
            looks,
        };
        Ok(&self.last.get_or_insert_with(known).colours)
    }
}
