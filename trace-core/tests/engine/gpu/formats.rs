//! One small run as Extrae and Nsight Systems write it, and what other writers of Chrome's format do.

use trace_core::Trace;
use trace_core::model::{Level, Pattern, TimeRange};
use trace_core::query::*;

use crate::common::Folder;

fn waiting(trace: &Trace, pattern: Pattern) -> u64 {
    trace.ask(WaitSummaryQuery(trace.outline().range())).unwrap().patterns[&pattern].total_ns
}

/// A host copies from 100 to 200, launches `scale` at 300, and waits for it from 320 until it ends at 900.
#[track_caller]
fn assert_is_the_small_run(trace: &Trace) {
    let found = trace.ask(DevicesQuery(Scope::Exactly(TimeRange::ALL))).unwrap();
    let device = &found.devices[0];
    let times = [device.span_ns, device.compute_ns, device.copy_ns, device.idle_for_host_ns];
    assert_eq!((device.operations, times, &*found.kernels[0].name), (2, [790, 550, 80, 160], "scale(int)"));
    assert_eq!(waiting(trace, Pattern::DeviceSync), 90 + 580);
    let paths = trace.ask(BreakdownQuery::new(Metric::Time, trace.outline().range(), None)).unwrap().paths;
    let path = paths.iter().find(|it| it.name == "scale(int)").unwrap().path;
    let what_if = WhatIf { function: Some(FunctionChange { path, effect: Effect::Faster(2.0) }), ..WhatIf::default() };
    assert_eq!(trace.ask(PredictionQuery { what_if, range: trace.outline().range() }).unwrap(), 1_000 - 275);
}

#[test]
fn extraes_streams_are_found_in_the_old_numbers_and_the_new() {
    for (calls, kernels) in [(63_000_000, 63_000_006), (63_000_001, 63_000_019), (63_500_000, 63_500_007)] {
        let call = |value, start, end| {
            format!("2:0:1:1:1:{start}:{calls}:{value}\n1:0:1:1:1:{start}:{end}:15\n2:0:1:1:1:{end}:{calls}:0\n")
        };
        let prv = format!(
            "#Paraver (1):1000_ns:0:1:1(2:1)\n1:0:1:1:1:0:100:1\n{}{}{}1:0:1:1:1:910:1000:1\n1:0:1:1:2:110:190:17\n\
             3:0:1:1:1:100:100:0:1:1:2:190:190:64:1\n3:0:1:1:1:300:300:0:1:1:2:350:350:0:2\n\
             1:0:1:1:2:350:900:1\n2:0:1:1:2:350:{kernels}:1\n2:0:1:1:2:900:{kernels}:0\n",
            call(3, 100, 200),
            call(1, 300, 310),
            call(4, 320, 910)
        );
        let pcf = format!("EVENT_TYPE\n0 {kernels} Kernel\nVALUES\n1 _Z5scalei\n");
        assert_is_the_small_run(&Folder::with(&[("t.prv", prv.as_bytes()), ("t.pcf", pcf.as_bytes())]).open("t.prv"));
    }
}

#[test]
fn a_gpu_that_idles_without_recorded_launches_is_said_to_idle() {
    let kernel = |start: u32| {
        let end = start + 1_000;
        format!("1:0:1:1:2:{start}:{end}:1\n2:0:1:1:2:{start}:63000006:1\n2:0:1:1:2:{end}:63000006:0\n")
    };
    let prv = format!("#Paraver (1):900000_ns:0:1:1(2:1)\n1:0:1:1:1:0:900000:1\n{}{}", kernel(1_000), kernel(800_000));
    let pcf = b"EVENT_TYPE\n0 63000006 Kernel\nVALUES\n1 scale\n";
    let trace = Folder::with(&[("t.prv", prv.as_bytes()), ("t.pcf", pcf)]).open("t.prv");
    let verdict = trace.ask(FindingsQuery(Scope::Exactly(TimeRange::ALL))).unwrap().verdict();
    assert!(verdict.contains("They idle for most of the rest"), "{verdict}");
}

#[cfg(feature = "sqlite")]
#[test]
fn nsights_exports_of_two_ranks_are_one_run_with_their_messages() {
    let folder = Folder::with(&[("other.nsys-rep", b"NVIDIA Tegra Profiler Report")]);
    for rank in 0..2 {
        let (process, (call, start)) = (5_i64 << 24, [(6, 990), (7, 920)][rank]);
        let sql = format!(
            "CREATE TABLE StringIds (id, value);
             INSERT INTO StringIds VALUES (1, 'cudaMemcpy_v3020'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaDeviceSynchronize_v3020'),
               (4, 'scale(int)'), (6, 'MPI_Send'), (7, 'MPI_Recv');
             CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid);
             INSERT INTO NVTX_EVENTS VALUES (0, 1000, 59, 'solve, op_id = 3', {process} + 5);
             CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
             INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 200, {process} + 5, 1, 1), (300, 310, {process} + 5, 2, 2), (320, 910, {process} + 5, 3, 3);
             CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, globalPid, deviceId, streamId, correlationId, copyKind);
             INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (110, 190, {process}, 0, 7, 1, 1);
             CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, deviceId, streamId, correlationId, demangledName);
             INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (350, 900, {process}, 0, 7, 2, 4);
             CREATE TABLE MPI_RANKS (globalTid, rank);
             INSERT INTO MPI_RANKS VALUES ({process} + 5, {rank});
             CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, commHandle, tag, remoteRank, size);
             INSERT INTO MPI_P2P_EVENTS VALUES ({start}, 995, {process} + 5, {call}, 77 + {rank}, 4, 1 - {rank}, 8);"
        );
        rusqlite::Connection::open(folder.path(&format!("r{rank}.sqlite"))).unwrap().execute_batch(&sql).unwrap();
    }
    assert_is_the_small_run(&folder.open("r0.sqlite"));
    let both = folder.open("");
    assert_eq!((both.outline().hierarchy.rows(Level::Task), waiting(&both, Pattern::LateSender)), (2, 70));
    let refusal = folder.try_open("other.nsys-rep").err().unwrap().to_string();
    assert!(refusal.contains("nsys export --type sqlite"), "{refusal}");
}

#[test]
fn any_writers_pairs_asynchronous_slices_counters_and_flows_are_read_but_not_judged() {
    let text = r#"[{"ph":"M","pid":"a","name":"process_name","args":{"name":"Server"}},
        {"ph":"E","pid":"a","ts":9}, {"ph":"B","pid":"a","ts":0,"name":"outer"}, {"ph":"X","pid":"a","ts":"5","dur":"7","name":"crossing"},
        {"ph":"b","pid":"a","cat":"net","id":1,"ts":1,"name":"get"}, {"ph":"b","pid":"a","cat":"net","id":2,"ts":2,"name":"get"},
        {"ph":"e","pid":"a","cat":"net","id":1,"ts":4}, {"ph":"e","pid":"a","cat":"net","id":2,"ts":8},
        {"ph":"C","pid":"a","ts":3,"name":"queue","args":{"length":2.5}}, {"ph":"i","pid":"a","ts":3,"name":"tick"},
        {"ph":"s","pid":"a","ts":1,"id":7}, {"ph":"f","pid":"b","ts":10,"id":7}, {"ph":"X","pid":"b","ts":11,"dur":1,"name":"reply"}, {},"#;
    let utf_16: Vec<u8> = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf_16] {
        let trace = Folder::with(&[("t.json", bytes)]).open("t.json");
        let (outline, mut times) = (trace.outline(), trace.ask(FunctionsQuery(TimeRange::ALL)).unwrap());
        times.sort_by(|one, other| one.name.cmp(&other.name));
        let times = Vec::from_iter(times.iter().map(|it| (&*it.name, it.calls, it.inclusive_ns)));
        assert_eq!(times, [("crossing", 1, 7_000), ("get", 2, 9_000), ("outer", 1, 9_000), ("reply", 1, 1_000)]);
        assert_eq!(
            (outline.hierarchy.rows(Level::Thread), &*outline.row_name(Level::Task, 0), outline.warnings.len()),
            (4, "Server", 0)
        );
        let types = Vec::from_iter(outline.event_types.iter().filter_map(|&it| outline.labels.event_type(it)));
        assert_eq!(types, ["User function", "Instant", "queue length"]);
        assert_eq!(
            trace.ask(LinksQuery { thread: 0, range: TimeRange::new(0, 9_000) }).unwrap()[0].other.name,
            "reply"
        );
        assert_eq!(trace.ask(FindingsQuery(Scope::Within(TimeRange::ALL))).unwrap().is_healthy, None);
    }
}

#[test]
fn gloos_collectives_are_matched_within_their_groups_and_the_first_thread_waits_for_them() {
    let folder = Folder::with(&[]);
    // Ranks 0 and 1 reduce together, and so do 2 and 3, of which the last comes much later.
    for (rank, (came, ended)) in
        [(1_000, 2_100), (2_000, 2_100), (1_500, 9_100), (9_000, 9_100)].into_iter().enumerate()
    {
        let slice = |name: &str, tid, start: i64, end: i64| {
            format!(
                r#"{{"ph":"X","cat":"cpu_op","name":"{name}","pid":1,"tid":{tid},"ts":{start},"dur":{}}}"#,
                end - start
            )
        };
        let events = [
            slice("c10d::allreduce_", 1, came - 10, came),
            slice("gloo:all_reduce", 2, came, ended),
            slice("update", 1, ended + 20, 9_500),
        ];
        let about =
            format!(r#"{{"rank":{rank},"pg_config":[{{"ranks":[0,1,2,3]}},{{"ranks":[0,1]}},{{"ranks":[2,3]}}]}}"#);
        let text = format!(r#"{{"host_name":"node","distributedInfo":{about},"traceEvents":[{}]}}"#, events.join(","));
        std::fs::write(folder.path(&format!("{rank}.json")), text).unwrap();
    }
    let trace = folder.open("");
    assert_eq!([Pattern::GpuCollective, Pattern::WaitForHelper].map(|it| waiting(&trace, it)), [8_500_000, 8_900_000]);
}

#[test]
fn other_json_beside_a_trace_is_no_trace() {
    let folder = Folder::with(&[("t.prv", crate::common::HEADER.as_bytes()), ("results.json", b"{\"time\": 3}")]);
    assert_eq!(folder.open("").outline().format, "paraver");
    let refusal = folder.try_open("results.json").err().unwrap().to_string();
    assert!(
        refusal.ends_with("results.json: this is no Chrome trace: at byte 11, it has no array \"traceEvents\""),
        "{refusal}"
    );
}
