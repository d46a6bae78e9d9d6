//! The container: a file is chunks of one size, a chunk is records, and a record is packed fields.

use std::fmt;
use std::io::{self, Read};

use crate::platform::input::{Input, InputPath};

const END_OF_CHUNK: u8 = 0;
const END_OF_FILE: u8 = 2;
const CHUNK_HEADER: u8 = 3;
const TIMESTAMP: u8 = 5;

const LITTLE_ENDIAN: u8 = 0x42;
const BIG_ENDIAN: u8 = 0x23;

/// The mark, the byte order, and the numbers of the first and the last event.
const CHUNK_HEADER_BYTES: usize = 18;

/// A reference to nothing.
pub const UNDEFINED: u32 = u32::MAX;

const CUT_SHORT: &str = "the file is cut short";
pub const MALFORMED: &str = "a record is malformed";

/// Why a file cannot be read on.
#[derive(Debug)]
pub enum Fault {
    Io(io::Error),
    At { byte: u64, cause: &'static str },
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(cause) => cause.fmt(out),
            Self::At { byte, cause } => write!(out, "at byte {byte}, {cause}"),
        }
    }
}

/// Reads values off the front of some bytes. Each method gives `None` if they do not hold one.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

impl<'a> Fields<'a> {
    /// What follows the two bytes with which a chunk or an anchor file starts.
    pub fn after_byte_order(bytes: &'a [u8]) -> Option<Self> {
        match bytes {
            [CHUNK_HEADER, LITTLE_ENDIAN, bytes @ ..] => Some(Self { bytes, big_endian: false }),
            [CHUNK_HEADER, BIG_ENDIAN, bytes @ ..] => Some(Self { bytes, big_endian: true }),
            _ => None,
        }
    }

    #[inline]
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.bytes.split_at_checked(count)?;
        self.bytes = rest;
        Some(taken)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.array().map(|[byte]| byte)
    }

    /// A number in eight bytes.
    #[inline]
    pub fn full(&mut self) -> Option<u64> {
        let bytes = self.array()?;
        Some(if self.big_endian { u64::from_be_bytes(bytes) } else { u64::from_le_bytes(bytes) })
    }

    /// A packed number: the count of its bytes and then those, or 255 alone for all ones.
    #[inline]
    pub fn u64(&mut self) -> Option<u64> {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        match self.byte()? {
            u8::MAX => Some(u64::MAX),
            9.. => None,
            size if self.big_endian => Some(self.take(size.into())?.iter().fold(0, append)),
            size => Some(self.take(size.into())?.iter().rfold(0, append)),
        }
    }

    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.u64().map(|number| number as u32)
    }

    /// `count` values. Room is made as they are read, so a false count allocates nothing.
    pub fn list<T>(&mut self, count: u64, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..count).map(|_| read(self)).collect()
    }

    /// The bytes of a string.
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let text = self.take(memchr::memchr(0, self.bytes)?)?;
        self.byte().map(|_| text)
    }
}

pub struct Record<'a> {
    pub kind: u8,
    /// For an event, the reading of its location's clock.
    pub ticks: u64,
    pub fields: Fields<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Definitions,
    Events,
}

/// Reads a file's records, with one chunk in memory.
pub struct RecordFile {
    file: Input,
    holds: Holds,
    chunk_bytes: u64,
    chunk: Vec<u8>,
    /// Where the chunk starts in the file.
    chunk_start: u64,
    big_endian: bool,
    /// Where the last record and the next one start in the chunk.
    last: usize,
    next: usize,
    ticks: u64,
}

impl RecordFile {
    pub fn open(path: &InputPath, holds: Holds, chunk_bytes: u64) -> Result<Self, Fault> {
        let file = path.open().map_err(Fault::Io)?;
        let chunk = Vec::with_capacity(file.size().min(chunk_bytes) as usize);
        let mut records =
            Self { file, holds, chunk_bytes, chunk, chunk_start: 0, big_endian: false, last: 0, next: 0, ticks: 0 };
        records.next_chunk()?;
        Ok(records)
    }

    /// The clock's reading at a file's first event, without reading a whole chunk.
    pub fn first_ticks(path: &InputPath) -> Option<u64> {
        let mut head = [0; CHUNK_HEADER_BYTES + 9];
        path.open().ok()?.read_exact(&mut head).ok()?;
        let mut fields = Fields::after_byte_order(&head)?;
        fields.take(CHUNK_HEADER_BYTES - 2)?;
        fields.byte().filter(|&kind| kind == TIMESTAMP).and_then(|_| fields.full())
    }

    /// Where the last record starts in the file.
    pub fn position(&self) -> u64 {
        self.chunk_start + self.last as u64
    }

    /// A fault in the last record.
    #[cold]
    pub fn fault(&self, cause: &'static str) -> Fault {
        Fault::At { byte: self.position(), cause }
    }

    #[inline(always)]
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, Fault> {
        let kind = loop {
            self.last = self.next;
            match self.chunk.get(self.next).copied() {
                Some(TIMESTAMP) if self.holds == Holds::Events => {
                    self.ticks = self.after_kind().full().ok_or_else(|| self.overrun())?;
                    self.next += 9;
                }
                Some(END_OF_FILE) => return Ok(None),
                Some(END_OF_CHUNK) | None => self.leave_chunk()?,
                Some(kind) => break kind,
            }
        };
        let mut rest = Fields { bytes: &self.chunk[self.next + 1..], big_endian: self.big_endian };
        let length = if self.holds == Holds::Events && is_one_number(kind) {
            rest.bytes.first().map(|&size| if size == u8::MAX { 1 } else { 1 + usize::from(size) })
        } else {
            rest.byte()
                .and_then(|short| if short == u8::MAX { rest.full()?.try_into().ok() } else { Some(short.into()) })
        };
        let Some(bytes) = length.and_then(|length| rest.take(length)) else { return Err(self.overrun()) };
        self.next = self.chunk.len() - rest.bytes.len();
        Ok(Some(Record { kind, ticks: self.ticks, fields: Fields { bytes, ..rest } }))
    }

    #[inline]
    fn after_kind(&self) -> Fields<'_> {
        Fields { bytes: &self.chunk[self.next + 1..], big_endian: self.big_endian }
    }

    fn is_chunk_whole(&self) -> bool {
        self.chunk.len() as u64 == self.chunk_bytes
    }

    #[cold]
    fn overrun(&self) -> Fault {
        self.fault(if self.is_chunk_whole() { "a record reaches past its chunk" } else { CUT_SHORT })
    }

    #[cold]
    fn leave_chunk(&mut self) -> Result<(), Fault> {
        if self.is_chunk_whole() { self.next_chunk() } else { Err(self.fault(CUT_SHORT)) }
    }

    fn next_chunk(&mut self) -> Result<(), Fault> {
        self.chunk_start += self.chunk.len() as u64;
        (self.last, self.next) = (0, CHUNK_HEADER_BYTES);
        self.chunk.clear();
        (&mut self.file).take(self.chunk_bytes).read_to_end(&mut self.chunk).map_err(Fault::Io)?;
        if self.chunk.len() < CHUNK_HEADER_BYTES {
            return Err(self.fault(CUT_SHORT));
        }
        let header = Fields::after_byte_order(&self.chunk).ok_or_else(|| self.fault("a chunk has no header"))?;
        self.big_endian = header.big_endian;
        Ok(())
    }
}

/// The oldest events with a single field have no length before it: enter, leave, and those of requests and tasks.
#[inline]
fn is_one_number(kind: u8) -> bool {
    matches!(kind, 12 | 13 | 16 | 17 | 20 | 21 | 24 | 28..=30)
}
