//! Collective calls and their arguments, from events.

use crate::format::paraver::extrae;
use crate::model::{Argument, Event, EventType, FunctionId, Outline, Slice, TimeRange, TrackLog};

pub const TYPES: [EventType; 5] = [
    extrae::MPI_COLLECTIVE,
    extrae::COLLECTIVE_SENT_BYTES,
    extrae::COLLECTIVE_RECEIVED_BYTES,
    extrae::COLLECTIVE_IS_ROOT,
    extrae::COLLECTIVE_COMMUNICATOR,
];

pub fn read(outline: &Outline, events: &[Event], log: &mut TrackLog) {
    let is_edge = |event: &Event| event.event_type == extrae::MPI_COLLECTIVE;
    for (place, entry) in events.iter().enumerate().filter(|(_, event)| is_edge(event) && event.value != 0) {
        let (later, opened) = (&events[place + 1..], 2 * place as u64);
        let end = later.iter().find(|event| is_edge(event)).map_or(outline.duration, |exit| exit.time);
        let call = FunctionId::new(FunctionId::MPI_CALLS, entry.value);
        log.slices.push(Slice::new(call, TimeRange::new(entry.time, end), [opened, opened + 1]));
        // Writers put a call's arguments before its entry, after it, or with its exit.
        let before = events[..place].iter().rev().take_while(|event| event.time == entry.time && !is_edge(event));
        let after = later.iter().take_while(|event| event.time <= end && !(is_edge(event) && event.value != 0));
        for (event_type, key) in extrae::COLLECTIVE_ARGUMENTS {
            let found = after.clone().chain(before.clone()).find(|event| event.event_type == event_type);
            log.arguments.extend(found.map(|event| Argument {
                slice: opened,
                time: event.time,
                key,
                value: event.value,
            }));
        }
    }
}
