//! Shares rows among the processes by time. A row for a whole application has a step for each step of each task, which
//! is too much for one process.

use super::Steps;
use crate::model::{Time, TimeRange};
use crate::platform::peers::Peers;

/// The stretches start and end at the edges of so many bins of time.
const BINS: usize = 1 << 16;

/// Trades this process's rows for one stretch of everyone's. Outside that stretch they are 0. `end` is the trace's.
pub fn trade(peers: &Peers, rows: Vec<Steps>, end: Time) -> (TimeRange, Vec<Steps>) {
    let stretches = equally_busy(&peers.sum_each(steps_by_bin(&rows, end)), peers.count(), end);
    let mut outbox = peers.outbox();
    for row in rows {
        stretches.iter().enumerate().for_each(|(process, &stretch)| outbox.add(process, only_in(&row, stretch)));
    }
    (stretches[peers.own()], peers.exchange(outbox))
}

fn bin_width(end: Time) -> Time {
    end / BINS as Time + 1
}

fn steps_by_bin(rows: &[Steps], end: Time) -> Vec<u64> {
    let (mut counts, width) = (vec![0; BINS], bin_width(end));
    let starts = rows.iter().flat_map(|row| &row.times[..row.len()]);
    starts.for_each(|&start| counts[(start.clamp(0, end) / width) as usize] += 1);
    counts
}

/// Equal times would not do, since a run can be quiet for most of its time.
fn equally_busy(steps_by_bin: &[u64], count: usize, end: Time) -> Vec<TimeRange> {
    let (total, mut before, mut edges) = (steps_by_bin.iter().sum::<u64>(), 0, vec![0]);
    for (&steps, bin) in steps_by_bin.iter().zip(0..) {
        while edges.len() < count && before * count as u64 >= total * edges.len() as u64 {
            edges.push(bin_width(end).saturating_mul(bin).min(end));
        }
        before += steps;
    }
    edges.resize(count + 1, end);
    edges.windows(2).map(|edges| TimeRange::new(edges[0], edges[1])).collect()
}

fn only_in(row: &Steps, stretch: TimeRange) -> Steps {
    let within = row.within(stretch);
    let mut part = Steps::starting_at_zero(within.len() + 1);
    within.for_each(|step| part.push(row.times[step].max(stretch.start), row.values[step]));
    part.push(stretch.end, 0.0);
    part.finish(row.times[row.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_have_as_many_steps_each_though_the_run_is_mostly_quiet() {
        let mut row = Steps::default();
        [0].into_iter().chain(9_001..9_900).for_each(|start| row.push(start, 1.0));
        let rows = [row.finish(10_000)];
        let stretches = equally_busy(&steps_by_bin(&rows, 10_000), 3, 10_000);
        assert_eq!(stretches, [(0, 9_300), (9_300, 9_600), (9_600, 10_000)].map(|it| TimeRange::new(it.0, it.1)));
    }
}
