//! Slices from events: MPI calls, user functions and OpenMP functions, each entered by a value and left by a 0.

use rustc_hash::FxHashMap;

use super::places::without_long_form;
use super::{devices, recorded_as};
use crate::format::calls;
use crate::format::paraver::extrae::{self, FAMILIES, family};
use crate::model::{Argument, Event, EventType, FlowKind, FunctionId, Key, Outline, Slice, Time, TimeRange};
use crate::model::{TrackLog, Wanted};

const ONE_SIDED: [EventType; 2] = [extrae::ONE_SIDED_TARGET, extrae::ONE_SIDED_BYTES];

pub struct Calls {
    /// Functions with equal names count as one, which is the first. Only the others are here.
    pub first_of_name: FxHashMap<FunctionId, FunctionId>,
    /// The innermost level of caller lines that was recorded.
    pub line_type: Option<EventType>,
    /// Extrae gives one line a new value for each address that it has in some process.
    first_of_line: FxHashMap<i64, i64>,
    has_user_functions: bool,
    /// The event type and the family of each kind of function that is entered and left.
    kinds: Vec<(EventType, usize)>,
}

/// A slice that is open, and the family of the event that ends it. Callers end with their MPI call.
struct Frame {
    ended_by: usize,
    slice: usize,
}

/// One thread's slices so far.
struct Stack<'a> {
    log: &'a mut TrackLog,
    frames: Vec<Frame>,
    /// How many frames each family ends.
    open: [usize; family::KERNEL + 1],
    edges: u64,
    /// The slice of a region whose function has been named again, and how often it may still be left again.
    repeated: Option<(usize, usize)>,
}

impl Calls {
    pub fn new(outline: &Outline) -> Self {
        let labels = &outline.labels;
        let (mut firsts, mut first_of_name) = (FxHashMap::default(), FxHashMap::default());
        let families = extrae::families().map(|it| recorded_as(outline, it));
        for (family, event_type) in families.enumerate().skip(1).filter(|it| outline.has_events(it.1)) {
            // A trace of whole stacks has one table for two families, and a function's group depends on its family.
            if labels.functions.is_empty() || family == family::USER {
                for (&value, name) in labels.value_table(event_type).into_iter().flatten().filter(|it| *it.0 != 0) {
                    let id = FunctionId::new(family, value);
                    let first = *firsts.entry(name).or_insert(id);
                    first_of_name.extend((first != id).then_some((id, first)));
                }
            }
        }
        let line_type = extrae::CALLER_LINES.into_iter().find(|&event_type| outline.has_events(event_type));
        let mut firsts = FxHashMap::default();
        let lines = line_type.and_then(|it| labels.value_table(it)).into_iter().flatten();
        let first_of_line = lines.map(|(&line, label)| (line, *firsts.entry(without_long_form(label)).or_insert(line)));
        let has_user_functions = outline.has_events(extrae::USER_FUNCTION);
        let kinds = FAMILIES.into_iter().zip(0..).chain(devices::types(outline)).collect();
        Self { first_of_name, line_type, first_of_line: first_of_line.collect(), has_user_functions, kinds }
    }

    /// Without instrumented functions, the callers that were recorded at an MPI call stand in for them during it.
    fn uses_callers(&self, wanted: Wanted) -> bool {
        matches!(wanted, Wanted::CallPaths | Wanted::Everything) && !self.has_user_functions
    }

    pub fn event_types(&self, wanted: Wanted) -> impl Iterator<Item = EventType> {
        let functions = self.kinds.iter().map(|it| it.0).filter(move |_| wanted != Wanted::CallSites);
        let callers = extrae::CALLERS.filter(move |_| self.uses_callers(wanted));
        let line = self.line_type.filter(|_| matches!(wanted, Wanted::CallSites | Wanted::Everything));
        let completions = (wanted == Wanted::Everything).then_some(extrae::SEND_COMPLETED);
        let targets = ONE_SIDED.into_iter().filter(move |_| matches!(wanted, Wanted::CallSites | Wanted::Everything));
        extrae::MPI_CALLS.chain(functions).chain(callers).chain(line).chain(completions).chain(targets)
    }

    fn id(&self, family: usize, value: i64) -> FunctionId {
        let id = FunctionId::new(family, value);
        if id.is_mpi_call() { id } else { self.first_of_name.get(&id).copied().unwrap_or(id) }
    }

    /// Whatever is still open at the end of the trace is left there.
    pub fn read(&self, outline: &Outline, events: &[Event], wanted: Wanted, log: &mut TrackLog) {
        let mut stack = Stack { log, frames: Vec::new(), open: [0; _], edges: 0, repeated: None };
        let (uses_callers, mut mpi_calls) = (self.uses_callers(wanted), Vec::new());
        let has_completions = wanted == Wanted::Everything && outline.has_events(extrae::SEND_COMPLETED);
        for instant in events.chunk_by(|one, next| one.time == next.time) {
            for event in instant {
                let is_mpi = extrae::MPI_CALLS.contains(&event.event_type);
                let Some(family) = self.kinds.iter().find(|it| is_mpi || it.0 == event.event_type).map(|it| it.1)
                else {
                    if event.event_type == extrae::SEND_COMPLETED {
                        complete_send(event, &mpi_calls, stack.log);
                    }
                    continue;
                };
                if family == family::OPENMP
                    && !outline.holds.whole_stacks
                    && stack.takes_repeat(self.id(family, event.value), event)
                {
                    continue;
                }
                // MPI calls do not nest, so the next one ends a call whose exit was lost.
                let leaves = if is_mpi { stack.open[family] } else { usize::from(event.value == 0) };
                (0..leaves).for_each(|_| stack.leave(family, event.time));
                if event.value == 0 {
                    continue;
                }
                if is_mpi && uses_callers {
                    self.callers(instant).for_each(|caller| _ = stack.enter(family, caller, event.time));
                }
                let slice = stack.enter(family, self.id(family, event.value), event.time);
                if is_mpi {
                    mpi_calls.extend(has_completions.then_some(slice));
                    let line =
                        self.line(instant).map(|value| Argument { slice, time: event.time, key: Key::Line, value });
                    stack.log.arguments.extend(line);
                }
            }
            if outline.holds.one_sided {
                stack.describe_transfer(outline, instant);
            }
        }
        while let Some(family) = stack.frames.last().map(|frame| frame.ended_by) {
            stack.leave(family, outline.range().end);
        }
    }

    /// A call's line has the same time as its entry.
    fn line(&self, instant: &[Event]) -> Option<i64> {
        let line_type = self.line_type?;
        let line = instant.iter().rfind(|event| event.event_type == line_type)?.value;
        Some(self.first_of_line.get(&line).copied().unwrap_or(line))
    }

    /// Outermost first.
    fn callers(&self, instant: &[Event]) -> impl Iterator<Item = FunctionId> {
        let mut callers: Vec<&Event> =
            instant.iter().filter(|it| extrae::CALLERS.contains(&it.event_type) && it.value != 0).collect();
        callers.sort_by_key(|event| std::cmp::Reverse(event.event_type));
        callers.dedup_by_key(|event| event.event_type);
        let family = |event: &Event| FAMILIES.len() + (event.event_type - extrae::CALLERS.start()) as usize;
        callers.into_iter().map(move |event| self.id(family(event), event.value))
    }
}

impl Stack<'_> {
    /// Returns the slice's [`Slice::opened`].
    #[inline]
    fn enter(&mut self, ended_by: usize, function: FunctionId, time: Time) -> u64 {
        self.edges += 1;
        self.open[ended_by] += 1;
        self.frames.push(Frame { ended_by, slice: self.log.slices.len() });
        self.log.slices.push(Slice::new(function, TimeRange::new(time, time), [self.edges; 2]));
        self.edges
    }

    #[inline]
    fn leave(&mut self, family: usize, time: Time) {
        let Some(place) = self.innermost_place(family) else { return };
        self.edges += 1;
        self.open[family] -= 1;
        let slice = &mut self.log.slices[self.frames.remove(place).slice];
        (slice.range.end, slice.closed) = (time, self.edges);
    }

    /// Extrae gives a one-sided call its target and its size at its entry.
    fn describe_transfer(&mut self, outline: &Outline, instant: &[Event]) {
        let [target, bytes] = ONE_SIDED.map(|event_type| instant.iter().find(|it| it.event_type == event_type));
        let Some((target, place)) = target.and_then(|it| Some((it, self.innermost_place(FunctionId::MPI_CALLS)?)))
        else {
            return;
        };
        let call = &self.log.slices[self.frames[place].slice];
        let way = if calls::only_fetches(&outline.program.function(call.function).name) {
            Key::ReceivedBytes
        } else {
            Key::SentBytes
        };
        let argument = |key, value| Argument { slice: call.opened, time: target.time, key, value };
        let arguments = [argument(Key::Target, target.value), argument(way, bytes.map_or(0, |it| it.value))];
        // A lock has a target too, but no size.
        self.log.arguments.extend(arguments.into_iter().filter(|_| bytes.is_some_and(|it| it.value > 0)));
    }

    /// Extrae names a region's function again at each loop or `single` in it. With GCC's runtime it leaves the function
    /// once, and with LLVM's and Intel's once more for each. Returns whether the event is one of those extra ones.
    fn takes_repeat(&mut self, function: FunctionId, event: &Event) -> bool {
        let open = self.innermost_place(family::OPENMP).map(|place| self.frames[place].slice);
        match (open, self.repeated, event.value) {
            (None, Some((slice, exits @ 1..)), 0) => {
                self.edges += 1;
                self.repeated = Some((slice, exits - 1));
                let slice = &mut self.log.slices[slice];
                (slice.range.end, slice.closed) = (event.time, self.edges);
                true
            }
            (_, _, 0) => false,
            (Some(slice), repeated, _) if self.log.slices[slice].function == function => {
                self.repeated = Some((slice, repeated.filter(|it| it.0 == slice).map_or(0, |it| it.1) + 1));
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn innermost_place(&self, family: usize) -> Option<usize> {
        (self.open[family] > 0).then(|| self.frames.iter().rposition(|frame| frame.ended_by == family))?
    }
}

/// The event says how many MPI calls ago the send was started.
fn complete_send(event: &Event, mpi_calls: &[u64], log: &mut TrackLog) {
    let calls_ago = |count: i64| mpi_calls.iter().rev().nth(count.try_into().ok()?).copied();
    if let Some((from, to)) = calls_ago(event.value).zip(calls_ago(0)) {
        let (time, value) = (event.time, log.arguments.len() as i64);
        log.arguments.push(Argument { slice: from, time, key: Key::Starts(FlowKind::SendRequest), value });
        log.arguments.push(Argument { slice: to, time, key: Key::Ends(FlowKind::SendRequest), value });
    }
}
