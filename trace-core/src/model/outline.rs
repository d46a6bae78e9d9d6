//! Everything about a trace but its records.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{EventType, Hierarchy, Labels, Level, Message, Program, StateKind, StreamId, Time, TimeRange, TrackKind};

/// How many records a trace has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub states: u64,
    /// Pairs of type and value.
    pub events: u64,
    /// For a whole trace, with the sends whose receive was not recorded.
    pub messages: u64,
    pub message_bytes: u64,
    /// The records that enter a function, in a format that has such records. They are counted only for a whole trace.
    pub calls: u64,
}

impl Counts {
    pub(crate) fn records(self) -> u64 {
        self.states + self.events + self.messages
    }

    pub(crate) fn add_message(&mut self, message: &Message) {
        self.add_send(message.bytes);
    }

    pub(crate) fn add_send(&mut self, bytes: i64) {
        self.messages += 1;
        self.message_bytes = self.message_bytes.saturating_add(bytes.max(0) as u64);
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            states: self.states + other.states,
            events: self.events + other.events,
            messages: self.messages + other.messages,
            message_bytes: self.message_bytes.saturating_add(other.message_bytes),
            calls: self.calls + other.calls,
        }
    }
}

/// The tasks that take part in a communicator's collectives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Communicator {
    pub application: u32,
    pub id: i64,
    /// In the order of their ranks in the communicator.
    pub tasks: Vec<u32>,
    /// Whether it joins two groups. A rank then needs nothing from its own.
    #[serde(default)]
    pub is_between_groups: bool,
}

/// What a trace has records of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holds {
    pub mpi_calls: bool,
    pub collectives: bool,
    /// Whether MPI calls say which line of the program made them.
    pub call_sites: bool,
    /// Whether threads enter and leave anything: MPI calls, OpenMP regions or instrumented functions.
    pub functions: bool,
    /// Whether the tracer followed each thread's call stack, and did not only mark some calls.
    pub whole_stacks: bool,
    pub openmp: bool,
    pub flushes: bool,
    pub tasks: bool,
    /// Whether it is of a runtime whose threads are in the state of work all their lives, also between tasks.
    pub work_between_tasks: bool,
    /// Whether one-sided calls say which rank they reach into.
    pub one_sided: bool,
}

/// What the numbers of the raw records mean, as far as analyses need to know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Vocabulary {
    /// By the state's value.
    pub states: Vec<StateKind>,
    /// The event types whose value is the number of the MPI call that a thread enters, or 0. They follow one another.
    pub mpi_calls: Vec<EventType>,
    /// Its value is the number of the step that starts, where the trace itself says what its steps are.
    pub steps: Option<EventType>,
    /// Not 0 when a thread asks for a loop's next chunk.
    pub chunk_requests: Option<EventType>,
    /// Each reading is the growth since the last.
    pub instructions: Option<EventType>,
    pub cycles: Option<EventType>,
    /// Those two, and the other counters that are read so.
    pub counters: Vec<EventType>,
    /// Whether a collective's bytes are those of its buffer times the number of ranks.
    pub bytes_count_partners: bool,
    /// The event types that the program wrote itself, and not the tracer.
    pub programs_own: Vec<EventType>,
}

/// A Cartesian topology.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grid {
    /// For each dimension, each task's coordinate.
    pub coordinates: Vec<Vec<Option<u32>>>,
}

/// How the times of a trace differ from the recorded ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClockCorrection {
    /// By how much the clock that was furthest behind was put forward.
    pub largest_ns: Time,
    /// How many clock violations the recorded times have.
    pub violations: u64,
    /// By how much each process's first record was moved.
    pub(crate) offsets: Vec<Time>,
}

/// What a trace holds, small enough for a user interface to keep at hand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The format of the source, such as `paraver`.
    pub format: String,
    /// When the trace was recorded, as its writer put it.
    pub date: String,
    pub duration: Time,
    /// Nanoseconds in the unit that the source counts in.
    pub source_unit_ns: i64,
    pub hierarchy: Hierarchy,
    pub labels: Labels,
    pub counts: Counts,
    /// The event types that occur, in order.
    pub event_types: Vec<EventType>,
    /// What was wrong with the source, a sentence each.
    pub warnings: Vec<String>,
    /// The first is the time of the recorded global offset, from which Scalasca counts.
    pub(crate) other_origins: Vec<Time>,
    /// The part of a longer run that a cutter says it has kept.
    pub(crate) cut: Option<TimeRange>,
    /// While it is imported: the name of a source that declares its duration, to warn with if the records end early.
    #[serde(skip)]
    pub(crate) declaring_file: Option<String>,
    /// How many messages the tracer recorded only the send of, and the reader has inferred the receive of.
    pub inferred_messages: u64,
    pub clock_correction: Option<ClockCorrection>,
    pub(crate) communicators: Vec<Communicator>,
    pub holds: Holds,
    /// Whether the store has the slices themselves. If not, they are read from the raw records.
    pub(crate) has_slices: bool,
    pub(crate) program: Program,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) grid: Option<Grid>,
    /// The tracks that are no threads.
    pub(crate) track_kinds: BTreeMap<u32, TrackKind>,
    /// By their rows. A stream that is not here is on its process's device 0.
    pub(crate) streams: BTreeMap<u32, StreamId>,
    /// Whether its format has no way to tell a slice that waits from one that works, but for the calls that are known by name.
    pub(crate) may_hide_waits: bool,
}

impl Outline {
    /// The whole run. It is never empty.
    pub fn range(&self) -> TimeRange {
        TimeRange::new(0, self.duration.max(1))
    }

    /// Whether records that end at `last` leave out a twentieth of the run or more, and no cutter says why.
    pub(crate) fn ends_early(&self, last: Time) -> bool {
        self.cut.is_none() && last < self.duration - self.duration / 20
    }

    pub fn has_events(&self, event_type: EventType) -> bool {
        self.event_types.binary_search(&event_type).is_ok()
    }

    /// What a row of [`Level::Thread`] is.
    pub fn track_kind(&self, row: u32) -> TrackKind {
        self.track_kinds.get(&row).copied().unwrap_or_default()
    }

    pub(crate) fn set_track_kind(&mut self, row: u32, kind: TrackKind) {
        self.track_kinds.extend((kind != TrackKind::Thread).then_some((row, kind)));
    }

    /// Whether it has the streams of any GPU.
    pub fn has_devices(&self) -> bool {
        self.track_kinds.values().any(|&kind| kind == TrackKind::Stream)
    }

    /// Whether its threads hand work to streams or queues.
    pub fn hands_work_over(&self) -> bool {
        self.track_kinds.values().any(|kind| matches!(kind, TrackKind::Stream | TrackKind::Queue))
    }

    /// Whether it comes from a profiler, whose slices say more than the states that are made from them.
    pub fn is_of_a_profiler(&self) -> bool {
        self.may_hide_waits
    }

    /// Whether its slices have arguments in words.
    pub fn has_arguments(&self) -> bool {
        self.program.arguments.len() > 1
    }

    /// Whether this value of the functions view is a call such as `MPI_Init`.
    pub fn ends_start_up(&self, function: f64) -> bool {
        self.program.role(super::FunctionId::of_value(function)) == super::Role::Init
    }

    #[inline]
    pub(crate) fn state_kind(&self, state: i64) -> StateKind {
        self.vocabulary.states.get(state as usize).copied().unwrap_or_default()
    }

    pub fn has_mpi_calls(&self) -> bool {
        self.holds.mpi_calls
    }

    pub fn has_functions(&self) -> bool {
        self.holds.functions
    }

    /// Extrae also joins a task to its creation, and a launch to its stream, by the record of a message.
    pub(crate) fn is_mpi_message(&self, message: &Message) -> bool {
        let process = |thread| self.hierarchy.parent(Level::Thread, thread);
        match message.sender == message.receiver {
            true => self.holds.mpi_calls,
            false => process(message.sender) != process(message.receiver),
        }
    }

    /// Whether it has messages or one-sided transfers.
    pub fn has_transfers(&self) -> bool {
        self.counts.messages > 0 || self.holds.one_sided
    }

    /// Why its states do not show its bursts of computation, if so.
    pub fn lacks_bursts(&self) -> Option<&'static str> {
        let is_hidden = self.holds.work_between_tasks || self.may_hide_waits;
        let hidden = is_hidden.then_some("the trace does not say when its threads only wait");
        (self.counts.states == 0).then_some("the trace has no states").or(hidden)
    }

    pub fn has_flushes(&self) -> bool {
        self.holds.flushes
    }

    pub fn has_openmp(&self) -> bool {
        self.holds.openmp
    }

    pub fn has_collectives(&self) -> bool {
        self.holds.collectives
    }

    pub fn has_call_sites(&self) -> bool {
        self.holds.call_sites
    }

    /// A row as an MPI programmer counts it, from 0, unless the trace gives it a name of its own.
    pub fn row_name(&self, level: Level, row: u32) -> String {
        let hierarchy = &self.hierarchy;
        let is_paravers_own = |name: &&str| ["THREAD ", "TASK ", "APPL "].iter().any(|word| name.starts_with(word));
        if let Some(name) = self.labels.row(level, row).filter(|name| !is_paravers_own(name)) {
            return name.to_owned();
        }
        let path = hierarchy.path(level, row);
        match level {
            Level::Workload | Level::System => "All".to_owned(),
            Level::Application if hierarchy.rows(level) == 1 => "All".to_owned(),
            Level::Application => format!("App {}", row + 1),
            Level::Task if hierarchy.rows(Level::Application) == 1 => format!("Rank {}", path[1]),
            Level::Task => format!("App {} rank {}", path[0] + 1, path[1]),
            Level::Thread => {
                let task = hierarchy.parent(level, row);
                match (hierarchy.rows(Level::Task), hierarchy.children(Level::Task, task).len()) {
                    (_, 1) => self.row_name(Level::Task, task),
                    (1, _) => format!("Thread {}", path[2]),
                    _ => format!("{} thread {}", self.row_name(Level::Task, task), path[2]),
                }
            }
            Level::Node => format!("Node {row}"),
            Level::Cpu => format!("CPU {row}"),
        }
    }

    /// Like [`Self::row_name`], in the middle of a sentence. A name that the trace gave keeps its capital.
    pub fn row_in_sentence(&self, level: Level, row: u32) -> String {
        let name = self.row_name(level, row);
        let is_ours = ["Rank ", "Thread ", "App ", "Stream "].iter().any(|word| name.starts_with(word));
        if name == "Host" {
            "the host".to_owned()
        } else if is_ours {
            name[..1].to_lowercase() + &name[1..]
        } else {
            name
        }
    }

    /// A row as Paraver names it: by the trace's own label, or like `THREAD 1.2.1`.
    pub fn paraver_row_name(&self, level: Level, row: u32) -> String {
        if let Some(name) = self.labels.row(level, row) {
            return name.to_owned();
        }
        let word = match level {
            Level::Workload => return "WORKLOAD".to_owned(),
            Level::System => return "SYSTEM".to_owned(),
            Level::Application => "APPL",
            Level::Task => "TASK",
            Level::Thread => "THREAD",
            Level::Node => "NODE",
            Level::Cpu => "CPU",
        };
        let path: Vec<String> = self.hierarchy.path(level, row).iter().map(|place| (place + 1).to_string()).collect();
        format!("{word} {}", path.join("."))
    }
}
