//! What one track did: slices of time in functions, with their arguments, and the flows between them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{CallSite, Construct, ConstructKind, EventType, FunctionId, Time, TimeRange};

/// One call of a function. The slices of a track may nest, and may overlap.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slice {
    pub range: TimeRange,
    pub function: FunctionId,
    /// The places of its start and of its end among all the starts and ends on its track. They order what happens
    /// at one instant, and the first also tells the slice from the others.
    pub opened: u64,
    pub closed: u64,
    /// Where its arguments are in its [`TrackLog`].
    arguments: Range<u32>,
}

impl Slice {
    pub fn new(function: FunctionId, range: TimeRange, [opened, closed]: [u64; 2]) -> Self {
        Self { range, function, opened, closed, arguments: 0..0 }
    }
}

/// What an argument of a slice says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Key {
    /// The line that made the call: a key of [`Program::call_lines`](super::Program::call_lines).
    Line,
    /// The [id](super::Communicator::id) of a collective's communicator.
    Communicator,
    /// Not 0 on the root of a collective.
    IsRoot,
    SentBytes,
    ReceivedBytes,
    /// The rank that a one-sided call reaches into, or the number of the stream that a host waits for.
    Target,
    /// The value is an id, which a later slice gives with [`Self::Ends`].
    Starts(FlowKind),
    Ends(FlowKind),
    /// The tracer did not record which messages this call completes, and the reader has inferred them.
    Inferred,
    /// A place in [`Program::arguments`](super::Program::arguments).
    Text,
    /// One of the program's own. The trace's labels for this event type name it and its values.
    Named(EventType),
}

/// Why one slice follows from another. Messages, the commonest flow, are [records](super::Message) of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum FlowKind {
    /// From the call that starts a request to the call that completes it.
    Request,
    /// The same, where the request is known to be a send.
    SendRequest,
    /// From where a task is created to where it runs.
    Task,
    /// From a call on a host to the work on a device that it launches, which may be several kernels.
    Launch,
    /// One that a profiler has drawn, and that holds nothing up.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Argument {
    /// Its slice's [`Slice::opened`].
    pub slice: u64,
    /// When it was recorded.
    pub time: Time,
    pub key: Key,
    pub value: i64,
}

/// From where a task is created, or where one that it depends on has ended, to where its thread turns to it. Each is a
/// thread and a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TaskLink {
    pub from: (u32, Time),
    pub to: (u32, Time),
    pub is_dependency: bool,
}

pub(crate) struct Flow<'a> {
    /// `None` if that slice is on another track, or was not recorded.
    pub from: Option<&'a Slice>,
    pub to: &'a Slice,
    /// When it arrives.
    pub time: Time,
}

/// A step in the life of a track's stack.
#[derive(Clone, Copy)]
pub(crate) enum Change<'a> {
    Enter(&'a Slice),
    /// A slice goes on that was left only to take out one beneath it, with which it overlaps. It is no new call.
    Resume(&'a Slice),
    Leave,
}

/// How much of a track's log is wanted. Reading less is faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// The slices that were recorded from start to end.
    Calls,
    /// Those, and [sampled](super::Family::is_sampled) callers where a trace has no functions of the program's.
    CallPaths,
    /// The MPI calls, with their lines and their targets.
    CallSites,
    /// The MPI collectives, with their arguments.
    Collectives,
    /// The constructs, or at least the flushes among them.
    Flushes,
    Everything,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct TrackLog {
    /// In the order of their starts.
    pub slices: Vec<Slice>,
    pub arguments: Vec<Argument>,
    /// In the order of their starts.
    pub constructs: Vec<Construct>,
    /// The time of its last record, or 0.
    pub last_record: Time,
}

impl TrackLog {
    pub fn clear(&mut self) {
        self.slices.clear();
        self.arguments.clear();
        self.constructs.clear();
        self.last_record = 0;
    }

    /// Puts what was added in order, and gives each slice its arguments.
    pub fn finish(&mut self) {
        if !self.slices.is_sorted_by_key(|slice| (slice.range.start, slice.opened)) {
            self.slices.sort_by_key(|slice| (slice.range.start, slice.opened));
        }
        self.constructs.sort_by_key(|construct| (construct.range.start, construct.depth));
        if !self.arguments.is_sorted_by_key(|argument| argument.slice) {
            self.arguments.sort_by_key(|argument| argument.slice);
        }
        let (arguments, mut next) = (&self.arguments, 0);
        for slice in self.slices.iter_mut().filter(|_| !arguments.is_empty()) {
            // Slices are nearly always numbered in this order, so the search starts where the last one ended.
            if next > 0 && arguments[next - 1].slice >= slice.opened {
                next = arguments.partition_point(|it| it.slice < slice.opened);
            }
            let first = next + arguments[next..].iter().take_while(|it| it.slice < slice.opened).count();
            next = first + arguments[first..].iter().take_while(|it| it.slice == slice.opened).count();
            slice.arguments = first as u32..next as u32;
        }
    }

    pub fn arguments_of(&self, slice: &Slice) -> &[Argument] {
        &self.arguments[slice.arguments.start as usize..slice.arguments.end as usize]
    }

    pub fn argument(&self, slice: &Slice, key: Key) -> Option<i64> {
        self.arguments_of(slice).iter().find(|argument| argument.key == key).map(|argument| argument.value)
    }

    pub fn ranges_of(&self, kind: ConstructKind) -> impl Iterator<Item = TimeRange> {
        self.constructs.iter().filter(move |construct| construct.kind == kind).map(|construct| construct.range)
    }

    pub fn site_of(&self, call: &Slice) -> CallSite {
        CallSite::new(call.function, self.argument(call, Key::Line).unwrap_or(0))
    }

    /// The flows of a kind that end on this track. An id may be used again once its flow has ended.
    pub fn flows(&self, kind: FlowKind) -> impl Iterator<Item = Flow<'_>> {
        let mut started: FxHashMap<i64, &Slice> = FxHashMap::default();
        let all = self.slices.iter().flat_map(|slice| self.arguments_of(slice).iter().map(move |it| (slice, it)));
        all.filter_map(move |(slice, argument)| {
            if argument.key == Key::Starts(kind) {
                started.insert(argument.value, slice);
            }
            (argument.key == Key::Ends(kind)).then(|| Flow {
                from: started.remove(&argument.value),
                to: slice,
                time: argument.time,
            })
        })
    }

    /// Visits the slices as the changes of a stack. A slice that outlasts one beneath it is left and resumed there.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(Time, Change<'a>)) {
        type End = (Time, u64);
        let end_of = |slice: &Slice| (slice.range.end, slice.closed);
        // Each open slice, with the first end among it and those beneath it.
        let mut stack: Vec<(&Slice, End)> = Vec::new();
        let push = |stack: &mut Vec<(&'a Slice, End)>, slice: &'a Slice| {
            stack.push((slice, stack.last().map_or(end_of(slice), |below| below.1.min(end_of(slice)))));
        };
        for next in self.slices.iter().map(Some).chain([None]) {
            let start = next.map_or((Time::MAX, u64::MAX), |next| (next.range.start, next.opened));
            while let Some(&(top, first_end)) = stack.last().filter(|top| top.1 <= start) {
                if end_of(top) == first_end {
                    stack.pop();
                    visit(first_end.0, Change::Leave);
                    continue;
                }
                let place = stack.iter().rposition(|(slice, _)| end_of(slice) == first_end).unwrap_or(0);
                let left = stack.split_off(place);
                left.iter().for_each(|_| visit(first_end.0, Change::Leave));
                for &(slice, _) in &left[1..] {
                    push(&mut stack, slice);
                    visit(first_end.0, Change::Resume(slice));
                }
            }
            if let Some(next) = next {
                push(&mut stack, next);
                visit(next.range.start, Change::Enter(next));
            }
        }
    }
}

#[test]
fn overlapping_slices_keep_their_time_and_arguments_find_their_slices() {
    let slice = |function, start, end, order| Slice::new(FunctionId(function), TimeRange::new(start, end), order);
    let argument = |slice, time, key, value| Argument { slice, time, key, value };
    let mut log = TrackLog {
        slices: vec![slice(3, 20, 20, [4, 5]), slice(2, 5, 20, [1, 3]), slice(1, 0, 10, [0, 2])],
        arguments: vec![
            argument(4, 20, Key::Ends(FlowKind::Request), 7),
            argument(0, 1, Key::Starts(FlowKind::Request), 7),
        ],
        ..TrackLog::default()
    };
    log.finish();
    let mut changes = Vec::new();
    log.walk(|time, change| {
        changes.push(match change {
            Change::Enter(slice) => format!("{time} enter {}", slice.function.0),
            Change::Resume(slice) => format!("{time} resume {}", slice.function.0),
            Change::Leave => format!("{time} leave"),
        })
    });
    let expected = "0 enter 1, 5 enter 2, 10 leave, 10 leave, 10 resume 2, 20 leave, 20 enter 3, 20 leave";
    assert_eq!(changes.join(", "), expected);
    let flows: Vec<_> =
        log.flows(FlowKind::Request).map(|it| (it.from.map(|it| it.function.0), it.to.function.0)).collect();
    assert_eq!(flows, [(Some(1), 3)]);
}
