//! Hands each request to the module that answers it.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Answer, Request};
use crate::analysis::{self, Kept, waits};
use crate::cube::Report;
use crate::lod::{self, Reading, SignalCache};
use crate::store::Store;
use crate::{Result, edit, table};

/// A store, and what has been worked out from it so far.
pub(crate) struct Engine {
    pub store: Store,
    pub signals: SignalCache,
    pub kept: Arc<Kept>,
    /// The trace's file.
    source: PathBuf,
}

impl Engine {
    pub fn new(store: Store, source: PathBuf) -> Self {
        let kept = Arc::new(Kept::default());
        Self { store, signals: SignalCache::new(kept.clone()), kept, source }
    }

    pub fn answer(&self, request: &Request) -> Result<Answer> {
        let store = &self.store;
        let categories = |signal| self.signals.get(store, signal, Reading::Categories);
        let quantity = |signal| self.signals.get(store, signal, Reading::Quantity);
        let (collectives, analysed) = (|| self.kept.collectives(store), || self.kept.waits(store));
        let outline = &*store.outline;
        Ok(match request {
            Request::Account(query) => Answer::Account(analysis::account(store, &self.kept, query.0)?),
            Request::Breakdown(query) => Answer::Breakdown(waits::breakdown(outline, &*analysed()?, query)),
            Request::Chain(query) => Answer::Chain(waits::chain(outline, &*analysed()?, query)),
            Request::CriticalPath(query) => Answer::CriticalPath(waits::critical_path(&*analysed()?, query)),
            Request::Efficiency(query) => {
                Answer::Efficiency(analysis::efficiency(store, &analysed()?.execution, query.range)?)
            }
            Request::EfficiencyCurve(query) => {
                Answer::EfficiencyCurve(analysis::efficiencies(store, &analysed()?.execution, query)?)
            }
            Request::Findings(query) => Answer::Findings(analysis::findings(store, &self.kept, query.0)?),
            Request::Prediction(query) => Answer::Prediction(analysis::predicted_duration(
                outline,
                &analysed()?.execution,
                query.what_if,
                query.range,
            )),
            Request::Flushes(query) => Answer::Flushes(analysis::flushes(&self.kept.flushes(store)?, query.0)),
            Request::Regions(query) => Answer::Regions(analysis::regions::regions(store, &*analysed()?, query.0)?),
            Request::Iterations(query) => {
                Answer::Iterations(analysis::iterations::iterations(store, &self.kept, query)?)
            }
            Request::Messages(query) => Answer::Messages(analysis::messages::messages(store, &*analysed()?, query.0)?),
            Request::Scalasca(_) => Answer::Scalasca(match Report::beside(&self.source) {
                Some(report) => Some(analysis::scalasca(outline, &*analysed()?, report)),
                None => None,
            }),
            Request::Topology(_) => Answer::Topology(analysis::topology(store)?),
            Request::WaitSummary(query) => Answer::WaitSummary(waits::summary(outline, &*analysed()?, query.0)),
            Request::WorstWaits(query) => Answer::WorstWaits(waits::worst_waits(outline, &*analysed()?, query)),
            Request::Arrows(query) => Answer::Arrows(analysis::arrows(store, query)?),
            Request::CallTree(query) => Answer::CallTree(analysis::call_tree(store, query.0, true)?),
            Request::Categories(query) => Answer::Categories(categories(&query.0)?.categories.clone()),
            Request::Counts(query) => Answer::Counts(analysis::counts(store, query.0)?),
            Request::Curve(query) => Answer::Curve(lod::curve(&*quantity(&query.signal)?, query)?),
            Request::Details(query) => Answer::Details(analysis::details(store, &self.signals, collectives, query)?),
            Request::Flags(query) => {
                Answer::Flags(lod::flags(&*self.signals.get_either(store, &query.signal(), Reading::Steps)?, query)?)
            }
            Request::Functions(query) => Answer::Functions(analysis::call_tree(store, query.0, false)?.functions),
            Request::Histogram(query) => Answer::Histogram(table::histogram(store, &self.signals, query)?),
            Request::Instance(query) => Answer::Instance(analysis::instance(store, query)?),
            Request::RowCount(query) => Answer::RowCount(categories(&query.0)?.rows.len() as u32),
            Request::Matrix(query) => Answer::Matrix(table::matrix(store, collectives, query)?),
            Request::Profile(query) => {
                Answer::Profile(table::profile(&store.outline, &*categories(&query.signal)?, query)?)
            }
            Request::SavePart(query) => Answer::SavePart(edit::save_part(store, &self.source, query)?),
            Request::Timeline(query) => Answer::Timeline(lod::timeline(store, &self.signals, query)?),
            Request::UsefulCounters(query) => Answer::UsefulCounters(analysis::useful_counters(store, query.0)?),
            Request::ValueExtent(query) => Answer::ValueExtent(lod::value_extent(&*quantity(&query.signal)?, query)),
        })
    }
}
