//! When an operation ends in a replay.

use serde::{Deserialize, Serialize};

use super::change::Cursor;
use crate::analysis::graph::{EAGER_LIMIT_BYTES, Execution, Need, NeedKind, Op, OpKind, Ready};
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

pub(super) fn leave(execution: &Execution, change: &Cursor, ready: &Ready, range: TimeRange) -> Time {
    let (op, recorded) = (ready.op, ready.op.range().intersect(range));
    let needs = ready.needs.iter().map(|(need, now)| (need.time, *now)).chain(ready.arrival);
    let (then, now) = needs.fold((recorded.start, ready.enter), |all, one| (all.0.max(one.0), all.1.max(one.1)));
    let now = if change.frees(ready.at) { ready.enter } else { now };
    match change.network {
        // A worker's last idling ends when its master does, and holds nobody up.
        _ if op.kind == OpKind::Idle && !op.meets() => now,
        Network::Ideal if op.transfers() => now,
        Network::Model { latency_ns, bytes_per_second } if op.transfers() => {
            let transfer = |latencies: u32, bytes: i64| {
                let time = f64::from(latencies) * latency_ns + bytes as f64 * 1e9 / bytes_per_second;
                (time.round() as Time).clamp(0, MAX_TIME)
            };
            let collective = |member: &Op| {
                let (meeting, _) = execution.seat(member)?;
                Some(transfer(meeting.size.next_power_of_two().ilog2(), meeting.bytes))
            };
            let delivered = |&(need, other): &(&Need, Time)| {
                let is_blocking = matches!(op.kind, OpKind::Receive | OpKind::SendReceive);
                let shakes_hands = need.kind == NeedKind::Post || (is_blocking && need.bytes >= EAGER_LIMIT_BYTES);
                let start = if shakes_hands { other.max(ready.enter) } else { other };
                let of_collective = (need.kind == NeedKind::Collective).then(|| collective(execution.op(need.of)));
                start + of_collective.flatten().unwrap_or_else(|| transfer(1, need.bytes))
            };
            let own = collective(op).filter(|_| !op.kind.posts()).map(|time| now + time);
            ready.needs.iter().map(delivered).chain(own).fold(now, Time::max)
        }
        // With wrong clocks this is less than `now`, which keeps an unchanged replay exact.
        _ if then > op.leave && then <= range.end => now + (recorded.end - then),
        _ if then > op.leave => ready.enter + recorded.duration(),
        _ => now + change.length(ready.at.thread, 2 * ready.at.op + 1, (recorded.end - then).max(0)),
    }
}
