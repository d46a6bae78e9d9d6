//! A `.prv` one line at a time and in its own numbers, for tools that pass lines on instead of importing them.

use std::io::{self, Write};
use std::ops::Range;

use super::chunks::{Chunk, Chunks};
use super::fields::{split_any, split_plain};
use super::{Files, header, pcf, read_labels};
use crate::model::{Labels, Outline};
use crate::platform::text::{decode, excerpt};
use crate::{Error, Progress, Result};

const CHUNK_BYTES: usize = 1 << 20;

/// What comes before the records.
pub struct Head {
    /// The first line, on either side of the duration.
    before_duration: String,
    after_duration: String,
    communicators: Vec<u8>,
    /// In the trace's own unit.
    pub duration: i64,
    /// The names in the `.pcf`.
    pub labels: Labels,
}

impl Head {
    pub fn write(&self, duration: i64, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}{duration}{}", self.before_duration, self.after_duration)?;
        out.write_all(&self.communicators)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    State,
    Events,
    Message,
    /// A comment, or a communicator that is out of place. It has no fields.
    Note,
}

pub struct Line<'a> {
    pub kind: LineKind,
    /// As many as the kind needs, in the order that `records.rs` shows.
    pub fields: &'a mut Vec<i64>,
    text: &'a [u8],
}

impl Line<'_> {
    /// Writes the line as it was read.
    pub fn copy(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.text)?;
        out.write_all(b"\n")
    }

    /// Writes the line from its fields, which may have been changed.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if self.kind == LineKind::Note {
            return self.copy(out);
        }
        // A field that is negative without a sign in the text is an unsigned value that wrapped around.
        if self.text.contains(&b'-') {
            write_fields(self.fields.iter().copied(), out)
        } else {
            write_fields(self.fields.iter().map(|field| field.cast_unsigned()), out)
        }
    }
}

pub fn write_fields(fields: impl IntoIterator<Item: itoa::Integer>, out: &mut impl Write) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    for (place, field) in fields.into_iter().enumerate() {
        if place > 0 {
            out.write_all(b":")?;
        }
        out.write_all(digits.format(field).as_bytes())?;
    }
    out.write_all(b"\n")
}

/// The lines after the [`Head`]. One that is damaged is an error: a copy without it would look whole.
pub struct Lines<'a> {
    source: &'a Files,
    chunks: Chunks<'a>,
    chunk: Chunk,
    /// Where the next line starts in the chunk.
    start: usize,
    lines_read: u64,
    fields: Vec<i64>,
}

impl<'a> Lines<'a> {
    pub fn open(source: &'a Files, progress: &'a Progress) -> Result<(Head, Self)> {
        let mut chunks = Chunks::open(&source.records, CHUNK_BYTES, progress)?;
        let (first, lines_read) = chunks.header()?;
        let mut outline = header::parse(&first).map_err(|why| Error::bad_input(source.records.path(), why))?;
        read_labels(source.pcf.as_ref(), pcf::parse, &mut outline);
        let Outline { duration, source_unit_ns, labels, .. } = outline;

        let mut lines = Self { source, chunks, chunk: Chunk::default(), start: 0, lines_read, fields: Vec::new() };
        let mut communicators = Vec::new();
        while lines.has_more()? {
            let text = lines.chunk.padded[lines.upcoming()].trim_ascii();
            if is_communicator(text) {
                communicators.extend([text, b"\n"].concat());
            } else if !text.is_empty() {
                break;
            }
            lines.advance();
        }
        let (date, rest) = first.split_once(')').unwrap_or_default();
        let head = Head {
            before_duration: format!("{date}):"),
            after_duration: rest.trim_start_matches([':', ' ']).trim_start_matches(char::is_numeric).to_owned(),
            communicators,
            duration: duration / source_unit_ns,
            labels,
        };
        Ok((head, lines))
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        while self.has_more()? {
            let line = self.advance();
            let text = self.chunk.padded[line.clone()].trim_ascii();
            let kind = if text.is_empty() {
                continue;
            } else if text.starts_with(b"#") || is_communicator(text) {
                self.fields.clear();
                LineKind::Note
            } else {
                let is_numbers = split_plain(&self.chunk.padded, line.start, &mut self.fields).is_some()
                    || split_any(text, &mut self.fields).is_some();
                match (self.fields.first().filter(|_| is_numbers), self.fields.len()) {
                    (Some(1), 8) => LineKind::State,
                    (Some(2), fields @ 8..) if fields % 2 == 0 => LineKind::Events,
                    (Some(3), 15) => LineKind::Message,
                    // An early form of collective record, which Paraver's tools drop too.
                    (Some(4), _) => continue,
                    _ => {
                        let text = excerpt(&decode(text).text);
                        let why = format!("line {}: {text} is not a whole record", self.lines_read);
                        return Err(Error::bad_input(self.source.records.path(), why));
                    }
                }
            };
            return Ok(Some(Line { kind, fields: &mut self.fields, text: self.chunk.padded[line].trim_ascii() }));
        }
        Ok(None)
    }

    fn has_more(&mut self) -> Result<bool> {
        if self.start < self.chunk.len {
            return Ok(true);
        }
        if self.chunks.next_into(&mut self.chunk)? {
            self.start = 0;
            return Ok(true);
        }
        match &self.chunks.cut_short {
            Some(cause) => {
                Err(Error::bad_input(self.source.records.path(), format!("line {}: {cause}", self.lines_read + 1)))
            }
            None => Ok(false),
        }
    }

    /// Where the next line is in the chunk.
    #[inline]
    fn upcoming(&self) -> Range<usize> {
        let rest = &self.chunk.padded[self.start..self.chunk.len];
        self.start..self.start + memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)
    }

    /// Steps over a line, and returns where it is in the chunk.
    fn advance(&mut self) -> Range<usize> {
        let line = self.upcoming();
        self.start = line.end;
        self.lines_read += 1;
        line
    }
}

fn is_communicator(text: &[u8]) -> bool {
    matches!(text, [b'c' | b'C' | b'i' | b'I', b':', ..])
}
