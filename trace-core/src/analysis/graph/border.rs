//! The needs that reach from one process's threads to another's.

use super::{Execution, Need, OpRef};
use crate::model::TimeRange;
use crate::platform::memory::Column;
use crate::platform::peers::{Own, Peers};

#[derive(Default)]
pub struct Border {
    /// The times of the other processes' operations that this one's need. Each one's place here is its slot.
    pub needed: Column<TimeRange>,
    /// For each thread that has any such need: a slot for each of its needs, which means nothing for the others.
    pub slots: Own<Column<u32>>,
    /// This process's operations that others need, each with that process and its slot there. In order.
    pub watched: Column<(OpRef, u32, u32)>,
}

impl Border {
    pub fn of(execution: &Execution, peers: &Peers) -> Self {
        if peers.is_alone() {
            return Self::default();
        }
        let is_far = |of: &OpRef| !execution.threads.holds(of.thread);
        let all = execution.threads.values().iter().flat_map(|own| &own.needs).map(|need| need.of);
        let mut needed: Column<OpRef> = all.filter(is_far).collect();
        needed.sort_unstable();
        needed.dedup();
        let mut watched = Column::default();
        let wishes = needed.iter().zip(0..).map(|(of, slot)| (of.thread, (of.op, peers.own() as u32, slot)));
        peers.deliver(wishes, |thread, (op, process, slot)| watched.push((OpRef { thread, op }, process, slot)));
        watched.sort_unstable();
        let ranges = peers.ask(needed.iter().map(|&of| (peers.owner(of.thread), of)), |of| execution.op(of).range());
        let slots = execution.threads.par_map(|_, own| {
            let slot =
                |need: &Need| if is_far(&need.of) { needed.partition_point(|it| *it < need.of) as u32 } else { 0 };
            let needs = if own.needs.iter().any(|need| is_far(&need.of)) { &own.needs[..] } else { &[] };
            Column::from_iter(needs.iter().map(slot)).settled()
        });
        Self { needed: Column::from_iter(ranges).settled(), slots, watched: watched.settled() }
    }

    pub fn weight(&self) -> usize {
        self.needed.weight() + self.watched.weight() + self.slots.values().iter().map(Column::weight).sum::<usize>()
    }
}
