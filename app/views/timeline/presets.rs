//! The ready-made timelines.

use trace_core::model::{EventType, Level, Outline};
use trace_core::signal::{
    Comparison, ComposeFunction, DerivedFunction, Filter, Operand, Signal, Test, ThreadFunction, TimeUnit,
};

use super::options::{Paint, TimelineView};
use crate::views::common::preset::{Preset, Section, lacks_mpi_calls, lacks_states, lacks_work};
use crate::workspace::{AnyOptions, ViewSetup};

// Extrae's numbers for PAPI's counters, and for functions.
const INSTRUCTIONS: EventType = 42_000_050;
const CYCLES: EventType = 42_000_059;
/// Level 3, then all and data misses in level 2, then data misses in level 1.
const CACHE_MISSES: [EventType; 4] = [42_000_008, 42_000_007, 42_000_002, 42_000_000];
const OPENMP_FUNCTION: EventType = 60_000_018;
const USER_FUNCTION: EventType = 60_000_019;
/// Each of these events counts what happened since the last, so it says most as a rate.
const HARDWARE_COUNTERS: std::ops::Range<u32> = 42_000_000..43_000_000;
const CALLERS: std::ops::RangeInclusive<EventType> = 70_000_001..=70_000_099;

fn first_recorded(outline: &Outline, types: impl IntoIterator<Item = EventType>) -> Option<EventType> {
    types.into_iter().find(|&event_type| outline.has_events(event_type))
}

fn lacks(outline: &Outline, types: impl IntoIterator<Item = EventType>, why: &'static str) -> Option<&'static str> {
    first_recorded(outline, types).is_none().then_some(why)
}

fn lacks_instructions(outline: &Outline) -> Option<&'static str> {
    lacks(outline, [INSTRUCTIONS], "the trace has no counter of instructions (PAPI_TOT_INS)").or(lacks_states(outline))
}

fn lacks_cycles(outline: &Outline) -> Option<&'static str> {
    lacks(outline, [CYCLES], "the trace has no counter of cycles (PAPI_TOT_CYC)")
}

fn lacks_messages(outline: &Outline) -> Option<&'static str> {
    (outline.counts.messages == 0).then_some("the trace has no messages")
}

/// A counter is read at the end of each burst, so a burst's count is the next event's value.
fn useful_ratio(counter: EventType, factor: f64, per: EventType) -> AnyOptions {
    let count = |counter| Signal::of_events(ThreadFunction::NextEventValue, counter);
    let ratio =
        Signal::derived(DerivedFunction::Divide, Operand { signal: count(counter), factor, shift: 0 }, count(per));
    while_useful(ratio)
}

fn while_useful(signal: Signal) -> AnyOptions {
    amounts(Signal::derived(DerivedFunction::Multiply, signal, Signal::useful()), false)
}

fn amounts(signal: Signal, logarithmic: bool) -> AnyOptions {
    TimelineView::new(signal, Paint::Gradient { scale: None, logarithmic }).into()
}

fn names(signal: Signal) -> AnyOptions {
    TimelineView::new(signal, Paint::Categories).into()
}

fn nested_functions(event_type: EventType) -> AnyOptions {
    names(Signal::of_events(ThreadFunction::LastEventValue, event_type).composed(ComposeFunction::Stacked))
}

pub const PRESETS: &[Preset] = &[
    Preset {
        name: "mpi-calls",
        title: "MPI calls",
        about: "Which MPI call each rank is in",
        section: Section::Main,
        lacks: lacks_mpi_calls,
        options: |_| names(Signal::mpi_calls()),
    },
    Preset {
        name: "states",
        title: "States",
        about: "Whether each thread computes, waits or communicates, with an arrow for each message",
        section: Section::Main,
        lacks: lacks_states,
        options: |_| TimelineView { arrows: true, ..TimelineView::new(Signal::states(), Paint::Categories) }.into(),
    },
    Preset {
        name: "useful-duration",
        title: "Useful duration",
        about: "How long each burst of computation lasts. Ranks that differ in colour have unequal work",
        section: Section::Main,
        lacks: lacks_work,
        options: |_| amounts(Signal::useful_duration(), false),
    },
    Preset {
        name: "ipc",
        title: "IPC",
        about: "Instructions for each cycle, while computing. Where it is low, the processor waits for memory",
        section: Section::Gallery,
        lacks: |outline| lacks_instructions(outline).or(lacks_cycles(outline)),
        options: |_| useful_ratio(INSTRUCTIONS, 1.0, CYCLES),
    },
    Preset {
        name: "instructions",
        title: "Instructions",
        about: "The instructions of each burst of computation. Ranks that differ in colour have unequal work",
        section: Section::Gallery,
        lacks: lacks_instructions,
        options: |_| while_useful(Signal::of_events(ThreadFunction::NextEventValue, INSTRUCTIONS)),
    },
    Preset {
        name: "frequency",
        title: "Frequency in GHz",
        about: "Cycles for each nanosecond, while computing. Where it is low, the clock is slowed or the core is shared",
        section: Section::Gallery,
        lacks: |outline| lacks_cycles(outline).or(lacks_states(outline)),
        options: |_| while_useful(Signal::of_events(ThreadFunction::NextEventRate, CYCLES)),
    },
    Preset {
        name: "cache-misses",
        title: "Cache misses",
        about: "Misses for each thousand instructions, in the outermost cache that was counted",
        section: Section::Gallery,
        lacks: |outline| {
            lacks(outline, CACHE_MISSES, "the trace has no counter of cache misses").or(lacks_instructions(outline))
        },
        options: |outline| {
            useful_ratio(first_recorded(outline, CACHE_MISSES).unwrap_or(CACHE_MISSES[0]), 1_000.0, INSTRUCTIONS)
        },
    },
    Preset {
        name: "bandwidth",
        title: "Bandwidth",
        about: "How fast data flows to each rank: each message's size over its time from send to arrival",
        section: Section::Gallery,
        lacks: lacks_messages,
        options: |_| amounts(Signal::thread(ThreadFunction::ReceiveBandwidth, Filter::default()), true),
    },
    Preset {
        name: "bytes-in-flight",
        title: "Bytes in flight",
        about: "The data that has been sent to each rank and has not yet been received",
        section: Section::Gallery,
        lacks: lacks_messages,
        options: |_| amounts(Signal::thread(ThreadFunction::ReceiveBytesInTransit, Filter::default()), false),
    },
    Preset {
        name: "openmp-functions",
        title: "OpenMP functions",
        about: "The parallel region that each thread runs",
        section: Section::Gallery,
        lacks: |outline| lacks(outline, [OPENMP_FUNCTION], "the trace has no OpenMP regions"),
        options: |_| nested_functions(OPENMP_FUNCTION),
    },
    Preset {
        name: "user-functions",
        title: "User functions",
        about: "The innermost instrumented function that each thread is in",
        section: Section::Gallery,
        lacks: |outline| lacks(outline, [USER_FUNCTION], "no functions of the program were instrumented"),
        options: |_| nested_functions(USER_FUNCTION),
    },
    Preset {
        name: "callers",
        title: "Callers",
        about: "The function that made each MPI call",
        section: Section::Gallery,
        lacks: |outline| lacks(outline, CALLERS, "the trace does not say where calls come from"),
        options: |outline| {
            let caller = Signal::of_events(
                ThreadFunction::LastEventValue,
                first_recorded(outline, CALLERS).unwrap_or(*CALLERS.start()),
            );
            names(Signal::derived(
                DerivedFunction::Multiply,
                caller,
                Signal::mpi_calls().composed(ComposeFunction::Sign),
            ))
        },
    },
];

/// The values of one event type: as names if they have labels, else as amounts.
pub fn event_timeline(outline: &Outline, event_type: u32) -> ViewSetup {
    let labels = &outline.labels;
    let title = labels.event_type(event_type).map_or_else(|| format!("Event {event_type}"), str::to_owned);
    let paint = if labels.names_values(event_type) {
        Paint::Categories
    } else {
        Paint::Gradient { scale: None, logarithmic: false }
    };
    let (title, signal) = if HARDWARE_COUNTERS.contains(&event_type) {
        let filter = Box::new(Filter::of_event_types(Test::new(Comparison::Equal, [event_type])));
        (
            format!("{title}, per second"),
            Signal::Thread { call: ThreadFunction::NextEventRate.into(), filter, unit: TimeUnit::Seconds },
        )
    } else {
        (title, Signal::of_events(ThreadFunction::LastEventValue, event_type))
    };
    let view = TimelineView::new(signal, paint);
    ViewSetup::new(&title, TimelineView { heights: true, ..view })
}

pub fn call_stack_timeline(outline: &Outline, thread: u32) -> ViewSetup {
    let title = format!("Call stack of {}", outline.row_name(Level::Thread, thread));
    ViewSetup::new(&title, names(Signal::call_stack(thread)))
}
