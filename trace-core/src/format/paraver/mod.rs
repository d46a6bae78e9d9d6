//! Paraver's `.prv`, plain or gzipped, with its `.pcf` and `.row`.

mod chunks;
mod damage;
mod fields;
mod header;
mod lines;
mod pcf;
mod records;
mod row;
mod vector;
pub mod write;

use std::io::ErrorKind;
use std::path::Path;

use parking_lot::Mutex;
use rayon::prelude::*;

use self::chunks::{Chunk, Chunks};
pub use self::lines::{Head, Line, LineKind, Lines, write_fields};
use self::records::{ChunkReport, RecordParser};
use super::{Sink, Source, text};
use crate::model::{Batch, Labels, Level, Outline, ThreadGroups};
use crate::{Error, Progress, Result};

/// The text that one worker parses at a time, which becomes one segment of the store.
pub const CHUNK_BYTES: usize = 16 << 20;

/// Each worker holds about three chunks' worth of memory, and one reading thread cannot feed more.
const MOST_WORKERS: usize = 8;

/// Delivers every record to `sink`. The outline comes back without counts or event types, which the store keeps.
pub fn read(source: &Source, chunk_bytes: usize, sink: Sink, progress: &Progress) -> Result<Outline> {
    let mut chunks = Chunks::open(&source.path, chunk_bytes, progress)?;
    let (header, header_lines) = chunks.header()?;
    let mut outline = header::parse(&header).map_err(|why| Error::bad_input(&source.path, why))?;

    let chunks = Mutex::new(chunks);
    let workers = rayon::current_num_threads().min(MOST_WORKERS);
    let reports: Vec<Vec<ChunkReport>> = (0..workers)
        .into_par_iter()
        .map(|_| parse_chunks(&chunks, &outline, sink).inspect_err(|_| chunks.lock().stop()))
        .collect::<Result<_>>()?;
    let mut reports: Vec<ChunkReport> = reports.into_iter().flatten().collect();
    reports.sort_by_key(|report| report.index);

    let mut damage = damage::Damage::default();
    let mut lines = header_lines;
    for report in reports {
        damage.absorb(report.damage, lines);
        lines += report.lines;
        outline.communicators.extend(report.communicators);
    }
    outline.warnings = damage.warnings(&file_name(&source.path));
    if let Some(cause) = chunks.into_inner().cut_short {
        let name = file_name(&source.path);
        outline.warnings.push(format!("{name}, line {}: {cause}; every record from there on is skipped", lines + 1));
    }
    read_labels(&source.companion("pcf"), pcf::parse, &mut outline);
    read_labels(&source.companion("row"), row::parse, &mut outline);
    Ok(outline)
}

fn parse_chunks(chunks: &Mutex<Chunks>, outline: &Outline, sink: Sink) -> Result<Vec<ChunkReport>> {
    let mut chunk = Chunk::default();
    let mut batch = Batch::new(ThreadGroups::new(outline.hierarchy.rows(Level::Thread)));
    let mut reports = Vec::new();
    while chunks.lock().next_into(&mut chunk)? {
        batch.restart(chunk.index);
        reports.push(RecordParser::new(outline, &mut batch).parse(&chunk));
        sink(&mut batch)?;
    }
    Ok(reports)
}

/// Labels are optional: a missing file is fine, and a faulty one costs a warning.
fn read_labels(path: &Path, parse: fn(&str, &mut Labels) -> damage::Damage, outline: &mut Outline) {
    match text::read(path) {
        Ok(text) => outline.warnings.extend(parse(&text, &mut outline.labels).warnings(&file_name(path))),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => outline.warnings.push(format!("{}: {error}; its names are not used", file_name(path))),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
