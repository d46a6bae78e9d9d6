//! `weft model` and `weft filter`, run as a script would run them.

#[path = "../trace-core/tests/engine/cubex/calls.rs"]
mod calls;
#[path = "../trace-core/tests/engine/cubex/mod.rs"]
mod cubex;

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;

/// Runs in `folder`, on the recorded runs with these numbers of ranks.
fn weft(folder: &Path, words: &str, ranks: &[u32]) -> Assert {
    let traces =
        ranks.iter().map(|ranks| format!("{}/tests/series/scaling_{ranks}.prv.gz", env!("CARGO_MANIFEST_DIR")));
    let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
    command.current_dir(folder).env("WEFT_CACHE_DIR", folder.join("cache")).args(words.split(' ')).args(traces).assert()
}

fn json(outcome: Assert) -> Value {
    serde_json::from_slice(&outcome.success().get_output().stdout).unwrap()
}

fn stderr(outcome: &Assert) -> String {
    String::from_utf8_lossy(&outcome.get_output().stderr).into_owned()
}

fn function<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["functions"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn the_planted_laws_are_found_and_four_runs_predict_the_fifth() {
    let folder = tempfile::tempdir().unwrap();
    let all = json(weft(folder.path(), "model --json", &[32, 2, 4, 8, 16]));
    let outcome = weft(folder.path(), "model --json --at 32", &[2, 4, 8, 16]);
    assert!(stderr(&outcome).contains("only 4 values"));
    let smaller = json(outcome);
    for (name, exponent, log_exponent) in
        [("solve", 0.0, 0), ("coarsen", 0.0, 1), ("partition", 1.0, 0), ("assemble", 2.0, 0)]
    {
        let found = function(&all, name);
        assert!(found["exponent"] == exponent && found["log_exponent"] == log_exponent, "{found}");
        assert_eq!(found["takes_over"], name == "assemble");
        let predicted = function(&smaller, name)["projected_ns"].as_f64().unwrap();
        assert!((predicted / found["measured_ns"][4][0].as_f64().unwrap() - 1.0).abs() < 0.01, "{name}");
    }
}

#[test]
fn a_cluster_is_followed_although_its_call_sites_have_other_numbers_in_each_run() {
    let folder = tempfile::tempdir().unwrap();
    let report = json(weft(folder.path(), "model --json --weak", &[2, 16]));
    let (largest, whole) = (&report["clusters"][0], &report["points"][1]["efficiency"]);
    assert_eq!(largest["places"][0], "solve, before MPI_Barrier");
    let scaling = |it: &Value| it["computation_scaling"].as_f64().unwrap();
    assert!((scaling(&largest["points"][1]) - scaling(whole)).abs() < 0.01 && !largest["limit"].is_null(), "{largest}");
}

#[test]
fn parameters_follow_the_order_of_the_runs() {
    let folder = tempfile::tempdir().unwrap();
    let squared = json(weft(folder.path(), "model --json --parameters 1024,4,16,64,256", &[32, 2, 4, 8, 16]));
    assert_eq!(function(&squared, "assemble")["exponent"], 1.0);
    weft(folder.path(), "model --parameters 1,2", &[2, 4, 8]).code(2);
    weft(folder.path(), "model --at 0", &[2, 4, 8]).code(2);
    assert!(stderr(&weft(folder.path(), "model", &[2, 4, 2]).code(1)).contains("scaling_2.prv.gz is given twice"));
}

#[test]
fn plots_and_the_export_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    for (plot, text) in [("models", ">assemble<"), ("speed-up", ">Ideal<"), ("efficiency", ">Load balance<")] {
        weft(folder.path(), &format!("model --effort --extra-p runs.txt --plot {plot} -o plot.svg"), &[2, 4, 8])
            .success();
        assert!(read("plot.svg").contains(text) && !read("plot.svg").contains("NaN"), "{plot}");
    }
    assert!(read("runs.txt").starts_with("PARAMETER p\nPOINTS 2 4 8\nMETRIC effort\n\nREGION "));
}

#[test]
fn a_filter_follows_its_thresholds_and_spares_its_input() {
    let folder = tempfile::tempdir().unwrap();
    calls::write(&folder.path().join("profile.cubex"), 4, &calls::SOLVER);
    let written = |flags: &str| {
        weft(folder.path(), &format!("filter . -o scorep.filter{flags}"), &[]).success();
        fs::read_to_string(folder.path().join("scorep.filter")).unwrap()
    };
    for (flag, name, is_excluded_by_default) in [
        (" --keep-total 50%", "kernel", false),
        (" --keep-single 1s", "ensure", false),
        (" --visits 5", "report", false),
        (" --shorter-than 1us", "cached", true),
    ] {
        assert_eq!([written("").contains(name), !written(flag).contains(name)], [is_excluded_by_default; 2], "{flag}");
    }
    weft(folder.path(), "filter profile.cubex -o profile.cubex", &[]).code(1);
    assert!(stderr(&weft(folder.path(), "filter", &[2]).success()).contains("excludes nothing"));
}
