//! Wait states, their causes, the critical path and clock correction.

use std::collections::BTreeMap;

use crate::common::run::Run;
use crate::common::sample;
use trace_core::model::{Level, Pattern, TimeRange};
use trace_core::query::*;
use trace_core::signal::Signal;
use trace_core::{Progress, Trace};

fn summary(trace: &Trace) -> WaitSummary {
    trace.ask(WaitSummaryQuery(trace.outline().range())).unwrap()
}

fn breakdown(trace: &Trace, metric: Metric) -> Breakdown {
    trace.ask(BreakdownQuery::new(metric, trace.outline().range(), None)).unwrap()
}

fn by_path(trace: &Trace, metric: Metric) -> BTreeMap<String, i64> {
    breakdown(trace, metric).paths.into_iter().map(|path| (path.name, path.exclusive_ns.round() as i64)).collect()
}

fn by_thread(trace: &Trace, metric: Metric) -> Vec<i64> {
    breakdown(trace, metric).threads.iter().map(|value| value.round() as i64).collect()
}

fn all_waits(trace: &Trace) -> Vec<WaitInstance> {
    trace.ask(WorstWaitsQuery::new(Metric::Waiting, TimeRange::ALL, usize::MAX)).unwrap()
}

#[test]
fn the_worked_case_gives_its_waits_costs_and_critical_path() {
    let trace = Run::worked_case().open();
    assert_eq!(by_thread(&trace, Metric::Pattern(Pattern::LateSender)), [0, 2_000, 2_000]);
    for (metric, values) in [
        (Metric::Direct, [0, 2_000, 0]),
        (Metric::Propagating, [0, 2_000, 0]),
        (Metric::Indirect, [0, 0, 2_000]),
        (Metric::Terminal, [0, 0, 2_000]),
        (Metric::ShortTermCost, [2_000, 0, 0]),
        (Metric::LongTermCost, [2_000, 0, 0]),
        (Metric::CriticalPath, [3_000, 0, 1_000]),
    ] {
        assert_eq!(by_thread(&trace, metric), values, "{metric:?}");
    }
    assert_eq!(by_path(&trace, Metric::Cost), [("f".into(), 4_000)].into());
    assert_eq!(by_path(&trace, Metric::CriticalPath), [("f".into(), 3_000), ("g".into(), 1_000)].into());
    assert_eq!(by_path(&trace, Metric::CriticalImbalance), [("f".into(), 1_333), ("g".into(), 667)].into());
    let chain = trace.ask(ChainQuery { thread: 2, time: 2_000 }).unwrap();
    let root = chain[1].cause.as_ref().unwrap();
    assert_eq!(
        (chain.len(), chain[1].thread, root.thread, &*root.delays[0].name, root.longer_ns),
        (2, 1, 0, "f", 2_000)
    );
}

#[test]
fn each_phase_of_the_sample_shows_its_planted_pattern_on_its_rank() {
    use Pattern::*;
    let trace = sample("waits");
    let mut waits = all_waits(&trace);
    waits.retain(|wait| wait.range.duration() > 20_000_000);
    waits.sort_by_key(|wait| ((wait.range.end + 5_000_000) / 20_000_000, wait.thread));
    // The pattern, the rank that waits, the rank that it waits for, and the milliseconds.
    #[rustfmt::skip]
    let planted = [
        (LateSender, 1, 0, 200), (LateReceiver, 2, 3, 150), (LateSender, 0, 1, 120),
        (WaitAtBarrier, 0, 3, 300), (WaitAtBarrier, 1, 3, 200), (WaitAtBarrier, 2, 3, 100),
        (WaitAtNxn, 1, 0, 80), (WaitAtNxn, 2, 0, 80), (WaitAtNxn, 3, 0, 80),
        (LateBroadcast, 0, 2, 110), (LateBroadcast, 1, 2, 110), (LateBroadcast, 3, 2, 110),
        (EarlyReduce, 3, 9, 90), (LateSender, 3, 1, 130), (WaitAtNxn, 0, 1, 60), (WaitAtNxn, 3, 2, 140),
        (LateSender, 1, 0, 100), (LateSender, 2, 1, 100), (LateSender, 3, 2, 100),
    ];
    assert_eq!(waits.len(), planted.len());
    for (wait, (pattern, rank, cause, ms)) in waits.iter().zip(planted) {
        let is_caused = pattern == EarlyReduce || wait.cause.as_ref().unwrap().thread == cause;
        let is_as_long = (wait.range.duration() / 1_000_000 - ms).abs() <= 4;
        assert!((wait.pattern, wait.thread) == (pattern, rank) && is_caused && is_as_long, "{wait:?}");
    }
    let wrong_order = by_thread(&trace, Metric::Pattern(LateSenderWrongOrder));
    assert_eq!(wrong_order.iter().map(|time| (time + 500_000) / 1_000_000).collect::<Vec<_>>(), [120, 0, 0, 0]);
}

#[test]
fn scans_and_finalize_wait_and_so_does_an_uneven_exchange() {
    let mut run = Run::new(3);
    run.work(0, "f", 10).work(1, "f", 50).collective("Scan", 0).work(0, "f", 90).collective("Alltoallv", 0);
    let trace = run.work(2, "f", 7).collective("Finalize", 0).open();
    assert_eq!(by_thread(&trace, Metric::Pattern(Pattern::EarlyScan)), [0, 0, 50]);
    assert_eq!(by_thread(&trace, Metric::Pattern(Pattern::WaitAtFinalize)), [7, 7, 0]);
    assert_eq!(by_thread(&trace, Metric::Pattern(Pattern::WaitAtCollective)), [0, 50, 50]);
    assert_eq!(summary(&trace).waiting.total_ns, 164);
}

#[test]
fn a_barrier_that_ranks_leave_at_different_times_has_a_completion() {
    let mut run = Run::new(2);
    let trace = run.work(0, "f", 10).call(0, "Barrier", "", 15).call(1, "Barrier", "", 22).open();
    assert_eq!(by_thread(&trace, Metric::Pattern(Pattern::BarrierCompletion)), [0, 7]);
    assert_eq!(by_thread(&trace, Metric::Waiting), [0, 10]);
}

#[test]
fn waits_that_a_flush_causes_are_charged_to_measurement() {
    let mut run = Run::new(3);
    run.work(0, "f", 100).flush(0, 300).message(0, 1, 8).message(1, 2, 8);
    let trace = run.open();
    assert_eq!(by_thread(&trace, Metric::Measurement), [0, 300, 300]);
    assert_eq!(by_path(&trace, Metric::Cost), [("a trace flush".into(), 600), ("f".into(), 200)].into());
    let flushes = trace.ask(FlushesQuery(TimeRange::ALL)).unwrap();
    assert_eq!((flushes.len(), flushes[0].thread, flushes[0].range), (1, 0, TimeRange::new(100, 400)));
}

#[test]
fn what_the_trace_lacks_is_counted() {
    let mut run = Run::new(2);
    let gaps = summary(&run.call(0, "Recv", "", 40).call(0, "Barrier", ":50100004:1", 70).open()).unanalysed;
    assert_eq!((gaps.receives, gaps.receives_ns, gaps.collectives, gaps.collectives_ns), (1, 40, 1, 30));
    assert_eq!(summary(&Run::worked_case().open()).unanalysed, Unanalysed::default());
}

#[test]
fn openmp_threads_wait_at_barriers_for_locks_and_between_regions() {
    let trace = sample("hybrid");
    let ms = |pattern| summary(&trace).patterns[&pattern].total_ns / 1_000_000;
    // Three ranks, five times: 90 ms for the lock; 120 ms at the imbalanced barrier, and 90 ms behind the lock.
    assert!((1_340..1_400).contains(&ms(Pattern::OmpLock)), "{}", ms(Pattern::OmpLock));
    assert!((3_140..3_300).contains(&ms(Pattern::OmpBarrier)), "{}", ms(Pattern::OmpBarrier));
    assert!(ms(Pattern::OmpIdle) > 3 * 3 * 200);
    let lock = trace.ask(WorstWaitsQuery::new(Metric::Pattern(Pattern::OmpLock), TimeRange::ALL, 1)).unwrap().remove(0);
    // The last to get the lock waited for three others, of which the first did not wait.
    assert_eq!(trace.ask(ChainQuery { thread: lock.thread, time: lock.range.start }).unwrap()[0], lock);
    assert_eq!(lock.cause.unwrap().thread / 4, lock.thread / 4);
    assert!(by_path(&trace, Metric::Pattern(Pattern::OmpLock)).keys().all(|name| name.starts_with("contended")));
}

/// Also with clocks that are wrong.
#[test]
fn in_random_runs_waits_stay_in_their_calls_costs_within_the_waiting_and_the_path_has_no_gap() {
    for seed in 0..150 {
        let trace = Run::random(seed, |random| (if seed % 3 == 0 { random.i64(0..400) } else { 0 }, 0.0)).open();
        for wait in all_waits(&trace) {
            let call = trace.ask(DetailsQuery::new(Signal::mpi_calls(), wait.thread, wait.range.start)).unwrap();
            assert!(
                call.value != 0.0 && call.range.start <= wait.range.start && wait.range.end <= call.range.end,
                "{seed}"
            );
        }
        let (totals, slack) = (summary(&trace), 2);
        assert!(totals.value(Metric::Cost) <= totals.waiting.total_ns + slack, "{seed}");
        if seed % 3 != 0 {
            assert_eq!(totals.clock_violations, 0, "{seed}");
        }
        for metric in [Metric::Time, Metric::Waiting, Metric::Indirect, Metric::Cost, Metric::CriticalImbalance] {
            let sum: f64 = breakdown(&trace, metric).threads.iter().sum();
            assert!((sum - totals.value(metric) as f64).abs() <= slack as f64, "{seed} {metric:?}");
        }
        let middle = trace.outline().duration / 3;
        let part = |start, end| trace.ask(WaitSummaryQuery(TimeRange::new(start, end))).unwrap().waiting.total_ns;
        assert_eq!(part(0, middle) + part(middle, TimeRange::ALL.end), totals.waiting.total_ns, "{seed}");

        let path = trace.ask(CriticalPathQuery::new(trace.outline().range(), 10_000)).unwrap();
        assert!(path.first().is_none_or(|first| first.range.start == 0), "{seed}");
        assert!(path.array_windows().all(|[one, next]| one.range.end == next.range.start), "{seed}");
        let last_call = |thread| trace.ask(DetailsQuery::new(Signal::mpi_calls(), thread, i64::MAX / 8)).unwrap().range;
        let end = (0..trace.outline().hierarchy.rows(Level::Thread)).map(|thread| last_call(thread).start).max();
        assert!(seed % 3 == 0 || path.last().is_none_or(|last| Some(last.range.end + 30) >= end), "{seed}");
    }
}

#[test]
fn aligning_removes_every_violation_from_offsets_and_from_drift() {
    let mut violations = 0;
    for seed in 0..90 {
        let drift = if seed % 2 == 0 { 0.0 } else { 0.02 };
        let run = Run::random(seed, |random| (random.i64(0..2_000), random.f64() * drift));
        // A receive without duration cannot end later than it starts.
        let Some(trace) = (run.latency > 0).then(|| run.open()) else { continue };
        let aligned = trace.with_aligned_clocks(&Progress::default()).unwrap();
        violations += summary(&trace).clock_violations;
        assert_eq!(
            (aligned.ask(ClockViolationsQuery).unwrap(), aligned.outline().counts),
            (0, trace.outline().counts),
            "{seed}"
        );
    }
    assert!(violations > 1_000);
}

#[test]
fn aligning_recovers_the_true_waits_and_leaves_sound_clocks_alone() {
    let run = |offset: i64| {
        let mut run = Run::new(2);
        run.skews[1].0 = offset;
        run.collective("Barrier", 0).work(0, "f", 500).message(0, 1, 8).work(1, "f", 90).collective("Barrier", 0);
        run.open().with_aligned_clocks(&Progress::default()).unwrap()
    };
    assert_eq!(
        (
            by_thread(&run(7_000), Metric::Waiting),
            run(7_000).outline().clock_correction.as_ref().map(|it| it.largest_ns)
        ),
        (vec![90, 500], Some(7_000))
    );
    assert_eq!(run(0).outline().clock_correction.as_ref().map(|it| it.largest_ns), Some(0));
}

#[test]
fn a_grid_is_inferred_from_the_messages() {
    let grid = |ranks: usize, partners: &dyn Fn(usize) -> Vec<usize>| {
        let mut run = Run::new(ranks);
        (0..ranks).for_each(|rank| partners(rank).into_iter().for_each(|partner| _ = run.message(rank, partner, 8)));
        run.open().ask(TopologyQuery).unwrap().map(|topology| topology.dimensions)
    };
    assert_eq!(grid(30, &|rank| vec![(rank + 6) % 30, rank / 6 * 6 + (rank + 1) % 6]), Some(vec![5, 6]));
    assert_eq!(grid(30, &|rank| vec![(rank + 1) % 30]), Some(vec![30]));
    assert_eq!(grid(30, &|rank| if rank == 0 { (1..30).collect() } else { Vec::new() }), None);
}
