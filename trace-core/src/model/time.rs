//! Time is a whole number of nanoseconds: real timestamps are past what an `f64` holds.

use serde::{Deserialize, Serialize};

/// Nanoseconds since the start of the trace.
pub type Time = i64;

/// How far two clocks may be apart after they are compared. It is about how unevenly ranks leave a barrier.
pub(crate) const CLOCK_SLACK_NS: Time = 200_000;

/// The latest time that a record may have, about 73 years. It leaves room to add and subtract times.
pub(crate) const MAX_TIME: Time = 1 << 61;

/// The times from `start` up to, and not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimeRange {
    pub start: Time,
    pub end: Time,
}

impl TimeRange {
    /// Every time that a trace can hold.
    pub const ALL: Self = Self { start: 0, end: MAX_TIME + 1 };

    pub const fn new(start: Time, end: Time) -> Self {
        Self { start, end }
    }

    /// The length in nanoseconds, 0 if the range is backwards.
    pub fn duration(self) -> Time {
        self.end.saturating_sub(self.start).max(0)
    }

    pub fn contains(self, time: Time) -> bool {
        self.start <= time && time < self.end
    }

    /// The part that lies in `other` too; its duration is 0 if there is none.
    pub fn intersect(self, other: Self) -> Self {
        let start = self.start.max(other.start);
        Self { start, end: self.end.min(other.end).max(start) }
    }

    /// The least range that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// Those of `items`, which are in order and apart, that reach into this range.
    pub(crate) fn reaching<T>(self, items: &[T], span: impl Fn(&T) -> Self) -> &[T] {
        let rest = &items[items.partition_point(|item| span(item).end <= self.start)..];
        &rest[..rest.partition_point(|item| span(item).start < self.end)]
    }

    /// So many equal parts, or fewer if some would be empty.
    pub(crate) fn parts(self, count: u32) -> Vec<Self> {
        let count = i128::from(count).min(self.duration().into()).max(1);
        let edge = |part: i128| self.start + (i128::from(self.duration()) * part / count) as Time;
        (0..count).map(|part| Self::new(edge(part), edge(part + 1))).collect()
    }

    /// Drops the items that are over at `time`. Returns the one that holds then, and until when that answer holds.
    pub(crate) fn advance<'a, T>(items: &mut &'a [T], time: Time, span: impl Fn(&T) -> Self) -> (Option<&'a T>, Time) {
        *items = &items[items.iter().take_while(|item| span(item).end <= time).count()..];
        match items.first() {
            Some(item) if span(item).start <= time => (Some(item), span(item).end),
            next => (None, next.map_or(Time::MAX, |item| span(item).start)),
        }
    }

    /// Whether something that lasts from `first` to `last`, both included, is in the range at some time.
    pub(crate) fn touches(self, first: Time, last: Time) -> bool {
        first < self.end && last >= self.start
    }
}
