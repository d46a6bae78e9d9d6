//! A trace whose store this process reads. Under `mpirun` each process has one, and they do all of this together.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use super::{kept, opening};
use crate::analysis::{Correction, analysed_rows};
use crate::context::{Cx, Engine};
use crate::format::{Source, open_store};
use crate::model::{Outline, TimeRange};
use crate::platform::cache::Cache;
use crate::platform::peers::{self, Peers};
use crate::platform::{files, scratch};
use crate::store::{self, Draft, Shelf, Store};
use crate::summary::signal::AnalysedRows;
use crate::{Error, Progress, Result};

pub struct Local {
    pub engine: Engine,
    pub watch: LocalWatch,
}

#[derive(Clone, Debug)]
pub struct LocalWatch {
    pub source: Source,
    /// Only the first process has one.
    pub fingerprint: String,
}

impl LocalWatch {
    pub fn has_changed(&self) -> bool {
        files::kind(self.source.path()).is_ok() && self.source.fingerprint() != self.fingerprint
    }
}

impl Local {
    pub fn new(store: Store, shelf: Option<Shelf>, watch: LocalWatch) -> Self {
        let mut engine = Engine::new(store, watch.source.path().to_owned());
        engine.shelf = shelf;
        engine.shared::<AnalysedRows>().0.get_or_init(|| analysed_rows);
        Self { engine, watch }
    }

    pub fn open(source: Source, cache: &Cache, peers: &Peers, progress: &Progress) -> Result<Self> {
        let fingerprint = if peers.is_first() { source.fingerprint() } else { String::new() };
        let store = opening::open(&source, cache, &fingerprint, peers, progress)?;
        let shelf = Shelf::new(cache.clone(), source.path(), &store);
        Ok(Self::new(store, Some(shelf), LocalWatch { source, fingerprint }))
    }

    pub fn with_aligned_clocks(&self, peers: &Peers, progress: &Progress) -> Result<Self> {
        let cx = &self.engine.context(peers, progress);
        let write = |draft: Option<Draft>, fingerprint| write_corrected(cx, draft, fingerprint);
        // Several processes need a file with a name, however small the trace is.
        let shelf = if peers.is_alone() { kept::shelf(&self.engine) } else { self.engine.shelf() };
        match shelf.map(|shelf| shelf.copy("corrected clocks", cx.peers(), write, open_store)) {
            Some(Ok((store, shelf))) => return Ok(Self::new(store, Some(shelf), self.watch.clone())),
            Some(Err(error)) if !peers.is_alone() => return Err(error),
            _ => progress.check()?,
        }
        let folder = scratch::folder();
        let file = scratch::file().map_err(Error::io(&folder))?;
        write(Some(Draft::new(&file, &folder)), String::new())?;
        Ok(Self::new(open_store(&file, &folder)?, None, self.watch.clone()))
    }

    /// Removes a store of the cache that has turned out to be damaged.
    pub fn explained(&self, error: Error) -> Error {
        match (error, self.engine.shelf()) {
            (Error::DamagedStore { path, why }, Some(shelf)) if shelf.discard_store(&path) => {
                let why =
                    format!("its store in the cache is damaged ({why}), and has been removed; open the trace again");
                Error::bad_input(self.path(), why)
            }
            (error, _) => error,
        }
    }

    pub fn path(&self) -> &Path {
        self.watch.source.path()
    }
}

fn write_corrected(cx: &Cx, draft: Option<Draft>, fingerprint: String) -> Result<()> {
    let (outline, analysis) = (&cx.store.outline, cx.waits()?);
    let violations = analysis.count_violations(TimeRange::ALL);
    let correction = Correction::find(outline, &analysis, violations > 0);
    drop(analysis);
    let task_of = outline.hierarchy.task_of_each_thread();
    store::import(draft, cx.peers(), fingerprint, |sink| {
        let new_time = |thread: u32, time| correction.apply(task_of[thread as usize], time);
        let retimed = store::retime(&cx.store, new_time, sink, cx.progress)?;
        Ok(Outline { clock_correction: Some(correction.summary(violations)), ..retimed })
    })
}

pub fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(|| peers::catch(work))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Fault(cause.unwrap_or("no cause was given").to_owned()))
    })
}
