//! What the user has written down about a trace.

use serde::{Deserialize, Serialize};
use trace_core::model::{TimeRange, units};

use super::Place;
use crate::system::merge;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notebook {
    pub text: String,
    pub bookmarks: Vec<Bookmark>,
}

/// Without a name and a note, it is a plain mark.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bookmark {
    pub name: String,
    pub range: TimeRange,
    /// As the filter of rows takes them.
    pub ranks: String,
    pub note: String,
}

impl Notebook {
    pub fn has_writing(&self) -> bool {
        !self.text.is_empty() || !self.bookmarks.iter().all(Bookmark::is_plain)
    }

    /// See [`merge`].
    pub fn merged(base: &Self, mine: &Self, theirs: &Self) -> Self {
        Self {
            text: merge::text(&base.text, &mine.text, &theirs.text),
            bookmarks: merge::list_by([base, mine, theirs].map(|it| &it.bookmarks[..]), |old, new| {
                old.range == new.range
            }),
        }
    }

    /// Adds what `other` has gained since it was `seen`, and removes nothing.
    pub fn add_new(&mut self, seen: &Self, other: &Self) {
        let (seen_lines, lines) = (merge::lines(&seen.text), merge::lines(&other.text));
        let still_there = Self {
            text: merge::common(&seen_lines, &lines).join("\n"),
            bookmarks: merge::common(&seen.bookmarks, &other.bookmarks),
        };
        *self = Self::merged(&still_there, self, other);
    }

    /// Takes a plain mark away, but never what has been written.
    pub fn toggle_mark(&mut self, range: TimeRange) {
        match self.bookmarks.iter().position(|it| it.range == range) {
            Some(place) if self.bookmarks[place].is_plain() => drop(self.bookmarks.remove(place)),
            Some(_) => {}
            None => self.bookmarks.push(Bookmark { range, ..Bookmark::default() }),
        }
    }
}

impl Bookmark {
    pub fn is_plain(&self) -> bool {
        self.name.is_empty() && self.note.is_empty()
    }

    /// The name, or else how long it lasts.
    pub fn label(&self) -> Option<String> {
        let duration = || (self.range.duration() > 0).then(|| units::duration(self.range.duration() as f64));
        Some(self.name.clone()).filter(|name| !name.is_empty()).or_else(duration)
    }

    /// An instant is shown amid `span` of time.
    pub fn place(&self, span: i64) -> Place {
        let around = TimeRange::new(self.range.start - span / 2, self.range.start + span / 2);
        let range = if self.range.duration() > 0 { self.range } else { around };
        Place { range: Some(range), ranks: Some(self.ranks.clone()), ..Place::default() }
    }
}
