//! Archives written by the OTF2 library, through Debian's `python3-otf2`.

mod damaged;
mod decoding;
mod eztrace;
mod slices;
mod translation;

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::model::{EventType, Message, Time, TimeRange};
use crate::store::Store;
use crate::testing::imported;
use crate::{Progress, Result, Trace};

const PYTHON: &str = "/usr/bin/python3";

struct Written {
    folder: TempDir,
    /// What the script printed.
    output: String,
}

/// Runs `archive.py` and then `script`. `None` skips the test, on a machine without the library.
fn write(script: &str) -> Option<Written> {
    if !Command::new(PYTHON).args(["-c", "import otf2"]).output().is_ok_and(|run| run.status.success()) {
        assert!(std::env::var_os("CI").is_none(), "this test needs python3-otf2");
        eprintln!("skipped: python3-otf2 is not installed");
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let script = [include_str!("archive.py"), script].concat();
    let run = Command::new(PYTHON).args(["-c", &script]).current_dir(folder.path()).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    Some(Written { folder, output: String::from_utf8(run.stdout).unwrap() })
}

impl Written {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn try_import(&self) -> Result<Store> {
        let (anchor, file) = (self.path("t.otf2"), tempfile::tempfile().unwrap());
        imported(&file, &anchor, |import| super::read(&crate::platform::input::InputPath::on_disk(&anchor), import))?;
        crate::format::open_store(&file, &anchor)
    }

    fn open(&self, name: &str) -> Trace {
        Trace::open_cached_in(&self.path(name), &self.path("cache"), &Progress::default()).unwrap()
    }

    fn import(&self) -> Store {
        self.try_import().unwrap()
    }
}

/// A thread's events of some types, as `time:value`, with the value's name where it has one.
fn events(store: &Store, thread: u32, types: &[EventType]) -> String {
    let events = store.events(thread..thread + 1, types, TimeRange::ALL).unwrap().remove(0);
    let describe = |event: &crate::model::Event| {
        let name = store.outline.labels.event_value(event.event_type, event.value).filter(|_| event.value != 0);
        format!("{}:{}", event.time, name.map_or(event.value.to_string(), str::to_owned))
    };
    events.iter().map(describe).collect::<Vec<_>>().join(" ")
}

fn states(store: &Store, thread: u32) -> Vec<(Time, Time, i64)> {
    let states = store.states(thread..thread + 1, TimeRange::ALL).unwrap().remove(0);
    states.iter().map(|state| (state.start, state.end, state.value)).collect()
}

fn sends(store: &Store, thread: u32) -> Vec<Message> {
    let mut messages = Vec::new();
    store.for_each_send(thread..thread + 1, TimeRange::ALL, |message| messages.push(*message)).unwrap();
    messages
}

#[track_caller]
fn assert_warnings(store: &Store, parts: &[&str]) {
    let warnings = &store.outline.warnings;
    let are_alike = warnings.len() == parts.len() && warnings.iter().zip(parts).all(|(it, part)| it.contains(part));
    assert!(are_alike, "{warnings:#?}");
}
