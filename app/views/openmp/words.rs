//! The OpenMP analysis in words, for the view and the command alike.

use trace_core::model::{Level, Outline, TimeRange, units};
use trace_core::query::{RegionCost, Regions, Rgb, SerialPath, Stretch};

use crate::drawing::palette;
use crate::drawing::rows::rank_filter;
use crate::workspace::Place;

/// A region that could lose less than this share of its time is not blamed on anything.
const NOTABLE_SHARE: f64 = 0.1;

pub const SERIAL: &str = "The time outside parallel regions, in which only the master thread runs";
pub const PARALLEL: &str = "The time inside parallel regions, from the start of each team to its end";
pub const GAIN: &str = "Potential gain: how much shorter it would be if all its threads worked all the time";

/// A part of the potential gain.
pub struct Cause {
    pub name: &'static str,
    pub about: &'static str,
    /// The timelines' name for the same thing, whose colour it has.
    coloured_as: &'static str,
    pub time: fn(&RegionCost) -> u64,
}

const LOCKS: &str = "Lock contention";

pub const CAUSES: [Cause; 4] = [
    Cause {
        name: "Imbalance",
        about: "Threads wait at a barrier for one that has more work. Try a dynamic schedule",
        coloured_as: "OpenMP barrier",
        time: RegionCost::due_to_imbalance_ns,
    },
    Cause {
        name: LOCKS,
        about: "Threads queue for a lock, and those that got it first then wait for the rest at the barrier. \
                Try a reduction, or hold the lock for less time",
        coloured_as: "OpenMP lock",
        time: RegionCost::due_to_locks_ns,
    },
    Cause {
        name: "Scheduling overhead",
        about: "The OpenMP runtime starts and stops threads and hands out work. Try larger chunks, or fewer regions",
        coloured_as: "Wait at N × N",
        time: |it| it.overhead_ns,
    },
    Cause {
        name: "Other",
        about: "Threads are in MPI calls or I/O, or wait for tasks",
        coloured_as: "Others",
        time: |it| it.other_ns,
    },
];

impl Cause {
    pub fn colour(&self) -> Rgb {
        palette::of_name(self.coloured_as)
    }
}

pub fn time(ns: u64) -> String {
    units::duration(ns as f64)
}

pub fn why_empty(all: &Regions) -> Option<&'static str> {
    match (all.processes, all.serial_ns + all.parallel_ns) {
        (0, _) => Some("The trace has no OpenMP regions."),
        (_, 0) => Some("No process that uses OpenMP runs in this range."),
        _ => None,
    }
}

pub fn summed_over(all: &Regions) -> String {
    let threads = units::counted(all.threads.into(), "thread");
    match all.processes {
        1 => format!("Up to {threads}"),
        count => format!("Sum over {} of up to {threads}", units::counted(count.into(), "process")),
    }
}

pub fn chunks(cost: &RegionCost) -> String {
    if cost.chunks == 0 { String::new() } else { units::count(cost.chunks) }
}

pub fn loop_name(cost: &RegionCost) -> String {
    let source = cost.source.as_ref().map(|source| format!(" at {source}")).unwrap_or_default();
    let schedule = cost.schedule.as_ref().map(|schedule| format!(", {schedule}")).unwrap_or_default();
    format!("{}{source}{schedule}", cost.name)
}

pub fn path_name(path: &SerialPath) -> String {
    path.callers.last().map_or_else(|| path.name.clone(), |caller| format!("{} in {caller}", path.name))
}

/// The largest part of a gain that is worth having.
pub fn main_cause(cost: &RegionCost) -> Option<String> {
    let is_notable = cost.potential_gain_ns as f64 > NOTABLE_SHARE * cost.elapsed_ns as f64;
    let cause = CAUSES.iter().max_by_key(|cause| (cause.time)(cost)).filter(|_| is_notable)?;
    let lock = cost.locks.first().filter(|_| cause.name == LOCKS);
    Some(lock.map_or(cause.name.to_owned(), |lock| format!("Lock: {}", lock.name)))
}

/// Everything about a region or a loop, a line each.
pub fn details(cost: &RegionCost) -> String {
    let mut lines: Vec<String> = cost.source.iter().cloned().collect();
    lines.push(format!(
        "{} on {}, with up to {}",
        units::counted(cost.instances, "instance"),
        units::counted(cost.processes.into(), "process"),
        units::counted(cost.threads.into(), "thread")
    ));
    lines.push(format!("{} of its {} could be gained:", time(cost.potential_gain_ns), time(cost.elapsed_ns)));
    for cause in CAUSES.iter().filter(|cause| (cause.time)(cost) > 0) {
        lines.push(format!("  {}: {}", cause.name, time((cause.time)(cost))));
        if cause.name == LOCKS {
            lines.extend(cost.locks.iter().map(|lock| {
                format!(
                    "    {} at {}, taken {}",
                    time(lock.lock_ns),
                    lock.name,
                    units::counted(lock.acquisitions, "time")
                )
            }));
            lines.push(format!("    {} at barriers, behind threads that a lock held up", time(cost.lock_imbalance_ns)));
        }
    }
    lines.join("\n")
}

/// The stretch with a little on each side, on the timeline of its process.
pub fn place(outline: &Outline, stretch: Stretch) -> Place {
    let (hierarchy, margin) = (&outline.hierarchy, stretch.range.duration() / 20);
    let ranks = || rank_filter(outline, hierarchy.children(Level::Task, stretch.task));
    Place {
        range: Some(
            TimeRange::new(stretch.range.start - margin, stretch.range.end + margin).intersect(outline.range()),
        ),
        ranks: (hierarchy.rows(Level::Task) > 1).then(ranks),
        views: vec!["states"],
        ..Place::default()
    }
}
