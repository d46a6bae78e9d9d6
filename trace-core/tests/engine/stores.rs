//! Stores that are old, damaged, or taken away while they are open.

use std::fs::{self, File};

use crate::common::Folder;
use trace_core::model::{Lanes, Level, TimeRange};
use trace_core::query::{ArrowsQuery, DetailsQuery, FunctionsQuery, SavePartQuery};
use trace_core::signal::Signal;
use trace_core::{Cache, Error, Progress, Result, Trace};

/// Written by `weft import run.prv -o version-1.weft`. It must never be written again.
const VERSION_1: &[u8] = include_bytes!("../files/version-1.weft");

fn folder() -> Folder {
    Folder::with(&[
        ("run.prv", include_bytes!("../files/run.prv")),
        ("run.pcf", include_bytes!("../files/run.pcf")),
        ("run.row", include_bytes!("../files/run.row")),
        ("t.weft", VERSION_1),
    ])
}

/// Answers that depend on every block.
fn answers(trace: &Trace) -> Result<String> {
    let (range, mut answers) = (TimeRange::ALL, format!("{:?}", trace.outline()));
    answers += &format!("{:?}", trace.ask(FunctionsQuery(range))?);
    answers += &format!("{:?}", trace.ask(ArrowsQuery::new(range, Lanes::each(0..3), 0..3, 9))?);
    for (thread, time) in [(0, 50), (0, 420), (0, 700), (1, 70), (2, 0), (2, 499), (2, 500), (2, 850)] {
        answers += &format!("{:?}", trace.ask(DetailsQuery::new(Signal::states(), thread, time))?);
    }
    Ok(answers)
}

#[test]
fn a_store_of_version_1_opens_whole() {
    let folder = folder();
    let saved = |name: &str| {
        let (trace, output) = (folder.open(name), folder.path("saved.prv"));
        trace.ask(SavePartQuery { range: TimeRange::ALL, threads: vec![0, 1, 2], output: output.clone() }).unwrap();
        let text = fs::read_to_string(output).unwrap();
        (
            text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect::<Vec<_>>(),
            answers(&trace).unwrap(),
        )
    };
    assert_eq!(saved("t.weft"), saved("run.prv"));
    let outline = folder.open("t.weft").outline().clone();
    assert_eq!([outline.counts.states, outline.counts.events, outline.counts.messages], [10, 20, 1]);
    assert_eq!(outline.labels.row(Level::Node, 0), Some("node-ñ"));
}

/// With each byte changed in turn, and cut at each length.
fn damaged(whole: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = |place: usize| {
        let mut bytes = whole.to_vec();
        bytes[place] ^= 1 << (place % 8);
        bytes
    };
    (0..whole.len()).flat_map(move |place| [flipped(place), whole[..place].to_vec()])
}

#[test]
fn damage_at_any_byte_gives_the_right_answer_or_an_error() {
    let folder = folder();
    let right = answers(&folder.open("t.weft")).unwrap();
    fs::create_dir(folder.path("copies")).unwrap();
    for (case, bytes) in damaged(VERSION_1).enumerate() {
        let name = format!("{case}.weft");
        fs::write(folder.path(&name), bytes).unwrap();
        match folder.try_open(&name).and_then(|trace| answers(&trace)) {
            Ok(answers) => assert_eq!(answers, right, "case {case}"),
            Err(error) => assert!(error.to_string().contains(&name), "{error}"),
        }
        // Copying checks every block, as opening from the cache does.
        let copy = Trace::import(&folder.path(&name), &folder.path("copies/t.weft"), &Progress::default());
        assert!(matches!(copy, Err(Error::DamagedStore { .. } | Error::BadInput { .. })), "case {case}");
    }
}

#[test]
fn an_open_trace_outlives_its_cache_file() {
    let folder = folder();
    let (imported, found) = (folder.open("run.prv"), folder.open("run.prv"));
    Cache::at(folder.cache()).clear().unwrap();
    // Windows may list a removed file until it is closed.
    let is_empty = || fs::read_dir(folder.cache()).unwrap().count() == 0;
    assert!(is_empty() || cfg!(windows));
    let right = answers(&folder.open("t.weft")).unwrap();
    assert_eq!([answers(&imported).unwrap(), answers(&found).unwrap()], [&right[..]; 2]);
    drop((imported, found));
    assert!(is_empty());
}

#[test]
fn a_store_that_is_cut_or_overwritten_while_it_is_open_gives_an_error() {
    let folder = folder();
    let trace = folder.open("t.weft");
    File::create(folder.path("t.weft")).unwrap();
    assert!(answers(&trace).unwrap_err().to_string().contains("cut short while it was open"));
    fs::write(folder.path("t.weft"), vec![7; VERSION_1.len()]).unwrap();
    assert!(answers(&trace).unwrap_err().to_string().contains("fails its checksum"));
}
