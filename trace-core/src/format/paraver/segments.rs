//! Shares the text of a `.prv` out among workers, a segment at a time.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;
use rayon::prelude::*;

use super::chunks::{Chunk, Chunks};
use super::records::{RecordParser, SegmentReport};
use crate::format::Import;
use crate::model::Sink;
use crate::model::{Batch, Level, Outline, ThreadGroups};
use crate::platform::input::InputPath;
use crate::{Error, Result};

/// A range is read in pieces that are still in the core's own cache when they are parsed.
const PIECE_BYTES: usize = 384 << 10;

/// A worker holds some 40 MB.
const MOST_WORKERS: usize = 16;

/// One thread that decompresses cannot feed more.
const MOST_WORKERS_ON_A_STREAM: usize = 4;

/// Each worker reads its own ranges of a plain file, and the processes take those in turn. The header follows no line feed, so none of them has it.
pub fn read_ranges(
    records: &InputPath,
    segment_bytes: usize,
    outline: &Outline,
    &Import { sink, progress, peers }: &Import,
) -> Result<Vec<SegmentReport>> {
    let (size, next) = (records.open().map_err(Error::io(records.path()))?.size(), AtomicU32::new(peers.own() as u32));
    progress.start(size / peers.count() as u64);
    on_workers(MOST_WORKERS, outline, sink, |chunk, batch| {
        let index = next.fetch_add(peers.count() as u32, Relaxed);
        let start = u64::from(index) * segment_bytes as u64;
        let range = start..size.min(start + segment_bytes as u64);
        if range.is_empty() {
            return Ok(None);
        }
        let mut chunks = Chunks::after_line_feeds(records, range.clone(), PIECE_BYTES, progress)?;
        batch.restart(index);
        let mut parser = RecordParser::new(outline, batch);
        while chunks.next_into(chunk)? {
            parser.parse(chunk);
        }
        progress.advance(range.end - range.start);
        Ok(Some(SegmentReport { cut_short: chunks.cut_short, ..parser.finish() }))
    })
}

/// Text that must be decompressed or decoded is read by the workers in turn.
pub fn read_stream(chunks: Chunks, outline: &Outline, sink: Sink) -> Result<Vec<SegmentReport>> {
    let shared = Mutex::new((chunks, 0..));
    let mut reports = on_workers(MOST_WORKERS_ON_A_STREAM, outline, sink, |chunk, batch| {
        let index = {
            let (chunks, indices) = &mut *shared.lock();
            chunks.next_into(chunk)?.then(|| indices.next()).flatten()
        };
        Ok(index.map(|index| {
            batch.restart(index);
            let mut parser = RecordParser::new(outline, batch);
            parser.parse(chunk);
            parser.finish()
        }))
    })?;
    reports.push(SegmentReport {
        index: u32::MAX,
        cut_short: shared.into_inner().0.cut_short,
        ..SegmentReport::default()
    });
    Ok(reports)
}

/// `next` fills the batch, until there is no segment left.
fn on_workers(
    most: usize,
    outline: &Outline,
    sink: Sink,
    next: impl Fn(&mut Chunk, &mut Batch) -> Result<Option<SegmentReport>> + Sync,
) -> Result<Vec<SegmentReport>> {
    let has_failed = AtomicBool::new(false);
    let work = || {
        let (mut chunk, mut reports) = (Chunk::default(), Vec::new());
        let mut batch = Batch::new(ThreadGroups::new(outline.hierarchy.rows(Level::Thread)));
        while !has_failed.load(Relaxed)
            && let Some(report) = next(&mut chunk, &mut batch)?
        {
            reports.push(report);
            sink(&mut batch)?;
        }
        Ok(reports)
    };
    let workers = (0..rayon::current_num_threads().min(most)).into_par_iter();
    let reports: Vec<_> =
        workers.map(|_| work().inspect_err(|_| has_failed.store(true, Relaxed))).collect::<Result<_>>()?;
    Ok(reports.into_iter().flatten().collect())
}
