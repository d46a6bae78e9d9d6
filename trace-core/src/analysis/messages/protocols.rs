//! Finds the sizes at which transfer time jumps, and fits a line between each two.

use serde::{Deserialize, Serialize};

use super::{Locality, MessageSize, MessageTimes};

/// A size with fewer messages has no quartile to rely on.
const LEAST_MESSAGES: u64 = 4;
/// The sizes that a line needs, and the most on each side that judge a jump.
const LEAST_SIZES: usize = 3;
const WINDOW: usize = 5;
/// A jump is at least this difference of logarithms, about 16%, and this many times the noise around it.
const LEAST_JUMP: f64 = 0.15;
const LEAST_CLARITY: f64 = 4.0;
/// Across a wider gap between sizes, a line says too little about the other side.
const WIDEST_GAP: f64 = 10.0;
/// A line that rises by less than this share over its sizes gives no bandwidth.
const LEAST_RISE: f64 = 0.1;

/// Transfer time jumps between two sizes, as it does where a library changes protocol.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProtocolChange {
    pub locality: Locality,
    /// The least size seen above the change, and the greatest below it.
    pub bytes: i64,
    pub below_bytes: i64,
    /// The median times at those two.
    pub above_ns: f64,
    pub below_ns: f64,
}

/// A line through the median times of some sizes. It holds only for those.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageFit {
    pub least_bytes: i64,
    pub most_bytes: i64,
    pub latency_ns: f64,
    /// None where size makes no clear difference.
    pub bytes_per_second: Option<f64>,
}

impl MessageFit {
    pub fn time_ns(&self, bytes: f64) -> f64 {
        self.latency_ns + self.bytes_per_second.map_or(0.0, |rate| bytes / rate * 1e9)
    }
}

/// Sets the fits, and returns the changes between them.
pub fn fit_between_changes(times: &mut MessageTimes) -> Vec<ProtocolChange> {
    let sizes: Vec<MessageSize> = times.sizes.iter().filter(|size| size.count >= LEAST_MESSAGES).copied().collect();
    let stretches = split(&sizes);
    times.fits = stretches.iter().filter(|sizes| sizes.len() >= LEAST_SIZES).map(|sizes| fit(sizes)).collect();
    let change = |[below, above]: &[&[MessageSize]; 2]| {
        let (below, above) = (below[below.len() - 1], above[0]);
        ProtocolChange {
            locality: times.locality,
            bytes: above.least_bytes,
            below_bytes: below.most_bytes,
            above_ns: above.median_ns,
            below_ns: below.median_ns,
        }
    };
    stretches.array_windows().map(change).collect()
}

/// Cuts at the clearest jump, and then within each side.
fn split(sizes: &[MessageSize]) -> Vec<&[MessageSize]> {
    let clarity_at = |place: usize| {
        let (below, above) = sizes.split_at(place);
        Some((place, clarity(&below[place.saturating_sub(WINDOW)..], &above[..above.len().min(WINDOW)])?))
    };
    let places = LEAST_SIZES..=sizes.len().saturating_sub(LEAST_SIZES);
    match places.filter_map(clarity_at).max_by(|one, other| one.1.total_cmp(&other.1)) {
        Some((place, _)) => [split(&sizes[..place]), split(&sizes[place..])].concat(),
        None => vec![sizes],
    }
}

/// How many times the noise the jump between two runs of sizes is, if it counts as one. It looks at the lower
/// quartiles, because noise only ever adds time.
fn clarity(below: &[MessageSize], above: &[MessageSize]) -> Option<f64> {
    let level = |size: &MessageSize| size.lower_quartile_ns.max(1.0);
    let (lower, upper) = (Line::through(below, level), Line::through(above, level));
    let (last, first) = (&below[below.len() - 1], &above[0]);
    // Lines that cross in the gap make a bend and no jump.
    let [start, end] = [last, first].map(|size| (upper.at(size.mean_bytes) / lower.at(size.mean_bytes)).ln());
    let step = (level(first) / level(last)).ln();
    let jump = if start * end > 0.0 && start * step > 0.0 { start.abs().min(end.abs()).min(step.abs()) } else { 0.0 };
    let error = |line: Line, size: &MessageSize| {
        let sampling = (size.median_ns - size.lower_quartile_ns) / level(size) / (size.count as f64).sqrt();
        (level(size) / line.at(size.mean_bytes)).ln().abs() + sampling
    };
    let errors = below.iter().map(|size| error(lower, size)).chain(above.iter().map(|size| error(upper, size)));
    let noise = (errors.sum::<f64>() / (below.len() + above.len()) as f64).max(1e-3);
    let is_near = first.mean_bytes <= WIDEST_GAP * last.mean_bytes;
    (is_near && jump >= LEAST_JUMP && jump >= LEAST_CLARITY * noise).then_some(jump / noise)
}

fn fit(sizes: &[MessageSize]) -> MessageFit {
    let line = Line::through(sizes, |size| size.median_ns);
    let (least_bytes, most_bytes) = (sizes[0].least_bytes, sizes[sizes.len() - 1].most_bytes);
    let rises = line.at(most_bytes as f64) > (1.0 + LEAST_RISE) * line.at(least_bytes as f64);
    let level = || weighted_median(sizes.iter().map(|size| (size.median_ns, 1.0)));
    let latency_ns = if rises { line.offset } else { level() };
    MessageFit { least_bytes, most_bytes, latency_ns, bytes_per_second: rises.then(|| 1e9 / line.slope) }
}

#[derive(Clone, Copy)]
struct Line {
    offset: f64,
    slope: f64,
}

impl Line {
    /// Theil and Sen's line, in which each pair's slope weighs as much as its sizes are apart. It never falls.
    fn through(sizes: &[MessageSize], time: impl Fn(&MessageSize) -> f64) -> Self {
        let pairs = sizes.iter().enumerate().flat_map(|(place, one)| sizes[..place].iter().map(move |it| (one, it)));
        let slopes = pairs.map(|(larger, smaller)| {
            let distance = larger.mean_bytes - smaller.mean_bytes;
            ((time(larger) - time(smaller)) / distance, distance)
        });
        let slope = weighted_median(slopes).max(0.0);
        // An error matters in proportion to the time, so short times decide the offset.
        let offsets = sizes.iter().map(|size| (time(size) - slope * size.mean_bytes, 1.0 / time(size).max(1.0)));
        Self { offset: weighted_median(offsets), slope }
    }

    fn at(self, bytes: f64) -> f64 {
        (self.offset + self.slope * bytes).max(1.0)
    }
}

fn weighted_median(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let mut values: Vec<(f64, f64)> = values.collect();
    values.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut rest = values.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let middle = values.iter().find(|(_, weight)| {
        rest -= weight;
        rest <= 0.0
    });
    middle.map_or(0.0, |(value, _)| *value)
}
