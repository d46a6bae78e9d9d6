//! One budget for all that is worked out from stores and kept, however many traces are open.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::Result;
use crate::platform::peers::Peers;

/// Counted in [weights](super::Column::weight), so it also bounds the scratch files, at some 12 GB.
const BUDGET_BYTES: usize = 832 << 20;

static SHARED: Budget = Budget::new(BUDGET_BYTES);

pub(crate) trait Weighed: Send + Sync + 'static {
    fn bytes(&self) -> usize;
}

/// A value that is made when it is needed, and kept while there is room.
pub(crate) struct Cached<T>(Arc<Cell<T>>);

struct Cell<T> {
    /// Locked while it is made, so that two queries do not both make it.
    value: Mutex<Option<Arc<T>>>,
    account: Account,
}

#[derive(Default)]
struct Account {
    /// 0 while there is no value.
    bytes: AtomicUsize,
    last_use: AtomicU64,
}

trait Evictable: Send + Sync {
    fn account(&self) -> &Account;
    fn evict(&self);
}

impl<T: Weighed> Evictable for Cell<T> {
    fn account(&self) -> &Account {
        &self.account
    }

    /// A value that is being fetched stays.
    fn evict(&self) {
        if let Some(mut value) = self.value.try_lock() {
            *value = None;
            self.account.bytes.store(0, Relaxed);
        }
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(Arc::new(Cell { value: Mutex::new(None), account: Account::default() }))
    }
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Weighed> Cached<T> {
    /// If any of the `peers` lacks its value, all make theirs, since they may meet to do so.
    pub fn get(&self, peers: &Peers, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.get_within(&SHARED, peers, make)
    }

    pub fn is_made(&self) -> bool {
        self.0.account.bytes.load(Relaxed) > 0
    }

    #[cfg(test)]
    pub fn evict(&self) {
        self.0.evict();
    }

    /// Whether it is made, or being made.
    pub fn is_at_hand(&self) -> bool {
        self.is_made() || self.0.value.is_locked()
    }

    fn get_within(&self, budget: &Budget, peers: &Peers, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut value = peers.in_turn(|| self.0.value.lock());
        self.0.account.last_use.store(budget.clock.fetch_add(1, Relaxed), Relaxed);
        if let Some(value) = peers.if_all_have(value.clone()) {
            return Ok(value);
        }
        let made = value.insert(Arc::new(make()?));
        self.0.account.bytes.store(made.bytes().max(1), Relaxed);
        budget.admit(Arc::downgrade(&self.0) as Weak<dyn Evictable>);
        Ok(Arc::clone(made))
    }
}

/// Like [`Cached`], for what is too small to count against the budget.
pub(crate) struct Once<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Once<T> {
    pub fn get(&self, peers: &Peers, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut value = peers.in_turn(|| self.0.lock());
        match peers.if_all_have(value.clone()) {
            Some(made) => Ok(made),
            None => Ok(Arc::clone(value.insert(Arc::new(make()?)))),
        }
    }
}

struct Budget {
    bytes: usize,
    clock: AtomicU64,
    cells: Mutex<Vec<Weak<dyn Evictable>>>,
}

impl Budget {
    const fn new(bytes: usize) -> Self {
        Self { bytes, clock: AtomicU64::new(0), cells: Mutex::new(Vec::new()) }
    }

    /// Makes room by dropping what was used longest ago.
    fn admit(&self, new: Weak<dyn Evictable>) {
        let mut cells = self.cells.lock();
        let bytes = |cell: &Arc<dyn Evictable>| cell.account().bytes.load(Relaxed);
        cells.retain(|cell| !cell.ptr_eq(&new) && cell.upgrade().is_some_and(|cell| bytes(&cell) > 0));
        cells.push(new);
        let mut alive: Vec<Arc<dyn Evictable>> = cells.iter().filter_map(Weak::upgrade).collect();
        alive.sort_by_cached_key(|cell| cell.account().last_use.load(Relaxed));
        for cell in &alive {
            if alive.iter().map(bytes).sum::<usize>() <= self.bytes {
                break;
            }
            cell.evict();
        }
    }
}

#[cfg(test)]
impl Weighed for usize {
    fn bytes(&self) -> usize {
        *self
    }
}

#[test]
fn what_was_used_longest_ago_makes_room_and_is_made_again() {
    let (budget, cached): (_, [Cached<usize>; 3]) = (Budget::new(100), Default::default());
    let get = |place: usize, bytes: usize| *cached[place].get_within(&budget, &Peers::default(), || Ok(bytes)).unwrap();
    assert_eq!([get(0, 40), get(1, 40), get(0, 1), get(2, 40)], [40; 4]);
    assert_eq!(cached.each_ref().map(Cached::is_at_hand), [true, false, true]);
    // One that is larger than the whole budget is kept, alone.
    assert_eq!((get(1, 500), cached.each_ref().map(Cached::is_at_hand)), (500, [false, true, false]));
}
