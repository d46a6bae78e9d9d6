//! A keeper's part in a sweep: it hears when each member enters a meeting, and tells each when it may go on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Holding, is_swept};
use crate::analysis::graph::meetings::Awaited;
use crate::analysis::graph::{Attendee, Execution, Mark, OpRef};
use crate::model::{Time, TimeRange};

const ABSENT: Time = Time::MIN;

/// What a member tells its keeper. One of a non-blocking collective says whom it awaits later than when it enters.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Coming {
    pub roll: u32,
    pub place: u32,
    pub enter: Option<Time>,
    pub awaited: Awaited,
}

/// How a meeting's members have come so far.
#[derive(Default)]
struct Attendance {
    /// Each member's new entry. The `known` first have all come, and hold the latest entry up to them instead.
    enters: Vec<Time>,
    known: usize,
    root_enter: Time,
    to_come: usize,
    /// How many of the first members each awaits, and its place.
    awaiting: BinaryHeap<Reverse<(u32, u32)>>,
    awaiting_root: Vec<u32>,
}

pub struct Attendances<'a> {
    execution: &'a Execution,
    range: TimeRange,
    holding: Holding,
    by_roll: FxHashMap<u32, Attendance>,
    /// Kept only for their memory.
    spare: Vec<Attendance>,
}

impl<'a> Attendances<'a> {
    pub fn new(execution: &'a Execution, range: TimeRange, holding: Holding) -> Self {
        Self { execution, range, holding, by_roll: FxHashMap::default(), spare: Vec::new() }
    }

    /// Calls `release` for each member that may now go on, with the latest new entry of those that it awaits.
    pub fn hear(
        &mut self,
        Coming { roll: number, place, enter, awaited }: Coming,
        mut release: impl FnMut(OpRef, Time),
    ) {
        let roll = &self.execution.rolls[number as usize];
        let members = self.execution.members(roll);
        let own = self.by_roll.entry(number).or_insert_with(|| {
            let mut new = self.spare.pop().unwrap_or_default();
            // One that is not swept counts as having entered at 0.
            let is_due = |it: &Attendee| is_swept(it.op.range(), self.range);
            let counts = |it: &Attendee| self.holding == Holding::AsRecorded || it.op.has(Mark::GivesData);
            new.enters.clear();
            new.enters.extend(members.iter().map(|it| if is_due(it) && counts(it) { ABSENT } else { 0 }));
            new.root_enter = if is_due(&members[roll.root as usize]) { ABSENT } else { 0 };
            Attendance { known: 0, to_come: members.iter().filter(|it| is_due(it)).count(), ..new }
        });
        if let Some(enter) = enter {
            own.to_come = own.to_come.saturating_sub(1);
            own.root_enter = if place == roll.root { enter } else { own.root_enter };
            let slot = &mut own.enters[place as usize];
            *slot = if *slot == ABSENT { enter } else { *slot };
        }
        while let Some(&enter) = own.enters.get(own.known).filter(|&&enter| enter != ABSENT) {
            own.enters[own.known] = enter.max(own.enters[..own.known].last().copied().unwrap_or(0));
            own.known += 1;
        }
        match awaited {
            Awaited::Nobody => {}
            Awaited::Root => own.awaiting_root.push(place),
            Awaited::First(count) => own.awaiting.push(Reverse((count, place))),
        }
        if own.root_enter != ABSENT {
            own.awaiting_root.drain(..).for_each(|place| release(members[place as usize].at, own.root_enter));
        }
        while let Some(&Reverse((count, place))) = own.awaiting.peek().filter(|it| it.0.0 as usize <= own.known) {
            own.awaiting.pop();
            release(members[place as usize].at, own.enters[count as usize - 1]);
        }
        if own.to_come == 0 && own.known == members.len() && !members[0].op.kind.posts() {
            self.spare.extend(self.by_roll.remove(&number));
        }
    }
}
