//! `Trace::open_remote`, against the same trace opened here.

use std::thread;

use trace_core::model::TimeRange;
use trace_core::query::*;
use trace_core::signal::Signal;
use trace_core::{Error, Progress, Trace};

use crate::every_query::{Expected, picture};
use crate::host::{Host, open_with, wait_until};

const TRACE: &str = "#Paraver (1):1000_ns:0:1:1(2:1)\n1:0:1:1:1:0:1000:1\n";

fn open_here(host: &Host, name: &str) -> Trace {
    Trace::open_cached_in(&host.path(name), &host.path("laptop/cache"), &Progress::default()).unwrap()
}

fn assert_same_answers(remote: &Trace, local: &Trace) {
    Expected::of(local).assert_of(remote, &remote.path().display().to_string());
}

#[test]
fn every_kind_of_request_gets_the_local_answer() {
    let host = Host::new();
    for sample in ["waits", "hybrid", "halo_small"] {
        host.add_sample(sample, sample);
        let name = format!("{sample}.prv.gz");
        assert_same_answers(&host.open(&name), &open_here(&host, &format!("home/{name}")));
    }
    let gpus = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/samples/gpu_training.tgz");
    assert_same_answers(&host.open(gpus), &open_here(&host, gpus));
}

#[test]
fn times_and_values_keep_64_bits() {
    let host = Host::new();
    let (end, value) = (95_000_000_000_000_003_i64, i64::MAX - 1);
    let records = format!("1:0:1:1:2:1:{end}:1\n2:0:1:1:2:1:7:{value}\n");
    host.write("home/t.prv", &format!("#Paraver (1):{end}_ns:0:1:1(2:1)\n{records}"));
    let query = DetailsQuery::new(Signal::states(), 1, end / 2);
    let details = host.open("t.prv").ask(query.clone()).unwrap();
    assert_eq!(details, open_here(&host, "home/t.prv").ask(query).unwrap());
    assert!([end, value].iter().all(|number| format!("{details:?}").contains(&number.to_string())), "{details:?}");
}

#[test]
fn clocks_are_aligned_there_and_the_server_ends_with_the_last_trace() {
    let host = Host::new();
    host.add_sample("waits", "t");
    let progress = &Progress::default();
    let aligned = host.open("~/t.prv.gz").with_aligned_clocks(progress).unwrap();
    assert_same_answers(&aligned, &open_here(&host, "home/t.prv.gz").with_aligned_clocks(progress).unwrap());
    assert_eq!(aligned.path().to_str().unwrap(), format!("cluster:{}", host.path("home/t.prv.gz").display()));
    drop(aligned);
    wait_until(|| !host.is_serving());
}

#[test]
fn progress_and_a_changed_file_come_across() {
    let host = Host::new();
    host.add_sample("waits", "t");
    let progress = Progress::default();
    let trace = open_with(&host.ssh(), "cluster:", &progress).unwrap();
    assert!(progress.bytes().0 > 0 && progress.connecting().is_none());
    trace.ask(WaitSummaryQuery(TimeRange::ALL)).unwrap();
    wait_until(|| trace.analysis_progress().bytes().0 > 0);
    assert!(!trace.watch().has_changed());
    host.write("home/t.pcf", "");
    wait_until(|| trace.watch().has_changed());
}

#[test]
fn a_cancelled_analysis_stops_and_can_be_asked_for_again() {
    let host = Host::new();
    host.add_sample("waits", "t");
    let trace = host.open("t.prv.gz");
    let (query, progress) = (WaitSummaryQuery(TimeRange::ALL), Progress::default());
    progress.cancel();
    assert!(matches!(trace.ask_with(query.clone(), &progress), Err(Error::Cancelled)));
    assert_eq!(trace.ask(picture(&trace)).unwrap().size, [300, 200]);
    assert!(trace.ask(query).unwrap().waiting.total_ns > 0);
}

#[test]
fn a_job_in_the_queue_is_shown_and_can_be_cancelled() {
    let (host, progress) = (Host::new(), Progress::default());
    let mut ssh = host.ssh();
    ssh.launcher = host.script("srun", "while echo 'srun: job 7 queued' >&2; do sleep 0.1; done");
    thread::scope(|scope| {
        let opening = scope.spawn(|| open_with(&ssh, "cluster:t.prv", &progress));
        wait_until(|| progress.connecting().as_deref() == Some("srun: job 7 queued"));
        progress.cancel();
        assert!(matches!(opening.join().unwrap(), Err(Error::Cancelled)));
    });
    assert!(!host.is_serving());
}

#[test]
fn a_lost_connection_wakes_those_that_wait_and_refuses_the_rest() {
    let host = Host::new();
    host.write("home/t.prv", TRACE);
    let trace = host.open("t.prv");
    assert!(trace.watch().lost_connection().is_none() && host.signal("-STOP"));
    thread::scope(|scope| {
        let waiting = scope.spawn(|| trace.ask(picture(&trace)));
        assert!(host.signal("-KILL"));
        assert!(matches!(waiting.join().unwrap(), Err(Error::Disconnected { .. })));
    });
    assert!(trace.ask(TopologyQuery).unwrap_err().to_string().starts_with("the connection to cluster is lost"));
    assert!(trace.watch().lost_connection().is_some());
}

#[test]
fn a_part_is_saved_on_the_host_and_over_nothing() {
    let host = Host::new();
    host.write("home/t.prv", TRACE);
    let trace = host.open("t.prv");
    let save = |output: &str| {
        trace.ask(SavePartQuery { range: TimeRange::new(0, 400), threads: vec![0], output: output.into() })
    };
    for elsewhere in ["part.prv", "other:part.prv"] {
        assert!(save(elsewhere).unwrap_err().to_string().contains("give a name such as cluster:part.prv"));
    }
    save("cluster:~/part.prv").unwrap();
    assert_eq!(open_here(&host, "home/part.prv").outline().duration, 400);
    assert!(save("cluster:t.prv").unwrap_err().to_string().contains("there is such a file already"));
    assert_eq!(host.read("home/t.prv"), TRACE);
}
