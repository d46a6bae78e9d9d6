//! Moves work between threads: evens it out between their synchronisations, or shares one process's among all.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, duration};
use crate::analysis::graph::{Attendee, Mark, Op, OpKind};
use crate::analysis::ledger::{Heading, Judged, Piece};
use crate::analysis::waits::Analysis;
use crate::model::{Outline, Time, TimeRange};
use crate::platform::peers::{Peers, place_by_place};

/// A shared phase is handed out in so many portions, each at its own time.
const PORTIONS: u32 = 256;

/// Some work, and who may do it.
pub(crate) struct Work<'a> {
    pub outline: &'a Outline,
    pub analysis: &'a Analysis,
    pub judged: &'a Judged,
    /// For each call path, whether its useful time is meant.
    pub is_chosen: &'a [bool],
    /// Whole tasks or single threads, in order, of all processes. A party's threads keep their shares of its work.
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

    pub fn own_parties(&self) -> &[Range<u32>] {
        self.analysis.peers.own_among(self.parties, |party| party.start)
    }

    /// This process's that do any of it.
    fn parties(&self) -> Vec<Party> {
        let parties = self.own_parties().par_iter().map(|threads| self.party(threads));
        parties.filter(|party| party.work.iter().any(|&work| work > 0.0)).collect()
    }

    /// What `owner` does of it is done by all parties alike, at the same time.
    pub fn shared_from(&self, owner: &Range<u32>) -> Change {
        let (analysis, count) = (self.analysis, self.parties.len() as f64);
        let is_owned = |thread: u32, piece: &Piece| owner.contains(&thread) && self.is_meant(piece);
        let mut change = Change::saving(analysis, &self.judged.parts, |thread, it| {
            f64::from(is_owned(thread, it)) * (1.0 - 1.0 / count)
        });
        // When each portion starts, and how long it is.
        let portions = || {
            let busiest =
                owner.clone().max_by_key(|&thread| self.time_of(thread, &self.judged.parts)).unwrap_or(owner.start);
            let portion = |window: TimeRange| {
                let (mut first, mut sum) = (None, 0.0);
                self.for_each(busiest, &self.judged.within(window).parts, |piece| {
                    first.get_or_insert(piece.range.start);
                    sum += piece.range.duration() as f64;
                });
                Some((first?, sum))
            };
            Vec::from_iter(self.judged.range.parts(PORTIONS).into_iter().filter_map(portion))
        };
        for (time, sum) in analysis.peers.from(analysis.peers.owner(owner.start), portions) {
            for party in self.own_parties().iter().filter(|&party| party != owner) {
                // One that waits by then does its portion before it starts to.
                let own = &analysis.execution.threads[party.start];
                let last = own.ops.len() - usize::from(own.ops.last().is_some_and(|op| op.kind == OpKind::Finalize));
                change.threads[party.start].save(2 * own.place_at(time).min(last) as u32, -sum / count);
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
        let (own, range) = (&self.analysis.execution.threads[threads.start], self.judged.range);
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
        let (Analysis { peers, .. }, hierarchy) = (self.analysis, &self.outline.hierarchy);
        let (execution, task_of) = (&self.analysis.execution, hierarchy.task_of_each_thread());
        let mut entries: FxHashMap<u32, Vec<Time>> =
            parties.iter().map(|party| (task_of[party.threads.start as usize], Vec::new())).collect();
        let tasks = FxHashSet::from_iter(peers.gather(entries.keys().copied().collect()));
        let counts = |it: &&Attendee| {
            (self.judged.range.start..=self.judged.range.end).contains(&it.op.enter)
                && tasks.contains(&task_of[it.at.thread as usize])
        };
        let rolls = execution.rolls.iter().map(|roll| execution.members(roll)).filter(|all| all[0].op.kind.is_mpi());
        let of_all = rolls.map(|all| all.iter().filter(counts)).filter(|own| own.clone().count() == tasks.len());
        peers.deliver(of_all.flatten().map(|it| (it.at.thread, it.op.enter)), |thread, enter| {
            entries.entry(task_of[thread as usize]).or_default().push(enter)
        });
        entries.values_mut().for_each(|times| times.sort_unstable());
        let count = peers.min(entries.values().map(Vec::len).min()).unwrap_or(0);
        let of_party = |party: &Party| {
            let times = &entries[&task_of[party.threads.start as usize]][..count];
            times.iter().map(|&time| party.segment_at(time)).chain([party.work.len()]).collect()
        };
        parties.par_iter().map(of_party).collect()
    }

    fn evened(&self, parties: &mut [Party], phase_ends: &[Vec<usize>], by_steps: bool) -> Change {
        let peers = &self.analysis.peers;
        let steps = by_steps.then(|| step_ends(peers, parties, phase_ends));
        even_out(peers, parties, steps.as_deref().unwrap_or(phase_ends));
        let mut change = Change::nothing(self.analysis);
        change.threads.par_iter_mut().for_each(|(thread, own)| {
            let mut segment = 0;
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
            let last = self.analysis.execution.threads[thread].place_at(self.judged.range.end) as u32;
            for segment in (0..party.work.len()).filter(|&it| thread == party.threads.start && party.work[it] == 0.0) {
                let slot = 2 * party.stops.get(segment).map_or(last, |stop| stop.0);
                own.save(slot, -party.new_work[segment] / party.threads.len() as f64);
            }
        });
        change.settled()
    }
}

/// The runs of segments that have these ends.
fn spans(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
    [0].into_iter().chain(ends.iter().copied()).zip(ends).map(|(start, &end)| start..end)
}

impl Party {
    /// The ends of the segments with much work. Programs run a few instructions between the calls of one exchange, and
    /// their real work between exchanges.
    fn large_ends(&self, span: Range<usize>) -> impl Iterator<Item = usize> {
        let work = &self.work[span.clone()];
        let usual = work.iter().map(|it| it * it).sum::<f64>() / work.iter().sum::<f64>();
        span.filter(move |&it| self.work[it] > usual / 20.0).map(|it| it + 1)
    }
}

/// Cuts each phase into equally many steps for all parties, if it can: at every large segment, or else at every one.
/// Large ones go first, so that parties that do the same work in turn are not taken to be uneven.
fn step_ends(peers: &Peers, parties: &[Party], phase_ends: &[Vec<usize>]) -> Vec<Vec<usize>> {
    // For each phase: how many large segments, and how many of any size. Either is 0 where the parties differ.
    let counts = |(party, ends): (&Party, &Vec<usize>)| {
        Vec::from_iter(spans(ends).map(|span| [party.large_ends(span.clone()).count(), span.len()]))
    };
    let if_alike =
        place_by_place(|one: [usize; 2], other| [0, 1].map(|it| if one[it] == other[it] { one[it] } else { 0 }));
    let counts = peers.reduce(parties.par_iter().zip(phase_ends).map(counts).reduce(Vec::new, if_alike), if_alike);
    let of_party = |(party, ends): (&Party, &Vec<usize>)| {
        let mut steps = Vec::new();
        for (span, counts) in spans(ends).zip(&counts) {
            match (counts[0], counts[1]) {
                (large @ 1.., _) => steps.extend(party.large_ends(span.clone()).take(large - 1)),
                (_, 1..) => steps.extend(span.start + 1..span.end),
                _ => {}
            }
            steps.push(span.end);
        }
        steps
    };
    parties.par_iter().zip(phase_ends).map(of_party).collect()
}

/// In each step, gives each party that has any segments the mean work of those.
fn even_out(peers: &Peers, parties: &mut [Party], step_ends: &[Vec<usize>]) {
    let sum = |party: &Party, span: Range<usize>| party.work[span].iter().sum::<f64>();
    let sums = |(party, ends): (&Party, &Vec<usize>)| {
        Vec::from_iter(spans(ends).map(|span| (u32::from(!span.is_empty()), sum(party, span))))
    };
    let plus = place_by_place(|one: (u32, f64), other| (one.0 + other.0, one.1 + other.1));
    let totals = peers.reduce(parties.par_iter().zip(step_ends).map(sums).reduce(Vec::new, plus), plus);
    parties.par_iter_mut().zip(step_ends).for_each(|(party, ends)| {
        party.new_work.clone_from(&party.work);
        for (span, &(count, total)) in spans(ends).zip(&totals).filter(|it| !it.0.is_empty()) {
            match (sum(party, span.clone()), total / f64::from(count)) {
                (0.0, mean) => party.new_work[span.start] = mean,
                (own, mean) => party.new_work[span].iter_mut().for_each(|work| *work *= mean / own),
            }
        }
    });
}
