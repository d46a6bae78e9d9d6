//! Efficiencies and what-ifs.

use crate::common::run::Run;
use crate::common::sample;
use trace_core::Trace;
use trace_core::model::TimeRange;
use trace_core::query::*;

fn predict(trace: &Trace, network: Network, function: Option<(&str, Effect)>) -> i64 {
    let range = trace.outline().range();
    let paths = trace.ask(BreakdownQuery::new(Metric::Time, range, None)).unwrap().paths;
    let mut what_if = WhatIf::default();
    let change =
        |(name, effect)| FunctionChange { path: paths.iter().find(|it| it.name == name).unwrap().path, effect };
    (what_if.network, what_if.function) = (network, function.map(change));
    trace.ask(PredictionQuery { what_if, range }).unwrap()
}

fn factors(it: Factors) -> [f64; 5] {
    [it.parallel, it.load_balance, it.communication, it.serialisation.unwrap(), it.transfer.unwrap()]
        .map(|it| (it * 1e6).round() / 1e6)
}

#[test]
fn the_worked_case_has_its_efficiencies() {
    let trace = Run::worked_case().open();
    let over =
        |start, end| factors(trace.ask(EfficiencyQuery(Scope::Exactly(TimeRange::new(start, end)))).unwrap().overall());
    assert_eq!(over(0, 4_000), [0.5, 0.666667, 0.75, 0.75, 1.0]);
    assert_eq!(over(2_000, 4_000), [0.333333, 0.666667, 0.5, 0.5, 1.0]);
    let curve = trace.ask(EfficiencyCurveQuery { scope: Scope::Exactly(TimeRange::ALL), windows: 4 }).unwrap();
    assert_eq!(curve.iter().map(|it| it.useful_ns).collect::<Vec<_>>(), [3_000, 1_000, 1_000, 1_000]);
}

#[test]
fn a_replay_that_changes_nothing_takes_as_long_and_an_ideal_one_no_longer() {
    let random =
        (0..120).map(|seed| Run::random(seed, |it| (if seed % 3 == 0 { it.i64(0..400) } else { 0 }, 0.0)).open());
    for (trace, number) in ["matmul", "halo_small", "hybrid", "waits"].map(sample).into_iter().chain(random).zip(0..) {
        let length = trace.outline().range().end;
        for range in [TimeRange::new(0, length), TimeRange::new(length / 3, length / 2)] {
            let predicted = trace.ask(PredictionQuery { what_if: WhatIf::default(), range }).unwrap();
            assert!((predicted - range.duration()).abs() <= range.duration() / 100, "{number} {range:?} {predicted}");
        }
        let has_sound_clocks = trace.ask(WaitSummaryQuery(TimeRange::ALL)).unwrap().clock_violations == 0;
        assert!(!has_sound_clocks || predict(&trace, Network::Ideal, None) <= length, "{number}");
    }
}

#[test]
fn another_network_gives_what_was_worked_by_hand() {
    let mut run = Run::new(4);
    run.latency = 50;
    // 100 of work, a message, 200 of work, an answer that waits for its receive, and a barrier.
    run.work(0, "f", 100)
        .message(0, 1, 1_000)
        .work(1, "f", 200)
        .synchronous_message(1, 0, 3_000)
        .collective("Barrier", 0);
    let trace = run.open();
    assert_eq!([Network::AsRecorded, Network::Ideal].map(|network| predict(&trace, network, None)), [450, 300]);
    // A byte takes a nanosecond, and a barrier of four takes two latencies.
    let model = Network::Model { latency_ns: 7.0, bytes_per_second: 1e9 };
    assert_eq!(predict(&trace, model, None), 100 + 1_007 + 200 + 3_007 + 14);
    assert_eq!(
        factors(trace.ask(EfficiencyQuery(Scope::Exactly(TimeRange::ALL))).unwrap().overall())[3..],
        [0.666667, 0.666667]
    );
}

#[test]
fn a_function_that_is_balanced_or_faster_gives_what_was_worked_by_hand() {
    let mut run = Run::new(2);
    for times in [[300, 100], [100, 300]] {
        run.work(0, "f", times[0]).work(1, "f", times[1]).work(0, "g", 10).work(1, "g", 10).collective("Barrier", 0);
    }
    let trace = run.open();
    let with = |name, effect| predict(&trace, Network::AsRecorded, Some((name, effect)));
    assert_eq!(
        [with("f", Effect::Balanced), with("f", Effect::Faster(4.0)), with("g", Effect::Faster(0.1))],
        [420, 170, 800]
    );

    let worked = Run::worked_case().open();
    assert_eq!(predict(&worked, Network::AsRecorded, Some(("f", Effect::Balanced))), 1_667 + 1_000);
}

#[test]
fn the_predicted_timeline_has_the_calls_at_their_new_times() {
    let mut run = Run::new(2);
    run.latency = 50;
    let trace = run.work(0, "f", 100).message(0, 1, 8).work(1, "f", 20).collective("Barrier", 0).open();
    let at = |row, time| trace.ask(DetailsQuery::new(WhatIf::IDEAL_NETWORK.signal(), row, time)).unwrap();
    let found = [at(1, 50), at(1, 110), at(0, 110)].map(|it| (it.label.unwrap(), it.range.start, it.range.end));
    assert_eq!(found, [("MPI_Recv".into(), 0, 100), ("Computing".into(), 100, 120), ("MPI_Barrier".into(), 100, 120)]);
}

#[test]
fn with_openmp_the_overall_factors_are_the_products_of_mpis_and_openmps() {
    let efficiency = sample("hybrid").ask(EfficiencyQuery(Scope::Exactly(TimeRange::ALL))).unwrap();
    let (mpi, openmp) = (efficiency.mpi.unwrap(), efficiency.openmp.unwrap());
    assert!((mpi.parallel * openmp.parallel - efficiency.parallel).abs() < 1e-9);
    assert!(mpi.parallel > 0.75 && (0.4..0.65).contains(&openmp.parallel), "{efficiency:?}");
}
