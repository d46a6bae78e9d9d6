//! Packs a column of integers so that LZ4 can shrink it.
//!
//! A column is its least value (8 bytes), a width (1 byte), and then each value less the least, split into
//! `width` planes: all the lowest bytes, then all the next ones. High planes are mostly zero, and a
//! constant column has none.

#[derive(Default)]
pub struct ColumnWriter {
    pub bytes: Vec<u8>,
    values: Vec<i64>,
}

impl ColumnWriter {
    #[inline]
    pub fn column(&mut self, values: impl Iterator<Item = i64>) {
        self.values.clear();
        self.values.extend(values);
        self.pack();
    }

    fn pack(&mut self) {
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
        for plane in 0..width {
            self.bytes.extend(self.values.iter().map(|value| (value.wrapping_sub(least) as u64 >> (8 * plane)) as u8));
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
        for plane in 0..*width {
            for (value, &byte) in values.iter_mut().zip(self.bytes.split_off(..self.records)?) {
                *value = value.wrapping_add(i64::from(byte) << (8 * plane));
            }
        }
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
