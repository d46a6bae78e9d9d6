//! Moves work between threads: evens it out between their synchronisations, or shares one process's among all.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Change, duration};
use crate::analysis::graph::{Mark, Op, OpKind};
use crate::analysis::ledger::{Heading, Judged, Piece};
use crate::analysis::waits::Analysis;
use crate::model::{Level, Outline, Time, TimeRange};

/// A shared phase is handed out in so many portions, each at its own time.
const PORTIONS: u32 = 256;

/// Some work, and who may do it.
pub(crate) struct Work<'a> {
    pub outline: &'a Outline,
    pub analysis: &'a Analysis,
    pub judged: &'a Judged,
    /// For each call path, whether its useful time is meant.
    pub is_chosen: &'a [bool],
    /// Whole processes or single threads, in order. A party's threads keep their shares of its work.
    pub parties: &'a [Range<u32>],
}

/// One party's work, cut at the operations in which its first thread may wait.
struct Party {
    threads: Range<u32>,
    /// Each with its place and its entry.
    stops: Vec<(u32, Time)>,
    /// Before each stop, and after the last.
    work: Vec<f64>,
    new_work: Vec<f64>,
}

impl Party {
    fn segment_at(&self, time: Time) -> usize {
        self.stops.partition_point(|stop| stop.1 <= time)
    }

    /// The same, for a time that is in the segment `from` or soon after it.
    fn segment_from(&self, from: usize, time: Time) -> usize {
        from + self.stops[from..].iter().take_while(|stop| stop.1 <= time).count()
    }
}

impl Work<'_> {
    /// The parties that do any of it take their mean time. That is done step by step if it helps, and else over longer
    /// stretches. Where the uneven work happens to fit best, as it may in a pipeline, nothing changes.
    /// The change comes with the new length of the judged range.
    pub fn balanced(&self) -> (Change, Time) {
        let (range, mut parties) = (self.judged.range, self.parties());
        let phase_ends = self.phase_ends(&parties);
        let attempt = |by_steps: bool| {
            let change = self.evened(&mut parties, &phase_ends, by_steps);
            let length = duration(self.outline, self.analysis, &change, range);
            (length <= range.duration()).then_some((change, length))
        };
        [true, false]
            .into_iter()
            .find_map(attempt)
            .unwrap_or_else(|| (Change::nothing(self.analysis), range.duration()))
    }

    /// Those that do any of it.
    fn parties(&self) -> Vec<Party> {
        let parties = self.parties.par_iter().map(|threads| self.party(threads));
        parties.filter(|party| party.work.iter().any(|&work| work > 0.0)).collect()
    }

    /// What `owner` does of it is done by all parties alike, at the same time.
    pub fn shared_from(&self, owner: &Range<u32>) -> Change {
        let (analysis, count) = (self.analysis, self.parties.len() as f64);
        let is_owned = |thread: u32, piece: &Piece| owner.contains(&thread) && self.is_meant(piece);
        let mut change = Change::saving(analysis, &self.judged.parts, |thread, it| {
            f64::from(is_owned(thread, it)) * (1.0 - 1.0 / count)
        });
        let busiest =
            owner.clone().max_by_key(|&thread| self.time_of(thread, &self.judged.parts)).unwrap_or(owner.start);
        for window in self.judged.range.parts(PORTIONS) {
            let (mut first, mut sum) = (None, 0.0);
            self.for_each(busiest, &self.judged.within(window).parts, |piece| {
                first.get_or_insert(piece.range.start);
                sum += piece.range.duration() as f64;
            });
            let Some(time) = first else { continue };
            for party in self.parties.iter().filter(|&party| party != owner) {
                // One that waits by then does its portion before it starts to.
                let own = &analysis.execution.threads[party.start as usize];
                let last = own.ops.len() - usize::from(own.ops.last().is_some_and(|op| op.kind == OpKind::Finalize));
                change.threads[party.start as usize].save(2 * own.place_at(time).min(last) as u32, -sum / count);
            }
        }
        change.settled()
    }

    fn is_meant(&self, piece: &Piece) -> bool {
        piece.heading == Heading::Useful && self.is_chosen[piece.path as usize]
    }

    pub fn for_each(&self, thread: u32, parts: &[TimeRange], mut visit: impl FnMut(Piece)) {
        self.analysis.for_each_piece(thread, parts, |piece| {
            if self.is_meant(&piece) {
                visit(piece)
            }
        });
    }

    /// How much of it a thread does in `parts`.
    fn time_of(&self, thread: u32, parts: &[TimeRange]) -> Time {
        let mut sum = 0;
        self.for_each(thread, parts, |piece| sum += piece.range.duration());
        sum
    }

    fn party(&self, threads: &Range<u32>) -> Party {
        let (own, range) = (&self.analysis.execution.threads[threads.start as usize], self.judged.range);
        let is_stop = |op: &Op| {
            op.kind.blocks()
                || matches!(op.kind, OpKind::GroupCollective | OpKind::AwaitHelper)
                || op.kind.polls() && op.has(Mark::HasPartner)
                || threads.len() == 1 && matches!(op.kind, OpKind::Barrier | OpKind::Join)
        };
        let ops = own.ops.iter().zip(0..).skip(own.place_at(range.start)).take_while(|(op, _)| op.enter <= range.end);
        let stops: Vec<(u32, Time)> = ops.filter(|(op, _)| is_stop(op)).map(|(op, place)| (place, op.enter)).collect();
        let (mut work, new_work) = (vec![0.0; stops.len() + 1], Vec::new());
        let party = Party { threads: threads.clone(), stops, work: Vec::new(), new_work };
        for thread in threads.clone() {
            let mut segment = 0;
            self.for_each(thread, &self.judged.parts, |piece| {
                segment = party.segment_from(segment, piece.range.start);
                work[segment] += piece.range.duration() as f64;
            });
        }
        Party { work, ..party }
    }

    /// For each party, the segments with which its phases end: at each collective that all of them are in.
    fn phase_ends(&self, parties: &[Party]) -> Vec<Vec<usize>> {
        let (execution, hierarchy) = (&self.analysis.execution, &self.outline.hierarchy);
        let process_of = hierarchy.task_of_each_thread();
        let mut entries: FxHashMap<u32, Vec<Time>> =
            parties.iter().map(|party| (process_of[party.threads.start as usize], Vec::new())).collect();
        for meeting in execution.meetings.iter().filter(|it| execution.op(it.root).kind.is_mpi()) {
            let members =
                execution.members(meeting).iter().map(|&it| (process_of[it.thread as usize], execution.op(it).enter));
            let is_in_range =
                |&(_, enter): &(u32, Time)| (self.judged.range.start..=self.judged.range.end).contains(&enter);
            let own: Vec<(u32, Time)> = members.filter(|it| entries.contains_key(&it.0)).filter(is_in_range).collect();
            if own.len() == entries.len() {
                own.into_iter().for_each(|(process, enter)| entries.entry(process).or_default().push(enter));
            }
        }
        entries.values_mut().for_each(|times| times.sort_unstable());
        let count = entries.values().map(Vec::len).min().unwrap_or(0);
        let of_party = |party: &Party| {
            let times = &entries[&hierarchy.parent(Level::Thread, party.threads.start)][..count];
            times.iter().map(|&time| party.segment_at(time)).chain([party.work.len()]).collect()
        };
        parties.iter().map(of_party).collect()
    }

    fn evened(&self, parties: &mut [Party], ends: &[Vec<usize>], by_steps: bool) -> Change {
        parties.iter_mut().for_each(|party| party.new_work.clone_from(&party.work));
        for phase in 0..ends.first().map_or(0, Vec::len) {
            let spans = ends.iter().map(|own| phase.checked_sub(1).map_or(0, |before| own[before])..own[phase]);
            let spans: Vec<Range<usize>> = spans.collect();
            let steps = by_steps.then(|| step_ends(parties, &spans)).flatten();
            let steps = steps.unwrap_or_else(|| spans.iter().map(|span| vec![span.end]).collect());
            for step in 0..steps[0].len() {
                let segments = |place: usize| {
                    step.checked_sub(1).map_or(spans[place].start, |it| steps[place][it])..steps[place][step]
                };
                even_out(parties, segments);
            }
        }
        let mut change = Change::nothing(self.analysis);
        change.threads.par_iter_mut().enumerate().for_each(|(thread, own)| {
            let (thread, mut segment) = (thread as u32, 0);
            let Some(party) = parties[..parties.partition_point(|it| it.threads.start <= thread)].last() else {
                return;
            };
            if party.threads.contains(&thread) {
                self.for_each(thread, &self.judged.parts, |piece| {
                    segment = party.segment_from(segment, piece.range.start);
                    own.save(
                        piece.slot,
                        (1.0 - party.new_work[segment] / party.work[segment]) * piece.range.duration() as f64,
                    );
                });
            }
            // The first thread takes on what a party gets where it had no work.
            let last = self.analysis.execution.threads[thread as usize].place_at(self.judged.range.end) as u32;
            for segment in (0..party.work.len()).filter(|&it| thread == party.threads.start && party.work[it] == 0.0) {
                let slot = 2 * party.stops.get(segment).map_or(last, |stop| stop.0);
                own.save(slot, -party.new_work[segment] / party.threads.len() as f64);
            }
        });
        change.settled()
    }
}

/// Cuts each party's span of segments into equally many steps, if it can: at every large segment, or else at every one.
/// Large ones go first, so that parties that do the same work in turn are not taken to be uneven.
fn step_ends(parties: &[Party], spans: &[Range<usize>]) -> Option<Vec<Vec<usize>>> {
    let are_alike = |ends: &Vec<Vec<usize>>| ends.iter().all(|own| own.len() == ends[0].len() && !own.is_empty());
    let large = |(party, span): (&Party, &Range<usize>)| {
        // Programs run a few instructions between the calls of one exchange, and their real work between exchanges.
        let work = &party.work[span.clone()];
        let usual = work.iter().map(|it| it * it).sum::<f64>() / work.iter().sum::<f64>();
        let mut ends: Vec<usize> = span.clone().filter(|&it| party.work[it] > usual / 20.0).map(|it| it + 1).collect();
        ends.last_mut().into_iter().for_each(|last| *last = span.end);
        ends
    };
    let every = || Some(spans.iter().map(|span| (span.start + 1..=span.end).collect()).collect());
    Some(parties.iter().zip(spans).map(large).collect()).filter(are_alike).or_else(|| every().filter(are_alike))
}

/// Gives each party the mean work in its `segments`.
fn even_out(parties: &mut [Party], segments: impl Fn(usize) -> Range<usize>) {
    let taking_part = |place: &usize| !segments(*place).is_empty();
    let sums: Vec<f64> =
        parties.iter().enumerate().map(|(place, party)| party.work[segments(place)].iter().sum()).collect();
    let mean = sums.iter().sum::<f64>() / (0..parties.len()).filter(taking_part).count() as f64;
    for place in (0..parties.len()).filter(taking_part) {
        let new_work = &mut parties[place].new_work[segments(place)];
        match sums[place] {
            0.0 => new_work[0] = mean,
            sum => new_work.iter_mut().for_each(|work| *work *= mean / sum),
        }
    }
}
