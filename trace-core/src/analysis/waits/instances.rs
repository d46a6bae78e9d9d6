//! Single waits, each with its cause.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Analysis, Metric, Wait, charges};
use crate::Result;
use crate::analysis::graph::{PathId, Paths, Tally};
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Level, Outline, Pattern, Time, TimeRange};

const MOST_DELAYS: usize = 3;
const LONGEST_CHAIN: usize = 1_000;

/// Asks for the waits that add the most to a metric in a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorstWaitsQuery {
    pub metric: Metric,
    pub range: TimeRange,
    /// Only waits on this call path or beneath it; for a cost, only those that it causes.
    pub path: Option<u32>,
    /// The same, for the call paths that end in functions of these names.
    pub functions: Vec<String>,
    /// Only waits of these runs of threads; for a cost, only those that they cause.
    pub threads: Option<Vec<Range<u32>>>,
    pub most: usize,
}

impl Answerable for WorstWaitsQuery {
    type Answer = Vec<WaitInstance>;
    const COST: Cost = Cost::Analysis;

    fn is_kept(&self, whole: TimeRange) -> bool {
        *self == Self::new(self.metric, whole, self.most)
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(worst_waits(&cx.store.outline, &cx.waits()?, self))
    }
}

impl WorstWaitsQuery {
    pub fn new(metric: Metric, range: TimeRange, most: usize) -> Self {
        Self { metric, range, path: None, functions: Vec::new(), threads: None, most }
    }
}

/// Asks for the wait that a thread is in at a time, or has in the call that it is in then. Then for the wait that caused that, and so on. The last is
/// caused by work. There are at most 1,000, and none if the thread does not wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChainQuery {
    pub thread: u32,
    pub time: Time,
}

impl Answerable for ChainQuery {
    type Answer = Vec<WaitInstance>;
    const COST: Cost = Cost::Analysis;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        Ok(chain(&cx.store.outline, &cx.waits()?, self))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitInstance {
    pub pattern: Pattern,
    pub thread: u32,
    pub range: TimeRange,
    /// The MPI call or the function that it waits in, with the line if that is known.
    pub place: String,
    /// The part that a trace flush caused.
    pub measurement_ns: u64,
    /// Whether the cause follows from the order and the times of the calls, where the trace names none.
    pub is_inferred: bool,
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub thread: u32,
    /// From when the two threads were last level until this one came.
    pub interval: TimeRange,
    /// Where it worked longer than the thread that waits: the largest three.
    pub delays: Vec<Delay>,
    /// How much longer it worked in all, at least 0.
    pub longer_ns: u64,
    /// How long it waited itself in the interval.
    pub waited_ns: u64,
    /// Its longest wait there, if its waiting outweighs its work.
    pub through: Option<TimeRange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delay {
    pub name: String,
    pub longer_ns: u64,
    /// Whether this is the tracer's flush, and not the program.
    pub is_measurement: bool,
    /// The longest stretch of it in the interval.
    pub longest: TimeRange,
}

fn largest_delays(
    outline: &Outline,
    analysis: &Analysis,
    thread: u32,
    interval: TimeRange,
    mut all: Vec<(Reverse<Time>, PathId)>,
) -> Vec<Delay> {
    let delay = |&(Reverse(time), path): &(Reverse<Time>, PathId)| {
        let steps = analysis.execution.threads[thread].activity.steps(interval);
        let parts = steps.filter(|&(_, own, waits)| own == path && !waits).map(|(part, ..)| part);
        Delay {
            name: analysis.execution.paths.name(outline, path),
            longer_ns: time as u64,
            is_measurement: path == Paths::FLUSH,
            longest: parts.max_by_key(|part| part.duration()).unwrap_or(interval),
        }
    };
    all.sort_unstable();
    all.iter().take(MOST_DELAYS).map(delay).collect()
}

/// What a thread that waits tells the process of its cause.
#[derive(Serialize, Deserialize)]
struct Complaint {
    cause: u32,
    interval: TimeRange,
    delays: Vec<(Reverse<Time>, PathId)>,
    /// Their sum.
    delay: f32,
    own_work: Time,
}

/// A thread's work in a range, on all paths.
fn work(analysis: &Analysis, thread: u32, range: TimeRange, tally: &mut Tally) -> Time {
    let mut sum = 0;
    analysis.execution.threads[thread].activity.add_work(range, 1, tally);
    tally.drain(|_, time| sum += time);
    sum
}

/// The wait that each of some threads is in at a time, if it is in any, on all processes.
fn describe(outline: &Outline, analysis: &Analysis, moments: &[(u32, Time)]) -> Vec<WaitInstance> {
    let (peers, paths) = (&analysis.peers, &analysis.execution.paths);
    let wait_at = |(place, &(thread, time)): (usize, &(u32, Time))| {
        Some((
            place,
            thread,
            analysis.threads.get(thread)?.within(TimeRange::new(time, time.saturating_add(1))).first()?,
        ))
    };
    let (own, mut tally) = (Vec::from_iter(moments.iter().enumerate().filter_map(wait_at)), Tally::new(paths));
    let complaint = |&(_, thread, wait): &(usize, u32, &Wait)| {
        let (cause, mut delays) = (wait.cause?, Vec::new());
        charges::delays(analysis, thread, wait, &mut tally, |path, time| delays.push((Reverse(time), path)));
        let own_work = work(analysis, thread, charges::before(wait), &mut tally);
        Some((peers.owner(cause), Complaint { cause, interval: wait.interval, delays, delay: wait.delay, own_work }))
    };
    let answer = |tally: &mut Tally, Complaint { cause, interval, delays, delay, own_work }| {
        let theirs = &analysis.threads[cause];
        let waits = theirs.waits[theirs.places_in(interval, &mut 0)].iter().map(|wait| wait.range);
        let waited: Time = waits.clone().map(TimeRange::duration).sum();
        Cause {
            thread: cause,
            interval,
            delays: largest_delays(outline, analysis, cause, interval, delays),
            longer_ns: (work(analysis, cause, interval, tally) - own_work).max(0) as u64,
            waited_ns: waited as u64,
            through: waits.max_by_key(|range| range.duration()).filter(|_| waited as f32 > delay),
        }
    };
    let mut causes = peers.ask_with(own.iter().filter_map(complaint), || Tally::new(paths), answer).into_iter();
    let instance = |&(place, thread, wait): &(usize, u32, &Wait)| {
        let instance = WaitInstance {
            pattern: wait.pattern,
            thread,
            range: wait.range,
            place: paths.name(outline, wait.path),
            measurement_ns: (f64::from(wait.from_flushes) * wait.range.duration() as f64).round() as u64,
            is_inferred: wait.is_inferred,
            cause: wait.cause.and_then(|_| causes.next()),
        };
        (place, instance)
    };
    let mut all = peers.gather(own.iter().map(instance).collect());
    all.sort_by_key(|it| it.0);
    all.into_iter().map(|it| it.1).collect()
}

fn worst_waits(outline: &Outline, analysis: &Analysis, query: &WorstWaitsQuery) -> Vec<WaitInstance> {
    let (execution, metric, range) = (&analysis.execution, query.metric, query.range);
    let ends_so = |path: u32| {
        let ancestry = execution.paths.ancestry(path);
        ancestry.zip(query.functions.iter().rev()).all(|(path, name)| execution.paths.name(outline, path) == *name)
    };
    let is_chosen = execution.paths.beneath(|path| query.path.is_none_or(|chosen| chosen == path) && ends_so(path));
    let is_wanted =
        |thread: u32| query.threads.as_ref().is_none_or(|runs| runs.iter().any(|run| run.contains(&thread)));
    let weight = |thread: u32, wait: &Wait, tally: &mut Tally| {
        if !metric.is_cost() {
            let is_here = is_wanted(thread) && is_chosen[wait.path as usize];
            return if is_here { metric.share_of(wait) * wait.time_in(range) } else { 0.0 };
        }
        let mut delay = if wait.cause.is_some_and(is_wanted) { f64::from(wait.delay) } else { 0.0 };
        if delay > 0.0 && (query.path.is_some() || !query.functions.is_empty()) {
            delay = 0.0;
            let add = |path: u32, time: Time| delay += if is_chosen[path as usize] { time as f64 } else { 0.0 };
            charges::delays(analysis, thread, wait, tally, add);
        }
        delay * metric.cost_rate(wait, range)
    };
    // The least of the worst is on top.
    type Worst = BinaryHeap<(Reverse<u64>, Time, u32)>;
    let keep = |worst: &mut Worst, entry| {
        if worst.len() < query.most || worst.peek().is_some_and(|least| entry < *least) {
            worst.push(entry);
            (worst.len() > query.most).then(|| worst.pop());
        }
    };
    let search = |(mut worst, mut tally): (Worst, Tally), thread: u32| {
        for wait in analysis.threads[thread].within(range) {
            let weight = weight(thread, wait, &mut tally).round() as u64;
            (weight > 0).then(|| keep(&mut worst, (Reverse(weight), wait.range.start, thread)));
        }
        (worst, tally)
    };
    let threads = analysis.threads.rows().into_par_iter();
    let parts: Vec<(Worst, Tally)> = threads.fold(|| (Worst::new(), Tally::new(&execution.paths)), search).collect();
    let join = |mut worst: Worst, more: Worst| {
        more.into_iter().for_each(|entry| keep(&mut worst, entry));
        worst
    };
    let worst = analysis.peers.reduce(parts.into_iter().map(|part| part.0).fold(Worst::new(), join), join);
    describe(outline, analysis, &Vec::from_iter(worst.into_sorted_vec().into_iter().map(|(_, time, it)| (it, time))))
}

fn chain(outline: &Outline, analysis: &Analysis, query: &ChainQuery) -> Vec<WaitInstance> {
    let link = |thread, time| describe(outline, analysis, &[(thread, time)]).pop();
    let in_call = || {
        let own = analysis.execution.threads.get(query.thread)?;
        let op = own.ops.get(own.place_at(query.time)).filter(|op| op.enter <= query.time)?;
        let waits = analysis.threads[query.thread].within(op.range()).iter();
        waits.map(|wait| wait.range).max_by_key(|range| range.duration())
    };
    let in_call = || analysis.peers.from(analysis.peers.owner(query.thread), in_call);
    let first = link(query.thread, query.time).or_else(|| link(query.thread, in_call()?.start));
    // The latest wait for another process, which the waits that follow within that process must account for.
    let (mut chain, mut across): (Vec<WaitInstance>, Option<usize>) = (Vec::new(), None);
    let (mut next, mut tally) = (first, Tally::new(&analysis.execution.paths));
    while let Some(mut wait) = next.take().filter(|_| chain.len() < LONGEST_CHAIN) {
        let process = |thread| outline.hierarchy.parent(Level::Thread, thread);
        match (&mut wait.cause, across) {
            (Some(cause), _) if process(cause.thread) != process(wait.thread) => across = Some(chain.len()),
            (Some(cause), Some(place)) if wait.pattern.is_hand_over() => {
                if let Some(compared) = compare_with_peer(outline, analysis, &chain[place], cause, &mut tally) {
                    *cause = compared;
                }
            }
            _ => {}
        }
        next = wait.cause.as_ref().and_then(|cause| link(cause.thread, cause.through?.start));
        chain.push(wait);
    }
    chain
}

/// A stream waits for its host's or another stream's usual work on every rank, so that work is no cause. What the
/// same thread of the rank that `waited` did not do in that time is.
fn compare_with_peer(
    outline: &Outline,
    analysis: &Analysis,
    waited: &WaitInstance,
    cause: &Cause,
    tally: &mut Tally,
) -> Option<Cause> {
    let (hierarchy, threads, peers) = (&outline.hierarchy, &analysis.execution.threads, &analysis.peers);
    let [own, others] =
        [cause.thread, waited.thread].map(|it| hierarchy.children(Level::Task, hierarchy.parent(Level::Thread, it)));
    let kind = |thread: u32| (outline.track_kind(thread), outline.streams.get(&thread).map(|it| it.number));
    let nth = (own.start..cause.thread).filter(|&it| kind(it) == kind(cause.thread)).count();
    let peer = others.into_iter().filter(|&it| kind(it) == kind(cause.thread)).nth(nth)?;
    let interval = TimeRange::new(waited.cause.as_ref()?.interval.start.min(cause.interval.start), cause.interval.end);
    let usual_work = peers.from(peers.owner(peer), || {
        let mut work = Vec::new();
        threads[peer].activity.add_work(interval, 1, tally);
        tally.drain(|path, time| work.push((path, time)));
        work
    });
    peers.from(peers.owner(cause.thread), || {
        threads[cause.thread].activity.add_work(interval, 1, tally);
        usual_work.into_iter().for_each(|(path, time)| tally.add(path, -time));
        let mut delays = Vec::new();
        tally.drain(|path, time| delays.push((Reverse(time), path)));
        let longer: Time = delays.iter().map(|it| it.0.0).sum();
        let waits = analysis.threads[cause.thread].within(interval).iter().map(|wait| wait.range);
        let through =
            waits.clone().max_by_key(|range| range.duration()).filter(|_| 2 * longer < waited.range.duration());
        (through.is_some() || longer > 0).then(|| Cause {
            thread: cause.thread,
            interval,
            delays: largest_delays(outline, analysis, cause.thread, interval, delays),
            longer_ns: longer as u64,
            waited_ns: waits.map(|range| range.intersect(interval).duration() as u64).sum(),
            through,
        })
    })
}

/// The wait or completion of a pattern on some of this process's threads that lies nearest to `around`: its thread, its range, and
/// the gap between the two. Of several that touch `around`, it is the longest.
pub(crate) fn nearest_wait(
    analysis: &Analysis,
    pattern: Pattern,
    threads: Range<u32>,
    around: TimeRange,
) -> Option<(u32, TimeRange, Time)> {
    let of_thread = |thread: u32| {
        let found = &analysis.threads[thread];
        let waits = found.waits.iter().filter(move |wait| wait.is_of(pattern)).map(|wait| wait.range);
        let completions = found.completions.iter().filter(move |it| it.pattern == pattern).map(|it| it.range);
        let gap = move |range: TimeRange| (around.start - range.end).max(range.start - around.end).max(0);
        waits.chain(completions).map(move |range| (thread, range, gap(range)))
    };
    threads.flat_map(of_thread).min_by_key(|&(_, range, gap)| (gap, Reverse(range.duration())))
}
