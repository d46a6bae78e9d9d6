//! Findings in words: what is wrong, what to try, and where to see it.

use serde::Serialize;
use trace_core::model::{Level, Outline, Pattern, TimeRange};
use trace_core::query::{Finding, Findings, Problem, Replacement, Spread};

use crate::drawing::rows::{rank_filter, row_name};
use crate::drawing::units;
use crate::sentences::inside_sentence;
use crate::workspace::Place;

#[derive(Serialize)]
pub struct Advice {
    pub title: String,
    pub what: String,
    pub remedy: String,
}

pub fn verdict(found: &Findings) -> String {
    let efficiency =
        found.efficiency.as_ref().map(|it| format!("parallel efficiency is {}", units::whole_percent(it.parallel)));
    match (found.is_healthy, efficiency) {
        (true, Some(efficiency)) => format!("This run is healthy and efficient: its {efficiency}."),
        (true, None) => "This run is healthy: its threads hardly wait.".to_owned(),
        (false, Some(efficiency)) if found.findings.is_empty() => {
            format!("The {efficiency}, but no single cause stands out.")
        }
        (false, Some(efficiency)) => format!("The {efficiency}, and there is time to be won."),
        (false, None) => "There is time to be won.".to_owned(),
    }
}

/// Like `up to 120 ms, 12%`.
pub fn gain(finding: &Finding, found: &Findings) -> String {
    let share = finding.gain_ns as f64 / found.range.duration().max(1) as f64;
    format!("about {}, {}", units::duration(finding.gain_ns as f64), units::whole_percent(share))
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
        let place = &finding.place;
        let names: Vec<String> = finding.tasks.iter().map(|&task| row_name(outline, Level::Task, task)).collect();
        let first = names.first().map_or("Every rank", String::as_str);
        let blamed = names.iter().map(|name| inside_sentence(name.clone())).collect::<Vec<_>>().join(", ");
        let mostly = if names.is_empty() {
            "It concerns all ranks.".to_owned()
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
                    Spread::Fixed => ("Imbalance", mostly.as_str(), "Divide this work more evenly among the ranks."),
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
                    format!("The busiest rank has {excess} more of it than the mean, and the others wait. {more}"),
                    remedy.into(),
                )
            }
            Problem::LatePartner { pattern: Pattern::LateReceiver } => (
                format!("Late receivers after {place}"),
                format!("Senders wait because their partners are still in {place}. {mostly}"),
                "Post the receives earlier with MPI_Irecv, or send with MPI_Isend.".into(),
            ),
            Problem::LatePartner { .. } => (
                format!("Late senders after {place}"),
                format!("Receivers wait because their partners are still in {place}. {mostly}"),
                "Send as soon as the data is ready, or move other work before the receive.".into(),
            ),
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
            Problem::Transfer => (
                "Communication itself takes long".into(),
                format!(
                    "The run would be this much shorter if messages and collectives took no time. Most is in {place}."
                ),
                "Send less or less often, overlap it with computation, or place partners on one node.".into(),
            ),
            Problem::Unexplained => (
                format!("Time in {place} that the trace cannot explain"),
                "The ranks may wait there, but the messages or members that they wait for are not recorded.".into(),
                "Record the whole run with a tracer that notes the completion of requests, such as Score-P or Extrae."
                    .into(),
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
            Problem::Slowdown { factor } => (
                "The iterations drift slower".into(),
                format!("The last iterations take {} times as long as the first.", units::number(*factor)),
                "Look for data that grows or scatters in memory, and for work that piles up on some ranks.".into(),
            ),
            Problem::Flushes { count } => (
                "Measurement overhead: trace flushes".into(),
                format!(
                    "The tracer stops a thread to write its buffer out, {}; the longest is on {blamed}. The program is not at fault.",
                    units::counted(*count, "time")
                ),
                "Record with a larger buffer, or with fewer events.".into(),
            ),
            Problem::TinyFunctions { calls } => (
                "Measurement overhead: tiny functions".into(),
                format!(
                    "{} calls to functions such as {place} are so short that much of their time is the recording.",
                    units::count(*calls)
                ),
                "Leave them out of the measurement; `weft filter` writes a filter for Score-P.".into(),
            ),
        };
        Self { title, what, remedy }
    }
}

/// The finding's example, with some time on either side.
pub fn surroundings(finding: &Finding) -> TimeRange {
    let (example, length) = (finding.example, finding.example.duration());
    let (before, after) = if finding.wait.is_some() { (length, length / 3) } else { (length / 20, length / 20) };
    TimeRange::new((example.start - before).max(0), example.end + after)
}

/// Where the finding can be seen. The view that shows it best comes first, and a timeline is among them.
pub fn evidence(outline: &Outline, finding: &Finding) -> Place {
    let timeline = if outline.has_mpi_calls() { "mpi-calls" } else { "states" };
    let of_first =
        || finding.tasks.first().map(|&task| rank_filter(outline, outline.hierarchy.children(Level::Task, task)));
    let shown = |views: &[&'static str]| Place {
        range: Some(surroundings(finding)),
        views: views.to_vec(),
        ..Place::default()
    };
    match finding.problem {
        Problem::Master { .. } | Problem::HandMadeCollective { .. } => shown(&["states", "matrix"]),
        Problem::Imbalance { spread: Spread::Drifting, .. } | Problem::Slowdown { .. } => {
            Place { range: Some(outline.range()), ..shown(&["useful-duration", "iterations"]) }
        }
        Problem::Lock { .. } | Problem::LoopImbalance | Problem::FineChunks { .. } => Place {
            ranks: of_first().filter(|_| outline.hierarchy.rows(Level::Task) > 1),
            ..shown(&["states", "openmp"])
        },
        Problem::SerialCode => shown(&["states", "openmp"]),
        Problem::TinyMessages { .. } => shown(&[timeline, "messages"]),
        Problem::TinyFunctions { .. } => shown(&["functions", "function-summary"]),
        _ => Place { wait: finding.wait, ..shown(&[timeline]) },
    }
}
