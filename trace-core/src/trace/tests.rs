//! How queries are classed, stopped and guarded.

use super::*;
use crate::analysis::waits::Analysed;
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
    Trace(Place::Local(Box::new(Local::new(store_of(&text, 1 << 20), None, watch)), None))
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
    trace.on_all_rows("", &Progress::default()).unwrap().engine.shared::<Cached<Analysed>>().evict();
    assert_eq!(trace.cost(&waits), Cost::Analysis);
}

#[test]
fn a_running_query_stops_at_its_next_read_and_the_next_one_starts_afresh() {
    let (trace, progress) = (random_trace(), Progress::default());
    let running = trace.on_all_rows("", &progress).unwrap();
    progress.cancel();
    assert!(matches!(Request::from(CountsQuery(TimeRange::new(0, 9))).run(&running), Err(Error::Cancelled)));
    assert!(matches!(running.waits(), Err(Error::Cancelled)));
    assert!(!trace.analysis_progress().is_running());
    assert!(trace.ask(WaitSummaryQuery(TimeRange::ALL)).is_ok());
}

#[test]
fn an_abandoned_query_still_finishes_what_others_share() {
    let (trace, progress) = (random_trace(), Progress::default());
    let running = trace.on_all_rows("", &progress).unwrap();
    progress.abandon();
    assert!(matches!(running.store.states(0..1, TimeRange::ALL), Err(Error::Cancelled)));
    assert!(running.waits().is_ok() && running.engine.has_analysis());
}

#[test]
fn a_panic_on_any_core_comes_back_as_an_error() {
    let outcome = catching_panics(|| Ok(rayon::join(|| (), || panic!("row {} is missing", std::hint::black_box(7)))));
    assert!(matches!(outcome, Err(Error::Fault(cause)) if cause == "row 7 is missing"));
}

mod kept {
    use std::fmt::Write;
    use std::fs;

    use super::*;
    use crate::query::{Colouring, FindingsQuery, Scope, Timeline, TimelineQuery};
    use crate::store::LeastRecords;

    /// Enough steps for several slabs and an overview.
    fn write_trace(folder: &Path) -> PathBuf {
        let (mut random, mut text) = (fastrand::Rng::with_seed(3), "#Paraver (1):1_ns:0:1:2(1:1,1:1)\n".to_owned());
        for task in 1..=2 {
            let mut time = 0;
            for step in 0..70_000 {
                let end = time + if random.u16(..9_000) == 0 { 3_000_000 } else { random.i64(0..400) };
                writeln!(text, "1:0:1:{task}:1:{time}:{end}:{}", [1, random.i64(3..6)][step % 2]).unwrap();
                time = end;
            }
        }
        fs::write(folder.join("t.prv"), text).unwrap();
        folder.join("t.prv")
    }

    /// It keeps everything, or nothing.
    fn open(path: &Path, keeps: bool) -> Trace {
        let mut trace = Trace::open_cached_in(path, &path.with_file_name("cache"), &Progress::default()).unwrap();
        let (Place::Local(local, _), least) = (&mut trace.0, if keeps { 0 } else { u64::MAX }) else { panic!() };
        local.engine.shelf.as_mut().unwrap().least_records = LeastRecords { for_answers: least, for_signals: least };
        trace
    }

    fn kept_files(path: &Path) -> Vec<PathBuf> {
        let files = fs::read_dir(path.with_file_name("cache")).unwrap().map(|entry| entry.unwrap().path());
        files.filter(|file| file.extension().is_some_and(|it| it == "kept")).collect()
    }

    fn picture(trace: &Trace, range: TimeRange) -> Timeline {
        let colours = Colouring::Categories((0..6).map(|it| [it * 20; 3]).collect());
        trace.ask(TimelineQuery::new(Signal::states(), range, Lanes::each([0, 1]), [300, 40], colours)).unwrap()
    }

    #[test]
    fn a_picture_from_kept_slabs_or_the_overview_equals_one_from_the_records() {
        let folder = tempfile::tempdir().unwrap();
        let path = write_trace(folder.path());
        let (plain, mut random) = (open(&path, false), fastrand::Rng::with_seed(4));
        let whole = plain.outline().range();
        picture(&open(&path, true), whole);
        assert_eq!(kept_files(&path).len(), 1);
        for _ in 0..12 {
            let start = random.i64(0..whole.end);
            let range = TimeRange::new(start, whole.end.min(start + (300 << random.u8(..10))));
            assert_eq!(picture(&open(&path, true), range), picture(&plain, range), "{range:?}");
        }
        let (rough, exact) = (picture(&open(&path, true), whole), picture(&plain, whole));
        assert_eq!((&rough.shares, &rough.bars), (&exact.shares, &exact.bars));
        assert!(!exact.bars.is_empty() && rough.pixels != exact.pixels, "the overview was not used");
        // A quarter of a column, between the darkest colour and the brightest.
        let brightness =
            |it: &Timeline, column| it.pixels[column..].iter().step_by(300).map(|it| it & 0xff).sum::<u32>();
        assert!((0..300).all(|column| brightness(&rough, column).abs_diff(brightness(&exact, column)) <= 40 * 100 / 4));
    }

    #[test]
    fn a_kept_answer_needs_no_analysis_and_a_damaged_file_never_changes_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = write_trace(folder.path());
        let part = TimeRange::new(5_000_000, 5_100_000);
        let ask =
            |trace: &Trace| (trace.ask(FindingsQuery(Scope::Within(TimeRange::ALL))).unwrap(), picture(trace, part));
        let right = ask(&open(&path, false));
        assert!(kept_files(&path).is_empty());
        ask(&open(&path, true));
        let again = open(&path, true);
        assert!(ask(&again) == right && !again.is_analysed());
        drop(again);
        for (file, bytes) in kept_files(&path).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())) {
            let mut damaged = bytes.clone();
            damaged[..bytes.len() * 3 / 4].iter_mut().step_by(97).for_each(|byte| *byte ^= 1);
            for contents in [&damaged[..], &bytes[..bytes.len() - 5], &[]] {
                fs::write(&file, contents).unwrap();
                assert!(ask(&open(&path, true)) == right);
            }
        }
    }

    #[test]
    fn a_copy_with_corrected_clocks_is_kept_with_its_answers_and_never_served_damaged_or_stale() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.prv");
        // The receive ends before the send begins.
        let write = |send: i64| {
            let (end, header) = (send + 10, "#Paraver (1):9000_ns:0:1:2(1:1,1:1)");
            let receive = "2:0:1:2:1:100:50000001:2\n2:0:1:2:1:200:50000001:0";
            let message = format!("3:0:1:1:1:{send}:{end}:0:1:2:1:100:200:8:0");
            let calls = format!("2:0:1:1:1:{send}:50000001:1\n{message}\n2:0:1:1:1:{end}:50000001:0");
            fs::write(&path, format!("{header}\n{receive}\n{calls}\n")).unwrap();
        };
        let ask = |keeps| {
            let recorded = open(&path, keeps);
            let violations = recorded.ask(ClockViolationsQuery).unwrap();
            let copy = recorded.with_aligned_clocks(&Progress::default()).unwrap();
            let violations = [violations, copy.ask(ClockViolationsQuery).unwrap()];
            let shift = copy.outline().clock_correction.as_ref().unwrap().largest_ns;
            ((violations, shift), recorded.is_analysed() || copy.is_analysed())
        };
        write(500);
        let right = ([1, 0], 300);
        assert_eq!([ask(false), ask(true), ask(true)], [(right, true), (right, true), (right, false)]);
        let copy = kept_files(&path).into_iter().max_by_key(|file| file.metadata().unwrap().len()).unwrap();
        let mut bytes = fs::read(&copy).unwrap();
        bytes[20] ^= 1;
        fs::write(&copy, bytes).unwrap();
        assert_eq!(ask(true), (right, true));
        write(1_500);
        assert_eq!(ask(true), (([1, 0], 1_300), true));
    }
}
