//! What a trace's raw records mean. A Paraver trace's slices are not stored: they are read from its events.

mod calls;
mod collectives;
mod constructs;
mod describe;
mod devices;
mod new_openmp;
mod places;
mod polling;
mod tasks;

use self::calls::Calls;
pub use self::devices::with_streams;
use super::extrae;
use crate::Result;
use crate::model::{Event, EventType, Grid, Outline, TaskLink, TrackLog, Wanted};
use crate::store::{Interpreter, Origin, Store};

/// Fills in what an outline's numbers mean, and returns what reads its records.
pub fn describe(outline: &mut Outline) -> Box<dyn Interpreter> {
    let calls = Calls::new(outline);
    describe::vocabulary(outline);
    if !outline.has_slices {
        outline.program = describe::program(outline, &calls);
        outline.program.functions.extend(devices::functions(outline));
    }
    Box::new(Extrae { calls })
}

/// The type that stands for a usual one in this trace.
fn recorded_as(outline: &Outline, usual: EventType) -> EventType {
    let of_tasks = (usual == extrae::OPENMP_TASK_FUNCTION).then(|| tasks::own_type(outline)).flatten();
    of_tasks.unwrap_or_else(|| new_openmp::recorded_as(outline, usual))
}

struct Extrae {
    calls: Calls,
}

impl Interpreter for Extrae {
    fn event_types(&self, outline: &Outline, wanted: Wanted) -> Vec<EventType> {
        let mut types: Vec<EventType> = match wanted {
            Wanted::Collectives => collectives::TYPES.to_vec(),
            Wanted::Flushes => vec![extrae::FLUSH],
            Wanted::Everything => {
                self.calls.event_types(wanted).chain(constructs::TYPES).chain(extrae::FAILED_TESTS).collect()
            }
            Wanted::Calls | Wanted::CallPaths | Wanted::CallSites => self.calls.event_types(wanted).collect(),
        };
        if types.contains(&extrae::OPENMP_FUNCTION) {
            types.extend(new_openmp::types(outline).chain(tasks::own_type(outline)));
        }
        types.retain(|&event_type| outline.has_events(event_type));
        types.sort_unstable();
        types.dedup();
        types
    }

    fn read(&self, outline: &Outline, thread: u32, events: &[Event], wanted: Wanted, log: &mut TrackLog) {
        let events = &*new_openmp::in_usual_numbers(outline, events);
        let events = &*tasks::in_usual_numbers(outline, events);
        match wanted {
            Wanted::Collectives => collectives::read(outline, events, log),
            Wanted::Flushes => constructs::read_flushes(events, log),
            Wanted::Calls | Wanted::CallPaths | Wanted::CallSites => self.calls.read(outline, events, wanted, log),
            Wanted::Everything => {
                self.calls.read(outline, events, wanted, log);
                constructs::read(outline, thread, events, log);
                polling::read(outline, events, &mut log.constructs);
            }
        }
        log.last_record = events.last().map_or(0, |event| event.time);
    }

    fn origin(&self, outline: &Outline, events: &[Event]) -> Origin {
        Origin { callers: places::callers(outline, events), line: places::recorded_line(outline, events) }
    }

    fn grid(&self, store: &Store) -> Result<Option<Grid>> {
        places::grid(store)
    }

    fn task_links(&self, store: &Store) -> Result<Vec<TaskLink>> {
        tasks::links(store)
    }
}
