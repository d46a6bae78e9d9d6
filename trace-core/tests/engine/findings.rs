//! Each kind of finding, on a run that has it and on samples.

use crate::common::run::Run;
use crate::common::sample;
use trace_core::Trace;
use trace_core::model::{Pattern, TimeRange};
use trace_core::query::*;

fn judge(trace: &Trace) -> Findings {
    trace.ask(FindingsQuery(Scope::Within(TimeRange::ALL))).unwrap()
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
    assert!(found.findings.len() == 1 && found.is_healthy == Some(false), "{found:?}");
    let Finding { problem, place, tasks, gain_ns, .. } = found.findings[0].clone();
    (problem, place, tasks, gain_ns)
}

#[test]
fn an_even_run_is_healthy() {
    let found = judge(&stepped(4, 40, |step, rank| 10_000 + (step + rank) % 3 * 100).open());
    assert!(found.is_healthy == Some(true) && found.findings.is_empty(), "{found:?}");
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
fn ranks_that_work_in_turn_have_late_senders_or_receivers() {
    for (pattern, call) in [(Pattern::LateSender, "MPI_Recv"), (Pattern::LateReceiver, "MPI_Ssend")] {
        let mut run = Run::new(4);
        run.work(0, "sweep", 9_000);
        for rank in 1..4 {
            match pattern {
                Pattern::LateSender => run.message(rank - 1, rank, 800),
                _ => run.synchronous_message(rank, rank - 1, 800),
            };
            run.work(rank, "sweep", 9_000);
        }
        let found = judge(&run.open()).findings.remove(0);
        let problem = Problem::LatePartner { pattern, call: call.into() };
        assert_eq!((found.problem, &*found.place, found.gain_ns), (problem, "sweep", 3 * 9_000));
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
    let found = judge(&stepped(4, 40, |step, _| 10_000 + 500 * step).open()).findings;
    let [Finding { problem: Problem::Slowdown { factor, work_ns }, gain_ns, .. }] = found[..] else {
        panic!("{found:?}")
    };
    // All of the time is useful, so none is lost, and there is none to be won.
    assert!(factor > 2.0 && (280_000..=320_000).contains(&work_ns) && gain_ns == 0, "{found:?}");
}

#[test]
fn flushes_and_tiny_functions_are_the_measurements_fault() {
    let mut run = stepped(4, 2, |_, _| 10_000);
    run.flush(1, 6_000).collective("Barrier", 0);
    assert_eq!(only(&run), (Problem::Flushes { count: 1 }, "a trace flush".into(), vec![1], 6_000));

    let mut run = stepped(2, 1, |_, _| 100_000);
    (0..4_000).for_each(|call| _ = run.work(call % 2, ["get", "get", "set", "set"][call % 4], 200));
    assert_eq!(judge(&run.open()).findings[0].problem, Problem::TinyFunctions { calls: 4_000, work_ns: 400_000 });
}

#[test]
fn matmul_leads_with_its_master_and_halo_with_its_drift() {
    let matmul = judge(&sample("matmul"));
    let master = Problem::Master { workers: 15, replacements: vec![Replacement::Broadcast, Replacement::Gather] };
    assert_eq!((&matmul.findings[0].problem, matmul.findings.len()), (&master, 1));
    assert!(matmul.findings[0].gain_ns < matmul.ledger.lost_ns() as u64);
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

#[test]
fn the_ledger_leaves_out_the_start_up_and_says_what_a_moment_is() {
    let mut run = Run::new(2);
    run.latency = 100;
    run.work(0, "load", 5_000).collective("Init", 0).work(0, "solve", 3_000).work(1, "solve", 1_000);
    let trace = run.collective("Alltoallv", 0).collective("Finalize", 0).open();
    let Ledger { judged, entries, .. } = judge(&trace).ledger;
    assert_eq!(judged.sentence(), "Judged: 5.1 µs to 8.2 µs. Left out: 5.1 µs of start-up, 100 ns of shut-down.");
    assert_eq!(entries.iter().map(|it| it.total_ns).collect::<Vec<_>>(), [4_000, 2_000, 200, 0, 0, 0, 0, 0]);
    let all = trace.ask(FindingsQuery(Scope::Exactly(TimeRange::ALL))).unwrap().ledger.judged;
    assert_eq!((all.length_ns, all.left_out), (8_300, Vec::new()));

    // Both ranks are in the transfer then, but only one has waited earlier in its call.
    let chain = |thread| trace.ask(ChainQuery { thread, time: 8_150 }).unwrap().len();
    let moment = trace.ask(MomentQuery { thread: 0, time: 8_150 }).unwrap().unwrap();
    assert_eq!([chain(0), chain(1)], [0, 1]);
    assert_eq!(moment.sentence(trace.outline()), "Rank 0 did not wait: these 100 ns in MPI_Alltoallv are transfer.");
}

#[test]
fn a_wait_in_an_uneven_exchange_is_no_transfer_when_the_clocks_are_a_little_off() {
    let mut run = Run::new(2);
    (run.latency, run.skews[0].0) = (10, 50);
    let found = judge(&run.work(0, "solve", 9_000).work(1, "solve", 1_000).collective("Alltoallv", 0).open());
    assert_eq!([Heading::Waiting, Heading::Transfer].map(|it| found.ledger.entry(it).total_ns), [8_010, 10]);
}

#[test]
fn small_messages_that_take_milliseconds_on_one_node_stall() {
    let transfer = |bytes: u64| {
        let mut run = Run::new(2);
        run.latency = 4_000_000;
        let text = run
            .synchronous_message(0, 1, bytes)
            .text()
            .replacen("_ns:0:", "_ns:1(2):", 1)
            .replace("1:0,1:0)", "1:1,1:1)");
        judge(&crate::common::open(&text)).findings.remove(0).problem
    };
    assert_eq!([8_000, 80_000_000].map(transfer), [true, false].map(|is_stalling| Problem::Transfer { is_stalling }));
}
