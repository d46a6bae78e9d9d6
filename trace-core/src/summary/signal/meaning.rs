//! What a signal's values stand for, and what to call them.

use serde::{Deserialize, Serialize};

use super::{CombineFunction, ComposeFunction, DerivedFunction, Signal, ThreadFunction, TimeUnit};
use crate::model::{CallSite, EventType, FunctionId, Level, Outline, Pattern};

/// What the values of a signal are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    State,
    EventType,
    EventValue,
    CallSite,
    Function,
    FunctionGroup,
    DeviceWork,
    Cluster,
    Pattern,
    /// An MPI call or an OpenMP construct.
    Operation,
    /// A row of this level, from 1.
    Row(Level),
    Duration(TimeUnit),
    Bytes,
    /// Bytes for each unit of time.
    Bandwidth(TimeUnit),
    Number,
}

/// The value of [`Meaning::Cluster`] for a burst that is in none.
pub const NO_CLUSTER: u8 = 99;

pub fn cluster_name(number: u8) -> String {
    if number == NO_CLUSTER { "No cluster".to_owned() } else { format!("Cluster {number}") }
}

/// The values of [`Meaning::Operation`] that are no MPI call.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Idle,
    Barrier,
    Lock,
    Runtime,
    /// The last five are not OpenMP's.
    AwaitThread,
    Mutex,
    AwaitDevice,
    DeviceCall,
    GroupCollective,
}

impl Operation {
    const FIRST: i64 = 1 << 16;
    const NAMES: [&str; 9] = [
        "Idle threads",
        "OpenMP barrier",
        "OpenMP lock",
        "Scheduling and Fork/Join",
        "Waiting for a thread",
        "Mutex",
        "Waiting for the GPU",
        "Launches and copies",
        "NCCL and Gloo",
    ];

    pub fn value(self) -> f64 {
        (Self::FIRST + self as i64) as f64
    }
}

impl Signal {
    pub fn meaning(&self) -> Meaning {
        self.origin(kept_input).own_meaning()
    }

    /// The value's label, if it has one.
    pub fn label(&self, outline: &Outline, value: f64) -> Option<String> {
        Namer::new(outline, self).label(value)
    }

    /// Follows the functions that keep a meaning, down to the one that gives it. `kept` says which operand of a
    /// derived signal does, if any.
    pub(crate) fn origin<'a>(&'a self, kept: fn(&'a Self) -> Option<&'a Self>) -> &'a Self {
        use {CombineFunction as Combine, ComposeFunction as Compose};
        let input = match self {
            Self::Thread { .. } => None,
            Self::Compose { call, input, .. } => matches!(
                call.function,
                Compose::AsIs
                    | Compose::SelectRange
                    | Compose::SelectOpenRange
                    | Compose::SelectEqual
                    | Compose::Floor
                    | Compose::Ceiling
                    | Compose::Round
                    | Compose::Absolute
                    | Compose::Stacked
                    | Compose::JoinBursts
                    | Compose::Timer
                    | Compose::Translate
            )
            .then_some(&**input),
            Self::Combine { call, input, .. } => matches!(
                call.function,
                Combine::Maximum
                    | Combine::Minimum
                    | Combine::Mode
                    | Combine::OneRow
                    | Combine::LastChanged
                    | Combine::ActiveThread
                    | Combine::ActiveThreadValue
            )
            .then_some(&**input),
            Self::Derived { .. } => None,
        };
        input.or_else(|| kept(self)).map_or(self, |input| input.origin(kept))
    }

    /// The meaning that this signal's own function gives.
    pub(crate) fn own_meaning(&self) -> Meaning {
        use ThreadFunction::*;
        match *self {
            Self::Thread { ref call, unit, .. } => match call.function {
                State | Useful | GivenState => Meaning::State,
                LastEventType | NextEventType => Meaning::EventType,
                LastEventValue | LastNonzeroEventValue | NextEventValue | GivenEventValue => Meaning::EventValue,
                CallSite => Meaning::CallSite,
                Wait => Meaning::Pattern,
                Predicted => Meaning::Operation,
                Cluster => Meaning::Cluster,
                Function | CallStack | CallStacks | Task => Meaning::Function,
                DeviceWork => Meaning::DeviceWork,
                FunctionGroup => Meaning::FunctionGroup,
                UsefulDuration | StateDuration | TimeBetweenEvents | LastSendDuration | NextReceiveDuration => {
                    Meaning::Duration(unit)
                }
                EventBytes
                | EventSentBytes
                | MessageSize
                | LastSendSize
                | SendBytesInTransit
                | ReceiveBytesInTransit
                | NegativeBytes
                | SentBytes
                | ReceivedBytes => Meaning::Bytes,
                SendBandwidth | ReceiveBandwidth => Meaning::Bandwidth(unit),
                ReceivePartner | SendPartner | ThreadId => Meaning::Row(Level::Thread),
                ApplicationId => Meaning::Row(Level::Application),
                TaskId => Meaning::Row(Level::Task),
                NodeId => Meaning::Row(Level::Node),
                CpuId => Meaning::Row(Level::Cpu),
                _ => Meaning::Number,
            },
            Self::Compose { ref call, unit, .. } => match call.function {
                ComposeFunction::BurstTime | ComposeFunction::BeginTime | ComposeFunction::EndTime => {
                    Meaning::Duration(unit)
                }
                _ => Meaning::Number,
            },
            _ => Meaning::Number,
        }
    }

    /// Whether its only values are 0 and 1, so that multiplying by it merely blanks some of the time.
    fn is_mask(&self) -> bool {
        use {ComposeFunction as Compose, ThreadFunction as Thread};
        match self {
            Self::Thread { call, .. } => matches!(
                call.function,
                Thread::Useful
                    | Thread::CriticalPath
                    | Thread::BurstsWithin
                    | Thread::StateSign
                    | Thread::InState
                    | Thread::NotInState
                    | Thread::InEventValue
                    | Thread::NotInEventValue
                    | Thread::InEventRange
            ),
            Self::Compose { call, .. } => {
                matches!(
                    call.function,
                    Compose::Sign | Compose::NotSign | Compose::InRange | Compose::InOpenRange | Compose::IsEqual
                )
            }
            _ => false,
        }
    }
}

/// The input whose meaning a sum or a derived signal has: a masked time is a time, a ratio of times is not.
pub(super) fn kept_input(signal: &Signal) -> Option<&Signal> {
    let is_amount =
        |input: &Signal| matches!(input.meaning(), Meaning::Duration(_) | Meaning::Bytes | Meaning::Bandwidth(_));
    match signal {
        Signal::Combine { call, input, .. }
            if call.function == CombineFunction::Maximum && input.meaning() == Meaning::DeviceWork =>
        {
            Some(input)
        }
        Signal::Combine { call, input, .. } => {
            (matches!(call.function, CombineFunction::Add | CombineFunction::Average) && is_amount(input))
                .then_some(input)
        }
        Signal::Derived { function, operands } if operands.iter().all(|operand| operand.factor == 1.0) => {
            let [first, second] = operands.each_ref().map(|operand| &operand.signal);
            match function {
                DerivedFunction::Multiply if second.is_mask() => Some(first),
                DerivedFunction::Multiply if first.is_mask() => Some(second),
                DerivedFunction::Multiply
                | DerivedFunction::Divide
                | DerivedFunction::Different
                | DerivedFunction::ControlledEnumerate => None,
                _ => Some(first),
            }
        }
        _ => None,
    }
}

/// Names the values of one signal.
pub(crate) struct Namer<'a> {
    outline: &'a Outline,
    meaning: Meaning,
    event_types: Vec<EventType>,
    is_of_tasks: bool,
}

impl<'a> Namer<'a> {
    pub fn new(outline: &'a Outline, signal: &Signal) -> Self {
        let origin = signal.origin(kept_input);
        Self {
            outline,
            meaning: origin.own_meaning(),
            event_types: origin.source().1.types_in(outline),
            is_of_tasks: *origin == Signal::tasks(),
        }
    }

    /// The value's label, if it has one.
    pub fn label(&self, value: f64) -> Option<String> {
        let (labels, program) = (&self.outline.labels, &self.outline.program);
        let whole = (value.fract() == 0.0).then_some(value as i64)?;
        match self.meaning {
            Meaning::State => Some(labels.state(whole).map_or_else(|| format!("State {whole}"), str::to_owned)),
            Meaning::EventType => labels.event_type(whole.try_into().ok()?).map(str::to_owned),
            Meaning::EventValue if self.event_types.iter().all(|it| self.outline.vocabulary.mpi_calls.contains(it)) => {
                Some(program.call_name(whole))
            }
            Meaning::EventValue => {
                // Past 2^53 a signal's value is rounded, so it is compared with the labels' rounded values.
                let rounded = |event_type: EventType| {
                    let table = labels.value_table(event_type).filter(|_| whole.unsigned_abs() >= 1 << 53)?;
                    table.iter().find(|(exact, _)| **exact as f64 == value).map(|(_, label)| label.as_str())
                };
                self.event_types
                    .iter()
                    .find_map(|&it| labels.event_value(it, whole).or_else(|| rounded(it)))
                    .map(str::to_owned)
            }
            Meaning::CallSite => Some(program.site_name(CallSite(whole))),
            Meaning::Operation => Some(match Operation::NAMES.get(whole.wrapping_sub(Operation::FIRST) as usize) {
                Some(&name) => name.to_owned(),
                None if whole == 0 => "Computing".to_owned(),
                None => program.call_name(whole),
            }),
            Meaning::Pattern => {
                let pattern = Pattern::ALL.iter().find(|pattern| pattern.value() == value);
                Some(pattern.map_or("Not waiting", |pattern| pattern.title()).to_owned())
            }
            Meaning::Function if whole == 0 && self.is_of_tasks => Some("No task".to_owned()),
            Meaning::Function | Meaning::FunctionGroup if whole == 0 => Some("No function".to_owned()),
            Meaning::Function => Some(program.name(FunctionId::of_value(value))),
            Meaning::FunctionGroup => {
                crate::model::FunctionGroup::ALL.get(whole as usize - 1).map(|group| group.name().to_owned())
            }
            Meaning::Cluster if whole == 0 => Some("Not computing".to_owned()),
            Meaning::Cluster => u8::try_from(whole).ok().map(cluster_name),
            Meaning::DeviceWork => {
                ["Idle", "Copies", "Collectives", "Kernels"].get(whole as usize).map(|&it| it.to_owned())
            }
            Meaning::Row(level) => {
                let row = u32::try_from(whole)
                    .ok()?
                    .checked_sub(1)
                    .filter(|&row| row < self.outline.hierarchy.rows(level))?;
                Some(self.outline.paraver_row_name(level, row))
            }
            _ => None,
        }
    }

    /// The value's label, or else the number.
    pub fn name(&self, value: f64) -> String {
        self.label(value).unwrap_or_else(|| value.to_string())
    }
}
