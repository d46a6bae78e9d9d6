//! A handle through which another thread watches or stops an import.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::model::{Batch, Time};
use crate::sketch::Sketcher;
use crate::{Error, Result, Sketch};

/// How far an import or an analysis has come. Share it by reference or in an `Arc`.
#[derive(Debug, Default)]
pub struct Progress {
    done_bytes: AtomicU64,
    total_bytes: AtomicU64,
    cancelled: AtomicBool,
    sketcher: Option<Mutex<Option<Sketcher>>>,
    connecting: Mutex<Option<String>>,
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

    /// Makes the import stop soon with [`Error::Cancelled`], leaving no file behind.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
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

    pub(crate) fn add_to_sketch(&self, batch: &Batch) {
        if let Some(sketcher) = self.sketcher.as_ref().map(Mutex::lock).as_deref_mut().and_then(Option::as_mut) {
            sketcher.add(batch);
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.done_bytes.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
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
