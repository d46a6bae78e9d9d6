//! OpenMP: serial time, potential gain and its split.

use std::fmt::Write;

use crate::common::{Folder, sample};
use fastrand::Rng;
use trace_core::Trace;
use trace_core::model::TimeRange;
use trace_core::query::{RegionCost, Regions, RegionsQuery};

const PCF: &str = "EVENT_TYPE\n0 60000018 Function\nVALUES\n1 f._omp_fn.0\n2 f._omp_fn.1\n3 g._omp_fn.0\n\n\
    EVENT_TYPE\n0 60000118 Line\nVALUES\n1 a.c:10\n2 a.c:20\n3 a.c:30\n\n\
    EVENT_TYPE\n0 93000000 schedule\nVALUES\n1 guided\n";

/// Writes the trace of one team, and keeps count of the thread time that it plants.
#[derive(Default)]
struct Team {
    now: Vec<i64>,
    records: String,
    lock_free: i64,
    at_barriers: i64,
    at_locks: i64,
    in_runtime: i64,
}

impl Team {
    fn new(threads: usize) -> Self {
        Self { now: vec![0; threads], ..Self::default() }
    }

    fn event(&mut self, thread: usize, pairs: &str) -> &mut Self {
        writeln!(self.records, "2:0:1:1:{}:{}:{pairs}", thread + 1, self.now[thread]).unwrap();
        self
    }

    fn stay(&mut self, thread: usize, state: u32, time: i64) -> &mut Self {
        let start = self.now[thread];
        self.now[thread] += time;
        writeln!(self.records, "1:0:1:1:{}:{start}:{}:{state}", thread + 1, start + time).unwrap();
        self
    }

    fn work(&mut self, thread: usize, time: i64) -> &mut Self {
        self.stay(thread, 1, time)
    }

    fn fetch(&mut self, thread: usize, time: i64) -> &mut Self {
        self.in_runtime += time;
        self.event(thread, "60000011:1").stay(thread, 7, time).event(thread, "60000011:0")
    }

    fn critical(&mut self, thread: usize, time: i64) -> &mut Self {
        let wait = (self.lock_free - self.now[thread]).max(0);
        self.at_locks += wait;
        self.event(thread, "60000006:3").stay(thread, 5, wait).event(thread, "60000006:6:60000032:255");
        self.work(thread, time).event(thread, "60000006:5").event(thread, "60000006:0");
        self.lock_free = self.now[thread];
        self
    }

    /// Each thread leaves `latency` after the last has come.
    fn meet(&mut self, [enter, leave]: [&str; 2], state: u32, latency: i64) -> &mut Self {
        let last = *self.now.iter().max().unwrap();
        for thread in 0..self.now.len() {
            let wait = last - self.now[thread];
            (self.at_barriers, self.in_runtime) = (self.at_barriers + wait, self.in_runtime + latency);
            self.event(thread, enter).stay(thread, state, wait + latency).event(thread, leave);
        }
        self
    }

    fn barrier(&mut self, latency: i64) -> &mut Self {
        self.meet(["60000005:1", "60000005:0"], 5, latency)
    }

    fn fork(&mut self, function: u32) -> &mut Self {
        self.now = vec![self.now[0]; self.now.len()];
        self.event(0, "60000001:3");
        (0..self.now.len()).for_each(|it| _ = self.event(it, &format!("60000018:{function}:60000118:{function}")));
        self
    }

    fn join(&mut self, latency: i64) -> &mut Self {
        self.meet(["60000018:0", "1:0"], 7, latency).event(0, "60000001:0")
    }

    fn open(&self) -> Trace {
        let header = format!("#Paraver (01/01/2026 at 00:00):{}_ns:0:1:1({}:0),0\n", self.now[0], self.now.len());
        Folder::with(&[("t.prv", (header + &self.records).as_bytes()), ("t.pcf", PCF.as_bytes())]).open("t.prv")
    }
}

fn whole(trace: &Trace) -> Regions {
    trace.ask(RegionsQuery(TimeRange::ALL)).unwrap()
}

fn split(it: &RegionCost) -> [u64; 5] {
    [it.imbalance_ns, it.lock_imbalance_ns, it.lock_ns, it.overhead_ns, it.other_ns]
}

/// The case that `docs/openmp.md` works through.
#[test]
fn the_worked_case_comes_out_as_by_hand() {
    let mut team = Team::new(2);
    team.work(0, 100).fork(3).event(0, "93000000:1").work(0, 20).work(1, 50).fetch(1, 10).barrier(0);
    team.critical(0, 40).critical(1, 40).join(0).work(0, 10);
    let all = whole(&team.open());
    assert_eq!((all.serial_ns, all.parallel_ns, &all.concurrency_ns[..]), (110, 140, &[10, 220, 20][..]));
    assert_eq!(all.serial.longest.unwrap().range, TimeRange::new(0, 100));
    assert_eq!((all.serial.paths[0].name.as_str(), all.serial.paths[0].total_ns), ("computation before g", 100));
    let [region] = &all.regions[..] else { panic!("{all:?}") };
    assert_eq!((region.name.as_str(), region.source.as_deref(), region.potential_gain_ns), ("g", Some("a.c:30"), 65));
    assert_eq!(region.loops.iter().map(split).collect::<Vec<_>>(), [[20, 0, 0, 5, 0], [20, 20, 20, 0, 0]]);
    assert_eq!((region.due_to_locks_ns(), region.due_to_imbalance_ns()), (40, 20));
    assert_eq!((region.locks[0].name.as_str(), region.locks[0].lock_ns), ("lock 0xff", 20));
    assert_eq!((region.loops[0].chunks, region.loops[0].schedule.as_deref()), (1, Some("guided")));
    assert_eq!(region.loops[1].worst.range, TimeRange::new(160, 240));
}

#[test]
fn a_line_is_added_only_to_tell_two_regions_apart_whatever_the_range() {
    let mut team = Team::new(2);
    (1..=3).for_each(|function| _ = team.fork(function).work(0, 100 / i64::from(function)).join(0));
    let trace = team.open();
    let names =
        |range| trace.ask(RegionsQuery(range)).unwrap().regions.into_iter().map(|it| it.name).collect::<Vec<_>>();
    assert_eq!(names(TimeRange::ALL), ["f at a.c:10", "f at a.c:20", "g"]);
    assert_eq!(names(TimeRange::new(0, 50)), ["f at a.c:10"]);
}

#[test]
fn a_task_in_a_barrier_is_work_that_the_others_wait_for_and_io_is_neither() {
    let mut team = Team::new(2);
    team.fork(1).stay(0, 12, 10).work(1, 10).event(0, "60000005:1").event(1, "60000005:1");
    team.work(0, 40).stay(1, 5, 40).event(0, "60000005:0").event(1, "60000005:0").join(0);
    assert_eq!(split(&whole(&team.open()).regions[0]), [20, 0, 0, 0, 5]);
}

#[test]
fn the_barriers_of_a_nested_region_make_no_loops() {
    let mut team = Team::new(2);
    team.fork(1).event(0, "60000001:3").work(0, 10).event(0, "60000005:1").stay(0, 5, 2).event(0, "60000005:0");
    team.event(0, "60000001:0").work(0, 10).work(1, 30).join(0);
    let all = whole(&team.open());
    assert_eq!((all.regions.len(), all.regions[0].instances, all.regions[0].loops.len()), (1, 1, 1));
}

#[test]
fn in_random_runs_the_split_is_what_was_planted_and_two_ranges_add_up() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let threads = random.usize(1..5);
        // Every team's size divides the times, so nothing is rounded.
        let (mut team, mut serial, mut times) = (Team::new(threads), 0, random.fork());
        let mut time = || 12 * times.i64(1..20);
        for _ in 0..random.usize(1..6) {
            let before = time();
            serial += before;
            team.work(0, before).fork(random.u32(1..4));
            for _ in 0..random.usize(1..25) {
                let thread = random.usize(..threads);
                match random.u8(..8) {
                    0 => team.barrier(time()),
                    1 | 2 => team.fetch(thread, time()),
                    3 | 4 => team.critical(thread, time()),
                    _ => team.work(thread, time()),
                };
            }
            team.join(time());
        }
        let trace = team.open();
        let totals = |range: TimeRange| {
            let all = trace.ask(RegionsQuery(range)).unwrap();
            assert_eq!(all.concurrency_ns.iter().sum::<u64>(), all.serial_ns + all.parallel_ns, "{seed}");
            for it in all.regions.iter().flat_map(|region| region.loops.iter().chain([region])) {
                let worked: u64 = it.concurrency_ns.iter().zip(0..).map(|(ns, count)| ns * count).sum();
                assert_eq!(it.potential_gain_ns, it.elapsed_ns - worked / threads as u64, "{seed}");
                assert!(it.lock_imbalance_ns <= it.imbalance_ns, "{seed}");
            }
            let sum = |part: fn(&RegionCost) -> u64| all.regions.iter().map(part).sum::<u64>() as i64 * threads as i64;
            [all.serial_ns as i64, sum(|it| it.imbalance_ns), sum(|it| it.lock_ns), sum(|it| it.overhead_ns)]
        };
        let planted = [serial, team.at_barriers, team.at_locks, team.in_runtime];
        assert_eq!(totals(TimeRange::ALL), planted, "{seed}");
        let cut = 12 * random.i64(0..team.now[0] / 12);
        let [before, after] = [TimeRange::new(0, cut), TimeRange::new(cut, team.now[0])].map(totals);
        assert_eq!(std::array::from_fn(|part| before[part] + after[part]), planted, "{seed}");
    }
}

#[test]
fn the_contended_region_leads_on_all_ranks_and_its_barrier_waiting_is_the_locks() {
    for (name, processes) in [("regions", 1), ("hybrid", 3)] {
        let all = whole(&sample(name));
        let found: Vec<_> = all.regions.iter().map(|it| (it.name.as_str(), it.processes, it.instances)).collect();
        assert_eq!(found, ["contended", "imbalanced", "balanced"].map(|it| (it, processes, 5 * u64::from(processes))));
        let contended = &all.regions[0];
        assert_eq!(contended.locks[0].name, "unnamed critical section");
        assert!(contended.due_to_locks_ns() > contended.potential_gain_ns / 20 * 19);
        assert_eq!(all.regions[1].lock_imbalance_ns, 0);
    }
}

#[test]
fn of_three_loops_only_the_middle_one_stands_out_and_only_with_a_bad_schedule() {
    let losses = |name: &str| {
        let solve = whole(&sample(name)).regions.into_iter().find(|it| it.name == "solve").unwrap();
        let large = |it: &RegionCost| [it.imbalance_ns, it.overhead_ns].map(|ns| ns > it.elapsed_ns / 10);
        (solve.loops.iter().map(large).collect::<Vec<_>>(), solve.loops[1].chunks)
    };
    let none = [false; 2];
    assert_eq!(losses("loops_static"), (vec![none, [true, false], none], 5 * 2));
    assert_eq!(losses("loops_dynamic_1"), (vec![none, [false, true], none], 5 * 6_000));
    assert_eq!(losses("loops_dynamic_100"), (vec![none; 3], 5 * 60));
}

#[test]
fn a_trace_without_openmp_has_nothing() {
    assert_eq!(whole(&sample("waits")), Regions::default());
}
