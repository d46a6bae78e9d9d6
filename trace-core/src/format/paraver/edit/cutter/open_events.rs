//! The event types of one thread that need a 0 at the end of a cut.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::model::Labels;

const COUNTERS: Range<i64> = 42_000_000..50_000_000;

#[derive(Default)]
pub struct OpenEvents {
    /// Each type with more entries than exits and by how many, outermost first.
    depths: Vec<(i64, u64)>,
    counters_seen: BTreeSet<i64>,
    counters_running: BTreeSet<i64>,
}

impl OpenEvents {
    /// Takes note of an event, and returns the value to write for it.
    pub fn add(&mut self, event_type: i64, value: i64, labels: &Labels) -> i64 {
        let listed = u32::try_from(event_type).ok().filter(|it| labels.events.contains_key(it));
        if listed.is_some() && COUNTERS.contains(&event_type) {
            if value != 0 {
                self.counters_running.insert(event_type);
            }
            // A counter's first reading counts work from before the cut.
            return if self.counters_seen.insert(event_type) { 0 } else { value };
        }
        let is_amount = listed.is_some_and(|it| labels.value_table(it).is_none_or(|names| names.is_empty()));
        if !is_amount {
            match (self.depths.iter().position(|&(open, _)| open == event_type), value) {
                (None, 0) => {}
                (None, _) => self.depths.push((event_type, 1)),
                (Some(place), 0) if self.depths[place].1 == 1 => drop(self.depths.remove(place)),
                (Some(place), 0) => self.depths[place].1 -= 1,
                (Some(place), _) => self.depths[place].1 += 1,
            }
        }
        value
    }

    /// The types of each closing record: what was entered, innermost first, and then the counters.
    pub fn closing_records(&self) -> impl Iterator<Item = Vec<i64>> {
        let entered = self.depths.iter().rev().map(|&(event_type, _)| event_type).collect();
        [entered, Vec::from_iter(self.counters_running.clone())].into_iter().filter(|types| !types.is_empty())
    }
}
