//! The masters' time outside regions, and their profile for it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::instance::Process;
use super::names::Names;
use super::{Serial, SerialPath, Stretch};
use crate::analysis::graph::{Frame, PathId, Paths, Region};
use crate::model::Code;
use crate::model::{Time, TimeRange};

/// Each comes with the names of all its callers, which a deep recursion makes long.
const MOST_PATHS: usize = 200;

/// Computation in no known function is named by the region that it leads up to, if it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Work {
    Path(PathId),
    Before(Code),
}

#[derive(Default, Serialize, Deserialize)]
pub struct SerialSums {
    pub total: Time,
    pub working: Time,
    longest: Stretch,
    /// Each one's time, and its longest stretch.
    profile: BTreeMap<Work, (Time, Stretch)>,
}

fn longer(one: Stretch, other: Stretch) -> Stretch {
    if other.range.duration() > one.range.duration() { other } else { one }
}

impl SerialSums {
    /// `regions` are all of the process's.
    pub fn add_process(&mut self, process: &Process, master: u32, regions: &[Region]) {
        let life = process.execution.threads[master].life;
        let starts = [life.start].into_iter().chain(regions.iter().map(|region| region.range.end));
        for (start, next) in starts.zip(regions.iter().map(Some).chain([None])) {
            let gap = TimeRange::new(start, next.map_or(life.end, |region| region.range.start));
            if gap.intersect(process.range).duration() > 0 {
                self.add_gap(process, master, gap, next);
            }
        }
    }

    fn add_gap(&mut self, process: &Process, master: u32, gap: TimeRange, next: Option<&Region>) {
        let (execution, part) = (process.execution, gap.intersect(process.range));
        let stretch = |range: TimeRange| Stretch { task: process.task, range };
        self.total += part.duration();
        self.longest = longer(self.longest, stretch(part));
        self.working += process.records.work(master, part).map(TimeRange::duration).sum::<Time>();
        let activity = &execution.threads[master].activity;
        let last_path = activity.path_at(gap.end - 1);
        let is_unnamed = matches!(execution.paths.frame(last_path), Frame::Unknown | Frame::Before(_));
        for (range, path, _) in activity.steps(part).filter(|step| step.1 != Paths::NOTHING) {
            let next = next.filter(|_| is_unnamed && path == last_path).map(|region| process.names.code_of(region));
            self.add_work(next.map_or(Work::Path(path), Work::Before), range.duration(), stretch(range));
        }
    }

    fn add_work(&mut self, work: Work, time: Time, longest: Stretch) {
        let sum = self.profile.entry(work).or_default();
        *sum = (sum.0 + time, longer(sum.1, longest));
    }

    pub fn add(&mut self, other: Self) {
        self.total += other.total;
        self.working += other.working;
        self.longest = longer(self.longest, other.longest);
        other.profile.into_iter().for_each(|(work, (time, longest))| self.add_work(work, time, longest));
    }

    pub fn finish(self, names: &Names) -> Serial {
        let Names { outline, paths, .. } = names;
        let describe = |(work, (time, longest)): (Work, (Time, Stretch))| {
            let (name, caller, is_mpi) = match work {
                Work::Before(code) => (format!("computation before {}", names.region(code)), None, false),
                Work::Path(it) => {
                    (paths.name(outline, it), paths.parent(it), matches!(paths.frame(it), Frame::Call(_)))
                }
            };
            let above = std::iter::successors(caller, |&path| paths.parent(path));
            let mut callers: Vec<String> = above.map(|path| paths.name(outline, path)).collect();
            callers.reverse();
            SerialPath { name, callers, is_mpi, total_ns: time as u64, longest }
        };
        let mut profile: Vec<_> = self.profile.into_iter().collect();
        profile.sort_by_key(|(_, (time, _))| std::cmp::Reverse(*time));
        Serial {
            working_ns: self.working as u64,
            longest: (self.total > 0).then_some(self.longest),
            paths: profile.into_iter().take(MOST_PATHS).map(describe).collect(),
        }
    }
}
