//! Corrects the clocks of the processes, so that nothing ends before what it depends on begins.
//!
//! Each process gets a constant offset first. What drift leaves is mended where it shows, by moving the rest of
//! that thread later, as a controlled logical clock does. A trace without violations stays as it is.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::graph::{Execution, Holding, Mark, Meeting, MeetingKind, NeedKind, OpRef, Ready, sweep};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{ClockCorrection, Level, Outline, Time, TimeRange};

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
        Ok(cx.waits()?.violations.len() as u64)
    }
}

/// For each task, from when on its clock is how much behind. Both only grow, so no order on a task changes.
pub(crate) struct Correction(Vec<Vec<(Time, Time)>>);

impl Correction {
    pub fn find(outline: &Outline, execution: &Execution, is_violated: bool) -> Self {
        let tasks = outline.hierarchy.rows(Level::Task) as usize;
        if !is_violated {
            return Self(vec![vec![(0, 0)]; tasks]);
        }
        let clocks = Clocks { execution, task_of: outline.hierarchy.task_of_each_thread() };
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
    task_of: Vec<u32>,
}

/// Whether every member needs every other's data, so that they all leave at about the same time.
fn holds_all(execution: &Execution, meeting: &Meeting) -> bool {
    let mut ops = execution.members(meeting).iter().map(|&member| execution.op(member));
    matches!(meeting.kind, MeetingKind::Barrier | MeetingKind::AllToAll)
        && ops.all(|op| op.has(Mark::NeedsData) && op.has(Mark::GivesData))
}

impl Clocks<'_> {
    fn task(&self, thread: u32) -> usize {
        self.task_of[thread as usize] as usize
    }

    /// The median, over the first of the widest collectives, of how much earlier than the first rank each leaves.
    fn estimate(&self, tasks: usize) -> Vec<Time> {
        let execution = self.execution;
        let all =
            execution.meetings.iter().filter(|it| holds_all(execution, it)).map(|meeting| execution.members(meeting));
        let widest = all.clone().map(<[_]>::len).max();
        let mut samples = vec![Vec::new(); tasks];
        for members in all.filter(|members| Some(members.len()) == widest).take(SAMPLED_MEETINGS) {
            let first = members.iter().min_by_key(|member| member.thread).map_or(0, |&it| execution.op(it).leave);
            members.iter().for_each(|&it| samples[self.task(it.thread)].push(first - execution.op(it).leave));
        }
        samples.iter_mut().for_each(|own| own.sort_unstable());
        samples.iter().map(|own| own.get(own.len() / 2).copied().unwrap_or(0)).collect()
    }

    /// Raises `offsets` as little as keeps everything in order up to `until`, if constant ones can.
    fn relaxed(&self, mut offsets: Vec<Time>, until: Time) -> Option<Vec<Time>> {
        let execution = self.execution;
        for _ in 0..MOST_ROUNDS {
            let before = offsets.clone();
            let mut after = |thread: u32, leave: Time, enter: &dyn Fn(&[Time]) -> Time| {
                let least = enter(&offsets).saturating_sub(leave);
                let offset = &mut offsets[self.task(thread)];
                *offset = if leave <= until { least.max(*offset) } else { *offset };
            };
            for (thread, number) in execution.threads.iter().zip(0..) {
                for send in thread.needs.iter().filter(|need| need.kind == NeedKind::Send) {
                    let sent = |offsets: &[Time]| send.time.saturating_add(offsets[self.task(send.of.thread)]);
                    after(number, thread.ops[send.op as usize].leave, &sent);
                }
            }
            for meeting in &execution.meetings {
                let marked = |mark| execution.members(meeting).iter().filter(move |&&it| execution.op(it).has(mark));
                let enter = |&it: &OpRef| execution.op(it).enter.saturating_add(before[self.task(it.thread)]);
                if let Some(last) = marked(Mark::GivesData).map(enter).max() {
                    marked(Mark::NeedsData)
                        .for_each(|&member| after(member.thread, execution.op(member).leave, &|_| last));
                }
            }
            if offsets == before {
                return Some(offsets);
            }
        }
        None
    }

    fn with_drift(&self, offsets: &[Time]) -> Vec<Vec<(Time, Time)>> {
        let mut knots: Vec<Vec<(Time, Time)>> = offsets.iter().map(|&offset| vec![(0, offset)]).collect();
        let enter = |OpRef { thread, .. }, (left, left_now): (Time, Time), time: Time| {
            time.saturating_add((left_now - left).max(offsets[self.task(thread)]))
        };
        let leave = |ready: &Ready| {
            let needed = ready.needs.iter().map(|it| it.1).chain(ready.arrival.map(|it| it.1)).max().unwrap_or(0);
            let unchanged = ready.enter.saturating_add(ready.op.range().duration());
            if needed > unchanged {
                // The step lies inside the call, so that the times of its messages move with its end.
                knots[self.task(ready.at.thread)]
                    .push(((ready.op.enter + 1).min(ready.op.leave), needed - ready.op.leave));
            }
            unchanged.max(needed)
        };
        sweep(self.execution, TimeRange::ALL, Holding::Data, enter, leave);
        for own in &mut knots {
            own.sort_unstable();
            own.dedup_by(|later, earlier| later.1 <= earlier.1);
        }
        knots
    }
}
