//! The ledger: each moment of each thread is booked once, and every other figure is a sum over that.

mod books;
mod judged;
mod words;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::books::{Book, keep_books};
pub(crate) use self::judged::Run;
pub use self::judged::{Judged, LeftOut, Omission, Scope};
use super::graph::PathId;
use super::waits::Analysis;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Outline, Time, TimeRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Heading {
    Useful,
    Waiting,
    Transfer,
    Overhead,
    Io,
    Idle,
    Tracer,
    Unexplained,
}

impl Heading {
    pub const ALL: [Self; 8] = [
        Self::Useful,
        Self::Waiting,
        Self::Transfer,
        Self::Overhead,
        Self::Io,
        Self::Idle,
        Self::Tracer,
        Self::Unexplained,
    ];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub judged: Judged,
    /// How many threads count.
    pub threads: u32,
    /// One for each heading, in their order. They add up to the judged length times the threads.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub heading: Heading,
    /// Of all threads.
    pub total_ns: u64,
    /// The thread and the time of its longest stretch.
    pub longest: Option<(u32, TimeRange)>,
}

impl Ledger {
    pub(crate) fn of(analysis: &Analysis, judged: Judged) -> Self {
        let empty = || Heading::ALL.map(|heading| Entry { heading, total_ns: 0, longest: None });
        let add = |entry: &mut Entry, total_ns: u64, longest: Option<(u32, TimeRange)>| {
            let length = |it: &Option<(u32, TimeRange)>| it.map_or(0, |it| it.1.duration());
            entry.total_ns = entry.total_ns.saturating_add(total_ns);
            entry.longest = if length(&longest) > length(&entry.longest) { longest } else { entry.longest };
        };
        let add_thread = |mut entries: [Entry; 8], &thread: &u32| {
            for (part, heading) in judged.parts.iter().flat_map(|&part| analysis.books[thread].steps(part)) {
                add(&mut entries[heading as usize], part.duration() as u64, Some((thread, part)));
            }
            entries
        };
        let join = |mut all: [Entry; 8], more: [Entry; 8]| {
            all.iter_mut().zip(more).for_each(|(entry, more)| add(entry, more.total_ns, more.longest));
            all
        };
        let entries = analysis.own_threads().par_iter().fold(empty, add_thread).reduce(empty, join);
        let entries = analysis.peers.reduce(entries, join).to_vec();
        Self { judged, threads: analysis.run.threads.len() as u32, entries }
    }

    pub fn entry(&self, heading: Heading) -> &Entry {
        &self.entries[heading as usize]
    }

    /// The mean thread's nanoseconds.
    pub fn mean_ns(&self, heading: Heading) -> f64 {
        self.entry(heading).total_ns as f64 / f64::from(self.threads.max(1))
    }

    pub fn share(&self, heading: Heading) -> f64 {
        self.mean_ns(heading) / self.judged.length_ns.max(1) as f64
    }

    /// The mean thread's time that is not useful. No change to a program can win more than this without doing less work.
    pub fn lost_ns(&self) -> f64 {
        (self.judged.length_ns as f64 - self.mean_ns(Heading::Useful)).max(0.0)
    }

    /// Whether most of the loss lies in calls that the trace does not show, so that a replay would tell nothing.
    pub(crate) fn lacks_calls(&self) -> bool {
        self.share(Heading::Unexplained) >= NOTABLE_SHARE && self.mean_ns(Heading::Unexplained) > self.lost_ns() / 2.0
    }
}

/// A heading with this share of the time always has a finding, and a finding worth as much makes a run unhealthy.
/// Runs of one program often differ by less.
pub(crate) const NOTABLE_SHARE: f64 = 0.05;

/// A stretch of a thread with one heading and one call path, in one operation or between two.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub range: TimeRange,
    pub heading: Heading,
    pub path: PathId,
    /// Twice the number of operations that are over, and one more if it lies in the next.
    pub slot: u32,
}

impl Analysis {
    /// Whether the trace says when its threads work.
    pub fn knows_work(&self, outline: &Outline) -> bool {
        !self.run.threads.is_empty()
            && !self.run.hides_its_threads
            && !outline.holds.work_between_tasks
            && (!outline.may_hide_waits || outline.hands_work_over() || outline.holds.mpi_calls)
            && (outline.counts.states > 0 || outline.holds.mpi_calls)
    }

    pub fn useful_time(&self, thread: u32, parts: &[TimeRange]) -> Time {
        let steps = parts.iter().flat_map(|&part| self.books[thread].steps(part));
        steps.filter(|step| step.1 == Heading::Useful).map(|step| step.0.duration()).sum()
    }

    /// Visits all of `parts`, which are in order and apart.
    pub fn for_each_piece(&self, thread: u32, parts: &[TimeRange], mut visit: impl FnMut(Piece)) {
        let own = &self.execution.threads[thread];
        for &part in parts {
            let (mut place, mut time) = (own.place_at(part.start), part.start);
            let mut headings = self.books[thread].steps(part).peekable();
            let mut paths = own.activity.steps(part).peekable();
            while let (Some(&(step, heading)), Some(&(on_path, path, _))) = (headings.peek(), paths.peek()) {
                place += own.ops[place..].iter().take_while(|op| op.leave <= time).count();
                let op = own.ops.get(place);
                let is_inside = op.is_some_and(|op| op.enter <= time);
                let end = op
                    .map_or(Time::MAX, |op| if is_inside { op.leave } else { op.enter })
                    .min(step.end)
                    .min(on_path.end);
                visit(Piece {
                    range: TimeRange::new(time, end),
                    heading,
                    path,
                    slot: 2 * place as u32 + u32::from(is_inside),
                });
                time = end;
                headings.next_if(|step| step.0.end <= time);
                paths.next_if(|step| step.0.end <= time);
            }
        }
    }
}

/// Asks what a thread does at a time, or in the call that it is in then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MomentQuery {
    pub thread: u32,
    pub time: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub thread: u32,
    pub heading: Heading,
    pub range: TimeRange,
    /// The MPI call or the function.
    pub place: String,
}

impl Answerable for MomentQuery {
    type Answer = Option<Moment>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let (analysis, &Self { thread, time }) = (cx.waits()?, self);
        let moment = || {
            let (step, heading) = analysis.books.get(thread)?.step_at(time)?;
            let own = &analysis.execution.threads[thread];
            let op = own.ops.get(own.place_at(time)).filter(|op| op.enter <= time);
            let range = step.intersect(op.map_or(cx.store.outline.range(), |op| op.range()));
            let place = analysis.execution.paths.name(&cx.store.outline, own.activity.path_at(time));
            Some(Moment { thread, heading, range, place })
        };
        Ok(cx.peers().from(cx.peers().owner(thread), moment))
    }
}
