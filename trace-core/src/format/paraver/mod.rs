//! Paraver's `.prv`, plain or gzipped, with its `.pcf` and `.row`.

mod chunks;
mod damage;
mod fields;
mod header;
mod lines;
mod pcf;
mod records;
mod row;
mod segments;
mod vector;
pub mod write;

use std::io::ErrorKind;
use std::path::Path;

use self::chunks::Chunks;
pub use self::lines::{Head, Line, LineKind, Lines, write_fields};
use super::{Sink, Source, text};
use crate::model::{Labels, Level, Outline};
use crate::{Error, Progress, Result};

/// The text that one worker parses at a time, which becomes one segment of the store.
pub const CHUNK_BYTES: usize = 16 << 20;

/// The names of four million threads and as many CPUs take about 150 MiB.
const MOST_LABELS_MIB: u64 = 256;

/// Delivers every record to `sink`. The outline comes back without counts or event types, which the store keeps.
pub fn read(source: &Source, chunk_bytes: usize, sink: Sink, progress: &Progress) -> Result<Outline> {
    let mut chunks = Chunks::open(&source.path, chunk_bytes, progress)?;
    let (header, header_lines) = chunks.header()?;
    let mut outline = header::parse(&header).map_err(|why| Error::bad_input(&source.path, why))?;

    progress.start_sketch(outline.duration, outline.hierarchy.rows(Level::Thread));
    let (reports, skipped) = match chunks.is_plain {
        true => (segments::read_ranges(&source.path, chunk_bytes, &outline, sink, progress)?, "it is skipped"),
        false => (segments::read_stream(chunks, &outline, sink)?, "every record from there on is skipped"),
    };

    let (mut damage, mut cuts) = (damage::Damage::default(), Vec::new());
    let (name, mut lines) = (file_name(&source.path), header_lines);
    for report in reports {
        damage.absorb(report.damage, lines);
        lines += report.lines + u64::from(report.cut_short.is_some());
        cuts.extend(report.cut_short.map(|cause| format!("{name}, line {lines}: {cause}; {skipped}")));
        outline.communicators.extend(report.communicators);
    }
    outline.warnings = [damage.warnings(&name), cuts].concat();
    read_labels(&source.companion("pcf"), pcf::parse, &mut outline);
    read_labels(&source.companion("row"), row::parse, &mut outline);
    Ok(outline)
}

/// Labels are optional: a missing file is fine, and a faulty one costs a warning.
fn read_labels(path: &Path, parse: fn(&str, &mut Labels) -> damage::Damage, outline: &mut Outline) {
    match text::read(path, MOST_LABELS_MIB) {
        Ok(text) => outline.warnings.extend(parse(&text, &mut outline.labels).warnings(&file_name(path))),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => outline.warnings.push(format!("{}: {error}; its names are not used", file_name(path))),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
