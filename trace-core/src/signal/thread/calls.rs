//! Call stacks: MPI calls, user functions and OpenMP functions as one nesting.

use rustc_hash::FxHashMap;

use crate::model::{Event, EventType, FunctionGroup, Outline, Time, extrae};
use crate::signal::Steps;

/// A flame chart has no rows for frames deeper than this.
const MOST_DEPTHS: usize = 128;

/// A function, packed so that it fits a signal's value: its kind of event above, and the event's value below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(i64);

impl FunctionId {
    const VALUE_BITS: u32 = 44;
    const NESTING_TYPES: [EventType; 4] =
        [*extrae::MPI_CALLS.start(), extrae::USER_FUNCTION, extrae::OPENMP_FUNCTION, extrae::OPENMP_TASK_FUNCTION];

    fn types() -> impl Iterator<Item = EventType> {
        Self::NESTING_TYPES.into_iter().chain(extrae::CALLERS)
    }

    fn new(kind: usize, value: i64) -> Self {
        Self((kind as i64) << Self::VALUE_BITS | value & ((1 << Self::VALUE_BITS) - 1))
    }

    /// Those that the trace has a label for, but for MPI calls.
    pub fn labelled(outline: &Outline) -> impl Iterator<Item = Self> {
        let kinds = Self::types().enumerate().skip(1).filter(|(_, event_type)| outline.has_events(*event_type));
        kinds.flat_map(|(kind, event_type)| {
            let values = outline.labels.value_table(event_type).into_iter().flat_map(|table| table.keys());
            values.filter(|&&value| value != 0).map(move |&value| Self::new(kind, value))
        })
    }

    pub fn is_of_kind_of(self, other: Self) -> bool {
        self.0 >> Self::VALUE_BITS == other.0 >> Self::VALUE_BITS
    }

    pub fn of_value(value: f64) -> Self {
        Self(value as i64)
    }

    pub fn value(self) -> f64 {
        self.0 as f64
    }

    fn event(self) -> (EventType, i64) {
        let event_type = Self::types().nth((self.0 >> Self::VALUE_BITS) as usize).unwrap_or(extrae::USER_FUNCTION);
        (event_type, self.0 & ((1 << Self::VALUE_BITS) - 1))
    }

    /// Extrae's number for it, if it is an MPI call.
    pub fn mpi_call(self) -> Option<i64> {
        (self.0 >> Self::VALUE_BITS == 0).then_some(self.0)
    }

    /// Whether it was only seen on the stack at an MPI call.
    pub fn is_caller(self) -> bool {
        self.0 >> Self::VALUE_BITS >= Self::NESTING_TYPES.len() as i64
    }

    pub fn name(self, outline: &Outline) -> String {
        let (labels, (event_type, value)) = (&outline.labels, self.event());
        let (name, kind) = match extrae::MPI_CALLS.contains(&event_type) {
            true => (labels.mpi_call(value), "MPI call"),
            false => (labels.event_value(event_type, value), extrae::type_name(event_type).unwrap_or("Caller")),
        };
        name.map_or_else(|| format!("{kind} {value}"), str::to_owned)
    }

    pub fn group(self, outline: &Outline) -> FunctionGroup {
        match self.event() {
            (extrae::USER_FUNCTION, value) => {
                outline.labels.functions.get(&value).map_or(FunctionGroup::Application, |it| it.group)
            }
            (extrae::OPENMP_FUNCTION | extrae::OPENMP_TASK_FUNCTION, _) => FunctionGroup::OpenMp,
            (event_type, _) if extrae::MPI_CALLS.contains(&event_type) => FunctionGroup::Mpi,
            _ => FunctionGroup::Application,
        }
    }

    /// The file and line of its definition, if the trace describes its functions.
    pub fn source(self, outline: &Outline) -> Option<(&str, u32)> {
        let (event_type, value) = self.event();
        let labels = outline
            .labels
            .functions
            .get(&value)
            .filter(|_| matches!(event_type, extrae::USER_FUNCTION | extrae::OPENMP_FUNCTION))?;
        (!labels.file.is_empty()).then_some((&labels.file, labels.line))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Enter(FunctionId),
    /// A function that was left only to take out one beneath it goes on. It is no new call.
    Resume(FunctionId),
    Leave,
}

/// Turns a trace's events into well-nested changes of a stack.
pub(crate) struct Stacks {
    /// Without instrumented functions, the callers that were recorded at an MPI call stand in for them during it.
    uses_callers: bool,
    repeats_regions: bool,
    /// Functions with equal names count as one, which is the first. Only the others are here.
    first_of_name: FxHashMap<FunctionId, FunctionId>,
    end: Time,
}

impl Stacks {
    pub fn new(outline: &Outline, may_use_callers: bool) -> Self {
        let mut firsts: FxHashMap<&str, FunctionId> = FxHashMap::default();
        let mut first_of_name = FxHashMap::default();
        for (kind, event_type) in FunctionId::types().enumerate().skip(1).filter(|(_, it)| outline.has_events(*it)) {
            for (&value, name) in
                outline.labels.value_table(event_type).into_iter().flatten().filter(|(value, _)| **value != 0)
            {
                let id = FunctionId::new(kind, value);
                // A table that two types share lists each function twice, and its group depends on the type.
                let first = if outline.labels.functions.is_empty() || kind == 1 {
                    *firsts.entry(name).or_insert(id)
                } else {
                    id
                };
                first_of_name.extend((first != id).then_some((id, first)));
            }
        }
        Self {
            uses_callers: may_use_callers && !outline.has_events(extrae::USER_FUNCTION),
            repeats_regions: !outline.is_of_functions(),
            first_of_name,
            end: outline.range().end,
        }
    }

    pub fn event_types(&self, outline: &Outline) -> Vec<EventType> {
        let callers = extrae::CALLERS.filter(|_| self.uses_callers);
        let all = extrae::MPI_CALLS.chain(FunctionId::NESTING_TYPES.into_iter().skip(1)).chain(callers);
        all.filter(|&event_type| outline.has_events(event_type)).collect()
    }

    fn id(&self, kind: usize, value: i64) -> FunctionId {
        let id = FunctionId::new(kind, value);
        if kind == 0 { id } else { self.first_of_name(id) }
    }

    pub fn first_of_name(&self, function: FunctionId) -> FunctionId {
        self.first_of_name.get(&function).copied().unwrap_or(function)
    }

    /// Visits one thread's changes in order. Whatever is still open at the end of the trace is left there.
    pub fn walk(&self, events: &[Event], mut visit: impl FnMut(Time, Change)) {
        // Each frame with the kind of event that ends it. Callers end with their MPI call, which is kind 0.
        let mut stack: Vec<(usize, FunctionId)> = Vec::new();
        let mut open_of_kind = [0_usize; FunctionId::NESTING_TYPES.len()];
        for instant in events.chunk_by(|one, next| one.time == next.time) {
            let time = instant[0].time;
            for event in instant {
                let is_mpi = extrae::MPI_CALLS.contains(&event.event_type);
                let Some(kind) = FunctionId::NESTING_TYPES.iter().position(|&it| is_mpi || it == event.event_type)
                else {
                    continue;
                };
                // Extrae names a region's function again at each loop in it, and leaves it only once.
                if self.repeats_regions
                    && event.event_type == extrae::OPENMP_FUNCTION
                    && stack.iter().rfind(|frame| frame.0 == kind).is_some_and(|it| it.1 == self.id(kind, event.value))
                {
                    continue;
                }
                // MPI calls do not nest, so the next one ends a call whose exit was lost.
                let leaves =
                    if is_mpi { open_of_kind[0] } else { usize::from(event.value == 0).min(open_of_kind[kind]) };
                for _ in 0..leaves {
                    let place = stack.iter().rposition(|frame| frame.0 == kind).unwrap_or(0);
                    (place..stack.len()).for_each(|_| visit(time, Change::Leave));
                    stack.remove(place);
                    stack[place..].iter().for_each(|frame| visit(time, Change::Resume(frame.1)));
                }
                open_of_kind[kind] -= leaves;
                if event.value != 0 {
                    let callers = if is_mpi && self.uses_callers { self.callers(instant) } else { Vec::new() };
                    for function in callers.into_iter().chain([self.id(kind, event.value)]) {
                        stack.push((kind, function));
                        open_of_kind[kind] += 1;
                        visit(time, Change::Enter(function));
                    }
                }
            }
        }
        stack.iter().for_each(|_| visit(self.end, Change::Leave));
    }

    /// Outermost first.
    fn callers(&self, instant: &[Event]) -> Vec<FunctionId> {
        let mut callers: Vec<&Event> =
            instant.iter().filter(|it| extrae::CALLERS.contains(&it.event_type) && it.value != 0).collect();
        callers.sort_by_key(|event| std::cmp::Reverse(event.event_type));
        callers.dedup_by_key(|event| event.event_type);
        let kind =
            |event: &Event| FunctionId::NESTING_TYPES.len() + (event.event_type - extrae::CALLERS.start()) as usize;
        callers.into_iter().map(|event| self.id(kind(event), event.value)).collect()
    }

    /// The `value` of the innermost function, and 0 outside any.
    pub fn innermost(&self, events: &[Event], value: impl Fn(FunctionId) -> f64) -> Steps {
        let (mut steps, mut values) = (Steps::starting_at_zero(events.len()), Vec::new());
        self.walk(events, |time, change| {
            match change {
                Change::Enter(function) | Change::Resume(function) => values.push(value(function)),
                Change::Leave => drop(values.pop()),
            }
            steps.push(time, values.last().copied().unwrap_or(0.0));
        });
        steps.finish(self.end)
    }

    /// For each depth, from the outermost, the function that is there.
    pub fn depths(&self, events: &[Event]) -> Vec<Steps> {
        let (mut rows, mut depth) = (vec![Steps::starting_at_zero(0)], 0);
        self.walk(events, |time, change| {
            let (row, value) = match change {
                Change::Enter(function) | Change::Resume(function) => (depth, function.value()),
                Change::Leave => (depth - 1, 0.0),
            };
            depth = if matches!(change, Change::Leave) { row } else { row + 1 };
            if row < MOST_DEPTHS {
                rows.resize_with(rows.len().max(row + 1), || Steps::starting_at_zero(0));
                rows[row].push(time, value);
            }
        });
        rows.into_iter().map(|steps| steps.finish(self.end)).collect()
    }
}
