//! Extrae's `libnewomp*` libraries have event types of their own. These are read as the usual ones.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::format::paraver::extrae::{self, lock};
use crate::model::{Event, EventType, Outline};

const ALL: RangeInclusive<EventType> = 60_000..=60_019;
// These two nest, and a 0 ends the innermost.
const PARALLEL: EventType = 60_002;
const SYNCHRONISATION: EventType = 60_004;
const LOCK: EventType = 60_005;
const FUNCTION: EventType = 60_012;

/// The types whose values need no change, each with the usual one.
const RENAMED: [(EventType, EventType); 4] = [
    (60_006, extrae::OPENMP_LOCK_NAME),
    (FUNCTION, extrae::OPENMP_FUNCTION),
    (60_013, extrae::OPENMP_FUNCTION_LINE),
    (60_018, extrae::OPENMP_TASK_FUNCTION),
];

/// A program may use such low numbers for events of its own, but hardly just these two.
fn is_used(outline: &Outline) -> bool {
    outline.has_events(PARALLEL) && outline.has_events(FUNCTION) && !outline.has_events(extrae::OPENMP_FUNCTION)
}

pub fn is_own_type(outline: &Outline, event_type: EventType) -> bool {
    ALL.contains(&event_type) && is_used(outline)
}

pub fn types(outline: &Outline) -> impl Iterator<Item = EventType> {
    let types = RENAMED.into_iter().map(|it| it.0).chain([PARALLEL, SYNCHRONISATION, LOCK]);
    types.take(if is_used(outline) { usize::MAX } else { 0 })
}

/// The type that stands for a usual one in this trace.
pub fn recorded_as(outline: &Outline, usual: EventType) -> EventType {
    let mut pairs = RENAMED.into_iter().chain([(PARALLEL, extrae::OPENMP_PARALLEL)]);
    pairs.find(|it| it.1 == usual && is_used(outline)).map_or(usual, |it| it.0)
}

pub fn in_usual_numbers<'a>(outline: &Outline, events: &'a [Event]) -> Cow<'a, [Event]> {
    if !is_used(outline) {
        return Cow::Borrowed(events);
    }
    // For each of the two that nest: the usual type, if any, of each that is open.
    let mut open: [Vec<Option<EventType>>; 2] = Default::default();
    let usual = |event: &Event| {
        let (event_type, value) = match (event.event_type, event.value) {
            (nesting @ (PARALLEL | SYNCHRONISATION), value) => {
                let open = &mut open[usize::from(nesting == PARALLEL)];
                let usual = match (nesting, value) {
                    (_, 0) => return Some(Event { event_type: open.pop()??, ..*event }),
                    // The forks of a region, a loop, sections and teams.
                    (PARALLEL, 1 | 3 | 5 | 7) => Some(extrae::OPENMP_PARALLEL),
                    // A barrier, and a join that waits.
                    (SYNCHRONISATION, 26 | 27) => Some(extrae::OPENMP_BARRIER),
                    (SYNCHRONISATION, 34) => Some(extrae::OPENMP_TASK_WAIT),
                    _ => None,
                };
                open.push(usual);
                (usual?, 1)
            }
            (LOCK, 38) => (extrae::OPENMP_LOCK, lock::REQUESTED),
            (LOCK, 39) => (extrae::OPENMP_LOCK, lock::HELD),
            (LOCK, 40) => (extrae::OPENMP_LOCK, lock::RELEASING),
            (LOCK, _) => (extrae::OPENMP_LOCK, lock::FREE),
            (other, value) => (RENAMED.iter().find(|it| it.0 == other).map_or(other, |it| it.1), value),
        };
        Some(Event { event_type, value, ..*event })
    };
    events.iter().filter_map(usual).collect()
}
