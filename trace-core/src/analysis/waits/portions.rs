//! One metric as amounts in time, for those who divide it by time and not by call path.

use super::breakdown::{imbalances, work};
use super::{Analysis, Metric};
use crate::analysis::graph::Paths;
use crate::model::TimeRange;

/// Visits a thread, a stretch of time, and the nanoseconds of `metric` that are spread evenly over it. They add up to
/// the metric's total in `range`. A cost lies on the thread that caused it, at the time of the wait, and
/// that thread may be another process's.
pub(crate) fn portions(
    analysis: &Analysis,
    metric: Metric,
    range: TimeRange,
    mut visit: impl FnMut(u32, TimeRange, f64),
) {
    let mut whole = |thread: u32, part: TimeRange| visit(thread, part, part.duration() as f64);
    let threads = || analysis.threads.iter();
    let steps = |thread: u32, range| analysis.execution.threads[thread].activity.steps(range);
    match metric {
        Metric::CriticalPath => analysis.critical_within(range).for_each(|it| whole(it.thread, it.range)),
        Metric::CriticalImbalance => {
            let imbalances = imbalances(analysis, range, &work(analysis, range));
            for segment in analysis.critical_within(range) {
                for (part, path, _) in steps(segment.thread, segment.range) {
                    let (imbalance, critical) = imbalances[path as usize];
                    visit(segment.thread, part, part.duration() as f64 * imbalance / critical);
                }
            }
        }
        Metric::Time => {
            for thread in analysis.threads.rows() {
                let mut stretch = TimeRange::default();
                for (part, ..) in steps(thread, range).filter(|&(_, path, waits)| waits || path != Paths::NOTHING) {
                    if part.start != stretch.end {
                        whole(thread, stretch);
                        stretch.start = part.start;
                    }
                    stretch.end = part.end;
                }
                whole(thread, stretch);
            }
        }
        Metric::Pattern(pattern) if pattern.is_completion() => {
            for (thread, found) in threads() {
                let completions = found.completions_within(range).iter().filter(|it| it.pattern == pattern);
                completions.for_each(|it| whole(thread, it.range.intersect(range)));
            }
        }
        _ => {
            for (wait, thread) in threads().flat_map(|(thread, it)| it.within(range).iter().map(move |it| (it, thread)))
            {
                let part = wait.range.intersect(range);
                if !metric.is_cost() {
                    visit(thread, part, metric.share_of(wait) * wait.time_in(range));
                } else if let Some(cause) = wait.cause {
                    visit(cause, part, metric.cost_rate(wait, range) * f64::from(wait.delay));
                }
            }
        }
    }
}
