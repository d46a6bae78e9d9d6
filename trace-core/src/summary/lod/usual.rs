//! The values that a signal has for nearly all of its time, which a colour scale should span.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::overview::Overview;
use super::{Reading, ValueExtent, ValueExtentQuery};
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::TimeRange;
use crate::platform::peers::Peers;
use crate::summary::signal::Steps;

/// So much of the time lies beyond each end.
const LEFT_OUT: f64 = 0.01;

/// The rows of a signal share so many samples.
const SAMPLES: usize = 1 << 16;

/// Like the query that it holds, but without the values that only the briefest steps have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsualExtentQuery(pub ValueExtentQuery);

/// A value, and the time that it stands for.
pub(super) type Sample = [f64; 2];

impl Answerable for UsualExtentQuery {
    type Answer = Option<ValueExtent>;
    const COST: Cost = Cost::Picture;

    fn needs_analysis(&self) -> bool {
        self.0.needs_analysis()
    }

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        let ValueExtentQuery { signal, range, lanes } = &self.0;
        let is_whole = Overview::suits(cx.store.outline.range(), *range, 1);
        let own: Vec<Sample> = match is_whole.then(|| cx.overview(signal, Reading::Quantity)).flatten() {
            Some(overview) => overview.select(lanes.all_rows()).flat_map(|row| row.samples.clone()).collect(),
            None => {
                let indexed = cx.signal_in(signal, Reading::Quantity, *range)?;
                let rows = lanes.all_rows().par_iter().filter_map(|&row| indexed.rows.get(row));
                rows.flat_map_iter(|row| samples(&row.steps, *range, indexed.share.rows() as usize)).collect()
            }
        };
        let mut all = cx.peers().collect(own);
        all.sort_unstable_by(|one, other| one[0].total_cmp(&other[0]).then(one[1].total_cmp(&other[1])));
        let left_out = LEFT_OUT * all.iter().map(|it| it[1]).sum::<f64>();
        let end = |samples: &mut dyn Iterator<Item = &Sample>| {
            let mut time = 0.0;
            for &[value, own] in samples {
                time += own;
                if time > left_out {
                    return Some(value);
                }
            }
            None
        };
        match cx.peers().from(Peers::FIRST, || end(&mut all.iter()).zip(end(&mut all.iter().rev()))) {
            Some((least, most)) if least < most => Ok(Some(ValueExtent { least, most })),
            _ => self.0.run(cx),
        }
    }
}

/// Values other than 0 of one of so many `rows`, drawn by their time in `range`.
pub(super) fn samples(steps: &Steps, range: TimeRange, rows: usize) -> Vec<Sample> {
    let all = || {
        let valued = steps.within(range).filter(|&step| steps.values[step] != 0.0);
        valued.map(|step| [steps.values[step], steps.range(step).intersect(range).duration() as f64])
    };
    let count = (SAMPLES / rows.max(1)).max(16);
    if steps.within(range).len() <= count {
        return all().collect();
    }
    let stride = all().map(|it| it[1]).sum::<f64>() / count as f64;
    // One from each equal part of the time. The golden ratio keeps them out of step with a loop.
    let time_of = |sample: usize| stride * (sample as f64 + (sample as f64 * 0.618_034 + 0.5).fract());
    let (mut samples, mut until) = (Vec::with_capacity(count), 0.0);
    for [value, time] in all() {
        until += time;
        while samples.len() < count && time_of(samples.len()) < until {
            samples.push([value, stride]);
        }
    }
    samples
}
