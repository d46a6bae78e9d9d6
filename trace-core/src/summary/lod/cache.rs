//! Where a signal comes from: memory, the files beside the store, or the records.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::indexed::Stretch;
use super::overview::Overview;
use super::slabs::Slabs;
use super::{Category, Indexed, Reading};
use crate::Result;
use crate::context::Cx;
use crate::model::TimeRange;
use crate::platform::memory::Cached;
use crate::platform::peers::Peers;
use crate::store::Shelf;
use crate::summary::signal::Signal;

/// A part is read alone only if it is at most this share of the signal.
const LARGEST_PART: usize = 8;

/// After so many parts the user is exploring, and reading all of it once makes every later zoom quick.
const MOST_PARTS: u32 = 3;

#[derive(Default)]
struct Entry {
    whole: Cached<Indexed>,
    stretch: Cached<Stretch>,
    kept: Mutex<Kept>,
}

impl Entry {
    fn holds_something(&self) -> bool {
        self.whole.is_at_hand()
            || self.stretch.is_at_hand()
            || self.kept.try_lock().is_none_or(|kept| kept.slabs.is_some())
    }
}

/// What has been read from beside the store, until the whole signal is.
#[derive(Default)]
struct Kept {
    slabs: Option<Arc<Slabs>>,
    overview: Option<Arc<Overview>>,
    part: Option<(Range<usize>, Arc<Indexed>)>,
    parts_read: u32,
}

type Signals = Mutex<Vec<(Signal, Reading, Arc<Entry>)>>;

impl Cx<'_> {
    pub(crate) fn signal(&self, signal: &Signal, reading: Reading) -> Result<Arc<Indexed>> {
        let entry = self.entry(signal, reading);
        let make = || {
            let slabs = self.slabs(&entry, signal, reading);
            let kept = self.for_shared_work().peers().if_all_have(slabs.and_then(|slabs| slabs.read(slabs.all())));
            let is_new = kept.is_none();
            let whole = kept.map_or_else(|| Indexed::build(&self.for_shared_work(), signal, reading), Ok)?;
            if let Some(shelf) = self.shelf_for(signal, reading).filter(|_| is_new) {
                Slabs::keep(shelf, self.for_shared_work().peers(), signal, &whole, self.store.outline.range());
            }
            *entry.kept.lock() = Kept::default();
            Ok(whole)
        };
        entry.whole.get(self.peers(), make)
    }

    /// Like [`Self::signal`], but it may know only the steps that reach into `range`.
    pub(super) fn signal_in(&self, signal: &Signal, reading: Reading, range: TimeRange) -> Result<Arc<Indexed>> {
        let entry = self.entry(signal, reading);
        let part = || {
            let slabs = self.slabs(&entry, signal, reading)?;
            let (wanted, all) = (slabs.reaching(range), slabs.all().len());
            let known =
                entry.kept.lock().part.clone().filter(|(own, _)| own.start <= wanted.start && wanted.end <= own.end);
            if let Some((_, part)) = known {
                return Some(part);
            }
            let is_due = entry.kept.lock().parts_read >= MOST_PARTS && !entry.whole.is_at_hand();
            (wanted.len() * LARGEST_PART <= all && !is_due).then_some(())?;
            // With room to pan.
            let wanted = wanted.start.saturating_sub(wanted.len() / 2)..(wanted.end + wanted.len() / 2).min(all);
            let (part, mut kept) = (Arc::new(slabs.read(wanted.clone())?), entry.kept.lock());
            (kept.part, kept.parts_read) = (Some((wanted, Arc::clone(&part))), kept.parts_read + 1);
            Some(part)
        };
        self.kept_by_all(signal, reading, part).map_or_else(|| self.signal(signal, reading), Ok)
    }

    /// There is one only if there are several processes, and they can share the signal by time.
    pub(super) fn stretch(&self, signal: &Signal) -> Result<Option<Arc<Stretch>>> {
        let Some(tasks) = signal.joined_tasks().filter(|_| !self.peers().is_alone()) else { return Ok(None) };
        let make = || Stretch::build(&self.for_shared_work(), signal, tasks);
        self.entry(signal, Reading::Quantity).stretch.get(self.peers(), make).map(Some)
    }

    /// There is one only while it saves reading the steps.
    pub(super) fn overview(&self, signal: &Signal, reading: Reading) -> Option<Arc<Overview>> {
        let entry = self.entry(signal, reading);
        self.kept_by_all(signal, reading, || {
            let slabs = self.slabs(&entry, signal, reading)?;
            let known = entry.kept.lock().overview.clone();
            let overview = known.or_else(|| slabs.overview(self.store.outline.range()).map(Arc::new))?;
            Some(Arc::clone(entry.kept.lock().overview.insert(overview)))
        })
    }

    /// If one process lacks what is kept, all go back to the records, which they read together.
    fn kept_by_all<T>(&self, signal: &Signal, reading: Reading, read: impl FnOnce() -> Option<T>) -> Option<T> {
        self.shelf_for(signal, reading).and_then(|_| self.peers().if_all_have(read()))
    }

    pub(super) fn categories(&self, signal: &Signal) -> Result<Vec<Category>> {
        let reading = Reading::Categories;
        match self.kept_by_all(signal, reading, || self.slabs(&self.entry(signal, reading), signal, reading)) {
            Some(slabs) => Ok(slabs.categories().to_vec()),
            None => Ok(self.signal(signal, reading)?.categories.clone()),
        }
    }

    /// For callers that need only the steps: any reading that is at hand, and else the `preferred` one.
    pub(crate) fn steps(&self, signal: &Signal, preferred: Reading) -> Result<Arc<Indexed>> {
        let signals = self.engine.shared::<Signals>();
        let at_hand = signals.lock().iter().find(|it| it.0 == *signal && it.2.whole.is_at_hand()).map(|it| it.1);
        self.signal(signal, self.peers().from(Peers::FIRST, || at_hand.unwrap_or(preferred)))
    }

    /// Only what a timeline draws is kept, and not the many predictions that a user may try.
    fn shelf_for(&self, signal: &Signal, reading: Reading) -> Option<&Shelf> {
        let is_large = |shelf: &&Shelf| self.store.outline.counts.records() >= shelf.least_records.for_signals;
        self.engine.shelf().filter(is_large).filter(|_| reading != Reading::Steps && !signal.is_analysed())
    }

    /// There are none once the whole signal is in memory.
    fn slabs(&self, entry: &Entry, signal: &Signal, reading: Reading) -> Option<Arc<Slabs>> {
        let (shelf, mut kept) =
            (self.shelf_for(signal, reading).filter(|_| !entry.whole.is_made())?, entry.kept.lock());
        kept.slabs = kept.slabs.take().or_else(|| Slabs::open(shelf, self.peers(), signal, reading).map(Arc::new));
        kept.slabs.clone()
    }

    fn entry(&self, signal: &Signal, reading: Reading) -> Arc<Entry> {
        let signals = self.engine.shared::<Signals>();
        let mut entries = signals.lock();
        if let Some((.., entry)) = entries.iter().find(|it| it.0 == *signal && it.1 == reading) {
            return Arc::clone(entry);
        }
        entries.retain(|(.., entry)| Arc::strong_count(entry) > 1 || entry.holds_something());
        Arc::clone(&entries.push_mut((signal.clone(), reading, Arc::default())).2)
    }
}
