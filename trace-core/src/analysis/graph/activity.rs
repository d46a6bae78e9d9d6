//! The call path that one thread is on at each time, and whether it waits there.

use std::ops::Range;

use super::by_path::ByPath;
use super::{PathId, Paths};
use crate::model::{Time, TimeRange, partition_near};
use crate::platform::memory::Column;

/// Set in a step's path while the thread waits.
const WAITING: PathId = 1 << 31;

/// A thread that works on more paths than this gets an index for each. That doubles its memory, which few programs need.
const MOST_LISTED_PATHS: usize = 256;

/// Step `i` lasts from `starts[i]` to `starts[i + 1]`, and the last one for ever. None is without duration.
pub(crate) struct Activity {
    starts: Column<Time>,
    paths: Column<PathId>,
    /// The paths that the thread works on, once [`Self::index`] has run.
    worked: Vec<PathId>,
    /// The work on each of those before every `stride`th step.
    sums: Column<Time>,
    by_path: Option<Box<ByPath>>,
}

impl Default for Activity {
    fn default() -> Self {
        Self {
            starts: [0].into(),
            paths: [Paths::NOTHING].into(),
            worked: Vec::new(),
            sums: Column::default(),
            by_path: None,
        }
    }
}

impl Activity {
    /// Returns the step's place. `start` is not before the last step's.
    pub(super) fn push(&mut self, start: Time, path: PathId) -> usize {
        if self.starts.last() == Some(&start) {
            self.starts.pop();
            self.paths.pop();
        }
        self.starts.push(start);
        self.paths.push(path);
        self.paths.len() - 1
    }

    pub(super) fn paths_mut(&mut self) -> &mut [PathId] {
        &mut self.paths
    }

    /// The paths of the steps that start in `range`.
    pub(super) fn paths_starting_in(&mut self, range: TimeRange) -> &mut [PathId] {
        let [first, end] = [range.start, range.end].map(|time| self.starts.partition_point(|&start| start < time));
        &mut self.paths[first..end.max(first)]
    }

    /// Puts the thread on other paths during some ranges, which are in order and apart.
    pub(super) fn overlay(&mut self, ranges: impl ExactSizeIterator<Item = (TimeRange, PathId)>) {
        if ranges.len() == 0 {
            return;
        }
        let room = self.starts.len() + ranges.len() * 2;
        let (starts, paths) = (
            std::mem::replace(&mut self.starts, Column::with_capacity(room)),
            std::mem::replace(&mut self.paths, Column::with_capacity(room)),
        );
        let mut next = 0;
        for (range, path) in ranges.filter(|(range, _)| range.duration() > 0) {
            while next < starts.len() && starts[next] <= range.start {
                self.push(starts[next], paths[next]);
                next += 1;
            }
            self.push(range.start, path);
            next += starts[next..].iter().take_while(|&&start| start <= range.end).count();
            self.push(range.end, paths[next - 1]);
        }
        self.starts.extend(&starts[next..]);
        self.paths.extend(&paths[next..]);
    }

    pub(super) fn settle(&mut self) {
        self.starts.settle();
        self.paths.settle();
        self.sums.settle();
    }

    /// Marks the waits, which are in order and apart, and prepares [`Self::add_work`] for long ranges.
    pub fn mark_waits(&mut self, waits: impl ExactSizeIterator<Item = (TimeRange, PathId)>) {
        self.overlay(waits.map(|(range, path)| (range, path | WAITING)));
        self.index();
        self.settle();
    }

    /// So far apart that the sums take a sixth of the steps' memory at most.
    fn stride(&self) -> usize {
        (4 * self.worked.len()).max(32)
    }

    fn index(&mut self) {
        let mut places = rustc_hash::FxHashMap::default();
        for &path in self.paths.iter().filter(|&&path| is_work(path)) {
            places.entry(path).or_insert_with(|| {
                self.worked.push(path);
                self.worked.len() - 1
            });
        }
        if self.worked.len() > MOST_LISTED_PATHS {
            let steps = self.starts.array_windows().zip(self.paths.iter());
            self.by_path = Some(Box::new(ByPath::new(
                steps.map(|([start, end], &path)| (end - start, Some(path).filter(|&it| is_work(it)))),
            )));
        }
        let (stride, mut sums) = (self.stride(), vec![0; self.worked.len()]);
        for (step, times) in self.starts.windows(2).enumerate() {
            if step % stride == 0 {
                self.sums.extend(&sums);
            }
            if let Some(&place) = places.get(&self.paths[step]) {
                sums[place] += times[1] - times[0];
            }
        }
    }

    pub(super) fn weight(&self) -> usize {
        self.starts.weight()
            + self.paths.weight()
            + self.sums.weight()
            + self.by_path.as_ref().map_or(0, |it| it.weight())
    }

    fn step_at(&self, time: Time) -> usize {
        self.starts[1..].partition_point(|&start| start <= time)
    }

    pub fn path_at(&self, time: Time) -> PathId {
        self.paths[self.step_at(time)] & !WAITING
    }

    /// From the last entry or exit up to `time`, to the next.
    pub fn step_around(&self, time: Time) -> TimeRange {
        self.part(self.step_at(time), TimeRange::ALL).0
    }

    /// The parts of `range`, each with its path and whether the thread waits.
    pub fn steps(&self, range: TimeRange) -> impl Iterator<Item = (TimeRange, PathId, bool)> {
        let steps = (self.step_at(range.start)..self.paths.len()).map(move |step| self.part(step, range));
        steps.take_while(|(part, _)| part.duration() > 0).map(|(part, path)| (part, path & !WAITING, path >= WAITING))
    }

    fn part(&self, step: usize, range: TimeRange) -> (TimeRange, PathId) {
        let end = self.starts.get(step + 1).copied().unwrap_or(Time::MAX);
        (TimeRange::new(self.starts[step], end).intersect(range), self.paths[step])
    }

    /// Whether [`Self::add_work`] may visit very many paths in `range`.
    pub fn is_varied_in(&self, range: TimeRange) -> bool {
        self.by_path.is_some()
            && self.starts.get(self.step_at(range.start) + 32).is_some_and(|&start| start < range.end)
    }

    /// The work in `range` on a path, or on all. Only for a thread that [is varied](Self::is_varied_in).
    pub fn work_on(&self, path: Option<PathId>, range: TimeRange) -> Time {
        let before = |time: Time| {
            let step = self.step_at(time);
            let is_on_it = is_work(self.paths[step]) && path.is_none_or(|path| path == self.paths[step]);
            self.by_path.as_ref().map_or(0, |it| it.before(path, step))
                + if is_on_it { time - self.starts[step] } else { 0 }
        };
        before(range.end) - before(range.start)
    }

    /// Adds `sign` times the time on each path in `range`, but for waiting. It equals a sum over [`Self::steps`],
    /// at a cost that does not grow with the range.
    pub fn add_work(&self, range: TimeRange, sign: Time, tally: &mut Tally) {
        let mut hint = tally.hints[Tally::place_of(self)];
        let (first, stride) =
            (partition_near(&self.starts[1..], &mut hint, |&start| start <= range.start), self.stride());
        tally.hints[Tally::place_of(self)] = first;
        let mut add_steps = |steps: Range<usize>| {
            let parts = steps.map(|step| self.part(step, range)).take_while(|(part, _)| part.duration() > 0);
            parts.filter(|(_, path)| is_work(*path)).for_each(|(part, path)| tally.add(path, sign * part.duration()));
        };
        if self.sums.is_empty() || self.starts.get(first + 2 * stride + 1).is_none_or(|&start| start >= range.end) {
            return add_steps(first..self.paths.len());
        }
        let (from, to) = (
            first / stride + 1,
            (partition_near(&self.starts[1..], &mut hint, |&start| start <= range.end) - 1) / stride,
        );
        add_steps(first..from * stride);
        add_steps(to * stride..self.paths.len());
        let sums = |checkpoint: usize| &self.sums[checkpoint * self.worked.len()..];
        for ((&path, before), after) in self.worked.iter().zip(sums(from)).zip(sums(to)) {
            tally.add(path, sign * (after - before));
        }
    }
}

fn is_work(path: PathId) -> bool {
    path < WAITING && path != Paths::NOTHING
}

/// A time for each path, cheap to empty when few have one.
pub(crate) struct Tally {
    times: Vec<Time>,
    touched: Vec<PathId>,
    /// The step at which some threads were last looked at.
    hints: [usize; Self::HINTS],
}

impl Tally {
    const HINTS: usize = 251;

    fn place_of(activity: &Activity) -> usize {
        std::ptr::from_ref(activity).addr() % Self::HINTS
    }

    pub fn new(paths: &Paths) -> Self {
        Self { times: vec![0; paths.len()], touched: Vec::new(), hints: [0; _] }
    }

    #[inline]
    pub fn add(&mut self, path: PathId, time: Time) {
        if self.times[path as usize] == 0 {
            self.touched.push(path);
        }
        self.times[path as usize] += time;
    }

    /// Visits the paths whose time is above 0, and empties the tally.
    pub fn drain(&mut self, mut visit: impl FnMut(PathId, Time)) {
        for path in self.touched.drain(..) {
            let time = std::mem::take(&mut self.times[path as usize]);
            if time > 0 {
                visit(path, time);
            }
        }
    }
}

#[test]
fn work_from_the_sums_equals_a_scan() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut activity, mut tally) = (Activity::default(), Tally::new(&Paths::default()));
    (0..900).for_each(|step| _ = activity.push(step * 10 + random.i64(0..10), random.u32(0..3)));
    let waits: Vec<_> = (0..90).map(|it| (TimeRange::new(it * 100, it * 100 + random.i64(0..=100)), 2)).collect();
    activity.mark_waits(waits.iter().copied());
    let waited = activity.steps(TimeRange::new(0, 10_000)).filter(|step| step.2).map(|step| step.0.duration());
    assert_eq!(waited.sum::<Time>(), waits.iter().map(|wait| wait.0.duration()).sum::<Time>());
    for _ in 0..2_000 {
        let range = TimeRange::new(random.i64(0..9_500), random.i64(0..9_500));
        let (mut fast, mut slow) = ([0; 3], [0; 3]);
        activity.add_work(range, 1, &mut tally);
        tally.drain(|path, time| fast[path as usize] = time);
        let work = activity.steps(range).filter(|&(_, path, waits)| !waits && path != Paths::NOTHING);
        work.for_each(|(part, path, _)| slow[path as usize] += part.duration());
        assert_eq!(fast, slow, "{range:?}");
    }
}
