//! The messages to draw on a timeline, thinned out when there are too many.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::one_sided::for_each_transfer;
use crate::Result;
use crate::context::{Answerable, Cost, Cx};
use crate::model::{Lanes, Level, Message, Time, TimeRange};
use crate::store::Store;

/// Thinning keeps one message for each cell of a grid with at most this many bands of lanes.
const MOST_BANDS: usize = 16;

/// Asks for the messages and one-sided transfers that are under way in a range and have an end in a visible lane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrowsQuery {
    pub range: TimeRange,
    /// Lanes of threads, also those that are scrolled out of sight. A message to any other thread is left out.
    pub lanes: Lanes,
    pub visible: Range<usize>,
    pub most: usize,
    /// Only messages from the first processes to the second.
    pub between: Option<(Range<u32>, Range<u32>)>,
}

impl Answerable for ArrowsQuery {
    type Answer = Arrows;
    const COST: Cost = Cost::Table;

    fn run(&self, cx: &Cx) -> Result<Self::Answer> {
        arrows(&cx.store, self)
    }
}

impl ArrowsQuery {
    pub fn new(range: TimeRange, lanes: Lanes, visible: Range<usize>, most: usize) -> Self {
        Self { range, lanes, visible, most, between: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrows {
    /// All of them, or else the largest in each part of the picture.
    pub shown: Vec<Arrow>,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrow {
    pub from_lane: u32,
    pub to_lane: u32,
    pub message: Message,
}

#[derive(Default, Serialize, Deserialize)]
struct Found {
    total: u64,
    /// Up to one more than the most that may be shown.
    first: Vec<Arrow>,
    largest: FxHashMap<(Time, usize), Arrow>,
}

impl Found {
    fn offer(&mut self, cell: (Time, usize), arrow: Arrow) {
        // Ties go by a scramble of the order: taking the first would show only each band's top lane.
        let rank = |arrow: &Arrow| (arrow.message.bytes, arrow.message.order.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let best = self.largest.entry(cell).or_insert(arrow);
        if rank(&arrow) > rank(best) {
            *best = arrow;
        }
    }
}

fn arrows(store: &Store, query: &ArrowsQuery) -> Result<Arrows> {
    let hierarchy = &store.outline.hierarchy;
    let lane_of = query.lanes.lane_of_each_row(hierarchy.rows(Level::Thread));
    let task_of = hierarchy.task_of_each_thread();
    let bands = query.visible.len().clamp(1, MOST_BANDS);
    // The grid's lines are multiples of a power of two, so that the same arrows stay while the user pans.
    let slots = (query.most / bands).max(1) as u64;
    let time_shift = (query.range.duration() as u64).div_ceil(slots).next_power_of_two().ilog2().min(62);

    let search_run = |threads: Range<u32>| {
        let mut found = Found::default();
        let mut add = |&message: &Message| {
            let (sender, receiver) = (message.sender as usize, message.receiver as usize);
            let (Some(from_lane), Some(to_lane)) = (lane_of[sender], lane_of[receiver]) else { return };
            let Some(lane) = [from_lane as usize, to_lane as usize].into_iter().find(|it| query.visible.contains(it))
            else {
                return;
            };
            let (send, arrival) = (message.logical_send, message.arrival());
            let is_wanted = |(from, to): &(Range<u32>, Range<u32>)| {
                from.contains(&task_of[sender]) && to.contains(&task_of[receiver])
            };
            if query.range.touches(send.min(arrival), send.max(arrival)) && query.between.as_ref().is_none_or(is_wanted)
            {
                let arrow = Arrow { from_lane, to_lane, message };
                found.total += 1;
                if found.first.len() <= query.most {
                    found.first.push(arrow);
                }
                let band = (lane - query.visible.start) * bands / query.visible.len();
                found.offer((send.max(query.range.start) >> time_shift, band), arrow);
            }
        };
        store.for_each_send(threads.clone(), query.range, &mut add)?;
        for_each_transfer(store, threads, query.range, add)?;
        Ok(found)
    };
    let mut all = Found::default();
    for found in store.collect_runs(search_run)? {
        all.total += found.total;
        all.first.extend(found.first);
        found.largest.into_iter().for_each(|(cell, arrow)| all.offer(cell, arrow));
    }
    let mut shown = if all.first.len() <= query.most { all.first } else { all.largest.into_values().collect() };
    shown.sort_unstable_by_key(|arrow| arrow.message.order);
    shown.truncate(query.most);
    Ok(Arrows { shown, total: all.total })
}
