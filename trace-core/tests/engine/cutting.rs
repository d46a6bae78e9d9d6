//! The cutter, the filter and saving a part. The records expected of the first two are those that `paramedir` writes.

use std::fs;
use std::path::PathBuf;

use crate::common::Folder;
use trace_core::edit::{Tool, apply};
use trace_core::model::{Level, TimeRange};
use trace_core::query::SavePartQuery;
use trace_core::{Progress, Result, Trace};

/// Rank 1 waits for a message in a function, rank 2 sends two messages, and rank 3 computes throughout.
const PRV: &str = "\
#Paraver (01/01/2026 at 00:00):1000_ns:1(3):1:3(1:1,1:1,1:1),2
c:1:1:3:1:2:3
c:1:2:1:1
1:1:1:1:1:0:100:1
1:2:1:2:1:0:300:1
1:3:1:3:1:0:1000:1
2:1:1:1:1:50:60000019:1
1:1:1:1:1:100:400:3
2:1:1:1:1:100:50000001:2:42000050:10:70000001:7
1:2:1:2:1:300:350:4
2:2:1:2:1:300:50000001:1:42000050:30
3:2:1:2:1:300:310:1:1:1:1:100:400:64:1
1:2:1:2:1:350:500:1
2:2:1:2:1:350:50000001:0:42000050:5
1:1:1:1:1:400:600:1
2:1:1:1:1:400:50000001:0:42000050:20
1:2:1:2:1:500:800:4
2:2:1:2:1:500:50000001:1:42000050:15
3:2:1:2:1:500:510:3:1:3:1:520:550:8:2
1:1:1:1:1:600:1000:1
2:1:1:1:1:600:60000019:0
1:2:1:2:1:800:1000:1
2:2:1:2:1:800:50000001:0:42000050:9
";

const PCF: &str = "\
STATES
0 Idle
1 Running
3 Waiting a message
4 Blocking Send

EVENT_TYPE
9 50000001 MPI Point-to-point
VALUES
0 Outside MPI
1 MPI_Send
2 MPI_Recv

EVENT_TYPE
7 42000050 Instructions

EVENT_TYPE
0 60000019 User function
VALUES
0 End
1 solve
";

const ROW: &str = "LEVEL THREAD SIZE 3\nleft\nmiddle\nright\n";

const RANGE: &str = "<by_time>1</by_time><minimum_time>200</minimum_time><maximum_time>700</maximum_time>";

fn folder() -> Folder {
    Folder::with(&[("t.prv", PRV.as_bytes()), ("t.pcf", PCF.as_bytes()), ("t.row", ROW.as_bytes())])
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

fn records(prv: &str) -> Vec<&str> {
    prv.lines().filter(|line| line.starts_with(['1', '2', '3'])).collect()
}

fn try_run(folder: &Folder, tools: &[Tool], trace: &str, xml: &str, output: Option<&str>) -> Result<PathBuf> {
    fs::write(folder.path("options.xml"), format!("<config>{xml}</config>")).unwrap();
    apply(
        tools,
        &folder.path(trace),
        &folder.path("options.xml"),
        output.map(|name| folder.path(name)).as_deref(),
        &Default::default(),
    )
}

fn run(tools: &[Tool], xml: &str) -> String {
    let folder = folder();
    fs::read_to_string(try_run(&folder, tools, "t.prv", xml, None).unwrap()).unwrap()
}

fn cut(options: &str) -> String {
    run(&[Tool::Cutter], &format!("<cutter>{RANGE}{options}</cutter>"))
}

fn save(trace: &Trace, range: [i64; 2], threads: &[u32], output: PathBuf) -> Result<()> {
    trace.ask(SavePartQuery { range: TimeRange::new(range[0], range[1]), threads: threads.to_vec(), output })
}

#[test]
fn a_cut_keeps_whole_states_and_their_times_by_default() {
    let options = "";
    let expected = [
        "1:2:1:2:1:0:300:1",
        "1:3:1:3:1:0:1000:1",
        "1:1:1:1:1:100:400:3",
        "1:2:1:2:1:300:350:4",
        "2:2:1:2:1:300:50000001:1:42000050:0",
        "1:2:1:2:1:350:500:1",
        "2:2:1:2:1:350:50000001:0:42000050:5",
        "1:1:1:1:1:400:600:1",
        "2:1:1:1:1:400:50000001:0:42000050:0",
        "1:2:1:2:1:500:800:4",
        "2:2:1:2:1:500:50000001:1:42000050:15",
        "3:2:1:2:1:500:510:3:1:3:1:520:550:8:2",
        "1:1:1:1:1:600:1000:1",
        "2:1:1:1:1:600:60000019:0",
        "2:1:1:1:1:1000:42000050:0",
        "2:2:1:2:1:1000:50000001:0",
        "2:2:1:2:1:1000:42000050:0",
    ];
    let prv = cut(options);
    assert_eq!(records(&prv), expected);
    assert!(prv.starts_with("#Paraver (01/01/2026 at 00:00):1000_ns:1(3):"), "{prv}");
}

#[test]
fn a_cut_breaks_states_and_starts_at_zero() {
    let options = "<original_time>0</original_time>";
    let expected = [
        "1:2:1:2:1:0:100:1",
        "1:3:1:3:1:0:500:1",
        "1:1:1:1:1:0:200:3",
        "1:2:1:2:1:100:150:4",
        "2:2:1:2:1:100:50000001:1:42000050:0",
        "1:2:1:2:1:150:300:1",
        "2:2:1:2:1:150:50000001:0:42000050:5",
        "1:1:1:1:1:200:400:1",
        "2:1:1:1:1:200:50000001:0:42000050:0",
        "1:2:1:2:1:300:500:4",
        "2:2:1:2:1:300:50000001:1:42000050:15",
        "3:2:1:2:1:300:310:3:1:3:1:320:350:8:2",
        "1:1:1:1:1:400:500:1",
        "2:1:1:1:1:400:60000019:0",
        "2:1:1:1:1:500:42000050:0",
        "2:2:1:2:1:500:50000001:0",
        "2:2:1:2:1:500:42000050:0",
    ];
    let prv = cut(options);
    assert_eq!(records(&prv), expected);
    assert!(prv.starts_with("#Paraver (01/01/2026 at 00:00):500_ns:1(3):"), "{prv}");
}

#[test]
fn a_cut_with_pypops_options_removes_the_states_at_its_edges() {
    let options = "<original_time>0</original_time><break_states>0</break_states>\
        <remove_first_states>1</remove_first_states>\
        <remove_last_states>1</remove_last_states>\
        <keep_events>1</keep_events>";
    let expected = [
        "1:2:1:2:1:0:50:4",
        "2:2:1:2:1:0:50000001:1:42000050:0",
        "1:2:1:2:1:50:200:1",
        "2:2:1:2:1:50:50000001:0:42000050:5",
        "1:1:1:1:1:100:300:1",
        "2:1:1:1:1:100:50000001:0:42000050:0",
        "2:2:1:2:1:200:50000001:1:42000050:15",
        "3:2:1:2:1:200:210:3:1:3:1:220:250:8:2",
        "2:1:1:1:1:300:60000019:0",
        "2:1:1:1:1:300:42000050:0",
        "2:2:1:2:1:300:50000001:0",
        "2:2:1:2:1:300:42000050:0",
    ];
    let prv = cut(options);
    assert_eq!(records(&prv), expected);
    assert!(prv.starts_with("#Paraver (01/01/2026 at 00:00):300_ns:1(3):"), "{prv}");
}

#[test]
fn a_cut_keeps_the_events_that_open_a_state_at_its_edge() {
    let options = "<keep_events>1</keep_events>\
        <tasks>1,3-4</tasks>";
    let expected = [
        "1:3:1:3:1:0:1000:1",
        "1:1:1:1:1:100:400:3",
        "2:1:1:1:1:100:50000001:2:42000050:0:70000001:7",
        "1:1:1:1:1:400:600:1",
        "2:1:1:1:1:400:50000001:0:42000050:20",
        "3:2:1:2:1:500:510:3:1:3:1:520:550:8:2",
        "1:1:1:1:1:600:1000:1",
        "2:1:1:1:1:600:60000019:0",
        "2:1:1:1:1:1000:70000001:0",
        "2:1:1:1:1:1000:42000050:0",
    ];
    let prv = cut(options);
    assert_eq!(records(&prv), expected);
    assert!(prv.starts_with("#Paraver (01/01/2026 at 00:00):1000_ns:1(3):"), "{prv}");
}

#[test]
fn a_cut_can_be_given_in_percent() {
    let xml = "<cutter><minimum_time_percentage>55</minimum_time_percentage>\
        <maximum_time_percentage>90</maximum_time_percentage><tasks>2</tasks></cutter>";
    assert_eq!(
        records(&run(&[Tool::Cutter], xml)),
        [
            "1:2:1:2:1:500:800:4",
            "1:2:1:2:1:800:1000:1",
            "2:2:1:2:1:800:50000001:0:42000050:0",
            "2:2:1:2:1:1000:42000050:0"
        ]
    );
}

#[test]
fn a_filter_keeps_what_is_listed() {
    let xml = "<filter><states>Running,Blocking Send<min_state_time>300</min_state_time></states>\
        <types> <type>50000001<value>1</value></type>\
        <type>60000000-60000099</type></types>\
        <comms>64</comms></filter>";
    let expected = [
        "1:2:1:2:1:0:300:1",
        "1:3:1:3:1:0:1000:1",
        "2:1:1:1:1:50:60000019:1",
        "2:2:1:2:1:300:50000001:1",
        "3:2:1:2:1:300:310:1:1:1:1:100:400:64:1",
        "1:2:1:2:1:500:800:4",
        "2:2:1:2:1:500:50000001:1",
        "1:1:1:1:1:600:1000:1",
        "2:1:1:1:1:600:60000019:0",
    ];
    assert_eq!(records(&run(&[Tool::Filter], xml)), expected);
}

#[test]
fn a_filter_discards_what_is_listed() {
    let xml = "<filter><discard_states>1</discard_states><discard_communications>1</discard_communications>\
        <types use=\"discard\"> <type>42000000-50000001</type></types></filter>";
    let expected = ["2:1:1:1:1:50:60000019:1", "2:1:1:1:1:100:70000001:7", "2:1:1:1:1:600:60000019:0"];
    assert_eq!(records(&run(&[Tool::Filter], xml)), expected);
}

#[test]
fn a_cut_stops_at_its_size_limit() {
    let states: String = (0..100_000).map(|time| format!("1:1:1:1:1:{time}:{}:1\n", time + 1)).collect();
    let folder = Folder::with(&[("t.prv", format!("#Paraver (today):100000_ns:0:1:1(1:1)\n{states}").as_bytes())]);
    let output =
        try_run(&folder, &[Tool::Cutter], "t.prv", "<cutter><max_trace_size>1</max_trace_size></cutter>", None);
    assert!((1_000_000..1_000_030).contains(&fs::metadata(output.unwrap()).unwrap().len()));
}

#[test]
fn results_get_paramedirs_names_and_the_labels() {
    let folder = folder();
    let xml = "<cutter/><filter><states>All</states></filter>";
    let both = [Tool::Cutter, Tool::Filter];
    for (tools, name) in [(&both[..1], "t.chop1"), (&both[..1], "t.chop2"), (&both, "t.chop1.filter1")] {
        assert_eq!(try_run(&folder, tools, "t.prv", xml, None).unwrap(), folder.path(&format!("{name}.prv")));
        assert_eq!([read(&folder, &format!("{name}.pcf")), read(&folder, &format!("{name}.row"))], [PCF, ROW]);
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4 * 3 + 1);
}

#[test]
fn compressed_traces_are_written_and_read() {
    let folder = folder();
    let xml = "<filter><states>All</states></filter>";
    let zipped = try_run(&folder, &[Tool::Filter], "t.prv", xml, Some("z.prv.gz")).unwrap();
    assert!(fs::read(zipped).unwrap().starts_with(&[0x1f, 0x8b]));
    try_run(&folder, &[Tool::Filter], "z.prv.gz", xml, None).unwrap();
    assert_eq!(read(&folder, "z.filter1.prv"), PRV);
}

#[test]
fn options_that_cannot_be_followed_are_errors() {
    for (tool, xml, why) in [
        (Tool::Cutter, "<cutter>\n<by_tyme>1</by_tyme></cutter>", "options.xml: line 2: <by_tyme> is not supported"),
        (Tool::Cutter, "<cutter><by_time>1</by_time></cutter>", "not below its maximum"),
        (Tool::Cutter, "<cutter><minimum_time>1e6</minimum_time></cutter>", "\"1e6\" where a whole number"),
        (Tool::Cutter, "<filter/>", "there is no <cutter> section"),
        (Tool::Cutter, "<cutter>", "this is not XML"),
        (Tool::Filter, "<filter><types><type min_time='5'>1</type></types></filter>", "min_time=\"5\""),
        (Tool::Filter, "<filter><types><type>1-2<value>1</value></type></types></filter>", "a range of types"),
    ] {
        let error = try_run(&folder(), &[tool], "t.prv", xml, None).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn a_damaged_record_is_an_error_that_leaves_no_files() {
    let folder = folder();
    fs::write(folder.path("t.prv"), format!("{PRV}1:1:1:1")).unwrap();
    let error = try_run(&folder, &[Tool::Filter], "t.prv", "<filter/>", None).unwrap_err().to_string();
    assert!(error.ends_with("t.prv: line 24: \"1:1:1:1\" is not a whole record"), "{error}");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
}

#[test]
fn nothing_writes_over_its_input() {
    let folder = folder();
    let trace = folder.open("t.prv");
    // The last would take the input's .pcf and .row.
    for name in ["t.prv", "cache/../t.prv", "t.prv.gz"] {
        let filtered = try_run(&folder, &[Tool::Filter], "t.prv", "<filter/>", Some(name)).map(drop);
        for outcome in [filtered, save(&trace, [0, 500], &[0], folder.path(name))] {
            assert!(outcome.unwrap_err().to_string().contains("choose another name"));
        }
    }
    assert_eq!([read(&folder, "t.prv"), read(&folder, "t.pcf")], [PRV, PCF]);
}

#[test]
fn a_part_enters_and_leaves_what_is_open_at_its_edges() {
    let folder = folder();
    save(&folder.open("t.prv"), [200, 550], &[0, 1, 2], folder.path("part.prv")).unwrap();
    let expected = [
        "1:1:1:1:1:0:200:3",
        "1:2:1:2:1:0:100:1",
        "1:3:1:3:1:0:350:1",
        "2:1:1:1:1:0:60000019:1:50000001:2:70000001:7",
        "1:2:1:2:1:100:150:4",
        "2:2:1:2:1:100:50000001:1:42000050:30",
        "1:2:1:2:1:150:300:1",
        "2:2:1:2:1:150:50000001:0:42000050:5",
        "1:1:1:1:1:200:350:1",
        "2:1:1:1:1:200:50000001:0:42000050:20",
        "1:2:1:2:1:300:350:4",
        "2:2:1:2:1:300:50000001:1:42000050:15",
        "3:2:1:2:1:300:310:3:1:3:1:320:350:8:2",
        "2:1:1:1:1:350:60000019:0",
        "2:2:1:2:1:350:50000001:0",
    ];
    assert_eq!(records(&read(&folder, "part.prv")), expected);
}

#[test]
fn a_call_that_ends_where_a_part_starts_is_left_out() {
    let folder = folder();
    save(&folder.open("t.prv"), [350, 500], &[1], folder.path("part.prv")).unwrap();
    assert_eq!(records(&read(&folder, "part.prv")), ["1:2:1:1:1:0:150:1", "2:2:1:1:1:0:42000050:5"]);
}

#[test]
fn a_part_of_a_store_renumbers_threads_and_keeps_their_names() {
    let folder = folder();
    let store = Trace::import(&folder.path("t.prv"), &folder.path("t.weft"), &Progress::default()).unwrap();
    save(&store, [0, 5000], &[2, 1], folder.path("part.prv")).unwrap();
    let prv = read(&folder, "part.prv");
    assert!(prv.starts_with("#Paraver (01/01/2026 at 00:00):1000_ns:1(3):1:2(1:1,1:1),1\nc:1:1:2:1:2\n1:"), "{prv}");
    let messages: Vec<&str> = prv.lines().filter(|line| line.starts_with('3')).collect();
    assert_eq!(messages, ["3:2:1:1:1:500:510:3:1:2:1:520:550:8:2"]);

    let part = folder.open("part.prv");
    let outline = part.outline();
    assert_eq!(outline.warnings, [""; 0]);
    assert_eq!(outline.paraver_row_name(Level::Thread, 0), "middle");
    assert_eq!(outline.paraver_row_name(Level::Task, 1), "TASK 1.3");
    assert_eq!(outline.labels.event_value(60_000_019, 1), Some("solve"));
}

#[test]
fn a_part_that_holds_nothing_is_an_error() {
    let folder = folder();
    let trace = folder.open("t.prv");
    for (range, threads) in [([2000, 3000], &[0][..]), ([0, 10], &[]), ([0, 10], &[3])] {
        assert!(save(&trace, range, threads, folder.path("part.prv")).is_err());
    }
    assert!(!folder.path("part.prv").exists());
}
