//! An open trace: the library's front door.

mod kept;
mod opening;
pub(crate) mod server;
#[cfg(test)]
mod tests;

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::{Correction, analysed_rows};
use crate::context::{Cx, Engine};
use crate::format::output::Inputs;
use crate::format::paraver::cfg::{self, Config, ReportOptions};
use crate::format::{Source, open_store};
use crate::model::Outline;
use crate::platform::cache::Cache;
use crate::platform::{IN_BROWSER, files, scratch};
use crate::query::{Answer, ClockViolationsQuery, Cost, Query, Request};
use crate::remote::{Address, RemoteTrace, RemoteWatch, Ssh};
use crate::store::{self, Shelf, Store};
use crate::summary::signal::AnalysedRows;
use crate::{Error, Progress, Result};
#[cfg(feature = "export")]
use crate::{format::parquet, model::TimeRange};

/// A trace that answers queries. It can be shared between threads.
pub struct Trace(Place);

enum Place {
    Local(Box<Engine>, LocalWatch),
    Remote(RemoteTrace),
}

impl Trace {
    /// Opens a trace, a `.weft`, or a folder or an archive that holds one. A source is imported into the
    /// user's cache (`WEFT_CACHE_DIR` overrides the place) unless it is there already. The source is never written to.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        Self::open_cached_in(path, &Self::cache_folder(), progress)
    }

    /// Where [`Self::open`] keeps stores: `WEFT_CACHE_DIR`, or else Weft's folder among the user's caches.
    pub fn cache_folder() -> PathBuf {
        Cache::users_folder()
    }

    /// Like [`Self::open`], with the cache and the scratch files in `cache_folder`.
    pub fn open_cached_in(path: &Path, cache_folder: &Path, progress: &Progress) -> Result<Self> {
        scratch::choose_folder(cache_folder);
        Self::open_with(path, &Cache::at(cache_folder.to_owned()), progress)
    }

    /// Opens a trace on another machine, where it stays: `ssh` starts `weft serve` there, which answers every query.
    /// Once the connection is lost, queries fail with [`Error::Disconnected`].
    pub fn open_remote(address: &Address, ssh: &Ssh, progress: &Progress) -> Result<Self> {
        if IN_BROWSER {
            return Err(Error::remote(
                address.host(),
                "a browser cannot start ssh; use the desktop program".to_owned(),
            ));
        }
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
        let shelf = Shelf::new(cache.clone(), source.path(), &store);
        Ok(Self::local(store, Some(shelf), LocalWatch { source, fingerprint }))
    }

    fn local(store: Store, shelf: Option<Shelf>, watch: LocalWatch) -> Self {
        let mut engine = Engine::new(store, watch.source.path().to_owned());
        engine.shelf = shelf;
        engine.shared::<AnalysedRows>().0.get_or_init(|| analysed_rows);
        Self(Place::Local(Box::new(engine), watch))
    }

    /// For writing `what`, which takes the records themselves.
    fn engine(&self, what: &str) -> Result<&Engine> {
        match &self.0 {
            Place::Local(engine, _) => Ok(engine),
            Place::Remote(remote) => Err(stays_there(remote.host(), what)),
        }
    }

    /// A copy in which the processes' clocks are corrected from collectives and messages, so that nothing ends before
    /// what it depends on begins. Without clock violations, no time changes. A large trace's copy is kept in the cache.
    pub fn with_aligned_clocks(&self, progress: &Progress) -> Result<Self> {
        let (cx, watch) = match &self.0 {
            Place::Local(engine, watch) => (engine.context(progress), watch),
            Place::Remote(remote) => return Ok(Self(Place::Remote(remote.with_aligned_clocks(progress)?))),
        };
        let write = |file: &files::File, path: &Path, fingerprint| write_corrected(&cx, file, path, fingerprint);
        if let Some((store, shelf)) =
            kept::shelf(&cx).and_then(|shelf| shelf.copy("corrected clocks", write, open_store))
        {
            return Ok(Self::local(store, Some(shelf), watch.clone()));
        }
        progress.check()?;
        let folder = scratch::folder();
        let file = scratch::file().map_err(Error::io(&folder))?;
        write(&file, &folder, String::new())?;
        Ok(Self::local(open_store(&file, &folder)?, None, watch.clone()))
    }

    /// The trace itself or, if the analysis finds that its clocks differ, the [corrected copy](Self::with_aligned_clocks).
    pub fn with_sound_clocks(self, progress: &Progress) -> Result<Self> {
        match self.ask_with(ClockViolationsQuery, progress)? {
            0 => Ok(self),
            _ => self.with_aligned_clocks(progress),
        }
    }

    /// Whether it is so large that what its timelines draw is kept beside its store.
    pub fn keeps_signals(&self) -> bool {
        let is_large = |shelf: &Shelf| self.outline().counts.records() >= shelf.least_records.for_signals;
        matches!(&self.0, Place::Local(engine, _) if engine.shelf().is_some_and(is_large))
    }

    /// Whether a query has made the wait analysis.
    pub fn is_analysed(&self) -> bool {
        match &self.0 {
            Place::Local(engine, _) => engine.has_analysis(),
            Place::Remote(remote) => matches!(remote.watch.analysis.bytes(), (done, total @ 1..) if done == total),
        }
    }

    /// How far the wait analysis has come, which the first query that needs it starts. To stop it, cancel that query.
    pub fn analysis_progress(&self) -> &Progress {
        match &self.0 {
            Place::Local(engine, _) => &engine.analysis_progress,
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
        self.ask_with(query, &Progress::default())
    }

    /// [`Self::ask`] for a query that may be [cancelled](Progress::cancel) or [abandoned](Progress::abandon).
    pub fn ask_with<Q: Query>(&self, query: Q, progress: &Progress) -> Result<Q::Answer> {
        let answer = self.answer(&query.into(), progress)?;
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
        cfg::write_report(
            &self.engine("a report of paramedir")?.context(&Progress::default()),
            config,
            options,
            output,
            inputs,
        )
    }

    /// Writes what lies in `range` to a file in `folder`, which is made if need be.
    #[cfg(feature = "export")]
    pub fn export(
        &self,
        table: parquet::Table,
        range: TimeRange,
        folder: &Path,
        progress: &Progress,
    ) -> Result<parquet::Written> {
        parquet::write(&self.engine("an export")?.context(progress), table, range, folder)
    }

    /// How long a request may take now. Even a picture is an analysis while the analysis that it shows is not at hand.
    pub fn cost(&self, request: &Request) -> Cost {
        request.cost(self.is_analysed())
    }

    /// [`Self::ask_with`] for code that passes queries along without looking into them. A panic comes back as an error.
    pub fn answer(&self, request: &Request, progress: &Progress) -> Result<Answer> {
        let engine = match &self.0 {
            Place::Local(engine, _) => engine,
            Place::Remote(remote) => return remote.answer(request, progress),
        };
        progress.check()?;
        match (catching_panics(|| kept::answer(request, &engine.context(progress))), engine.shelf()) {
            (Err(Error::DamagedStore { path, why }), Some(shelf)) if shelf.discard_store(&path) => {
                let why =
                    format!("its store in the cache is damaged ({why}), and has been removed; open the trace again");
                Err(Error::bad_input(self.path(), why))
            }
            (outcome, _) => outcome,
        }
    }
}

fn write_corrected(cx: &Cx, file: &files::File, path: &Path, fingerprint: String) -> Result<()> {
    let (outline, analysis) = (&cx.store.outline, cx.waits()?);
    let violations = analysis.violations.len() as u64;
    let correction = Correction::find(outline, &analysis.execution, violations > 0);
    drop(analysis);
    let task_of = outline.hierarchy.task_of_each_thread();
    store::import(file, path, fingerprint, |sink| {
        let new_time = |thread: u32, time| correction.apply(task_of[thread as usize], time);
        let retimed = store::retime(&cx.store, new_time, sink, cx.progress)?;
        Ok(Outline { clock_correction: Some(correction.summary(violations)), ..retimed })
    })
}

fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Fault(cause.unwrap_or("no cause was given").to_owned()))
    })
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
            Watched::Local(watch) => {
                files::kind(watch.source.path()).is_ok() && watch.source.fingerprint() != watch.fingerprint
            }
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
