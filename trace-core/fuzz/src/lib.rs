//! What the targets share. Each writes its input to files and goes through the public interface, as the program does.
//! An error is a right answer; a panic, an overflow, a hang or a huge allocation is a find.

pub mod archive;
pub mod store;

use std::fs;
use std::path::PathBuf;
use std::sync::Once;

use trace_core::model::{Lanes, Level};
use trace_core::query::*;
use trace_core::signal::Signal;
use trace_core::{Progress, Trace};

pub const PRV: &[u8] = include_bytes!("../../tests/files/run.prv");
pub const PCF: &[u8] = include_bytes!("../../tests/files/run.pcf");

/// Queries take time for each row, and a header of 50 bytes can have millions.
const MOST_ASKED_ROWS: u32 = 300;
const MOST_ASKED_RECORDS: u64 = 100_000;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        // On one thread, an input always takes the same path.
        static POOL: Once = Once::new();
        POOL.call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, bytes) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), bytes).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn open(&self, name: &str) -> Option<Trace> {
        // A sketch takes many times longer than the import, so only some inputs get one.
        let sketches = fs::metadata(self.path(name)).is_ok_and(|file| file.len().is_multiple_of(16));
        let progress = if sketches { Progress::sketching() } else { Progress::default() };
        let outcome = Trace::open_cached_in(&self.path(name), &self.path("cache"), &progress);
        // Whatever is imported must make a store that passes its own checks.
        assert!(name.ends_with(".weft") || !matches!(outcome, Err(trace_core::Error::DamagedStore { .. })));
        outcome.ok()
    }

    pub fn open_and_ask(&self, name: &str) {
        self.open(name).inspect(ask);
    }
}

fn ask(trace: &Trace) {
    let (outline, range) = (trace.outline(), trace.outline().range());
    let levels = [Level::Application, Level::Task, Level::Thread, Level::Node, Level::Cpu];
    if levels.into_iter().any(|level| outline.hierarchy.rows(level) > MOST_ASKED_ROWS)
        || outline.counts.states + outline.counts.events + outline.counts.messages > MOST_ASKED_RECORDS
    {
        return;
    }
    let lanes = Lanes::each(0..outline.hierarchy.rows(Level::Thread));
    for signal in [Signal::states(), Signal::functions()] {
        let Ok(categories) = trace.ask(CategoriesQuery(signal.clone())) else { continue };
        let colouring = Colouring::Categories(vec![[0, 0, 255]; categories.len()]);
        let _ = trace.ask(TimelineQuery::new(signal.clone(), range, lanes.clone(), [24, 8], colouring));
        let _ = trace.ask(DetailsQuery::new(signal.clone(), 0, range.end / 2));
        let _ = trace.ask(ProfileQuery::new(signal, range));
    }
    let requests: [Request; 10] = [
        DevicesQuery(Scope::Within(range)).into(),
        LinksQuery { thread: 0, range }.into(),
        CountsQuery(range).into(),
        CallTreeQuery(range).into(),
        ArrowsQuery::new(range, lanes.clone(), 0..lanes.len(), 10).into(),
        MatrixQuery::new(MatrixLayer::Messages, range, 8).into(),
        MatrixQuery::new(MatrixLayer::Collectives, range, 8).into(),
        TopologyQuery.into(),
        WaitSummaryQuery(range).into(),
        FindingsQuery(Scope::Within(range)).into(),
    ];
    requests.iter().for_each(|request| drop(trace.answer(request, &Progress::default())));
}
