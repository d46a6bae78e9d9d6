//! The ledger and the judged range in words.

use super::{Heading, Judged, Moment, Omission};
use crate::model::{Level, Outline, units};

impl Heading {
    pub fn title(self) -> &'static str {
        self.words().0
    }

    pub fn about(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Useful => ("Useful work", "The program's own computation"),
            Self::Waiting => ("Waiting", "A thread waits for another that is late"),
            Self::Transfer => ("Transfer", "What is left of a call once all that it depends on has come"),
            Self::Overhead => {
                ("Runtime overhead", "Forks, joins, handing out work, and calls of MPI that move no data")
            }
            Self::Io => ("I/O", "Reading and writing files"),
            Self::Idle => ("Idle", "A thread has not started, has ended, or is unused between parallel regions"),
            Self::Tracer => ("Tracer", "The measurement's own work, such as writing its buffers out"),
            Self::Unexplained => {
                ("Unexplained", "Calls whose partners the trace lacks, and time that it says nothing about")
            }
        }
    }
}

impl Judged {
    /// Like `Judged: 310 ms to 1.2 s. Left out: 310 ms of start-up.` What is under a thousandth of it is not named.
    pub fn sentence(&self) -> String {
        let [start, end] = [self.range.start, self.range.end].map(|it| units::time_at_scale(it, self.range.duration()));
        let words = |why: Omission| match why {
            Omission::NotRecorded => "without records",
            Omission::StartUp => "of start-up",
            Omission::ShutDown => "of shut-down",
            Omission::TracingOff => "with tracing off",
        };
        let left_out = self
            .left_out
            .iter()
            .filter(|it| it.total_ns > self.length_ns / 1_000)
            .map(|it| format!("{} {}", units::duration(it.total_ns as f64), words(it.why)));
        match left_out.collect::<Vec<_>>().join(", ") {
            nothing if nothing.is_empty() => format!("Judged: {start} to {end}."),
            left_out => format!("Judged: {start} to {end}. Left out: {left_out}."),
        }
    }
}

impl Moment {
    /// The answer to "why did it wait?" where no wait is found.
    pub fn sentence(&self, outline: &Outline) -> String {
        let (name, place) = (outline.row_name(Level::Thread, self.thread), &self.place);
        let length = units::duration(self.range.duration() as f64);
        match self.heading {
            Heading::Useful => format!("{name} did not wait: this is useful work, in {place}."),
            Heading::Waiting => format!("{name} waited {length} in {place}."),
            Heading::Transfer => format!("{name} did not wait: these {length} in {place} are transfer."),
            Heading::Overhead => format!("{name} did not wait: these {length} in {place} are the runtime's overhead."),
            Heading::Io => format!("{name} did not wait for another thread: these {length} in {place} are I/O."),
            Heading::Idle => {
                format!("{name} had nothing to do for {length}: it had not started, had ended or was unused.")
            }
            Heading::Tracer => format!("{name} did not wait: these {length} are the tracer's own."),
            Heading::Unexplained => {
                format!("{name} may have waited for these {length} in {place}, but the trace does not say for whom.")
            }
        }
    }
}
