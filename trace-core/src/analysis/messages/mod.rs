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
use super::graph::Partners;
use super::waits::Analysis;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Hierarchy, Message, Time, TimeRange};
use crate::store::Store;

/// Asks about the point-to-point messages that are sent in a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessagesQuery(pub TimeRange);

impl Answerable for MessagesQuery {
    type Answer = Messages;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        messages(&cx.store, &cx.waits()?, self.0)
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
    let counts = |message: &Message| range.contains(message.logical_send) && store.outline.is_mpi_message(message);
    let answer = |receiver: u32, receive: Receive| receive.measure(analysis, receiver);
    let receivers = Partners::fetch(store, &answer, |run, questions| {
        store.for_each_send(run, range, |it| {
            let asks = !analysis.threads.holds(it.receiver) && counts(it);
            questions.extend(asks.then(|| (it.receiver, Receive::of(it))));
        })
    })?;
    let runs = store.own_runs().zip(receivers).map(|(run, mut receivers)| {
        let (mut distribution, mut tiny) = (Distribution::default(), Tiny::default());
        store.for_each_send(run, range, |message| {
            if counts(message) {
                let tasks = [message.sender, message.receiver].map(|thread| task_of[thread as usize]);
                let (ready, receiving_ns) = receivers.ask(message.receiver, Receive::of(message));
                distribution.add(Locality::of(hierarchy, tasks), timed(message, ready));
                tiny.add(analysis, message, tasks, receiving_ns);
            }
        })?;
        Ok((distribution, tiny))
    });
    let plus = |one: (Distribution, Tiny), other: (Distribution, Tiny)| (one.0.plus(other.0), one.1.plus(other.1));
    let own: Result<_> = runs.try_reduce(Default::default, |one, other| Ok(plus(one, other)));
    let (distribution, tiny) = store.peers.reduce(own?, plus);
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

/// What a message's receiver needs to know of it.
#[derive(Serialize, Deserialize)]
struct Receive {
    posted: Time,
    completed: Time,
    is_tiny: bool,
}

impl Receive {
    fn of(message: &Message) -> Self {
        let is_tiny = message.bytes <= Messages::TINY_BYTES;
        Self { posted: message.logical_receive, completed: message.physical_receive, is_tiny }
    }

    /// When the receiver is ready for it and, for a tiny one, its part of the receiver's calls. The receiver is ready
    /// in the call that completes the message, once that has stopped waiting for other partners: a call such as
    /// `MPI_Waitall` stamps all its messages when the last has come.
    fn measure(&self, analysis: &Analysis, receiver: u32) -> (Time, f64) {
        let own = &analysis.execution.threads[receiver];
        let ready = own.op_receiving(self.completed).map_or(0, |place| {
            let op = &own.ops[place as usize];
            let waited_until = analysis.threads[receiver].within(op.range()).iter().map(|wait| wait.range.end);
            waited_until.filter(|&end| end <= self.posted.max(self.completed)).fold(op.enter, i64::max)
        });
        (ready, if self.is_tiny { tiny::receiving(analysis, receiver, self) } else { 0.0 })
    }
}

/// The clock starts when the message is sent, its receive is posted, and the receiver is `ready`.
fn timed(message: &Message, ready: Time) -> TimedMessage {
    let (start, &Message { sender, receiver, .. }) =
        (message.logical_send.max(message.logical_receive).max(ready), message);
    TimedMessage { sender, receiver, bytes: message.bytes.max(0), transfer: TimeRange::new(start, message.arrival()) }
}
