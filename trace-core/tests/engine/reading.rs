//! Opening traces as tracers and people really leave them.

use std::fs;
use std::io::Write;

use crate::common::{Folder, HEADER};
use trace_core::model::{Level, TimeRange};
use trace_core::query::{CategoriesQuery, DetailsQuery, FunctionsQuery};
use trace_core::signal::Signal;
use trace_core::{Error, Progress, Trace};

const RECORDS: &str = "1:1:1:1:1:0:400:1\n2:1:1:1:1:400:50000001:1\n1:1:1:1:1:400:1000:4\n2:1:1:1:1:1000:50000001:0\n\
                       3:1:1:1:1:400:450:2:1:2:1:100:500:64:7\n";
const PCF: &str = "STATES\n1 Calculant\n4\tEnviant més\n\nSTATES_COLOR\n1 {0, 0,255}\n\nEVENT_TYPE\n0 9 Ratio\n\
                   0 10 Other ratio\nPRECISION 2\nVALUES\n-7 negative\n18446744073709551614 nearly the largest\n";
const ROW: &str = "LEVEL NODE SIZE 1\nnode-ñ\n\nLEVEL THREAD SIZE 2\nmaster\nworker\n";

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn names(trace: &Trace, signal: Signal) -> Vec<String> {
    trace.ask(CategoriesQuery(signal)).unwrap().into_iter().map(|category| category.name).collect()
}

fn refusal(name: &str, content: &str) -> String {
    let folder = Folder::with(&[(name, content.as_bytes())]);
    folder.try_open(name).err().expect("it should be refused").to_string()
}

#[test]
fn labels_come_from_the_pcf_and_the_row() {
    let prv = format!("{HEADER}{RECORDS}");
    let folder = Folder::with(&[("a.b.prv.gz", &gzip(&prv)), ("a.b.pcf", PCF.as_bytes()), ("a.b.row", ROW.as_bytes())]);
    for way_in in ["a.b.prv.gz", "a.b.pcf", "."] {
        let trace = folder.open(way_in);
        let outline = trace.outline();
        assert_eq!(names(&trace, Signal::states()), ["Idle", "Calculant", "Enviant més"]);
        assert_eq!(outline.labels.colour(1), Some([0, 0, 255]));
        assert_eq!(outline.labels.event_value(10, -2), Some("nearly the largest"));
        assert_eq!(outline.labels.decimals(9), 2);
        assert_eq!(outline.paraver_row_name(Level::Thread, 1), "worker");
        assert_eq!(outline.paraver_row_name(Level::Task, 1), "TASK 1.2");
    }
}

#[test]
fn without_a_pcf_calls_and_states_have_their_usual_names() {
    let trace = crate::common::open(&format!("{HEADER}{RECORDS}"));
    assert_eq!(names(&trace, Signal::states()), ["Idle", "Running", "Blocking Send"]);
    assert_eq!(names(&trace, Signal::mpi_calls()), ["Outside MPI", "MPI_Send"]);
}

#[test]
fn files_give_the_same_trace_however_they_were_saved() {
    let open = |save: fn(&str) -> Vec<u8>| {
        let prv = save(&format!("{HEADER}{RECORDS}"));
        Folder::with(&[("t.prv", &prv), ("t.pcf", &save(PCF)), ("t.row", &save(ROW))]).open("t.prv").outline().clone()
    };
    let clean = open(|text| text.into());
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.trim_end().into(),
        |text| text.replace('\n', " \t\n  ").into(),
        |text| format!("\n{}", text.replace('\n', "\n\n")).into(),
    ];
    for (place, save) in ways.into_iter().enumerate() {
        assert_eq!(open(save), clean, "way {place}");
    }
}

#[test]
fn times_are_nanoseconds_whatever_the_unit() {
    for (unit, ns) in [("", 1_000), ("_ns", 1), ("_us", 1_000), ("_ms", 1_000_000)] {
        let trace = crate::common::open(&format!("#Paraver (1):9{unit}:0:1:1(1:1)\n1:0:1:1:1:2:5:1\n"));
        let details = trace.ask(DetailsQuery::new(Signal::states(), 0, 3 * ns)).unwrap();
        assert_eq!((trace.outline().duration, details.range), (9 * ns, TimeRange::new(2 * ns, 5 * ns)));
    }
}

#[test]
fn any_hierarchy_is_read() {
    for applications in ["2:2(2:1,0:0),1:1(3:2),0", "2:2(2:1,0:0),1(3:2),4"] {
        let trace = crate::common::open(&format!("#Paraver (1):9_ns:2(1,3):{applications}\n"));
        let hierarchy = &trace.outline().hierarchy;
        let rows =
            [Level::Application, Level::Task, Level::Thread, Level::Node, Level::Cpu].map(|it| hierarchy.rows(it));
        assert_eq!(rows, [2, 3, 5, 2, 4]);
        assert_eq!(hierarchy.path(Level::Thread, 3), [1, 0, 1]);
        assert_eq!([0, 1, 2].map(|task| hierarchy.node_of_task(task)), [Some(0), None, Some(1)]);
    }
}

#[test]
fn a_damaged_trace_opens_as_far_as_it_goes() {
    let trace = crate::common::open(&format!("{HEADER}oops\n{RECORDS}2:1:1:1:1:-5:1:1\n2:1:1:1:1:5:9\n1:1:1:"));
    assert_eq!(trace.outline().counts.states, 2);
    let expected = [
        "t.prv, line 2: the line is not a record (\"oops\"); 1 record skipped",
        "t.prv, line 8: the record's time is negative or past 73 years (\"2:1:1:1:1:-5:1:1\"); 1 record skipped",
        "t.prv, line 9: the record is cut off or has the wrong number of fields (\"2:1:1:1:1:5:9\"); 2 such records skipped",
    ];
    assert_eq!(trace.outline().warnings, expected);
}

#[test]
fn a_cut_off_gzip_gives_its_whole_lines() {
    let records: String = (0..5_000).map(|time| format!("1:1:1:1:1:{time}:{}:13\n", time + 1)).collect();
    let zipped = gzip(&format!("{HEADER}{records}"));
    let trace = Folder::with(&[("t.prv.gz", &zipped[..zipped.len() / 2])]).open("t.prv.gz");
    let (states, warnings) = (trace.outline().counts.states, &trace.outline().warnings);
    assert!((2_000..3_000).contains(&states), "{states}");
    assert!(warnings[0].starts_with(&format!("t.prv.gz, line {}: the compressed file is cut off", states + 2)));
    assert_eq!(names(&trace, Signal::states()), ["Idle", "Group Communication"]);
}

#[test]
fn what_is_no_trace_is_refused_with_its_name_and_the_cause() {
    assert!(refusal("t.prv", "").ends_with("t.prv: the file is empty"));
    assert!(refusal("t.prv", "<html>").contains("t.prv: this is not a Paraver trace: it starts with \"<html>\""));
    assert!(refusal("t.prv", "#Paraver (1):9_ns:0:1:1(4000000000:1)").contains("more threads than the limit"));
    assert!(refusal("t.prv", "#Paraver (1):9_ns:0:1:3(1:1)").contains("line 1: the header promises 3 tasks"));
    assert!(refusal("t.prv", "#Paraver (1):9_ns:0:1:3(1:1").contains("a number of threads at its end"));
    assert!(refusal("t.weft", "something else entirely").contains("t.weft: this is not a Weft store"));
    let raw = refusal("TRACE.mpits", "/scratch/set-0/TRACE.mpit named\n");
    assert!(raw.contains("mpi2prv -f ") && raw.contains("TRACE.mpits") && raw.contains("TRACE.prv"), "{raw}");
}

#[test]
fn the_cache_is_used_until_the_source_changes() {
    let folder = Folder::with(&[("t.prv", format!("{HEADER}{RECORDS}").as_bytes())]);
    let bytes_read = || {
        let progress = Progress::default();
        let trace = Trace::open_cached_in(&folder.path("t.prv"), &folder.cache(), &progress).unwrap();
        (progress.bytes().0, trace.watch())
    };
    assert!(bytes_read().0 > 0);
    let (bytes, watch) = bytes_read();
    assert_eq!((bytes, watch.has_changed()), (0, false));

    fs::write(folder.path("t.pcf"), PCF).unwrap();
    assert!(watch.has_changed());
    assert!(bytes_read().0 > 0);
    assert_eq!(fs::read_dir(folder.cache()).unwrap().count(), 1);
}

#[test]
fn a_damaged_cache_is_rebuilt_and_a_damaged_store_never_gives_a_wrong_answer() {
    let folder = Folder::with(&[("t.prv", format!("{HEADER}{RECORDS}").as_bytes())]);
    let answer = |trace: &Trace| Ok::<_, Error>((trace.outline().clone(), trace.ask(FunctionsQuery(TimeRange::ALL))?));
    let right = answer(&folder.open("t.prv")).unwrap();
    let cached = fs::read_dir(folder.cache()).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&cached).unwrap();
    for place in (0..whole.len()).step_by(3) {
        let mut flipped = whole.clone();
        flipped[place] ^= 1 << (place % 8);
        for damaged in [&flipped[..], &whole[..place]] {
            fs::write(&cached, damaged).unwrap();
            assert_eq!(answer(&folder.open("t.prv")).unwrap(), right);
            fs::write(folder.path("t.weft"), damaged).unwrap();
            match folder.try_open("t.weft").and_then(|trace| answer(&trace)) {
                Ok(answer) => assert_eq!(answer, right),
                Err(error) => assert!(error.to_string().contains("t.weft")),
            }
        }
    }
}

#[test]
fn a_portable_store_needs_no_source_and_never_replaces_one() {
    let folder = Folder::with(&[("t.prv", format!("{HEADER}{RECORDS}").as_bytes()), ("t.pcf", PCF.as_bytes())]);
    let import = |output| Trace::import(&folder.path("t.prv"), &folder.path(output), &Progress::default());
    assert!(import("t.prv").is_err());
    let outline = import("out.weft").unwrap().outline().clone();
    assert_eq!(outline, *folder.open("t.prv").outline());
    fs::remove_file(folder.path("t.prv")).unwrap();
    fs::remove_file(folder.path("t.pcf")).unwrap();
    assert_eq!(outline, *folder.open("out.weft").outline());
}

#[test]
fn a_cancelled_import_leaves_nothing() {
    let folder = Folder::with(&[("t.prv", format!("{HEADER}{RECORDS}").as_bytes())]);
    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(Trace::open_cached_in(&folder.path("t.prv"), &folder.cache(), &progress), Err(Error::Cancelled)));
    assert_eq!(fs::read_dir(folder.cache()).unwrap().count(), 0);
}

#[test]
fn a_cache_that_cannot_be_made_costs_only_a_warning() {
    let folder = Folder::with(&[("t.prv", format!("{HEADER}{RECORDS}").as_bytes())]);
    let trace =
        Trace::open_cached_in(&folder.path("t.prv"), &folder.path("t.prv/cache"), &Progress::default()).unwrap();
    assert_eq!(trace.outline().counts.states, 2);
    assert!(trace.outline().warnings[0].contains("WEFT_CACHE_DIR"));
}
