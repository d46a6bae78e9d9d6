//! Programs with GPUs, in each format.

mod formats;
mod training;

use trace_core::model::{Level, Pattern, TimeRange};
use trace_core::query::*;
use trace_core::signal::Signal;

use self::training::Training;

fn findings(training: Training) -> Findings {
    training.open().ask(FindingsQuery(Scope::Within(TimeRange::ALL))).unwrap()
}

#[test]
fn each_planted_problem_is_the_first_finding_and_its_fix_wins_what_was_predicted() {
    let usual = Training::default();
    type Case = (Training, Training, fn(&Finding) -> bool);
    let cases: [Case; 6] = [
        (Training { slow_load: 9_000, syncs: 1, ..usual }, Training { syncs: 1, ..usual }, |it| {
            matches!(it.problem, Problem::Straggler { .. }) && it.tasks == [2] && it.place == "load"
        }),
        (Training { slow_kernel: 900, ..usual }, usual, |it| {
            matches!(it.problem, Problem::Straggler { .. }) && it.place == "gemm"
        }),
        (Training { load: 20_000, ..usual }, usual, |it| it.problem == Problem::StarvedDevice && it.place == "load"),
        (Training { load: 4_000, syncs: 1, ..usual }, Training { load: 4_000, ..usual }, |it| {
            matches!(it.problem, Problem::DeviceSynchronisation { .. })
        }),
        (Training { collective: 4_000, ..usual }, usual, |it| it.problem == Problem::Exposed { is_copying: false }),
        (Training { tiny: 2_000, ..usual }, usual, |it| {
            matches!(it.problem, Problem::TinyLaunches { is_copying: false, .. })
        }),
    ];
    for (place, (planted, fixed, is_right)) in cases.into_iter().enumerate() {
        let (found, won) =
            (findings(planted), (planted.open().outline().duration - fixed.open().outline().duration) as f64);
        assert!(found.is_healthy == Some(false) && is_right(&found.findings[0]), "case {place}: {:?}", found.findings);
        let ratio = found.findings[0].gain_ns as f64 / won;
        assert!((0.8..1.2).contains(&ratio), "case {place}: {ratio} times what the fix wins");
    }
    let healthy = findings(usual);
    assert_eq!((healthy.is_healthy, healthy.findings), (Some(true), Vec::new()));
}

#[test]
fn a_wait_is_followed_from_a_host_through_two_devices_to_another_host() {
    let trace = Training { slow_load: 9_000, syncs: 1, ..Training::default() }.open();
    let mut worst = WorstWaitsQuery::new(Metric::Pattern(Pattern::GpuCollective), trace.outline().range(), 1);
    worst.threads = Some(vec![trace.outline().hierarchy.children(Level::Task, 0)]);
    let time = trace.ask(worst).unwrap()[0].range.end - 1;
    let chain = trace.ask(ChainQuery { thread: 0, time }).unwrap();
    let patterns = Vec::from_iter(chain.iter().map(|it| it.pattern));
    assert_eq!(patterns, [Pattern::DeviceSync, Pattern::GpuCollective, Pattern::WaitForLaunch]);
    assert!(
        chain[2].root_cause(trace.outline()).contains("rank 2")
            && chain[2].cause.as_ref().unwrap().delays[0].name == "load"
    );
    let unchanged = PredictionQuery { what_if: WhatIf::default(), range: trace.outline().range() };
    assert_eq!(trace.ask(unchanged).unwrap(), trace.outline().duration);
}

#[test]
fn clocks_that_differ_are_lined_up_and_steps_are_iterations() {
    let planted = Training { slow_load: 9_000, syncs: 1, ..Training::default() };
    let [level, skewed] = [planted, Training { skew: 70_000, ..planted }].map(Training::open);
    let waiting = |trace: &trace_core::Trace| {
        trace.ask(WaitSummaryQuery(trace.outline().range())).unwrap().patterns[&Pattern::GpuCollective]
    };
    assert_eq!(waiting(&skewed), waiting(&level));
    assert!(level.outline().warnings.is_empty() && skewed.outline().warnings[0].contains("differ by up to 210 ms"));
    let steps = skewed.ask(IterationsQuery::new(TimeRange::ALL, IterationMetric::Duration, None)).unwrap();
    assert_eq!(Vec::from_iter(steps.iterations.iter().map(|it| it.number)), Vec::from_iter(1..=10));
}

#[test]
fn a_kernel_has_its_arguments_leads_to_its_launch_and_is_found_by_either() {
    let trace = Training::default().open();
    let found = trace.ask(SliceSearchQuery("GEMM 128".to_owned())).unwrap();
    assert_eq!(found.count, 4 * 10 * 5);
    let kernel = &found.slices[0].0;
    let details = trace.ask(DetailsQuery::new(Signal::functions(), kernel.thread, kernel.range.start)).unwrap();
    assert_eq!(
        (details.slice, &*details.arguments),
        (Some(kernel.range), &[("grid".to_owned(), "128".to_owned())][..])
    );
    let links = trace.ask(LinksQuery { thread: kernel.thread, range: kernel.range }).unwrap();
    assert_eq!(
        (links.len(), &*links[0].other.name, links[0].caller.as_deref()),
        (1, "cudaLaunchKernel", Some("ProfilerStep"))
    );
    let back = trace.ask(LinksQuery { thread: links[0].other.thread, range: links[0].other.range }).unwrap();
    assert_eq!(&back[0].other, kernel);
}
