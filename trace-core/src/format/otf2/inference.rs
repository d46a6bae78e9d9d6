//! Infers the receives that a tracer leaves out, from the order and the times of the calls.
//!
//! EZTrace records that a receive is posted, but neither its sender nor the call that completes it. Score-P records
//! nothing in `MPI_Mrecv`. Both record every send with its destination.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::messages::{End, Envelope};
use super::rows::Row;
use crate::Result;
use crate::format::track_writer::Entered;
use crate::model::{CLOCK_SLACK_NS, Counts, Exchange, Message, Role, Time};
use crate::platform::memory::Column;
use crate::platform::peers::Peers;

/// The clocks are compared at so many collectives.
const SAMPLED_MEETINGS: usize = 25;

/// A call looks so far for a send from a new sender, so that its cost is bounded.
const MOST_SEARCHED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    Post,
    Wait,
    /// The last of a run of tests. The others have failed.
    Test,
    /// A blocking receive that names no message.
    Receive,
}

#[derive(Clone, Copy)]
struct Step {
    kind: StepKind,
    row: Row,
    call: Entered,
    leave: Time,
}

/// What one location shows of the receives that it does not record.
pub struct Clues {
    row: Row,
    steps: Column<Step>,
    /// When it left the first collectives that hold every rank.
    meetings: Vec<Time>,
}

impl Clues {
    pub fn has_open_receives(&self) -> bool {
        !self.steps.is_empty()
    }
}

/// Gathers a location's clues while it is read.
pub struct Witness {
    clues: Clues,
    records_completions: bool,
    has_posted: bool,
    /// Whether the open call has a receive record.
    has_received: bool,
}

impl Witness {
    pub fn new(row: Row) -> Self {
        let clues = Clues { row, steps: Column::default(), meetings: Vec::new() };
        Self { clues, records_completions: false, has_posted: false, has_received: false }
    }

    pub fn post(&mut self, call: Option<Entered>) {
        if let Some(call) = call.filter(|call| !self.records_completions && call.role.exchange().is_none()) {
            self.has_posted = true;
            self.clues.steps.push(Step { kind: StepKind::Post, row: self.clues.row, call, leave: call.start });
        }
    }

    #[inline]
    pub fn receive(&mut self, completes_request: bool) {
        self.has_received = true;
        if completes_request && !std::mem::replace(&mut self.records_completions, true) {
            self.has_posted = false;
            self.clues.steps.retain(|step| step.kind == StepKind::Receive);
        }
    }

    #[inline]
    pub fn leave(&mut self, call: Entered, leave: Time) {
        let kind = match (call.role, std::mem::take(&mut self.has_received)) {
            (Role::Receive, false) => StepKind::Receive,
            (Role::Wait, _) if self.has_posted => StepKind::Wait,
            (Role::Test, _) if self.has_posted => StepKind::Test,
            _ => return,
        };
        if kind == StepKind::Test && self.clues.steps.last().is_some_and(|last| last.kind == kind) {
            self.clues.steps.pop();
        }
        self.clues.steps.push(Step { kind, row: self.clues.row, call, leave });
    }

    pub fn meet_all(&mut self, role: Role, leave: Time) {
        let holds_all = matches!(role, Role::Collective(Exchange::Barrier | Exchange::AllToAll));
        self.clues.meetings.extend((holds_all && self.clues.meetings.len() < SAMPLED_MEETINGS).then_some(leave));
    }

    pub fn finish(self) -> Clues {
        self.clues
    }
}

pub struct Inference {
    offsets: Option<Vec<Time>>,
    /// For each task, those of each of its threads. Each task's are taken once.
    steps: Vec<Mutex<Vec<Column<Step>>>>,
}

impl Inference {
    /// For the tasks that this process has the `clues` of.
    pub fn new(tasks: u32, mut clues: Vec<Clues>, peers: &Peers) -> Self {
        clues.sort_by_key(|own| own.row.thread);
        let offsets = clock_offsets(tasks, &clues, peers);
        let mut steps: Vec<Mutex<Vec<_>>> = (0..tasks).map(|_| Mutex::default()).collect();
        clues.into_iter().for_each(|own| steps[own.row.task as usize].get_mut().push(own.steps));
        Self { offsets, steps }
    }

    fn common_time(&self, task: u32, time: Time) -> Time {
        time + self.offsets.as_ref().map_or(0, |all| all[task as usize])
    }

    fn sent_at(&self, send: &End) -> Time {
        self.common_time(send.envelope.sender, send.logical)
    }

    fn take_steps(&self, task: u32) -> Column<Step> {
        let of_threads = self.steps.get(task as usize).map(|it| std::mem::take(&mut *it.lock())).unwrap_or_default();
        let mut of_threads = of_threads.into_iter();
        let mut steps = of_threads.next().unwrap_or_default();
        steps.extend(of_threads.flatten());
        steps.sort_by_key(|step| step.leave);
        steps
    }

    /// `sends` must hold all that go to their receivers. Delivers each message with the slice that completes it, and
    /// counts the sends that are left in `unpaired`.
    pub fn infer(
        &self,
        sends: &[End],
        unpaired: &mut Counts,
        mut deliver: impl FnMut(Message, u64) -> Result<()>,
    ) -> Result<()> {
        let mut sends: Vec<&End> = sends.iter().collect();
        sends.sort_by_key(|send| (send.envelope.receiver, self.sent_at(send), send.envelope.sender));
        for sends in sends.chunk_by(|one, next| one.envelope.receiver == next.envelope.receiver) {
            let task = sends[0].envelope.receiver;
            let steps = self.take_steps(task);
            let receives = steps.iter().filter(|it| matches!(it.kind, StepKind::Post | StepKind::Receive)).count();
            // Otherwise some are from `MPI_PROC_NULL`, and nothing says which.
            let all_are_met = receives <= sends.len();
            let mut inbox = Inbox { waiting: sends.iter().copied().collect(), ..Inbox::default() };
            let mut posted: VecDeque<Time> = VecDeque::new();
            for (place, step) in steps.iter().enumerate() {
                let mut own = VecDeque::new();
                let open = match step.kind {
                    StepKind::Post => {
                        let follows_completion =
                            place > 0 && matches!(steps[place - 1].kind, StepKind::Wait | StepKind::Test);
                        if follows_completion && !all_are_met {
                            posted.clear();
                        }
                        posted.push_back(step.call.start);
                        continue;
                    }
                    StepKind::Receive => {
                        own.push_back(step.call.start);
                        &mut own
                    }
                    StepKind::Wait | StepKind::Test => &mut posted,
                };
                // Without a common clock, only the order is left to go by.
                let is_last_chance = steps.get(place + 1).is_none_or(|next| next.kind == StepKind::Post);
                let is_forced =
                    all_are_met && (self.offsets.is_none() && is_last_chance || step.kind == StepKind::Receive);
                let deadline = if is_forced { Time::MAX } else { self.common_time(task, step.leave) + CLOCK_SLACK_NS };
                for send in inbox.take(open.len(), all_are_met, |send| self.sent_at(send) <= deadline) {
                    let times = (open.pop_front().unwrap_or(step.call.start), step.leave);
                    deliver(send.message_to((step.row.thread, step.row.cpu), times), step.call.opened)?;
                }
            }
            inbox.waiting.iter().for_each(|send| unpaired.add_send(send.bytes));
        }
        Ok(())
    }
}

/// The sends to one task that have no receive yet, the oldest first.
#[derive(Default)]
struct Inbox<'a> {
    waiting: VecDeque<&'a End>,
    // These are kept from call to call only for their memory.
    taken: Vec<&'a End>,
    passed: Vec<&'a End>,
    envelopes: FxHashSet<Envelope>,
}

impl<'a> Inbox<'a> {
    /// Up to `most` of the oldest sends that have begun. A sender may be a step ahead, so a second of its sends with one
    /// tag is taken only where every receive is known to have a message, and no other is there.
    fn take(&mut self, most: usize, may_repeat: bool, has_begun: impl Fn(&End) -> bool) -> &[&'a End] {
        let Self { waiting, taken, passed, envelopes } = self;
        taken.drain(..).for_each(|send| _ = envelopes.remove(&send.envelope));
        while taken.len() < most && passed.len() < MOST_SEARCHED.max(most) {
            let Some(send) = waiting.pop_front_if(|send| has_begun(send)) else { break };
            if envelopes.insert(send.envelope) { taken.push(send) } else { passed.push(send) }
        }
        let repeats = if may_repeat { (most - taken.len()).min(passed.len()) } else { 0 };
        taken.extend(passed.drain(..repeats));
        passed.drain(..).rev().for_each(|send| waiting.push_front(send));
        taken
    }
}

/// What to add to each task's times, if every task has left the same collectives.
fn clock_offsets(tasks: u32, clues: &[Clues], peers: &Peers) -> Option<Vec<Time>> {
    let meetings = || clues.iter().filter(|own| !own.meetings.is_empty()).map(|own| (own.row.task, &own.meetings));
    let firsts = peers.from(Peers::FIRST, || meetings().rfind(|it| it.0 == 0).map(|it| it.1.clone()))?;
    let offset = |(task, own): (u32, &Vec<Time>)| {
        let mut gaps: Vec<Time> = firsts.iter().zip(own).map(|(first, own)| first - own).collect();
        gaps.sort_unstable();
        (task, gaps[gaps.len() / 2])
    };
    let mut offsets = vec![None; tasks as usize];
    peers.gather(meetings().map(offset).collect()).into_iter().for_each(|(task, it)| offsets[task as usize] = Some(it));
    offsets.into_iter().collect()
}
