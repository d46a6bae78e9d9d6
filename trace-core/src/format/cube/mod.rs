//! Cube profiles (`.cubex`), as Score-P and Scalasca write them: a value for each metric, call path and location.
//!
//! Open a [`Profile`], choose from its three [`Tree`]s, and ask for a metric's [`Values`].

mod anchor;
mod archive;
mod data;
mod derived;
mod functions;
mod hierarchy;
mod model;
mod report;
mod tree;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use self::anchor::Anchor;
use self::archive::Archive;
use self::data::Rows;
use self::derived::OwnTime;
pub(crate) use self::functions::group_of;
use self::model::Origin;
pub use self::model::{Aggregation, CallPath, Metric, Region, SystemKind, SystemNode};
pub use self::report::{Report, ScalascaQuery, cubex_in};
pub use self::tree::Tree;
pub use self::values::{Scope, Values};
use crate::platform::input::has_ending;
use crate::platform::text;
use crate::{Error, Progress, Result};

/// An open `.cubex`. Its trees are in memory, and a metric is read when it is asked for.
pub struct Profile {
    path: PathBuf,
    archive: Archive,
    anchor: Arc<Anchor>,
    /// Where the file stores a flat list of metrics: their hierarchy.
    arranged: Option<Tree<Metric>>,
    own_time: Mutex<Option<Arc<OwnTime>>>,
}

/// Whether the name ends in `.cubex`, or in that and an ending such as `.gz`.
pub fn is_cubex(path: &Path) -> bool {
    has_ending(path, &[".cubex"])
}

impl Profile {
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        let archive = Archive::open(path, progress)?;
        let anchor = Anchor::read(&archive).map_err(|why| Error::bad_input(path, why))?;
        let arranged = hierarchy::arranged(&anchor.metrics, &anchor.calls, &anchor.system);
        Ok(Self { path: path.to_owned(), archive, anchor: Arc::new(anchor), arranged, own_time: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was wrong with the file, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        self.anchor.has_undecoded_names.then(|| text::not_utf8(&self.path.display().to_string())).into_iter().collect()
    }

    pub fn metrics(&self) -> &Tree<Metric> {
        self.arranged.as_ref().unwrap_or(&self.anchor.metrics)
    }

    /// The metric with this unique name, such as `time` or `visits`.
    pub fn metric_named(&self, name: &str) -> Option<usize> {
        self.metrics().iter().position(|metric| metric.name == name)
    }

    pub fn call_tree(&self) -> &Tree<CallPath> {
        &self.anchor.calls
    }

    /// The machines, nodes, processes and threads.
    pub fn system(&self) -> &Tree<SystemNode> {
        &self.anchor.system
    }

    /// For each location, its node in [`system`](Self::system).
    pub fn locations(&self) -> &[usize] {
        &self.anchor.locations
    }

    /// Reads a metric, which includes those below it in the metric tree. One that is
    /// [not computed](Metric::not_computed) is an error.
    pub fn values(&self, metric: usize) -> Result<Values> {
        Ok(Values::new(Arc::clone(&self.anchor), self.rows(metric)?, Vec::new()))
    }

    /// Reads what is left of a metric without its [`parts`](Self::parts).
    pub fn own_values(&self, metric: usize) -> Result<Values> {
        let whole = self.rows(metric)?;
        let parts = self.parts(metric).map(|part| self.rows(part)).collect::<Result<_>>()?;
        Ok(Values::new(Arc::clone(&self.anchor), whole, parts))
    }

    /// The children of a metric that count towards it. Minima and maxima have no parts and are none.
    pub fn parts(&self, metric: usize) -> impl Iterator<Item = usize> {
        let is_sum = |metric: usize| self.metrics()[metric].aggregation == Aggregation::Sum;
        self.metrics().children(metric).filter(move |&child| is_sum(metric) && is_sum(child))
    }

    /// Each metric's [`Values::total`], or why there is none. This reads the whole file, and only cancelling fails it.
    pub fn totals(&self, progress: &Progress) -> Result<Vec<Result<f64>>> {
        let size = |metric: &Metric| {
            self.archive.size(&data::file_name(metric)).filter(|_| metric.origin == Origin::Stored).unwrap_or(0)
        };
        progress.start(self.metrics().iter().map(size).fold(0, u64::saturating_add));
        let total = |(place, metric)| {
            progress.check()?;
            let total = self.values(place).map(|values| values.total());
            progress.advance(size(metric));
            Ok(total)
        };
        self.metrics().iter().enumerate().map(total).collect()
    }

    fn rows(&self, metric: usize) -> Result<Rows> {
        let it = self.metrics().get(metric).ok_or_else(|| Error::BadQuery(format!("there is no metric {metric}")))?;
        match it.origin {
            Origin::Stored => self.stored_rows(it),
            Origin::PartOfTime => self.part_of_time(&it.name),
            Origin::Sum => self.sum_of_parts(metric),
        }
    }

    fn stored_named(&self, name: &str) -> Option<&Metric> {
        self.anchor.metrics.iter().find(|metric| metric.name == name)
    }

    fn rows_named(&self, name: &str) -> Result<Rows> {
        let missing = || Error::bad_input(self.path(), format!("there is no metric \"{name}\""));
        self.stored_rows(self.stored_named(name).ok_or_else(missing)?)
    }

    fn stored_rows(&self, metric: &Metric) -> Result<Rows> {
        Rows::read(&self.archive, &self.anchor, metric)
            .map_err(|why| Error::bad_input(&self.path, format!("metric \"{}\": {why}", metric.name)))
    }
}
