//! What EZTrace leaves out of an archive, and what it names without a role.

use super::write;
use crate::Trace;
use crate::model::{Pattern, TimeRange};
use crate::query::*;

/// Each location is in `Working` from 0 until the script ends it with `finish`.
fn recorded(locations: &str, script: &str) -> Option<Trace> {
    let start = format!(
        r#"
a = Archive(length=10**9)
rows = {locations}
names = {{}}
def f(name):
    if name not in names: names[name] = a.region(name)
    return names[name]
def finish(*ends):
    for row, end in zip(rows, ends): row.Leave(end * MS, f("Working"))
    f("EZTrace finalize")
    a.close()
MS = 10**6
for row in rows: row.Enter(0, f("Working"))
"#
    );
    let trace = write(&[&start, script].concat())?.open("t.otf2");
    assert_eq!(trace.outline().warnings, [""; 0]);
    Some(trace)
}

const TWO_THREADS: &str = "a.ranks(1) + [a.location(1, 1, 'Thread 1')]";

fn judge(trace: &Trace) -> Findings {
    trace.ask(FindingsQuery(Scope::Within(TimeRange::ALL))).unwrap()
}

fn first(trace: &Trace) -> (Problem, String, u64) {
    let Finding { problem, place, gain_ns, .. } = judge(trace).findings.remove(0);
    (problem, place, (gain_ns + 500_000) / 1_000_000)
}

#[test]
fn a_receive_that_has_no_completion_is_inferred_and_work_is_named_after_the_next_call() {
    let script = r#"
rows[0].call(10 * MS, 10 * MS + 1, f("MPI_Irecv"), ("MpiIrecvRequest", 10 * MS, 7))
rows[0].call(10 * MS + 2, 90 * MS + 5, f("MPI_Wait"))
rows[1].call(90 * MS, 90 * MS + 1, f("MPI_Send"), ("MpiSend", 90 * MS, 0, 0, 0, 8))
finish(91, 91)
"#;
    let Some(trace) = recorded("a.ranks(2)", script) else { return };
    let [wait] = &trace.ask(ChainQuery { thread: 0, time: 90_000_003 }).unwrap()[..] else { panic!() };
    assert_eq!((wait.pattern, wait.is_inferred, wait.range.end), (Pattern::LateSender, true, 90_000_000));
    assert_eq!(wait.cause.as_ref().unwrap().delays[0].name, "computation before MPI_Send");
    assert_eq!((trace.outline().counts.messages, trace.outline().inferred_messages), (1, 1));
}

#[test]
fn its_file_calls_are_io() {
    let script = r#"
for row in rows: row.call(10 * MS, 70 * MS, f("fwrite"))
finish(80, 80)
"#;
    let Some(trace) = recorded("a.ranks(2)", script) else { return };
    assert_eq!(first(&trace), (Problem::Io, "fwrite".into(), 60));
}

#[test]
fn with_ompt_the_implicit_tasks_are_the_region_and_a_worker_leaves_its_barrier_late() {
    let script = r#"
master, worker = rows
task, barrier = f("OpenMP implicit task"), f("OpenMP implicit barrier")
master.Enter(1, task)
for start in 0, 100 * MS:
    master.call(start + 2, start + 90 * MS + 9, f("OpenMP parallel"),
                ("call", start + 3, start + 90 * MS + 8, task, ("call", start + 90 * MS, start + 90 * MS + 7, barrier)))
    worker.Enter(start + 6, task)
    worker.Enter(start + 10 * MS, barrier)
    if start == 0:
        worker.Leave(100 * MS + 4, barrier)
        worker.Leave(100 * MS + 5, task)
finish(191, 191)
"#;
    let Some(trace) = recorded(TWO_THREADS, script) else { return };
    assert_eq!(first(&trace), (Problem::LoopImbalance, "OpenMP implicit task".into(), 80));
}

#[test]
fn a_run_is_not_called_healthy_where_its_waiting_would_look_like_work() {
    let Some(blind) = recorded(TWO_THREADS, "rows[0].call(1, 2, f('pthread_create'))\nfinish(80, 80)") else { return };
    assert_eq!((judge(&blind).is_healthy, judge(&blind).efficiency), (None, None));
    let puts = "for row in rows: row.call(MS, MS + 9, f('MPI_Put'))\n";
    let with =
        |more: &str| judge(&recorded("a.ranks(2)", &format!("{puts}{more}\nfinish(80, 80)")).unwrap()).is_healthy;
    assert_eq!(
        [with(""), with("for row in rows: row.call(2 * MS, 2 * MS + 9, f('MPI_Win_fence'))")],
        [None, Some(true)]
    );
}
