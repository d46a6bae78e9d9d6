//! Fills `corpus/` from the project's own files. Its arguments are the anchor files of OTF2 archives to add.

#[path = "../../tests/engine/cubex/mod.rs"]
mod cubex;

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
// It is built with the targets, to share their build, and so needs the library that counts coverage.
use libfuzzer_sys as _;
use trace_core::cfg::{Config, TimelineConfig};
use trace_core::signal::{ComposeFunction, DerivedFunction, Filter, Function, Signal, ThreadFunction};
use trace_core::{Progress, Trace};
use trace_core_fuzz::{Folder, PRV, archive, store};

/// Small inputs run fast.
const SAMPLE_BYTES: u64 = 6000;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn add(target: &str, bytes: &[u8]) {
    let folder = path("corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("seed-{:08x}", crc32fast::hash(bytes))), bytes).unwrap();
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn add_store_of(trace: &Path) {
    let folder = Folder::with(&[]);
    Trace::import(trace, &folder.path("t.weft"), &Progress::default()).unwrap();
    let input = store::unseal(&fs::read(folder.path("t.weft")).unwrap());
    assert!(Folder::with(&[("t.weft", &store::seal(&input))]).open("t.weft").is_some(), "the seal has gone stale");
    add("store", &input);
}

fn add_samples() {
    for name in ["waits", "regions", "loops_static", "hybrid", "halo_small"] {
        let read = |extension: &str| fs::read(path(&format!("../../assets/samples/{name}.{extension}"))).unwrap();
        let mut start = Vec::new();
        GzDecoder::new(&read("prv.gz")[..]).take(SAMPLE_BYTES).read_to_end(&mut start).unwrap();
        add("prv", &start);
        add_store_of(&Folder::with(&[("t.prv", &start)]).path("t.prv"));
        ["pcf", "row"].into_iter().for_each(|extension| add(extension, &read(extension)));
    }
}

/// A window for each of Paraver's functions, whose names a fuzzer would be slow to guess.
fn add_configurations() {
    let of_threads = ThreadFunction::ALL.iter().map(|&it| Signal::thread(it, Filter::default()));
    let composed = ComposeFunction::ALL.iter().map(|&it| Signal::mpi_calls().composed(it));
    let derived = DerivedFunction::ALL.iter().map(|&it| Signal::derived(it, Signal::states(), Signal::mpi_calls()));
    let folder = Folder::with(&[]);
    for signal in of_threads.chain(composed).chain(derived) {
        let mut config = Config::default();
        config.timelines.push(TimelineConfig::new("view".to_owned(), signal));
        if config.save(&folder.path("v.cfg")).is_ok() {
            add("cfg", &fs::read(folder.path("v.cfg")).unwrap());
        }
    }
}

fn add_profiles() {
    let part = cubex::metric(2, ["max_time", "Longest", "EXCLUSIVE", "MAXDOUBLE", "sec"], "");
    let metrics = cubex::metric(0, ["time", "Time", "INCLUSIVE", "DOUBLE", "sec"], &part)
        + &cubex::metric(1, ["visits", "Visits", "EXCLUSIVE", "UINT64", "occ"], "");
    let mut members = vec![cubex::anchor(&metrics, &[(0, "main"), (1, "solve"), (1, "MPI_Send")], 2, 1)];
    members.extend((0..3).flat_map(|id| cubex::values(id, &[0, 2], [4.0, 3.0, 2.0, 1.0])));
    add("cubex", &cubex::tar(&members));
    add("cubex", &gzip(&cubex::tar(&members)));

    let mut row = flate2::write::ZlibEncoder::new(Vec::new(), Compression::none());
    row.write_all(&[1; 16]).unwrap();
    let row = row.finish().unwrap();
    let table = [2, 0, 0, row.len(), 16, row.len(), row.len()].map(|number| (number as u64).to_le_bytes()).concat();
    members[2].1 = [b"ZCUBEX.DATA", &table[..], &row, &row].concat();
    members[0].1 = gzip(&members[0].1);
    add("cubex", &cubex::tar(&members));
}

fn add_archive(anchor: &Path) {
    let mut files = Vec::from(["otf2", "def"].map(|it| (format!("t.{it}"), anchor.with_extension(it))));
    for file in fs::read_dir(anchor.with_extension("")).unwrap().map(Result::unwrap) {
        files.push((format!("t/{}", file.file_name().display()), file.path()));
    }
    let files: Vec<_> = files.into_iter().map(|(name, path)| (name, fs::read(path).unwrap())).collect();
    let input = archive::join(&files);
    assert!(Folder::with(&archive::split(&input)).open("t.otf2").is_some());
    add("otf2", &input);
    add_store_of(anchor);
}

fn main() {
    for (target, name) in [
        ("prv", "run.prv"),
        ("pcf", "run.pcf"),
        ("row", "run.row"),
        ("cfg", "views.cfg"),
        ("cutter", "cutter.xml"),
        ("trace_stat", "trace.stat"),
        ("store", "version-1.weft"),
    ] {
        add(target, &fs::read(path("../tests/files").join(name)).unwrap());
    }
    add("prv", &gzip(PRV));
    add_store_of(&path("../tests/files/run.prv"));
    add_samples();
    add("chrome", include_bytes!("chrome.json"));
    add_configurations();
    add_profiles();
    std::env::args().skip(1).for_each(|anchor| add_archive(Path::new(&anchor)));
}
