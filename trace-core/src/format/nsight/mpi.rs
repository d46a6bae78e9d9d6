//! Pairs MPI's sends with their receives, and describes its collectives.
//!
//! A communicator's handle means something only within its process. So ranks are taken as the world's only in a process
//! that uses a single communicator, and any other's calls are left without partners.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::format::capture::{Capture, Moment};
use crate::model::{Key, Message, Posted, Role, Time};

const WORLD: i64 = 1;

/// One row of a table of MPI calls.
#[derive(Serialize, Deserialize)]
pub struct Call {
    pub track: usize,
    pub start: Time,
    pub end: Time,
    pub role: Role,
    /// Whether it is a further row of the call before it.
    pub is_again: bool,
    pub communicator: Option<i64>,
    pub tag: Option<i64>,
    pub partner: Option<i64>,
    pub root: Option<i64>,
    pub bytes: Option<i64>,
    pub received: Option<i64>,
    pub request: Option<i64>,
}

pub fn link(capture: &mut Capture, mut calls: Vec<Call>) {
    calls.sort_by_key(|call| call.start);
    let process_of: Vec<usize> = capture.tracks.iter().map(|track| track.key.process).collect();
    let mut handles: Vec<FxHashSet<i64>> = vec![FxHashSet::default(); capture.processes.len()];
    let communicating = calls.iter().filter(|call| call.partner.is_some() || call.role.exchange().is_some());
    communicating.for_each(|call| handles[process_of[call.track]].extend(call.communicator));
    let in_world = |(process, handles): (&crate::format::capture::Process, &FxHashSet<i64>)| {
        process.rank.filter(|_| handles.len() <= 1)
    };
    let ranks: Vec<Option<i64>> =
        capture.processes.iter().zip(&handles).map(|it| in_world(it).map(i64::from)).collect();

    // By sender, receiver and tag. A receive has when it is complete.
    let mut sends: FxHashMap<[i64; 3], VecDeque<&Call>> = FxHashMap::default();
    let mut receives: Vec<([i64; 3], &Call, Option<Time>)> = Vec::new();
    let mut open: FxHashMap<(usize, i64), usize> = FxHashMap::default();
    for call in &calls {
        let (process, request) = (process_of[call.track], call.request.map(|it| (process_of[call.track], it)));
        match (call.role, ranks[process].zip(call.partner).zip(call.tag)) {
            (Role::Send(_) | Role::Post(Posted::Send), Some(((own, partner), tag))) => {
                sends.entry([own, partner, tag]).or_default().push_back(call)
            }
            (Role::SendReceive, Some(((own, partner), tag))) if !call.is_again => {
                sends.entry([own, partner, tag]).or_default().push_back(call)
            }
            (Role::Receive | Role::SendReceive, Some(((own, partner), tag))) => {
                receives.push(([partner, own, tag], call, Some(call.end)))
            }
            (Role::Post(Posted::Receive), Some(((own, partner), tag))) => {
                open.extend(request.map(|it| (it, receives.len())));
                receives.push(([partner, own, tag], call, None));
            }
            (Role::Wait, _) if let Some(place) = request.and_then(|it| open.remove(&it)) => {
                receives[place].2 = Some(call.end)
            }
            (Role::Collective(_) | Role::PostCollective(_), _) => {
                let communicator = ranks[process].map_or(WORLD + 1 + process as i64, |_| WORLD);
                capture.unknown_communicators.extend(Some(communicator).filter(|&it| it != WORLD));
                let (is_root, bytes) = (call.root.is_some() && call.root == ranks[process], call.bytes.unwrap_or(0));
                let arguments = [
                    (Key::Communicator, communicator),
                    (Key::IsRoot, is_root.into()),
                    (Key::SentBytes, bytes),
                    (Key::ReceivedBytes, call.received.unwrap_or(bytes)),
                ];
                capture.tracks[call.track]
                    .moments
                    .extend(arguments.map(|(key, value)| (call.start, Moment::Argument(key, value))));
            }
            _ => {}
        }
    }
    capture.unknown_communicators.sort_unstable();
    capture.unknown_communicators.dedup();
    for (key, receive, completion) in receives {
        let Some((send, completion)) = sends.get_mut(&key).and_then(VecDeque::pop_front).zip(completion) else {
            continue;
        };
        capture.messages.push(Message {
            sender: send.track as u32,
            receiver: receive.track as u32,
            logical_send: send.start,
            physical_send: send.end,
            logical_receive: receive.start,
            physical_receive: completion,
            bytes: send.bytes.unwrap_or(0),
            tag: key[2],
            sender_cpu: 0,
            receiver_cpu: 0,
            order: 0,
        });
    }
}
