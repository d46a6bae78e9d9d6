//! What becomes of a query that is superseded, dropped or ends in a panic.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use trace_core::model::TimeRange;
use trace_core::query::FlushesQuery;
use trace_core::{Progress, Trace};

use super::Waker;
use super::worker::{Slot, Worker};

fn worker(cache: &tempfile::TempDir) -> Worker {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traces/pingpong.prv.gz");
    Worker::start(Trace::open_cached_in(path.as_ref(), cache.path(), &Progress::default()).unwrap(), Waker::default())
}

#[test]
fn a_panic_is_shown_as_an_error_and_the_thread_answers_on() {
    struct Broken;
    impl<T> From<Vec<T>> for Broken {
        fn from(_: Vec<T>) -> Self {
            panic!("no such row")
        }
    }
    let cache = tempfile::tempdir().unwrap();
    let (worker, mut broken, mut sound) = (worker(&cache), Slot::<_, Broken>::default(), Slot::<_>::default());
    broken.ask(&worker, FlushesQuery(TimeRange::ALL));
    sound.ask(&worker, FlushesQuery(TimeRange::ALL));
    sound.wait(&worker);
    assert_eq!(broken.error().unwrap(), "this failed through a fault in Weft (no such row)");
    assert!(sound.latest().is_some());
}

#[test]
fn queries_that_are_superseded_or_dropped_are_not_answered() {
    static GATE: Mutex<()> = Mutex::new(());
    static ANSWERS: AtomicUsize = AtomicUsize::new(0);
    /// Holds up the one thread for tables while the gate is locked.
    struct Counted;
    impl<T> From<Vec<T>> for Counted {
        fn from(_: Vec<T>) -> Self {
            drop(GATE.lock());
            ANSWERS.fetch_add(1, SeqCst);
            Self
        }
    }
    let cache = tempfile::tempdir().unwrap();
    let (worker, gate) = (worker(&cache), GATE.lock());
    let [mut first, mut dropped, mut asked_twice] = [(); 3].map(|()| Slot::<_, Counted>::default());
    let query = |end| FlushesQuery(TimeRange::new(0, end));
    first.ask(&worker, query(1));
    dropped.ask(&worker, query(2));
    asked_twice.ask(&worker, query(3));
    asked_twice.ask(&worker, query(4));
    drop((dropped, gate));
    asked_twice.wait(&worker);
    assert_eq!(ANSWERS.load(SeqCst), 2);
    assert!(asked_twice.latest().unwrap().query == query(4) && asked_twice.error().is_none());
}
