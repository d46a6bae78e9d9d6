//! `weft export`. `.ci/check-export.py` checks what is in the files.

use serde_json::{Value, json};

use crate::shell::Shell;

fn rows(report: &Value) -> Value {
    report["tables"].as_array().unwrap().iter().map(|it| (it["table"].as_str().unwrap(), it["rows"].clone())).collect()
}

#[test]
fn the_chosen_tables_are_written_for_the_chosen_time() {
    let shell = Shell::new();
    let whole = rows(&shell.json("weft export run.prv -o out/all"));
    assert_eq!(whole, json!({"calls": 6, "states": 10, "events": 20, "messages": 1, "waits": 2}));
    let part = rows(&shell.json("weft export run.prv -o part --from 550ns --tables messages,waits"));
    assert_eq!(part, json!({"messages": 0, "waits": 1}));
    assert_eq!(shell.list("part"), ["messages.parquet", "waits.parquet"]);
    shell.expect("weft export run.prv -o part --tables call", 2, &["calls, states, events, messages, waits"]);
}

#[test]
fn a_full_disk_leaves_no_half_table() {
    let shell = Shell::new();
    let script = "weft import matmul.prv.gz; trap '' XFSZ; prlimit --fsize=5000 weft export matmul.prv.gz -o out";
    shell.expect(script, 1, &["out/calls.parquet", "too large"]);
    assert_eq!(shell.list("out"), [""; 0]);
}
