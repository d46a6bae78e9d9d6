//! Seeded runs made of every kind of call, each with one planted cause, as Extrae and as Score-P would record them.

mod ranks;
mod recorder;
mod team;

use std::process::Command;

use fastrand::Rng;
use trace_core::Trace;
use trace_core::model::TimeRange;
use trace_core::query::*;

use self::recorder::Recorder;
use crate::common::Folder;
use crate::common::job::assert_jobs_answer_alike;

const PYTHON: &str = "/usr/bin/python3";
const SEEDS: u64 = 150;

/// So many of them are also shared among several processes.
const SPREAD_SEEDS: u64 = 15;

/// What the first finding must be, if there is to be one.
#[derive(Debug)]
struct Planted {
    /// As in the JSON.
    problem: &'static str,
    place: Option<&'static str>,
    task: Option<u32>,
    /// How much shorter the same program is without the cause.
    gain_ns: i64,
}

/// Each program is run twice from one seed: with its cause, and without.
fn runs() -> impl Iterator<Item = (Recorder, Option<Planted>)> {
    (0..SEEDS).map(|seed| {
        let program = if seed % 5 == 4 { team::run } else { ranks::run };
        let (mended, _) = program(&mut Rng::with_seed(seed), false);
        let (run, planted) = program(&mut Rng::with_seed(seed), true);
        let gain_ns = run.end() - mended.end();
        (run, planted.map(|it| Planted { gain_ns, ..it }))
    })
}

#[test]
fn the_planted_cause_comes_first_in_paraver_traces() {
    for ((run, planted), seed) in runs().zip(0..) {
        let folder = Folder::with(&[("t.prv", run.prv().as_bytes()), ("t.pcf", run.pcf().as_bytes())]);
        check(&folder.open("t.prv"), planted, seed);
        (seed < SPREAD_SEEDS).then(|| assert_jobs_answer_alike(&folder.path("t.prv"), &[2 + seed as usize % 3]));
    }
}

#[test]
fn the_planted_cause_comes_first_in_otf2_archives() {
    if !Command::new(PYTHON).args(["-c", "import otf2"]).output().is_ok_and(|run| run.status.success()) {
        assert!(std::env::var_os("CI").is_none(), "this test needs python3-otf2");
        return eprintln!("skipped: python3-otf2 is not installed");
    }
    let mut script = [include_str!("../../../src/format/otf2/tests/archive.py"), "import os\n"].concat();
    for ((run, _), seed) in runs().zip(0..) {
        script += &format!("os.mkdir('{seed}'); os.chdir('{seed}')\n{}os.chdir('..')\n", run.otf2_script());
    }
    let folder = Folder::with(&[("write.py", script.as_bytes())]);
    let written = Command::new(PYTHON).arg("write.py").current_dir(folder.path("")).output().unwrap();
    assert!(written.status.success(), "{}", String::from_utf8_lossy(&written.stderr));
    runs().zip(0..).for_each(|((_, planted), seed)| check(&folder.open(&format!("{seed}/t.otf2")), planted, seed));
    for seed in 0..SPREAD_SEEDS {
        assert_jobs_answer_alike(&folder.path(&format!("{seed}/t.otf2")), &[4 - seed as usize % 3]);
    }
}

fn check(trace: &Trace, planted: Option<Planted>, seed: u64) {
    let found = trace.ask(FindingsQuery(Scope::Within(TimeRange::ALL))).unwrap();
    let (ledger, efficiency) = (&found.ledger, found.efficiency.as_ref().unwrap());
    let (range, context) = (ledger.judged.range, format!("seed {seed}: {planted:?}, {found:#?}"));
    assert_eq!((trace.outline().warnings.len(), trace.ask(ClockViolationsQuery).unwrap()), (0, 0), "{context}");

    // The ledger adds up, and the other figures are sums over it.
    let total = |heading| ledger.entry(heading).total_ns;
    let all = ledger.judged.length_ns as u64 * u64::from(ledger.threads);
    assert_eq!(Heading::ALL.map(total).iter().sum::<u64>(), all, "{context}");
    assert_eq!((efficiency.useful_ns, total(Heading::Unexplained)), (total(Heading::Useful), 0), "{context}");
    let waits = trace.ask(WaitSummaryQuery(range)).unwrap();
    let idling = waits.value(Metric::Pattern(trace_core::model::Pattern::OmpIdle));
    assert_eq!(waits.waiting.total_ns - idling, total(Heading::Waiting), "{context}");

    assert!(found.findings.iter().map(|it| it.gain_ns as f64).sum::<f64>() <= ledger.lost_ns(), "{context}");
    let predict =
        |function| trace.ask(PredictionQuery { what_if: WhatIf { function, ..WhatIf::default() }, range }).unwrap();
    assert_eq!(predict(None), range.duration(), "{context}");
    for path in trace.ask(BreakdownQuery::new(Metric::Time, range, None)).unwrap().paths {
        let balanced = predict(Some(FunctionChange { path: path.path, effect: Effect::Balanced }));
        assert!(balanced <= range.duration(), "balancing {}, {context}", path.name);
    }

    assert_eq!(found.is_healthy, Some(planted.is_none()), "{context}");
    let Some(planted) = planted else { return };
    let first = &found.findings[0];
    assert_eq!(serde_json::to_value(&first.problem).unwrap()["problem"], planted.problem, "{context}");
    assert!(planted.place.is_none_or(|place| first.place.contains(place)), "{context}");
    assert!(planted.task.is_none_or(|task| first.tasks.first() == Some(&task)), "{context}");
    assert!((first.gain_ns as i64 - planted.gain_ns).abs() <= planted.gain_ns / 5, "{context}");
}
