//! What a query is, and what it runs with. Each query lies beside the code that answers it, and `query` lists them.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::model::TimeRange;
use crate::platform::IN_BROWSER;
use crate::platform::peers::Peers;
use crate::store::{Shelf, Store};
use crate::{Progress, Result};

/// How long a query may take. Give each class threads of its own, so that none waits behind a slower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// It follows the pointer.
    Picture,
    Table,
    /// It may keep every core busy for long. Give it a `rayon` pool of its own, or pictures wait for it.
    Analysis,
    /// It writes a file, and should be let finish.
    File,
}

pub trait Answerable {
    type Answer;

    const COST: Cost;

    /// Whether a query that is cheap otherwise must wait for the wait analysis, if that is not at hand.
    fn needs_analysis(&self) -> bool {
        false
    }

    /// Whether its answer is kept beside a large store. Only those about the `whole` trace should be, or zooming would
    /// fill the cache.
    fn is_kept(&self, _whole: TimeRange) -> bool {
        false
    }

    /// Under `mpirun`, this runs on every process, and only the first one's answer counts.
    fn run(&self, cx: &Cx) -> Result<Self::Answer>;
}

/// A store, and what has been worked out from it so far.
pub(crate) struct Engine {
    pub store: Store,
    /// A temporary store has none.
    pub shelf: Option<Shelf>,
    /// The trace's file.
    source: PathBuf,
    shared: Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    pub analysis_progress: Progress,
}

impl Engine {
    pub fn new(store: Store, source: PathBuf) -> Self {
        Self { store, shelf: None, source, shared: Mutex::default(), analysis_progress: Progress::default() }
    }

    /// A browser's cache ends with the page, so it keeps nothing. The code for that then stays out of the download.
    #[inline]
    pub fn shelf(&self) -> Option<&Shelf> {
        self.shelf.as_ref().filter(|_| !IN_BROWSER)
    }

    /// The `peers` must be equally many each time, since what is shared is of this process's rows.
    pub fn context<'a>(&'a self, peers: &Peers, progress: &'a Progress) -> Cx<'a> {
        Cx { store: self.store.shared_with(peers).stopped_by(progress.stop()), progress, engine: self }
    }

    /// The trace's one value of a type, for what queries share. What is large belongs in a
    /// [`Cached`](crate::platform::memory::Cached), which keeps to the memory budget.
    pub fn shared<T: Default + Any + Send + Sync>(&self) -> Arc<T> {
        let mut shared = self.shared.lock();
        let value = shared.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        Arc::clone(value).downcast().unwrap_or_default()
    }
}

/// One query's context.
pub struct Cx<'a> {
    /// Reading it fails once the query is cancelled or abandoned, so a query needs no checks of its own for that.
    pub(crate) store: Store,
    pub(crate) progress: &'a Progress,
    pub(crate) engine: &'a Engine,
}

impl Cx<'_> {
    pub(crate) fn source(&self) -> &Path {
        &self.engine.source
    }

    pub(crate) fn peers(&self) -> &Peers {
        &self.store.peers
    }

    /// For work that is kept for other queries. It goes on if this query is only abandoned.
    pub(crate) fn for_shared_work(&self) -> Self {
        Self { store: self.store.stopped_by(self.progress.stop().for_shared_work()), ..*self }
    }
}
