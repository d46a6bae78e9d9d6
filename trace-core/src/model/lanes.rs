//! The rows that a view shows, from top to bottom.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Table {
    rows: Vec<u32>,
    /// Where each lane starts in `rows`, and where the last one ends.
    starts: Vec<u32>,
}

/// A list of lanes, each of which shows one row or sums up several. Cloning and slicing are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lanes {
    table: Arc<Table>,
    shown: Range<usize>,
}

impl Lanes {
    /// A lane for each group of rows.
    pub fn grouped<G: IntoIterator<Item = u32>>(groups: impl IntoIterator<Item = G>) -> Self {
        let mut table = Table { rows: Vec::new(), starts: vec![0] };
        for group in groups {
            table.rows.extend(group);
            table.starts.push(table.rows.len() as u32);
        }
        Self { shown: 0..table.starts.len() - 1, table: Arc::new(table) }
    }

    /// A lane for each row.
    pub fn each(rows: impl IntoIterator<Item = u32>) -> Self {
        Self::grouped(rows.into_iter().map(|row| [row]))
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    /// Some of the lanes. Those past the end are left out.
    pub fn slice(&self, lanes: Range<usize>) -> Self {
        Self { table: Arc::clone(&self.table), shown: self.in_table(lanes) }
    }

    /// Which of the original lanes these are, after slicing.
    pub fn shown(&self) -> Range<usize> {
        self.shown.clone()
    }

    /// The rows of a run of lanes. Those past the end have none.
    pub fn rows(&self, lanes: Range<usize>) -> &[u32] {
        let lanes = self.in_table(lanes);
        let place = |lane: usize| self.table.starts.get(lane).map_or(0, |&start| start as usize);
        self.table.rows.get(place(lanes.start)..place(lanes.end)).unwrap_or_default()
    }

    pub fn all_rows(&self) -> &[u32] {
        self.rows(0..self.len())
    }

    /// For each of a level's `rows` rows, the lane that shows it.
    pub fn lane_of_each_row(&self, rows: u32) -> Vec<Option<u32>> {
        let mut lanes = vec![None; rows as usize];
        for lane in 0..self.len() {
            for &row in self.rows(lane..lane + 1).iter().filter(|&&row| row < rows) {
                lanes[row as usize] = Some(lane as u32);
            }
        }
        lanes
    }

    fn in_table(&self, lanes: Range<usize>) -> Range<usize> {
        let end = lanes.end.min(self.len());
        self.shown.start + lanes.start.min(end)..self.shown.start + end
    }
}
