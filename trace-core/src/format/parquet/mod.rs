//! Writes a trace as Parquet tables, for pandas, DuckDB and Spark. `docs/export.md` describes their columns.

mod calls;
mod file;
mod records;
mod waits;

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::file::{Cell, Field, TableFile};
use crate::context::Cx;
use crate::format::output::{Content, Inputs, Output};
use crate::model::{Level, Outline, TimeRange};
use crate::platform::files;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    Calls,
    States,
    Events,
    Messages,
    Waits,
}

impl Table {
    pub const ALL: &'static [Self] = &[Self::Calls, Self::States, Self::Events, Self::Messages, Self::Waits];

    /// Its file's name, without `.parquet`.
    pub fn name(self) -> &'static str {
        ["calls", "states", "events", "messages", "waits"][self as usize]
    }

    fn fields(self) -> &'static [Field] {
        [calls::FIELDS, records::STATE_FIELDS, records::EVENT_FIELDS, records::MESSAGE_FIELDS, waits::FIELDS]
            [self as usize]
    }
}

/// A table's file.
#[derive(Clone, Debug, Serialize)]
pub struct Written {
    pub table: Table,
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub rows: u64,
    pub bytes: u64,
}

pub(crate) fn write(cx: &Cx, table: Table, range: TimeRange, folder: &Path) -> Result<Written> {
    let progress = cx.progress;
    let path = folder.join(table.name()).with_extension("parquet");
    files::create_folder(folder).map_err(Error::io(folder))?;
    let output = Output::create(&path, Content::Other, &Inputs::default().with_trace(cx.source()))?;
    let mut file = TableFile::new(output.file(), table.fields()).map_err(Error::io(&path))?;
    let groups = cx.store.groups;
    progress.start(groups.count().into());
    for threads in (0..groups.count()).map(|group| groups.threads(group)) {
        progress.check()?;
        add_rows(cx, table, threads, range, &mut file)?;
        file.check().map_err(Error::io(&path))?;
        progress.advance(1);
    }
    let rows = file.finish().map_err(Error::io(&path))?;
    let bytes = output.file().metadata().map_err(Error::io(&path))?.len();
    output.finish()?;
    Ok(Written { table, rows, bytes, path })
}

/// JSON cannot hold a path that is not UTF-8, so such bytes become U+FFFD.
fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

fn add_rows(cx: &Cx, table: Table, threads: Range<u32>, range: TimeRange, file: &mut TableFile) -> Result<()> {
    let store = &cx.store;
    match table {
        Table::Calls => calls::add(store, threads, range, file),
        Table::States => records::add_states(store, threads, range, file),
        Table::Events => records::add_events(store, threads, range, file),
        Table::Messages => records::add_messages(store, threads, range, file),
        Table::Waits => cx.waits().map(|found| waits::add(&store.outline, &found, threads, range, file)),
    }
}

/// A thread, as the first three columns of most tables give it.
struct Owner {
    rank: u32,
    thread: u32,
    name: String,
}

impl Owner {
    fn each(outline: &Outline, threads: Range<u32>) -> Vec<Self> {
        let owner = |thread| Self {
            rank: outline.hierarchy.parent(Level::Thread, thread),
            thread,
            name: outline.paraver_row_name(Level::Thread, thread),
        };
        threads.map(owner).collect()
    }

    fn row<'a>(&'a self, rest: impl IntoIterator<Item = Cell<'a>>) -> impl Iterator<Item = Cell<'a>> {
        [self.rank.into(), self.thread.into(), self.name.as_str().into()].into_iter().chain(rest)
    }
}

/// The cells of `start_ns`, `end_ns` and `duration_ns`.
fn times(range: TimeRange) -> [Cell<'static>; 3] {
    [range.start, range.end, range.duration()].map(Cell::from)
}
