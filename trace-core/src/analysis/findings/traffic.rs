//! The shape of the messages: a master with its workers, and collectives made by hand.

use std::cmp::max_by_key;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::delays::Delays;
use super::work::Functions;
use super::{Candidate, Evidence, Finding, Problem, Replacement};
use crate::analysis::graph::{NeedKind, OpKind, OpRef, Paths};
use crate::analysis::ledger::Heading;
use crate::analysis::replay::Change;
use crate::model::{Level, TimeRange};
use crate::platform::peers::Own;

/// With fewer partners, any pattern looks like a star.
const LEAST_PARTNERS: u32 = 3;

/// A stencil on fewer ranks than this has everyone as a neighbour.
const LEAST_FOR_ALL_TO_ALL: u32 = 10;

/// "Nearly all" partners or messages, which leaves room for a rank with a special job or a few other messages.
const NEARLY_ALL: f64 = 0.9;

/// Blocks of one array differ by a row or so. A half is more than that, even when each has only two rows.
const MOST_UNEVEN: f64 = 1.5;

/// What one process sends, or receives.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Side {
    partners: u32,
    messages: u64,
    /// The least and the most bytes that a partner has.
    bytes: Option<(f64, f64)>,
    example: Option<OpRef>,
}

/// What one process sends to one other.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Flow {
    messages: u64,
    bytes: f64,
    /// On the sender's side and on the receiver's.
    calls: Option<[OpRef; 2]>,
}

impl Side {
    fn add(&mut self, flow: &Flow, end: usize) {
        let (least, most) = self.bytes.unwrap_or((flow.bytes, flow.bytes));
        self.bytes = Some((least.min(flow.bytes), most.max(flow.bytes)));
        (self.partners, self.messages) = (self.partners + 1, self.messages + flow.messages);
        self.example = self.example.or(flow.calls.map(|calls| calls[end]));
    }

    /// Whether nearly all others get or give about as much each.
    fn is_even_with_all(&self, tasks: u32) -> bool {
        let is_with_all =
            self.partners >= LEAST_PARTNERS && f64::from(self.partners) >= NEARLY_ALL * f64::from(tasks - 1);
        is_with_all && self.bytes.is_some_and(|(least, most)| most <= MOST_UNEVEN * least)
    }
}

/// A process, with what it sends and what it receives.
type Sides = (u32, [Side; 2]);

pub struct Traffic {
    messages: u64,
    /// The process that is at an end of the most messages.
    busiest: Option<Sides>,
    /// Those that a collective could serve, in order.
    roots: Vec<Sides>,
}

fn replacements(sides: &[Side; 2], tasks: u32) -> impl Iterator<Item = (Replacement, &Side)> {
    let all = [Replacement::Broadcast, Replacement::Gather].into_iter().zip(sides);
    all.filter(move |(_, side)| side.is_even_with_all(tasks))
}

impl Traffic {
    pub fn new(evidence: &Evidence) -> Self {
        let (peers, own) = (evidence.peers, evidence.peers.tasks());
        let received: Vec<_> = own.clone().into_par_iter().map(|task| flows_to(evidence, task)).collect();
        let (mut sides, mut outbox) = (Own::new(own.start, vec![[Side::default(); 2]; own.len()]), peers.outbox());
        for (receiver, flows) in own.zip(received) {
            for (sender, flow) in flows {
                sides[receiver][1].add(&flow, 1);
                outbox.add(peers.owner_of_task(sender), (sender, flow));
            }
        }
        peers.exchange(outbox).into_iter().for_each(|(sender, flow)| sides[sender][0].add(&flow, 0));
        let own = || sides.iter().map(|(task, sides)| (task, *sides));
        let ends = |(_, [sent, received]): &Sides| sent.messages + received.messages;
        Self {
            messages: peers.sum(own().map(|(_, [sent, _])| sent.messages).sum()),
            busiest: peers.reduce_some(own().max_by_key(ends), |one, other| max_by_key(one, other, ends)),
            roots: peers.gather(own().filter(|it| replacements(&it.1, evidence.tasks).next().is_some()).collect()),
        }
    }

    /// A process at one end of nearly all messages, which causes over a third of the waiting: more than its share
    /// among four ranks or more. Its change shares the master's own work, and makes its messages a collective.
    pub fn master(&self, evidence: &Evidence, delays: &Delays, work: &mut Functions) -> Option<Candidate> {
        let (task, sides @ [sent, received]) = self.busiest?;
        let workers = sent.partners.max(received.partners);
        let is_hub = workers >= LEAST_PARTNERS.max(evidence.tasks / 2)
            && (sent.messages + received.messages) as f64 >= NEARLY_ALL * self.messages as f64;
        let [own, all] =
            [false, true].map(|of_all| delays.sum(|it| !it.is_in_team() && (of_all || it.task == task)).total);
        if !is_hub || own <= all / 3.0 {
            return None;
        }
        let problem =
            Problem::Master { workers, replacements: replacements(&sides, evidence.tasks).map(|it| it.0).collect() };
        let (place, _) = described(evidence, sent.example.or(received.example));
        // One worker after another only shows over the whole of it.
        let finding = Finding::new(problem, place, evidence.range);
        let change = work.take_work_of(task).and(&as_collective(evidence, |other, _| other == task));
        Some(evidence.candidate(Finding { tasks: vec![task], ..finding }, change))
    }

    pub fn hand_made_collectives(&self, evidence: &Evidence, master: Option<&Candidate>) -> Vec<Candidate> {
        let candidate = |replacement: Replacement, side: &Side, root: Option<u32>| {
            let (place, call) = described(evidence, side.example);
            let end = call.start.saturating_add(call.duration().saturating_mul(2 * i64::from(side.partners)));
            let example = TimeRange::new(call.start, end).intersect(evidence.range);
            let finding = Finding::new(Problem::HandMadeCollective { replacement }, place, example);
            let is_replaced = |kind: OpKind| match replacement {
                Replacement::Broadcast => kind != OpKind::Receive,
                Replacement::Gather => !matches!(kind, OpKind::Send | OpKind::SynchronousSend),
                Replacement::AllToAll => true,
            };
            let change =
                as_collective(evidence, |task, kind| root.is_none_or(|root| root == task) && is_replaced(kind));
            evidence.candidate(Finding { tasks: root.into_iter().collect(), ..finding }, change)
        };
        if let [(_, [sent, _]), _, _, ..] = &self.roots[..] {
            let is_telling = evidence.tasks >= LEAST_FOR_ALL_TO_ALL && 2 * self.roots.len() > evidence.tasks as usize;
            return Vec::from_iter(is_telling.then(|| candidate(Replacement::AllToAll, sent, None)));
        }
        let unexplained = self.roots.iter().filter(|it| master.is_none_or(|master| master.finding.tasks != [it.0]));
        let all = unexplained.flat_map(|(task, sides)| replacements(sides, evidence.tasks).map(move |it| (*task, it)));
        all.map(|(task, (replacement, side))| candidate(replacement, side, Some(task))).collect()
    }
}

/// A collective takes log p steps where the point-to-point calls that `picks`, given their process, take p - 1.
fn as_collective(evidence: &Evidence, picks: impl Fn(u32, OpKind) -> bool + Sync) -> Change {
    let saved = 1.0 - f64::from(evidence.tasks).log2() / f64::from(evidence.tasks.max(2) - 1);
    evidence.saving(|thread, piece| match evidence.op_of(thread, piece).map(|op| op.kind) {
        Some(OpKind::Collective | OpKind::PostCollective | OpKind::OneSided) | None => 0.0,
        Some(kind) if piece.heading == Heading::Transfer && picks(evidence.task_of[thread as usize], kind) => saved,
        Some(_) => 0.0,
    })
}

/// The name of a call's path, and its time.
fn described(evidence: &Evidence, call: Option<OpRef>) -> (String, TimeRange) {
    let (execution, peers) = (&evidence.analysis.execution, evidence.peers);
    let Some(call) = call else { return (evidence.name(Paths::UNKNOWN), evidence.range) };
    peers.from(peers.owner(call.thread), || {
        let op = execution.op(call);
        (evidence.name(execution.threads[call.thread].activity.path_at(op.enter)), op.range())
    })
}

/// By sender.
fn flows_to(evidence: &Evidence, task: u32) -> Vec<(u32, Flow)> {
    let (execution, mut flows) = (&evidence.analysis.execution, FxHashMap::<u32, Flow>::default());
    for thread in evidence.outline.hierarchy.children(Level::Task, task) {
        let own = &execution.threads[thread];
        let is_judged = |op: u32| evidence.range.contains(own.ops[op as usize].enter);
        for need in own.needs.iter().filter(|need| need.kind == NeedKind::Send && is_judged(need.op)) {
            let flow = flows.entry(evidence.task_of[need.of.thread as usize]).or_default();
            (flow.messages, flow.bytes) = (flow.messages + 1, flow.bytes + need.bytes as f64);
            flow.calls.get_or_insert([need.of, OpRef { thread, op: need.op }]);
        }
    }
    flows.into_iter().filter(|(sender, _)| *sender != task).collect()
}
