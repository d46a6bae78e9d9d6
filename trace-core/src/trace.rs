//! An open trace: the library's front door.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::Correction;
use crate::analysis::waits::Analysis;
use crate::cfg::{self, Config, ReportOptions};
use crate::format::Source;
use crate::model::Outline;
use crate::query::{Answer, Engine, Query, Request};
use crate::store::cache::Cache;
use crate::store::{self, Store};
use crate::{Error, Progress, Result, edit, opening};

/// A trace that answers queries. It can be shared between threads.
pub struct Trace {
    engine: Engine,
    watch: SourceWatch,
}

impl Trace {
    /// Opens a `.prv`, a `.prv.gz`, an `.otf2`, a `.weft`, or a folder that holds one. A source is imported into the
    /// user's cache (`WEFT_CACHE_DIR` overrides the place) unless it is there already. The source is never written to.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        Self::open_cached_in(path, &Self::cache_folder(), progress)
    }

    /// Where [`Self::open`] keeps stores: `WEFT_CACHE_DIR`, or else Weft's folder among the user's caches.
    pub fn cache_folder() -> PathBuf {
        Cache::user_folder()
    }

    /// Like [`Self::open`], with the cache in `cache_folder`.
    pub fn open_cached_in(path: &Path, cache_folder: &Path, progress: &Progress) -> Result<Self> {
        Self::open_with(path, &Cache::at(cache_folder.to_owned()), progress)
    }

    /// The file that [`Self::open`] would read.
    pub fn locate(path: &Path) -> Result<PathBuf> {
        Ok(Source::locate(path)?.path)
    }

    /// Imports a trace into one portable file, `output`, which must end in `.weft`, and opens that.
    pub fn import(path: &Path, output: &Path, progress: &Progress) -> Result<Self> {
        opening::write_portable(&Source::locate(path)?, output, progress)?;
        Self::open(output, progress)
    }

    fn open_with(path: &Path, cache: &Cache, progress: &Progress) -> Result<Self> {
        let source = Source::locate(path)?;
        let fingerprint = source.fingerprint();
        let store = opening::open(&source, cache, &fingerprint, progress)?;
        Ok(Self { engine: Engine::new(store, source.path.clone()), watch: SourceWatch { source, fingerprint } })
    }

    /// A copy in which the processes' clocks are corrected from collectives and messages, so that nothing ends before
    /// what it depends on begins. Its store is a temporary file. Without clock violations, no time changes.
    pub fn with_aligned_clocks(&self, progress: &Progress) -> Result<Self> {
        let (store, outline) = (&self.engine.store, self.outline());
        let analysis = Analysis::run(store, progress)?;
        let correction = Correction::find(outline, &analysis.execution, !analysis.violations.is_empty());
        drop(analysis);
        let (task_of, folder) = (outline.hierarchy.task_of_each_thread(), std::env::temp_dir());
        let file = tempfile::tempfile().map_err(Error::io(&folder))?;
        store::import(&file, &folder, String::new(), |sink| {
            let new_time = |thread: u32, time| correction.apply(task_of[thread as usize], time);
            Ok(Outline {
                clock_correction: Some(correction.largest()),
                ..store::retime(store, new_time, sink, progress)?
            })
        })?;
        let engine = Engine::new(Store::from_file(&file, &folder)?, self.path().to_owned());
        Ok(Self { engine, watch: self.watch() })
    }

    /// How far the wait analysis has come, which the first query that needs it starts. Cancelling it is for good.
    pub fn analysis_progress(&self) -> &Progress {
        &self.engine.kept.progress
    }

    /// The file that was opened; for a folder, the trace that was found in it.
    pub fn path(&self) -> &Path {
        &self.watch.source.path
    }

    pub fn outline(&self) -> &Arc<Outline> {
        &self.engine.store.outline
    }

    /// The size of the store on disk.
    pub fn store_bytes(&self) -> u64 {
        self.engine.store.size_bytes()
    }

    pub fn watch(&self) -> SourceWatch {
        self.watch.clone()
    }

    /// Answers a query, on all cores. Call it from a thread of your own, not from inside a `rayon` job:
    /// it may wait for another query that is evaluating the same signal.
    pub fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer> {
        let answer = self.answer(&query.into())?;
        Q::unpack(answer).ok_or_else(|| Error::BadQuery("the answer does not fit the query".to_owned()))
    }

    /// Writes what Paraver's `paramedir` does for a configuration: its last table or, without one, its last
    /// timeline, for which `.csv` is added to a name that lacks it. Returns the name.
    pub fn write_report(&self, config: &Config, options: ReportOptions, output: &Path) -> Result<PathBuf> {
        cfg::write_report(&self.engine, config, options, output)
    }

    /// [`Self::ask`] for code that passes queries along without looking into them.
    pub fn answer(&self, request: &Request) -> Result<Answer> {
        if let Request::SavePart(query) = request {
            edit::protect(&self.watch.source.files(), &query.output)?;
        }
        self.engine.answer(request)
    }
}

/// Tells whether a trace's files have changed since it was opened.
#[derive(Clone, Debug)]
pub struct SourceWatch {
    source: Source,
    fingerprint: String,
}

impl SourceWatch {
    /// A file that is gone has not changed: there is nothing to reload, and the store still answers.
    pub fn has_changed(&self) -> bool {
        self.source.path.exists() && self.source.fingerprint() != self.fingerprint
    }
}
