//! Finds the calls at the two ends of each message.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Execution, Mark, Need, NeedKind, OpKind, OpRef, Partners, Thread, latest_cause};
use crate::model::{Message, Time, TimeRange};
use crate::platform::memory::Column;
use crate::platform::peers::Own;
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
    /// The places of the needs for progress that another process has yet to confirm, and what to ask it.
    unconfirmed: Vec<(usize, Away)>,
}

/// An operation's place on its thread, and when it is entered.
type Entry = (u32, Time);

/// What a receiver asks a message's sender.
#[derive(Serialize, Deserialize)]
struct Receiving {
    logical_send: Time,
    call: TimeRange,
    /// The size of the message, if it needs the sender's progress.
    bytes: Option<i64>,
}

/// Asks whether a thread is away from MPI after its `post`, while its partner is in a call from `since` to `until`.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Away {
    post: u32,
    since: Time,
    until: Time,
    bytes: i64,
}

impl Execution {
    pub(super) fn add_messages(&mut self, store: &Store, progress: &Progress) -> Result<()> {
        let (threads, peers) = (&self.threads, &store.peers);
        let mut links = Own::new(threads.rows().start, links(store, threads, progress)?);
        let unconfirmed = links
            .values()
            .iter()
            .flat_map(|own| own.unconfirmed.iter().map(|&(place, away)| (own.needs[place].of.thread, away)));
        let answer = |(thread, away): (u32, Away)| threads[thread].op_making_progress(away);
        let mut answers = peers.ask(unconfirmed.map(|it| (peers.owner(it.0), it)), answer).into_iter();
        links.values_mut().iter_mut().for_each(|own| own.confirm(&mut answers));
        self.linked_messages = peers.sum(links.values().iter().map(|own| own.linked).sum());
        self.threads.values_mut().par_iter_mut().zip(links.into_values()).for_each(|(thread, links)| {
            links.sending.iter().for_each(|&op| thread.ops[op as usize].mark(Mark::HasPartner));
            thread.needs = links.needs;
            thread.sort_needs();
        });
        Ok(())
    }
}

/// For each of this process's threads.
fn links(store: &Store, threads: &Own<Thread>, progress: &Progress) -> Result<Vec<Links>> {
    let outline = &*store.outline;
    let is_far = |message: &Message, thread: u32| !threads.holds(thread) && outline.is_mpi_message(message);
    let about_send = |sender: u32, receiving: Receiving| threads[sender].sending(&receiving);
    let senders = Partners::fetch(store, &about_send, |run, questions| {
        store.for_each_receive(run, TimeRange::ALL, |it| {
            let question = is_far(it, it.sender).then(|| threads[it.receiver].receiving(it)).flatten();
            questions.extend(question.map(|(_, receiving)| (it.sender, receiving)));
        })
    })?;
    let about_receive = |receiver: u32, (posted, completed): (Time, Time)| {
        let own = &threads[receiver];
        let completing = (outline.inferred_messages > 0).then(|| own.op_receiving(completed)).flatten();
        Some((
            own.entry(own.op_posting(posted)?),
            completing.is_some_and(|it| own.ops[it as usize].has(Mark::Inferred)),
        ))
    };
    let receivers = Partners::fetch(store, &about_receive, |run, questions| {
        store.for_each_send(run, TimeRange::ALL, |it| {
            let asks = is_far(it, it.receiver) && threads[it.sender].op_sending(it.logical_send).is_some();
            questions.extend(asks.then_some((it.receiver, (it.logical_receive, it.physical_receive))));
        })
    })?;
    let runs = store.own_runs().zip(senders).zip(receivers).map(|((run, mut senders), mut receivers)| {
        let mut all = Own::new(run.start, vec![Links::default(); run.len()]);
        store.for_each_receive(run.clone(), TimeRange::ALL, |message| {
            let (links, ask) = (&mut all[message.receiver], |question| senders.ask(message.sender, question));
            let is_linked = !outline.is_mpi_message(message)
                || links.add_receive(&threads[message.receiver], message, ask).is_some();
            links.linked += u64::from(is_linked);
        })?;
        let mut completes_any = all.map(|thread, links| {
            let mut completes_any = vec![false; threads[thread].ops.len()];
            links.needs.iter().for_each(|need| completes_any[need.op as usize] = true);
            completes_any
        });
        store.for_each_send(run.clone(), TimeRange::ALL, |message| {
            if outline.is_mpi_message(message) {
                let claim = |op: u32| !std::mem::replace(&mut completes_any[message.sender][op as usize], true);
                let post = || receivers.ask(message.receiver, (message.logical_receive, message.physical_receive));
                all[message.sender].add_send(threads, message, post, claim);
            }
        })?;
        all.values_mut().iter_mut().for_each(|links| links.needs.settle());
        progress.advance(run.len() as u64);
        Ok(all.into_values())
    });
    Ok(runs.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The places of the calls at a message's ends, from its times.
impl Thread {
    pub fn op_sending(&self, logical_send: Time) -> Option<u32> {
        let sends = |kind| matches!(kind, OpKind::Send | OpKind::SynchronousSend | OpKind::SendReceive);
        self.op_starting(logical_send, |kind| kind.posts() || sends(kind))
    }

    pub fn op_posting(&self, logical_receive: Time) -> Option<u32> {
        let posts = |kind: OpKind| kind.posts() || matches!(kind, OpKind::Receive | OpKind::SendReceive);
        self.op_starting(logical_receive, posts)
    }

    pub fn op_receiving(&self, physical_receive: Time) -> Option<u32> {
        self.op_ending(physical_receive, |kind| kind.waits_for_messages() || kind == OpKind::Test)
    }

    /// Where one call ends as the next starts, a start belongs to the later one.
    fn op_starting(&self, time: Time, fits: impl Fn(OpKind) -> bool) -> Option<u32> {
        self.ops_touching(time).rfind(|&place| fits(self.ops[place].kind)).map(|place| place as u32)
    }

    fn entry(&self, place: u32) -> Entry {
        (place, self.ops[place as usize].enter)
    }

    /// The call that completes a message, and what to ask its sender.
    fn receiving(&self, message: &Message) -> Option<(u32, Receiving)> {
        let op = self.op_receiving(message.physical_receive)?;
        let bytes = Some(message.bytes).filter(|&it| it > MOST_INLINE_BYTES && message.sender != message.receiver);
        Some((op, Receiving { logical_send: message.logical_send, call: self.ops[op as usize].range(), bytes }))
    }

    /// The call that sends a message, and any that moves it on.
    fn sending(&self, &Receiving { logical_send, call, bytes }: &Receiving) -> Option<(Entry, Option<Entry>)> {
        let (post, sent) = self.entry(self.op_sending(logical_send)?);
        let away = bytes.map(|bytes| Away { post, since: call.start.max(sent), until: call.end, bytes });
        Some(((post, sent), away.and_then(|away| self.op_making_progress(away))))
    }

    /// MPI libraries mostly move a large message only while both partners are inside them. This is the thread's first
    /// call after its post, if the partner's call lasts until soon after that one's entry.
    fn op_making_progress(&self, Away { post, since, until, bytes }: Away) -> Option<Entry> {
        let is_away = self.ops[post as usize].kind.posts() && until > since;
        let place = is_away.then(|| self.place_at(since).max(post as usize + 1))?;
        let (skipped, next) =
            self.ops[place..].iter().take(MOST_SEARCHED).enumerate().find(|(_, op)| !op.kind.posts())?;
        // A small message then takes next to no time. A large one has yet to be copied.
        let soon = (next.enter - since) / if bytes < LEAST_EAGER_LIMIT_BYTES { 4 } else { 1 };
        let is_prompt = (0..soon).contains(&(until - next.enter));
        (is_prompt && next.kind.communicates()).then(|| self.entry((place + skipped) as u32))
    }
}

/// Makes the needs that `op` has of a `partner`, for a message of so many `bytes`.
fn needs_of(op: u32, partner: u32, bytes: i64) -> impl Fn(Entry, NeedKind, bool) -> Need {
    move |(of, time), kind, is_inferred| Need {
        op,
        of: OpRef { thread: partner, op: of },
        time,
        bytes,
        kind,
        is_inferred,
    }
}

impl Links {
    fn add_receive(
        &mut self,
        receiver: &Thread,
        message: &Message,
        ask_sender: impl FnOnce(Receiving) -> Option<(Entry, Option<Entry>)>,
    ) -> Option<()> {
        let (op, receiving) = receiver.receiving(message)?;
        let (send, progress) = ask_sender(receiving)?;
        let need = needs_of(op, message.sender, message.bytes);
        self.needs.push(need(send, NeedKind::Send, receiver.ops[op as usize].has(Mark::Inferred)));
        self.needs.extend(progress.map(|of| need(of, NeedKind::Progress, true)));
        Some(())
    }

    /// Takes an answer for each unconfirmed need, and drops those that have none.
    fn confirm(&mut self, answers: &mut impl Iterator<Item = Option<Entry>>) {
        const DROPPED: u32 = u32::MAX;
        if self.unconfirmed.is_empty() {
            return;
        }
        for ((place, _), answer) in std::mem::take(&mut self.unconfirmed).into_iter().zip(answers) {
            let need = &mut self.needs[place];
            (need.of.op, need.time) = answer.unwrap_or((DROPPED, 0));
        }
        self.needs.retain(|need| need.of.op != DROPPED);
    }

    /// Only a send that was seen to wait, or is bound to, needs its receive. `post` gives the call that posts that, and
    /// whether the receive is inferred. `claim` asks for a call that completes nothing else.
    fn add_send(
        &mut self,
        threads: &Own<Thread>,
        message: &Message,
        post: impl FnOnce() -> Option<(Entry, bool)>,
        mut claim: impl FnMut(u32) -> bool,
    ) -> Option<()> {
        let sender = &threads[message.sender];
        let send = sender.op_sending(message.logical_send)?;
        self.sending.push(send);
        let ((post, posted), is_receive_inferred) = post()?;
        let completes = |kind| matches!(kind, OpKind::Wait | OpKind::Test);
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
                let op = waits.find(|&op| (!may_wait || posted <= sender.ops[op as usize].leave) && claim(op))?;
                if !may_wait {
                    self.sending.push(op);
                    return Some(());
                }
                (op, true)
            }
        };
        self.sending.extend((op != send).then_some(op));
        let completing = &sender.ops[op as usize];
        let need = needs_of(op, message.receiver, message.bytes);
        let is_bound = completing.kind == OpKind::SynchronousSend || message.bytes >= EAGER_LIMIT_BYTES;
        if if is_bound {
            posted <= latest_cause(completing.range())
        } else {
            completing.enter < posted && posted < completing.leave
        } {
            self.needs.push(need((post, posted), NeedKind::Post, is_guess || is_receive_inferred));
        }
        if (message.bytes > MOST_INLINE_BYTES || is_bound) && message.sender != message.receiver {
            let away =
                Away { post, since: completing.enter.max(posted), until: completing.leave, bytes: message.bytes };
            let progress = match threads.get(message.receiver) {
                Some(receiver) => receiver.op_making_progress(away),
                None => (away.until > away.since).then(|| {
                    self.unconfirmed.push((self.needs.len(), away));
                    (post, posted)
                }),
            };
            self.needs.extend(progress.map(|of| need(of, NeedKind::Progress, true)));
        }
        Some(())
    }
}
