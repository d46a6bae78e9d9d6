//! An open trace: the library's front door.

pub(crate) mod helpers;
mod kept;
mod local;
mod opening;
pub(crate) mod server;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use self::helpers::{Helpers, Work};
use self::local::{Local, LocalWatch, catching_panics};
use crate::context::Cx;
use crate::format::Source;
use crate::format::output::Inputs;
use crate::format::paraver::cfg::{self, Config, ReportOptions};
use crate::model::Outline;
use crate::platform::cache::Cache;
use crate::platform::peers::Peers;
use crate::platform::{IN_BROWSER, scratch};
use crate::query::{Answer, ClockViolationsQuery, Cost, Query, Request};
use crate::remote::{Address, RemoteTrace, RemoteWatch, Ssh};
use crate::store::Shelf;
use crate::{Error, Progress, Result};
#[cfg(feature = "export")]
use crate::{format::parquet, model::TimeRange};

/// A trace that answers queries. It can be shared between threads.
pub struct Trace(Place);

enum Place {
    Local(Box<Local>, Option<Box<Spread>>),
    Remote(RemoteTrace),
}

/// The helpers that have a trace open too.
struct Spread {
    helpers: Helpers,
    /// Their name for it.
    trace: u64,
    /// With all rows. A file is written by this process alone.
    whole: OnceLock<Local>,
}

impl Drop for Spread {
    fn drop(&mut self) {
        self.helpers.close(self.trace);
    }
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
        Self::open_with_helpers(path, cache_folder, Helpers::installed(), progress)
    }

    /// Like [`Self::open_cached_in`], with the rows shared among this process and its `helpers`.
    pub fn open_with_helpers(
        path: &Path,
        cache_folder: &Path,
        helpers: Option<&Helpers>,
        progress: &Progress,
    ) -> Result<Self> {
        if helpers.is_some() {
            scratch::choose_local_folder()
        } else {
            scratch::choose_folder(cache_folder)
        }
        let (source, cache) = (Source::locate(path)?, Cache::at(cache_folder.to_owned()));
        let helpers = helpers.map(|helpers| (helpers, Work::open(path, cache_folder)));
        Self::local(helpers, progress, |peers| Local::open(source, &cache, peers, progress))
    }

    /// Opens a trace on another machine, where it stays: `ssh` starts `weft serve` there, which answers every query.
    /// Once the connection is lost, queries fail with [`Error::Disconnected`]. `tell_user` gets each sentence of
    /// [`SourceWatch::unshared_work`] as it comes.
    pub fn open_remote(address: &Address, ssh: &Ssh, tell_user: fn(&str), progress: &Progress) -> Result<Self> {
        if IN_BROWSER {
            return Err(Error::remote(
                address.host(),
                "a browser cannot start ssh; use the desktop program".to_owned(),
            ));
        }
        Ok(Self(Place::Remote(RemoteTrace::open(address, ssh, tell_user, progress)?)))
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
        let source = Source::locate(path)?;
        let write = |peers: &Peers, _| opening::write_portable(&source, output, peers, progress);
        match Helpers::installed() {
            Some(helpers) => helpers.lead(Work::import(path, output), progress, write)?,
            None => write(&Peers::default(), 0)?,
        }
        Self::open(output, progress)
    }

    /// If there are helpers, they get the work that does what `open` does here.
    fn local(
        helpers: Option<(&Helpers, Work)>,
        progress: &Progress,
        open: impl FnOnce(&Peers) -> Result<Local>,
    ) -> Result<Self> {
        let Some((helpers, work)) = helpers.filter(|_| !IN_BROWSER) else {
            return Ok(Self(Place::Local(Box::new(open(&Peers::default())?), None)));
        };
        helpers.lead(work, progress, |peers, trace| {
            let spread = Spread { helpers: helpers.clone(), trace, whole: OnceLock::new() };
            Ok(Self(Place::Local(Box::new(open(peers)?), Some(Box::new(spread)))))
        })
    }

    /// For making `what` in this process alone.
    fn on_all_rows<'a>(&'a self, what: &str, progress: &'a Progress) -> Result<Cx<'a>> {
        let local = match &self.0 {
            Place::Local(local, None) => local,
            Place::Local(local, Some(spread)) => {
                spread.helpers.mailroom.note_unshared("writes the files, and reads all that goes into them");
                spread.whole.get_or_init(|| Local::new(local.engine.store.clone(), None, local.watch.clone()))
            }
            Place::Remote(remote) => return Err(stays_there(remote.host(), what)),
        };
        Ok(local.engine.context(&Peers::default(), progress))
    }

    /// A copy in which the processes' clocks are corrected from collectives and messages, so that nothing ends before
    /// what it depends on begins. Without clock violations, no time changes. A large trace's copy is kept in the cache.
    pub fn with_aligned_clocks(&self, progress: &Progress) -> Result<Self> {
        match &self.0 {
            Place::Local(local, spread) => {
                let helpers = spread.as_ref().map(|it| (&it.helpers, Work::AlignClocks { trace: it.trace }));
                Self::local(helpers, progress, |peers| local.with_aligned_clocks(peers, progress))
            }
            Place::Remote(remote) => Ok(Self(Place::Remote(remote.with_aligned_clocks(progress)?))),
        }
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
        matches!(&self.0, Place::Local(local, _) if local.engine.shelf().is_some_and(is_large))
    }

    /// Whether a query has made the wait analysis.
    pub fn is_analysed(&self) -> bool {
        match &self.0 {
            Place::Local(local, _) => local.engine.has_analysis(),
            Place::Remote(remote) => matches!(remote.watch.analysis.bytes(), (done, total @ 1..) if done == total),
        }
    }

    /// How far the wait analysis has come, which the first query that needs it starts. To stop it, cancel that query.
    pub fn analysis_progress(&self) -> &Progress {
        match &self.0 {
            Place::Local(local, _) => &local.engine.analysis_progress,
            Place::Remote(remote) => &remote.watch.analysis,
        }
    }

    /// The file that was opened; for a folder, the trace that was found in it. A remote one is `HOST:PATH`.
    pub fn path(&self) -> &Path {
        match &self.0 {
            Place::Local(local, _) => local.path(),
            Place::Remote(remote) => &remote.name,
        }
    }

    /// Its files, which no output may replace.
    pub fn inputs(&self) -> Inputs {
        Inputs::default().with_trace(self.path())
    }

    pub fn outline(&self) -> &Arc<Outline> {
        match &self.0 {
            Place::Local(local, _) => &local.engine.store.outline,
            Place::Remote(remote) => &remote.outline,
        }
    }

    /// The size of the store on disk.
    pub fn store_bytes(&self) -> u64 {
        match &self.0 {
            Place::Local(local, _) => local.engine.store.size_bytes(),
            Place::Remote(remote) => remote.store_bytes,
        }
    }

    pub fn watch(&self) -> SourceWatch {
        match &self.0 {
            Place::Local(local, _) => SourceWatch(Watched::Local(local.watch.clone())),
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
            &self.on_all_rows("a report of paramedir", &Progress::default())?,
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
        parquet::write(&self.on_all_rows("an export", progress)?, table, range, folder)
    }

    /// How long a request may take now. Even a picture is an analysis while the analysis that it shows is not at hand.
    pub fn cost(&self, request: &Request) -> Cost {
        request.cost(self.is_analysed())
    }

    /// [`Self::ask_with`] for code that passes queries along without looking into them. A panic comes back as an error.
    pub fn answer(&self, request: &Request, progress: &Progress) -> Result<Answer> {
        let (local, spread) = match &self.0 {
            Place::Local(local, spread) => (local, spread.as_ref().filter(|_| !IN_BROWSER)),
            Place::Remote(remote) => return remote.answer(request, progress),
        };
        progress.check()?;
        let run = || match (spread, self.cost(request)) {
            (None, _) | (_, Cost::File) => request.run(&self.on_all_rows("an answer", progress)?),
            (Some(spread), cost) => {
                spread.helpers.lead(Work::ask(spread.trace, request, cost), progress, |peers, _| {
                    request.run(&local.engine.context(peers, progress))
                })
            }
        };
        catching_panics(|| kept::answer(request, &local.engine, run)).map_err(|error| local.explained(error))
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

impl SourceWatch {
    /// A file that is gone has not changed: there is nothing to reload, and the store still answers.
    pub fn has_changed(&self) -> bool {
        match &self.0 {
            Watched::Local(watch) => watch.has_changed(),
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

    /// If several processes serve a remote trace, a sentence for each kind of work that one has had to do alone.
    pub fn unshared_work(&self) -> Vec<String> {
        match &self.0 {
            Watched::Local(_) => Vec::new(),
            Watched::Remote(watch) => watch.unshared_work(),
        }
    }
}
