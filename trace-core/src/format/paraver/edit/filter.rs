//! `paramedir --filter`: keeps states by name and length, events by type and value, and messages by size.

use std::path::Path;

use super::options::{EventPattern, FilterOptions};
use super::output::Writer;
use crate::format::paraver::{Files, Line, LineKind, Lines};
use crate::model::Labels;
use crate::{Error, Progress, Result};

/// Writes to `out`, which errors call `path`.
pub fn filter(input: &Files, options: &FilterOptions, out: &mut Writer, path: &Path) -> Result<()> {
    let progress = Progress::default();
    let (head, mut lines) = Lines::open(input, &progress)?;
    let states = named_states(input, &head.labels, &options.state_names);
    head.write(head.duration, out).map_err(Error::io(path))?;
    while let Some(mut line) = lines.next_line()? {
        let fields_read = line.fields.len();
        let is_kept = match (line.kind, &line.fields[..]) {
            (LineKind::State, &[.., start, end, state]) => {
                let is_long =
                    options.shortest_state == 0 || end < start || end.saturating_sub(start) >= options.shortest_state;
                !options.discard_states && is_long && states.as_ref().is_none_or(|states| states.contains(&state))
            }
            (LineKind::Events, _) => !options.discard_events && keep_events(&mut line, options),
            (LineKind::Message, &[.., bytes, _]) => {
                !options.discard_messages && bytes.max(0) >= options.smallest_message
            }
            _ => true,
        };
        if is_kept {
            let written = if line.fields.len() == fields_read { line.copy(out) } else { line.write(out) };
            written.map_err(Error::io(path))?;
        }
    }
    Ok(())
}

/// The states to keep, or `None` for all: without a `.pcf`, names mean nothing.
fn named_states(input: &Files, labels: &Labels, names: &[String]) -> Option<Vec<i64>> {
    if names.iter().any(|name| name == "All") || input.pcf.is_none() {
        return None;
    }
    // As in Paraver, a name also picks the states whose labels are a part of it.
    let is_named = |label: &str| !label.is_empty() && names.iter().any(|name| name.contains(label));
    Some(labels.states.iter().filter(|(_, label)| is_named(label)).map(|(&state, _)| state).collect())
}

/// Takes the unwanted events out of the line, and tells whether any are left.
fn keep_events(line: &mut Line, options: &FilterOptions) -> bool {
    const FIRST_PAIR: usize = 6;
    if options.events.is_empty() {
        return true;
    }
    let mut end = FIRST_PAIR;
    for place in (FIRST_PAIR..line.fields.len()).step_by(2) {
        let (event_type, value) = (line.fields[place], line.fields[place + 1]);
        let fits =
            |it: &EventPattern| it.types.contains(&event_type) && (it.values.is_empty() || it.values.contains(&value));
        if options.events.iter().any(fits) != options.discard_listed_events {
            line.fields.copy_within(place..place + 2, end);
            end += 2;
        }
    }
    line.fields.truncate(end);
    end > FIRST_PAIR
}
