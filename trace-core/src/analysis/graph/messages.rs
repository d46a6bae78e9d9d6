//! Finds the calls at the two ends of each message.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Execution, Mark, Need, NeedKind, Op, OpKind, OpRef, Thread, latest_cause};
use crate::model::{Message, Time, TimeRange};
use crate::platform::memory::Column;
use crate::store::Store;
use crate::{Progress, Result};

/// A standard send of this size is taken to wait for its receive, as in BSC's simulator Dimemas.
pub const EAGER_LIMIT_BYTES: i64 = 32 << 10;

/// Below this, no common MPI library makes a send wait. It is Open MPI's limit for shared memory.
const LEAST_EAGER_LIMIT_BYTES: i64 = 4 << 10;

/// Open MPI copies a message up to this size at once. A larger one is done with only once its partner has called MPI.
const MOST_INLINE_BYTES: i64 = 256;

/// The call that completes a send is looked for among so many.
const MOST_SEARCHED: usize = 64;

/// What the messages say about one thread.
#[derive(Clone, Default)]
struct Links {
    needs: Column<Need>,
    /// The operations that send a message or complete its sending, whether they need anything or not.
    sending: Column<u32>,
    linked: u64,
}

impl Execution {
    pub(super) fn add_messages(&mut self, store: &Store, progress: &Progress) -> Result<()> {
        let of_run =
            |run: Range<u32>| links(store, &self.threads, run.clone()).inspect(|_| progress.advance(run.len() as u64));
        let links: Vec<Vec<Links>> = store.thread_runs().map(of_run).collect::<Result<_>>()?;
        let links: Vec<Links> = links.into_iter().flatten().collect();
        self.linked_messages = links.iter().map(|own| own.linked).sum();
        self.threads.par_iter_mut().zip(links).for_each(|(thread, links)| {
            links.sending.iter().for_each(|&op| thread.ops[op as usize].mark(Mark::HasPartner));
            thread.needs = links.needs;
            thread.sort_needs();
        });
        Ok(())
    }
}

fn links(store: &Store, threads: &[Thread], run: Range<u32>) -> Result<Vec<Links>> {
    let (mut all, outline) = (vec![Links::default(); run.len()], &*store.outline);
    store.for_each_receive(run.clone(), TimeRange::ALL, |message| {
        let links = &mut all[(message.receiver - run.start) as usize];
        links.linked += u64::from(!outline.is_mpi_message(message) || links.add_receive(threads, message).is_some());
    })?;
    let mut taken: FxHashSet<(u32, u32)> = FxHashSet::default();
    all.iter_mut().for_each(|links| links.needs.sort_by_key(|need| need.op));
    let receives: Vec<usize> = all.iter().map(|links| links.needs.len()).collect();
    store.for_each_send(run.clone(), TimeRange::ALL, |message| {
        let place = (message.sender - run.start) as usize;
        if outline.is_mpi_message(message) {
            let claim = |links: &Links, op: u32| {
                let receives = links.needs[..receives[place]].binary_search_by_key(&op, |need| need.op).is_ok();
                !receives && taken.insert((message.sender, op))
            };
            all[place].add_send(threads, message, claim);
        }
    })?;
    all.iter_mut().for_each(|links| links.needs.settle());
    Ok(all)
}

/// The places of the calls at a message's ends.
impl Thread {
    pub fn op_sending(&self, message: &Message) -> Option<u32> {
        let sends = |kind| matches!(kind, OpKind::Send | OpKind::SynchronousSend | OpKind::SendReceive);
        self.op_starting(message.logical_send, |kind| kind.posts() || sends(kind))
    }

    pub fn op_posting(&self, message: &Message) -> Option<u32> {
        let posts = |kind: OpKind| kind.posts() || matches!(kind, OpKind::Receive | OpKind::SendReceive);
        self.op_starting(message.logical_receive, posts)
    }

    pub fn op_receiving(&self, message: &Message) -> Option<u32> {
        self.op_ending(message.physical_receive, |kind| kind.waits_for_messages() || kind == OpKind::Test)
    }

    /// Where one call ends as the next starts, a start belongs to the later one.
    fn op_starting(&self, time: Time, fits: impl Fn(OpKind) -> bool) -> Option<u32> {
        self.ops_touching(time).rfind(|&place| fits(self.ops[place].kind)).map(|place| place as u32)
    }

    /// MPI libraries mostly move a large message only while both partners are inside them. This is the thread's first
    /// call after its `post`, if the partner's call lasts from `since` until soon after that one's entry.
    fn op_making_progress(&self, post: u32, since: Time, partner: &Op, bytes: i64) -> Option<u32> {
        let is_away = self.ops[post as usize].kind.posts() && partner.leave > since;
        let place = is_away.then(|| self.place_at(since).max(post as usize + 1))?;
        let (skipped, next) =
            self.ops[place..].iter().take(MOST_SEARCHED).enumerate().find(|(_, op)| !op.kind.posts())?;
        // A small message then takes next to no time. A large one has yet to be copied.
        let soon = (next.enter - since) / if bytes < LEAST_EAGER_LIMIT_BYTES { 4 } else { 1 };
        let is_prompt = (0..soon).contains(&(partner.leave - next.enter));
        (is_prompt && next.kind.communicates()).then_some((place + skipped) as u32)
    }
}

impl Links {
    fn add_receive(&mut self, threads: &[Thread], message: &Message) -> Option<()> {
        let (sender, receiver) = (&threads[message.sender as usize], &threads[message.receiver as usize]);
        let (op, send) = (receiver.op_receiving(message)?, sender.op_sending(message)?);
        let (receiving, sent) = (&receiver.ops[op as usize], sender.ops[send as usize].enter);
        let need = |of: u32, kind, is_inferred| {
            let (time, of) = (sender.ops[of as usize].enter, OpRef { thread: message.sender, op: of });
            Need { op, of, time, bytes: message.bytes, kind, is_inferred }
        };
        self.needs.push(need(send, NeedKind::Send, receiving.has(Mark::Inferred)));
        if message.bytes > MOST_INLINE_BYTES && message.sender != message.receiver {
            let progress = sender.op_making_progress(send, receiving.enter.max(sent), receiving, message.bytes);
            self.needs.extend(progress.map(|of| need(of, NeedKind::Progress, true)));
        }
        Some(())
    }

    /// Only a send that was seen to wait, or is bound to, needs its receive. `claim` asks for a call that completes
    /// nothing else.
    fn add_send(
        &mut self,
        threads: &[Thread],
        message: &Message,
        mut claim: impl FnMut(&Self, u32) -> bool,
    ) -> Option<()> {
        let (sender, receiver) = (&threads[message.sender as usize], &threads[message.receiver as usize]);
        let send = sender.op_sending(message)?;
        self.sending.push(send);
        let post = receiver.op_posting(message)?;
        let (posted, completes) =
            (receiver.ops[post as usize].enter, |kind| matches!(kind, OpKind::Wait | OpKind::Test));
        let may_wait = message.bytes >= LEAST_EAGER_LIMIT_BYTES;
        let (op, is_guess) = match sender.send_completions.binary_search_by_key(&message.logical_send, |it| it.0) {
            _ if !sender.ops[send as usize].kind.posts() => (send, false),
            Ok(place) => (sender.op_ending(sender.send_completions[place].1, completes)?, false),
            // Extrae and EZTrace do not say which call completes a send. It may be the one that the post falls in.
            Err(_) if may_wait && let Some(op) = sender.op_ending(posted, completes).filter(|&op| op > send) => {
                (op, true)
            }
            Err(_) => {
                let later = (send + 1..sender.ops.len() as u32).take(MOST_SEARCHED);
                let mut waits = later.filter(|&op| sender.ops[op as usize].kind == OpKind::Wait);
                let op = waits.find(|&op| (!may_wait || posted <= sender.ops[op as usize].leave) && claim(self, op))?;
                if !may_wait {
                    self.sending.push(op);
                    return Some(());
                }
                (op, true)
            }
        };
        self.sending.extend((op != send).then_some(op));
        let completing = &sender.ops[op as usize];
        let is_inferred =
            is_guess || receiver.op_receiving(message).is_some_and(|it| receiver.ops[it as usize].has(Mark::Inferred));
        let need = |of: u32, kind, is_inferred| {
            let (time, of) = (receiver.ops[of as usize].enter, OpRef { thread: message.receiver, op: of });
            Need { op, of, time, bytes: message.bytes, kind, is_inferred }
        };
        let is_bound = completing.kind == OpKind::SynchronousSend || message.bytes >= EAGER_LIMIT_BYTES;
        if if is_bound {
            posted <= latest_cause(completing.range())
        } else {
            completing.enter < posted && posted < completing.leave
        } {
            self.needs.push(need(post, NeedKind::Post, is_inferred));
        }
        if (message.bytes > MOST_INLINE_BYTES || is_bound) && message.sender != message.receiver {
            let progress = receiver.op_making_progress(post, completing.enter.max(posted), completing, message.bytes);
            self.needs.extend(progress.map(|of| need(of, NeedKind::Progress, true)));
        }
        Some(())
    }
}
