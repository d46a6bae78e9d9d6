//! What the wait analysis found, in words.

use trace_core::model::{Level, Outline, Pattern};
use trace_core::query::{Cause, Metric, Unanalysed, WaitInstance};

use crate::drawing::rows::row_name;
use crate::drawing::units;

pub const NO_MATCH: &str = "The trace has no wait of that pattern on that rank near that time.";

fn thread_name(outline: &Outline, thread: u32) -> String {
    inside_sentence(row_name(outline, Level::Thread, thread))
}

/// A row's name, which keeps its capital if the trace gave it.
pub fn inside_sentence(name: String) -> String {
    let is_ours = ["Rank ", "Thread ", "App "].iter().any(|word| name.starts_with(word));
    if is_ours { name[..1].to_lowercase() + &name[1..] } else { name }
}

fn time(ns: u64) -> String {
    units::duration(ns as f64)
}

/// Like "Rank 3 waited 120 ms in MPI_Recv because rank 2 sent late; rank 2 spent 118 ms longer in solve."
pub fn explain(outline: &Outline, wait: &WaitInstance) -> String {
    let (waiter, length) = (row_name(outline, Level::Thread, wait.thread), time(wait.range.duration() as u64));
    let what = match wait.pattern {
        Pattern::OmpIdle => format!("{waiter} idled for {length}"),
        _ => format!("{waiter} waited {length} in {}", wait.place),
    };
    let Some(cause) = &wait.cause else { return format!("{what} for a lock that no other thread was seen to hold.") };
    let other = thread_name(outline, cause.thread);
    let because = match wait.pattern {
        Pattern::LateSender => format!("{other} sent late"),
        Pattern::LateReceiver => format!("{other} was late to receive"),
        Pattern::LateBroadcast => format!("the root, {other}, came late"),
        Pattern::OmpLock => format!("{other} held the lock"),
        Pattern::OmpIdle => format!("{other} ran serial code"),
        _ => format!("{other} came last"),
    };
    let why = match cause.through {
        Some(_) => Some(format!("{other} itself waited {}", time(cause.waited_ns))),
        None => work(&other, cause),
    };
    let flush =
        (wait.measurement_ns as i64 > wait.range.duration() / 2).then_some(" This is measurement, not the program.");
    format!("{what} because {because}{}.{}", why.map_or(String::new(), |why| format!("; {why}")), flush.unwrap_or(""))
}

/// The end of a chain of waits.
pub fn root_cause(outline: &Outline, last: &WaitInstance) -> String {
    let work = last.cause.as_ref().and_then(|cause| work(&thread_name(outline, cause.thread), cause));
    work.map_or("The trace shows no further cause.".to_owned(), |work| format!("The root cause: {work}."))
}

fn work(other: &str, cause: &Cause) -> Option<String> {
    let delay = cause.delays.first()?;
    let is_whole_story = delay.longer_ns.abs_diff(cause.longer_ns) <= delay.longer_ns / 10 || cause.longer_ns == 0;
    Some(if delay.is_measurement {
        format!("the tracer took {} to flush its buffer on {other}", time(delay.longer_ns))
    } else if is_whole_story {
        format!("{other} spent {} longer in {}", time(delay.longer_ns), delay.name)
    } else {
        format!("{other} worked {} longer, most of all in {}", time(cause.longer_ns), delay.name)
    })
}

pub fn violations(count: u64) -> String {
    format!(
        "{}: a call ends before one that it depends on begins, so the clocks disagree and waits are cut to their calls",
        units::counted(count, "clock violation")
    )
}

/// A sentence for each kind of thing that could not be analysed.
pub fn unanalysed(gaps: &Unanalysed) -> Vec<String> {
    let receives = format!(
        "{} in {} cannot be analysed: no message is recorded to end there",
        time(gaps.receives_ns),
        units::counted(gaps.receives, "receiving or waiting call"),
    );
    let collectives = format!(
        "{} in {} cannot be analysed: a member or the root is missing, as in a cut trace",
        time(gaps.collectives_ns),
        units::counted(gaps.collectives, "collective call"),
    );
    let messages = format!(
        "{} in the whole trace cannot be tied to a call at both ends",
        units::counted(gaps.messages, "message")
    );
    let all = [(gaps.receives, receives), (gaps.collectives, collectives), (gaps.messages, messages)];
    all.into_iter().filter(|(count, _)| *count > 0).map(|(_, sentence)| sentence).collect()
}

/// A metric's name, and what it means.
pub fn metric(metric: Metric) -> (&'static str, &'static str) {
    match metric {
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
