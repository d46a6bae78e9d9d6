//! A recording whose clocks differ.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

/// Writes `skewed.prv`, in which two ranks work equally long and meet in a barrier, so many times. The second's clock is
/// 3 ms ahead. It has six events for each step.
pub fn record_with_skew(folder: &Path, steps: usize) -> PathBuf {
    let end = (steps * 10 + 3) * 1_000_000;
    let mut text = format!("#Paraver (01/01/2025 at 10:00):{end}_ns:1(2):1:2(1:1,1:1),1\nc:1:1:2:1:2\n");
    for (step, task) in (0..steps).flat_map(|step| [(step, 1), (step, 2)]) {
        let (thread, start) = (format!("{task}:1:{task}:1"), (step * 10 + 3 * (task - 1)) * 1_000_000);
        let [arrival, end] = [start + 9_900_000, start + 10_000_000];
        writeln!(text, "1:{thread}:{start}:{arrival}:1\n1:{thread}:{arrival}:{end}:5").unwrap();
        writeln!(text, "2:{thread}:{arrival}:50000002:8:50100004:1\n2:{thread}:{end}:50000002:0").unwrap();
    }
    let trace = folder.join("skewed.prv");
    fs::write(&trace, text).unwrap();
    trace
}
