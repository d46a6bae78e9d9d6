//! How long messages take against their size, and which carry next to nothing. `docs/messages.md` gives the rules.

mod distribution;
mod protocols;
mod tiny;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::distribution::Distribution;
pub use self::distribution::{MessageCell, MessageSize, SlowMessage};
pub use self::protocols::{MessageFit, ProtocolChange};
use self::tiny::Tiny;
pub use self::tiny::{EmptyPair, TinySite};
use super::waits::Analysis;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Hierarchy, Message, TimeRange};
use crate::store::Store;

/// Asks about the point-to-point messages that are sent in a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessagesQuery(pub TimeRange);

impl Answerable for MessagesQuery {
    type Answer = Messages;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        messages(&cx.store, &*cx.waits()?, self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Messages {
    pub count: u64,
    /// Those that arrive before they are sent, by the processes' clocks, and so have no transfer time.
    pub untimed: u64,
    /// One for each locality that has messages.
    pub times: Vec<MessageTimes>,
    pub protocol_changes: Vec<ProtocolChange>,
    pub outlier_count: u64,
    /// The greatest delay first. Of those with nearly the same size and time, only the slowest is listed.
    pub outliers: Vec<SlowMessage>,
    pub empty_count: u64,
    /// The pairs with the most empty messages, the most first.
    pub empty_pairs: Vec<EmptyPair>,
    /// Every call site that sends tiny or empty messages, the most first.
    pub tiny_sites: Vec<TinySite>,
}

impl Messages {
    /// A message of up to this size is tiny.
    pub const TINY_BYTES: i64 = 64;
    const MOST_LISTED: usize = 100;
}

/// Where the two ends of a message ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Locality {
    WithinNode,
    BetweenNodes,
    Unknown,
}

impl Locality {
    pub fn title(self) -> &'static str {
        ["Within a node", "Between nodes", "Nodes not recorded"][self as usize]
    }

    fn of(hierarchy: &Hierarchy, tasks: [u32; 2]) -> Self {
        match tasks.map(|task| hierarchy.node_of_task(task)) {
            [Some(one), Some(other)] if one == other => Self::WithinNode,
            [Some(_), Some(_)] => Self::BetweenNodes,
            _ => Self::Unknown,
        }
    }
}

/// Transfer time against size, for one locality. All three lists are by size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageTimes {
    pub locality: Locality,
    pub sizes: Vec<MessageSize>,
    pub cells: Vec<MessageCell>,
    /// One for each stretch between protocol changes that has enough sizes.
    pub fits: Vec<MessageFit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimedMessage {
    /// Both are threads.
    pub sender: u32,
    pub receiver: u32,
    pub bytes: i64,
    /// From when both partners are ready until the message has arrived.
    pub transfer: TimeRange,
}

pub(crate) fn messages(store: &Store, analysis: &Analysis, range: TimeRange) -> Result<Messages> {
    let hierarchy = &store.outline.hierarchy;
    let task_of = hierarchy.task_of_each_thread();
    let read_run = |run| {
        let (mut distribution, mut tiny) = (Distribution::default(), Tiny::default());
        store.for_each_send(run, range, |message| {
            if range.contains(message.logical_send) && store.outline.is_mpi_message(message) {
                let tasks = [message.sender, message.receiver].map(|thread| task_of[thread as usize]);
                distribution.add(Locality::of(hierarchy, tasks), timed(analysis, message));
                tiny.add(analysis, message, tasks);
            }
        })?;
        Ok((distribution, tiny))
    };
    let parts: Result<_> = store
        .thread_runs()
        .map(read_run)
        .try_reduce(Default::default, |one, other| Ok((one.0.plus(other.0), one.1.plus(other.1))));
    let (distribution, tiny) = parts?;
    let (count, untimed) = (distribution.count, distribution.untimed);
    let (mut times, mut outliers, outlier_count) = distribution.finish();
    outliers.truncate(Messages::MOST_LISTED);
    let protocol_changes = times.iter_mut().flat_map(protocols::fit_between_changes).collect();
    let (tiny_sites, mut empty_pairs) = tiny.finish(&store.outline);
    empty_pairs.truncate(Messages::MOST_LISTED);
    let empty_count = tiny_sites.iter().map(|site| site.empty).sum();
    Ok(Messages {
        count,
        untimed,
        times,
        protocol_changes,
        outlier_count,
        outliers,
        empty_count,
        empty_pairs,
        tiny_sites,
    })
}

/// The clock starts when the message is sent, its receiver is in the call that completes it, and that call has stopped
/// waiting for other partners: a call such as `MPI_Waitall` stamps all its messages when the last has come.
fn timed(analysis: &Analysis, message: &Message) -> TimedMessage {
    let (arrival, number) = (message.arrival(), message.receiver as usize);
    let receiver = &analysis.execution.threads[number];
    let ready = receiver.op_receiving(message).map(|place| {
        let op = &receiver.ops[place as usize];
        let waited_until = analysis.threads[number].within(op.range()).iter().map(|wait| wait.range.end);
        waited_until.filter(|&end| end <= arrival).fold(op.enter, i64::max)
    });
    let start = message.logical_send.max(message.logical_receive).max(ready.unwrap_or(0));
    let (sender, receiver) = (message.sender, message.receiver);
    TimedMessage { sender, receiver, bytes: message.bytes.max(0), transfer: TimeRange::new(start, arrival) }
}
