//! A store of version 1 has only raw records, and shorter entries in its directory. Its blocks are as in version 2.

use bytemuck::{Pod, Zeroable};

use super::layout::BlockEntry;
use crate::model::Time;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ShortEntry {
    series: u64,
    offset: u64,
    first: Time,
    last: Time,
    group: u32,
    segment: u32,
    records: u32,
    stored_bytes: u32,
    unpacked_bytes: u32,
    checksum: u32,
}

impl From<ShortEntry> for BlockEntry {
    fn from(entry: ShortEntry) -> Self {
        let ShortEntry { series, offset, first, last, group, segment, records, stored_bytes, unpacked_bytes, checksum } =
            entry;
        Self {
            series,
            offset,
            first,
            last,
            group,
            segment,
            records,
            stored_bytes,
            unpacked_bytes,
            checksum,
            reserved: 0,
        }
    }
}
