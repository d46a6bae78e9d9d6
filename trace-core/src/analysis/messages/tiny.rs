//! Counts the messages that carry nothing or next to nothing, by call site and by pair of ranks.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Messages, Receive};
use crate::analysis::graph::{Frame, OpKind};
use crate::analysis::waits::Analysis;
use crate::model::{CallSite, Message, Outline, Time, TimeRange};

/// The messages of up to [`Messages::TINY_BYTES`] that one call site sends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TinySite {
    pub name: String,
    pub count: u64,
    /// Those of them without any data.
    pub empty: u64,
    /// The time in their sending and receiving calls that is not waiting. A call shares it among its messages.
    pub call_ns: f64,
    /// The thread that sends the first of them, and when that one is under way. An empty one is preferred.
    pub thread: u32,
    pub example: TimeRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EmptyPair {
    /// Both are tasks.
    pub sender: u32,
    pub receiver: u32,
    pub count: u64,
    /// When the first is under way.
    pub example: TimeRange,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tiny {
    /// By the sending call's site, where the message starts in a call.
    sites: FxHashMap<Option<CallSite>, TinySite>,
    pairs: FxHashMap<[u32; 2], EmptyPair>,
    /// Each thread's latest sending call, so that one that starts several messages counts once.
    #[serde(skip)]
    counted: FxHashMap<u32, u32>,
}

impl Tiny {
    pub fn add(&mut self, analysis: &Analysis, message: &Message, [sender, receiver]: [u32; 2], receiving_ns: f64) {
        if message.bytes > Messages::TINY_BYTES {
            return;
        }
        let (execution, thread) = (&analysis.execution, message.sender);
        let own = &execution.threads[thread];
        let send = own.op_sending(message.logical_send);
        let site = send.map(|place| &own.ops[place as usize]).map(|op| {
            match execution.paths.frame(own.activity.path_at(op.enter)) {
                Frame::Call(site) if op.leave > op.enter => site,
                // A call without duration leaves no step, and so no site.
                _ => CallSite(op.call.into()),
            }
        });
        let sending = send.filter(|&place| self.counted.insert(thread, place) != Some(place));
        let call_ns = sending.map_or(0.0, |place| busy(analysis, thread, place)) + receiving_ns;
        let example = TimeRange::new(message.logical_send, message.arrival().max(message.logical_send + 1));
        let empty = u64::from(message.bytes <= 0);
        self.add_site(site, TinySite { name: String::new(), count: 1, empty, call_ns, thread, example });
        if empty > 0 {
            self.add_pair(EmptyPair { sender, receiver, count: 1, example });
        }
    }

    fn add_site(&mut self, site: Option<CallSite>, more: TinySite) {
        let own = self.sites.entry(site).or_default();
        let preference = |it: &TinySite| (it.count == 0, it.empty == 0, it.example.start, it.thread);
        if preference(&more) < preference(own) {
            (own.thread, own.example) = (more.thread, more.example);
        }
        own.count += more.count;
        own.empty += more.empty;
        own.call_ns += more.call_ns;
    }

    fn add_pair(&mut self, more: EmptyPair) {
        let own = self.pairs.entry([more.sender, more.receiver]).or_insert(EmptyPair { count: 0, ..more });
        own.count += more.count;
        own.example = std::cmp::min_by_key(own.example, more.example, |range| range.start);
    }

    pub fn plus(mut self, other: Self) -> Self {
        other.sites.into_iter().for_each(|(site, more)| self.add_site(site, more));
        other.pairs.into_values().for_each(|pair| self.add_pair(pair));
        self
    }

    pub fn finish(self, outline: &Outline) -> (Vec<TinySite>, Vec<EmptyPair>) {
        let name =
            |site: Option<CallSite>| site.map_or("No recorded call".to_owned(), |it| outline.program.site_name(it));
        let mut sites: Vec<_> = self.sites.into_iter().map(|(site, it)| TinySite { name: name(site), ..it }).collect();
        sites.sort_by(|one, other| (other.count, &one.name).cmp(&(one.count, &other.name)));
        let mut pairs: Vec<EmptyPair> = self.pairs.into_values().collect();
        pairs.sort_by_key(|pair| (Reverse(pair.count), pair.sender, pair.receiver));
        (sites, pairs)
    }
}

/// A call's time that is not waiting. Each side of a call that both sends and receives has half.
fn busy(analysis: &Analysis, thread: u32, place: u32) -> f64 {
    let op = &analysis.execution.threads[thread].ops[place as usize];
    let waited: Time = analysis.threads[thread].within(op.range()).iter().map(|it| it.range.duration()).sum();
    (op.range().duration() - waited) as f64 / if op.kind == OpKind::SendReceive { 2.0 } else { 1.0 }
}

/// A message's part of the calls that post and complete its receive.
pub fn receiving(analysis: &Analysis, receiver: u32, receive: &Receive) -> f64 {
    let thread = &analysis.execution.threads[receiver];
    let completing = thread.op_receiving(receive.completed).map_or(0.0, |place| {
        let needs_before = |place: u32| thread.needs.partition_point(|need| need.op < place);
        let is_shared = thread.ops[place as usize].kind != OpKind::SendReceive;
        let sharers = if is_shared { needs_before(place + 1) - needs_before(place) } else { 1 };
        busy(analysis, receiver, place) / sharers.max(1) as f64
    });
    let posts_one = |&place: &u32| thread.ops[place as usize].kind == OpKind::Post;
    completing + thread.op_posting(receive.posted).filter(posts_one).map_or(0.0, |it| busy(analysis, receiver, it))
}
