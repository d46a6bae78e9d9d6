//! How queries are classed, stopped and guarded.

use super::*;
use crate::analysis::waits::Analysis;
use crate::model::{Lanes, TimeRange};
use crate::platform::memory::Cached;
use crate::query::{CountsQuery, CurveQuery, WaitSummaryQuery};
use crate::summary::signal::{Signal, ThreadFunction};
use crate::testing::{RandomTrace, store_of};

fn random_trace() -> Trace {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("t.prv"), RandomTrace::new(1).text);
    std::fs::write(&path, &text).unwrap();
    let watch = LocalWatch { source: Source::locate(&path).unwrap(), fingerprint: String::new() };
    Trace::local(store_of(&text, 1 << 20), watch)
}

#[test]
fn a_picture_of_waits_counts_as_an_analysis_whenever_the_analysis_is_not_at_hand() {
    let trace = random_trace();
    let curve = |signal| Request::from(CurveQuery::new(signal, TimeRange::new(0, 9), Lanes::grouped([vec![0]]), 9));
    let (waits, states) =
        (curve(Signal::thread(ThreadFunction::CriticalPath, Default::default())), curve(Signal::states()));
    assert_eq!([&waits, &states].map(|it| trace.cost(it)), [Cost::Analysis, Cost::Picture]);
    trace.ask(WaitSummaryQuery(TimeRange::ALL)).unwrap();
    assert_eq!(trace.cost(&waits), Cost::Picture);
    trace.engine("").unwrap().shared::<Cached<Analysis>>().evict();
    assert_eq!(trace.cost(&waits), Cost::Analysis);
}

#[test]
fn a_running_query_stops_at_its_next_read_and_the_next_one_starts_afresh() {
    let (trace, progress) = (random_trace(), Progress::default());
    let running = trace.engine("").unwrap().context(&progress);
    progress.cancel();
    assert!(matches!(Request::from(CountsQuery(TimeRange::new(0, 9))).run(&running), Err(Error::Cancelled)));
    assert!(matches!(running.waits(), Err(Error::Cancelled)));
    assert!(!trace.analysis_progress().is_running());
    assert!(trace.ask(WaitSummaryQuery(TimeRange::ALL)).is_ok());
}

#[test]
fn an_abandoned_query_still_finishes_what_others_share() {
    let (trace, progress) = (random_trace(), Progress::default());
    let engine = trace.engine("").unwrap();
    let running = engine.context(&progress);
    progress.abandon();
    assert!(matches!(running.store.states(0..1, TimeRange::ALL), Err(Error::Cancelled)));
    assert!(running.waits().is_ok() && engine.has_analysis());
}

#[test]
fn a_panic_on_any_core_comes_back_as_an_error() {
    let outcome = catching_panics(|| Ok(rayon::join(|| (), || panic!("row {} is missing", std::hint::black_box(7)))));
    assert!(matches!(outcome, Err(Error::Fault(cause)) if cause == "row 7 is missing"));
}
