//! Findings in words: what is wrong, and what to try.

use serde::Serialize;

use super::{Finding, Findings, Problem, Replacement, Spread};
use crate::model::{Level, Outline, Pattern, units};

#[derive(Serialize)]
pub struct Advice {
    pub title: String,
    pub what: String,
    pub remedy: String,
}

impl Findings {
    pub fn verdict(&self) -> String {
        let Some(efficiency) = self.efficiency.as_ref().map(|it| units::whole_percent(it.parallel)) else {
            return "There is nothing to judge: the trace does not say when its threads work.".to_owned();
        };
        if let Some(factors) = self.efficiency.as_ref().and_then(|it| it.devices) {
            let devices = units::whole_percent(factors.parallel);
            let is_mostly_idle = factors.orchestration < factors.load_balance * factors.communication;
            return match self.is_healthy {
                Some(true) => format!("This run is healthy and efficient: the GPUs compute for {devices} of it."),
                _ if self.findings.is_empty() && is_mostly_idle => format!(
                    "The GPUs compute for {devices} of the run. They idle for most of the rest, but Weft finds no late launch to blame."
                ),
                _ if self.findings.is_empty() => {
                    format!("The GPUs compute for {devices} of the run, but no single cause stands out.")
                }
                _ => format!("The GPUs compute for {devices} of the run, and there is time to be won."),
            };
        }
        match self.is_healthy {
            Some(true) => format!("This run is healthy and efficient: its parallel efficiency is {efficiency}."),
            None => {
                "There is no verdict: the trace has one-sided transfers, but not the calls that synchronise them, so \
                     any waiting in those looks like work."
                    .to_owned()
            }
            _ if self.findings.is_empty() => {
                format!("The parallel efficiency is {efficiency}, but no single cause stands out.")
            }
            _ => format!("The parallel efficiency is {efficiency}, and there is time to be won."),
        }
    }

    /// Like `about 120 ms, 12%`.
    pub fn gain_in_words(&self, finding: &Finding) -> String {
        let share = finding.gain_ns as f64 / self.ledger.judged.length_ns.max(1) as f64;
        match finding.problem {
            _ if share >= 0.005 => {
                format!("about {}, {}", units::duration(finding.gain_ns as f64), units::whole_percent(share))
            }
            Problem::Slowdown { .. } | Problem::TinyFunctions { .. } => "counts as useful work".to_owned(),
            _ => "no gain by itself".to_owned(),
        }
    }
}

fn collective(replacement: Replacement) -> (&'static str, &'static str) {
    match replacement {
        Replacement::Broadcast => {
            ("sends about as much to each other rank", "a broadcast (MPI_Bcast), or MPI_Scatter where the data differs")
        }
        Replacement::Gather => {
            ("receives about as much from each other rank", "MPI_Gather, or MPI_Reduce where the data is summed")
        }
        _ => ("exchanges about as much with each other rank", "MPI_Alltoall or MPI_Allgather"),
    }
}

impl Advice {
    pub fn on(outline: &Outline, finding: &Finding) -> Self {
        let place = &units::short_name(&finding.place);
        let names: Vec<String> = finding.tasks.iter().map(|&task| outline.row_in_sentence(Level::Task, task)).collect();
        let first = finding.tasks.first().map_or("Every rank".to_owned(), |&task| outline.row_name(Level::Task, task));
        let blamed = names.join(", ");
        // The work of one process is shared among its threads.
        let party = if outline.hierarchy.rows(Level::Task) > 1 { "rank" } else { "thread" };
        let mostly = if names.is_empty() && party == "thread" && outline.hands_work_over() {
            String::new()
        } else if names.is_empty() {
            format!("It is spread over the {party}s.")
        } else {
            format!("Most of it comes from {blamed}.")
        };
        let (title, what, remedy): (String, String, String) = match &finding.problem {
            Problem::Master { workers, replacements } => {
                let calls: Vec<&str> = replacements.iter().map(|&it| collective(it).1).collect();
                let calls = if calls.is_empty() {
                    "non-blocking calls or larger pieces of work".to_owned()
                } else {
                    calls.join("; and with ")
                };
                (
                    format!("{first} is a master that serialises its workers"),
                    format!(
                        "It deals with {workers} workers one at a time, in {place}, and they wait for their turn and for its own work."
                    ),
                    format!("Replace its loops of messages with {calls}. Give it a share of the work too."),
                )
            }
            Problem::SerialPhase { work_ns } if party == "thread" => (
                format!("A serial phase in {place}"),
                format!("One thread spends {} in {place} while the others wait or idle.", units::duration(*work_ns as f64)),
                "Share this work among the threads.".into(),
            ),
            Problem::SerialPhase { work_ns } => (
                format!("A serial phase on {blamed}"),
                format!("{first} spends {} in {place} while the other ranks wait.", units::duration(*work_ns as f64)),
                "Share this work among the ranks, or let each rank set up or read its own part.".into(),
            ),
            Problem::SerialCode => (
                "Serial code leaves the OpenMP threads idle".into(),
                format!("Outside the parallel regions only the master works, most of all in {place}."),
                "Put this code into a parallel region, or use fewer threads and more ranks.".into(),
            ),
            Problem::Imbalance { excess, spread } => {
                let (title, more, remedy) = match spread {
                    Spread::Fixed => ("Imbalance", mostly.as_str(), "Divide this work more evenly."),
                    Spread::Drifting => (
                        "A drifting imbalance",
                        "The extra work moves from rank to rank, so the totals of a profile look even.",
                        "Rebalance during the run, or give each rank several small pieces from different places.",
                    ),
                    _ => (
                        "A changing imbalance",
                        "Which rank that is changes from step to step, as noise from the system would make it.",
                        "Synchronise less often, overlap messages with computation, and check that the ranks are pinned to cores of their own.",
                    ),
                };
                let excess = units::whole_percent(*excess);
                (
                    format!("{title} in {place}"),
                    format!("The busiest {party} has {excess} more of it than the mean, and the others wait. {more}"),
                    remedy.into(),
                )
            }
            Problem::LatePartner { pattern, call } => {
                let (title, who, remedy) = late_partner(*pattern);
                let (word, why) = if *call == finding.place { ("in", "are held up in MPI themselves".to_owned()) } else { ("after", format!("are still in {place}")) };
                (format!("{title} {word} {place}"), format!("{who} wait in {call}, because their partners {why}. {mostly}"), remedy.into())
            }
            Problem::HandMadeCollective { replacement } => (
                "Messages that a collective would replace".into(),
                format!("{first} {}, in {place}.", collective(*replacement).0),
                format!("Use {}.", collective(*replacement).1),
            ),
            Problem::TinyMessages { count, empty } => (
                format!("A flood of {} messages", if 2 * empty > *count { "empty" } else { "tiny" }),
                format!(
                    "{place} sends {} messages with little or no data, of which {} are empty.",
                    units::count(*count),
                    units::count(*empty)
                ),
                "Pack them into fewer messages, and skip the partners that have nothing to get.".into(),
            ),
            Problem::Transfer { is_stalling: true } => (
                "Messages stall, as if the ranks shared cores".into(),
                format!("All ranks are on one node, yet messages take milliseconds longer than their data needs. {}", in_call(place)),
                "Give each rank a core of its own, and record again. Until then, the other gains are uncertain too.".into(),
            ),
            Problem::Transfer { .. } => (
                "Communication itself takes long".into(),
                format!(
                    "The run would be this much shorter if messages and collectives took no time. Most is in {place}."
                ),
                match outline.hierarchy.rows(Level::Node) {
                    0 | 1 => "Send less or less often, or overlap it with computation.",
                    _ => "Send less or less often, overlap it with computation, or place partners on one node.",
                }
                .into(),
            ),
            Problem::Io => (
                "Reading and writing files takes long".into(),
                format!("The run would be this much shorter without its I/O. {}{mostly}", in_call(place)),
                "Write less or less often, in larger pieces, from all ranks at once with MPI-IO, or in the background.".into(),
            ),
            Problem::Overhead => (
                "The runtime's own work takes long".into(),
                format!("This is time in calls that neither wait nor move data. {}{mostly}", in_call(place)),
                "Make these calls once and not in every step, or give the runtime larger pieces of work.".into(),
            ),
            Problem::Idle => (
                "Threads have nothing to do".into(),
                "They start late, end early or are not used. The gain is the most that giving them work could win.".into(),
                "Share the work among all of them, or run with fewer.".into(),
            ),
            Problem::Unexplained => (
                "Time that the trace cannot explain".into(),
                format!("The threads may wait in it, but the calls, or the partners that they wait for, are not recorded. {}", in_call(place)),
                "Record the whole run in full detail, with a tracer that notes the completion of requests, such as Score-P or Extrae.".into(),
            ),
            Problem::Lock { lock } => (
                format!("Lock contention in {place}"),
                format!("The threads queue for a lock ({lock}), and those that are through wait for the rest."),
                "Hold the lock for less time, or use a reduction, an atomic update or a copy for each thread.".into(),
            ),
            Problem::LoopImbalance => (
                format!("Imbalance between the threads in {place}"),
                "Some threads finish early, and wait at the barrier for the others.".into(),
                "Use schedule(dynamic) or schedule(guided), with chunks that take well over 10 µs.".into(),
            ),
            Problem::FineChunks { chunks } => (
                format!("Scheduling overhead in {place}"),
                match chunks {
                    0 => "Starting and joining the threads takes long, compared with their work.".into(),
                    _ => format!(
                        "The threads fetch {} chunks, each with too little work to be worth the fetching.",
                        units::count(*chunks)
                    ),
                },
                if *chunks == 0 { "Merge small regions into one." } else { "Use a larger chunk size." }.into(),
            ),
            Problem::Straggler { share } => (
                if names.len() > 1 { format!("Stragglers: {blamed}") } else { format!("{first} is a straggler") },
                format!("{} of the waiting between ranks is for {blamed}. {first} spends longer than the others most of all in {place}.", units::whole_percent(*share)),
                "Look at what it loads or computes that the others do not, and at the cores and the GPU that it has.".into(),
            ),
            Problem::StarvedDevice => (
                "The host starves its GPU".into(),
                format!("The GPU idles until the host launches more. Meanwhile the host is most of all in {place}. The gain is that of hiding all such work."),
                "Prepare the next input while the GPU works, use larger batches, or record the launches in a graph.".into(),
            ),
            Problem::DeviceSynchronisation { count } => (
                "The host synchronises between launches".into(),
                format!("It waits for the GPU {}, most of all in {place}, and the GPU then waits for it. The gain holds if the host does not need those results at once.", units::counted(*count, "time")),
                "Keep values on the GPU, read them less often, and copy asynchronously from pinned memory.".into(),
            ),
            Problem::Exposed { is_copying: false } => (
                "Communication is not hidden".into(),
                format!("The run would be this much shorter if computation hid the collectives. {}", in_call(place)),
                "Start each collective earlier, on a stream of its own, or send less, as with larger batches or smaller types.".into(),
            ),
            Problem::Exposed { .. } => (
                "Copies are not hidden".into(),
                format!("The run would be this much shorter if computation hid the copies. {}", in_call(place)),
                "Keep the data on the GPU, or copy it ahead from pinned memory, on a stream of its own.".into(),
            ),
            Problem::TinyLaunches { count, is_copying } => {
                let noun = if *is_copying { "copies" } else { "kernels" };
                (
                    format!("A flood of tiny {noun}"),
                    format!("{} {noun} take under 10 µs each, which is about what it takes to launch one. {}", units::count(*count), in_call(place)),
                    if *is_copying { "Gather the data, and copy it at once." } else { "Fuse them, or record them in a graph." }.into(),
                )
            }
            Problem::Slowdown { factor, work_ns } => (
                "The iterations drift slower".into(),
                format!("The last iterations take {} times as long as the first, which adds {} in all.", units::number(*factor), units::duration(*work_ns as f64)),
                "Look for data that grows or scatters in memory, and for work that piles up on some ranks.".into(),
            ),
            Problem::Flushes { count: 0 } => (
                "Measurement overhead".into(),
                format!("The tracer does work of its own, or is switched off. {}The program is not at fault.", in_call(place)),
                "Leave this time out of the range, or record fewer events.".into(),
            ),
            Problem::Flushes { count } => (
                "Measurement overhead: trace flushes".into(),
                format!(
                    "The tracer stops a thread to write its buffer out, {}. {mostly} The program is not at fault.",
                    units::counted(*count, "time")
                ),
                "Record with a larger buffer, or with fewer events.".into(),
            ),
            Problem::TinyFunctions { calls, work_ns } => (
                "Measurement overhead: tiny functions".into(),
                format!(
                    "{} calls to functions such as {place} take {} a thread. They are so short that much of that is the recording.",
                    units::count(*calls), units::duration(*work_ns as f64)
                ),
                "Leave them out of the measurement; `weft filter` writes a filter for Score-P.".into(),
            ),
        };
        Self { title, what: what.trim_end().to_owned(), remedy }
    }
}

/// A sentence with its space, if the place is a call or a function that the trace names.
fn in_call(place: &str) -> String {
    let is_named = !place.is_empty() && !place.starts_with("computation") && place != "no activity";
    if is_named { format!("Most is in {place}. ") } else { String::new() }
}

/// The title, who waits, and the remedy.
fn late_partner(pattern: Pattern) -> (&'static str, &'static str, &'static str) {
    match pattern {
        Pattern::LateSender | Pattern::WaitAtProbe => (
            "Late senders",
            "Receivers",
            "Send as soon as the data is ready, in smaller pieces if the ranks form a chain, or move other work before the receive.",
        ),
        Pattern::LateReceiver => (
            "Late receivers",
            "Senders",
            "Post the receives earlier with MPI_Irecv, send with MPI_Isend, or exchange with MPI_Sendrecv.",
        ),
        Pattern::WaitForProgress => (
            "Stalled messages",
            "Ranks",
            "Call MPI_Test now and then while computing, or turn on the MPI library's progress thread.",
        ),
        _ => ("Waiting", "Threads", "Synchronise less often, or do other work before the wait."),
    }
}
