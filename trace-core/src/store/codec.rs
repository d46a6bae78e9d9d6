//! Packs a column of integers so that LZ4 can shrink it.
//!
//! A column is its least value (8 bytes), a width (1 byte), and then each value less the least, split into
//! `width` planes: all the lowest bytes, then all the next ones. High planes are mostly zero, and a
//! constant column has none.

use crate::platform::simd::widest;

#[derive(Default)]
pub struct ColumnWriter {
    pub bytes: Vec<u8>,
    values: Vec<i64>,
    halves: Vec<u32>,
}

impl ColumnWriter {
    #[inline]
    pub fn column(&mut self, values: impl Iterator<Item = i64>) {
        self.values.clear();
        self.values.extend(values);
        self.pack();
    }

    fn pack(&mut self) {
        widest(
            #[inline(always)]
            || self.pack_values(),
        );
    }

    #[inline(always)]
    fn pack_values(&mut self) {
        let Some(&first) = self.values.first() else { return };
        let constant = self.values.iter().fold(0, |bits, value| bits | (value ^ first)) == 0;
        let (least, most) = if constant {
            (first, first)
        } else {
            self.values.iter().fold((first, first), |(least, most), &value| (least.min(value), most.max(value)))
        };
        let width = (64 - most.wrapping_sub(least).leading_zeros()).div_ceil(8);
        self.bytes.extend(least.to_le_bytes());
        self.bytes.push(width as u8);
        let (start, count) = (self.bytes.len(), self.values.len());
        self.bytes.resize(start + width as usize * count, 0);
        self.halves.resize(count, 0);
        for (plane, bytes) in self.bytes[start..].chunks_exact_mut(count).enumerate() {
            // Vectors narrow 32 bits to 8 far better than 64.
            if plane % 4 == 0 {
                for (half, value) in self.halves.iter_mut().zip(&self.values) {
                    *half = (value.wrapping_sub(least) as u64 >> (8 * plane)) as u32;
                }
            }
            for (byte, half) in bytes.iter_mut().zip(&self.halves) {
                *byte = (half >> (8 * (plane % 4))) as u8;
            }
        }
    }
}

pub struct ColumnReader<'a> {
    bytes: &'a [u8],
    records: usize,
}

impl<'a> ColumnReader<'a> {
    pub fn new(bytes: &'a [u8], records: usize) -> Self {
        Self { bytes, records }
    }

    /// For the columns that follow, if they have another length.
    pub fn with_records(self, records: usize) -> Self {
        Self { records, ..self }
    }

    /// The next `N` columns, or `None` if the bytes do not hold them.
    pub fn columns<const N: usize>(&mut self) -> Option<[Vec<i64>; N]> {
        let mut columns = [const { Vec::new() }; N];
        for column in &mut columns {
            *column = self.column()?;
        }
        Some(columns)
    }

    /// A lone 32-bit number between columns.
    pub fn word(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.bytes.split_off(..4)?.try_into().ok()?))
    }

    fn column(&mut self) -> Option<Vec<i64>> {
        let least = i64::from_le_bytes(self.bytes.split_off(..8)?.try_into().ok()?);
        let width = self.bytes.split_off_first().filter(|&&width| width <= 8)?;
        let mut values = vec![least; self.records];
        let planes = self.bytes.split_off(..self.records * usize::from(*width))?;
        widest(
            #[inline(always)]
            || {
                for (plane, bytes) in planes.chunks_exact(self.records.max(1)).enumerate() {
                    for (value, &byte) in values.iter_mut().zip(bytes) {
                        *value = value.wrapping_add(i64::from(byte) << (8 * plane));
                    }
                }
            },
        );
        Some(values)
    }
}

/// Each value less the one before it.
pub fn differences(values: impl Iterator<Item = i64>, mut previous: i64) -> impl Iterator<Item = i64> {
    values.map(move |value| value.wrapping_sub(std::mem::replace(&mut previous, value)))
}

/// Undoes [`differences`].
pub fn accumulate(values: &mut [i64], mut previous: i64) {
    for value in values {
        previous = previous.wrapping_add(*value);
        *value = previous;
    }
}
