//! Reading in stretches against a library's reading of the whole.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use serde_json::{Value, json};

use super::json::nanoseconds;
use super::*;
use crate::format::open_store;
use crate::model::{Key, Level, TimeRange, Wanted};
use crate::testing::imported;

/// A slice's start, end, name and arguments.
type Read = (i64, i64, String, String);

/// They come with the warnings.
fn slices_of(text: &[u8], stretch_bytes: usize) -> (Vec<Read>, Vec<String>) {
    let (folder, file) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
    let path = folder.path().join("t.json");
    std::fs::write(&path, text).unwrap();
    imported(&file, &path, |import| read(&InputPath::on_disk(&path), stretch_bytes, import)).unwrap();
    let (store, mut slices) = (open_store(&file, &path).unwrap(), Vec::new());
    let (rows, program) = (0..store.outline.hierarchy.rows(Level::Thread), &store.outline.program);
    let visit = |_, log: &crate::model::TrackLog| {
        for it in &log.slices {
            let text = program.arguments(log.argument(it, Key::Text).unwrap_or(0)).map(|it| it.1).collect();
            slices.push((it.range.start, it.range.end, program.name(it.function), text));
        }
    };
    store.for_each_log(rows, Wanted::Everything, TimeRange::ALL, visit).unwrap();
    slices.sort();
    (slices, store.outline.warnings.clone())
}

/// Its texts and its nested objects look like the end of one event and the start of the next.
fn random_events(random: &mut Rng) -> Vec<Value> {
    let texts = ["solve", "},{\"ph\":\"X\"", "a\\", "é ]}", "},{"];
    let event = |place: i64| {
        let (start, text) = (if place == 0 { 0 } else { random.i64(0..900) }, texts[random.usize(..5)]);
        let arguments = if random.bool() { json!({"a": text}) } else { json!({"a": [{"b": 1}, {"ph": "X", "ts": 1}]}) };
        json!({"ph": "X", "name": texts[random.usize(..5)], "pid": random.u8(..2), "tid": random.u8(..3), "ts": start, "dur": random.i64(0..90), "args": arguments})
    };
    (0..60).map(event).collect()
}

#[test]
fn any_length_of_stretches_gives_what_a_library_reads() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let events = random_events(&mut random);
        let of_event = |it: &Value| {
            let (start, argument) = (it["ts"].as_i64().unwrap() * 1_000, &it["args"]["a"]);
            let text = argument.as_str().map_or(argument.to_string(), str::to_owned);
            (start, start + it["dur"].as_i64().unwrap() * 1_000, it["name"].as_str().unwrap().to_owned(), text)
        };
        let mut expected: Vec<_> = events.iter().map(of_event).collect();
        expected.sort();
        let whole = json!({"before": [{"ph": "X"}], "traceEvents": events, "zAfter": [{"ph": "X", "ts": 5}, {"ph": "X", "ts": 6}]});
        let bare = Value::from(events).to_string();
        for text in [&whole.to_string(), &bare, bare.trim_end_matches(']')] {
            let stretch_bytes = [7, 100, 333, 1 << 20][random.usize(..4)];
            assert_eq!(slices_of(text.as_bytes(), stretch_bytes), (expected.clone(), Vec::new()), "seed {seed}");
        }
    }
}

#[test]
fn a_broken_event_or_a_cut_loses_only_itself() {
    let count = AtomicUsize::new(0);
    let event = |name: &str| {
        format!(
            r#"{{"ph":"X","name":"{name}","ts":{},"dur":1,"args":{{"a":[{{"b":"{name}"}}]}}}}"#,
            count.fetch_add(2, Relaxed)
        )
    };
    let text = format!(
        "{{\"traceEvents\":[{}]}}",
        ["one", r#"raw "quotes"#, "tab\tand C:\\path", r#"{"x""#, "two"].map(event).join(",\n")
    );
    for stretch_bytes in [5, 64, 1 << 20] {
        let (slices, warnings) = slices_of(text.as_bytes(), stretch_bytes);
        assert_eq!(Vec::from_iter(slices.iter().map(|it| &*it.2)), ["one", "tab\tand C:\\path", "two"]);
        assert_eq!(warnings, ["t.json: 2 broken events left out, the first at byte 83"]);
        let (slices, warnings) = slices_of(&text.as_bytes()[..100], stretch_bytes);
        assert_eq!(
            (slices.len(), &*warnings[0]),
            (1, "t.json: the events break off at byte 83; those before are shown")
        );
    }
}

#[test]
fn times_keep_every_digit() {
    let times = ["1694128201435604.123", "\"17\"", "0.0005", "2.5e3", "-1.5", "x", "", "1e300"]
        .map(|it| nanoseconds(it.as_bytes()));
    assert_eq!(
        times,
        [Some(1_694_128_201_435_604_123), Some(17_000), Some(1), Some(2_500_000), Some(-1_500), None, None, None]
    );
}
