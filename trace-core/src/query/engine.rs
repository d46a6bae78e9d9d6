//! Hands each request to the module that answers it.

use std::sync::OnceLock;

use super::{Answer, Request};
use crate::analysis::{self, Collectives};
use crate::lod::{self, Reading, SignalCache};
use crate::store::Store;
use crate::{Result, edit, table};

/// A store, and what has been worked out from it so far.
pub(crate) struct Engine {
    pub store: Store,
    pub signals: SignalCache,
    collectives: OnceLock<Collectives>,
}

impl Engine {
    pub fn new(store: Store) -> Self {
        Self { store, signals: SignalCache::default(), collectives: OnceLock::new() }
    }

    pub fn answer(&self, request: &Request) -> Result<Answer> {
        let store = &self.store;
        let categories = |signal| self.signals.get(store, signal, Reading::Categories);
        let quantity = |signal| self.signals.get(store, signal, Reading::Quantity);
        Ok(match request {
            Request::Arrows(query) => Answer::Arrows(analysis::arrows(store, query)?),
            Request::CallTree(query) => Answer::CallTree(analysis::call_tree(store, query.0, true)?),
            Request::Categories(query) => Answer::Categories(categories(&query.0)?.categories.clone()),
            Request::Counts(query) => Answer::Counts(analysis::counts(store, query.0)?),
            Request::Curve(query) => Answer::Curve(lod::curve(&*quantity(&query.signal)?, query)?),
            Request::Details(query) => {
                Answer::Details(analysis::details(store, &self.signals, || self.collectives(), query)?)
            }
            Request::Flags(query) => {
                Answer::Flags(lod::flags(&*self.signals.get_either(store, &query.signal(), Reading::Steps)?, query)?)
            }
            Request::Functions(query) => Answer::Functions(analysis::call_tree(store, query.0, false)?.functions),
            Request::Histogram(query) => Answer::Histogram(table::histogram(store, &self.signals, query)?),
            Request::Instance(query) => Answer::Instance(analysis::instance(store, query)?),
            Request::RowCount(query) => Answer::RowCount(categories(&query.0)?.rows.len() as u32),
            Request::Matrix(query) => Answer::Matrix(table::matrix(store, || self.collectives(), query)?),
            Request::Profile(query) => {
                Answer::Profile(table::profile(&store.outline, &*categories(&query.signal)?, query)?)
            }
            Request::SavePart(query) => Answer::SavePart(edit::save_part(store, query)?),
            Request::Timeline(query) => Answer::Timeline(lod::timeline(store, &self.signals, query)?),
            Request::ValueExtent(query) => Answer::ValueExtent(lod::value_extent(&*quantity(&query.signal)?, query)),
        })
    }

    fn collectives(&self) -> Result<&Collectives> {
        if let Some(collectives) = self.collectives.get() {
            return Ok(collectives);
        }
        let collectives = Collectives::find(&self.store)?;
        Ok(self.collectives.get_or_init(|| collectives))
    }
}
