//! What changed between runs.

use crate::common::run::Run;
use crate::common::sample;
use trace_core::Trace;
use trace_core::model::{Pattern, TimeRange};
use trace_core::query::{Account, AccountQuery, Part};
use trace_core::runs::{Difference, Outcome};

fn account(trace: Trace) -> Account {
    trace.ask(AccountQuery(TimeRange::ALL)).unwrap()
}

fn run_of(ranks: usize, start_up: i64, work: i64) -> Account {
    let mut run = Run::new(ranks);
    run.work(0, "setup", start_up).collective("Init", 0);
    (0..ranks).for_each(|rank| _ = run.work(rank, "solve", work));
    account(run.collective("Finalize", 0).open())
}

fn amounts(difference: &Difference) -> Vec<(Part, i64)> {
    difference.parts.iter().map(|(part, change)| (part.clone(), change.amount().round() as i64)).collect()
}

#[test]
fn the_bars_add_up_for_any_two_runs() {
    let runs: Vec<Account> = (0..40).map(|seed| account(Run::random(seed, |_| (0, 0.0)).open())).collect();
    for [before, after] in runs.array_windows() {
        let difference = Difference::between(&[before], &[after]).unwrap();
        let sum: f64 = difference.parts.iter().map(|(_, change)| change.amount()).sum();
        assert!((sum - (after.duration_ns - before.duration_ns) as f64).abs() < 0.1, "{difference:?}");
        assert!(before.parts.iter().all(|(_, time)| *time > -2.0), "{:?}", before.parts);
    }
}

#[test]
fn a_case_worked_by_hand_has_its_bars() {
    let mut before = Run::new(2);
    before.collective("Init", 0).work(0, "old", 400).flush(0, 100).collective("Barrier", 0).collective("Finalize", 0);
    let difference = Difference::between(&[&account(before.open())], &[&run_of(4, 1_000, 150)]).unwrap();
    let expected = [
        (Part::Computation(Some("old".into())), -200),
        (Part::Waiting(Pattern::WaitAtBarrier), -200),
        (Part::Computation(Some("solve".into())), 150),
        (Part::StartUp, 1_000),
        (Part::Flushes, -100),
    ];
    assert_eq!(amounts(&difference), expected);
    assert_eq!(
        (difference.outcome, difference.processes, difference.runtime_ns.amount()),
        (Outcome::Faster, [2, 4], 650.0)
    );
    assert!(difference.functions.iter().any(|(name, change)| name == "old" && change.after.is_none()));
}

#[test]
fn a_change_is_noise_within_the_repeats_and_may_be_without_them() {
    let [a, b, c, d] = [1_000, 1_030, 1_100, 1_300].map(|work| run_of(2, 0, work));
    let outcome = |before: &[&Account], after: &[&Account]| Difference::between(before, after).unwrap().outcome;
    assert_eq!([outcome(&[&a], &[&b]), outcome(&[&a], &[&c])], [Outcome::PossiblyNoise, Outcome::Slower]);
    assert_eq!([outcome(&[&a, &d], &[&c]), outcome(&[&a, &a], &[&b, &b])], [Outcome::Noise, Outcome::Slower]);
}

#[test]
fn runs_that_cannot_be_compared_say_why() {
    let why = |before: &[&Account], after: &[&Account]| Difference::between(before, after).unwrap_err().to_string();
    assert!(why(&[&run_of(2, 0, 9), &run_of(3, 0, 9)], &[&run_of(2, 0, 9)]).contains("of the same size"));
    assert!(why(&[&account(sample("regions"))], &[&run_of(2, 0, 9)]).contains("different programs"));
}

#[test]
fn tuning_matmul_wins_its_waiting() {
    let difference = Difference::between(&[&account(sample("matmul"))], &[&account(sample("matmul_fixed"))]).unwrap();
    let waiting = amounts(&difference).into_iter().filter(|(part, _)| matches!(part, Part::Waiting(_)));
    assert_eq!(difference.parts[0].0, Part::Waiting(Pattern::LateSender));
    assert!(waiting.map(|(_, amount)| amount).sum::<i64>() as f64 / difference.judged_ns.amount() > 0.85);
}

#[test]
fn a_dynamic_schedule_trades_imbalance_for_overhead_in_the_middle_loop() {
    let [before, after] = ["loops_static", "loops_dynamic_1"].map(|name| account(sample(name)));
    let difference = Difference::between(&[&before], &[&after]).unwrap();
    let loops = &difference.regions.iter().find(|region| region.name == "solve").unwrap().loops;
    let traded = loops.iter().map(|it| it.imbalance_ns.amount() < -1e6 && it.overhead_ns.amount() > 1e6);
    assert_eq!(traded.collect::<Vec<_>>(), [false, true, false]);
    assert!(amounts(&difference).iter().any(|(part, amount)| *part == Part::OpenMpOverhead && *amount > 2_000_000));
}
