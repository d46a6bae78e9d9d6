//! The shape of the messages: a master with its workers, and collectives made by hand.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::delays::Delays;
use super::{Evidence, Finding, Problem, Replacement};
use crate::analysis::graph::{NeedKind, OpRef, Paths};
use crate::model::{Level, TimeRange};

/// With fewer partners, any pattern looks like a star.
const LEAST_PARTNERS: u32 = 3;

/// A stencil on fewer ranks than this has everyone as a neighbour.
const LEAST_FOR_ALL_TO_ALL: u32 = 10;

/// What one process sends, or receives.
#[derive(Clone, Copy, Default)]
struct Side {
    partners: u32,
    messages: u64,
    /// The least and the most bytes that a partner has.
    bytes: Option<(f64, f64)>,
    /// The time in its calls, but for waiting.
    busy: f64,
    example: Option<OpRef>,
}

/// What one process sends to one other.
#[derive(Clone, Copy, Default)]
struct Flow {
    messages: u64,
    bytes: f64,
    /// On the sender's side and on the receiver's.
    busy: [f64; 2],
    calls: Option<[OpRef; 2]>,
}

impl Side {
    fn add(&mut self, flow: &Flow, end: usize) {
        let (least, most) = self.bytes.unwrap_or((flow.bytes, flow.bytes));
        self.bytes = Some((least.min(flow.bytes), most.max(flow.bytes)));
        (self.partners, self.messages) = (self.partners + 1, self.messages + flow.messages);
        self.busy += flow.busy[end];
        self.example = self.example.or(flow.calls.map(|calls| calls[end]));
    }

    /// Whether nearly all others get or give about as much each.
    fn is_even_with_all(&self, tasks: u32) -> bool {
        let is_with_all = self.partners >= LEAST_PARTNERS && f64::from(self.partners) >= 0.9 * f64::from(tasks - 1);
        is_with_all && self.bytes.is_some_and(|(least, most)| most <= 1.5 * least)
    }
}

/// For each process, what it sends and what it receives.
pub struct Traffic(Vec<[Side; 2]>);

impl Traffic {
    pub fn new(evidence: &Evidence) -> Self {
        let received: Vec<_> = (0..evidence.tasks).into_par_iter().map(|task| flows_to(evidence, task)).collect();
        let mut sides = vec![[Side::default(); 2]; evidence.tasks as usize];
        for (receiver, flows) in received.into_iter().enumerate() {
            for (sender, flow) in flows {
                sides[sender as usize][0].add(&flow, 0);
                sides[receiver][1].add(&flow, 1);
            }
        }
        Self(sides)
    }

    fn replacements(&self, task: usize) -> impl Iterator<Item = (Replacement, &Side)> {
        let all = [Replacement::Broadcast, Replacement::Gather].into_iter().zip(&self.0[task]);
        all.filter(|(_, side)| side.is_even_with_all(self.0.len() as u32))
    }

    /// A process at one end of nearly all messages, which causes much of the waiting for them.
    pub fn master(&self, evidence: &Evidence, delays: &mut Delays) -> Option<Finding> {
        let (task, [sent, received]) =
            self.0.iter().enumerate().max_by_key(|(_, [one, other])| one.messages + other.messages)?;
        let (all, workers) =
            (self.0.iter().map(|[sent, _]| sent.messages).sum::<u64>(), sent.partners.max(received.partners));
        let is_hub =
            workers >= LEAST_PARTNERS.max(evidence.tasks / 2) && (sent.messages + received.messages) * 10 >= all * 9;
        let is_own = |_, other: u32| other == task as u32;
        if !is_hub || delays.sum(is_own).total < delays.sum(|_, _| true).total / 3.0 {
            return None;
        }
        let problem = Problem::Master { workers, replacements: self.replacements(task).map(|it| it.0).collect() };
        let finding = delays.take(is_own).finding(
            evidence,
            problem,
            place(evidence, sent.example.or(received.example)),
            vec![task as u32],
        );
        // One worker after another only shows over the whole of it.
        Some(Finding { example: evidence.range, wait: None, ..finding })
    }

    /// A collective takes about log p steps where these take p.
    pub fn hand_made_collectives(&self, evidence: &Evidence, master: Option<&Finding>) -> Vec<Finding> {
        let saved = 1.0 - f64::from(evidence.tasks).log2() / f64::from(evidence.tasks.max(2) - 1);
        let finding = |replacement: Replacement, side: &Side, busy: f64, tasks: Vec<u32>| {
            let start = side.example.map_or(evidence.range.start, |call| evidence.analysis.execution.op(call).enter);
            let length = (side.busy / side.messages as f64 * f64::from(4 * side.partners)) as i64;
            let example = TimeRange::new(start, start.saturating_add(length)).intersect(evidence.range);
            let problem = Problem::HandMadeCollective { replacement };
            Finding { tasks, ..Finding::new(problem, busy * saved, place(evidence, side.example), example) }
        };
        let roots: Vec<usize> = (0..self.0.len()).filter(|&task| self.replacements(task).next().is_some()).collect();
        if 2 * roots.len() > self.0.len() {
            let busy = self.0.iter().flatten().map(|side| side.busy).sum::<f64>() / f64::from(evidence.tasks);
            let is_telling = evidence.tasks >= LEAST_FOR_ALL_TO_ALL;
            return is_telling
                .then(|| finding(Replacement::AllToAll, &self.0[roots[0]][0], busy, Vec::new()))
                .into_iter()
                .collect();
        }
        let unexplained = roots.into_iter().filter(|&task| master.is_none_or(|master| master.tasks != [task as u32]));
        let of_root = |task: usize| {
            self.replacements(task).map(move |(it, side)| finding(it, side, side.busy, vec![task as u32]))
        };
        unexplained.flat_map(of_root).collect()
    }
}

fn place(evidence: &Evidence, call: Option<OpRef>) -> String {
    let execution = &evidence.analysis.execution;
    let path = call.map(|call| execution.threads[call.thread as usize].activity.path_at(execution.op(call).enter));
    execution.paths.name(evidence.outline, path.unwrap_or(Paths::UNKNOWN))
}

/// By sender.
fn flows_to(evidence: &Evidence, task: u32) -> Vec<(u32, Flow)> {
    let (execution, mut flows) = (&evidence.analysis.execution, FxHashMap::<u32, Flow>::default());
    for thread in evidence.outline.hierarchy.children(Level::Task, task) {
        let own = &execution.threads[thread as usize];
        for needs in own.needs.chunk_by(|one, next| one.op == next.op) {
            let op = &own.ops[needs[0].op as usize];
            let ready = needs.iter().map(|need| need.time).fold(op.enter, i64::max);
            let receiving = TimeRange::new(ready, op.leave).duration() as f64 / needs.len() as f64;
            for need in needs.iter().filter(|need| need.kind == NeedKind::Send && evidence.range.contains(op.enter)) {
                let (flow, send) =
                    (flows.entry(evidence.task_of[need.of.thread as usize]).or_default(), execution.op(need.of));
                let sending = TimeRange::new(
                    if op.enter < send.leave { op.enter.max(send.enter) } else { send.enter },
                    send.leave,
                );
                (flow.messages, flow.bytes) = (flow.messages + 1, flow.bytes + need.bytes as f64);
                flow.busy = [flow.busy[0] + sending.duration() as f64, flow.busy[1] + receiving];
                flow.calls.get_or_insert([need.of, OpRef { thread, op: need.op }]);
            }
        }
    }
    flows.into_iter().filter(|(sender, _)| *sender != task).collect()
}
