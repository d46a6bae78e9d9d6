//! A rough picture of a trace that is still being read.

use crate::model::{Batch, Columns, StateKind, Time, TimeRange};

const COLUMNS: u32 = 960;
const MOST_ROWS: u32 = 128;

/// Where the threads compute, as far as their states have been read. Of many threads it has an even sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    pub range: TimeRange,
    pub columns: usize,
    /// One thread in so many has a row.
    pub threads_per_row: u32,
    /// Row by row: the shares of the time in which the thread computes, and in which it does something else.
    pub cells: Vec<[f32; 2]>,
}

#[derive(Debug)]
pub(crate) struct Sketcher {
    columns: Columns,
    pub sketch: Sketch,
}

impl Sketcher {
    pub fn new(duration: Time, threads: u32) -> Option<Self> {
        let columns = Columns::new(TimeRange::new(0, duration), COLUMNS).ok()?;
        let threads_per_row = threads.div_ceil(MOST_ROWS).next_power_of_two();
        let cells = vec![[0.0; 2]; threads.div_ceil(threads_per_row) as usize * columns.len()];
        Some(Self {
            sketch: Sketch { range: columns.range(), columns: columns.len(), threads_per_row, cells },
            columns,
        })
    }

    pub fn add(&mut self, batch: &Batch, kind_of: impl Fn(i64) -> StateKind) {
        let Sketch { range, columns, threads_per_row, ref mut cells } = self.sketch;
        for (thread, state) in batch.groups.iter().flat_map(|group| &group.states) {
            let part = TimeRange::new(state.start, state.end).intersect(range);
            if thread & (threads_per_row - 1) != 0
                || part.duration() == 0
                || kind_of(state.value) == StateKind::NotCreated
            {
                continue;
            }
            let row = &mut cells[(thread / threads_per_row) as usize * columns..];
            let touched = self.columns.holding(part.start)..=self.columns.holding(part.end - 1);
            for (cell, column) in row[touched.clone()].iter_mut().zip(touched) {
                let time = part.end.min(self.columns.edges[column + 1]) - part.start.max(self.columns.edges[column]);
                cell[usize::from(kind_of(state.value) != StateKind::Work)] +=
                    (time as f64 / self.columns.widths[column]) as f32;
            }
        }
    }
}

#[test]
fn a_sketch_has_the_shares_of_what_has_been_read_and_nothing_of_the_rest() {
    use crate::model::{State, ThreadGroups};
    let (mut sketcher, mut batch) = (Sketcher::new(9_600, 256).unwrap(), Batch::new(ThreadGroups::new(256)));
    for (thread, start, end, value) in [(2, 0, 15, 1), (2, 15, 20, 3), (3, 0, 9_600, 1), (2, 9_595, 20_000, 1)] {
        batch.add_state(thread, State { start, end, value, cpu: 0 });
    }
    sketcher.add(&batch, |state| if state == 1 { StateKind::Work } else { StateKind::Other });
    let filled: Vec<_> = sketcher.sketch.cells.into_iter().enumerate().filter(|cell| cell.1 != [0.0; 2]).collect();
    assert_eq!(filled, [(960, [1.0, 0.0]), (961, [0.5, 0.5]), (1_919, [0.5, 0.0])]);
}
