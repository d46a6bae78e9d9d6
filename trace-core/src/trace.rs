//! An open trace: the library's front door.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::Correction;
use crate::analysis::waits::Analysis;
use crate::cfg::{self, Config, ReportOptions};
use crate::format::Source;
use crate::model::Outline;
use crate::output::Inputs;
use crate::query::{Answer, Engine, Query, Request};
use crate::remote::{Address, RemoteTrace, RemoteWatch, Ssh};
use crate::store::cache::Cache;
use crate::store::{self, Store};
use crate::{Error, Progress, Result, cache_folder, opening};

/// A trace that answers queries. It can be shared between threads.
pub struct Trace(Place);

enum Place {
    Local(Box<Engine>, LocalWatch),
    Remote(RemoteTrace),
}

impl Trace {
    /// Opens a `.prv`, a `.prv.gz`, an `.otf2`, a `.weft`, or a folder that holds one. A source is imported into the
    /// user's cache (`WEFT_CACHE_DIR` overrides the place) unless it is there already. The source is never written to.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        Self::open_cached_in(path, &Self::cache_folder(), progress)
    }

    /// Where [`Self::open`] keeps stores: `WEFT_CACHE_DIR`, or else Weft's folder among the user's caches.
    pub fn cache_folder() -> PathBuf {
        cache_folder::of_user()
    }

    /// Like [`Self::open`], with the cache in `cache_folder`.
    pub fn open_cached_in(path: &Path, cache_folder: &Path, progress: &Progress) -> Result<Self> {
        Self::open_with(path, &Cache::at(cache_folder.to_owned()), progress)
    }

    /// Opens a trace on another machine, where it stays: `ssh` starts `weft serve` there, which answers every query.
    /// Once the connection is lost, queries fail with [`Error::Disconnected`].
    pub fn open_remote(address: &Address, ssh: &Ssh, progress: &Progress) -> Result<Self> {
        Ok(Self(Place::Remote(RemoteTrace::open(address, ssh, progress)?)))
    }

    /// The file that [`Self::open`] would read.
    pub fn locate(path: &Path) -> Result<PathBuf> {
        Ok(Source::locate(path)?.path().to_owned())
    }

    /// Imports a trace into one portable file, `output`, which must end in `.weft`, and opens that.
    pub fn import(path: &Path, output: &Path, progress: &Progress) -> Result<Self> {
        if let Some(address) = Address::parse(path) {
            return Err(stays_there(address.host(), "a store"));
        }
        opening::write_portable(&Source::locate(path)?, output, progress)?;
        Self::open(output, progress)
    }

    fn open_with(path: &Path, cache: &Cache, progress: &Progress) -> Result<Self> {
        let source = Source::locate(path)?;
        let fingerprint = source.fingerprint();
        let store = opening::open(&source, cache, &fingerprint, progress)?;
        Ok(Self::local(store, LocalWatch { source, fingerprint }))
    }

    fn local(store: Store, watch: LocalWatch) -> Self {
        Self(Place::Local(Box::new(Engine::new(store, watch.source.path().to_owned())), watch))
    }

    /// For writing `what`, which takes the records themselves.
    pub(crate) fn engine(&self, what: &str) -> Result<&Engine> {
        match &self.0 {
            Place::Local(engine, _) => Ok(engine),
            Place::Remote(remote) => Err(stays_there(remote.host(), what)),
        }
    }

    /// A copy in which the processes' clocks are corrected from collectives and messages, so that nothing ends before
    /// what it depends on begins. Its store is a temporary file. Without clock violations, no time changes.
    pub fn with_aligned_clocks(&self, progress: &Progress) -> Result<Self> {
        let (store, watch) = match &self.0 {
            Place::Local(engine, watch) => (&engine.store, watch),
            Place::Remote(remote) => return Ok(Self(Place::Remote(remote.with_aligned_clocks(progress)?))),
        };
        let outline = self.outline();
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
        Ok(Self::local(Store::from_file(&file, &folder)?, watch.clone()))
    }

    /// How far the wait analysis has come, which the first query that needs it starts. Cancelling it is for good.
    pub fn analysis_progress(&self) -> &Progress {
        match &self.0 {
            Place::Local(engine, _) => &engine.kept.progress,
            Place::Remote(remote) => &remote.watch.analysis,
        }
    }

    /// The file that was opened; for a folder, the trace that was found in it. A remote one is `HOST:PATH`.
    pub fn path(&self) -> &Path {
        match &self.0 {
            Place::Local(_, watch) => watch.source.path(),
            Place::Remote(remote) => &remote.name,
        }
    }

    /// Its files, which no output may replace.
    pub fn inputs(&self) -> Inputs {
        Inputs::default().with_trace(self.path())
    }

    pub fn outline(&self) -> &Arc<Outline> {
        match &self.0 {
            Place::Local(engine, _) => &engine.store.outline,
            Place::Remote(remote) => &remote.outline,
        }
    }

    /// The size of the store on disk.
    pub fn store_bytes(&self) -> u64 {
        match &self.0 {
            Place::Local(engine, _) => engine.store.size_bytes(),
            Place::Remote(remote) => remote.store_bytes,
        }
    }

    pub fn watch(&self) -> SourceWatch {
        match &self.0 {
            Place::Local(_, watch) => SourceWatch(Watched::Local(watch.clone())),
            Place::Remote(remote) => SourceWatch(Watched::Remote(Arc::clone(&remote.watch))),
        }
    }

    /// Answers a query, on all cores. Call it from a thread of your own, not from inside a `rayon` job:
    /// it may wait for another query that is evaluating the same signal.
    pub fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer> {
        let answer = self.answer(&query.into())?;
        Q::unpack(answer).ok_or_else(|| Error::BadQuery("the answer does not fit the query".to_owned()))
    }

    /// Writes what Paraver's `paramedir` does for a configuration: its last table or, without one, its last
    /// timeline, for which `.csv` is added to a name that lacks it. Returns the name.
    pub fn write_report(
        &self,
        config: &Config,
        options: ReportOptions,
        output: &Path,
        inputs: &Inputs,
    ) -> Result<PathBuf> {
        cfg::write_report(self.engine("a report of paramedir")?, config, options, output, inputs)
    }

    /// [`Self::ask`] for code that passes queries along without looking into them.
    pub fn answer(&self, request: &Request) -> Result<Answer> {
        match &self.0 {
            Place::Local(engine, _) => engine.answer(request),
            Place::Remote(remote) => remote.answer(request),
        }
    }
}

fn stays_there(host: &str, what: &str) -> Error {
    Error::remote(
        host,
        format!("{what} is written from the records, which stay there; log in, and run this command there"),
    )
}

/// Tells whether a trace's files have changed since it was opened, or can no longer be reached.
#[derive(Clone, Debug)]
pub struct SourceWatch(Watched);

#[derive(Clone, Debug)]
enum Watched {
    Local(LocalWatch),
    Remote(Arc<RemoteWatch>),
}

#[derive(Clone, Debug)]
struct LocalWatch {
    source: Source,
    fingerprint: String,
}

impl SourceWatch {
    /// A file that is gone has not changed: there is nothing to reload, and the store still answers.
    pub fn has_changed(&self) -> bool {
        match &self.0 {
            Watched::Local(watch) => watch.source.path().exists() && watch.source.fingerprint() != watch.fingerprint,
            Watched::Remote(watch) => watch.has_changed(),
        }
    }

    /// Why the connection to a remote trace has ended, if it has.
    pub fn lost_connection(&self) -> Option<&str> {
        match &self.0 {
            Watched::Local(_) => None,
            Watched::Remote(watch) => watch.lost_connection(),
        }
    }
}
