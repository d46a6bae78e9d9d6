//! The states and loop events of some threads, and a way to walk along such lists.

use std::ops::Range;

use crate::Result;
use crate::model::{Event, EventType, Outline, State, StateKind, TimeRange};
use crate::platform::memory::Column;
use crate::store::Store;
use crate::summary::signal::state_spans;

pub struct Records<'a> {
    outline: &'a Outline,
    first_thread: u32,
    states: Vec<Column<State>>,
    /// Requests for a chunk, and schedules.
    events: Vec<Column<Event>>,
}

impl<'a> Records<'a> {
    pub fn read(store: &'a Store, threads: Range<u32>, range: TimeRange) -> Result<Self> {
        let outline = &*store.outline;
        let is_wanted = |&it: &EventType| Some(it) == outline.vocabulary.chunk_requests || is_schedule(outline, it);
        let types: Vec<EventType> = outline.event_types.iter().copied().filter(is_wanted).collect();
        let states = store.states(threads.clone(), TimeRange::ALL)?;
        let states = states.iter().map(|row| state_spans(row, outline.duration)).collect();
        Ok(Self { outline, first_thread: threads.start, states, events: store.events(threads, &types, range)? })
    }

    /// Whether the trace says what the thread does. A filter may have taken the states out.
    pub fn has_states(&self, thread: u32) -> bool {
        !self.states[(thread - self.first_thread) as usize].is_empty()
    }

    /// Those that reach into `range`, in order and apart.
    pub fn states(&self, thread: u32, range: TimeRange) -> &[State] {
        range.reaching(&self.states[(thread - self.first_thread) as usize], span)
    }

    /// The parts of `range` in which the thread works.
    pub fn work(&self, thread: u32, range: TimeRange) -> impl DoubleEndedIterator<Item = TimeRange> {
        let running =
            self.states(thread, range).iter().filter(|state| self.outline.state_kind(state.value) == StateKind::Work);
        running.map(move |state| span(state).intersect(range))
    }

    pub fn events(&self, thread: u32, range: TimeRange) -> &[Event] {
        let events = &self.events[(thread - self.first_thread) as usize];
        range.reaching(events, |event| TimeRange::new(event.time, event.time + 1))
    }
}

/// Tracers have no common number for a loop's schedule, so it is known by its name.
fn is_schedule(outline: &Outline, event_type: EventType) -> bool {
    let name = outline.labels.event_type(event_type).unwrap_or_default();
    name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.eq_ignore_ascii_case("schedule"))
        && outline.labels.names_values(event_type)
}

pub fn span(state: &State) -> TimeRange {
    TimeRange::new(state.start, state.end)
}
