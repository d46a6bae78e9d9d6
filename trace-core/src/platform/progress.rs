//! A handle through which another thread watches or stops an import or a query.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::model::sketch::Sketch;
use crate::model::sketch::Sketcher;
use crate::model::{Batch, StateKind, Time};
use crate::{Error, Result};

/// How far an import or an analysis has come. Share it by reference or in an `Arc`.
#[derive(Debug, Default)]
pub struct Progress {
    done_bytes: AtomicU64,
    total_bytes: AtomicU64,
    stop: Stop,
    sketcher: Option<Mutex<Option<Sketcher>>>,
    connecting: Mutex<Option<String>>,
}

/// Tells work whether it is still wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stop {
    level: Arc<AtomicU8>,
    /// The level up to which this work goes on.
    bears: u8,
}

impl Stop {
    const ABANDONED: u8 = 1;
    const CANCELLED: u8 = 2;

    pub fn for_shared_work(self) -> Self {
        Self { bears: Self::ABANDONED, ..self }
    }

    pub fn check(&self) -> Result<()> {
        if self.level.load(Relaxed) > self.bears { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Progress {
    /// One that also keeps a [sketch](Self::sketch) of what an import has read.
    pub fn sketching() -> Self {
        Self { sketcher: Some(Mutex::default()), ..Self::default() }
    }

    /// There is none before the trace's header is read, or if it comes from the cache.
    pub fn sketch(&self) -> Option<Sketch> {
        Some(self.sketcher.as_ref()?.lock().as_ref()?.sketch.clone())
    }

    /// The bytes of the source read so far, and its size. Both are 0 until an import starts. An analysis counts steps.
    pub fn bytes(&self) -> (u64, u64) {
        (self.done_bytes.load(Relaxed), self.total_bytes.load(Relaxed))
    }

    /// Set until a remote trace's server answers: the last line from `ssh` or the launcher, which may be empty.
    pub fn connecting(&self) -> Option<String> {
        self.connecting.lock().clone()
    }

    /// Whether work has started that is not done.
    pub fn is_running(&self) -> bool {
        let (done, total) = self.bytes();
        done < total
    }

    /// Makes the work stop soon with [`Error::Cancelled`], leaving no file behind.
    pub fn cancel(&self) {
        self.stop.level.fetch_max(Stop::CANCELLED, Relaxed);
    }

    /// Like [`Self::cancel`], but a query first finishes what is kept for others, such as a signal's evaluation. It is
    /// for a query that a newer one replaces.
    pub fn abandon(&self) {
        self.stop.level.fetch_max(Stop::ABANDONED, Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.stop.clone().for_shared_work().check().is_err()
    }

    pub(crate) fn stop(&self) -> Stop {
        self.stop.clone()
    }

    pub(crate) fn start(&self, total_bytes: u64) {
        self.set_bytes((0, total_bytes));
    }

    pub(crate) fn set_bytes(&self, (done, total): (u64, u64)) {
        self.done_bytes.store(done, Relaxed);
        self.total_bytes.store(total, Relaxed);
    }

    pub(crate) fn set_connecting(&self, last_line: Option<String>) {
        *self.connecting.lock() = last_line;
    }

    pub(crate) fn is_sketching(&self) -> bool {
        self.sketcher.is_some()
    }

    pub(crate) fn start_sketch(&self, duration: Time, threads: u32) {
        self.replace_sketch(duration, threads, std::iter::empty());
    }

    /// `shares` fill the cells in their order.
    pub(crate) fn replace_sketch(&self, duration: Time, threads: u32, shares: impl Iterator<Item = f32>) {
        if let Some(sketcher) = &self.sketcher {
            let mut new = Sketcher::new(duration, threads);
            let cells = new.iter_mut().flat_map(|new| new.sketch.cells.as_flattened_mut());
            cells.zip(shares).for_each(|(cell, share)| *cell = share);
            *sketcher.lock() = new;
        }
    }

    pub(crate) fn add_to_sketch(&self, batch: &Batch, kind_of: impl Fn(i64) -> StateKind) {
        if let Some(sketcher) = self.sketcher.as_ref().map(Mutex::lock).as_deref_mut().and_then(Option::as_mut) {
            sketcher.add(batch, kind_of);
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.done_bytes.fetch_add(bytes, Relaxed);
        #[cfg(target_arch = "wasm32")]
        super::page::get().show_progress(self.bytes().0, self.bytes().1);
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.stop.check()
    }
}

/// Counts the bytes that are read as progress.
pub(crate) struct Counted<'a, R>(pub R, pub &'a Progress);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| self.1.advance(bytes as u64))
    }
}

impl<R: Seek> Seek for Counted<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
