//! The totals of a range.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::breakdown::{imbalances, work};
use super::{Analysis, Metric, ThreadWaits};
use crate::Result;
use crate::analysis::graph::{OpKind, Thread};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Outline, Pattern, TimeRange};

/// Asks for the waiting in a range. A wait counts with the part of it that lies there, and so do its costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitSummaryQuery(pub TimeRange);

impl Answerable for WaitSummaryQuery {
    type Answer = WaitSummary;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        self.0.intersect(whole) == whole
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(summary(&cx.store.outline, &cx.waits()?, self.0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WaitSummary {
    /// Every pattern, also those that do not occur.
    pub patterns: BTreeMap<Pattern, WaitTotal>,
    /// The sum of the patterns that [add up](Pattern::adds_up).
    pub waiting: WaitTotal,
    /// The time of all threads, from their start to their end.
    pub time_ns: u64,
    /// The waiting that work caused itself, and through further waits.
    pub short_term_cost_ns: u64,
    pub long_term_cost_ns: u64,
    pub critical_path_ns: u64,
    pub critical_imbalance_ns: u64,
    /// In the trace as it was recorded. If the clocks are corrected, this counts those of the whole trace.
    pub clock_violations: u64,
    pub unanalysed: Unanalysed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaitTotal {
    pub total_ns: u64,
    pub count: u64,
    /// The part that is there because its cause waited too. The rest is direct.
    pub indirect_ns: u64,
    /// The part that makes others wait later. The rest is terminal.
    pub propagating_ns: u64,
    /// The part that the tracer caused, by flushing its buffers.
    pub measurement_ns: u64,
    /// The part whose causes are inferred.
    pub inferred_ns: u64,
}

/// The calls that may have waited, but whose partners the trace lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unanalysed {
    /// Sends, receives and waits that are at the end of no recorded message.
    pub receives: u64,
    pub receives_ns: u64,
    /// Collectives that lack a member or their root.
    pub collectives: u64,
    pub collectives_ns: u64,
    /// In the whole trace: sends without a receive, and messages of which an end lies in no call.
    pub messages: u64,
}

impl WaitSummary {
    /// In nanoseconds.
    pub fn value(&self, metric: Metric) -> u64 {
        match metric {
            Metric::Time => self.time_ns,
            Metric::Waiting => self.waiting.total_ns,
            Metric::Pattern(pattern) => self.patterns.get(&pattern).map_or(0, |total| total.total_ns),
            Metric::Direct => self.waiting.total_ns.saturating_sub(self.waiting.indirect_ns),
            Metric::Indirect => self.waiting.indirect_ns,
            Metric::Propagating => self.waiting.propagating_ns,
            Metric::Terminal => self.waiting.total_ns.saturating_sub(self.waiting.propagating_ns),
            Metric::Measurement => self.waiting.measurement_ns,
            Metric::Cost => self.short_term_cost_ns.saturating_add(self.long_term_cost_ns),
            Metric::ShortTermCost => self.short_term_cost_ns,
            Metric::LongTermCost => self.long_term_cost_ns,
            Metric::CriticalPath => self.critical_path_ns,
            Metric::CriticalImbalance => self.critical_imbalance_ns,
        }
    }
}

/// Sums as floats, which cannot overflow.
#[derive(Default, Serialize, Deserialize)]
struct Sums {
    /// For each pattern, in the order of [`WaitTotal`]'s fields.
    patterns: [[f64; 6]; Pattern::ALL.len()],
    costs: [f64; 2],
    /// In the order of [`Unanalysed`]'s fields.
    unanalysed: [f64; 4],
}

fn add<const N: usize>(sums: &mut [f64; N], more: [f64; N]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

impl Sums {
    fn with_thread(mut self, thread: &Thread, found: &ThreadWaits, range: TimeRange) -> Self {
        for wait in found.within(range) {
            let time = wait.time_in(range);
            let [indirect, propagating, flushes] =
                [wait.indirect, wait.propagating, wait.from_flushes].map(|share| f64::from(share) * time);
            for pattern in
                [wait.pattern].into_iter().chain(wait.is_in_wrong_order.then_some(Pattern::LateSenderWrongOrder))
            {
                add(
                    &mut self.patterns[pattern as usize],
                    [time, 1.0, indirect, propagating, flushes, f64::from(wait.is_inferred) * time],
                );
            }
            add(&mut self.costs, wait.rates_in(range).map(|rate| rate * f64::from(wait.delay)));
        }
        for completion in found.completions_within(range) {
            let time = completion.range.intersect(range).duration() as f64;
            add(&mut self.patterns[completion.pattern as usize], [time, 1.0, 0.0, 0.0, 0.0, 0.0]);
        }
        for op in thread.ops_within(range).iter().filter(|op| op.is_unexplained()) {
            let time = op.range().intersect(range).duration() as f64;
            if time > 0.0 {
                let is_collective = matches!(op.kind, OpKind::Collective | OpKind::GroupCollective);
                add(&mut self.unanalysed, if is_collective { [0.0, 0.0, 1.0, time] } else { [1.0, time, 0.0, 0.0] });
            }
        }
        self
    }

    fn plus(mut self, other: Self) -> Self {
        self.patterns.iter_mut().zip(other.patterns).for_each(|(sums, more)| add(sums, more));
        add(&mut self.costs, other.costs);
        add(&mut self.unanalysed, other.unanalysed);
        self
    }
}

pub(crate) fn summary(outline: &Outline, analysis: &Analysis, range: TimeRange) -> WaitSummary {
    summary_of(outline, analysis, range, |_| true)
}

/// Only the waits of the threads that `counts` are summed.
pub(crate) fn summary_of(
    outline: &Outline,
    analysis: &Analysis,
    range: TimeRange,
    counts: impl Fn(u32) -> bool + Sync,
) -> WaitSummary {
    let threads = analysis.execution.threads.par_iter().filter(|it| counts(it.0));
    let sums =
        threads.fold(Sums::default, |sums, (number, own)| sums.with_thread(own, &analysis.threads[number], range));
    let sums = analysis.peers.reduce(sums.reduce(Sums::default, Sums::plus), Sums::plus);
    let whole = |sum: f64| sum.round() as u64;
    let total = |sums: [f64; 6]| {
        let [total_ns, count, indirect_ns, propagating_ns, measurement_ns, inferred_ns] = sums.map(whole);
        WaitTotal { total_ns, count, indirect_ns, propagating_ns, measurement_ns, inferred_ns }
    };
    let mut waiting = [0.0; 6];
    Pattern::ALL.iter().filter(|it| it.adds_up()).for_each(|&it| add(&mut waiting, sums.patterns[it as usize]));
    let waiting = total(waiting);
    let [receives, receives_ns, collectives, collectives_ns] = sums.unanalysed.map(whole);
    let violations = analysis.count_violations(range);
    let (execution, work) = (&analysis.execution, work(analysis, range));
    WaitSummary {
        patterns: Pattern::ALL.iter().copied().zip(sums.patterns.map(total)).collect(),
        waiting,
        time_ns: whole(work.iter().sum::<f64>()).saturating_add(waiting.total_ns),
        short_term_cost_ns: whole(sums.costs[0]),
        long_term_cost_ns: whole(sums.costs[1]),
        critical_path_ns: analysis
            .peers
            .sum(analysis.critical_within(range).map(|it| it.range.duration() as u64).sum()),
        critical_imbalance_ns: whole(imbalances(analysis, range, &work).iter().map(|(imbalance, _)| imbalance).sum()),
        clock_violations: outline.clock_correction.as_ref().map_or(violations, |correction| correction.violations),
        unanalysed: Unanalysed {
            receives,
            receives_ns,
            collectives,
            collectives_ns,
            messages: outline.counts.messages.saturating_sub(execution.linked_messages),
        },
    }
}
