//! Where a wait's cause worked longer than the thread that waits, for one wait and summed over many.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Analysed, Wait};
use crate::analysis::graph::{Execution, PathId, Paths, Tally};
use crate::model::{Time, TimeRange};

/// Visits each path on which the wait's cause worked longer than `thread`, with how much.
pub fn delays(analysed: &Analysed, thread: u32, wait: &Wait, tally: &mut Tally, mut visit: impl FnMut(PathId, Time)) {
    if wait.cause.is_none_or(|cause| analysed.threads.holds(cause)) {
        return near_delays(&analysed.execution, thread, wait, tally, visit);
    }
    let far = &analysed.threads[thread].far_delays;
    let own = far[far.partition_point(|it| it.0 < wait.range.start)..].iter();
    own.take_while(|it| it.0 == wait.range.start).for_each(|&(_, path, time)| visit(path, time));
}

/// For a cause on this process.
fn near_delays(execution: &Execution, thread: u32, wait: &Wait, tally: &mut Tally, visit: impl FnMut(PathId, Time)) {
    let Some(cause) = wait.cause else { return };
    execution.threads[cause].activity.add_work(wait.interval, 1, tally);
    execution.threads[thread].activity.add_work(before(wait), -1, tally);
    tally.drain(visit);
}

/// The part of the interval in which the thread that waits does not yet.
pub fn before(wait: &Wait) -> TimeRange {
    TimeRange::new(wait.interval.start, wait.range.start)
}

/// Like [`near_delays`], at a cost that follows the thread with fewer paths. If it returns true, all of the cause's work in
/// the interval counts, and the times that were visited are negative and come off that.
fn delays_in_short(
    execution: &Execution,
    thread: u32,
    wait: &Wait,
    tally: &mut Tally,
    mut visit: impl FnMut(PathId, Time),
) -> bool {
    let Some(cause) = wait.cause else { return false };
    let [theirs, own] = [cause, thread].map(|it| &execution.threads[it].activity);
    let are_varied = (theirs.is_varied_in(wait.interval), own.is_varied_in(before(wait)));
    match are_varied {
        (true, false) => {
            own.add_work(before(wait), 1, tally);
            tally.drain(|path, time| visit(path, -time.min(theirs.work_on(Some(path), wait.interval))));
        }
        (false, true) => {
            theirs.add_work(wait.interval, 1, tally);
            tally.drain(|path, time| {
                Some(time - own.work_on(Some(path), before(wait)))
                    .filter(|&it| it > 0)
                    .into_iter()
                    .for_each(|it| visit(path, it))
            });
        }
        _ => near_delays(execution, thread, wait, tally, visit),
    }
    are_varied == (true, false)
}

/// For a cause on this process: the sum of the [`delays`], and the part of it that is in flushes.
pub fn whole_delay(execution: &Execution, thread: u32, wait: &Wait, tally: &mut Tally) -> [Time; 2] {
    let mut sums = [0; 2];
    let add = |path, time| sums = [sums[0] + time, sums[1] + if path == Paths::FLUSH { time } else { 0 }];
    match wait.cause.filter(|_| delays_in_short(execution, thread, wait, tally, add)) {
        Some(cause) => {
            let work = |path| execution.threads[cause].activity.work_on(path, wait.interval);
            [sums[0] + work(None), sums[1] + work(Some(Paths::FLUSH))]
        }
        None => sums,
    }
}

/// Visits the [`delays`] of many waits, each times its rate. The amounts that it visits for a key, a cause and a path add
/// up to that, though some are negative.
pub(crate) struct Charges<'a, K> {
    analysed: &'a Analysed,
    pub tally: Tally,
    /// For each key and cause.
    rates: FxHashMap<(K, u32), Vec<RateChange>>,
}

/// When the rate changes at which all of a cause's work is charged, by how much, and how many waits begin to charge it.
type RateChange = (Time, f64, i32);

impl<'a, K: Copy + Eq + Hash> Charges<'a, K> {
    pub fn new(analysed: &'a Analysed) -> Self {
        Self { analysed, tally: Tally::new(&analysed.execution.paths), rates: FxHashMap::default() }
    }

    /// Returns whether a part is left for [`Self::finish`].
    pub fn add(&mut self, key: K, thread: u32, wait: &Wait, rate: f64, mut visit: impl FnMut(PathId, f64)) -> bool {
        let visit = |path, time: Time| visit(path, rate * time as f64);
        if wait.cause.is_some_and(|cause| !self.analysed.threads.holds(cause)) {
            delays(self.analysed, thread, wait, &mut self.tally, visit);
            return false;
        }
        let is_left = delays_in_short(&self.analysed.execution, thread, wait, &mut self.tally, visit);
        if let Some(cause) = wait.cause.filter(|_| is_left) {
            self.rates
                .entry((key, cause))
                .or_default()
                .extend([(wait.interval.start, rate, 1), (wait.interval.end, -rate, -1)]);
        }
        is_left
    }

    pub fn finish(self, mut visit: impl FnMut(K, u32, PathId, f64)) {
        for ((key, cause), mut changes) in self.rates {
            changes.sort_unstable_by_key(|change| change.0);
            let (mut rate, mut waits) = (0.0, 0);
            for [(start, change, more), (end, ..)] in changes.array_windows().copied() {
                waits += more;
                rate = if waits == 0 { 0.0 } else { rate + change };
                let steps = self.analysed.execution.threads[cause].activity.steps(TimeRange::new(start, end));
                let work = steps
                    .take_while(|_| waits != 0)
                    .filter(|&(_, path, is_waiting)| !is_waiting && path != Paths::NOTHING);
                work.for_each(|(part, path, _)| visit(key, cause, path, rate * part.duration() as f64));
            }
        }
    }
}

#[test]
fn charges_in_bulk_equal_the_delays_of_each_wait() {
    use std::fmt::Write;
    // Rank 0 runs many functions, and the others few. Each comes last to some barriers.
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = "#Paraver (1):1_ns:0:1:3(1:1,1:1,1:1),1\nc:1:1:3:1:2:3\n".to_owned();
    for round in 0..12 {
        let (start, end) = (round * 100_000, round * 100_000 + 99_000);
        for task in 1..=3 {
            let (calls, functions) = if task == 1 { (300, 900) } else { (3, 4) };
            let length = random.i64(30_000..90_000) / calls;
            for time in (0..calls).map(|call| start + call * length) {
                writeln!(text, "2:0:1:{task}:1:{time}:60000019:{}", random.u32(1..functions)).unwrap();
                writeln!(text, "2:0:1:{task}:1:{}:60000019:0", time + length).unwrap();
            }
            writeln!(text, "2:0:1:{task}:1:{}:50000002:8:50100004:1", start + calls * length).unwrap();
            writeln!(text, "2:0:1:{task}:1:{end}:50000002:0").unwrap();
        }
    }
    let analysis = Analysed::run(&crate::testing::store_of(&text, 1 << 20), &Default::default()).unwrap();
    let (execution, mut left) = (&analysis.execution, 0);
    let (mut charges, mut differences) = (Charges::new(&analysis), FxHashMap::<(u32, PathId), f64>::default());
    for (wait, thread) in analysis.threads.iter().flat_map(|(it, own)| own.waits.iter().map(move |wait| (wait, it))) {
        let (cause, rate, mut whole) = (wait.cause.unwrap(), random.f64(), 0);
        delays(&analysis, thread, wait, &mut charges.tally, |path, time| {
            *differences.entry((cause, path)).or_default() -= rate * time as f64;
            whole += time;
        });
        assert_eq!(whole_delay(execution, thread, wait, &mut charges.tally), [whole, 0]);
        left += u32::from(
            charges.add((), thread, wait, rate, |path, it| *differences.entry((cause, path)).or_default() += it),
        );
    }
    charges.finish(|(), cause, path, amount| *differences.entry((cause, path)).or_default() += amount);
    assert!(left > 2 && differences.values().all(|it| it.abs() < 1e-6), "{left} in bulk: {differences:?}");
}
