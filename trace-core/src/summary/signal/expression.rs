//! What a view shows, as data.

use serde::{Deserialize, Serialize};

use super::{
    Call, CombineFunction, Comparison, ComposeFunction, DerivedFunction, Filter, Function, Test, ThreadFunction,
};
use crate::model::{EventType, Level, Time};

/// The unit in which a function gives times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeUnit {
    #[default]
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
    Days,
}

impl TimeUnit {
    pub const ALL: [Self; 7] = [
        Self::Nanoseconds,
        Self::Microseconds,
        Self::Milliseconds,
        Self::Seconds,
        Self::Minutes,
        Self::Hours,
        Self::Days,
    ];

    pub fn nanoseconds(self) -> f64 {
        [1.0, 1e3, 1e6, 1e9, 60e9, 3_600e9, 86_400e9][self as usize]
    }

    pub fn symbol(self) -> &'static str {
        ["ns", "us", "ms", "s", "min", "h", "d"][self as usize]
    }

    /// How many of this unit a time is.
    #[inline]
    pub(crate) fn count(self, time: Time) -> f64 {
        time as f64 / self.nanoseconds()
    }
}

/// An expression that gives each row of one level a step function of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    /// A function of each thread's records.
    Thread { call: Call<ThreadFunction>, filter: Box<Filter>, unit: TimeUnit },
    /// A function of each row of `input`.
    Compose { call: Call<ComposeFunction>, unit: TimeUnit, input: Box<Signal> },
    /// Each row of `level` from its children, which are the rows of `input`.
    Combine { call: Call<CombineFunction>, level: Level, input: Box<Signal> },
    /// A function of two signals, on the rows of the finer one.
    Derived { function: DerivedFunction, operands: Box<[Operand; 2]> },
}

/// One side of a derived signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    pub signal: Signal,
    pub factor: f64,
    /// Each step takes the value of the step this many later.
    pub shift: i32,
}

impl From<Signal> for Operand {
    fn from(signal: Signal) -> Self {
        Self { signal, factor: 1.0, shift: 0 }
    }
}

impl Signal {
    /// A thread function that gives times in nanoseconds.
    pub fn thread(call: impl Into<Call<ThreadFunction>>, filter: Filter) -> Self {
        Self::Thread { call: call.into(), filter: Box::new(filter), unit: TimeUnit::Nanoseconds }
    }

    /// A thread function of the events of one type.
    pub fn of_events(function: ThreadFunction, event_type: EventType) -> Self {
        Self::thread(function, Filter::of_event_types(Test::new(Comparison::Equal, [event_type])))
    }

    pub fn composed(self, call: impl Into<Call<ComposeFunction>>) -> Self {
        Self::Compose { call: call.into(), unit: self.source().2, input: Box::new(self) }
    }

    pub fn combined(self, level: Level, call: impl Into<Call<CombineFunction>>) -> Self {
        Self::Combine { call: call.into(), level, input: Box::new(self) }
    }

    pub fn derived(function: DerivedFunction, first: impl Into<Operand>, second: impl Into<Operand>) -> Self {
        Self::Derived { function, operands: Box::new([first.into(), second.into()]) }
    }

    pub fn states() -> Self {
        Self::thread(ThreadFunction::State, Filter::default())
    }

    /// 1 while a thread does useful work.
    pub fn useful() -> Self {
        Self::thread(ThreadFunction::Useful, Filter::default())
    }

    /// The latest value among a run of event types.
    pub(crate) fn latest_among(first: EventType, last: EventType) -> Self {
        Self::thread(
            ThreadFunction::LastEventValue,
            Filter::of_event_types(Test::new(Comparison::Between, [first, last])),
        )
    }

    /// [`Self::mpi_calls`], with a value for each line that makes a call. Lines with equal labels count as one.
    pub fn mpi_call_sites() -> Self {
        Self::thread(ThreadFunction::CallSite, Filter::default())
    }

    /// The innermost function that each thread is in: an MPI call, an instrumented function or an OpenMP region.
    pub fn functions() -> Self {
        Self::thread(ThreadFunction::Function, Filter::default())
    }

    /// One thread's calls, with a row for each depth in place of a row for each thread. Its values are those of
    /// [`Self::functions`].
    pub fn call_stack(thread: u32) -> Self {
        Self::thread(ThreadFunction::CallStack.with(&[&[thread.into()]]), Filter::default())
    }

    /// The thread, if this is a [`Self::call_stack`].
    pub fn unfolded_thread(&self) -> Option<u32> {
        match self {
            Self::Thread { call, .. } if call.function == ThreadFunction::CallStack => Some(call.number(0) as u32),
            _ => None,
        }
    }

    /// In [`Self::call_stacks`]: one for the innermost function, and then one for each depth.
    pub const ROWS_OF_A_STACK: u32 = 13;

    /// The functions of every thread, each in [`Self::ROWS_OF_A_STACK`] rows.
    pub fn call_stacks() -> Self {
        Self::thread(ThreadFunction::CallStacks, Filter::default())
    }

    pub fn is_of_all_stacks(&self) -> bool {
        matches!(self, Self::Thread { call, .. } if call.function == ThreadFunction::CallStacks)
    }

    /// Whether its rows are depths, and not those of its level.
    pub fn is_unfolded(&self) -> bool {
        self.unfolded_thread().is_some() || self.is_of_all_stacks()
    }

    /// The row of its level that one of its own rows belongs to.
    pub fn folded_row(&self, row: u32) -> u32 {
        self.unfolded_thread().unwrap_or(if self.is_of_all_stacks() { row / Self::ROWS_OF_A_STACK } else { row })
    }

    /// For each process, the most useful thing that any of its streams does.
    pub fn device_activity() -> Self {
        Self::thread(ThreadFunction::DeviceWork, Filter::default()).combined(Level::Task, CombineFunction::Maximum)
    }

    /// The task that each thread runs. Its values are those of [`Self::functions`].
    pub fn tasks() -> Self {
        Self::thread(ThreadFunction::Task, Filter::default())
    }

    /// The number of each burst's cluster, and 0 between bursts.
    pub fn clusters() -> Self {
        Self::thread(ThreadFunction::Cluster, Filter::default())
    }

    /// 1 in the bursts whose [dots](crate::query::Dot) lie within a polygon, on a plot whose height is logarithmic.
    pub fn bursts_within(corners: &[[f64; 2]]) -> Self {
        Self::thread(ThreadFunction::BurstsWithin.with(&[corners.as_flattened()]), Filter::default())
    }

    /// The [pattern](crate::model::Pattern::value) that each thread waits in, and 0 between waits.
    pub fn waits() -> Self {
        Self::thread(ThreadFunction::Wait, Filter::default())
    }

    /// Whether it needs the wait analysis, which takes a while the first time.
    pub fn is_analysed(&self) -> bool {
        self.parts().iter().any(|part| matches!(part, Self::Thread { call, .. } if call.function.is_analysed()))
    }

    /// The length of each burst of useful work, in nanoseconds.
    pub fn useful_duration() -> Self {
        Self::thread(ThreadFunction::UsefulDuration, Filter::default())
    }

    /// How many of each application's threads do useful work.
    pub fn parallelism() -> Self {
        Self::useful().combined(Level::Task, CombineFunction::Add).combined(Level::Application, CombineFunction::Add)
    }

    /// What the signal's rows stand for.
    pub fn level(&self) -> Level {
        match self {
            Self::Thread { .. } => Level::Thread,
            Self::Compose { input, .. } => input.level(),
            Self::Combine { level, .. } => *level,
            Self::Derived { operands, .. } => operands[0].signal.level().max(operands[1].signal.level()),
        }
    }

    /// The thread function that the signal starts from; of a derived signal, the first operand's.
    pub fn source(&self) -> (ThreadFunction, &Filter, TimeUnit) {
        match self {
            Self::Thread { call, filter, unit } => (call.function, filter, *unit),
            Self::Compose { input, .. } | Self::Combine { input, .. } => input.source(),
            Self::Derived { operands, .. } => operands[0].signal.source(),
        }
    }

    /// Those that it is made from directly.
    pub(super) fn inputs(&self) -> Vec<&Self> {
        match self {
            Self::Thread { .. } => Vec::new(),
            Self::Compose { input, .. } | Self::Combine { input, .. } => vec![input],
            Self::Derived { operands, .. } => operands.iter().map(|operand| &operand.signal).collect(),
        }
    }

    /// The signal and all those that it is made from.
    pub fn parts(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.inputs().into_iter().flat_map(Self::parts)).collect()
    }

    /// Whether each of its rows lies within one task. The processes share such rows, and the first has any others.
    pub(crate) fn is_within_tasks(&self) -> bool {
        matches!(self.level(), Level::Thread | Level::Task)
    }

    /// The signal of tasks that this one joins, if its value at any time follows from theirs at that time alone.
    pub(crate) fn joined_tasks(&self) -> Option<&Self> {
        match self {
            Self::Combine { call, .. } if call.function == CombineFunction::LastChanged => None,
            Self::Combine { level: Level::Application, input, .. } => Some(input),
            Self::Combine { level: Level::Workload, input, .. } => input.joined_tasks(),
            _ => None,
        }
    }
}
