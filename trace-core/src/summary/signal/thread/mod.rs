//! The functions that turn one thread's records into steps.

mod calls;
mod events;
mod mailbox;
mod messages;
mod objects;
mod states;

use std::ops::Range;

pub(crate) use self::mailbox::{End, Mailbox};
pub(super) use self::objects::placements;
pub(crate) use self::states::spans as state_spans;
use super::{Call, Filter, Steps, ThreadFunction, TimeUnit};
use crate::Result;
use crate::model::Time;
use crate::store::Store;

/// One thread function on a run of threads.
#[derive(Clone)]
pub struct Job<'a> {
    pub store: &'a Store,
    pub call: &'a Call<ThreadFunction>,
    pub filter: &'a Filter,
    pub unit: TimeUnit,
    pub threads: Range<u32>,
}

/// The kind of record that a thread function follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Records {
    States,
    Events,
    EventsAndMessages,
    Messages,
    /// Any state or event, for where it happens.
    Places,
}

impl ThreadFunction {
    /// Whether Paraver has it. The others choose their own events, and ignore the filter.
    pub fn is_paravers(self) -> bool {
        !self.is_analysed()
            && !matches!(
                self,
                Self::Function
                    | Self::FunctionGroup
                    | Self::CallStack
                    | Self::CallStacks
                    | Self::DeviceWork
                    | Self::Task
                    | Self::CallSite
            )
    }

    /// Whether it needs an analysis of the whole trace, and not only one thread's records.
    pub fn is_analysed(self) -> bool {
        matches!(self, Self::Wait | Self::CriticalPath | Self::Predicted | Self::Cluster | Self::BurstsWithin)
    }

    pub fn records(self) -> Records {
        // The functions are declared kind by kind.
        match self as usize {
            place if place <= Self::StateDuration as usize => Records::States,
            _ if matches!(self, Self::EventBytes | Self::EventSentBytes) => Records::EventsAndMessages,
            place if place <= Self::CallSite as usize => Records::Events,
            place if place <= Self::ReceivedBytes as usize => Records::Messages,
            _ => Records::Places,
        }
    }
}

impl Job<'_> {
    pub fn evaluate(&self) -> Result<Vec<Steps>> {
        let mut rows = match self.call.function.records() {
            _ if self.call.function == ThreadFunction::DeviceWork => states::device_work(self)?,
            _ if !self.call.function.is_paravers() => calls::evaluate(self)?,
            Records::States => states::evaluate(self)?,
            Records::Events | Records::EventsAndMessages => events::evaluate(self)?,
            Records::Messages => messages::evaluate(self)?,
            Records::Places => objects::evaluate(self)?,
        };
        rows.iter_mut().for_each(Steps::drop_instants_at_start);
        Ok(rows)
    }

    fn end(&self) -> Time {
        self.store.outline.range().end
    }
}
