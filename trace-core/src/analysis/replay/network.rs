//! When an operation ends in a replay.

use serde::{Deserialize, Serialize};

use crate::analysis::graph::{EAGER_LIMIT_BYTES, Execution, MeetingKind, Need, NeedKind, OpKind, Ready};
use crate::model::{MAX_TIME, Time, TimeRange};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Network {
    /// Each call takes as long as it did once all that it needs has come.
    #[default]
    AsRecorded,
    /// Messages and collectives take no time.
    Ideal,
    /// A message takes the latency and its size over the bandwidth, with no contention. A collective takes the
    /// latency for each level of a binary tree, and the data of its busiest member over the bandwidth.
    Model { latency_ns: f64, bytes_per_second: f64 },
}

impl Network {
    pub(super) fn leave(self, execution: &Execution, ready: &Ready, range: TimeRange) -> Time {
        let (op, meeting) = (ready.op, ready.op.meeting().map(|meeting| &execution.meetings[meeting]));
        let recorded = op.range().intersect(range);
        // These can return before the last member has come, and then did not depend on it.
        let may_not_hold = meeting.is_some_and(|it| {
            matches!(it.kind, MeetingKind::Uneven | MeetingKind::Init | MeetingKind::Finalize | MeetingKind::ToRoot)
        });
        let arrival = ready.arrival.filter(|(then, _)| !may_not_hold || *then <= op.leave);
        let needs = ready.needs.iter().map(|(need, now)| (need.time, *now)).chain(arrival);
        let (then, now) = needs.fold((recorded.start, ready.enter), |all, one| (all.0.max(one.0), all.1.max(one.1)));
        match self {
            // A worker's last idling ends when its master does, and holds nobody up.
            _ if op.kind == OpKind::Idle && meeting.is_none() => now,
            Self::Ideal if op.kind.communicates() => now,
            Self::Model { latency_ns, bytes_per_second } if op.kind.communicates() => {
                let transfer = |latencies: u32, bytes: i64| {
                    let time = f64::from(latencies) * latency_ns + bytes as f64 * 1e9 / bytes_per_second;
                    (time.round() as Time).clamp(0, MAX_TIME)
                };
                let delivered = |&(need, other): &(&Need, Time)| {
                    let is_blocking = matches!(op.kind, OpKind::Receive | OpKind::SendReceive);
                    let shakes_hands = need.kind == NeedKind::Post || (is_blocking && need.bytes >= EAGER_LIMIT_BYTES);
                    (if shakes_hands { other.max(ready.enter) } else { other }) + transfer(1, need.bytes)
                };
                let levels = |members: usize| members.next_power_of_two().ilog2();
                let collective = meeting.map(|it| now + transfer(levels(execution.members(it).len()), it.bytes));
                ready.needs.iter().map(delivered).chain(collective).fold(now, Time::max)
            }
            // With wrong clocks this is less than `now`, which keeps an unchanged replay exact.
            _ => now + (recorded.end - then),
        }
    }
}
