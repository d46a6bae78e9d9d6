//! Loops of failed tests and probes, of which Extrae records only the first, their count and their time.

use crate::format::paraver::extrae::FAILED_TESTS;
use crate::model::{Construct, ConstructKind, Event, Outline, Time, TimeRange};

/// Adds those that have no work between their tests.
pub fn read(outline: &Outline, events: &[Event], found: &mut Vec<Construct>) {
    if !FAILED_TESTS.into_iter().any(|event_type| outline.has_events(event_type)) {
        return;
    }
    // For each kind of test: when the first failed.
    let mut firsts: [Option<Time>; 4] = [None; _];
    let counts: Vec<&Event> = events.iter().filter(|event| FAILED_TESTS.contains(&event.event_type)).collect();
    for instant in counts.chunk_by(|one, next| one.time == next.time) {
        for count in instant.iter().filter(|event| event.event_type % 2 == 0) {
            let first = &mut firsts[(count.event_type - FAILED_TESTS.start()) as usize / 2];
            let Some(start) = std::mem::replace(first, (count.value == 0).then_some(count.time)) else { continue };
            let Some(time) = instant.iter().find(|event| event.event_type == count.event_type + 1) else { continue };
            let range = TimeRange::new(start, count.time);
            // Older versions give the time between the tests, and their label says so.
            let is_between = outline.labels.event_type(time.event_type).is_some_and(|name| name.contains("outside"));
            let between = if is_between { time.value } else { range.duration().saturating_sub(time.value) };
            if count.value > 0
                && between <= (range.duration() / 10).max(count.value.saturating_mul(Construct::MOST_POLLING_GAP))
            {
                found.push(Construct { range, kind: ConstructKind::Polling, depth: 0 });
            }
        }
    }
}
