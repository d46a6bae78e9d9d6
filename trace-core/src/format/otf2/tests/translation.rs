//! What the records of an archive become in the model.

use std::collections::BTreeSet;

use super::super::types;
use super::{assert_warnings, events, sends, states, write};
use crate::format::paraver::extrae::{self, OPENMP_FUNCTION, USER_FUNCTION};
use crate::model::{FunctionGroup, Level, Message, TimeRange};
use crate::query::SavePartQuery;
use crate::{Progress, Trace};

const MESSAGES: &str = r#"
a = Archive()
zero, one, two = a.ranks(3)
a.communicator(7, [2, 0])
send, isend, recv, irecv, wait = [a.region("MPI_" + it, MPI) for it in "Send Isend Recv Irecv Waitall".split()]
zero.call(0, 12, send, ("MpiSend", 11, 0, 7, 5, 100))
zero.call(20, 22, isend, ("MpiIsend", 21, 0, 7, 5, 999, 1))
zero.MpiRequestCancelled(23, 1)
zero.call(30, 32, isend, ("MpiIsend", 31, 0, 7, 5, 200, 1))
zero.call(40, 42, send, ("MpiSend", 41, 1, 0, 5, 300))
one.call(1, 9, recv, ("MpiRecv", 8, 2, 0, 5, 1))
two.call(2, 4, irecv, ("MpiIrecvRequest", 3, 8))
two.call(5, 7, irecv, ("MpiIrecvRequest", 6, 9))
two.call(50, 60, wait, ("MpiIrecv", 55, 1, 7, 5, 200, 9), ("MpiIrecv", 56, 1, 7, 5, 100, 8))
a.close()
"#;

#[test]
fn receives_meet_sends_in_the_order_of_their_posting() {
    let Some(written) = write(MESSAGES) else { return };
    let store = written.import();
    let times = |it: &Message| [it.logical_send, it.physical_send, it.logical_receive, it.physical_receive];
    let messages: Vec<_> = sends(&store, 0).iter().map(|it| (it.receiver, times(it), it.bytes, it.tag)).collect();
    assert_eq!(messages, [(2, [0, 11, 2, 56], 100, 5), (2, [30, 31, 5, 55], 200, 5)]);
    assert_eq!(events(&store, 2, &[extrae::MPI_POINT_TO_POINT]), "2:MPI_Irecv 4:0 5:MPI_Irecv 7:0 50:MPI_Waitall 60:0");
    assert_eq!(states(&store, 2), [(0, 2, 2), (2, 4, 11), (4, 5, 1), (5, 7, 11), (7, 50, 1), (50, 60, 8)]);
    let counts = store.outline.counts;
    assert_eq!((counts.calls, counts.messages, counts.message_bytes), (8, 4, 1599));
    assert_warnings(
        &store,
        &["no receive is recorded for 1 of the sends", "no send is recorded for 1 of the receives"],
    );
}

#[test]
fn an_archive_opens_under_any_name_and_saves_as_paraver() {
    let Some(written) = write(MESSAGES) else { return };
    let cache = tempfile::tempdir().unwrap();
    let open = |name| Trace::open_cached_in(&written.path(name), cache.path(), &Progress::default()).unwrap();
    assert_eq!(open("").outline().format, "otf2");
    std::fs::rename(written.path("t.otf2"), written.path("anchor")).unwrap();
    let trace = open("anchor");
    assert_eq!(open("").outline(), trace.outline());

    let range = TimeRange::ALL;
    trace.ask(SavePartQuery { range, threads: vec![0, 1, 2], output: written.path("part.prv") }).unwrap();
    let part = open("part.prv");
    assert_eq!((part.outline().counts.messages, part.outline().counts.states), (2, trace.outline().counts.states));
    assert!(part.outline().warnings.is_empty());

    assert!(!trace.watch().has_changed());
    std::fs::write(written.path(&format!("t/{}.evt", 1_u64 << 40)), "").unwrap();
    assert!(trace.watch().has_changed());
}

#[test]
fn many_messages_pass_through_batches_and_the_temporary_file() {
    let script = r#"
a = Archive()
zero, one = a.ranks(2)
send = a.region("MPI_Send", MPI)
for it in range(30000):
    zero.call(9 * it, 9 * it + 2, send, ("MpiSend", 9 * it + 1, 1, 0, it % 3, it))
    one.MpiRecv(9 * it + 5, 0, 0, it % 3, it)
a.close()
"#;
    let Some(written) = write(script) else { return };
    let store = written.import();
    let times = sends(&store, 0).into_iter().map(|it| (it.bytes, it.logical_send, it.physical_receive));
    assert!(times.eq((0..30_000).map(|it| (it, 9 * it, 9 * it + 5))));
    assert_warnings(&store, &[]);
}

#[test]
fn collectives_have_their_arguments_at_their_entry() {
    let script = r#"
a = Archive()
zero, one = a.ranks(2)
a.communicator(7, [1, 0])
bcast, ibarrier, wait, new = [a.region(it) for it in ["MPI_Bcast()", "mpi_ibarrier_", "MPI_Wait", "MPI_Init_thread"]]
for rank in zero, one:
    rank.call(0, 5, new, ("call", 1, 2, wait))
    rank.call(10, 20, bcast, ("MpiCollectiveBegin", 11), ("MpiCollectiveEnd", 19, 1, 7, 0, 16, 8))
    rank.call(30, 32, ibarrier, ("NonBlockingCollectiveRequest", 31, 4))
    rank.call(40, 50, wait, ("NonBlockingCollectiveComplete", 49, 0, 0, NONE, 0, 0, 4))
a.CartDimension(0, "x", 2, 0)
a.CartTopology(0, "ring", 7, [0])
a.CartCoordinate(0, 1, [1])
a.close()
"#;
    let Some(written) = write(script) else { return };
    let store = written.import();
    let arguments: Vec<u32> = (extrae::COLLECTIVE_SENT_BYTES..=extrae::COLLECTIVE_COMMUNICATOR).collect();
    assert_eq!(events(&store, 0, &arguments), "10:16 10:8 10:2 30:0 30:0 30:1");
    assert_eq!(events(&store, 1, &[extrae::COLLECTIVE_IS_ROOT]), "10:1");
    assert_eq!(store.outline.communicators[1].tasks, [1, 0]);
    assert_eq!(events(&store, 0, &[extrae::MPI_COLLECTIVE]), "10:MPI_Bcast 20:0 30:MPI_Ibarrier 32:0");
    assert_eq!(events(&store, 0, &[extrae::MPI_OTHER]), "0:MPI_Init_thread 5:0");
    assert_eq!(events(&store, 0, &[USER_FUNCTION]), "1:MPI_Wait 2:0");
    let calls = store.outline.program.functions.values().filter(|it| it.name.starts_with("MPI_"));
    assert_eq!(calls.map(|it| it.group).collect::<BTreeSet<_>>(), [FunctionGroup::Mpi].into());
    assert_eq!(states(&store, 0)[..3], [(0, 5, 15), (5, 10, 1), (10, 20, 13)]);
    assert_eq!(store.outline.grid.as_ref().unwrap().coordinates, [[Some(1), None]]);
    assert_eq!(events(&store, 0, &[*extrae::COORDINATES.start()]), "0:1");
}

#[test]
fn teams_locks_and_tasks_give_extraes_states() {
    let script = r#"
a = Archive()
master, = a.ranks(1)
worker = a.location(1, 1, "OMP thread 1")
parallel, barrier, critical, block, task = [a.region(name, OPENMP, role, 12) for name, role in
    [("parallel", 5), ("barrier", 16), ("critical", 12), ("block", 13), ("task", 34)]]
master.ThreadFork(0, OPENMP, 2)
for thread in master, worker:
    thread.ThreadTeamBegin(10, 0)
    thread.Enter(10, parallel)
master.call(20, 40, critical, ("ThreadAcquireLock", 25, OPENMP, 0, 0), ("call", 25, 35, block),
            ("ThreadReleaseLock", 36, OPENMP, 0, 0))
worker.call(20, 50, barrier, ("ThreadTaskSwitch", 22, 0, 0, 1), ("Enter", 22, task), ("ThreadTaskSwitch", 24, 0, 1, 0),
            ("ThreadTaskSwitch", 26, 0, 0, 1), ("Leave", 28, task), ("ThreadTaskComplete", 28, 0, 0, 1))
for thread in master, worker:
    thread.Leave(60, parallel)
    thread.ThreadTeamEnd(60, 0)
master.ThreadJoin(70, OPENMP)
worker.ThreadTeamBegin(80, 0)
worker.ThreadTeamEnd(90, 0)
a.close()
"#;
    let Some(written) = write(script) else { return };
    let store = written.import();
    assert_eq!(
        states(&store, 0),
        [(0, 10, 7), (10, 20, 1), (20, 25, 5), (25, 35, 1), (35, 40, 5), (40, 60, 1), (60, 70, 7)]
    );
    assert_eq!(states(&store, 1)[6..], [(28, 50, 5), (50, 60, 1), (80, 90, 1)]);
    assert_eq!(events(&store, 0, &[extrae::OPENMP_PARALLEL, OPENMP_FUNCTION]), "0:REGION (open) 10:parallel 60:0 70:0");
    assert_eq!(events(&store, 0, &[extrae::OPENMP_LOCK]), "20:Lock 25:Locked status 36:Unlock 36:0");
    assert_eq!(events(&store, 1, &[extrae::OPENMP_BARRIER]), "20:Begin 50:0");
    assert_eq!(events(&store, 1, &[USER_FUNCTION]), "20:barrier 22:task 24:0 26:task 28:0 50:0");
    let parallel = store.outline.program.functions.values().find(|it| it.name == "parallel").unwrap();
    let source = parallel.source.as_ref().unwrap();
    assert_eq!((parallel.group, &*source.file, source.line), (FunctionGroup::OpenMp, "main.c", 12));
    assert_warnings(&store, &[]);
}

#[test]
fn samples_unwind_into_calls() {
    let script = r#"
a = Archive()
thread, = a.ranks(1)
main, f, g = map(a.region, ["main", "f", "g"])
for id, (region, parent) in enumerate([(main, NONE), (f, 0), (g, 1), (g, 0)]):
    a.CallingContext(id, region, NONE, parent)
for time, context, distance in [(0, 2, 4), (10, 2, 1), (20, 2, 2), (30, 1, 1)]:
    thread.CallingContextSample(time, context, distance, 0)
thread.CallingContextEnter(40, 3, 2)
thread.CallingContextLeave(50, 3)
thread.CallingContextSample(60, 0, 0, 0)
a.close()
"#;
    let Some(written) = write(script) else { return };
    let store = written.import();
    assert_eq!(events(&store, 0, &[USER_FUNCTION]), "0:main 0:f 0:g 20:0 20:g 30:0 40:0 40:g 50:0 60:0");
    assert_warnings(&store, &[]);
}

#[test]
fn streams_are_threads_and_metrics_go_to_what_they_describe() {
    let script = r##"
a = Archive()
zero, one = a.ranks(2)
a.LocationGroup(9, "Context", 2, 0, 2)
stream, meter = a.location(1, 9, "CUDA[0:7]", STREAM), a.location(2, 1, "", METRICS)
stream.call(10, 20, a.region("kernel", CUDA))
a.MetricMember(0, "PAPI_TOT_INS", "", 1, 0, UINT64, 1, 0, "#")
a.MetricMember(1, "power", "", 0, 17, DOUBLE, 1, 0, "W")
a.MetricMember(2, "energy", "", 0, 0, UINT64, 1, -3, "J")
a.MetricClass(0, [0], 0, 2)
a.MetricClass(1, [1, 2], 2, 1)
a.MetricInstance(2, 1, meter.id, 1, 9)
for time, value in [(0, 100), (5, 130), (9, 190)]:
    one.metric(time, 0, value)
meter.metric(7, 2, 1.5e-300, 2500)
a.close()
"##;
    let Some(written) = write(script) else { return };
    let store = written.import();
    let labels = &store.outline.labels;
    assert_eq!(labels.rows[&Level::Thread], ["Rank 0", "Rank 0, CUDA[0:7]", "Rank 1"]);
    assert_eq!(labels.rows[&Level::Node], ["host"]);
    assert_eq!(states(&store, 1), [(10, 20, 1)]);
    assert_eq!(events(&store, 2, &[42_000_050]), "0:0 5:30 9:60");
    let metric = |name| {
        let (&event_type, _) = labels.events.iter().find(|(_, it)| it.name == name).unwrap();
        let events = store.events(1..2, &[event_type], TimeRange::ALL).unwrap().remove(0);
        events.iter().map(|event| (event.time, labels.number(event))).collect::<Vec<_>>()
    };
    assert_eq!(metric("power [W]"), [(7, 1.5e-300)]);
    assert_eq!(metric("energy [J]"), [(7, 2.5)]);
}

#[test]
fn files_windows_parameters_and_flushes_become_events() {
    let script = r#"
a = Archive()
thread, = a.ranks(1)
a.IoRegularFile(0, "out.dat", 0)
a.IoHandle(3, "fd", 0, 0, 0, NONE, NONE)
a.Parameter(0, "phase", 0)
thread.call(0, 10, a.region("write", role=27), ("IoOperationBegin", 1, 3, 1, 0, 64, 0), ("IoOperationComplete", 9, 3, 60, 0))
thread.call(10, 20, a.region("MPI_Put", MPI), ("RmaPut", 11, 0, 0, 512, 0))
thread.BufferFlush(30, 40)
thread.ParameterString(30, 0, a.string("setup"))
thread.MeasurementOnOff(50, 2)
thread.MeasurementOnOff(60, 1)
a.close()
"#;
    let Some(written) = write(script) else { return };
    let store = written.import();
    assert_eq!(states(&store, 0), [(0, 10, 12), (10, 20, 20), (20, 30, 1), (30, 40, 12), (40, 50, 1), (50, 60, 14)]);
    assert_eq!(
        events(&store, 0, &[types::IO_OPERATION, types::IO_FILE, types::IO_BYTES]),
        "1:Write 1:out.dat 9:0 9:60"
    );
    assert_eq!(events(&store, 0, &[extrae::MPI_ONE_SIDED, extrae::ONE_SIDED_BYTES]), "10:MPI_Put 11:512 20:0");
    assert_eq!(events(&store, 0, &[extrae::FLUSH, types::FIRST_PARAMETER]), "30:Begin 30:setup 40:0");
}

#[test]
fn time_counts_in_nanoseconds_from_an_offset_that_is_near() {
    for (offset, expected, warnings) in
        [("9 * 10**16 - 30", "10:f 1010:0", &[][..]), ("0", "0:f 1000:0", &["long before"])]
    {
        let script = format!(
            r#"
a = Archive(ticks_per_second=3 * 10**9, offset={offset}, length=9 * 10**16 + 3000 - ({offset}))
a.ranks(1)[0].call(9 * 10**16, 9 * 10**16 + 3000, a.region("f"))
a.close()
"#
        );
        let Some(written) = write(&script) else { return };
        let store = written.import();
        assert_eq!(events(&store, 0, &[USER_FUNCTION]), expected);
        assert_warnings(&store, warnings);
    }
}

#[test]
fn a_one_sided_target_is_a_rank_of_its_windows_communicator() {
    let script = r#"
a = Archive()
first, second, third = a.ranks(3)
a.communicator(1, [2, 0])
a.RmaWin(0, "window", 1, 0)
first.call(10, 20, a.region("MPI_Get", MPI), ("RmaGet", 11, 0, 0, 512, 0))
a.close()
"#;
    let Some(written) = write(script) else { return };
    assert_eq!(events(&written.import(), 0, &[extrae::ONE_SIDED_TARGET]), "11:2");
}
