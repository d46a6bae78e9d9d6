//! Cuts a `.prv` into chunks of whole lines. The file is read, not mapped: mapped pages count as resident
//! memory, and a file that shrinks under a mapping kills the process.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::fields::PADDING;
use crate::platform::input::{InputPath, Unpacker};
use crate::platform::progress::Counted;
use crate::platform::text;
use crate::{Error, Progress, Result};

/// A header or communicator with four million tasks is about half of this.
const MAX_LINE_BYTES: usize = 64 << 20;

/// Whole lines, each ending in a line feed.
#[derive(Default)]
pub struct Chunk {
    /// The text, then at least [`PADDING`] bytes that a parser may load but must ignore.
    pub padded: Vec<u8>,
    pub len: usize,
}

pub struct Chunks<'a> {
    path: &'a Path,
    progress: &'a Progress,
    text: BufReader<Box<dyn Read + Send + 'a>>,
    chunk_bytes: usize,
    /// The last line to be read is the one that has the byte after so many more.
    remaining: u64,
    finished: bool,
    /// Whether the text is the file's own bytes, and the header its first line.
    pub is_plain: bool,
    /// Why the text ended before the file did.
    pub cut_short: Option<String>,
}

impl<'a> Chunks<'a> {
    pub fn open(records: &'a InputPath, chunk_bytes: usize, progress: &'a Progress) -> Result<Self> {
        let path = records.path();
        let file = records.open().map_err(Error::io(path))?;
        progress.start(file.size());
        let bytes = Unpacker::new(Counted(file, progress)).map_err(Error::io(path))?;
        let is_plain = bytes.packing.is_none() && records.head().starts_with(b"#");
        // `text::decode` for a stream. UTF-8 passes unchecked, since records are digits.
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { is_plain, ..Self::of_text(path, Box::new(text), chunk_bytes, progress) })
    }

    /// The lines of a [plain](Self::is_plain) file that follow a line feed in `range`. They are not counted as progress.
    pub fn after_line_feeds(
        records: &'a InputPath,
        range: Range<u64>,
        chunk_bytes: usize,
        progress: &'a Progress,
    ) -> Result<Self> {
        let path = records.path();
        let mut file = records.open().map_err(Error::io(path))?;
        file.seek(SeekFrom::Start(range.start)).map_err(Error::io(path))?;
        let (mut chunks, bytes) = (Self::of_text(path, Box::new(file), chunk_bytes, progress), range.end - range.start);
        let mut skipped = Vec::new();
        chunks.text.by_ref().take(bytes).read_until(b'\n', &mut skipped).map_err(Error::io(path))?;
        (chunks.remaining, chunks.finished) = (bytes - skipped.len() as u64, !skipped.ends_with(b"\n"));
        Ok(chunks)
    }

    fn of_text(path: &'a Path, text: Box<dyn Read + Send + 'a>, chunk_bytes: usize, progress: &'a Progress) -> Self {
        let text = BufReader::new(text);
        Self {
            path,
            progress,
            text,
            chunk_bytes,
            remaining: u64::MAX,
            finished: false,
            is_plain: false,
            cut_short: None,
        }
    }

    /// The first line that is not blank, and how many lines were read for it.
    pub fn header(&mut self) -> Result<(String, u64)> {
        let mut line = Vec::new();
        let mut lines = 0;
        loop {
            line.clear();
            lines += 1;
            let bytes = self.finish_line(&mut line).map_err(Error::io(self.path))?;
            if bytes == 0 || !line.trim_ascii().is_empty() {
                return Ok((text::decode(line.trim_ascii()).text, lines));
            }
        }
    }

    /// Fills `chunk` with the next lines, or returns false at the end.
    pub fn next_into(&mut self, chunk: &mut Chunk) -> Result<bool> {
        self.progress.check()?;
        if self.finished {
            return Ok(false);
        }
        let buffer = &mut chunk.padded;
        buffer.resize(self.remaining.min(self.chunk_bytes as u64) as usize, 0);
        let mut filled = 0;
        let outcome = loop {
            match self.text.read(&mut buffer[filled..]) {
                Ok(0) => break Ok(()),
                Ok(bytes) => filled += bytes,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        buffer.truncate(filled);
        match outcome.and_then(|()| self.finish_line(buffer)) {
            Ok(bytes) => match self.remaining.checked_sub(buffer.len() as u64) {
                Some(remaining) if bytes > 0 => self.remaining = remaining,
                _ => self.finished = true,
            },
            // The disk or the network failed, not the file: keeping half of it would cache a wrong trace.
            Err(error) if error.raw_os_error().is_some() => return Err(Error::io(self.path)(error)),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => return Err(Error::io(self.path)(error)),
            Err(error) => {
                self.finished = true;
                self.cut_short = Some(match error.kind() {
                    io::ErrorKind::UnexpectedEof => "the compressed file is cut off".to_owned(),
                    _ => error.to_string(),
                });
                buffer.truncate(memchr::memrchr(b'\n', buffer).map_or(0, |end| end + 1));
            }
        }
        if buffer.last().is_some_and(|&last| last != b'\n') {
            buffer.push(b'\n');
        }
        chunk.len = buffer.len();
        buffer.extend([0; PADDING]);
        Ok(chunk.len > 0)
    }

    fn finish_line(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        match self.text.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', buffer)? {
            MAX_LINE_BYTES => Err(io::Error::other(format!("a line is longer than {} MiB", MAX_LINE_BYTES >> 20))),
            bytes => Ok(bytes),
        }
    }
}
