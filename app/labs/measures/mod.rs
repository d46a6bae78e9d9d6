//! What a lab can ask of a trace. Each measure is the number that one of the views shows.

mod calls;
mod messages;
mod regions;
mod run;
mod waits;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use trace_core::Trace;
use trace_core::model::{Level, TimeRange};

use super::amount::Dimension::{self, Bytes, Count, Plain, Share, Time};

/// The key of the argument that is written without one: a call, a region or a kind of wait.
pub const SUBJECT: &str = "name";

/// What is this close to the largest cannot be told from it in a view, and counts as the largest too.
const TIE: f64 = 0.98;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Amount(Dimension),
    Ranks,
    Names,
    Spots,
}

/// There are several only where they tie.
pub enum Value {
    Numbers(Vec<f64>),
    Names(Vec<String>),
    Spots(Vec<Spot>),
}

/// A place on the timeline.
pub struct Spot {
    pub threads: Range<u32>,
    pub range: TimeRange,
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Numbers(vec![number])
    }
}

impl Value {
    pub fn number(&self) -> Result<f64> {
        let Self::Numbers(numbers) = self else { bail!("a number is needed here") };
        numbers.first().copied().context("the trace gives no number")
    }

    /// Whether a choice with this text stands for it: `Late sender` for `late_sender`, and `Rank 3` for 3.
    pub fn is_called(&self, text: &str) -> bool {
        let text = plain(text);
        match self {
            Self::Names(names) => names.iter().any(|name| plain(name) == text),
            Self::Numbers(ranks) => {
                let number = text.trim_start_matches("rank").trim_start_matches("thread").trim().parse::<f64>();
                number.is_ok_and(|number| ranks.contains(&number))
            }
            Self::Spots(_) => false,
        }
    }
}

/// A name without the differences that typing makes.
fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', '-'], " ").replace(" × ", "x").replace(" x ", "x")
}

#[derive(Clone, Default)]
pub struct Arguments {
    pub subject: String,
    pub rank: Option<u32>,
    pub sender: Option<u32>,
    pub receiver: Option<u32>,
    pub range: Option<TimeRange>,
}

pub struct Scope<'a> {
    pub trace: &'a Trace,
    /// Within the trace, and not empty.
    pub range: TimeRange,
    pub arguments: &'a Arguments,
}

impl Scope<'_> {
    fn rows(&self, level: Level) -> u32 {
        self.trace.outline().hierarchy.rows(level)
    }

    /// The one process, or else all.
    fn tasks(&self, rank: Option<u32>) -> Result<Range<u32>> {
        let count = self.rows(Level::Task);
        let Some(rank) = rank else { return Ok(0..count) };
        ensure!(rank < count, "there is no rank {rank}, since the trace has {count}, counted from 0");
        Ok(rank..rank + 1)
    }

    /// Those of the rank that is asked about, or else all. In a single process a "rank" is a thread, as it is in
    /// the filter of rows.
    fn threads(&self) -> Result<Range<u32>> {
        let count = self.rows(Level::Thread);
        match self.arguments.rank {
            None => Ok(0..count),
            Some(thread) if self.rows(Level::Task) == 1 => {
                ensure!(thread < count, "there is no thread {thread}, since the trace has {count}, counted from 0");
                Ok(thread..thread + 1)
            }
            rank => Ok(self.trace.outline().hierarchy.children(Level::Task, self.tasks(rank)?.start)),
        }
    }

    /// The one of these that the subject names. `noun` says what they are.
    fn subject_among<T>(&self, noun: &str, named: impl IntoIterator<Item = (String, T)>) -> Result<T> {
        let (subject, mut others) = (&self.arguments.subject, Vec::new());
        for (name, it) in named {
            if plain(&name) == plain(subject) {
                return Ok(it);
            }
            others.push(name);
        }
        others.truncate(30);
        let known = if others.is_empty() { "none".to_owned() } else { others.join(", ") };
        ensure!(!subject.is_empty(), "name the {noun} in brackets; there are {known}");
        bail!("there is no {noun} \"{subject}\"; there are {known}")
    }
}

/// Those with the largest weight, the very largest first. The error says that there is no `noun`.
fn leaders<T>(noun: &str, weighted: impl IntoIterator<Item = (T, f64)>) -> Result<Vec<T>> {
    let mut weighted: Vec<(T, f64)> = weighted.into_iter().filter(|(_, weight)| *weight > 0.0).collect();
    weighted.sort_by(|one, other| other.1.total_cmp(&one.1));
    let most = weighted.first().with_context(|| format!("there is no {noun}"))?.1;
    Ok(weighted.into_iter().take_while(|(_, weight)| *weight >= most * TIE).map(|(it, _)| it).collect())
}

pub struct Measure {
    pub name: &'static str,
    /// The arguments that it takes, beyond a trace and a range.
    pub keys: &'static [&'static str],
    pub kind: Kind,
    pub take: fn(&Scope) -> Result<Value>,
}

const fn measure(
    name: &'static str,
    keys: &'static [&'static str],
    kind: Kind,
    take: fn(&Scope) -> Result<Value>,
) -> Measure {
    Measure { name, keys, kind, take }
}

const OF_RANK: &[&str] = &[SUBJECT, "rank"];
const BETWEEN: &[&str] = &["sender", "receiver"];

#[rustfmt::skip]
static MEASURES: &[Measure] = &[
    measure("duration", &[], Kind::Amount(Time), |scope| Ok((scope.range.duration() as f64).into())),
    measure("ranks", &[], Kind::Amount(Count), |scope| Ok(f64::from(scope.rows(Level::Task)).into())),
    measure("threads", &[], Kind::Amount(Count), |scope| Ok(f64::from(scope.rows(Level::Thread)).into())),
    measure("parallelism", &[], Kind::Amount(Plain), run::parallelism),
    measure("efficiency", &[SUBJECT], Kind::Amount(Share), run::efficiency),
    measure("longest_burst", &["rank"], Kind::Amount(Time), run::longest_burst),
    measure("top_finding", &[], Kind::Names, run::top_finding),
    measure("top_finding_gain", &[], Kind::Amount(Time), run::top_finding_gain),
    measure("time", OF_RANK, Kind::Amount(Time), |scope| Ok(calls::sum(scope)?.time_ns.into())),
    measure("share", OF_RANK, Kind::Amount(Share), |scope| Ok(calls::sum(scope)?.share.into())),
    measure("calls", OF_RANK, Kind::Amount(Count), |scope| Ok(calls::sum(scope)?.count.into())),
    measure("top_call", &["rank"], Kind::Names, calls::top_call),
    measure("longest_call", &[SUBJECT], Kind::Spots, calls::longest_call),
    measure("messages", BETWEEN, Kind::Amount(Count), |scope| Ok(messages::sum(scope)?.count.into())),
    measure("bytes", BETWEEN, Kind::Amount(Bytes), |scope| Ok(messages::sum(scope)?.bytes.into())),
    measure("pairs", BETWEEN, Kind::Amount(Count), messages::pairs),
    measure("top_sender", &["receiver"], Kind::Ranks, messages::top_sender),
    measure("waiting", OF_RANK, Kind::Amount(Time), waits::waiting),
    measure("top_pattern", &[], Kind::Names, waits::top_pattern),
    measure("top_rank", &[SUBJECT], Kind::Ranks, waits::top_rank),
    measure("longest_wait", OF_RANK, Kind::Spots, waits::longest_wait),
    measure("cause", OF_RANK, Kind::Ranks, waits::cause),
    measure("root_cause", OF_RANK, Kind::Ranks, waits::root_cause),
    measure("root_work", OF_RANK, Kind::Spots, waits::root_work),
    measure("serial_time", &[], Kind::Amount(Time), |scope| Ok((regions::all(scope)?.serial_ns as f64).into())),
    measure("serial_share", &[], Kind::Amount(Share), regions::serial_share),
    measure("longest_serial", &[], Kind::Spots, regions::longest_serial),
    measure("top_region", &[SUBJECT], Kind::Names, regions::top_region),
    measure("elapsed", &[SUBJECT], Kind::Amount(Time), |scope| regions::part(scope, |it| it.elapsed_ns)),
    measure("gain", &[SUBJECT], Kind::Amount(Time), |scope| regions::part(scope, |it| it.potential_gain_ns)),
    measure("imbalance", &[SUBJECT], Kind::Amount(Time), |scope| regions::part(scope, |it| it.due_to_imbalance_ns())),
    measure("locks", &[SUBJECT], Kind::Amount(Time), |scope| regions::part(scope, |it| it.due_to_locks_ns())),
    measure("overhead", &[SUBJECT], Kind::Amount(Time), |scope| regions::part(scope, |it| it.overhead_ns)),
    measure("chunks", &[SUBJECT], Kind::Amount(Count), |scope| regions::part(scope, |it| it.chunks)),
];

pub fn named(name: &str) -> Result<&'static Measure> {
    MEASURES.iter().find(|measure| measure.name == name).with_context(|| {
        let names: Vec<&str> = MEASURES.iter().map(|measure| measure.name).collect();
        format!("there is no measure \"{name}\"; there are {}", names.join(", "))
    })
}

#[test]
fn the_manual_lists_every_measure() {
    let manual = include_str!("../../../docs/labs.md");
    for Measure { name, .. } in MEASURES {
        assert!(manual.contains(&format!("`{name}`")) || manual.contains(&format!("`{name}(")), "{name}");
    }
}
