//! Waits and the critical path as signals, so that they get timelines and histograms like any other.

use super::Analysed;
use crate::model::{Pattern, Time, TimeRange};
use crate::summary::signal::Steps;

impl Analysed {
    /// The pattern that the thread waits in, and 0 between waits.
    pub fn wait_steps(&self, thread: u32, end: Time) -> Steps {
        let value =
            |wait: &super::Wait| if wait.is_in_wrong_order { Pattern::LateSenderWrongOrder } else { wait.pattern };
        steps(self.threads[thread].waits.iter().map(|wait| (wait.range, value(wait).value())), end)
    }

    /// 1 while the critical path is on the thread, for each of this process's.
    pub fn critical_steps(&self, end: Time) -> Vec<Steps> {
        let mut ranges = self.threads.map(|_, _| Vec::new());
        self.critical_path.iter().for_each(|segment| ranges[segment.thread].push((segment.range, 1.0)));
        ranges.into_values().into_iter().map(|ranges| steps(ranges.into_iter(), end)).collect()
    }
}

fn steps(ranges: impl ExactSizeIterator<Item = (TimeRange, f64)>, end: Time) -> Steps {
    let mut steps = Steps::starting_at_zero(2 * ranges.len());
    for (range, value) in ranges {
        steps.push(range.start, value);
        steps.push(range.end, 0.0);
    }
    steps.finish(end)
}
