//! Paraver's `.prv`, plain or compressed, with its `.pcf` and `.row`.

pub mod cfg;
mod chunks;
mod damage;
pub mod edit;
pub mod extrae;
mod fields;
mod files;
mod format;
mod header;
mod interpreter;
mod lines;
mod pcf;
pub mod projection;
mod records;
mod row;
mod segments;
mod vector;
pub mod write;

use self::chunks::Chunks;
pub use self::files::{Files, path_beside, traces_named_by};
pub use self::format::Paraver;
pub use self::interpreter::{describe, with_streams};
pub use self::lines::{Head, Line, LineKind, Lines, write_fields};
use super::Import;
use crate::model::{Labels, Level, Outline};
use crate::platform::input::InputPath;
use crate::platform::text;
use crate::{Error, Result};

/// The text that one worker parses at a time, which becomes one segment of the store.
pub const CHUNK_BYTES: usize = 16 << 20;

/// The names of four million threads and as many CPUs take about 150 MiB.
pub const MOST_LABELS_MIB: u64 = 256;

/// Delivers every record and returns the outline without counts or event types, which the store keeps.
pub fn read(records: &InputPath, chunk_bytes: usize, import: &Import) -> Result<Outline> {
    let &Import { sink, progress, peers } = import;
    let mut chunks = Chunks::open(records, chunk_bytes, progress)?;
    let (header, header_lines) = chunks.header()?;
    let mut outline = header::parse(&header).map_err(|why| Error::bad_input(records.path(), why))?;

    progress.start_sketch(outline.duration, outline.hierarchy.rows(Level::Thread));
    let (reports, skipped) = match chunks.is_plain {
        true => (segments::read_ranges(records, chunk_bytes, &outline, import)?, "it is skipped"),
        // A stream can be read only from its start.
        false if !peers.is_first() => Default::default(),
        false => {
            peers.note_unshared("can import a file that is compressed or has a byte order mark");
            (segments::read_stream(chunks, &outline, sink)?, "every record from there on is skipped")
        }
    };
    let mut reports = peers.collect(reports);
    reports.sort_by_key(|report| report.index);

    let (mut damage, mut cuts) = (damage::Damage::default(), Vec::new());
    let (name, mut lines) = (records.name(), header_lines);
    let (mut first_backward_state, mut backward_states) = (None, 0);
    for report in reports {
        first_backward_state = first_backward_state.or(report.first_backward_state.map(|line| lines + line));
        backward_states += report.backward_states;
        damage.absorb(report.damage, lines);
        lines += report.lines + u64::from(report.cut_short.is_some());
        cuts.extend(report.cut_short.map(|cause| format!("{name}, line {lines}: {cause}; {skipped}")));
        outline.communicators.extend(report.communicators);
        outline.cut = report.cut.or(outline.cut);
    }
    outline.declaring_file = cuts.is_empty().then(|| name.clone());
    outline.warnings = [damage.warnings(&name), cuts].concat();
    if let Some(line) = first_backward_state {
        outline.warnings.push(format!(
            "{name}, line {line}: a state ends before it begins ({backward_states} in the trace); as in Paraver, each \
             lasts until the next state of its thread starts or any ends"
        ));
    }
    let files = Files::of(records);
    read_labels(files.pcf.as_ref(), pcf::parse, &mut outline);
    read_labels(files.row.as_ref(), row::parse, &mut outline);
    Ok(outline)
}

/// Labels are optional: a missing file is fine, and a faulty one costs a warning.
fn read_labels(file: Option<&InputPath>, parse: fn(&str, &mut Labels) -> damage::Damage, outline: &mut Outline) {
    let Some(file) = file else { return };
    match file.read_text(MOST_LABELS_MIB) {
        Ok(read) => {
            if read.is_damaged {
                let line = text::line_at(&read.text, read.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
                outline.warnings.push(text::not_utf8(&format!("{}, line {line}", file.name())));
            }
            outline.warnings.extend(parse(&read.text, &mut outline.labels).warnings(&file.name()));
        }
        Err(error) => outline.warnings.push(format!("{}: {error}; its names are not used", file.name())),
    }
}
