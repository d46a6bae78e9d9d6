//! Recordings of one small program, each with its own numbers for the functions.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

/// Writes `run.prv`, in which two ranks call the functions in turn. They are numbered from 1 in that order, and each
/// ends in a barrier. Rank 0 works 1 ms for each letter of a function's name, and rank 1 twice as long.
pub fn record(folder: &Path, functions: &[&str]) -> PathBuf {
    let (mut records, mut labels, mut start) = (Vec::new(), String::new(), 0);
    for (name, number) in functions.iter().zip(1..) {
        let work = name.len() * 1_000_000;
        let end = start + 2 * work + 1_000;
        for task in 1..=2 {
            let (thread, arrival) = (format!("{task}:1:{task}:1"), start + task * work);
            records.extend([
                (start, format!("1:{thread}:{start}:{arrival}:1")),
                (start, format!("2:{thread}:{start}:60000019:{number}")),
                (arrival, format!("1:{thread}:{arrival}:{end}:5")),
                (arrival, format!("2:{thread}:{arrival}:50000002:8:50100004:1")),
                (end, format!("2:{thread}:{end}:50000002:0:60000019:0")),
            ]);
        }
        writeln!(labels, "{number} {name}").unwrap();
        start = end;
    }
    records.sort_by_key(|(time, _)| *time);
    let header = format!("#Paraver (01/01/2025 at 10:00):{start}_ns:1(2):1:2(1:1,1:1),1\nc:1:1:2:1:2\n");
    let trace = folder.join("run.prv");
    fs::write(&trace, records.iter().fold(header, |text, (_, record)| text + record + "\n")).unwrap();
    fs::write(folder.join("run.pcf"), format!("EVENT_TYPE\n0 60000019 User function\nVALUES\n0 End\n{labels}"))
        .unwrap();
    trace
}
