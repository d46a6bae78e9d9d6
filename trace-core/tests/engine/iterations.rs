//! Iterations from marks and from the period of the calls, their metrics and their clusters.

use crate::common::run::Run;
use crate::common::sample;
use fastrand::Rng;
use trace_core::Trace;
use trace_core::model::{Pattern, TimeRange};
use trace_core::query::*;

fn ask(trace: &Trace, metric: IterationMetric, source: Option<IterationSource>) -> Iterations {
    trace.ask(IterationsQuery::new(TimeRange::ALL, metric, source)).unwrap()
}

fn mark(run: &mut Run, pairs: &str) {
    (0..run.now.len()).for_each(|rank| _ = run.event(rank, pairs));
}

#[test]
fn the_sample_has_the_same_iterations_with_and_without_its_marks() {
    let trace = sample("halo_small");
    let [marked, found] = [None, Some(IterationSource::Period)].map(|it| ask(&trace, IterationMetric::Messages, it));
    assert_eq!((marked.source, marked.total, found.total), (Some(IterationSource::Marks(1000)), 25, 25));
    for (marked, found) in marked.iterations.iter().zip(&found.iterations) {
        assert!((marked.range.start - found.range.start).abs() < marked.range.duration() / 20);
        assert_eq!([marked.least, marked.most, found.least, found.most], [4.0; 4]);
    }
}

#[test]
fn a_period_is_found_despite_set_up_noise_and_extra_calls() {
    for seed in 0..25 {
        let mut random = Rng::with_seed(seed);
        let (ranks, steps, every) = (random.usize(2..5), random.usize(15..60), random.usize(4..9));
        let (exchanges, mut run) = (random.usize(1..4), Run::new(ranks));
        run.latency = 10;
        run.collective("Init", 0).collective("Bcast", 0).collective("Barrier", 0);
        for step in 1..=steps {
            (0..ranks).for_each(|rank| _ = run.work(rank, "f", random.i64(9_000..12_000)));
            (0..exchanges * ranks).for_each(|it| _ = run.message(it % ranks, (it + 1) % ranks, 8));
            run.collective("Barrier", 0);
            (step % every == 0).then(|| run.collective("Allreduce", 0));
        }
        run.collective("Reduce", 0).collective("Finalize", 0);
        let found = ask(&run.open(), IterationMetric::Messages, None);
        assert_eq!(found.total, steps, "{seed}");
        assert!(found.iterations.iter().all(|it| it.mean == exchanges as f64), "{seed}");
    }
}

#[test]
fn one_call_over_and_over_has_its_period_in_the_pauses() {
    let mut run = Run::new(2);
    run.latency = 10;
    for step in 0..10 {
        run.work(0, "f", 100_000).work(1, "f", 100_000);
        (0..10 + step % 2 * 6).for_each(|_| _ = run.collective("Allreduce", 0));
    }
    assert_eq!(ask(&run.open(), IterationMetric::Duration, None).total, 10);
}

#[test]
fn random_calls_have_no_period() {
    let found =
        (0..40).filter(|&seed| ask(&Run::random(seed, |_| (0, 0.0)).open(), IterationMetric::Mpi, None).total > 0);
    assert_eq!(found.collect::<Vec<_>>(), [0_u64; 0]);
}

#[test]
fn marks_are_the_type_that_counts_up_and_others_can_be_chosen() {
    let mut run = Run::new(2);
    for step in 0..12 {
        mark(&mut run, &format!("5:{}:7:{step}:42000050:{}", step % 3 + 1, step + 1));
        run.event(0, &format!("9:{}", step + 1)).event(1, &format!("9:{}", step + 100));
        run.work(0, "f", 100).work(1, "f", 100);
    }
    let trace = run.open();
    let found = ask(&trace, IterationMetric::Duration, None);
    assert_eq!((&found.mark_types[..], found.total, found.iterations[0].number), (&[7][..], 12, 0));
    assert!(found.iterations.iter().all(|it| it.mean == 100.0));
    assert_eq!(ask(&trace, IterationMetric::Duration, Some(IterationSource::Marks(5))).iterations[3].number, 1);
    assert_eq!(ask(&trace, IterationMetric::Duration, Some(IterationSource::Marks(6))).source, None);
}

#[test]
fn every_wait_metric_adds_up_to_its_total() {
    for seed in 0..10 {
        let (mut random, mut run) = (Rng::with_seed(seed), Run::new(3));
        run.latency = 7;
        for step in 1..=20 {
            mark(&mut run, &format!("1:{step}"));
            (0..3).for_each(|rank| _ = run.work(rank, ["f", "g"][rank % 2], random.i64(1..900)));
            run.message(0, 1, 8).synchronous_message(1, 2, 8).collective("Allreduce", 0);
        }
        let trace = run.open();
        let summary = trace.ask(WaitSummaryQuery(trace.outline().range())).unwrap();
        let sum = |metric| ask(&trace, metric, None).iterations.iter().map(|it| 3.0 * it.mean).sum::<f64>();
        let others = [Metric::Time, Metric::Waiting, Metric::Indirect, Metric::Cost, Metric::LongTermCost];
        let critical = [Metric::CriticalPath, Metric::CriticalImbalance];
        for metric in Pattern::ALL.iter().map(|&it| Metric::Pattern(it)).chain(others).chain(critical) {
            assert!((sum(IterationMetric::Wait(metric)) - summary.value(metric) as f64).abs() < 2.0, "{metric:?}");
        }
        let parts = sum(IterationMetric::Useful) + sum(IterationMetric::Mpi);
        assert!((parts - sum(IterationMetric::Duration)).abs() < 1.0);
        assert_eq!(sum(IterationMetric::Bytes).round(), 320.0);
    }
}

#[test]
fn clusters_part_the_usual_from_the_slow_and_follow_the_range() {
    let mut run = Run::new(1);
    for step in 1..=30 {
        let time =
            [(step == 17, 9_000), (step % 10 == 0, 3_000), (true, 1_000 + step)].iter().find(|it| it.0).unwrap().1;
        run.event(0, &format!("1:{step}")).work(0, "f", time);
    }
    let trace = run.open();
    let found = ask(&trace, IterationMetric::Duration, None);
    let clusters: Vec<_> = found.clusters.iter().map(|it| (it.count, found.iterations[it.typical].number)).collect();
    assert_eq!((clusters, &found.odd[..]), (vec![(26, 15), (3, 10)], &[16, 9, 19, 29][..]));
    let part = trace.ask(IterationsQuery::new(found.iterations[16].range, IterationMetric::Useful, None)).unwrap();
    assert_eq!((part.iterations.len(), part.iterations[0].mean, &part.odd[..]), (1, 9_000.0, &[0][..]));
}

#[test]
fn the_map_is_bounded_and_its_cells_are_means() {
    for (ranks, steps) in [(257, 3), (2, 1_025)] {
        let mut run = Run::new(ranks);
        for step in 1..=steps {
            mark(&mut run, &format!("1:{step}"));
            (0..ranks).for_each(|rank| _ = run.work(rank, "f", 1 + step + 10 * rank as i64));
        }
        mark(&mut run, "1:0");
        let map = ask(&run.open(), IterationMetric::Useful, None).map;
        let expected = if ranks > 2 { (86, 3, 12.0) } else { (2, 342, 3.0) };
        assert_eq!((map.rows(), map.columns, map.cells[0].round()), expected);
    }
}
