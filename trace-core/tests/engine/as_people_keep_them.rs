//! Traces that were compressed, archived, renamed, linked to, or copied through another system.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use crate::common::{Folder, HEADER};
use flate2::write::GzEncoder;
use trace_core::Trace;
use trace_core::model::{Lanes, Outline, TimeRange};
use trace_core::query::{EfficiencyQuery, FunctionsQuery, ProfileQuery, Scope, ValueExtentQuery};
use trace_core::signal::Signal;

fn file(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap()
}

fn run() -> [Vec<u8>; 3] {
    ["prv", "pcf", "row"].map(|extension| file(&format!("files/run.{extension}")))
}

fn plain_outline() -> Outline {
    let [prv, pcf, row] = run();
    (**Folder::with(&[("run.prv", &prv), ("run.pcf", &pcf), ("run.row", &row)]).open("run.prv").outline()).clone()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Names go into the header as they are, since the library refuses to write `..`.
fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        archive.append(&header, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn refusal(folder: &Folder, name: &str) -> String {
    folder.try_open(name).err().unwrap_or_else(|| panic!("{name} opens")).to_string()
}

#[test]
fn each_compression_gives_the_plain_trace_by_any_of_its_names() {
    let [_, pcf, row] = run();
    for ending in ["gz", "xz", "zst", "bz2"] {
        let (name, prv) = (format!("run.prv.{ending}"), file(&format!("packed/run.prv.{ending}")));
        let folder =
            Folder::with(&[(&name, &prv), ("run.pcf.gz", &gzip(&pcf)), ("run.row", &row), ("._run.prv", b"\0\x05")]);
        for named in [&name, "run.pcf.gz", ""] {
            assert_eq!(**folder.open(named).outline(), plain_outline(), "{name} as {named}");
        }
    }
}

#[test]
fn a_compressed_trace_that_is_cut_off_or_damaged_never_passes_for_whole() {
    for ending in ["gz", "xz", "zst", "bz2"] {
        let whole = file(&format!("packed/run.prv.{ending}"));
        let mut changed = whole.clone();
        changed[whole.len() * 4 / 5] ^= 0x10;
        for bytes in [&whole[..whole.len() - 30], &changed] {
            let outcome = Folder::with(&[("t.prv", bytes)]).try_open("t.prv");
            let said = outcome.map_or_else(|error| error.to_string(), |trace| trace.outline().warnings.concat());
            assert!(said.contains("t.prv"), "{ending}: {said}");
        }
    }
}

#[test]
fn labels_are_found_in_capitals_and_through_links() {
    let [prv, pcf, row] = run();
    let folder = Folder::with(&[("RUN.PRV", &prv), ("RUN.PCF", &pcf), ("RUN.ROW", &row)]);
    assert_eq!(**folder.open("RUN.PRV").outline(), plain_outline());
    #[cfg(unix)]
    {
        let elsewhere = Folder::with(&[]);
        std::os::unix::fs::symlink(folder.path("RUN.PRV"), elsewhere.path("near.prv")).unwrap();
        std::os::unix::fs::symlink("near.prv", elsewhere.path("latest.prv")).unwrap();
        assert_eq!(**elsewhere.open("latest.prv").outline(), plain_outline());
        // Labels beside the link come first, and the cache notices them.
        fs::write(elsewhere.path("latest.row"), "LEVEL THREAD SIZE 1\nmine\n").unwrap();
        assert_eq!(
            elsewhere.open("latest.prv").outline().labels.row(trace_core::model::Level::Thread, 0),
            Some("mine")
        );
    }
}

#[test]
fn an_archive_gives_its_trace_and_writes_no_file_by_its_name() {
    let ([prv, pcf, row], outside) = (run(), Folder::with(&[]));
    let absolute = outside.path("x").display().to_string();
    let members: [(&str, &[u8]); 6] = [
        ("a/b/run.prv.gz", &gzip(&prv)),
        ("./a/b/run.pcf", &pcf),
        ("a/b/run.row", &row),
        ("__MACOSX/a/b/._run.prv.gz", b"\0\x05"),
        ("../escaped", b"x"),
        (&absolute, b"x"),
    ];
    for (name, bytes) in [("t.zip", zip(&members)), ("t.tar", tar(&members)), ("t.tgz", gzip(&tar(&members)))] {
        let folder = Folder::with(&[(name, &bytes)]);
        assert_eq!(**folder.open(name).outline(), plain_outline(), "{name}");
        let count = |path| fs::read_dir(path).unwrap().count();
        assert_eq!([folder.path(""), folder.cache(), outside.path("")].map(count), [2, 1, 0], "{name}");
    }
    for name in ["otf2.zip", "otf2.tar.gz"] {
        let counts = Folder::with(&[(name, &file(&format!("packed/{name}")))]).open(name).outline().counts;
        assert_eq!((counts.calls, counts.messages), (87, 9));
    }
}

#[test]
fn what_cannot_be_opened_is_refused_with_the_cause() {
    let [prv, ..] = run();
    let (whole, zeros) = (gzip(&tar(&[("a.prv", &prv)])), vec![0; 70 << 20]);
    let cases: [(&str, &[u8], &str); 8] = [
        ("two.zip", &zip(&[("a.prv", &prv), ("b.prv", &prv)]), "the archive holds 2 traces"),
        ("none.zip", &zip(&[("notes.txt", b"x")]), "the archive holds no trace"),
        ("cube.zip", &zip(&[("run/profile.cubex", b"x")]), "holds the Cube profile profile.cubex"),
        ("lost.zip", &zip(&[("traces/0.evt", b"\x03B")]), "its anchor file traces.otf2 is missing"),
        ("short.tgz", &whole[..whole.len() - 4], "cannot be unpacked"),
        ("huge.zip", &zip(&[("a.prv", &zeros)]), "expands more than the limit of 250 times"),
        ("huge.tgz", &gzip(&tar(&[("a.prv", &zeros)])), "expands more than the limit of 250 times"),
        ("run.7z", b"7z\xbc\xaf\x27\x1c\0\x04", "nor any other kind of file that Weft reads"),
    ];
    for (name, bytes, cause) in cases {
        let said = refusal(&Folder::with(&[(name, bytes)]), name);
        assert!(said.contains(name) && said.contains(cause), "{said}");
    }
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("traces")).unwrap();
    fs::write(folder.path("traces/0.evt"), b"\x03B").unwrap();
    for name in ["", "traces", "traces/0.evt"] {
        assert!(refusal(&folder, name).contains("its anchor file traces.otf2 is missing"), "{name}");
    }
}

#[test]
fn names_that_are_not_utf8_stay_apart() {
    let calls = "2:1:1:1:1:0:60000019:1\n2:1:1:1:1:10:60000019:0\n2:1:1:1:1:10:60000019:2\n2:1:1:1:1:40:60000019:0\n";
    let pcf = b"EVENT_TYPE\n0 60000019 User function\nVALUES\n1 caf\xe9\n2 caf\xe8\n";
    let trace = Folder::with(&[("t.prv", format!("{HEADER}{calls}").as_bytes()), ("t.pcf", pcf)]).open("t.prv");
    let functions = trace.ask(FunctionsQuery(TimeRange::ALL)).unwrap();
    let times: Vec<_> = functions.iter().map(|it| (it.name.as_str(), it.inclusive_ns)).collect();
    assert_eq!(times, [("caf\u{fffd} #2", 30), ("caf\u{fffd} #1", 10)]);
    assert!(trace.outline().warnings[0].starts_with("t.pcf, line 4: some names are not UTF-8"));
}

fn running_ns(trace: &Trace, range: TimeRange) -> u64 {
    let profile = trace.ask(ProfileQuery::new(Signal::states(), range)).unwrap();
    let cells = profile.rows.iter().flat_map(|row| &row.cells);
    cells.filter(|cell| profile.columns[cell.column as usize].name == "Running").map(|cell| cell.time as u64).sum()
}

#[test]
fn states_that_run_backwards_or_overlap_are_never_negative_and_count_alike_everywhere() {
    let states =
        "1:1:1:1:1:600:50:1\n1:1:1:1:1:0:200:1\n1:1:1:1:1:900:1000:5\n1:2:1:2:1:0:500:5\n1:2:1:2:1:300:800:1\n";
    let trace = crate::common::open(&format!("{HEADER}{states}"));
    assert!(trace.outline().warnings[0].starts_with("t.prv, line 2: a state ends before it begins (1 in the trace)"));
    let whole = trace.outline().range();
    let extent =
        trace.ask(ValueExtentQuery::new(Signal::useful_duration(), whole, Lanes::each(0..2))).unwrap().unwrap();
    assert_eq!((extent.least, extent.most), (50.0, 300.0));
    for (range, useful) in [(whole, 550), (TimeRange::new(100, 400), 100), (TimeRange::new(700, 950), 200)] {
        assert_eq!(
            [trace.ask(EfficiencyQuery(Scope::Exactly(range))).unwrap().useful_ns, running_ns(&trace, range)],
            [useful; 2]
        );
    }
}
