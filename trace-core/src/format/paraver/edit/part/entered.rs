//! The calls, functions and phases that a thread is in, worked out from its events.

use crate::format::paraver::extrae;
use crate::model::{Event, EventType, Labels};
use crate::platform::memory::Column;

/// A type that is only ever entered must not fill the memory.
const MOST_ENTRIES: usize = 4096;

/// Extrae gives a function's source line in the type that is this much higher.
const LINE_TYPE_OFFSET: EventType = 100;

/// What an event type means for the edges of a part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A value enters a function, and 0 leaves the innermost one.
    Nested,
    /// A value holds until the next one, and 0 means none.
    Lasting,
    /// It describes the MPI call that is entered at the same time.
    CallDetail,
    /// A counter or another amount, which would count twice if it were repeated.
    Amount,
}

impl Role {
    pub fn of(event_type: EventType, labels: &Labels) -> Self {
        let functions = [extrae::USER_FUNCTION, extrae::OPENMP_FUNCTION, extrae::OPENMP_TASK_FUNCTION];
        let collective = extrae::COLLECTIVE_SENT_BYTES..=extrae::COLLECTIVE_COMMUNICATOR;
        if functions.iter().any(|&it| event_type == it || event_type == it + LINE_TYPE_OFFSET) {
            Self::Nested
        } else if [extrae::CALLERS, extrae::CALLER_LINES, collective].iter().any(|it| it.contains(&event_type)) {
            Self::CallDetail
        } else if labels.names_values(event_type) {
            Self::Lasting
        } else {
            Self::Amount
        }
    }
}

/// The events that are still in force, oldest first.
#[derive(Default)]
pub struct Entered(Vec<(Event, Role)>);

impl Entered {
    pub fn add(&mut self, event: &Event, role: Role) {
        if role == Role::Amount {
            return;
        }
        if role != Role::Nested || event.value == 0 {
            self.leave(event.event_type);
        }
        if (event.value != 0 || role == Role::CallDetail) && self.0.len() < MOST_ENTRIES {
            self.0.push((*event, role));
        }
    }

    /// Takes out of the first `events` of a part the exits that only end what came before it, so that no call
    /// of no length is made up.
    pub fn settle_exits(&mut self, events: &mut Column<Event>, start: i64) {
        let mut entered_anew = Vec::new();
        events.retain(|event| {
            let is_open =
                |&(open, role): &(Event, Role)| open.event_type == event.event_type && role != Role::CallDetail;
            if event.time > start || entered_anew.contains(&event.event_type) || !self.0.iter().any(is_open) {
                return true;
            }
            if event.value == 0 {
                self.leave(event.event_type);
            } else {
                entered_anew.push(event.event_type);
            }
            event.value != 0
        });
    }

    /// The events that put a thread where this one is.
    pub fn entries(&self) -> Vec<Event> {
        let call = self.0.iter().map(|(event, _)| event).rfind(|it| extrae::MPI_CALLS.contains(&it.event_type));
        let is_current = |event: &Event, role| role != Role::CallDetail || call.is_some_and(|it| it.time == event.time);
        self.0.iter().filter(|(event, role)| is_current(event, *role)).map(|(event, _)| *event).collect()
    }

    /// The events that take it out again, innermost first.
    pub fn exits(&self) -> Vec<Event> {
        let open = self.0.iter().rev().filter(|(_, role)| *role != Role::CallDetail);
        open.map(|&(event, _)| Event { value: 0, ..event }).collect()
    }

    fn leave(&mut self, event_type: EventType) {
        if let Some(place) = self.0.iter().rposition(|(open, _)| open.event_type == event_type) {
            self.0.remove(place);
        }
    }
}
