//! One trace on several processes, which threads play here. `tests/remote/mpi.rs` of the binary has real ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use trace_core::model::TimeRange;
use trace_core::query::{CountsQuery, FindingsQuery, Scope};
use trace_core::{Error, Progress, Trace};

use crate::common::Folder;
use crate::common::every_query::{Expected, requests};
use crate::common::job::{Job, assert_jobs_answer_alike};
use crate::common::run::Run;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn the_samples_get_the_answers_of_one_process() {
    for sample in ["waits.prv.gz", "hybrid.prv.gz", "matmul.prv.gz", "halo_small.prv.gz", "gpu_training.tgz"] {
        assert_jobs_answer_alike(&in_repository("assets/samples").join(sample), &[3]);
    }
    assert_jobs_answer_alike(&in_repository("tests/traces/tasks.prv"), &[2]);
}

#[test]
fn so_do_random_runs_with_wrong_clocks() {
    for seed in 0..8 {
        let run = Run::random(seed, |random| (random.i64(0..900), random.f64() / 20.0));
        assert_jobs_answer_alike(&run.folder().path("t.prv"), &[2 + seed as usize % 4]);
    }
}

#[test]
#[ignore = "needs the shared folder"]
fn so_do_other_peoples_traces() {
    let mut folders = vec![in_repository("../shared/traces")];
    let (cache, mut compared) = (tempfile::tempdir().unwrap(), 0);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let may_be_trace = path.is_dir() || trace_core::is_trace_name(&path);
            match may_be_trace.then(|| Trace::open_cached_in(&path, cache.path(), &Progress::default())) {
                Some(Ok(_)) => {
                    assert_jobs_answer_alike(&path, &[3]);
                    compared += 1;
                }
                _ if path.is_dir() => folders.push(path),
                _ => {}
            }
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn a_store_that_several_have_written_opens_alone_and_in_another_job() {
    let folder = Run::random(1, |_| (0, 0.0)).folder();
    let (path, cache) = (folder.path("t.prv"), folder.path("shared cache"));
    let expected = Expected::of(&folder.open("t.prv"));
    drop(Job::new(3).open(&path, &cache).unwrap());
    let stores = || Vec::from_iter(fs::read_dir(&cache).unwrap().map(|it| fs::read(it.unwrap().path()).unwrap()));
    let written = stores();
    expected.assert_of(&Trace::open_cached_in(&path, &cache, &Progress::default()).unwrap(), "alone");
    let job = Job::new(2);
    expected.assert_of(&job.open(&path, &cache).unwrap(), "on two");
    assert!(written.len() == 1 && stores() == written, "it was imported again");
}

#[test]
fn queries_that_are_stopped_at_any_moment_leave_the_job_in_step() {
    let (path, cache) = (in_repository("assets/samples/halo_small.prv.gz"), tempfile::tempdir().unwrap());
    let alone = Trace::open_cached_in(&path, cache.path(), &Progress::default()).unwrap();
    let (job, mut random) = (Job::new(3), fastrand::Rng::with_seed(1));
    let (trace, mut stopped) = (job.open(&path, cache.path()).unwrap(), 0);
    for request in requests(&alone) {
        let (progress, spins, abandons) = (&Progress::default(), random.u32(..300), random.bool());
        let outcome = thread::scope(|scope| {
            scope.spawn(move || {
                (0..spins).for_each(|_| thread::yield_now());
                if abandons { progress.abandon() } else { progress.cancel() }
            });
            trace.answer(&request, progress)
        });
        assert!(matches!(outcome, Ok(_) | Err(Error::Cancelled | Error::BadQuery(_))), "{request:?}: {outcome:?}");
        stopped += u32::from(matches!(outcome, Err(Error::Cancelled)));
    }
    assert!(stopped > 0);
    Expected::of(&alone).assert_of(&trace, "afterwards");
}

#[test]
fn damage_that_only_a_helper_meets_is_reported_by_the_first() {
    let records = "1:0:1:1:1:0:900:1\n1:0:1:2:1:0:900:1\n";
    let folder = Folder::with(&[("t.prv", format!("#Paraver (1):900_ns:0:1:2(1:1,1:1)\n{records}").as_bytes())]);
    let store = folder.path("t.weft");
    Trace::import(&folder.path("t.prv"), &store, &Progress::default()).unwrap();
    // The second thread's block is the last one before the directory.
    let mut bytes = fs::read(&store).unwrap();
    let directory = u64::from_le_bytes(bytes[bytes.len() - 24..][..8].try_into().unwrap());
    bytes[directory as usize - 1] ^= 1;
    fs::write(&store, bytes).unwrap();
    let job = Job::new(2);
    let trace = job.open(&store, &folder.cache()).unwrap();
    let errors =
        [trace.ask(CountsQuery(TimeRange::ALL)).err(), trace.ask(FindingsQuery(Scope::Within(TimeRange::ALL))).err()];
    for error in errors.map(|error| error.unwrap().to_string()) {
        assert!(error.contains("t.weft: the store is damaged (as another process found)"), "{error}");
    }
}
