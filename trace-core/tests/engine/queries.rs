//! Answers on traces small enough to work out on paper.

use crate::common::{Folder, HEADER};
use trace_core::Trace;
use trace_core::model::{Lanes, TimeRange};
use trace_core::query::*;
use trace_core::signal::Signal;

/// Rank 1 broadcasts 80 bytes; rank 0 sends two messages to rank 2, from two addresses of one line; all three reduce.
fn three_ranks() -> Trace {
    let prv = "#Paraver (1):1000_ns:0:1:3(1:1,1:1,1:1),1\nc:1:5:3:1:2:3\n\
        2:0:1:1:1:10:50000002:7:50100001:0:50100002:80:50100004:5\n2:0:1:1:1:100:50000002:0\n\
        2:0:1:2:1:90:50000002:7:50100001:80:50100002:0:50100004:5:50100003:1\n2:0:1:2:1:95:50000002:0\n\
        2:0:1:3:1:50:50000002:7:50100001:0:50100002:80:50100004:5\n2:0:1:3:1:110:50000002:0\n\
        2:0:1:1:1:200:50000001:1:70000001:1:80000001:1\n2:0:1:1:1:220:50000001:0\n\
        2:0:1:1:1:300:50000001:1:70000001:1:80000001:2\n2:0:1:1:1:340:50000001:0\n\
        2:0:1:3:1:150:50000001:2\n2:0:1:3:1:400:50000001:0\n\
        3:0:1:1:1:200:220:0:1:3:1:150:250:1000:7\n3:0:1:1:1:300:340:0:1:3:1:150:400:24:8\n\
        2:0:1:1:1:500:50000002:10:50100001:8:50100002:8:50100004:5\n2:0:1:1:1:600:50000002:0\n\
        2:0:1:2:1:540:50000002:10:50100001:8:50100002:8:50100004:5\n2:0:1:2:1:600:50000002:0\n\
        2:0:1:3:1:580:50000002:10:50100001:8:50100002:8:50100004:5\n2:0:1:3:1:600:50000002:0\n";
    let pcf = "EVENT_TYPE\n0 70000001 Caller\nVALUES\n1 main\n\n\
               EVENT_TYPE\n0 80000001 Line\nVALUES\n1 a.c:9 [./a.c:9, ./a]\n2 a.c:9 [./a.c:9, ./a]\n";
    Folder::with(&[("t.prv", prv.as_bytes()), ("t.pcf", pcf.as_bytes())]).open("t.prv")
}

fn profile_row(trace: &Trace, signal: Signal, range: TimeRange, row: usize) -> Vec<String> {
    let profile = trace.ask(ProfileQuery::new(signal, range)).unwrap();
    let describe =
        |cell: &ProfileCell| format!("{} {}x {}", profile.columns[cell.column as usize].name, cell.count, cell.time);
    profile.rows[row].cells.iter().map(describe).collect()
}

#[test]
fn the_profile_follows_the_range_and_merges_sites_with_equal_labels() {
    let (trace, range) = (three_ranks(), TimeRange::new(210, 550));
    let calls = profile_row(&trace, Signal::mpi_calls(), range, 0);
    assert_eq!(calls, ["Outside MPI 2x 240", "MPI_Send 2x 50", "MPI_Allreduce 1x 50"]);
    let sites = profile_row(&trace, Signal::mpi_call_sites(), range, 0);
    assert_eq!(sites, ["Outside MPI 2x 240", "MPI_Allreduce 1x 50", "MPI_Send at a.c:9 2x 50"]);
}

#[test]
fn the_profile_leaves_out_threads_that_never_call_mpi() {
    let trace = crate::common::open("#Paraver (1):100_ns:0:1:2(3:1,2:1)\n2:0:1:1:2:60:50000001:2\n");
    assert_eq!(profile_row(&trace, Signal::mpi_calls(), TimeRange::ALL, 0), ["Outside MPI 1x 60", "MPI_Recv 1x 40"]);
    assert_eq!(profile_row(&trace, Signal::mpi_calls(), TimeRange::ALL, 1), ["Outside MPI 1x 100"]);
}

#[test]
fn a_call_that_starts_as_another_kind_ends_is_not_lost() {
    let trace = crate::common::open(&format!(
        "{HEADER}2:1:1:1:1:0:50000003:19\n2:1:1:1:1:300:50000003:0\n2:1:1:1:1:300:50000001:2\n"
    ));
    let row = profile_row(&trace, Signal::mpi_calls(), TimeRange::ALL, 0);
    assert_eq!(row, ["Outside MPI 1x 0", "MPI_Recv 1x 700", "MPI_Comm_rank 1x 300"]);
}

#[test]
fn the_matrix_has_messages_and_collectives_as_separate_layers() {
    let trace = three_ranks();
    let cells = |layer, most, part: fn(&MatrixCell) -> f64| {
        trace.ask(MatrixQuery::new(layer, TimeRange::ALL, most)).unwrap().cells.iter().map(part).collect::<Vec<_>>()
    };
    assert_eq!(cells(MatrixLayer::Messages, 9, |it| it.bytes), [0., 0., 1024., 0., 0., 0., 0., 0., 0.]);
    assert_eq!(cells(MatrixLayer::Messages, 2, |it| it.time_ns), [0., 150., 0., 0.]);
    assert_eq!(cells(MatrixLayer::Collectives, 9, |it| it.bytes), [0., 4., 4., 84., 0., 84., 4., 4., 0.]);
    assert_eq!(cells(MatrixLayer::Collectives, 9, |it| it.count), [0., 1., 1., 2., 0., 2., 1., 1., 0.]);
    assert_eq!(cells(MatrixLayer::Collectives, 2, |it| it.bytes), [88., 88., 8., 0.]);
}

#[test]
fn details_give_the_message_and_the_caller() {
    let trace = three_ranks();
    let send = trace.ask(DetailsQuery::new(Signal::mpi_calls(), 0, 310)).unwrap();
    assert_eq!((send.label.as_deref(), send.range), (Some("MPI_Send"), TimeRange::new(300, 340)));
    assert_eq!(send.call.unwrap().callers, ["main, a.c:9"]);
    assert_eq!(send.messages.iter().map(|it| (it.receiver, it.bytes, it.tag)).collect::<Vec<_>>(), [(2, 24, 8)]);
    let messages_at = |time| trace.ask(DetailsQuery::new(Signal::mpi_calls(), 2, time)).unwrap().message_count;
    assert_eq!([120, 399, 400].map(messages_at), [0, 2, 0]);
}

#[test]
fn a_collective_knows_its_members_and_root() {
    let details = three_ranks().ask(DetailsQuery::new(Signal::mpi_calls(), 2, 60)).unwrap();
    let collective = details.call.unwrap().collective.unwrap();
    assert_eq!((collective.communicator, collective.size, collective.root), (Some(5), 3, Some(1)));
    let members: Vec<_> = collective.members.iter().map(|it| (it.thread, it.range.start, it.received_bytes)).collect();
    assert_eq!(members, [(0, 10, 80), (1, 90, 0), (2, 50, 80)]);
}

#[test]
fn collectives_of_a_cut_trace_are_matched_by_time() {
    let barrier = |task, start, end| format!("2:0:1:{task}:1:{start}:50000002:8\n2:0:1:{task}:1:{end}:50000002:0\n");
    let records =
        [barrier(1, 0, 10), barrier(1, 300, 500), barrier(2, 490, 502), barrier(1, 700, 800), barrier(2, 790, 801)];
    let details = crate::common::open(&format!("{HEADER}{}", records.concat())).ask(DetailsQuery::new(
        Signal::mpi_calls(),
        1,
        495,
    ));
    let members = details.unwrap().call.unwrap().collective.unwrap().members;
    assert_eq!(members.iter().map(|member| member.range.start).collect::<Vec<_>>(), [300, 490]);
}

#[test]
fn arrows_thin_out_to_the_largest_and_say_how_many_there_are() {
    let message =
        |time| format!("3:0:1:1:1:{time}:{time}:0:1:2:1:{time}:{}:{}:0\n", time + 1, if time == 777 { 99 } else { 1 });
    let trace = crate::common::open(&format!("{HEADER}{}", (0..999).map(message).collect::<String>()));
    let arrows = |range| trace.ask(ArrowsQuery::new(range, Lanes::each(0..2), 0..2, 40)).unwrap();
    let all = arrows(TimeRange::new(0, 1_000));
    assert_eq!((all.total, all.shown.len()), (999, 16));
    assert!(all.shown.iter().any(|arrow| arrow.message.bytes == 99));
    let few = arrows(TimeRange::new(100, 130));
    assert_eq!((few.total, few.shown.len()), (31, 31));
}

#[test]
fn a_function_nested_in_itself_counts_each_call_and_its_time_once() {
    let events =
        [(0, "60000019:1"), (100, "60000019:1"), (200, "50000001:2"), (250, "50000001:0"), (300, "60000019:0")];
    let records: String = events.iter().map(|(time, pair)| format!("2:1:1:1:1:{time}:{pair}\n")).collect();
    let trace = crate::common::open(&format!("{HEADER}{records}2:1:1:1:1:500:60000019:0\n"));
    let functions = |range| {
        let describe = |it: FunctionTime| format!("{} {} {} {}", it.name, it.calls, it.inclusive_ns, it.exclusive_ns);
        trace.ask(FunctionsQuery(range)).unwrap().into_iter().map(describe).collect::<Vec<_>>()
    };
    assert_eq!(functions(TimeRange::ALL), ["User function 1 2 500 450", "MPI_Recv 1 50 50"]);
    assert_eq!(functions(TimeRange::new(240, 280)), ["User function 1 2 40 30", "MPI_Recv 1 10 10"]);
}

#[test]
fn parallelism_and_useful_duration_come_from_running_states() {
    let trace =
        crate::common::open(&format!("{HEADER}1:1:1:1:1:0:500:1\n1:2:1:2:1:250:1000:1\n1:1:1:1:1:500:1000:3\n"));
    let range = trace.outline().range();
    let curve = trace.ask(CurveQuery::new(Signal::parallelism(), range, Lanes::each([0]), 2)).unwrap().remove(0);
    assert_eq!(
        curve.columns.iter().map(|it| (it.least, it.mean, it.most)).collect::<Vec<_>>(),
        [(1., 1.5, 2.), (1., 1., 1.)]
    );
    let extent = |range| trace.ask(ValueExtentQuery::new(Signal::useful_duration(), range, Lanes::each(0..2))).unwrap();
    assert_eq!(extent(range), Some(ValueExtent { least: 500.0, most: 750.0 }));
    assert_eq!(extent(TimeRange::new(0, 250)), Some(ValueExtent { least: 500.0, most: 500.0 }));
}

/// Rank 0 runs main > solve > MPI_Recv and then main > MPI_Recv; rank 1 only main. Values 1 and 3 are both `main`.
fn with_functions() -> Trace {
    let events = [
        (1, 0, "60000019:1:60000119:1"),
        (1, 100, "60000019:2"),
        (1, 150, "50000001:2"),
        (1, 250, "50000001:0"),
        (1, 300, "60000019:0"),
    ];
    let later = [
        (1, 400, "50000001:2"),
        (1, 700, "50000001:0"),
        (1, 900, "60000019:0"),
        (2, 0, "60000019:3"),
        (2, 500, "60000019:0"),
    ];
    let records: String =
        events.iter().chain(&later).map(|(task, time, pairs)| format!("2:1:1:{task}:1:{time}:{pairs}\n")).collect();
    let pcf = "EVENT_TYPE\n0 60000019 F\nVALUES\n1 main\n2 solve\n3 main\n\nEVENT_TYPE\n0 60000119 L\nVALUES\n1 a.c:7 [src/a.c:7, ./a]\n";
    Folder::with(&[("t.prv", format!("{HEADER}{records}").as_bytes()), ("t.pcf", pcf.as_bytes())]).open("t.prv")
}

fn tree_lines(trace: &Trace, range: TimeRange) -> Vec<String> {
    let line = |CallPath { depth, time, .. }: &CallPath| {
        format!(
            "{depth} {} {}x {} {} {}..{}",
            time.name, time.calls, time.inclusive_ns, time.exclusive_ns, time.least_ns, time.most_ns
        )
    };
    trace.ask(CallTreeQuery(range)).unwrap().paths.iter().map(line).collect()
}

#[test]
fn the_call_tree_has_each_path_with_its_spread_over_ranks() {
    let trace = with_functions();
    let whole = [
        "0 main 2x 1400 900 500..900",
        "1 MPI_Recv 1x 300 300 0..300",
        "1 solve 1x 200 100 0..200",
        "2 MPI_Recv 1x 100 100 0..100",
    ];
    assert_eq!(tree_lines(&trace, TimeRange::ALL), whole);
    assert_eq!(tree_lines(&trace, TimeRange::new(260, 360)), ["0 main 2x 200 160 100..100", "1 solve 1x 40 40 0..40"]);
}

#[test]
fn without_user_functions_the_tree_comes_from_the_callers() {
    let lines = tree_lines(&three_ranks(), TimeRange::new(190, 400));
    assert_eq!(lines, ["0 MPI_Recv 1x 210 210 0..210", "0 main 2x 60 0 0..60", "1 MPI_Send 2x 60 60 0..60"]);
}

#[test]
fn a_function_that_ends_beneath_another_does_not_end_that() {
    let events = [(0, "60000019:1"), (100, "60000018:1"), (200, "60000019:0"), (500, "60000018:0")];
    let records: String = events.iter().map(|(time, pair)| format!("2:1:1:1:1:{time}:{pair}\n")).collect();
    let functions = crate::common::open(&format!("{HEADER}{records}")).ask(FunctionsQuery(TimeRange::ALL)).unwrap();
    assert_eq!(
        functions.iter().map(|it| (it.calls, it.inclusive_ns, it.exclusive_ns)).collect::<Vec<_>>(),
        [(1, 400, 400), (1, 200, 100)]
    );
}

#[test]
fn a_thread_unfolds_into_its_stack_and_calls_are_found_in_order() {
    let trace = with_functions();
    let stack = Signal::call_stack(0);
    assert_eq!(trace.ask(RowCountQuery(stack.clone())).unwrap(), 3);
    let frame = |depth| trace.ask(DetailsQuery::new(stack.clone(), depth, 200)).unwrap();
    assert_eq!([0, 1, 2].map(|depth| frame(depth).label.unwrap()), ["main", "solve", "MPI_Recv"]);
    assert_eq!(frame(0).source.map(|source| (source.file, source.line)), Some(("src/a.c".to_owned(), 7)));

    let find =
        |which| trace.ask(InstanceQuery { value: frame(2).value, which }).unwrap().map(|it| (it.range.start, it.depth));
    let found = [Which::Longest, Which::After(0, 0), Which::After(150, 0), Which::After(400, 0), Which::Before(400, 0)]
        .map(find);
    assert_eq!(found, [Some((400, 1)), Some((150, 2)), Some((400, 1)), None, Some((150, 2))]);
}
