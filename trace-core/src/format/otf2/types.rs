//! The event types for what Extrae has no number for, and the names of all but functions and metrics.

use super::definitions::Definitions;
use super::events::MARKS;
use crate::format::paraver::projection;
use crate::model::{EventType, Labels};

pub const MARK: EventType = 91_000_001;
pub const TASK_CREATED: EventType = 91_000_002;
pub const TASK_RUNNING: EventType = 91_000_003;
pub const TASK_COMPLETED: EventType = 91_000_004;
pub const IO_OPERATION: EventType = 91_000_005;
pub const IO_FILE: EventType = 91_000_006;
pub const IO_BYTES: EventType = 91_000_007;

// Each of these starts a run of types.
pub const FIRST_METRIC: EventType = 92_000_000;
pub const FIRST_PARAMETER: EventType = 93_000_000;
pub const MOST_IN_A_RUN: u32 = 1_000_000;

type ValueNames = &'static [(u8, &'static str)];

pub fn name_fixed_types(definitions: &Definitions, labels: &mut Labels) {
    projection::name_event_types(labels);
    let fixed: [(EventType, &str, ValueNames); 6] = [
        (MARK, "Other record", MARKS),
        (TASK_CREATED, "Task created", &[]),
        (TASK_RUNNING, "Task running", &[]),
        (TASK_COMPLETED, "Task completed", &[]),
        (IO_OPERATION, "I/O operation", &[(0, "End"), (1, "Read"), (2, "Write"), (3, "Flush")]),
        (IO_BYTES, "Bytes in I/O operation", &[]),
    ];
    for (event_type, name, values) in fixed {
        let values = values.iter().map(|&(value, name)| (value.into(), name.to_owned()));
        labels.name_types([(event_type, name)], values.collect());
    }
    let file_name = |(&handle, &(name, file)): (&u32, &(u32, u32))| {
        (value_of_id(handle), definitions.string(definitions.io_files.get(&file).copied().unwrap_or(name)).to_owned())
    };
    labels.name_types([(IO_FILE, "File of I/O operation")], definitions.io_handles.iter().map(file_name).collect());
}

/// Ids start at 0, which as an event's value ends something.
pub fn value_of_id(id: u32) -> i64 {
    i64::from(id) + 1
}
