//! Everything that the records say about one point of a timeline.

use serde::{Deserialize, Serialize};

use crate::analysis::graph::Collective;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{
    Event, EventType, FunctionId, Key, Level, Message, Outline, SourceLine, Time, TimeRange, Wanted, units,
};
use crate::store::Store;
use crate::summary::lod::Reading;
use crate::summary::signal::{Meaning, Signal, Steps};
use crate::{Error, Result};

const MOST_MESSAGES: usize = 100;

/// Asks about the step that a signal has on one row at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetailsQuery {
    pub signal: Signal,
    pub row: u32,
    pub time: Time,
}

impl Answerable for DetailsQuery {
    type Answer = Details;
    const COST: Cost = Cost::Table;

    fn needs_analysis(&self) -> bool {
        self.signal.is_analysed()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        details(cx, self)
    }
}

impl DetailsQuery {
    pub fn new(signal: Signal, row: u32, time: Time) -> Self {
        Self { signal, row, time }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// What the hardware counted during the call or step, if it was read at both ends.
    pub counters: Vec<EventDetail>,
    pub ipc: Option<f64>,
    /// The other events at the start of the call or step.
    pub events: Vec<EventDetail>,
    /// The whole call of the function, and its arguments by name.
    pub slice: Option<TimeRange>,
    pub arguments: Vec<(String, String)>,
    /// Where the function is defined, or else where the call was made.
    pub source: Option<SourceLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub range: TimeRange,
    /// Innermost first, each like `main, matmul.c:16`.
    pub callers: Vec<String>,
    pub collective: Option<Collective>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventDetail {
    pub event: Event,
    pub type_name: String,
    /// The value's label, or else the number that it stands for.
    pub value_name: String,
}

fn details(cx: &Cx, query: &DetailsQuery) -> Result<Details> {
    let store = &cx.store;
    let outline = &*store.outline;
    let step_of = |signal: &Signal, row: u32, reading: Reading| {
        let indexed = cx.steps(signal, reading)?;
        if row >= indexed.share.rows() {
            return Err(Error::BadQuery(format!("the trace has no row {row}")));
        }
        let (range, value) = store.peers.from(indexed.share.owner(row), || {
            let steps: &Steps = &indexed.rows[row].steps;
            let step = steps.at(query.time);
            (steps.range(step), steps.values[step])
        });
        Ok((range, value, signal.label(outline, value)))
    };
    let (range, value, label) = step_of(&query.signal, query.row, Reading::Steps)?;
    let row = query.signal.folded_row(query.row);
    let mut details = Details {
        row,
        source: None,
        range,
        value,
        label,
        call: None,
        messages: Vec::new(),
        message_count: 0,
        counters: Vec::new(),
        ipc: None,
        events: Vec::new(),
        slice: None,
        arguments: Vec::new(),
    };
    if query.signal.level() != Level::Thread || query.signal.meaning() == Meaning::Operation {
        return Ok(details);
    }

    let thread = row;
    let call_types =
        [outline.vocabulary.mpi_calls.first(), outline.vocabulary.mpi_calls.last()].map(|it| it.copied().unwrap_or(0));
    let (call_range, call, name) =
        step_of(&Signal::latest_among(call_types[0], call_types[1]), thread, Reading::Categories)?;
    let is_function = query.signal.meaning() == Meaning::Function;
    // A frame further out in a call stack is not about the MPI call that happens to lie under the pointer.
    let call = if is_function && details.label != name { 0.0 } else { call };
    let focus = if call == 0.0 { range } else { call_range };
    let at_start = TimeRange::new(focus.start, focus.start + 1);
    let events = store.events(thread..thread + 1, &outline.event_types, at_start)?.remove(0);
    let origin = store.origin(&events);
    if call != 0.0 {
        let is_collective = outline.program.role(FunctionId::of_value(call)).exchange().is_some();
        let task = outline.hierarchy.parent(Level::Thread, thread);
        let collective =
            if is_collective { cx.collectives()?.entered_at(cx.peers(), task, thread, focus.start) } else { None };
        details.call = Some(Call { name: name.unwrap_or_default(), range: focus, callers: origin.callers, collective });
    }
    // The rest is read from one thread's records.
    if !cx.peers().is_first() {
        return Ok(details);
    }
    if is_function && (outline.has_arguments() || outline.hands_work_over() || outline.holds.tasks) {
        // The slice can end long after the step does.
        let onwards = TimeRange::new(range.start, TimeRange::ALL.end);
        store.for_each_log(thread..thread + 1, Wanted::Everything, onwards, |_, log| {
            let slice = log
                .slices
                .iter()
                .rfind(|it| it.function == FunctionId::of_value(value) && it.range.intersect(range) == range);
            let arguments = slice
                .and_then(|it| log.argument(it, Key::Text))
                .into_iter()
                .flat_map(|it| outline.program.arguments(it));
            details.arguments = arguments.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
            details.slice = slice.map(|it| it.range);
        })?;
    }
    let defined = outline.program.source(FunctionId::of_value(value)).filter(|_| is_function);
    details.source = defined.cloned().or(origin.line);
    let others = events.iter().filter(|it| !outline.vocabulary.counters.contains(&it.event_type));
    details.events = others.map(|&event| describe(outline, event)).collect();
    add_counters(store, thread, focus, &mut details)?;
    add_messages(store, thread, focus, &mut details)?;
    Ok(details)
}

/// A reading tells of the time since the one before it, so those at a step's start are of the step before.
fn add_counters(store: &Store, thread: u32, focus: TimeRange, details: &mut Details) -> Result<()> {
    let (outline, vocabulary) = (&*store.outline, &store.outline.vocabulary);
    let read =
        |range: TimeRange| Ok::<_, Error>(store.events(thread..thread + 1, &vocabulary.counters, range)?.remove(0));
    let readings = read(TimeRange::new(focus.start, focus.end + 1))?;
    let is_read_at = |time: Time| readings.iter().any(|it| it.time == time);
    if !is_read_at(focus.end) || !is_read_at(focus.start) && !read(TimeRange::new(0, focus.start))?.is_empty() {
        return Ok(());
    }
    let sum = |counter: EventType| {
        let own = readings.iter().filter(|it| it.event_type == counter && it.time > focus.start);
        own.map(|it| outline.labels.number(it)).reduce(|sum, more| sum + more)
    };
    for (event_type, sum) in vocabulary.counters.iter().filter_map(|&it| Some((it, sum(it)?))) {
        let event = Event { time: focus.end, value: sum as i64, event_type, cpu: 0 };
        details.counters.push(EventDetail { value_name: units::count(sum as u64), ..describe(outline, event) });
    }
    let [instructions, cycles] =
        [vocabulary.instructions, vocabulary.cycles].map(|it| it.and_then(sum).filter(|&it| it > 0.0));
    details.ipc = instructions.zip(cycles).map(|(instructions, cycles)| instructions / cycles);
    Ok(())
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

fn describe(outline: &Outline, event: Event) -> EventDetail {
    let labels = &outline.labels;
    let number = || match labels.events.get(&event.event_type) {
        Some(own) if own.is_double => units::digits(labels.number(&event)),
        Some(own) if own.decimals > 0 => format!("{:.*}", own.decimals.min(18) as usize, labels.number(&event)),
        _ => event.value.to_string(),
    };
    EventDetail {
        event,
        type_name: labels
            .event_type(event.event_type)
            .map_or_else(|| format!("Event {}", event.event_type), str::to_owned),
        value_name: labels.event_value(event.event_type, event.value).map_or_else(number, str::to_owned),
    }
}
