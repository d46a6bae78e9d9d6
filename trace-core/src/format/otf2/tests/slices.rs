//! What an archive says beyond the events of a Paraver trace.

use super::write;
use crate::model::{ConstructKind, FlowKind, FunctionGroup, Lock, Pattern, TimeRange, Wanted};
use crate::query::{FunctionsQuery, SavePartQuery, WaitSummaryQuery};

#[test]
fn requests_lead_from_the_call_that_starts_them_to_the_call_that_completes_them() {
    let script = r#"
a = Archive()
zero, one = a.ranks(2)
irecv, ibarrier, wait, waitall = [a.region("MPI_" + it, MPI) for it in "Irecv Ibarrier Wait Waitall".split()]
zero.call(0, 2, irecv, ("MpiIrecvRequest", 1, 8))
zero.call(10, 12, ibarrier, ("NonBlockingCollectiveRequest", 11, 4))
zero.call(20, 30, wait, ("NonBlockingCollectiveComplete", 29, 0, 0, NONE, 0, 0, 4))
zero.call(40, 42, ibarrier, ("NonBlockingCollectiveRequest", 41, 4))
zero.call(50, 60, waitall, ("NonBlockingCollectiveComplete", 58, 0, 0, NONE, 0, 0, 4), ("MpiIrecv", 59, 1, 0, 5, 1, 8))
a.close()
"#;
    let Some(written) = write(script) else { return };
    let mut flows = Vec::new();
    let store = written.import();
    let read = store.for_each_log(0..1, Wanted::Everything, TimeRange::ALL, |_, log| {
        flows.extend(log.flows(FlowKind::Request).map(|it| (it.from.unwrap().range.start, it.to.range.start)));
    });
    read.unwrap();
    assert_eq!(flows, [(10, 20), (40, 50), (0, 50)]);
}

#[test]
fn locks_keep_their_ids() {
    let script = r#"
a = Archive()
thread, = a.ranks(1)
take, give = [a.region(it, OPENMP) for it in ["omp_set_lock", "omp_unset_lock"]]
for time, lock in [(0, 5), (100, 6), (200, 5)]:
    thread.call(time, time + 10, take, ("ThreadAcquireLock", time + 9, OPENMP, lock, 0))
    thread.call(time + 20, time + 30, give, ("ThreadReleaseLock", time + 21, OPENMP, lock, 0))
a.close()
"#;
    let Some(written) = write(script) else { return };
    let mut taken = Vec::new();
    let store = written.import();
    let read = store.for_each_log(0..1, Wanted::Everything, TimeRange::ALL, |_, log| {
        taken.extend(log.constructs.iter().filter_map(|it| match it.kind {
            ConstructKind::TakeLock(Lock::Numbered(id)) => Some((it.range.start, id as u32)),
            _ => None,
        }));
    });
    read.unwrap();
    assert_eq!(taken, [(0, 5), (100, 6), (200, 5)]);
}

#[test]
fn a_call_with_large_counts_is_analysed_like_its_plain_form() {
    let script = r#"
a = Archive()
allreduce, send, recv = [a.region(f"MPI_{it}_c", MPI) for it in ["Allreduce", "Send", "Recv"]]
zero, one = a.ranks(2)
for rank, start in [(zero, 0), (one, 700)]:
    rank.call(start, 1000, allreduce, ("MpiCollectiveBegin", start), ("MpiCollectiveEnd", 1000, 11, 0, NONE, 8, 8))
zero.call(1000, 1400, recv, ("MpiRecv", 1400, 1, 0, 0, 8))
one.call(1300, 1310, send, ("MpiSend", 1300, 0, 0, 0, 8))
a.close()
"#;
    let Some(written) = write(script) else { return };
    let waits = written.open("t.otf2").ask(WaitSummaryQuery(TimeRange::ALL)).unwrap();
    assert_eq!([Pattern::WaitAtNxn, Pattern::LateSender].map(|it| waits.patterns[&it].total_ns), [700, 300]);
}

#[test]
fn a_saved_part_keeps_the_groups_of_its_functions() {
    let script = r#"
a = Archive()
thread, = a.ranks(1)
for place, region in enumerate([a.region("solve"), a.region("write", role=27), a.region("cudaMalloc", CUDA)]):
    thread.call(100 * place, 100 * place + 30 - place, region)
a.close()
"#;
    let Some(written) = write(script) else { return };
    let part = SavePartQuery { range: TimeRange::ALL, threads: vec![0], output: written.path("part.prv") };
    written.open("t.otf2").ask(part).unwrap();
    for name in ["t.otf2", "part.prv"] {
        let functions = written.open(name).ask(FunctionsQuery(TimeRange::ALL)).unwrap();
        let groups: Vec<_> = functions.iter().map(|it| it.group).collect();
        assert_eq!(groups, [FunctionGroup::Application, FunctionGroup::Io, FunctionGroup::Gpu], "{name}");
    }
}

#[test]
fn a_team_keeps_its_barriers_where_two_functions_open_each_region() {
    let script = r#"
a = Archive()
master, = a.ranks(1)
worker = a.location(1, 1, "OMP thread 1")
parallel, task, barrier = [a.region(name, OPENMP, role) for name, role in [("parallel", 5), ("implicit task", 5), ("barrier", 16)]]
master.call(0, 100, parallel, ("call", 1, 99, task, ("call", 20, 98, barrier)))
worker.call(5, 99, task, ("call", 90, 98, barrier))
a.close()
"#;
    let Some(written) = write(script) else { return };
    let waits = written.open("t.otf2").ask(WaitSummaryQuery(TimeRange::ALL)).unwrap();
    assert_eq!(waits.patterns[&Pattern::OmpBarrier].total_ns, 70);
}
