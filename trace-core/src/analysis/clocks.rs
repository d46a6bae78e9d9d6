//! Corrects the clocks of the processes, so that nothing ends before what it depends on begins.
//!
//! Each process gets a constant offset first. What drift leaves is mended where it shows, by moving the rest of
//! that thread later, as a controlled logical clock does. A trace without violations stays as it is.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::graph::{
    Attendee, Execution, Holding, Mark, MeetingKind, NeedKind, OpRef, Ready, Roll, Thread, sweep,
};
use crate::analysis::waits::Analysis;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{ClockCorrection, Level, Outline, Time, TimeRange};
use crate::platform::peers::{Own, Peers, place_by_place};

/// The first offsets come from so many synchronising collectives, which all ranks leave at about the same time.
const SAMPLED_MEETINGS: usize = 25;

/// Offsets that still grow after this many rounds are chasing drift.
const MOST_ROUNDS: usize = 30;

/// Asks how often a call ends before one that it depends on begins, with the times that the trace has now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockViolationsQuery;

impl Answerable for ClockViolationsQuery {
    type Answer = u64;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, _: TimeRange) -> bool {
        true
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(cx.waits()?.count_violations(TimeRange::ALL))
    }
}

/// For each task, from when on its clock is how much behind. Both only grow, so no order on a task changes.
pub(crate) struct Correction(Vec<Vec<(Time, Time)>>);

impl Correction {
    pub fn find(outline: &Outline, analysis: &Analysis, is_violated: bool) -> Self {
        let tasks = outline.hierarchy.rows(Level::Task) as usize;
        if !is_violated {
            return Self(vec![vec![(0, 0)]; tasks]);
        }
        let clocks = Clocks {
            execution: &analysis.execution,
            peers: &analysis.peers,
            task_of: outline.hierarchy.task_of_each_thread(),
        };
        let estimate = clocks.estimate(tasks);
        let mut spans = std::iter::successors(Some(outline.duration), |span| (*span > 0).then_some(span / 2));
        let mut offsets = spans.find_map(|span| clocks.relaxed(estimate.clone(), span)).unwrap_or(estimate);
        let least = offsets.iter().copied().min().unwrap_or(0);
        offsets.iter_mut().for_each(|offset| *offset -= least);
        Self(clocks.with_drift(&offsets))
    }

    pub fn apply(&self, task: u32, time: Time) -> Time {
        let knots = &self.0[task as usize];
        time.saturating_add(knots[knots[1..].partition_point(|&(from, _)| from <= time)].1)
    }

    pub fn summary(&self, violations: u64) -> ClockCorrection {
        let largest_ns = self.0.iter().filter_map(|knots| knots.last()).map(|(_, offset)| *offset).max().unwrap_or(0);
        ClockCorrection { largest_ns, violations, offsets: self.0.iter().map(|knots| knots[0].1).collect() }
    }
}

struct Clocks<'a> {
    execution: &'a Execution,
    peers: &'a Peers,
    task_of: Vec<u32>,
}

/// Whether every member needs every other's data, so that they all leave at about the same time.
fn holds_all(execution: &Execution, roll: &Roll) -> bool {
    matches!(roll.kind, MeetingKind::Barrier | MeetingKind::AllToAll)
        && execution.members(roll).iter().all(|it| it.op.has(Mark::NeedsData) && it.op.has(Mark::GivesData))
}

impl Clocks<'_> {
    fn task(&self, thread: u32) -> usize {
        self.task_of[thread as usize] as usize
    }

    /// The median, over the first of the widest collectives, of how much earlier than the first rank each leaves.
    fn estimate(&self, tasks: usize) -> Vec<Time> {
        let (execution, peers) = (self.execution, self.peers);
        let key = |roll: &Roll| (Reverse(execution.members(roll).len()), roll.order);
        let mut own: Vec<&Roll> = execution.rolls.iter().filter(|it| holds_all(execution, it)).collect();
        own.sort_by_key(|roll| key(roll));
        own.truncate(SAMPLED_MEETINGS);
        let mut sampled = peers.gather(own.iter().map(|roll| key(roll)).collect());
        sampled.sort_unstable();
        sampled.truncate(SAMPLED_MEETINGS);
        own.retain(|roll| key(roll).0 == sampled[0].0 && sampled.contains(&key(roll)));
        let leads = own.into_iter().map(|roll| execution.members(roll)).flat_map(|members| {
            let first = members.iter().min_by_key(|member| member.at.thread).map_or(0, |it| it.op.leave);
            members.iter().map(move |it| (it.at.thread, first - it.op.leave))
        });
        let mut samples = vec![Vec::new(); tasks];
        peers.deliver(leads, |thread, lead| samples[self.task(thread)].push(lead));
        samples.iter_mut().for_each(|own| own.sort_unstable());
        let median = |own: &Vec<Time>| own.get(own.len() / 2).copied().unwrap_or(0);
        peers.gather(peers.tasks().map(|task| median(&samples[task as usize])).collect())
    }

    /// By the receiving task and the sending one: the most by which a receive up to `until` ends before its send begins.
    fn leads(&self, until: Time) -> Vec<([usize; 2], Time)> {
        let of_thread = |(number, thread): (u32, &Thread)| {
            let mut leads: BTreeMap<[usize; 2], Time> = BTreeMap::new();
            for send in thread.needs.iter().filter(|need| need.kind == NeedKind::Send) {
                let (leave, tasks) =
                    (thread.ops[send.op as usize].leave, [number, send.of.thread].map(|it| self.task(it)));
                if leave <= until {
                    leads.entry(tasks).and_modify(|it| *it = (send.time - leave).max(*it)).or_insert(send.time - leave);
                }
            }
            leads
        };
        self.peers.gather(self.execution.threads.par_iter().flat_map_iter(of_thread).collect())
    }

    /// Raises `offsets` as little as keeps everything in order up to `until`, if constant ones can.
    fn relaxed(&self, mut offsets: Vec<Time>, until: Time) -> Option<Vec<Time>> {
        let (execution, leads) = (self.execution, self.leads(until));
        let rolls = execution.rolls.iter().map(|roll| execution.members(roll));
        let rolls =
            Vec::from_iter(rolls.filter(|all| all.iter().any(|it| it.op.has(Mark::NeedsData) && it.op.leave <= until)));
        for _ in 0..MOST_ROUNDS {
            let before = offsets.clone();
            for &([receiver, sender], lead) in &leads {
                offsets[receiver] = offsets[receiver].max(offsets[sender].saturating_add(lead));
            }
            for members in &rolls {
                let marked = |mark| members.iter().filter(move |it| it.op.has(mark));
                let enter = |it: &Attendee| it.op.enter.saturating_add(before[self.task(it.at.thread)]);
                let Some(last) = marked(Mark::GivesData).map(enter).max() else { continue };
                for member in marked(Mark::NeedsData).filter(|it| it.op.leave <= until) {
                    let offset = &mut offsets[self.task(member.at.thread)];
                    *offset = last.saturating_sub(member.op.leave).max(*offset);
                }
            }
            offsets = self.peers.reduce(offsets, place_by_place(Time::max));
            if offsets == before {
                return Some(offsets);
            }
        }
        None
    }

    fn with_drift(&self, offsets: &[Time]) -> Vec<Vec<(Time, Time)>> {
        let own = self.peers.tasks();
        let mut knots = Own::new(own.start, own.map(|task| vec![(0, offsets[task as usize])]).collect());
        let enter = |OpRef { thread, .. }, (left, left_now): (Time, Time), time: Time| {
            time.saturating_add((left_now - left).max(offsets[self.task(thread)]))
        };
        let leave = |ready: &Ready| {
            let needed = ready.needs.iter().map(|it| it.1).chain(ready.arrival.map(|it| it.1)).max().unwrap_or(0);
            let unchanged = ready.enter.saturating_add(ready.op.range().duration());
            if needed > unchanged {
                // The step lies inside the call, so that the times of its messages move with its end.
                knots[self.task_of[ready.at.thread as usize]]
                    .push(((ready.op.enter + 1).min(ready.op.leave), needed - ready.op.leave));
            }
            unchanged.max(needed)
        };
        sweep(self.execution, self.peers, TimeRange::ALL, Holding::Data, enter, leave);
        for own in knots.values_mut() {
            own.sort_unstable();
            own.dedup_by(|later, earlier| later.1 <= earlier.1);
        }
        self.peers.gather(knots.into_values())
    }
}
