//! A location's own definitions, which turn its ids and its clock into the archive's.

use std::io::ErrorKind;

use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::records::{Fault, Fields, Holds, MALFORMED, RecordFile};

const MAPPING_TABLE: u8 = 5;
const CLOCK_OFFSET: u8 = 6;

/// The kinds of id that events use, by the numbers of their mapping tables.
#[derive(Clone, Copy)]
pub enum Id {
    String = 0,
    Region = 3,
    Metric = 5,
    Communicator = 6,
    Parameter = 7,
    Window = 8,
    CallingContext = 10,
    IoHandle = 13,
}

/// An id that the table leaves out is global already.
#[derive(Default)]
enum Mapping {
    #[default]
    None,
    Dense(Vec<u32>),
    Sparse(FxHashMap<u32, u32>),
}

#[derive(Default)]
pub struct LocalDefinitions {
    mappings: [Mapping; Id::IoHandle as usize + 1],
    /// Readings of the clock, in order, and what to add to each.
    offsets: Vec<(u64, i64)>,
}

impl LocalDefinitions {
    /// Reads a location's definitions, if it has any. Those before a fault are kept.
    pub fn read(&mut self, archive: &Archive, location: u64) -> Result<(), Fault> {
        let path = archive.local_definitions(location);
        let mut file = match RecordFile::open(&path, Holds::Definitions, archive.definition_chunk_bytes) {
            Err(Fault::Io(cause)) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            opened => opened?,
        };
        while let Some(mut record) = file.next_record()? {
            let added = match record.kind {
                MAPPING_TABLE => self.add_mapping(&mut record.fields),
                CLOCK_OFFSET => self.add_offset(&mut record.fields),
                _ => Some(()),
            };
            added.ok_or_else(|| file.fault(MALFORMED))?;
        }
        Ok(())
    }

    fn add_mapping(&mut self, fields: &mut Fields) -> Option<()> {
        let Some(mapping) = self.mappings.get_mut(usize::from(fields.byte()?)) else { return Some(()) };
        *mapping = match (fields.u64()?, fields.byte()?) {
            (count, 0) => Mapping::Dense(fields.list(count, Fields::u32)?),
            (count, _) => Mapping::Sparse((0..count).map(|_| fields.u32().zip(fields.u32())).collect::<Option<_>>()?),
        };
        Some(())
    }

    fn add_offset(&mut self, fields: &mut Fields) -> Option<()> {
        let (ticks, offset) = (fields.full()?, fields.u64()? as i64);
        if self.offsets.last().is_none_or(|&(last, _)| last < ticks) {
            self.offsets.push((ticks, offset));
        }
        Some(())
    }

    #[inline]
    pub fn global(&self, kind: Id, id: u32) -> u32 {
        match &self.mappings[kind as usize] {
            Mapping::None => id,
            Mapping::Dense(ids) => ids.get(id as usize).copied().unwrap_or(id),
            Mapping::Sparse(ids) => ids.get(&id).copied().unwrap_or(id),
        }
    }

    /// Follows the line through the two nearest offsets. As in the library, a single offset has no effect.
    #[inline]
    pub fn global_ticks(&self, ticks: u64) -> u64 {
        let [_, inner @ .., _] = &self.offsets[..] else { return ticks };
        let first = inner.partition_point(|&(end, _)| end < ticks);
        let ((start, offset), (end, end_offset)) = (self.offsets[first], self.offsets[first + 1]);
        let slope = end_offset.wrapping_sub(offset) as f64 / (end - start) as f64;
        let drift = (slope * ticks.wrapping_sub(start) as i64 as f64).round_ties_even() as i64;
        ticks.saturating_add_signed(offset.saturating_add(drift))
    }
}
