//! A small format that lists no tracks, and whose slices come whole, in any order, and overlap.

use super::paraver::projection::FunctionTable;
use super::{Format, Import, open_store};
use crate::analysis::call_tree;
use crate::model::{Function, Level, NewTrack, Outline, Slice, TimeRange, TrackKind};
use crate::platform::input::InputPath;
use crate::{Progress, Result, store};

/// Each line is a process, `thread` or `stream`, a function, a start and an end.
#[derive(Debug)]
struct Lines;

impl Format for Lines {
    fn ending(&self) -> &'static str {
        ".lines"
    }

    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn read(&self, main: &InputPath, import: &Import) -> Result<Outline> {
        let (mut outline, mut functions) =
            (Outline { source_unit_ns: 1, ..Outline::default() }, FunctionTable::default());
        for line in main.read_text(1).unwrap().text.lines() {
            let [process, name, function, start, end] = line.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let kind = if name == "stream" { TrackKind::Stream } else { TrackKind::Thread };
            let (process_name, name) = (format!("P{process}"), format!("P{process} {name}"));
            let track = NewTrack { process: process.parse().unwrap(), kind, number: 0, process_name, name };
            let (function, _) =
                functions.define(Function { name: function.to_owned(), ..Function::default() }).entered(false);
            let mut batch = import.discovery.batch_for(track).unwrap();
            batch.add_slice(
                0,
                &Slice::new(function, TimeRange::new(start.parse().unwrap(), end.parse().unwrap()), [0; 2]),
            );
            (import.sink)(&mut batch)?;
        }
        functions.finish(&mut outline);
        Ok(outline)
    }
}

#[test]
fn tracks_that_are_discovered_on_the_way_get_their_rows_in_order() {
    let (folder, file) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
    let path = folder.path().join("t.lines");
    let idle: String = (100..200).map(|process| format!("{process} thread idle 0 1\n")).collect();
    std::fs::write(
        &path,
        idle + "7 stream late 30 90\n7 thread host 0 100\n2 thread host 5 15\n7 stream early 10 50\n",
    )
    .unwrap();
    store::import(&file, &path, String::new(), |sink, discovery| {
        Lines.read(&InputPath::on_disk(&path), &Import { sink, discovery, progress: &Progress::default() })
    })
    .unwrap();
    let store = open_store(&file, &path).unwrap();
    let row = |row| (store.outline.labels.row(Level::Thread, row).unwrap(), store.outline.track_kind(row));
    let first = [("P2 thread", TrackKind::Thread), ("P7 thread", TrackKind::Thread), ("P7 stream", TrackKind::Stream)];
    assert_eq!([0, 1, 2].map(row), first);
    assert_eq!(store.outline.hierarchy.children(Level::Task, 1), 1..3);
    let functions = call_tree(&store, TimeRange::ALL, false).unwrap().functions;
    let times: Vec<_> = functions.iter().map(|it| (&*it.name, it.calls, it.inclusive_ns, it.most_ns)).collect();
    assert_eq!(times, [("host", 2, 110, 100), ("idle", 100, 100, 1), ("late", 1, 60, 60), ("early", 1, 40, 40)]);
}
