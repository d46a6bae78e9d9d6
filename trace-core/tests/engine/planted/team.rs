//! An OpenMP program of a few regions, with serial code between them and a critical section in each.

use fastrand::Rng;

use super::{Planted, Recorder};

const WORK: i64 = 1_000_000;

/// What a fork, a barrier or a join takes.
const RUNTIME: i64 = 500;

/// Without `is_planted`, it is the same program with its cause mended.
pub fn run(random: &mut Rng, is_planted: bool) -> (Recorder, Option<Planted>) {
    let (count, extra) = (random.usize(2..7), random.i64(WORK..3 * WORK));
    let cause = random.choice([Some("loop_imbalance"), Some("lock"), Some("serial_code"), None]).unwrap();
    let (culprit, mut run, mut acquisitions) = (random.usize(..count), Recorder::new(count, true), 0);
    let has = |problem: &str| cause == Some(problem) && is_planted;
    let shared = if cause.is_none() || is_planted {
        0
    } else if cause == Some("lock") {
        extra
    } else {
        extra / count as i64
    };
    for _ in 0..random.usize(2..6) {
        run.work(0, "setup", if has("serial_code") { extra } else { 1_000 });
        let start = run.now[0] + RUNTIME;
        run.event(0, "60000001:3").record(0, &format!("ThreadFork(OPENMP, {count})"));
        for thread in 0..count {
            run.until(thread, if thread == 0 { 7 } else { 0 }, start).event(thread, "60000018:1");
            run.record(thread, "ThreadTeamBegin(0)").record(thread, "Enter(f['parallel'])");
            let more = if has("loop_imbalance") && thread == culprit { extra } else { shared };
            run.work(thread, "solve", WORK + more + random.i64(0..WORK / 100));
        }
        let (mut order, mut free): (Vec<usize>, i64) = ((0..count).collect(), 0);
        order.sort_by_key(|&thread| run.now[thread]);
        for thread in order {
            run.event(thread, "60000007:3").record(thread, "Enter(f['critical'])");
            run.until(thread, 5, run.now[thread].max(free) + 10).event(thread, "60000007:6");
            run.record(thread, &format!("ThreadAcquireLock(OPENMP, 0, {acquisitions})"));
            free = run.work(thread, "update", if has("lock") { extra } else { 100 }).now[thread];
            run.event(thread, "60000007:5").record(thread, &format!("ThreadReleaseLock(OPENMP, 0, {acquisitions})"));
            run.until(thread, 5, free + 10).event(thread, "60000007:0").record(thread, "Leave(f['critical'])");
            acquisitions += 1;
        }
        let end = run.end() + RUNTIME;
        for thread in 0..count {
            run.event(thread, "60000005:1").record(thread, "Enter(f['barrier'])").until(thread, 5, end);
            run.event(thread, "60000005:0").record(thread, "Leave(f['barrier'])").event(thread, "60000018:0");
            run.record(thread, "Leave(f['parallel'])").record(thread, "ThreadTeamEnd(0)");
        }
        run.until(0, 7, end + RUNTIME).event(0, "60000001:0").record(0, "ThreadJoin(OPENMP)");
    }
    let place = Some(if cause == Some("serial_code") { "setup" } else { "parallel" });
    (run, cause.map(|problem| Planted { problem, place, task: None, gain_ns: 0 }))
}
