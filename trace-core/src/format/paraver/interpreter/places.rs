//! Places that labels spell out: callers, lines of source, and coordinates in a grid.

use crate::Result;
use crate::format::paraver::extrae;
use crate::model::{Event, EventType, Grid, Level, Outline, SourceLine, TimeRange};
use crate::store::Store;

/// Extrae labels a line `a.c:9 [./src/a.c:9, ./a.out]`.
pub fn without_long_form(label: &str) -> &str {
    label.split_once(" [").map_or(label, |(short, _)| short)
}

/// From `file:line`, or from the older `line (file)` and `line (file, binary)`.
pub fn parse_line(label: &str) -> Option<SourceLine> {
    let older = || label.split_once(" (").and_then(|(line, rest)| Some((rest.split([',', ')']).next()?, line)));
    let (file, line) = older().or_else(|| label.rsplit_once(':'))?;
    Some(SourceLine { file: file.to_owned(), line: line.trim().parse().ok().filter(|&line| line > 0)? })
}

/// The line that some events of one instant name, with the file's whole path where the label has it.
pub fn recorded_line(outline: &Outline, events: &[Event]) -> Option<SourceLine> {
    let line_types = extrae::CALLER_LINES.chain([extrae::USER_FUNCTION_LINE, extrae::OPENMP_FUNCTION_LINE]);
    let mut labels = line_types
        .filter_map(|it| outline.labels.event_value(it, events.iter().find(|event| event.event_type == it)?.value));
    labels.find_map(|label| parse_line(label.split_once('[').map_or(label, |(_, long)| long).split([',', ']']).next()?))
}

/// Innermost first, each like `main, matmul.c:16`.
pub fn callers(outline: &Outline, events: &[Event]) -> Vec<String> {
    let label = |event_type: EventType| {
        outline.labels.event_value(event_type, events.iter().rfind(|event| event.event_type == event_type)?.value)
    };
    let caller = |(function_type, line_type): (EventType, EventType)| {
        let parts: Vec<&str> =
            label(function_type).into_iter().chain(label(line_type).map(without_long_form)).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    };
    extrae::CALLERS.zip(extrae::CALLER_LINES).filter_map(caller).collect()
}

/// The first grid among the events of [`extrae::COORDINATES`].
pub fn grid(store: &Store) -> Result<Option<Grid>> {
    let (outline, hierarchy) = (&store.outline, &store.outline.hierarchy);
    let types: Vec<EventType> =
        outline.event_types.iter().copied().filter(|it| extrae::COORDINATES.contains(it)).collect();
    let grid_of = |event_type: &EventType| Some(outline.labels.event_type(*event_type)?.split_once(" in ")?.1);
    let mut grids = types.chunk_by(|one, next| grid_of(one) == grid_of(next));
    let Some(types) = grids.find(|types| grid_of(&types[0]) != Some(extrae::GRID_OF_ALL_THREADS)) else {
        return Ok(None);
    };
    let rows = store.events(0..hierarchy.rows(Level::Thread), types, TimeRange::ALL)?;
    let coordinate = |task: u32, event_type: EventType| {
        let mut events = hierarchy.children(Level::Task, task).flat_map(|thread| &rows[thread as usize]);
        u32::try_from(events.find(|event| event.event_type == event_type)?.value).ok()
    };
    let dimension = |&event_type| (0..hierarchy.rows(Level::Task)).map(|task| coordinate(task, event_type)).collect();
    Ok(Some(Grid { coordinates: types.iter().map(dimension).collect() }))
}

#[test]
fn lines_are_read_in_the_old_form_and_the_new() {
    let lines = ["./src/a.c:9", "92 (b.h, lib.so)", "7 (c.c", "0 (c.c, c)", "??:0", "End"].map(parse_line);
    let line = |file: &str, line| Some(SourceLine { file: file.to_owned(), line });
    assert_eq!(lines, [line("./src/a.c", 9), line("b.h", 92), line("c.c", 7), None, None, None]);
}
