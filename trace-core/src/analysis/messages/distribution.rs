//! Counts messages on logarithmic scales of size and time, so that memory does not grow with their number.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Locality, MessageTimes, TimedMessage};

/// Bins to a doubling, as powers of two: sizes are told apart to an eighth, and times to 3%.
const SIZE_BITS: u32 = 3;
const TIME_BITS: u32 = 5;
/// Bins of time to a [`MessageCell`].
const BINS_IN_CELL: u16 = 8;

/// An outlier takes this many times the median, and lies this many quartile distances above the upper quartile.
const OUTLIER_FACTOR: f64 = 3.0;
/// With fewer messages of a size, nothing says what is usual.
const LEAST_FOR_OUTLIERS: u64 = 8;

/// The transfer times of the messages of nearly one size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageSize {
    pub least_bytes: i64,
    pub most_bytes: i64,
    pub mean_bytes: f64,
    pub count: u64,
    pub lower_quartile_ns: f64,
    pub median_ns: f64,
    pub upper_quartile_ns: f64,
    pub slowest_ns: i64,
}

/// The messages of nearly one size and one transfer time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageCell {
    /// Its place in [`MessageTimes::sizes`].
    pub size: usize,
    pub mean_ns: f64,
    pub count: u64,
    pub are_outliers: bool,
    pub slowest: TimedMessage,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowMessage {
    pub message: TimedMessage,
    pub locality: Locality,
    /// The median for its size.
    pub usual_ns: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bin {
    count: u64,
    time: f64,
    bytes: f64,
    least_bytes: i64,
    most_bytes: i64,
    slowest: TimedMessage,
}

impl Bin {
    fn plus(self, other: Self) -> Self {
        // The whole key, so that the choice does not depend on the order in which threads finish.
        let key = |it: &TimedMessage| (it.transfer.duration(), Reverse((it.transfer.start, it.sender, it.receiver)));
        Self {
            count: self.count + other.count,
            time: self.time + other.time,
            bytes: self.bytes + other.bytes,
            least_bytes: self.least_bytes.min(other.least_bytes),
            most_bytes: self.most_bytes.max(other.most_bytes),
            slowest: std::cmp::max_by_key(self.slowest, other.slowest, key),
        }
    }

    fn mean_ns(&self) -> f64 {
        self.time / self.count as f64
    }
}

/// A locality, a bin of size and a bin of time.
type Key = (Locality, u16, u16);

#[derive(Default, Serialize, Deserialize)]
pub struct Distribution {
    bins: FxHashMap<Key, Bin>,
    pub count: u64,
    pub untimed: u64,
}

/// The exponent and the first `bits` of the mantissa, which grow with the value.
fn bin_of(value: i64, bits: u32) -> u16 {
    ((value as f32).to_bits() >> (f32::MANTISSA_DIGITS - 1 - bits)) as u16
}

impl Distribution {
    pub fn add(&mut self, locality: Locality, message: TimedMessage) {
        self.count += 1;
        if message.transfer.end < message.transfer.start {
            return self.untimed += 1;
        }
        let (bytes, time) = (message.bytes, message.transfer.duration());
        let (least_bytes, most_bytes) = (bytes, bytes);
        let bin = Bin { count: 1, time: time as f64, bytes: bytes as f64, least_bytes, most_bytes, slowest: message };
        self.add_bin((locality, bin_of(bytes, SIZE_BITS), bin_of(time, TIME_BITS)), bin);
    }

    fn add_bin(&mut self, key: Key, bin: Bin) {
        self.bins.entry(key).and_modify(|own| *own = own.plus(bin)).or_insert(bin);
    }

    pub fn plus(mut self, other: Self) -> Self {
        other.bins.into_iter().for_each(|(key, bin)| self.add_bin(key, bin));
        Self { count: self.count + other.count, untimed: self.untimed + other.untimed, ..self }
    }

    /// The times without their fits, the slowest outlier of each bin, and the number of all outliers.
    pub fn finish(self) -> (Vec<MessageTimes>, Vec<SlowMessage>, u64) {
        let mut bins: Vec<(Key, Bin)> = self.bins.into_iter().collect();
        bins.sort_unstable_by_key(|(key, _)| *key);
        let (mut all, mut outliers, mut outlier_count) = (Vec::new(), Vec::new(), 0);
        for of_locality in bins.chunk_by(|one, next| one.0.0 == next.0.0) {
            let (locality, mut sizes, mut cells) = (of_locality[0].0.0, Vec::new(), Vec::new());
            for of_size in of_locality.chunk_by(|one, next| one.0.1 == next.0.1) {
                let size = summarise(of_size);
                let is_outlier = |bin: &Bin| size.count >= LEAST_FOR_OUTLIERS && bin.mean_ns() > size.fence_ns();
                for (_, bin) in of_size.iter().filter(|(_, bin)| is_outlier(bin)) {
                    outliers.push(SlowMessage { message: bin.slowest, locality, usual_ns: size.median_ns });
                    outlier_count += bin.count;
                }
                let cell_of = |(key, bin): &(Key, Bin)| (key.2 / BINS_IN_CELL, is_outlier(bin));
                for sum in of_size.chunk_by(|one, next| cell_of(one) == cell_of(next)).map(total) {
                    let (mean_ns, are_outliers, Bin { count, slowest, .. }) = (sum.mean_ns(), is_outlier(&sum), sum);
                    cells.push(MessageCell { size: sizes.len(), mean_ns, count, are_outliers, slowest });
                }
                sizes.push(size);
            }
            all.push(MessageTimes { locality, sizes, cells, fits: Vec::new() });
        }
        outliers.sort_by_key(|it| Reverse(it.message.transfer.duration() - it.usual_ns as i64));
        (all, outliers, outlier_count)
    }
}

impl MessageSize {
    fn fence_ns(&self) -> f64 {
        let spread = self.upper_quartile_ns - self.lower_quartile_ns;
        (OUTLIER_FACTOR * self.median_ns).max(self.upper_quartile_ns + OUTLIER_FACTOR * spread)
    }
}

/// `bins` is not empty.
fn total(bins: &[(Key, Bin)]) -> Bin {
    bins[1..].iter().fold(bins[0].1, |sum, (_, bin)| sum.plus(*bin))
}

fn summarise(bins: &[(Key, Bin)]) -> MessageSize {
    let all = total(bins);
    let quartile = |which: u64| {
        let mut seen = 0;
        let reached = bins.iter().find(|(_, bin)| {
            seen += bin.count;
            seen * 4 >= all.count * which
        });
        reached.map_or(0.0, |(_, bin)| bin.mean_ns())
    };
    MessageSize {
        least_bytes: all.least_bytes,
        most_bytes: all.most_bytes,
        mean_bytes: all.bytes / all.count as f64,
        count: all.count,
        lower_quartile_ns: quartile(1),
        median_ns: quartile(2),
        upper_quartile_ns: quartile(3),
        slowest_ns: all.slowest.transfer.duration(),
    }
}
