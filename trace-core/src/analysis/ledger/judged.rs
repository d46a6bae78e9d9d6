//! The time that is judged: the run proper, without what the trace does not show.

use serde::{Deserialize, Serialize};

use super::Book;
use crate::analysis::graph::{Execution, Frame, MeetingKind, Op};
use crate::model::{Outline, Time, TimeRange, TrackKind};
use crate::platform::peers::{Own, Peers};

/// The time that a query asks to have judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// The part of the run proper that lies in a range. A range that has none of it is taken whole.
    Within(TimeRange),
    Exactly(TimeRange),
}

impl Scope {
    pub(crate) fn covers(self, whole: TimeRange) -> bool {
        matches!(self, Self::Within(range) | Self::Exactly(range) if range.intersect(whole) == whole)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    /// From the first moment that is judged to the last.
    pub range: TimeRange,
    /// That less the time with tracing off. Every share is of this.
    pub length_ns: Time,
    /// Of the time that was asked for.
    pub left_out: Vec<LeftOut>,
    /// The parts of `range` that count, in order.
    pub(crate) parts: Vec<TimeRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub why: Omission,
    pub total_ns: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    /// Outside a cut, or before the first record or after the last.
    NotRecorded,
    /// Until the last rank has left `MPI_Init`.
    StartUp,
    /// From when the last rank enters `MPI_Finalize`.
    ShutDown,
    TracingOff,
}

/// What a trace says about when its run is.
#[derive(Default)]
pub(crate) struct Run {
    recorded: TimeRange,
    proper: TimeRange,
    /// When any process has its tracing off. They are in order and apart.
    off: Vec<TimeRange>,
    /// The threads of all processes that count: those that the trace mentions, and traces. A device's streams are no threads.
    pub threads: Vec<u32>,
    /// Whether it has other threads than its first, but says nothing of what any does.
    pub hides_its_threads: bool,
}

impl Run {
    pub fn of(outline: &Outline, peers: &Peers, execution: &Execution, books: &Own<Book>) -> Self {
        let lasts = |kind: MeetingKind, time: fn(&Op) -> Time| {
            let rolls = execution.rolls.iter().filter(move |roll| roll.kind == kind);
            rolls.filter_map(move |roll| execution.members(roll).iter().map(|it| time(&it.op)).max())
        };
        let recorded = recorded(outline, peers, books);
        let start = peers.min(lasts(MeetingKind::Init, |op| op.leave).min()).unwrap_or(0);
        let end = peers.max(lasts(MeetingKind::Finalize, |op| op.enter).max()).unwrap_or(TimeRange::ALL.end);
        let proper = recorded.intersect(TimeRange::new(start, end));
        let hands_work_over = outline.hands_work_over();
        // Extrae can be told to trace only some ranks.
        let is_traced = |thread: &u32| {
            let off: Time = books[*thread].off.iter().map(|off| off.intersect(proper).duration()).sum();
            // Beside streams, a further thread that neither launches nor waits is a library's watchdog.
            let takes_part = !hands_work_over
                || outline.hierarchy.is_first_of_task(*thread)
                || !execution.threads[*thread].ops.is_empty();
            let is_host = outline.track_kind(*thread) == TrackKind::Thread && takes_part;
            is_host && books[*thread].recorded.is_some() && off <= proper.duration() - proper.duration() / 100
        };
        // EZTrace notes the life of each thread, also of a library's helpers, and of workers whose runtime it does not see.
        let is_blank = |&thread: &u32| {
            let (own, paths) = (&execution.threads[thread], &execution.paths);
            let is_life = |path| matches!(paths.frame(path), Frame::Function(it) if outline.program.is_whole_life(it));
            let mut steps = own.activity.steps(own.life).peekable();
            !outline.hierarchy.is_first_of_task(thread)
                && own.ops.is_empty()
                && steps.peek().is_some()
                && steps.all(|it| is_life(it.1))
        };
        let (blank, threads): (Vec<u32>, Vec<u32>) = books.rows().filter(is_traced).partition(is_blank);
        let firsts = threads.iter().filter(|&&thread| outline.hierarchy.is_first_of_task(thread));
        let mut off = peers.gather(firsts.flat_map(|&thread| &books[thread].off).copied().collect());
        let threads = peers.gather(threads);
        let hides_its_threads = peers.any(!blank.is_empty()) && threads.len() == 1;
        off.sort_unstable_by_key(|range| range.start);
        off.dedup_by(|later, earlier| (later.start <= earlier.end).then(|| *earlier = earlier.union(*later)).is_some());
        Self { recorded, proper, off, threads, hides_its_threads }
    }

    pub fn judge(&self, outline: &Outline, scope: Scope) -> Judged {
        let (Scope::Within(asked) | Scope::Exactly(asked)) = scope;
        let asked = asked.intersect(outline.range());
        let (recorded, range) = (asked.intersect(self.recorded), asked.intersect(self.proper));
        let (mut parts, mut start) = (Vec::new(), range.start);
        for off in range.reaching(&self.off, |off| *off).iter().chain([&TimeRange::new(range.end, range.end)]) {
            parts.extend((start < off.start).then_some(TimeRange::new(start, off.start)));
            start = off.end;
        }
        let (Some(first), Some(last), Scope::Within(_)) = (parts.first(), parts.last(), scope) else {
            return Judged { range: asked, length_ns: asked.duration(), left_out: Vec::new(), parts: vec![asked] };
        };
        let length_ns = parts.iter().map(|part| part.duration()).sum();
        let left_out = [
            (Omission::NotRecorded, asked.duration() - recorded.duration()),
            (Omission::StartUp, range.start - recorded.start),
            (Omission::ShutDown, recorded.end - range.end),
            (Omission::TracingOff, range.duration() - length_ns),
        ];
        let left_out = left_out.into_iter().filter(|it| it.1 > 0).map(|(why, total_ns)| LeftOut { why, total_ns });
        Judged { range: first.union(*last), length_ns, left_out: left_out.collect(), parts }
    }
}

fn recorded(outline: &Outline, peers: &Peers, books: &Own<Book>) -> TimeRange {
    let own = books.values().iter().filter_map(|book| book.recorded).reduce(TimeRange::union);
    let all = peers.reduce_some(own, TimeRange::union).unwrap_or_default();
    if let Some(cut) = outline.cut.map(|cut| cut.intersect(all)).filter(|cut| cut.duration() > 0) {
        return cut;
    }
    // A file is in the order of the records' starts. If it breaks off, some threads' last states reach past the others'.
    let last_start = peers.max(books.values().iter().map(|book| book.last_start).max()).unwrap_or(0);
    let firsts = books.iter().filter(|&(thread, _)| outline.hierarchy.is_first_of_task(thread));
    let all_are_known =
        peers.min(firsts.filter_map(|(_, book)| book.recorded).map(|it| it.end).min()).unwrap_or(all.end);
    let end = last_start.max(all_are_known);
    if outline.ends_early(last_start) && all.end < outline.duration { TimeRange::new(all.start, end) } else { all }
}

impl Judged {
    /// What of it lies in a window.
    pub(crate) fn within(&self, window: TimeRange) -> Self {
        let parts: Vec<TimeRange> =
            window.reaching(&self.parts, |it| *it).iter().map(|it| it.intersect(window)).collect();
        Self { range: window, length_ns: parts.iter().map(|part| part.duration()).sum(), left_out: Vec::new(), parts }
    }
}
