//! What the wait analysis found, in words.

use super::{Cause, Metric, WaitInstance, WaitSummary};
use crate::model::{ClockCorrection, Level, Outline, Pattern, units};

/// Calls that cannot be analysed are worth a warning from this share of the time, where they show in a rounded efficiency.
const LEAST_DOUBTFUL_SHARE: f64 = 0.01;

fn time(ns: u64) -> String {
    units::duration(ns as f64)
}

impl WaitInstance {
    /// Like "Rank 3 waited 120 ms in MPI_Recv because rank 2 sent late; rank 2 spent 118 ms longer in solve."
    pub fn explanation(&self, outline: &Outline) -> String {
        let (waiter, length) = (outline.row_name(Level::Thread, self.thread), time(self.range.duration() as u64));
        let what = match self.pattern {
            Pattern::OmpIdle | Pattern::WaitForLaunch | Pattern::WaitForStream => {
                format!("{waiter} idled for {length}")
            }
            _ => format!("{waiter} waited {length} in {}", units::short_name(&self.place)),
        };
        let Some(cause) = &self.cause else {
            return format!("{what} for a lock that no other thread was seen to hold.");
        };
        let other = outline.row_in_sentence(Level::Thread, cause.thread);
        let because = match self.pattern {
            Pattern::LateSender => format!("{other} sent late"),
            Pattern::LateReceiver => format!("{other} was late to receive"),
            Pattern::LateBroadcast => format!("the root, {other}, came late"),
            Pattern::WaitAtProbe => format!("{other} was late with what it asked for"),
            Pattern::WaitAtNonblocking => format!("{other} started the collective last"),
            Pattern::WaitForProgress => format!("its message could not move until {other} next called MPI"),
            Pattern::OneSided => format!("{other} was late to open or release the window"),
            Pattern::TaskWait => format!("{other} was still running a task"),
            Pattern::ThreadWait => format!("{other} was late to end or to signal"),
            Pattern::OmpLock | Pattern::ThreadLock => format!("{other} held the lock"),
            Pattern::DeviceSync | Pattern::WaitForHelper | Pattern::WaitForStream => {
                format!("{other} had not finished")
            }
            Pattern::WaitForLaunch => format!("{other} had not launched more"),
            Pattern::OmpIdle => format!("{other} ran serial code"),
            _ => format!("{other} came last"),
        };
        let why = match cause.through {
            Some(_) => Some(format!("{other} itself waited {}", time(cause.waited_ns))),
            None => work(&other, cause),
        };
        let flush = (self.measurement_ns as i64 > self.range.duration() / 2)
            .then_some(" This is measurement, not the program.");
        let inferred = self.is_inferred.then_some(" This is inferred from the order and the times of the calls.");
        let notes: String = flush.into_iter().chain(inferred).collect();
        format!("{what} because {because}{}.{notes}", why.map_or(String::new(), |why| format!("; {why}")))
    }

    /// For the last of a chain of waits.
    pub fn root_cause(&self, outline: &Outline) -> String {
        let work =
            self.cause.as_ref().and_then(|cause| work(&outline.row_in_sentence(Level::Thread, cause.thread), cause));
        work.map_or("The trace shows no further cause.".to_owned(), |work| format!("The root cause: {work}."))
    }
}

fn work(other: &str, cause: &Cause) -> Option<String> {
    let delay = cause.delays.first()?;
    let is_whole_story = delay.longer_ns.abs_diff(cause.longer_ns) <= delay.longer_ns / 10 || cause.longer_ns == 0;
    Some(if delay.is_measurement {
        format!("the tracer took {} to flush its buffer on {other}", time(delay.longer_ns))
    } else if is_whole_story {
        format!("{other} spent {} longer in {}", time(delay.longer_ns), units::short_name(&delay.name))
    } else {
        format!("{other} worked {} longer, most of all in {}", time(cause.longer_ns), units::short_name(&delay.name))
    })
}

impl ClockCorrection {
    pub fn sentence(&self) -> String {
        let (violations, largest) =
            (units::counted(self.violations, "clock violation"), units::duration(self.largest_ns as f64));
        format!("the processes' clocks differ ({violations}), so they were corrected by up to {largest}")
    }
}

impl WaitSummary {
    pub fn violations_in_words(&self) -> String {
        format!(
            "{}: a call ends before one that it depends on begins, so the clocks disagree and waits are cut to their calls",
            units::counted(self.clock_violations, "clock violation")
        )
    }

    /// Says how much of the waiting rests on inference, if enough does to matter.
    pub fn inference_in_words(&self) -> Option<String> {
        let (inferred, all) = (self.waiting.inferred_ns as f64, self.waiting.total_ns as f64);
        let share = units::whole_percent(inferred / all);
        let sentence =
            format!("For {share} of the waiting, the trace names no partner: it is inferred from order and time.");
        (inferred > LEAST_DOUBTFUL_SHARE * self.time_ns as f64).then_some(sentence)
    }

    /// A sentence for each kind of call of which so much could not be analysed that it matters.
    pub fn gaps_in_words(&self) -> Vec<String> {
        let gaps = &self.unanalysed;
        let all = [
            (gaps.receives_ns, gaps.receives, "point-to-point call", "no message is recorded to start or end there"),
            (
                gaps.collectives_ns,
                gaps.collectives,
                "collective call",
                "a member or the root is missing, as in a cut trace",
            ),
        ];
        let notable = all.into_iter().filter(|it| it.0 as f64 > LEAST_DOUBTFUL_SHARE * self.time_ns as f64);
        let mut sentences: Vec<String> = notable
            .map(|(ns, count, calls, why)| {
                format!("{} in {} cannot be analysed: {why}", time(ns), units::counted(count, calls))
            })
            .collect();
        if !sentences.is_empty() && gaps.messages > 0 {
            let messages = units::counted(gaps.messages, "message");
            sentences.push(format!("{messages} in the whole trace cannot be tied to a call at both ends"));
        }
        sentences
    }
}

impl Metric {
    /// Its name, and what it means.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Metric::Pattern(pattern) => (pattern.title(), pattern.about()),
            Metric::Waiting => ("All waiting", "The time that threads spend waiting for others"),
            Metric::Direct => ("Direct", "Waiting for a thread that worked longer"),
            Metric::Indirect => ("Indirect", "Waiting for a thread that was itself waiting"),
            Metric::Propagating => ("Propagating", "Waiting that makes other threads wait later"),
            Metric::Terminal => ("Terminal", "Waiting that makes nobody else wait"),
            Metric::Measurement => ("Due to flushes", "Waiting that the tracer caused, by writing its buffers out"),
            Metric::Cost => ("Delay costs", "The waiting, charged to the work and the thread that caused it"),
            Metric::ShortTermCost => ("Short-term", "The waiting that this work causes at once"),
            Metric::LongTermCost => ("Long-term", "The further waiting that those waits cause"),
            Metric::CriticalPath => ("Critical path", "The chain of work that decides how long the run takes"),
            Metric::CriticalImbalance => {
                ("Imbalance", "How much longer the critical path is in a function than the average thread")
            }
            _ => ("Time", "The time of all threads"),
        }
    }
}
