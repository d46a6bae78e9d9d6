//! Everything that the records say about one point of a timeline.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::execution::{Collective, Collectives};
use crate::lod::{Reading, SignalCache};
use crate::model::{Event, EventType, Level, Message, Outline, Time, TimeRange, extrae};
use crate::signal::{FunctionId, Meaning, Signal, Steps};
use crate::store::Store;
use crate::{Error, Result};

const MOST_MESSAGES: usize = 100;

/// Asks about the step that a signal has on one row at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DetailsQuery {
    pub signal: Signal,
    pub row: u32,
    pub time: Time,
}

impl DetailsQuery {
    pub fn new(signal: Signal, row: u32, time: Time) -> Self {
        Self { signal, row, time }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Details {
    /// The query's row or, in a call stack, its thread.
    pub row: u32,
    pub range: TimeRange,
    pub value: f64,
    pub label: Option<String>,
    /// The MPI call that the thread is in.
    pub call: Option<Call>,
    /// The first 100 messages that the thread sends or receives in the call or, outside one, in the step.
    pub messages: Vec<Message>,
    pub message_count: u64,
    /// The events at the start of the call or step.
    pub events: Vec<EventDetail>,
    /// Where the function is defined, or else where the call was made.
    pub source: Option<SourceLine>,
}

/// A place in the traced program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// As the trace has it.
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    pub name: String,
    pub range: TimeRange,
    /// Innermost first, each like `main, matmul.c:16`.
    pub callers: Vec<String>,
    pub collective: Option<Collective>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EventDetail {
    pub event: Event,
    pub type_name: String,
    /// The value's label, or else the number that it stands for.
    pub value_name: String,
}

pub(crate) fn details(
    store: &Store,
    cache: &SignalCache,
    collectives: impl FnOnce() -> Result<Arc<Collectives>>,
    query: &DetailsQuery,
) -> Result<Details> {
    let outline = &*store.outline;
    let step_of = |signal: &Signal, row: u32, reading: Reading| {
        let indexed = cache.get_either(store, signal, reading)?;
        let no_row = || Error::BadQuery(format!("the trace has no row {row}"));
        let steps: &Steps = &indexed.rows.get(row as usize).ok_or_else(no_row)?.steps;
        let step = steps.at(query.time);
        Ok((steps.range(step), steps.values[step], signal.label(outline, steps.values[step])))
    };
    let (range, value, label) = step_of(&query.signal, query.row, Reading::Steps)?;
    let row = query.signal.unfolded_thread().unwrap_or(query.row);
    let mut details = Details {
        row,
        source: None,
        range,
        value,
        label,
        call: None,
        messages: Vec::new(),
        message_count: 0,
        events: Vec::new(),
    };
    if query.signal.level() != Level::Thread || query.signal.meaning() == Meaning::Operation {
        return Ok(details);
    }

    let thread = row;
    let (call_range, call, name) = step_of(&Signal::mpi_calls(), thread, Reading::Categories)?;
    let is_function = query.signal.meaning() == Meaning::Function;
    // A frame further out in a call stack is not about the MPI call that happens to lie under the pointer.
    let call = if is_function && details.label != name { 0.0 } else { call };
    let focus = if call == 0.0 { range } else { call_range };
    let at_start = TimeRange::new(focus.start, focus.start + 1);
    let events = store.events(thread..thread + 1, &outline.event_types, at_start)?.remove(0);
    if call != 0.0 {
        let is_collective =
            events.iter().any(|event| event.event_type == extrae::MPI_COLLECTIVE && event.value as f64 == call);
        let task = outline.hierarchy.parent(Level::Thread, thread);
        let collective = if is_collective { collectives()?.entered_at(task, thread, focus.start) } else { None };
        details.call =
            Some(Call { name: name.unwrap_or_default(), range: focus, callers: callers(outline, &events), collective });
    }
    let defined = FunctionId::of_value(value).source(outline).filter(|_| is_function);
    details.source = defined
        .map(|(file, line)| SourceLine { file: file.to_owned(), line })
        .or_else(|| recorded_line(outline, &events));
    details.events = events.iter().map(|&event| describe(outline, event)).collect();
    add_messages(store, thread, focus, &mut details)?;
    Ok(details)
}

fn add_messages(store: &Store, thread: u32, focus: TimeRange, details: &mut Details) -> Result<()> {
    let mut keep = |message: &Message| {
        details.message_count += 1;
        if details.messages.len() < MOST_MESSAGES {
            details.messages.push(*message);
        }
    };
    let is_sent_here = |message: &Message| message.sender == thread && focus.contains(message.logical_send);
    store.for_each_send(thread..thread + 1, focus, |message| {
        if is_sent_here(message) {
            keep(message);
        }
    })?;
    // Data that arrives just as a call ends belongs to that call, not to what follows.
    let completing = TimeRange::new(focus.start + 1, focus.end + 1);
    store.for_each_receive(thread..thread + 1, TimeRange::new(focus.start, completing.end), |message| {
        if !is_sent_here(message)
            && (focus.contains(message.logical_receive) || completing.contains(message.physical_receive))
        {
            keep(message);
        }
    })
}

/// Extrae labels a line `a.c:9 [./src/a.c:9, ./a.out]`, and older versions `9 (a.c)` or `9 (a.c, a.out)`.
fn recorded_line(outline: &Outline, events: &[Event]) -> Option<SourceLine> {
    let line_types = extrae::CALLER_LINES.chain([extrae::USER_FUNCTION_LINE, extrae::OPENMP_FUNCTION_LINE]);
    let mut labels = line_types
        .filter_map(|it| outline.labels.event_value(it, events.iter().find(|event| event.event_type == it)?.value));
    labels.find_map(|label| {
        let long = label.split_once('[').map_or(label, |(_, long)| long).split([',', ']', ')']).next()?;
        let (file, line) = long.rsplit_once(':').or_else(|| long.split_once(" (").map(|(line, file)| (file, line)))?;
        Some(SourceLine { file: file.to_owned(), line: line.trim().parse().ok().filter(|&line| line > 0)? })
    })
}

fn callers(outline: &Outline, events: &[Event]) -> Vec<String> {
    let value_of =
        |event_type: EventType| events.iter().rfind(|event| event.event_type == event_type).map(|event| event.value);
    let caller = |(function_type, line_type): (EventType, EventType)| {
        let function = value_of(function_type).and_then(|value| outline.labels.event_value(function_type, value));
        let line = value_of(line_type).and_then(|value| outline.labels.source_line(line_type, value));
        let parts: Vec<&str> = function.into_iter().chain(line).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    };
    extrae::CALLERS.zip(extrae::CALLER_LINES).filter_map(caller).collect()
}

fn describe(outline: &Outline, event: Event) -> EventDetail {
    let labels = &outline.labels;
    let number = || match labels.events.get(&event.event_type).map_or(0, |labels| labels.decimals.min(18)) {
        0 => event.value.to_string(),
        decimals => format!("{:.*}", decimals as usize, event.value as f64 * labels.event_scale(event.event_type)),
    };
    EventDetail {
        event,
        type_name: labels
            .event_type(event.event_type)
            .map_or_else(|| format!("Event {}", event.event_type), str::to_owned),
        value_name: labels.event_value(event.event_type, event.value).map_or_else(number, str::to_owned),
    }
}
