//! Each kind of finding, on a run that has it and on samples.

use crate::common::run::Run;
use crate::common::sample;
use trace_core::Trace;
use trace_core::model::{Pattern, TimeRange};
use trace_core::query::*;

fn judge(trace: &Trace) -> Findings {
    trace.ask(FindingsQuery(TimeRange::ALL)).unwrap()
}

/// A run of `steps` steps, in each of which every rank works for `time(step, rank)` and then all meet.
fn stepped(ranks: usize, steps: i64, time: impl Fn(i64, i64) -> i64) -> Run {
    let mut run = Run::new(ranks);
    for step in 0..steps {
        (0..ranks).for_each(|rank| {
            _ = run.event(rank, &format!("1000:{}", step + 1)).work(rank, "solve", time(step, rank as i64))
        });
        run.collective("Allreduce", 0);
    }
    run
}

/// The only finding: its problem, its place, its ranks and its gain.
fn only(run: &Run) -> (Problem, String, Vec<u32>, u64) {
    let found = judge(&run.open());
    assert!(found.findings.len() == 1 && !found.is_healthy, "{found:?}");
    let Finding { problem, place, tasks, gain_ns, .. } = found.findings[0].clone();
    (problem, place, tasks, gain_ns)
}

#[test]
fn an_even_run_is_healthy() {
    let found = judge(&stepped(4, 40, |step, rank| 10_000 + (step + rank) % 3 * 100).open());
    assert!(found.is_healthy && found.findings.is_empty(), "{found:?}");
}

#[test]
fn an_imbalance_is_fixed_drifting_or_erratic() {
    let fixed = only(&stepped(8, 40, |_, rank| if rank == 5 { 18_000 } else { 10_000 }));
    assert_eq!((&*fixed.1, &*fixed.2, fixed.3), ("solve", &[5][..], 40 * 7_000));
    assert!(
        matches!(fixed.0, Problem::Imbalance { spread: Spread::Fixed, excess } if (excess - 7.0 / 11.0).abs() < 1e-9)
    );
    let hot_spot =
        |hot: &dyn Fn(i64) -> i64| only(&stepped(8, 160, |step, rank| 10_000 + 8_000 * i64::from(rank == hot(step)))).0;
    assert!(matches!(hot_spot(&|step| step / 20), Problem::Imbalance { spread: Spread::Drifting, .. }));
    assert!(matches!(hot_spot(&|step| step * 3 % 8), Problem::Imbalance { spread: Spread::Erratic, .. }));
}

#[test]
fn a_serial_phase_names_its_rank_and_function() {
    let mut run = stepped(4, 1, |_, _| 10_000);
    run.work(2, "read_input", 8_000).collective("Bcast", 2);
    assert_eq!(only(&run), (Problem::SerialPhase { work_ns: 8_000 }, "read_input".into(), vec![2], 6_000));
}

#[test]
fn a_late_partner_is_a_sender_or_a_receiver() {
    for pattern in [Pattern::LateSender, Pattern::LateReceiver] {
        let mut run = Run::new(8);
        for (late, early) in [(0, 1), (2, 3)] {
            run.work(late, "pack", 9_000);
            _ = if pattern == Pattern::LateSender {
                run.message(late, early, 800)
            } else {
                run.synchronous_message(early, late, 800)
            };
        }
        (4..8).for_each(|rank| _ = run.work(rank, "other", 9_000));
        assert_eq!(only(&run), (Problem::LatePartner { pattern }, "pack".into(), vec![0, 2], 2 * 9_000 / 8));
    }
}

#[test]
fn a_gather_made_of_messages_is_told_from_a_flood_of_empty_ones() {
    let mut run = Run::new(9);
    run.latency = 400;
    (0..9).for_each(|rank| _ = run.work(rank, "solve", 10_000));
    (1..9).for_each(|rank| _ = run.synchronous_message(rank, 0, 4_000));
    let found = judge(&run.open()).findings;
    let gathers = |it: &Finding| match &it.problem {
        Problem::Master { replacements, .. } => replacements == &[Replacement::Gather],
        problem => *problem == Problem::HandMadeCollective { replacement: Replacement::Gather },
    };
    assert!(gathers(&found[0]) && found[0].tasks == [0], "{found:?}");

    let mut run = Run::new(2);
    run.latency = 50;
    (0..1_000).for_each(|_| _ = run.synchronous_message(0, 1, 0));
    assert_eq!(only(&run).0, Problem::TinyMessages { count: 1_000, empty: 1_000 });
}

#[test]
fn iterations_that_grow_are_a_drift() {
    assert!(
        matches!(only(&stepped(4, 40, |step, _| 10_000 + 500 * step)).0, Problem::Slowdown { factor } if factor > 2.0)
    );
}

#[test]
fn flushes_and_tiny_functions_are_the_measurements_fault() {
    let mut run = stepped(4, 2, |_, _| 10_000);
    run.flush(1, 6_000).collective("Barrier", 0);
    assert_eq!(only(&run), (Problem::Flushes { count: 1 }, String::new(), vec![1], 6_000));

    let mut run = stepped(2, 1, |_, _| 100_000);
    (0..4_000).for_each(|call| _ = run.work(call % 2, ["get", "get", "set", "set"][call % 4], 200));
    assert_eq!(only(&run).0, Problem::TinyFunctions { calls: 4_000 });
}

#[test]
fn matmul_leads_with_its_master_and_halo_with_its_drift() {
    let matmul = judge(&sample("matmul"));
    let master = Problem::Master { workers: 15, replacements: vec![Replacement::Broadcast, Replacement::Gather] };
    assert_eq!((&matmul.findings[0].problem, matmul.findings.len()), (&master, 1));
    assert!(matmul.findings[0].gain_ns < matmul.range.duration() as u64);
    let halo = judge(&sample("halo_small")).findings.remove(0);
    assert!(matches!(halo.problem, Problem::Imbalance { spread: Spread::Drifting, .. }) && halo.place == "boundary");
}

#[test]
fn the_contended_region_ranks_above_the_imbalanced_one_and_names_its_lock() {
    let found = judge(&sample("regions")).findings;
    let place = |name: &str| found.iter().position(|finding| finding.place == name).unwrap();
    assert!(place("contended") < place("imbalanced") && found.iter().all(|finding| finding.place != "balanced"));
    assert_eq!(found[place("contended")].problem, Problem::Lock { lock: "unnamed critical section".into() });
    assert!(found.iter().any(|finding| finding.problem == Problem::SerialCode));
}

#[test]
fn the_middle_loop_is_named_for_what_its_schedule_does() {
    let loops = |name: &str| {
        let found = judge(&sample(name)).findings.into_iter().filter(|finding| finding.place.contains("solve"));
        found.map(|finding| (finding.place, finding.problem)).collect::<Vec<_>>()
    };
    assert_eq!(loops("loops_static"), [("loop 2 of solve".into(), Problem::LoopImbalance)]);
    assert!(
        matches!(&loops("loops_dynamic_1")[..], [(place, Problem::FineChunks { chunks: 30_000.. })] if place == "loop 2 of solve")
    );
    assert_eq!(loops("loops_dynamic_100"), []);
}
