//! The bytes of a `.weft` file, all little-endian:
//!
//! ```text
//! Header | blocks, in any order | directory: a sorted BlockEntry for each block | Contents, as LZ4 JSON | Trailer
//! ```
//!
//! A block holds one series of one group of threads for one segment, which is a stretch of the source.
//! `blocks` lists each series' columns, and `codec` says how a column is packed. `version_1` reads the earlier format.
//!
//! The layout allows three things:
//!
//! - **Reading only what is in sight.** Each block has its own checksum and times, and a slice is one record with both
//!   of its ends, so no block depends on an earlier one.
//! - **Writing from several processes.** The blocks are in any order and may have gaps between them, so each process
//!   fills a stretch of the file.
//! - **Summaries and answers in files beside the store,** which `shelf` keeps. The trailer's checksum covers every block's,
//!   so it tells whether such a file is of this very store.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::model::{EntryKind, EventType, Outline, Time};

#[cfg(target_endian = "big")]
compile_error!("the store's structures are copied as they lie in memory, which must be little-endian");

pub const MAGIC: [u8; 8] = *b"WEFT\r\n\x1a\n";
pub const VERSION: u32 = 2;

pub fn is_store(head: &[u8]) -> bool {
    head.starts_with(&MAGIC)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub version: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Trailer {
    pub directory_offset: u64,
    pub contents_offset: u64,
    /// CRC-32 of the directory and the contents.
    pub checksum: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Contents {
    /// Identifies the files that the store was made from. Empty in a portable store.
    pub fingerprint: String,
    pub outline: Outline,
}

/// One kind of record. Each event type is a series of its own, so an MPI view never decodes a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    States,
    /// The threads and times of events, stored once for all the types that share them.
    Stamps,
    Sends,
    Receives,
    Events(EventType),
    Entries(EntryKind),
}

impl Series {
    pub fn id(self) -> u64 {
        match self {
            Self::Events(event_type) => u64::from(event_type),
            Self::States => 1 << 32,
            Self::Stamps => 2 << 32,
            Self::Sends => 3 << 32,
            Self::Receives => 4 << 32,
            Self::Entries(kind) => (5 + kind as u64) << 32,
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct BlockEntry {
    pub series: u64,
    pub offset: u64,
    /// The earliest and the latest time in the block lie within these two.
    pub first: Time,
    pub last: Time,
    pub group: u32,
    pub segment: u32,
    pub records: u32,
    pub stored_bytes: u32,
    pub unpacked_bytes: u32,
    /// CRC-32 of the stored bytes.
    pub checksum: u32,
    /// Zeros.
    pub reserved: u64,
}

impl BlockEntry {
    /// The directory's order.
    pub fn key(&self) -> (u64, u32, u32) {
        (self.series, self.group, self.segment)
    }
}
