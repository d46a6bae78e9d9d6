//! `weft regions`, and its view as a figure.

use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;

fn weft(folder: &Path, command: &str, sample: &str, flags: &[&str]) -> String {
    let trace = format!("{}/assets/samples/{sample}.prv.gz", env!("CARGO_MANIFEST_DIR"));
    let mut weft = Command::new(env!("CARGO_BIN_EXE_weft"));
    weft.current_dir(folder).env("WEFT_CACHE_DIR", folder).args([command, &trace]).args(flags);
    String::from_utf8(weft.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn the_report_names_the_lock_narrows_to_a_range_and_says_why_it_is_empty() {
    let folder = tempfile::tempdir().unwrap();
    let regions = |sample: &str, flags: &[&str]| weft(folder.path(), "regions", sample, flags);
    let table = regions("regions", &[]);
    assert!(table.lines().any(|it| it.starts_with("contended") && it.ends_with("Lock: unnamed critical section")));

    let part: Value =
        serde_json::from_str(&regions("regions", &["--from", "100ms", "--to", "240ms", "--json"])).unwrap();
    assert_eq!(part["serial_ns"].as_u64().unwrap() + part["regions"][0]["elapsed_ns"].as_u64().unwrap(), 140_000_000);
    assert_eq!((&part["regions"][0]["name"], &part["regions"][0]["instances"]), (&"balanced".into(), &1.into()));
    assert!(regions("waits", &[]).contains("no OpenMP regions"));
}

#[test]
fn the_figure_has_the_loops_and_the_histogram() {
    let folder = tempfile::tempdir().unwrap();
    weft(folder.path(), "render", "loops_dynamic_1", &["--view", "openmp", "-o", "a.svg"]);
    let figure = std::fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert!(["loop 2", "30,000", "Threads working at once"].iter().all(|text| figure.contains(text)));
}
