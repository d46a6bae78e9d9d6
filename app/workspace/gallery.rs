//! Ready views beyond those that a trace opens with.

use trace_core::model::{EventType, Outline};
use trace_core::query::HistogramSpec;
use trace_core::signal::{ComposeFunction, DerivedFunction, Filter, Operand, Signal, ThreadFunction};

use super::presets::lacks_states;
use super::{CallsView, HistogramView, Paint, Preset, TimelineView, ViewKind};

// Extrae's numbers for PAPI's counters, and for functions.
const INSTRUCTIONS: EventType = 42_000_050;
const CYCLES: EventType = 42_000_059;
/// Level 3, then all and data misses in level 2, then data misses in level 1.
const CACHE_MISSES: [EventType; 4] = [42_000_008, 42_000_007, 42_000_002, 42_000_000];
const OPENMP_FUNCTION: EventType = 60_000_018;
const USER_FUNCTION: EventType = 60_000_019;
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

fn lacks_messages(outline: &Outline) -> Option<&'static str> {
    (outline.counts.messages == 0).then_some("the trace has no messages")
}

/// A counter is read at the end of each burst, so a burst's count is the next event's value.
fn useful_ratio(counter: EventType, factor: f64, per: EventType) -> ViewKind {
    let count = |counter| Signal::of_events(ThreadFunction::NextEventValue, counter);
    let ratio =
        Signal::derived(DerivedFunction::Divide, Operand { signal: count(counter), factor, shift: 0 }, count(per));
    amounts(Signal::derived(DerivedFunction::Multiply, ratio, Signal::useful()), false)
}

fn amounts(signal: Signal, logarithmic: bool) -> ViewKind {
    ViewKind::Timeline(TimelineView::new(signal, Paint::Gradient { scale: None, logarithmic }))
}

fn names(signal: Signal) -> ViewKind {
    ViewKind::Timeline(TimelineView::new(signal, Paint::Categories))
}

fn nested_functions(event_type: EventType) -> ViewKind {
    names(Signal::of_events(ThreadFunction::LastEventValue, event_type).composed(ComposeFunction::Stacked))
}

fn lacks_functions(outline: &Outline) -> Option<&'static str> {
    (!outline.has_functions()).then_some("the trace has no MPI calls, OpenMP regions or instrumented functions")
}

pub static GALLERY: [Preset; 12] = [
    Preset {
        name: "functions",
        title: "Functions",
        about: "The innermost function that each thread is in. Click a row's name for its whole call stack",
        lacks: lacks_functions,
        kind: |_| {
            ViewKind::Timeline(TimelineView {
                arrows: true,
                ..TimelineView::new(Signal::functions(), Paint::Categories)
            })
        },
    },
    Preset {
        name: "function-groups",
        title: "Function groups",
        about: "Whether each thread is in the application, MPI, OpenMP, the GPU or I/O",
        lacks: lacks_functions,
        kind: |_| names(Signal::thread(ThreadFunction::FunctionGroup, Filter::default())),
    },
    Preset {
        name: "function-summary",
        title: "Function summary",
        about: "The time and visits of each function within the zoom, and how they differ between ranks",
        lacks: lacks_functions,
        kind: |_| ViewKind::Calls(CallsView::default()),
    },
    Preset {
        name: "call-tree",
        title: "Call tree",
        about: "The same for each call path",
        lacks: lacks_functions,
        kind: |_| ViewKind::Calls(CallsView { as_tree: true, ..CallsView::default() }),
    },
    Preset {
        name: "ipc",
        title: "IPC",
        about: "Instructions for each cycle, while computing. Where it is low, the processor waits for memory",
        lacks: |outline| {
            lacks_instructions(outline).or(lacks(
                outline,
                [CYCLES],
                "the trace has no counter of cycles (PAPI_TOT_CYC)",
            ))
        },
        kind: |_| useful_ratio(INSTRUCTIONS, 1.0, CYCLES),
    },
    Preset {
        name: "cache-misses",
        title: "Cache misses",
        about: "Misses for each thousand instructions, in the outermost cache that was counted",
        lacks: |outline| {
            lacks(outline, CACHE_MISSES, "the trace has no counter of cache misses").or(lacks_instructions(outline))
        },
        kind: |outline| {
            useful_ratio(first_recorded(outline, CACHE_MISSES).unwrap_or(CACHE_MISSES[0]), 1_000.0, INSTRUCTIONS)
        },
    },
    Preset {
        name: "bandwidth",
        title: "Bandwidth",
        about: "How fast data flows to each rank: each message's size over its time from send to arrival",
        lacks: lacks_messages,
        kind: |_| amounts(Signal::thread(ThreadFunction::ReceiveBandwidth, Filter::default()), true),
    },
    Preset {
        name: "bytes-in-flight",
        title: "Bytes in flight",
        about: "The data that has been sent to each rank and has not yet been received",
        lacks: lacks_messages,
        kind: |_| amounts(Signal::thread(ThreadFunction::ReceiveBytesInTransit, Filter::default()), false),
    },
    Preset {
        name: "openmp-functions",
        title: "OpenMP functions",
        about: "The parallel region that each thread runs",
        lacks: |outline| lacks(outline, [OPENMP_FUNCTION], "the trace has no OpenMP regions"),
        kind: |_| nested_functions(OPENMP_FUNCTION),
    },
    Preset {
        name: "user-functions",
        title: "User functions",
        about: "The innermost instrumented function that each thread is in",
        lacks: |outline| lacks(outline, [USER_FUNCTION], "no functions of the program were instrumented"),
        kind: |_| nested_functions(USER_FUNCTION),
    },
    Preset {
        name: "callers",
        title: "Callers",
        about: "The function that made each MPI call",
        lacks: |outline| lacks(outline, CALLERS, "the trace does not say where calls come from"),
        kind: |outline| {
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
    Preset {
        name: "duration-histogram",
        title: "Histogram of bursts",
        about: "How each rank's computing time divides among short and long bursts. A straight column is a balanced phase",
        lacks: lacks_states,
        kind: |_| ViewKind::Histogram(HistogramView::new(HistogramSpec::new(Signal::useful_duration()), true)),
    },
];
