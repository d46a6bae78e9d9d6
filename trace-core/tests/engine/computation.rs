//! Bursts, their clusters and their counters.

use std::fmt::Write;

use trace_core::Trace;
use trace_core::model::{Lanes, TimeRange};
use trace_core::query::*;
use trace_core::runs::{Factor, Run, Scaling, ScalingOptions};
use trace_core::signal::Signal;

use crate::common::{HEADER, open};

const WHOLE: Scope = Scope::Within(TimeRange::ALL);
const ALLREDUCE: u32 = 10;
const BARRIER: u32 = 8;

/// Twenty iterations at 2 GHz. Each phase has its microseconds, its IPC and the call that ends it.
fn run(ranks: usize, phases: &[(f64, f64, u32)], has_counters: bool) -> Trace {
    let (mut random, mut lines, mut now) = (fastrand::Rng::with_seed(1), String::new(), 0);
    for &(length, ipc, call) in phases.repeat(20).iter() {
        let end = now + (length * 1_050.0) as i64;
        for rank in 1..=ranks {
            let length = (length * (980.0 + 40.0 * random.f64())) as i64;
            let (who, done) = (format!("0:1:{rank}:1"), now + length);
            let counters = |instructions: f64, time: i64| {
                if has_counters { format!(":42000050:{instructions:.0}:42000059:{}", 2 * time) } else { String::new() }
            };
            let [work, waiting] = [counters(2.0 * length as f64 * ipc, length), counters(77.0, end - done)];
            writeln!(lines, "1:{who}:{now}:{done}:1\n1:{who}:{done}:{end}:13").unwrap();
            writeln!(lines, "2:{who}:{done}:50000002:{call}{work}\n2:{who}:{end}:50000002:0{waiting}").unwrap();
        }
        now = end;
    }
    open(&format!("#Paraver (01/01/2026 at 00:00):{now}_ns:0:1:{ranks}({})\n{lines}", vec!["1:0"; ranks].join(",")))
}

const PHASES: [(f64, f64, u32); 3] = [(500.0, 2.0, ALLREDUCE), (300.0, 0.6, ALLREDUCE), (200.0, 1.5, ALLREDUCE)];

fn is_near(value: f64, wanted: f64) -> bool {
    (value / wanted - 1.0).abs() < 0.01
}

#[test]
fn each_phase_is_a_cluster_with_counters_or_without() {
    for has_counters in [true, false] {
        let found = run(4, &PHASES, has_counters).ask(ClustersQuery(WHOLE)).unwrap();
        assert_eq!((found.clusters.len(), found.basis == Basis::Counters, &found.rest), (3, has_counters, &None));
        for (cluster, (length, ipc, _)) in found.clusters.iter().zip(PHASES) {
            assert!(
                is_near(cluster.share, length / 1e3)
                    && is_near(cluster.duration_ns, length * 1e3)
                    && cluster.bursts == 80
            );
            assert_eq!(
                cluster.ipc.zip(cluster.frequency_ghz).map(|it| is_near(it.0, ipc) && is_near(it.1, 2.0)),
                has_counters.then_some(true)
            );
            assert_eq!(cluster.places, [("before MPI_Allreduce".to_owned(), 1.0)]);
        }
    }
}

#[test]
fn an_outline_around_a_cluster_holds_the_bursts_that_the_timeline_gives_it() {
    let trace = run(2, &PHASES, true);
    let time = |signal: Signal, value: f64| {
        let profile = trace.ask(ProfileQuery::new(signal, trace.outline().range())).unwrap();
        let cells = profile.rows.iter().flat_map(|row| &row.cells);
        cells.filter(|it| profile.columns[it.column as usize].value == Some(value)).map(|it| it.time).sum::<i64>()
    };
    let second = trace.ask(ClustersQuery(WHOLE)).unwrap().clusters[1].sums.time_ns as i64;
    assert_eq!(time(Signal::clusters(), 2.0), second);
    assert_eq!(time(Signal::bursts_within(&[[0.3, 1e5], [1.0, 1e5], [0.6, 1e7]]), 1.0), second);
}

#[test]
fn phases_that_end_in_the_same_call_are_one_iteration_and_can_be_the_region() {
    let trace = run(4, &PHASES, false);
    let region = trace.ask(InterestQuery(Interest::Iterations)).unwrap();
    assert_eq!(region.iterations, Some(20));
    assert!(is_near(region.range.duration() as f64, trace.outline().duration as f64));
    assert!(open(HEADER).ask(InterestQuery(Interest::Iterations)).is_err());
}

#[test]
fn the_cluster_that_stops_scaling_is_named_with_its_reason() {
    let runs = [1, 2, 4].map(|ranks| {
        let (share, slowing) = (1.0 / ranks as f64, (ranks as f64).sqrt());
        // Two phases end in the same call. The second keeps its instructions and loses IPC, and the third does not shrink.
        let phases =
            [(4e3 * share, 2.0, ALLREDUCE), (1e3 * share * slowing, 1.0 / slowing, ALLREDUCE), (200.0, 1.5, BARRIER)];
        Run::of_interest(&run(ranks, &phases, true), Interest::WholeRun).unwrap()
    });
    let scaling =
        Scaling::of(&runs.each_ref().map(|run| (run, run.ranks().into())), ScalingOptions::default()).unwrap();
    let limits: Vec<_> = scaling.clusters.iter().map(|it| it.limit).collect();
    assert_eq!(limits, [None, Some(Factor::IpcScaling), Some(Factor::InstructionScaling)]);
    for (tracked, wanted) in scaling.clusters.iter().zip([1.0, 0.5, 0.25]) {
        assert!(is_near(tracked.points[2].computation_scaling.unwrap(), wanted));
    }
    assert!(is_near(scaling.points[2].frequency_ghz.unwrap(), 2.0));
}

#[test]
fn a_burst_and_a_call_each_have_their_own_counters() {
    let trace = run(1, &PHASES, true);
    let details = |time| trace.ask(DetailsQuery::new(Signal::useful_duration(), 0, time)).unwrap();
    let (burst, call) = (details(600_000), details(524_000));
    assert!(is_near(burst.ipc.unwrap(), 0.6) && burst.counters[1].event.value == 2 * burst.range.duration());
    assert_eq!((call.counters[0].event.value, call.events.len()), (77, 1));
}

#[test]
fn a_colour_scale_leaves_out_what_takes_next_to_no_time() {
    let trace = run(2, &[PHASES[0], PHASES[2], (0.5, 1.0, BARRIER)], false);
    let query = ValueExtentQuery::new(Signal::useful_duration(), trace.outline().range(), Lanes::each(0..2));
    let (all, usual) =
        (trace.ask(query.clone()).unwrap().unwrap(), trace.ask(UsualExtentQuery(query)).unwrap().unwrap());
    assert!(all.least < 600.0 && (196e3..204e3).contains(&usual.least) && (500e3..510e3).contains(&usual.most));
}

#[test]
fn a_rank_that_only_waits_within_a_function_has_none_of_its_own_time() {
    let records = "2:1:1:1:1:0:60000019:1\n2:2:1:2:1:0:60000019:1\n2:2:1:2:1:0:50000002:8\n\
                   2:2:1:2:1:900:50000002:0:60000019:0\n2:1:1:1:1:900:60000019:0\n";
    let functions = open(&format!("{HEADER}{records}")).ask(FunctionsQuery(TimeRange::ALL)).unwrap();
    let own = functions.iter().find(|it| it.name.starts_with("User")).unwrap();
    assert_eq!([own.least_ns, own.most_ns, own.least_exclusive_ns, own.most_exclusive_ns], [900, 900, 0, 900]);
    assert_eq!(own.exclusive_ns_by_thread, [[900, 900], [0, 0]]);
}
