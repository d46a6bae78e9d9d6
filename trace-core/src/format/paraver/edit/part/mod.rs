//! Saves a range of time and some threads of a store as a Paraver trace of their own.

mod entered;
mod records;
mod reduce;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::output::NewTrace;
use crate::context::{Answerable, Cost, Cx};
use crate::format::output::Inputs;
use crate::format::paraver::write;
use crate::model::{Level, TimeRange};
use crate::store::Store;
use crate::{Error, Result};

/// Writes a `.prv`, with a `.pcf` and a `.row` beside it, whose time 0 is the start of `range`.
/// Files of those names are replaced, unless the open trace is read from them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavePartQuery {
    pub range: TimeRange,
    /// Rows of [`Level::Thread`], in any order.
    pub threads: Vec<u32>,
    /// It must end in `.prv` or `.prv.gz`.
    pub output: PathBuf,
}

impl Answerable for SavePartQuery {
    type Answer = ();
    const COST: Cost = Cost::File;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        save_part(&cx.store, cx.source(), self)
    }
}

/// `source` is the trace that the store was made from.
fn save_part(store: &Store, source: &Path, query: &SavePartQuery) -> Result<()> {
    let name = query.output.to_string_lossy().to_lowercase();
    if !name.ends_with(".prv") && !name.ends_with(".prv.gz") {
        return Err(Error::bad_input(&query.output, "the name of a Paraver trace must end in .prv or .prv.gz"));
    }
    let range = query.range.intersect(store.outline.range());
    let mut threads = query.threads.clone();
    threads.sort_unstable();
    threads.dedup();
    match threads.last() {
        _ if range.duration() == 0 => return Err(Error::BadQuery("the range to save is not in the trace".to_owned())),
        None => return Err(Error::BadQuery("there are no threads to save".to_owned())),
        Some(last) if *last >= store.outline.hierarchy.rows(Level::Thread) => {
            return Err(Error::BadQuery(format!("the trace has no thread {last}")));
        }
        Some(_) => {}
    }

    let outline = reduce::outline(&store.outline, &threads, range.duration());
    let inputs = Inputs::default().with_trace(source);
    let mut output = NewTrace::create(&query.output, &inputs)?;
    let (mut pcf, mut row) = (Vec::new(), Vec::new());
    write::pcf(&outline, &mut pcf).and_then(|()| write::row(&outline, &mut row)).map_err(Error::io(&query.output))?;
    output.set_labels("pcf", Some(&pcf))?;
    output.set_labels("row", Some(&row))?;
    output.finish(|out| {
        write::head(&outline, out).map_err(Error::io(&query.output))?;
        records::Part::new(store, range, &threads, &outline.hierarchy).write(records::SLICE_RECORDS, out, &query.output)
    })
}
